"""The collections of a census, their keys, and rows as documents.

A document has a field for each known value of its row, so a new column needs no change here. Every write names
its document by `_id`, which is therefore the shard key: ranged for `resources`, whose keys are spread evenly and
keep a host together, and hashed for the others.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Final

from bson import Int64
from pymongo import IndexModel
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import BulkWriteError, CollectionInvalid, OperationFailure
from xxhash import xxh3_64_digest, xxh3_128_digest

from netcensus.model.entry import Entry
from netcensus.storage.store.base import NOFOLLOW
from netcensus.storage.store.clean import clean
from netcensus.storage.store.mongo_connection import DUPLICATE_KEY, Document
from netcensus.tables import Row

PENDING_INDEX: Final = "pending"
REQUEST_INDEXES: Final = {column: [(column, 1), ("started_at", 1)] for column in ("host", "address")}
# The outcome of a withdrawn row, which no call shows. The document stays because the tally needs its history.
WITHDRAWN: Final = "withdrawn"

# Longer values go to `overflow` in parts, so that no document reaches MongoDB's limit of 16 MB.
_LONGEST_TEXT: Final = 32_768
_PART_BYTES: Final = 2**21
_WINDOW: Final = 50_000
_COMPRESSED: Final = {"wiredTiger": {"configString": "block_compressor=zstd"}}
_NAMESPACE_EXISTS: Final = 48


class Collections:
    def __init__(self, database: Database[Document], census: str) -> None:
        self._root = root = database[f"census.{census}"]
        self.resources, self.transactions, self.hosts = root["resources"], root["transactions"], root["hosts"]
        self.notes, self.tallies, self.overflow = root["notes"], root["tallies"], root["overflow"]

    def __getitem__(self, table: str) -> Collection[Document]:
        return self._root[table]

    def install(self) -> None:
        for large in (self.resources, self.transactions):
            try:
                with suppress(CollectionInvalid):
                    large.database.create_collection(large.name, storageEngine=_COMPRESSED)
            except OperationFailure as error:
                if error.code != _NAMESPACE_EXISTS:
                    raise
        self.resources.create_index("stratum", name=PENDING_INDEX, partialFilterExpression={"outcome": "pending"})
        self.resources.create_index(["reason", "stratum"], name=NOFOLLOW, partialFilterExpression={"reason": NOFOLLOW})
        self.transactions.create_indexes(list(map(IndexModel, REQUEST_INDEXES.values())))

    def erase(self) -> None:
        for collection in (self.resources, self.transactions, self.hosts, self.notes, self.tallies, self.overflow):
            collection.drop()
        self.install()

    def pack(self, row: Mapping[str, Any]) -> Document:
        """The known values of a row, cleaned. Those too long for a document are stored here and now."""
        document: Document = {}
        for name, given in row.items():
            if given is None or (value := clean(given)) is None:
                continue
            if isinstance(value, str) and len(value) > _LONGEST_TEXT:
                value, document["overflows"] = {"text": self._spill(value.encode())}, True
            elif isinstance(value, bytes) and len(value) > _PART_BYTES:
                value, document["overflows"] = {"bytes": self._spill(value)}, True
            document[name] = value
        return document

    def unpack(self, document: Document) -> Document:
        """Undo `pack`, in place, and drop the fields that are the store's own."""
        document.pop("_id", None)
        document.pop("history", None)
        if Int64 in map(type, document.values()):
            document.update({name: int(value) for name, value in document.items() if isinstance(value, Int64)})
        if document.pop("overflows", False):
            for name, value in document.items():
                if isinstance(value, dict):
                    [(kind, keys)] = value.items()
                    parts = {part["_id"]: part["data"] for part in self.overflow.find({"_id": {"$in": keys}})}
                    whole = b"".join(parts[key] for key in keys)
                    document[name] = whole.decode() if kind == "text" else whole
        return document

    def _spill(self, value: bytes) -> list[bytes]:
        parts = [value[start : start + _PART_BYTES] for start in range(0, len(value), _PART_BYTES)]
        documents = [{"_id": xxh3_128_digest(part), "data": part} for part in parts]
        insert_new(self.overflow, documents)
        return [document["_id"] for document in documents]


def resource_id(entry: Entry) -> bytes:
    return xxh3_64_digest(entry.host.encode()) + entry.key.to_bytes(8, signed=True)


def host_range(host: str) -> Document:
    """The ids of a host's resources."""
    prefix = xxh3_64_digest(host.encode())
    return {"$gte": prefix + bytes(8), "$lte": prefix + b"\xff" * 8}


def transaction_id(row: Row) -> bytes:
    """In order of time: the bytes of positive floats sort as the floats do."""
    identity = f"{row['host']} {row['url']}".encode(errors="surrogatepass")
    return struct.pack(">d", row["started_at"]) + xxh3_64_digest(identity)


def named_id(kind: str, name: str) -> str:
    return f"{kind}\x01{name}"


def kind_range(kind: str) -> Document:
    return {"$gte": f"{kind}\x01", "$lt": f"{kind}\x02"}


def kind_and_name(key: str) -> tuple[str, str]:
    kind, _, name = key.partition("\x01")
    return kind, name


def insert_new(collection: Collection[Document], documents: Sequence[Document]) -> list[int]:
    """Insert the documents whose ids are free. Return the places of the others."""
    try:
        if documents:
            collection.insert_many(documents, ordered=False)
    except BulkWriteError as error:
        faults = error.details["writeErrors"]
        if error.details["writeConcernErrors"] or any(fault["code"] != DUPLICATE_KEY for fault in faults):
            raise
        return [fault["index"] for fault in faults]
    return []


def windows(collection: Collection[Document], ids: Document) -> Iterator[Document]:
    """Cut a range of ids into filters, in order. A query that sifts one cannot be so slow as to look like a stall."""
    while True:
        rest = {"_id": ids} if ids else {}
        edge = collection.find_one(rest, {"_id": True}, sort=[("_id", 1)], skip=_WINDOW)
        if edge is None:
            yield rest
            return
        yield {"_id": ids | {"$lt": edge["_id"]}}
        ids = ids | {"$gte": edge["_id"]}
