"""The settings and resources of a simulated crawl."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

from netcensus.config import read_config
from netcensus.crawl.backend_client import MOST_HOSTS
from netcensus.errors import UsageError

# The settings that a replay can change, and their names in a Scenario and in Config.
SETTINGS: Final = {
    "CONCURRENT_REQUESTS": "concurrency",
    "CENSUS_DELAY": "delay",
    "CENSUS_IP_DELAY": "ip_delay",
    "CENSUS_RETRY_DELAY": "retry_delay",
    "CENSUS_BANDWIDTH": "bandwidth",
    "CENSUS_MAX_PER_HOST": "max_per_host",
}
WORKER_RATE: Final = 390.0  # Requests a second, about what one worker handles in docs/methods/performance.md.
MOST_SCENARIOS: Final = 24


class Scenario(NamedTuple):
    workers: int = 1
    concurrency: float = 256  # Of each worker.
    delay: float = 2
    ip_delay: float = 0.25
    retry_delay: float = 60
    bandwidth: float | None = None
    max_per_host: int = 250_000
    seeds: int | None = None  # Seeded hosts, before scaling. None is all of them.
    scale: int = 1
    worker_rate: float = WORKER_RATE
    hosts_held: float = MOST_HOSTS  # By each worker.

    def unlimited(self) -> "Scenario":
        """The same crawl, held back only by politeness and by the web itself."""
        return self._replace(workers=1, concurrency=math.inf, bandwidth=None, worker_rate=math.inf, hosts_held=math.inf)


def combinations(settings: Mapping[str, Any], choices: Mapping[str, Sequence[Any]]) -> list[Scenario]:
    """A scenario for each combination of `choices`, which are by setting or by field. `settings` has the rest."""
    distinct = {name: list(dict.fromkeys(values)) for name, values in choices.items() if values}
    if (count := math.prod(map(len, distinct.values()))) > MOST_SCENARIOS:
        raise UsageError(f"These values make {count:,} combinations, and the most is {MOST_SCENARIOS}. Give fewer.")
    scenarios = []
    for values in itertools.product(*distinct.values()):
        chosen = dict(zip(distinct, values, strict=True))
        config = read_config({**settings, **{name: chosen.pop(name) for name in SETTINGS if name in chosen}})
        scenarios.append(Scenario(**{field: getattr(config, field) for field in SETTINGS.values()}, **chosen))
    return list(dict.fromkeys(scenarios))
