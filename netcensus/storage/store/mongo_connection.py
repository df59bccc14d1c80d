"""A connection to MongoDB whose faults are the project's own, come in bounded time and hold no password."""

import re
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from netcensus.errors import StorageAway, StorageError, UsageError

with warnings.catch_warnings():
    # pymongo imports a name that `cryptography` warns of, which is nothing that a user could mend.
    warnings.filterwarnings("ignore", "DSA is deprecated")
    from pymongo import MongoClient, ReadPreference
    from pymongo.errors import BulkWriteError, ConnectionFailure, OperationFailure, PyMongoError
    from pymongo.uri_parser import parse_uri

Document = dict[str, Any]

DEFAULT_DATABASE: Final = "netcensus"
DUPLICATE_KEY: Final = 11000
UNAUTHORIZED: Final = 13
ELECTION_SECONDS: Final = 15.0  # MongoDB expects one to take 12 at most.

# The URL may give others.
_TIMEOUTS: Final = {"serverSelectionTimeoutMS": 4000, "connectTimeoutMS": 4000, "socketTimeoutMS": 20_000}
_URL: Final = re.compile(r"mongodb(?:\+srv)?://(?:[^/?@]*@)?(?P<servers>[^/?@\s]+)(?:[/?][^@]*)?")
_MALFORMED: Final = (
    "The MongoDB URL cannot be read. Write it as mongodb://USER:PASSWORD@HOST:27017/DATABASE, "
    "with any of @ : / ? % in the password percent-encoded."
)
_REFUSED: Final = {UNAUTHORIZED, 18, 8000}  # With AuthenticationFailed, and Atlas's code for either.
# A lost cursor, a time limit, a shutdown, an election, or a shard out of reach.
_PASSING: Final = {6, 7, 43, 50, 64, 89, 91, 133, 134, 175, 189, 202, 262, 9001, 10107, 11600, 11602, 13435, 13436}


class Unreachable(UsageError, StorageAway):
    """No answer on connecting: a mistake to a command that is starting, and an outage to whatever can wait."""


class Connection:
    def __init__(self, url: str) -> None:
        if not (parts := _URL.fullmatch(url := url.strip())):
            raise UsageError(_MALFORMED)
        self.place = f"MongoDB at {parts['servers']}"
        timeouts: Document = {name: value for name, value in _TIMEOUTS.items() if name.lower() not in url.lower()}
        try:
            name = parse_uri(url, connect_timeout=4)["database"] or DEFAULT_DATABASE
            self._client: MongoClient[Document] = MongoClient(url, connect=False, **timeouts)
            # Whatever the URL prefers: a secondary may lack what was just written.
            self.database = self._client.get_database(name, read_preference=ReadPreference.PRIMARY)
        except (PyMongoError, ValueError, OSError):
            raise UsageError(_MALFORMED) from None  # The library's message may quote the password.
        try:
            if not self.database.write_concern.acknowledged:
                raise UsageError("The MongoDB URL has w=0, which would hide failed writes. Remove it.")
            self._greet()
        except BaseException:
            self.close()
            raise

    def _greet(self) -> None:
        """An election is waited for."""
        deadline = time.monotonic() + ELECTION_SECONDS
        while True:
            try:
                with self.translating():
                    self.database.censuses.find_one({"_id": ""})  # A ping would pass without a login.
                return
            except StorageAway:
                if not self._lacks_primary():
                    raise Unreachable(f"{self.place} does not answer. Start it, or correct the URL.") from None
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
            except StorageError as error:
                raise UsageError(str(error)) from None

    def _lacks_primary(self) -> bool:
        """Whether members of a replica set answer, and none of them leads it."""
        servers = self._client.topology_description.known_servers
        return bool(servers) and not any(server.is_writable for server in servers)

    @contextmanager
    def translating(self) -> Iterator[None]:
        try:
            yield
        except PyMongoError as error:
            code, cause = _diagnosis(error)
            if isinstance(error, ConnectionFailure) or error.timeout or code in _PASSING:
                if self._lacks_primary():
                    raise StorageAway(
                        f"{self.place} answers but has no primary, as during an election. Try again in a minute. "
                        "If it lasts, check that most members of the replica set are running."
                    ) from error
                raise StorageAway(f"{self.place} does not answer. Check the server and the network.") from error
            if code in _REFUSED:
                raise StorageError(
                    f"{self.place} refuses the login for the database {self.database.name}. "
                    "Check the user, password and authSource in the URL, and that the user has the role readWrite."
                ) from error
            raise StorageError(f"{self.place} cannot be used: {' '.join(cause.split())[:300]}") from error

    def close(self) -> None:
        self._client.close()


def _diagnosis(error: PyMongoError) -> tuple[int | None, str]:
    if isinstance(error, BulkWriteError):
        faults = [*error.details["writeConcernErrors"], *error.details["writeErrors"]]
        fault = next((fault for fault in faults if fault["code"] != DUPLICATE_KEY), faults[0])
        return fault["code"], fault["errmsg"]
    if isinstance(error, OperationFailure):
        return error.code, (error.details or {}).get("errmsg", str(error))
    return None, str(error)
