"""The store on MongoDB: a few collections for each census, and two for the database as a whole.

It needs no transactions, so a single server will do. Facts and shared values are kept as JSON text, which
comes back exactly as it was given.
"""

import json
import time
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Final

from netcensus.errors import UsageError
from netcensus.model.entry import AUXILIARY, Entry
from netcensus.rules.opt_outs import Target
from netcensus.storage.store.base import FORMAT_VERSION, NOFOLLOW, PRIVATE, Batch
from netcensus.storage.store.clean import clean
from netcensus.storage.store.mongo_connection import Connection, Document
from netcensus.storage.store.mongo_requests import find_requests
from netcensus.storage.store.mongo_schema import (
    PENDING_INDEX,
    WITHDRAWN,
    Collections,
    host_range,
    insert_new,
    kind_and_name,
    kind_range,
    named_id,
    resource_id,
    windows,
)
from netcensus.storage.store.mongo_tally import DURABLE, Tally
from netcensus.storage.store.mongo_write import MEASURED, Writer, as_entry
from netcensus.storage.store.sought import Sought
from netcensus.tables import RESOURCES, TABLES, Outcome, Row

BATCH_ROWS: Final = 5000

_WHOLE_ROW: Final = dict.fromkeys((*(column.name for column in RESOURCES), *PRIVATE))
_PRESENT: Final = {"outcome": {"$ne": WITHDRAWN}}


class MongoStore:
    """Implements `Store`. The connection is its catalog's."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._translating, self._name = connection.translating, name
        self._censuses = connection.database.get_collection("censuses", write_concern=DURABLE)
        self._collections = Collections(connection.database, name)
        self._resources = self._collections.resources
        self._tally = Tally(self._collections)
        self._writer = Writer(self._collections, self._tally)

    def facts(self) -> dict[str, Any]:
        with self._translating():
            return _facts(self._censuses.find_one({"_id": self._name}) or {})

    def set_facts(self, **facts: Any) -> None:
        update = {
            "$set": {name: json.dumps(value) for name, value in facts.items() if value is not None},
            "$unset": {name: True for name, value in facts.items() if value is None},
        }
        with self._translating():
            self._censuses.update_one({"_id": self._name}, update)

    def write(self, batch: Batch) -> list[Entry]:
        with self._translating():
            return self._writer.write(batch)

    def rows(self, entries: Sequence[Entry]) -> list[Row | None]:
        ids, found = list(map(resource_id, entries)), {}
        with self._translating():
            for some in _batches(ids):
                for document in self._resources.find({"_id": {"$in": some}, **_PRESENT}):
                    key = document["_id"]
                    found[key] = _WHOLE_ROW | self._collections.unpack(document)
        return [found.get(key) for key in ids]

    def notes(self, kind: str, names: Collection[str] | None = None) -> dict[str, bytes]:
        chosen = (
            [kind_range(kind)]
            if names is None
            else [{"$in": some} for some in _batches(named_id(kind, name) for name in names)]
        )
        with self._translating():
            notes = [self._note(note) for ids in chosen for note in self._collections.notes.find({"_id": ids})]
        return {note["name"]: note["value"] for note in notes}

    def counts(self) -> dict[str, dict[str, int]]:
        with self._translating():
            return self._tally.counts()

    def unfollowed(self, stratum: str) -> int:
        with self._translating():
            return self._resources.count_documents({"reason": NOFOLLOW, "stratum": stratum})

    def pending(self) -> Iterator[list[Entry]]:
        with self._translating():
            for documents in _batches(self._pending((*Entry._fields, "overflows"))):
                yield [as_entry(self._collections.unpack(document)) for document in documents]

    def settle_pending(self, outcome: Outcome, reason: str) -> int:
        count, values = 0, {"reason": reason, "settled_at": time.time()}
        with self._translating():
            for ids in _batches(document["_id"] for document in self._pending(["_id"])):
                with self._tally.changing(ids) as change:
                    chosen = {"_id": {"$in": ids}, "outcome": "pending"}
                    self._resources.update_many(chosen, change.to(outcome, values), hint="_id_")
                count += change.counted(outcome)
        return count

    def reopen(self, where: Mapping[str, Collection[Any]], set_flags: int = 0, clear_flags: int = 0) -> int:
        count, settled = 0, [*_tests("resources", where), {"outcome": {"$nin": ["pending", WITHDRAWN]}}]
        flags = {"$bit": {"flags": {"or": set_flags & ~clear_flags, "and": ~clear_flags}}}
        with self._translating():
            for ids in _batches(each["_id"] for each in self._sift("resources", where, settled, {"_id": True})):
                with self._tally.changing(ids) as change:
                    update = change.to("pending", {"attempts": 0}, MEASURED) | flags
                    self._resources.update_many({"_id": {"$in": ids}, "$and": settled}, update)
                count += change.counted("pending")
        return count

    def release(self, entries: Sequence[Entry]) -> list[Entry]:
        with self._translating():
            return [entry for some in _batches(entries) for entry in self._writer.release(some)]

    def scan(self, table: str, where: Mapping[str, Collection[Any]] | None = None) -> Iterator[list[Row]]:
        tests = _tests(table, where or {})
        blank = dict.fromkeys(column.name for column in TABLES[table])
        if table == "resources":
            blank["links"] = None
            tests.append({"stratum": {"$nin": sorted(AUXILIARY)}, **_PRESENT})
        fields = {**dict.fromkeys(blank, True), "overflows": True, "_id": False}
        with self._translating():
            found: Iterable[Document]
            if table == "resources" and not where:  # In the order of the disk, which is much the fastest.
                found = self._resources.find(tests[0], fields, batch_size=BATCH_ROWS)
            else:
                found = self._sift(table, where or {}, tests, fields)
            yield from _batches(blank | self._collections.unpack(document) for document in found)

    def requests(self, target: Target, since: float, until: float) -> Iterator[list[Row]]:
        blank = dict.fromkeys(column.name for column in TABLES["transactions"])
        with self._translating():
            found = find_requests(self._collections.transactions, Sought(target), since, until)
            yield from _batches(blank | self._collections.unpack(document) for document in found)

    def dump(self, table: str, after: Any = None) -> Iterator[tuple[Any, list[Row]]]:
        is_binary = table in ("resources", "transactions")
        last = bytes.fromhex(after) if after and is_binary else after
        with self._translating():
            while documents := list(
                self._collections[table]
                .find({} if last is None else {"_id": {"$gt": last}}, batch_size=BATCH_ROWS)
                .sort("_id")
                .limit(BATCH_ROWS)
            ):
                last = documents[-1]["_id"]
                as_row = self._note if table == "notes" else self._collections.unpack
                rows = [as_row(document) for document in documents if document.get("outcome") != WITHDRAWN]
                yield last.hex() if is_binary else last, rows

    def load(self, table: str, rows: Sequence[Row]) -> None:
        if table == "resources":
            with self._translating():
                self._writer.load(rows)
        elif table == "notes":
            self.write(Batch(notes={(row["kind"], row["name"]): row["value"] for row in rows}))
        elif table == "hosts":
            self.write(Batch(hosts=[{"sources": None} | row for row in rows]))  # An unknown source stays unknown.
        else:
            self.write(Batch(transactions=list(rows)))

    def erase(self) -> None:
        self._tally.restart()
        with self._translating():
            self._collections.erase()

    def close(self) -> None:
        pass

    def _note(self, document: Document) -> Row:
        kind, name = kind_and_name(document["_id"])
        return {"kind": kind, "name": name, **self._collections.unpack(document)}

    def _pending(self, fields: Sequence[str]) -> Iterator[Document]:
        with self._resources.find({"outcome": "pending"}, fields, hint=PENDING_INDEX, batch_size=BATCH_ROWS) as found:
            yield from found

    def _sift(
        self, table: str, where: Mapping[str, Collection[Any]], tests: list[Document], fields: Document
    ) -> Iterator[Document]:
        """The documents that pass the tests, in order of id. Named hosts are found by their ids."""
        collection = self._collections[table]
        parts: Iterable[Document] = windows(collection, {})
        if "host" in where and table != "transactions":
            hosts = sorted({clean(host) for host in where["host"] if host})
            tests = [test for test in tests if "host" not in test]
            if table == "hosts":
                parts = ({"_id": {"$in": some}} for some in _batches(hosts))
            else:
                parts = (part | {"host": host} for host in hosts for part in windows(collection, host_range(host)))
        for part in parts:
            yield from collection.find({"$and": [part, *tests]}, fields, batch_size=BATCH_ROWS).sort("_id")


class MongoCatalog:
    """Implements `Catalog`. `namespace` is the name of the database."""

    def __init__(self, url: str) -> None:
        self._connection = connection = Connection(url)
        self.namespace: str = connection.database.name
        self.description = f"{connection.place}, database {self.namespace}"
        self._translating = connection.translating
        self._censuses = connection.database.get_collection("censuses", write_concern=DURABLE)
        self._shared = connection.database.get_collection("shared", write_concern=DURABLE)

    def censuses(self) -> list[dict[str, Any]]:
        with self._translating():
            return sorted(map(_facts, self._censuses.find()), key=lambda facts: (facts["started_at"], facts["name"]))

    def open(self, name: str) -> MongoStore | None:
        store = MongoStore(self._connection, name)
        if not (facts := store.facts()):
            return None
        if facts["format"] > FORMAT_VERSION:
            raise UsageError(
                f"The census {name} ({self.description}) has format {facts['format']}, "
                "which is newer than this NetCensus reads. Upgrade NetCensus."
            )
        return store

    def create(self, name: str, facts: Mapping[str, Any]) -> MongoStore:
        if store := self.open(name):
            return store
        first = {"name": name, "id": uuid.uuid4().hex, "format": FORMAT_VERSION, "started_at": time.time()}
        first |= {fact: value for fact, value in facts.items() if value is not None}
        with self._translating():
            Collections(self._connection.database, name).install()  # First, so that no census lacks its index.
            insert_new(self._censuses, [{"_id": name} | {fact: json.dumps(value) for fact, value in first.items()}])
        return MongoStore(self._connection, name)

    def shared(self, kind: str) -> dict[str, Any]:
        with self._translating():
            found = self._shared.find({"_id": kind_range(kind)})
            return {kind_and_name(each["_id"])[1]: json.loads(each["value"]) for each in found}

    def share(self, kind: str, name: str, value: Any) -> None:
        chosen = {"_id": named_id(kind, name)}
        with self._translating():
            if value is None:
                self._shared.delete_one(chosen)
            else:
                self._shared.replace_one(chosen, {"value": json.dumps(value)}, upsert=True)

    def close(self) -> None:
        self._connection.close()


def _facts(document: Document) -> dict[str, Any]:
    return {name: json.loads(value) for name, value in document.items() if name != "_id"}


def _tests(table: str, where: Mapping[str, Collection[Any]]) -> list[Document]:
    if unknown := set(where) - {column.name for column in TABLES[table]}:
        raise ValueError(f"{table} has no column {', '.join(sorted(unknown))}")
    return [{name: {"$in": clean(list(values))}} for name, values in where.items()]


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch
