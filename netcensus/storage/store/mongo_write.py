"""A batch as a handful of bulk writes. They go one by one, so links are rows before their page settles."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Final

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import DeleteOne, ReplaceOne, UpdateOne

from netcensus.model.entry import DOUBTS, Entry
from netcensus.storage.store.base import DOUBT_OF, LINK, NOFOLLOW, OVER_BUDGET, Batch
from netcensus.storage.store.mongo_connection import Document
from netcensus.storage.store.mongo_requests import index_meanwhile
from netcensus.storage.store.mongo_schema import (
    WITHDRAWN,
    Collections,
    insert_new,
    named_id,
    resource_id,
    transaction_id,
)
from netcensus.storage.store.mongo_tally import Change, Tally
from netcensus.tables import RESOURCES, Row

# What a row gains with its outcome, and loses when it is reopened.
MEASURED: Final = frozenset(
    {column.name for column in RESOURCES} - {*Entry._fields, "discovered_at", "outcome", "stated_date"}
    | {"links", "rules"}
)
_SETTLED: Final = MEASURED | {"stated_date"}

_PARTS: Final = (
    "held",
    "discovered",
    "unfollowed",
    "dated",
    "settled",
    "retried",
    "withdrawn",
    "transactions",
    "hosts",
)
_MOST_IDS: Final = 100_000  # Listed in one document of the tally.
_COMMAND_BYTES: Final = 2**21

Keyed = list[tuple[bytes, Entry]]


def as_entry(row: Row) -> Entry:
    return Entry._make([row[name] for name in Entry._fields])


class Writer:
    def __init__(self, collections: Collections, tally: Tally) -> None:
        self._collections, self._tally, self._resources = collections, tally, collections.resources
        self._has_logged = False

    def write(self, batch: Batch) -> list[Entry]:
        discovered, unfollowed, withdrawn = _keyed(batch.discovered), _keyed(batch.unfollowed), _keyed(batch.withdrawn)
        settled: dict[bytes, tuple[Entry, Row]] = {}
        for entry, row in batch.settled:
            settled.setdefault(resource_id(entry), (entry, row))
        held = _keyed(batch.held)
        ids = list({key for key, _ in (*held, *discovered, *unfollowed, *withdrawn)} | settled.keys())
        if len(ids) > _MOST_IDS:
            return self._write_in_parts(batch)
        with self._tally.changing(ids) as change:
            # What was asked of a host is on record before anything says that it need not be asked again.
            self.log(batch.transactions)
            self.describe_hosts(batch.hosts)
            self._hold(change, held)
            self._discover(change, discovered)
            excluded = {"reason": NOFOLLOW, "settled_at": time.time()}
            self._add(change, unfollowed, "robots_excluded", excluded)
            self._update(
                UpdateOne({"_id": resource_id(entry), "stated_date": None}, {"$set": {"stated_date": date}})
                for entry, date in batch.dated
            )
            self.note(batch.notes)  # A note may hold what a URL has shown, and a settled URL is not asked again.
            self._settle(change, settled)
            self._update(
                UpdateOne(_if_pending(key), {"$max": {"attempts": entry.attempts}})
                for key, entry in _keyed(batch.retried)
            )
            self._update(UpdateOne(_if_pending(key), change.to(WITHDRAWN, {})) for key, _ in withdrawn)
        pending = {document["_id"]: document for document in change.documents if document["outcome"] == "pending"}
        return [as_entry(self._collections.unpack(pending[key])) for key in dict(discovered) if key in pending]

    def release(self, entries: Sequence[Entry]) -> list[Entry]:
        ids = list(dict(_keyed(entries)))
        with self._tally.changing(ids) as change:
            chosen = {"_id": {"$in": ids}, "reason": OVER_BUDGET}
            self._resources.update_many(chosen, change.to("pending", {}, MEASURED))
        released = [document for document in change.documents if change.mark in document["history"]]
        return [as_entry(self._collections.unpack(document)) for document in released]

    def load(self, rows: Sequence[Row]) -> None:
        documents = [self._collections.pack(row) | {"_id": resource_id(as_entry(row))} for row in rows]
        with self._tally.changing([document["_id"] for document in documents]) as change:
            insert_new(self._resources, [each | {"history": [change.mark, each["outcome"]]} for each in documents])

    def log(self, transactions: Sequence[Row]) -> None:
        documents = [self._collections.pack(row) | {"_id": transaction_id(row)} for row in transactions]
        insert_new(self._collections.transactions, documents)
        if documents and not self._has_logged:
            index_meanwhile(self._collections.transactions)
            self._has_logged = True

    def describe_hosts(self, hosts: Sequence[Row]) -> None:
        merged: dict[str, Row] = {}
        for row in hosts:
            merged.setdefault(row["host"], {}).update(row)
        documents = [dict.fromkeys(row) | self._collections.pack(row) for row in merged.values()]
        if updates := [UpdateOne({"_id": each["host"]}, _host_update(each), upsert=True) for each in documents]:
            self._collections.hosts.bulk_write(updates, ordered=False)

    def note(self, notes: Mapping[tuple[str, str], bytes | None]) -> None:
        writes: list[Any] = [
            DeleteOne({"_id": named_id(*name)})
            if value is None
            else ReplaceOne({"_id": named_id(*name)}, self._collections.pack({"value": value}), upsert=True)
            for name, value in notes.items()
        ]
        if writes:
            self._collections.notes.bulk_write(writes, ordered=False)

    def _write_in_parts(self, batch: Batch) -> list[Entry]:
        for part in _PARTS:
            items = getattr(batch, part)
            for start in range(0, len(items), _MOST_IDS):
                self.write(Batch(**{part: items[start : start + _MOST_IDS]}))
        self.write(Batch(notes=batch.notes))
        ids = list(dict(_keyed(batch.discovered)))
        return [
            as_entry(self._collections.unpack(document))
            for start in range(0, len(ids), _MOST_IDS)
            for document in self._resources.find({"_id": {"$in": ids[start : start + _MOST_IDS]}, "outcome": "pending"})
        ]

    def _add(self, change: Change, entries: Keyed, outcome: str, values: Row) -> Keyed:
        """Give a row to the entries that have none. Return those that may have news for a row that exists."""
        first: dict[bytes, Entry] = {}
        for key, entry in entries:
            first.setdefault(key, entry)
        values = values | {"discovered_at": time.time()}
        common = values | {"outcome": outcome, "history": [change.mark, outcome]}
        documents = [{"_id": key, **self._collections.pack(entry._asdict()), **common} for key, entry in first.items()]
        taken = {documents[place]["_id"] for place in insert_new(self._resources, documents)}
        if taken:
            self._update(
                UpdateOne(
                    {"_id": gone["_id"], "outcome": WITHDRAWN},
                    change.to(outcome, self._collections.pack(first[gone["_id"]]._asdict()) | values),
                )
                for gone in self._resources.find({"_id": {"$in": list(taken)}, "outcome": WITHDRAWN}, ["_id"])
            )
        return [(key, entry) for key, entry in entries if key in taken or entry.flags != first[key].flags]

    def _hold(self, change: Change, entries: Keyed) -> None:
        known = self._add(change, entries, "limit", {"reason": OVER_BUDGET, "settled_at": time.time()})
        for doubts in {entry.flags & DOUBTS for _, entry in known}:
            ids = [key for key, entry in known if entry.flags & DOUBTS == doubts]
            self._resources.update_many({"_id": {"$in": ids}, "reason": OVER_BUDGET}, _keep_only(doubts))

    def _discover(self, change: Change, entries: Keyed) -> None:
        if not (known := self._add(change, entries, "pending", {})):
            return
        affected = [
            {"reason": {"$in": [NOFOLLOW, *DOUBT_OF]}},
            {"outcome": "pending", "flags": {"$bitsAnySet": DOUBTS}},
        ]
        query = {"_id": {"$in": [key for key, _ in known]}, "$or": affected}
        ids = {document["_id"] for document in self._resources.find(query, ["_id"])}
        updates = []
        for key, entry in dict.fromkeys(each for each in known if each[0] in ids):
            followed = change.to("pending", {"attempts": 0, "flags": entry.flags}, MEASURED)
            updates.append(UpdateOne({"_id": key, "reason": NOFOLLOW}, followed))
            overruled = [reason for reason, doubt in DOUBT_OF.items() if not entry.flags & doubt]
            reopened = change.to("pending", {"attempts": 0}, MEASURED)
            updates.append(UpdateOne({"_id": key, "reason": {"$in": overruled}}, reopened))
            updates.append(UpdateOne(_if_pending(key), _keep_only(entry.flags)))
        if updates:
            self._resources.bulk_write(updates, ordered=True)

    def _settle(self, change: Change, settled: Mapping[bytes, tuple[Entry, Row]]) -> None:
        now, values = time.time(), {}
        for key, (entry, row) in settled.items():
            measured = self._collections.pack({name: value for name, value in row.items() if name in _SETTLED})
            decided = {"depth": entry.depth, "attempts": entry.attempts, "outcome": row["outcome"]}
            values[key] = bson.encode({"settled_at": now, **measured, **decided})
        if self._merge_into_pending(change, values) < len(values):
            # Some were settled before, or have no row: a URL may get its outcome without ever having waited.
            query = {"_id": {"$in": list(values)}, "outcome": {"$nin": ["pending", WITHDRAWN]}}
            done = {document["_id"] for document in self._resources.find(query, ["_id"])}
            left = [(key, entry) for key, (entry, _) in settled.items() if key not in done]
            self._add(change, left, "pending", {})
            self._merge_into_pending(change, {key: values[key] for key, _ in left})

    def _merge_into_pending(self, change: Change, values: Mapping[bytes, bytes]) -> int:
        """One update for many rows, each of which looks up its own values. Planning one for each costs far more."""
        matched = 0
        for ids in _fitting(values):
            given = {"$literal": [RawBSONDocument(values[key]) for key in ids]}
            own = {"$arrayElemAt": [given, {"$indexOfArray": [{"$literal": ids}, "$_id"]}]}
            update: list[Document] = [
                {"$replaceWith": {"$mergeObjects": ["$$ROOT", own]}},
                {"$set": {"history": {"$concatArrays": ["$history", [change.mark, "$outcome"]]}}},
            ]
            matched += self._resources.update_many({"_id": {"$in": ids}, "outcome": "pending"}, update).matched_count
        return matched

    def _update(self, updates: Iterable[UpdateOne]) -> int:
        listed = list(updates)
        return self._resources.bulk_write(listed, ordered=False).matched_count if listed else 0


def _fitting(values: Mapping[bytes, bytes]) -> Iterator[list[bytes]]:
    """The keys, in groups whose values fit in one command."""
    group: list[bytes] = []
    size = 0
    for key, value in values.items():
        group.append(key)
        if (size := size + len(value)) > _COMMAND_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _keep_only(doubts: int) -> Document:
    return {"$bit": {"flags": {"and": doubts | ~DOUBTS}}}


def _host_update(document: Document) -> Document:
    return {"$set": document} | ({} if "sources" in document else {"$setOnInsert": {"sources": [LINK]}})


def _keyed(entries: Iterable[Entry]) -> Keyed:
    return [(resource_id(entry), entry) for entry in entries]


def _if_pending(key: bytes) -> Document:
    return {"_id": key, "outcome": "pending"}
