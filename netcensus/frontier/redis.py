"""The frontier on Redis."""

import redis


class RedisFrontier:
    def __init__(self, server: redis.Redis, census_id: str, namespace: str) -> None:
        self._server, self._census, self._namespace = server, census_id, namespace
