"""The queues and seen URLs of one census, in the frontier's file.

SQLite must start from the rows given, and never scan a table. CROSS JOIN fixes that order. In an UPDATE,
`UNMERGED` and a unary plus do.
"""

from collections.abc import Mapping, Sequence
from typing import Final

from netcensus.model.entry import DOUBTS, PROVISIONAL, Entry
from netcensus.storage.frontier.base import Backlog, bucket_of
from netcensus.storage.sqlite import GIVEN, UNMERGED, Database, elements, entries_json, item, to_json

_STORED: Final = ("key", *(name for name in Entry._fields if name != "host"))
_GIVEN_QUEUES: Final = f"{elements('entries')} CROSS JOIN queues ON census = :census AND host = {GIVEN['host']}"

_OPEN_QUEUES: Final = """
    INSERT OR IGNORE INTO queues (census, host, bucket) SELECT :census, key, value FROM json_each(:buckets)"""
# No URL may be given twice. One that is not queued has no `entry`, and so gets a new id.
_ENQUEUE: Final = f"""
    INSERT INTO entries (id, queue, {", ".join(_STORED)})
    SELECT entry, queues.id, {", ".join(GIVEN[name] for name in _STORED)}
    FROM {_GIVEN_QUEUES} LEFT JOIN urls ON queue = queues.id AND urls.key = {GIVEN["key"]}
    WHERE :again OR seen IS NOT 1
    ON CONFLICT (id) DO UPDATE
    SET band = min(band, excluded.band), flags = flags & (excluded.flags | ~{DOUBTS})
    WHERE excluded.band < band OR flags & ~excluded.flags & {DOUBTS}"""
_FILE_NEW: Final = f"""
    INSERT INTO urls SELECT queue, key, :mark AND NOT flags & {PROVISIONAL}, id FROM entries WHERE id > :last
    ON CONFLICT (queue, key) DO UPDATE SET seen = seen OR excluded.seen, entry = excluded.entry"""
_COUNT_NEW: Final = """
    UPDATE queues SET size = size + added, wake = min(wake, pause)
    FROM (SELECT queue, count(*) AS added FROM entries NOT INDEXED WHERE id > :last GROUP BY queue) AS fresh
    WHERE queues.id = fresh.queue"""

# The rows of these statements begin with a key and a host.
_NAMED_QUEUES: Final = f"{elements('rows')} CROSS JOIN queues ON census = :census AND host = {item(1)}"
_MARK_SEEN: Final = f"""
    INSERT INTO urls (queue, key) SELECT queues.id, {item(0)} FROM {_NAMED_QUEUES} WHERE true
    ON CONFLICT (queue, key) DO UPDATE SET seen = 1 WHERE NOT seen"""
_NAMED_URLS: Final = f"{_NAMED_QUEUES} CROSS JOIN urls ON queue = queues.id AND urls.key = {item(0)}"
_SEEN_PLACES: Final = f"SELECT json_group_array(given.key) FROM {_NAMED_URLS} WHERE seen"
_REMOVE: Final = f"DELETE FROM entries WHERE id IN (SELECT entry FROM {_NAMED_URLS})"
_DEFER: Final = f"""
    WITH later AS (
        SELECT entry AS id, {item(2)} AS attempts, {item(3)} AS seconds FROM {_NAMED_URLS} {UNMERGED})
    UPDATE entries SET attempts = later.attempts, due = :now + seconds FROM later WHERE entries.id = +later.id"""


def _first_entries(limit: int | str) -> str:
    return f"""(
        SELECT json_group_array(json_array(url, given.key, depth, flags, hops, attempts, band, stratum, body))
        FROM (SELECT * FROM entries WHERE queue = queues.id AND due = 0 ORDER BY band, depth, id LIMIT {limit}))"""


# A LIMIT cannot vary by row, so each host gets the next power of two, and the excess is dropped afterwards.
_BY_COUNT: Final = " ".join(
    f"WHEN given.value <= {limit} THEN {_first_entries(limit)}" for limit in (0, 1, 2, 4, 8, 16, 32, 64, 128, 256)
)
_RIPE: Final = "queue = queues.id AND due > 0 AND due <= :now"
_PEEK: Final = f"""
    SELECT (
        SELECT json_group_array(json_array(
            given.key,
            json(CASE {_BY_COUNT} ELSE {_first_entries(":most")} END),
            coalesce(size, 0),
            EXISTS (SELECT 1 FROM entries WHERE {_RIPE})))
        FROM json_each(:counts) AS given
        CROSS JOIN hosts ON hosts.host = given.key AND +worker = :worker
        LEFT JOIN queues ON census = :census AND queues.host = given.key)
    FROM workers WHERE id = :worker"""
_RIPEN: Final = f"""
    UPDATE entries SET due = 0 WHERE id IN (
        SELECT entries.id FROM json_each(:hosts) AS given
        CROSS JOIN queues ON census = :census AND host = given.value CROSS JOIN entries ON {_RIPE})"""


class Queues:
    """What `SqliteFrontier` does with entries. Only `remove` and `defer` need the caller's transaction."""

    def __init__(self, database: Database, census: bytes) -> None:
        self._database = database
        self._census = census

    def unseen(self, entries: Sequence[Entry]) -> list[Entry]:
        seen = set(self._database.json(_SEEN_PLACES, census=self._census, rows=_named(entries)))
        return [entry for place, entry in enumerate(entries) if place not in seen]

    def add(self, entries: Sequence[Entry], again: bool) -> None:
        distinct = _merged(entries)
        given, buckets = entries_json(distinct), _buckets(distinct)
        with self._database.transaction():
            self._database.run(_OPEN_QUEUES, census=self._census, buckets=buckets)
            last = self._database.value("SELECT coalesce(max(id), 0) FROM entries")
            self._database.run(_ENQUEUE, census=self._census, entries=given, again=again)
            # As a rule all are new, and their rows tell which are seen. Merged flags do not.
            if added := self._database.run(_FILE_NEW, last=last, mark=len(distinct) == len(entries)):
                self._database.run(_COUNT_NEW, last=last)
            if added < len(entries):
                certain = [entry for entry in entries if not entry.flags & PROVISIONAL]
                self._database.run(_MARK_SEEN, census=self._census, rows=_named(certain))

    def mark_seen(self, entries: Sequence[Entry]) -> None:
        rows, buckets = _named(entries), _buckets(entries)
        with self._database.transaction():
            self._database.run(_OPEN_QUEUES, census=self._census, buckets=buckets)
            self._database.run(_MARK_SEEN, census=self._census, rows=rows)

    def peek(self, worker: str, counts: Mapping[str, int], now: float) -> dict[str, Backlog] | None:
        """None if the worker is not known. It only reads, unless a deferred entry has come due."""
        asked = {"counts": to_json(dict(counts)), "most": max(counts.values(), default=0), "worker": worker}
        found = self._database.json(_PEEK, census=self._census, now=now, **asked)
        if ripe := [host for host, _, _, is_ripe in found or () if is_ripe]:
            self._database.run(_RIPEN, census=self._census, now=now, hosts=to_json(ripe))
            found = self._database.json(_PEEK, census=self._census, now=now, **asked)
        if found is None:
            return None
        return {host: Backlog(list(map(Entry._make, first[: counts[host]])), size) for host, first, size, _ in found}

    def remove(self, entries: Sequence[Entry]) -> None:
        self._database.run(_REMOVE, census=self._census, rows=_named(entries))

    def defer(self, deferred: Sequence[tuple[Entry, float]], now: float) -> None:
        rows = to_json([(entry.key, entry.host, entry.attempts, seconds) for entry, seconds in deferred])
        self._database.run(_DEFER, census=self._census, rows=rows, now=now)

    def clear(self) -> None:
        """In short transactions, so that other censuses can go on."""
        some = "SELECT json_group_array(id) FROM (SELECT id FROM queues WHERE census = :census LIMIT 200)"
        while True:
            with self._database.transaction():
                if not (ids := self._database.json(some, census=self._census)):
                    return
                for table, column in (("queues", "id"), ("urls", "queue"), ("entries", "queue")):
                    sql = f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(:ids))"
                    self._database.run(sql, ids=to_json(ids))


def _merged(entries: Sequence[Entry]) -> list[Entry]:
    """The first entry of each URL, with the lowest band and only the doubts that all of them have."""
    merged: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        identity = (entry.host, entry.url, entry.stratum, entry.body)
        if (first := merged.setdefault(identity, entry)) is not entry:
            flags = first.flags & (entry.flags | ~DOUBTS)
            merged[identity] = first._replace(band=min(first.band, entry.band), flags=flags)
    return list(merged.values())


def _named(entries: Sequence[Entry]) -> str:
    return to_json([(entry.key, entry.host) for entry in entries])


def _buckets(entries: Sequence[Entry]) -> str:
    return to_json({host: bucket_of(host) for host in dict.fromkeys([entry.host for entry in entries])})
