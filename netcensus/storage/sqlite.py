"""A connection to an SQLite file that several processes share.

A crawl calls the store and the frontier from a thread, beside a busy main thread. `sqlite3` gives up the
interpreter lock at every step, and waits to get it back. So the frequent calls use a few statements over
whole sets: rows go in as one JSON parameter, and come out as one JSON value.

All SQL must run on SQLite 3.34, which RHEL 9 has. `tests/storage/test_old_sqlite.py` lists what that rules out.
"""

import json
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final, Literal

from pydantic import TypeAdapter

from netcensus.errors import StorageAway, StorageError, UsageError
from netcensus.model.entry import Entry

BUSY_SECONDS: Final = 20.0

_DAMAGED: Final = "is damaged, or is not NetCensus's. Move it and its -wal file away, and restore any backup"
_FORBIDDEN: Final = "cannot be opened or written. Check the permissions of the file and its folder"
_FAULTS: Final = {
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space, then run the command again",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check that the disk is sound and not full, then try again",
    sqlite3.SQLITE_READONLY: _FORBIDDEN,
    sqlite3.SQLITE_CANTOPEN: _FORBIDDEN,
    sqlite3.SQLITE_PERM: _FORBIDDEN,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}
_LOCKED: Final = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)

_JSON: Final[TypeAdapter[Any]] = TypeAdapter(Any)  # Several times as fast as `json`.

# Ends a subquery that must run by itself. SQLite does not merge one that has an OFFSET into the outer query.
UNMERGED: Final = "LIMIT -1 OFFSET 0"


def to_json(value: Any) -> str:
    return _JSON.dump_json(value).decode()


def elements(parameter: str) -> str:
    """A JSON array as the table `given`. A bare `json_each` would write an element out anew for each use of it."""
    return f"(SELECT key, value FROM json_each(:{parameter}) {UNMERGED}) AS given"


def item(place: int) -> str:
    """An item of each array, for statements that read `elements`."""
    return f"json_extract(given.value, '$[{place}]')"


# Where each field is in an element of `entries_json`.
GIVEN: Final = {name: item(place) for place, name in enumerate(("key", *Entry._fields))}


def entries_json(entries: Iterable[Entry]) -> str:
    return to_json([(entry.key, *entry) for entry in entries])


def refuse_newer(path: Path, found: int, known: int) -> None:
    if found > known:
        raise UsageError(f"{path} has format {found}, which is newer than this NetCensus reads. Upgrade NetCensus.")


class Database:
    """One connection, whose faults are `StorageError`s. It makes the file and its folder if need be."""

    def __init__(self, path: Path, synchronous: Literal["FULL", "NORMAL"] = "FULL") -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(
                f"The folder of {path} cannot be made ({error.strerror}). Choose a workspace that can be written."
            ) from error
        with self._translating():
            self._connection = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        with self.closed_on_failure():
            self.run(f"PRAGMA synchronous = {synchronous}")
            self.run("PRAGMA cache_size = -16000")  # In kibibytes.
            self.run("PRAGMA temp_store = MEMORY")
            # Batches touch the same index pages again and again, so rarer checkpoints copy far less.
            self.run("PRAGMA wal_autocheckpoint = 8000")
            self.run("PRAGMA journal_size_limit = 67108864")

    def install(self, schema: Sequence[str], version: int) -> None:
        """Give a new file its schema. An existing one is only read, and refused if its format is newer."""
        found = self.value("PRAGMA user_version")
        refuse_newer(self.path, found, version)
        if found:
            return
        self._switch_to_wal()
        with self.transaction():
            if not self.value("PRAGMA user_version"):
                for statement in schema:
                    self.run(statement)
                self.run(f"PRAGMA user_version = {version}")

    def run(self, sql: str, /, **parameters: Any) -> int:
        """Return how many rows the statement changed."""
        with self._translating():
            return self._connection.execute(sql, parameters).rowcount

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._translating():
            self._connection.executemany(sql, rows)

    def value(self, sql: str, /, **parameters: Any) -> Any:
        """The first value that a query selects, or None."""
        with self._translating():
            rows = self._connection.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def json(self, sql: str, /, **parameters: Any) -> Any:
        """The same, for a value that is JSON."""
        text = self.value(sql, **parameters)
        return None if text is None else json.loads(text)

    def batches(self, sql: str, size: int, /, **parameters: Any) -> Iterator[list[tuple[Any, ...]]]:
        with self._translating():
            cursor = self._connection.execute(sql, parameters)
            while rows := cursor.fetchmany(size):
                yield rows

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The write lock is taken first, because SQLite does not wait for it once a transaction has read."""
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self.run("ROLLBACK")

    @contextmanager
    def closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def _switch_to_wal(self) -> None:
        """Of two processes that switch at once, SQLite fails one without waiting."""
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self.value("PRAGMA journal_mode = WAL")
                return
            except StorageAway:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # The low byte is the primary code.
            if code in _LOCKED:
                raise StorageAway(f"{self.path} is locked by another process. Let it finish, or stop it.") from error
            if sqlite3.sqlite_version_info < (3, 35) and re.match("malformed.*syntax error", str(error)):
                raise StorageError(
                    f"{self.path} was made with a newer SQLite than {sqlite3.sqlite_version}. On a machine that can "
                    "read it, run `netcensus copy --to FOLDER`, and bring the copy here."
                ) from error
            if code in _FAULTS:
                raise StorageError(f"{self.path} {_FAULTS[code]} ({error}).") from error
            raise
