"""Finding the transactions of a host or an address, by an index on each.

A crawl adds to an index only at the ends of the hosts and addresses that it is working on, however large it is.
"""

import heapq
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from typing import Final

import pymongo
from pymongo.collection import Collection
from pymongo.errors import OperationFailure, PyMongoError

from netcensus.files.terminal import say
from netcensus.storage.store.mongo_connection import UNAUTHORIZED, Document
from netcensus.storage.store.mongo_schema import REQUEST_INDEXES
from netcensus.storage.store.sought import Sought

_PATIENCE: Final = 86_400.0  # Seconds, for work that rightly takes longer than the connection's own limit.
_NAMES_A_QUERY: Final = 20_000


def index_meanwhile(transactions: Collection[Document]) -> None:
    """Have the server build the indexes that an older census lacks. If that fails, the first search does it."""

    def build() -> None:
        with suppress(PyMongoError):
            _build(transactions)

    if _lacks_indexes(transactions):
        threading.Thread(target=build, daemon=True).start()


def find_requests(transactions: Collection[Document], sought: Sought, since: float, until: float) -> Iterator[Document]:
    """In order of time."""
    column, hint = sought.column, REQUEST_INDEXES[sought.column] if _is_indexed(transactions) else None
    names = _names(transactions, sought)
    cursors = [
        transactions.find(
            {column: {"$in": names[start : start + _NAMES_A_QUERY]}, "started_at": {"$gte": since, "$lt": until}},
            {"_id": False},
            sort=[("started_at", 1)],
            hint=hint,
            allow_disk_use=True,
        )
        for start in range(0, len(names), _NAMES_A_QUERY)
    ]
    merged = heapq.merge(*cursors, key=itemgetter("started_at"))
    with pymongo.timeout(_PATIENCE):  # The server sorts before it gives the first.
        first = next(merged, None)
    if first is not None:
        yield first
        yield from merged


def _names(transactions: Collection[Document], sought: Sought) -> list[str]:
    """The server steps through the index from one name to the next, unless a pattern comes before the grouping."""
    group: Document = {"$group": {"_id": f"${sought.column}"}}
    searches = [[{"$match": {sought.column: {"$gte": first, "$lte": last}}}, group] for first, last in sought.spans]
    if sought.suffix:  # The limit keeps the server from moving the pattern forward.
        searches.append([group, {"$limit": 2**62}, {"$match": {"_id": {"$regex": f"{re.escape(sought.suffix)}$"}}}])
    with pymongo.timeout(_PATIENCE):
        found = {each["_id"] for search in searches for each in transactions.aggregate(search)}
    return sorted(filter(sought.covers, found | {sought.name}))


def _is_indexed(transactions: Collection[Document]) -> bool:
    """Build what is missing. False for a login that may only read."""
    if _lacks_indexes(transactions):
        say(f"Indexing {transactions.name}. It is done once, and may take minutes.")
        try:
            _build(transactions)
        except OperationFailure as error:
            if error.code != UNAUTHORIZED:
                raise
            return False
    return True


def _lacks_indexes(transactions: Collection[Document]) -> bool:
    """One that is still being built is listed too, but cannot be used."""
    try:
        for keys in REQUEST_INDEXES.values():
            transactions.find_one(hint=keys)
    except OperationFailure as error:
        if "hint" not in str(error):
            raise
        return True
    return False


def _build(transactions: Collection[Document]) -> None:
    with pymongo.timeout(_PATIENCE):
        transactions.create_indexes(list(map(pymongo.IndexModel, REQUEST_INDEXES.values())))
