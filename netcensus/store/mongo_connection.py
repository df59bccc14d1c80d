"""A connection to MongoDB whose faults are the project's own, come in bounded time and hold no password."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final

from netcensus.errors import StorageAway, StorageError, UsageError

with warnings.catch_warnings():
    # pymongo imports a name that `cryptography` warns of, which is nothing that a user could mend.
    warnings.filterwarnings("ignore", "DSA is deprecated")
    from pymongo import MongoClient
    from pymongo.errors import BulkWriteError, ConnectionFailure, OperationFailure, PyMongoError
    from pymongo.uri_parser import parse_uri

Document = dict[str, Any]

DEFAULT_DATABASE: Final = "netcensus"
DUPLICATE_KEY: Final = 11000

# The URL may give others.
_TIMEOUTS: Final = {"serverSelectionTimeoutMS": 4000, "connectTimeoutMS": 4000, "socketTimeoutMS": 20_000}
_URL: Final = re.compile(r"mongodb(?:\+srv)?://(?:[^/?@]*@)?(?P<servers>[^/?@\s]+)(?:[/?][^@]*)?")
_MALFORMED: Final = (
    "The MongoDB URL cannot be read. Write it as mongodb://USER:PASSWORD@HOST:27017/DATABASE, "
    "with any of @ : / ? % in the password percent-encoded."
)
_REFUSED: Final = {13, 18, 8000}  # Unauthorized, AuthenticationFailed, and Atlas's code for either.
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
            self.database = self._client[name]
        except (PyMongoError, ValueError, OSError):
            raise UsageError(_MALFORMED) from None  # The library's message may quote the password.
        try:
            with self.translating():
                self.database.censuses.find_one({"_id": ""})  # A ping would pass without a login.
        except StorageAway:
            self.close()
            raise Unreachable(f"{self.place} does not answer. Start it, or correct the URL.") from None
        except StorageError as error:
            self.close()
            raise UsageError(str(error)) from None

    @contextmanager
    def translating(self) -> Iterator[None]:
        try:
            yield
        except PyMongoError as error:
            code, cause = _diagnosis(error)
            if isinstance(error, ConnectionFailure) or error.timeout or code in _PASSING:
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
