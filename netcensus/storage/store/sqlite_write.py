"""A batch as a handful of statements, one for each part that is not empty.

SQLite needs a WHERE between a SELECT and its ON CONFLICT, hence `WHERE true`. JSON has no bytes, so the
blobs of a part travel joined in one parameter, and each row says which span is its own.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final

from netcensus.model.entry import DOUBTS, Entry
from netcensus.storage.sqlite import GIVEN, Database, elements, entries_json, item, to_json
from netcensus.storage.store.base import DOUBT_OF, LINK, NOFOLLOW, OVER_BUDGET, Batch
from netcensus.storage.store.clean import clean_row
from netcensus.tables import HOSTS, RESOURCES, TRANSACTIONS, Row

_IDENTITY: Final = ("key", *Entry._fields)
_SET_APART: Final = (*_IDENTITY, "discovered_at", "outcome", "settled_at", "stated_date")
_MEASURED: Final = (*(column.name for column in RESOURCES if column.name not in _SET_APART), "rules")

# The assignments that make a row pending.
UNSETTLE: Final = "outcome = 'pending', settled_at = NULL, links = NULL, " + ", ".join(
    f'"{name}" = NULL' for name in _MEASURED
)
AS_ENTRY: Final = f"json_array({', '.join(Entry._fields)})"
IS_GIVEN: Final = f"resources.host = {GIVEN['host']} AND resources.key = {GIVEN['key']}"


def _insert(table: str, values: dict[str, str], source: str) -> str:
    names = ", ".join(f'"{name}"' for name in values)
    return f"INSERT INTO {table} ({names}) SELECT {', '.join(values.values())} FROM {source} WHERE true"


def _replace(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}" = excluded."{name}"' for name in names)


def _field(name: str) -> str:
    return f"json_extract(given.value, '$.{name}')"


_ENTRIES: Final = elements("entries")
_ROWS: Final = elements("rows")
_PENDING_IDS: Final = f"SELECT resources.id FROM {_ENTRIES} CROSS JOIN resources ON {IS_GIVEN} AND outcome = 'pending'"

_LIFTED: Final = f"(~excluded.flags & {DOUBTS})"  # The doubts that a discovery does not share.
_DOUBT_OF_REASON: Final = "CASE reason {} END".format(" ".join(f"WHEN '{r}' THEN {d}" for r, d in DOUBT_OF.items()))
_DISCOVER: Final = f"""
    {_insert("resources", {**GIVEN, "outcome": "'pending'", "discovered_at": ":now"}, _ENTRIES)}
    ON CONFLICT (host, key) DO UPDATE SET
        {UNSETTLE},
        attempts = iif(outcome = 'pending', attempts, 0),
        flags = iif(reason = '{NOFOLLOW}', excluded.flags, flags & ~{_LIFTED})
    WHERE reason = '{NOFOLLOW}' OR {_LIFTED} & iif(outcome = 'pending', flags, {_DOUBT_OF_REASON})"""

_UNFOLLOWED: Final = {
    "outcome": "'robots_excluded'",
    "reason": f"'{NOFOLLOW}'",
    "discovered_at": ":now",
    "settled_at": ":now",
}
_UNFOLLOW: Final = f"{_insert('resources', GIVEN | _UNFOLLOWED, _ENTRIES)} ON CONFLICT DO NOTHING"

_HELD: Final = _UNFOLLOWED | {"outcome": "'limit'", "reason": f"'{OVER_BUDGET}'"}
_HOLD: Final = f"""
    {_insert("resources", GIVEN | _HELD, _ENTRIES)}
    ON CONFLICT (host, key) DO UPDATE SET flags = flags & ~{_LIFTED}
    WHERE reason = '{OVER_BUDGET}' AND flags & {_LIFTED}"""
_HELD_IDS: Final = f"""
    SELECT json_group_array(resources.id)
    FROM {_ENTRIES} CROSS JOIN resources ON {IS_GIVEN} AND reason = '{OVER_BUDGET}'"""
_BY_ID: Final = "id IN (SELECT value FROM json_each(:ids))"

_SETTLED: Final = {name: _field(name) for name in (*_IDENTITY, "outcome", "stated_date", *_MEASURED)} | {
    "discovered_at": ":now",
    "settled_at": f"coalesce({_field('settled_at')}, :now)",
    "links": f"substr(:blobs, {_field('links[0]')}, {_field('links[1]')})",
}
_DECIDED: Final = ("depth", "attempts", "outcome", "settled_at", "links", *_MEASURED)
_SETTLE: Final = f"""
    {_insert("resources", _SETTLED, _ROWS)}
    ON CONFLICT (host, key) DO UPDATE SET {_replace(_DECIDED)},
        stated_date = coalesce(excluded.stated_date, stated_date)
    WHERE outcome = 'pending'"""

# Without the grouping, SQLite goes through the whole list for every stored row. The first date of a URL stands.
_DATE: Final = f"""
    UPDATE resources SET stated_date = listed.date
    FROM (SELECT resources.id, {item(2)} AS date, min(given.key)
          FROM {_ROWS}
          CROSS JOIN resources ON host = {item(0)} AND resources.key = {item(1)}
          WHERE stated_date IS NULL GROUP BY resources.id) AS listed
    WHERE resources.id = listed.id"""

_RETRY: Final = f"""
    UPDATE resources SET attempts = tried.attempts
    FROM (SELECT resources.id, max({GIVEN["attempts"]}) AS attempts
          FROM {_ENTRIES} CROSS JOIN resources ON {IS_GIVEN} AND outcome = 'pending' GROUP BY resources.id) AS tried
    WHERE resources.id = tried.id AND resources.attempts < tried.attempts"""

_WITHDRAW: Final = f"DELETE FROM resources WHERE id IN ({_PENDING_IDS})"

_LOG: Final = f"""
    {_insert("transactions", {column.name: _field(column.name) for column in TRANSACTIONS}, _ROWS)}
    ON CONFLICT DO NOTHING"""

_UNLESS_GIVEN: Final = {name: f'stored."{name}"' for name, _, _ in HOSTS} | {
    "sources": f"iif(stored.host IS NULL, json_array('{LINK}'), stored.sources)"
}
_HOST_VALUES: Final = {
    name: f"iif(json_type(given.value, '$.{name}') IS NULL, {otherwise}, {_field(name)})"
    for name, otherwise in _UNLESS_GIVEN.items()
}
_HOST_SOURCE: Final = f"{_ROWS} LEFT JOIN hosts AS stored ON stored.host = {_field('host')}"
_DESCRIBE_HOSTS: Final = f"""
    {_insert("hosts", _HOST_VALUES, _HOST_SOURCE)}
    ON CONFLICT (host) DO UPDATE SET {_replace(name for name in _HOST_VALUES if name != "host")}"""

_SET_NOTES: Final = f"""
    INSERT INTO notes
    SELECT {item(0)}, {item(1)}, coalesce(substr(:blobs, {item(2)}, {item(3)}), x'') FROM {_ROWS} WHERE true
    ON CONFLICT (kind, name) DO UPDATE SET value = excluded.value"""
_DELETE_NOTES: Final = f"""
    DELETE FROM notes WHERE rowid IN (
        SELECT notes.rowid FROM {_ROWS}
        CROSS JOIN notes ON kind = {item(0)} AND name = {item(1)})"""

_STILL_PENDING: Final = f"SELECT json_group_array({AS_ENTRY}) FROM resources WHERE id IN ({_PENDING_IDS})"


def write(database: Database, batch: Batch) -> list[Entry]:
    # All is encoded first, so that other processes wait for the lock no longer than they must.
    discovered = entries_json(batch.discovered)
    statements = list(_statements(batch, discovered))
    if statements:
        now = time.time()
        with database.transaction():
            for sql, parameters in statements:
                database.run(sql, now=now, **parameters)
    return list(map(Entry._make, database.json(_STILL_PENDING, entries=discovered))) if batch.discovered else []


def release(database: Database, entries: Sequence[Entry]) -> list[Entry]:
    given = entries_json(entries)
    with database.transaction():
        ids = database.value(_HELD_IDS, entries=given)
        database.run(f"UPDATE resources SET {UNSETTLE} WHERE {_BY_ID}", ids=ids)
        released = database.json(f"SELECT json_group_array({AS_ENTRY}) FROM resources WHERE {_BY_ID}", ids=ids)
    return list(map(Entry._make, released))


def _statements(batch: Batch, discovered: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if batch.held:
        yield _HOLD, {"entries": entries_json(batch.held)}
    if batch.discovered:
        yield _DISCOVER, {"entries": discovered}
    if batch.unfollowed:
        yield _UNFOLLOW, {"entries": entries_json(batch.unfollowed)}
    if batch.dated:
        yield _DATE, {"rows": to_json([(entry.host, entry.key, date) for entry, date in batch.dated])}
    if batch.settled:
        yield _SETTLE, _settled(batch.settled)
    if batch.retried:
        yield _RETRY, {"entries": entries_json(batch.retried)}
    if batch.withdrawn:
        yield _WITHDRAW, {"entries": entries_json(batch.withdrawn)}
    if batch.transactions:
        yield _LOG, {"rows": to_json(list(map(clean_row, batch.transactions)))}
    if batch.hosts:
        yield _DESCRIBE_HOSTS, {"rows": to_json(_merged_by_host(batch.hosts))}
    blobs = bytearray()
    if kept := [(*name, *_append(blobs, value)) for name, value in batch.notes.items() if value is not None]:
        yield _SET_NOTES, {"rows": to_json(kept), "blobs": blobs}
    if deleted := [name for name, value in batch.notes.items() if value is None]:
        yield _DELETE_NOTES, {"rows": to_json(deleted)}


def _settled(settled: list[tuple[Entry, Row]]) -> dict[str, Any]:
    blobs = bytearray()
    rows = []
    for entry, measured in settled:
        row = clean_row(measured)
        row.update(zip(Entry._fields, entry, strict=True), key=entry.key)
        row["links"] = _append(blobs, links) if (links := row.get("links")) else None
        rows.append(row)
    return {"rows": to_json(rows), "blobs": blobs}


def _append(blobs: bytearray, blob: bytes) -> tuple[int, int]:
    """Return the span of `blob` as `substr` takes it."""
    start = len(blobs) + 1
    blobs += blob
    return start, len(blob)


def _merged_by_host(rows: list[Row]) -> list[Row]:
    merged: dict[str, Row] = {}
    for row in rows:
        merged.setdefault(row["host"], {}).update(clean_row(row))
    return list(merged.values())
