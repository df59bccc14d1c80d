"""Counts that stay right without transactions, wherever a writer is killed.

Each change of a row's outcome appends a mark and the new outcome to the row's `history`, in the same atomic update.
Each writer has one document with the sum of its own changes. Before it changes rows, it lists them there with a fresh
mark. Afterwards it reads what that mark did, and replaces the list with the new sum. A reader adds up the sums, and
works out from the histories what any open list has done so far.
"""

import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Final

from pymongo import WriteConcern

from netcensus.model.entry import AUXILIARY, Entry
from netcensus.storage.store.mongo_connection import Document
from netcensus.storage.store.mongo_schema import PENDING_INDEX, WITHDRAWN, Collections

DURABLE: Final = WriteConcern("majority", j=True)
ABANDONED_AFTER: Final = 3600.0

_MOST_READINGS: Final = 4
_READ_BACK: Final = (*Entry._fields, "outcome", "history", "overflows")

Sums = Counter[tuple[str, str]]


@dataclass
class Change:
    mark: int = field(default_factory=lambda: secrets.randbits(63))
    # Known once the change is over:
    sums: Sums = field(default_factory=Counter)
    documents: list[Document] = field(default_factory=list)

    def to(self, outcome: str, values: Document, unset: Iterable[str] = ()) -> Document:
        """The update that gives a row this outcome."""
        update = {"$set": values | {"outcome": outcome}, "$push": {"history": {"$each": [self.mark, outcome]}}}
        return update | {"$unset": dropped} if (dropped := dict.fromkeys(unset, True)) else update

    def counted(self, outcome: str) -> int:
        return sum(count for (_, each), count in self.sums.items() if each == outcome)


class Tally:
    def __init__(self, collections: Collections) -> None:
        self._resources, self._tallies = collections.resources, collections.tallies
        self._durably = self._tallies.with_options(write_concern=DURABLE)
        self.restart()

    def restart(self) -> None:
        self._writer = {"_id": secrets.token_hex(8)}
        self._sums: Sums = Counter()

    @contextmanager
    def changing(self, ids: list[bytes]) -> Iterator[Change]:
        """Count the changes made to these rows inside. On leaving, all that was written inside is on disk."""
        change = Change()
        try:
            if ids:
                opened = {"sums": _listed(self._sums), "mark": change.mark, "ids": ids, "opened_at": time.time()}
                self._tallies.replace_one(self._writer, opened, upsert=True)
            yield change
            if ids:
                change.documents = list(
                    self._resources.find({"_id": {"$in": ids}}, _READ_BACK, batch_size=len(ids) + 1)
                )
                change.sums = _effect(change.mark, change.documents)
                self._sums.update(change.sums)
            # A server's journal is written in order, so waiting for the last write is waiting for all.
            self._durably.replace_one(self._writer, {"sums": _listed(self._sums)}, upsert=True)
        except BaseException:
            self.restart()  # A write that timed out may yet be applied, so its list must stay open.
            raise

    def counts(self) -> dict[str, dict[str, int]]:
        # The writers are not all read at one moment, and a crawl ends on this answer. So the rows have the last word.
        # Where they have settled since the sums were read, a budget would take them for unspent: read both again.
        for _ in range(_MOST_READINGS):
            sums = self._added_up()
            waiting = set(filter(self._pending_stratum, {stratum for stratum, _ in sums}))
            if not any(sums[stratum, "pending"] for stratum, _ in sums if stratum not in waiting):
                break
        for stratum in {stratum for stratum, _ in sums}:
            sums[stratum, "pending"] = max(1, sums[stratum, "pending"]) if stratum in waiting else 0
        is_waiting = any(count for (_, outcome), count in sums.items() if outcome == "pending")
        if not is_waiting and (late := self._pending_stratum({"$nin": sorted(AUXILIARY)})):
            sums[late, "pending"] = 1
        counts: dict[str, dict[str, int]] = {}
        for (stratum, outcome), count in sorted(sums.items()):
            if count > 0:
                counts.setdefault(stratum, {})[outcome] = count
        return counts

    def _added_up(self) -> Sums:
        sums: Sums = Counter()
        for tally in self._tallies.find():
            sums.update(self._sums_of(tally))
        return sums

    def _sums_of(self, tally: Document) -> Sums:
        sums = Counter({(stratum, outcome): count for stratum, outcome, count in tally["sums"]})
        if "ids" in tally:
            rows = self._resources.find({"_id": {"$in": tally["ids"]}}, ("stratum", "history"))
            sums.update(_effect(tally["mark"], rows))
            if time.time() - tally["opened_at"] > ABANDONED_AFTER:
                # Spare later readers the work. A writer that was only frozen overwrites this with its own sum.
                self._tallies.replace_one({"_id": tally["_id"], "mark": tally["mark"]}, {"sums": _listed(sums)})
        return sums

    def _pending_stratum(self, stratum: str | Document) -> str | None:
        row = self._resources.find_one({"outcome": "pending", "stratum": stratum}, ["stratum"], hint=PENDING_INDEX)
        return row["stratum"] if row else None


def _effect(mark: int, documents: Iterable[Document]) -> Sums:
    sums: Sums = Counter()
    for document in documents:
        if (stratum := document["stratum"]) in AUXILIARY:
            continue
        history, before = document["history"], WITHDRAWN
        for by, outcome in zip(history[::2], history[1::2], strict=True):
            if by == mark:
                sums[stratum, before] -= 1
                sums[stratum, outcome] += 1
            before = outcome
    return Counter({key: count for key, count in sums.items() if key[1] != WITHDRAWN})


def _listed(sums: Sums) -> list[tuple[str, str, int]]:
    return [(*key, count) for key, count in sums.items()]
