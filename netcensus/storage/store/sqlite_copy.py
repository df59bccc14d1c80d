"""Whole rows out of a census file and into one, for copying."""

from collections.abc import Iterator, Sequence
from typing import Any, Final

from netcensus.model.entry import key_of
from netcensus.storage.sqlite import Database, to_json
from netcensus.storage.store import sqlite_requests
from netcensus.storage.store.base import PRIVATE
from netcensus.storage.store.sqlite_schema import STORED
from netcensus.tables import Row

_ORDER: Final = {
    "resources": ("id",),
    "transactions": ("started_at", "host", "url"),
    "hosts": ("host",),
    "notes": ("kind", "name"),
}


def dump(database: Database, table: str, after: Any, size: int) -> Iterator[tuple[Any, list[Row]]]:
    names, order, width = _names(table), ", ".join(_ORDER[table]), len(_ORDER[table])
    while True:
        bounds = {f"after{place}": value for place, value in enumerate(after or ())}
        rest = f"({order}) > ({', '.join(f':{name}' for name in bounds)})" if bounds else "true"
        sql = f"SELECT {order}, {_quoted(names)} FROM {table} WHERE {rest} ORDER BY {order} LIMIT {size}"
        if not (found := [values for batch in database.batches(sql, size, **bounds) for values in batch]):
            return
        after = list(found[-1][:width])
        yield after, [dict(zip(names, values[width:], strict=True)) for values in found]


def load(database: Database, table: str, rows: Sequence[Row]) -> None:
    names = _names(table)
    if table == "resources":
        names.append("key")
        rows = [row | {"key": key_of(row["url"], row["stratum"], row["body"])} for row in rows]
    values = [[to_json(value) if isinstance(value, list) else value for value in map(row.get, names)] for row in rows]
    sql = f"INSERT INTO {table} ({_quoted(names)}) VALUES ({', '.join('?' * len(names))}) ON CONFLICT DO NOTHING"
    with database.transaction():
        database.run_each(sql, values)


def erase(database: Database) -> None:
    with database.transaction():
        for table in (*_ORDER, "counts", *sqlite_requests.TABLES):
            database.run(f"DELETE FROM {table}")


def _names(table: str) -> list[str]:
    if table == "notes":
        return ["kind", "name", "value"]
    return [*(column.name for column in STORED[table]), *(PRIVATE if table == "resources" else ())]


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
