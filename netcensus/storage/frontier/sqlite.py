"""The frontier on SQLite: one file for all the censuses of a workspace, and all their workers.

A power cut may undo its last transactions. That repeats work and loses none, since the store is written first.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from netcensus.model.entry import Entry
from netcensus.storage.frontier.base import Backlog, Lease, LeaseLost, Queue, bucket_of
from netcensus.storage.frontier.clock import Clock
from netcensus.storage.frontier.sqlite_queues import Queues
from netcensus.storage.frontier.sqlite_schema import FIRST_DUE, HOST_ORDER, WHILE_HELD, install, tag_of
from netcensus.storage.sqlite import UNMERGED, Database, to_json

LEASE_AHEAD: Final = 1.0  # Seconds before the end of its rest from which a host may be leased.
LOOK_AGAIN: Final = 0.5  # Seconds after which a host that another census holds is looked at again.

_QUEUES_A_BATCH: Final = 2000

_WORK: Final = "queues INDEXED BY queues_turn"
_OURS: Final = "census = :census AND size > 0"
_WRITERS: Final = "census > :census || '/' AND census < :census || '0'"  # In `generations`, as CENSUS/WRITER.
_IN_SHARD: Final = "bucket % :shards = :shard"

_ANY_DUE: Final = f"""
    SELECT EXISTS (SELECT 1 FROM {_WORK} WHERE {_OURS} AND wake <= :now AND {_IN_SHARD})
    FROM workers WHERE id = :worker"""
_WAKE: Final = f"UPDATE {_WORK} SET wake = 0 WHERE {_OURS} AND wake > 0 AND wake <= :now"
_STANDINGS: Final = (
    "json_group_array(json_array(host, worker IS NOT NULL, max(coalesce(rested_at, 0) - :now, 0), inherited))"
)
_CANDIDATES: Final = f"""
    SELECT {_STANDINGS}
    FROM (SELECT host FROM {_WORK} WHERE {_OURS} AND wake = 0 AND {_IN_SHARD} ORDER BY {HOST_ORDER} LIMIT :count)
    LEFT JOIN hosts USING (host)"""
# It steps through the index from one address to the next.
_LINES: Final = """
    WITH RECURSIVE lines (name) AS (
        SELECT ''
        UNION ALL
        SELECT (SELECT min(line) FROM queues WHERE census = :census AND line > name) FROM lines WHERE name IS NOT NULL)
    SELECT json_group_array(name) FROM lines WHERE name > ''"""
# A LIMIT cannot vary by row, so the excess is dropped afterwards.
_FIRST_IN_LINES: Final = f"""
    SELECT json_group_object(given.key, json((
        SELECT {_STANDINGS}
        FROM (SELECT host FROM queues WHERE census = :census AND line = given.key ORDER BY {HOST_ORDER} LIMIT :most)
        LEFT JOIN hosts USING (host))))
    FROM json_each(:counts) AS given"""
_SET_LINES: Final = """
    INSERT INTO queues (census, host, bucket, line)
    SELECT census, host, bucket, given.value
    FROM json_each(:lines) AS given CROSS JOIN queues ON census = :census AND host = given.key WHERE true
    ON CONFLICT (census, host) DO UPDATE SET line = excluded.line"""
_TAKE: Final = """
    INSERT INTO hosts (host, worker) SELECT value, :worker FROM json_each(:hosts) WHERE true
    ON CONFLICT (host) DO UPDATE SET worker = excluded.worker, inherited = 0"""
_PAUSE: Final = f"""
    WITH paused AS (
        SELECT queues.id, :now + given.value AS until
        FROM json_each(:pauses) AS given CROSS JOIN queues ON census = :census AND host = given.key {UNMERGED})
    UPDATE queues SET pause = until, wake = max(until, {FIRST_DUE}) FROM paused WHERE queues.id = +paused.id"""
_REST: Final = """
    INSERT INTO hosts (host, rested_at) SELECT key, :now + value FROM json_each(:rests) WHERE true
    ON CONFLICT (host) DO UPDATE SET worker = NULL, rested_at = max(rested_at, excluded.rested_at)"""
_HELD: Final = (
    "SELECT (SELECT json_group_array(host) FROM hosts WHERE worker = :worker) FROM workers WHERE id = :worker"
)
_HELD_AMONG: Final = """
    SELECT (SELECT json_group_array(host) FROM json_each(:hosts) CROSS JOIN hosts ON host = value AND +worker = :worker)
    FROM workers WHERE id = :worker"""
_BOOK: Final = """
    INSERT INTO bookings SELECT key, :now + value FROM json_each(:seconds) WHERE true
    ON CONFLICT (name) DO UPDATE SET ends_at = max(ends_at, :now) + (excluded.ends_at - :now)"""
_WAITS: Final = """
    SELECT json_group_object(key, max(coalesce(ends_at, 0) - :now, 0.0))
    FROM json_each(:seconds) LEFT JOIN bookings ON name = key"""
_LONGEST: Final = f"""
    SELECT json_group_array(json_array(host, size)) FROM (
        SELECT * FROM (SELECT host, size FROM {_WORK} WHERE {_OURS} AND wake = 0 ORDER BY size DESC LIMIT :count)
        UNION ALL
        SELECT * FROM (SELECT host, size FROM queues INDEXED BY queues_asleep
                       WHERE {_OURS} AND wake > 0 ORDER BY size DESC LIMIT :count)
        ORDER BY size DESC LIMIT :count)"""
_ACTIVE: Final = f"""
    SELECT count(*) FROM (
        SELECT 1 FROM workers CROSS JOIN hosts ON worker = workers.id WHERE census = :census
        UNION ALL
        SELECT 1 FROM {_WORK} LEFT JOIN hosts USING (host)
        WHERE {_OURS} AND wake <= :now AND worker IS NULL AND coalesce(rested_at, 0) <= :now + {LEASE_AHEAD}
        LIMIT :most)"""


class SqliteFrontier:
    """Implements `Frontier`. The clock is read once the lock is held, since waiting for it takes time."""

    def __init__(self, path: Path, census_id: str) -> None:
        self.database = Database(path, "NORMAL")
        with self.database.closed_on_failure():
            install(self.database)
            self._clock = Clock(self.database)
        self._id, self._census = census_id, tag_of(census_id)
        self._queues = Queues(self.database, self._census)

    def now(self) -> float:
        return self._clock.now()

    def unseen(self, entries: Sequence[Entry]) -> list[Entry]:
        return self._queues.unseen(entries) if entries else []

    def add(self, entries: Sequence[Entry], *, again: bool = False) -> None:
        if entries:
            self._queues.add(entries, again)

    def mark_seen(self, entries: Sequence[Entry]) -> None:
        if entries:
            self._queues.mark_seen(entries)

    def join(self, worker: str, seconds: float, about: Mapping[str, Any]) -> None:
        with self.database.transaction():
            self._clock.adopt()
            self.database.run(
                "REPLACE INTO workers VALUES (:worker, :census, :seconds, :now + :seconds, :about)",
                worker=worker,
                census=self._census,
                seconds=seconds,
                now=self.now(),
                about=json.dumps(dict(about)),
            )

    def renew(self, worker: str, about: Mapping[str, Any]) -> None:
        with self.database.transaction():
            now = self.now()
            extend = "UPDATE workers SET deadline = :now + seconds, about = :about WHERE id = :worker"
            if not self.database.run(extend, worker=worker, now=now, about=json.dumps(dict(about))):
                raise LeaseLost(worker)
            self._clock.save()
            for silent in self.database.json("SELECT json_group_array(id) FROM workers WHERE deadline < :now", now=now):
                self._evict(silent)
            self.database.run("DELETE FROM hosts WHERE worker IS NULL AND NOT inherited AND rested_at < :now", now=now)

    def evict(self, worker: str) -> None:
        with self.database.transaction():
            self._evict(worker)

    def workers(self, *, everywhere: bool = False) -> dict[str, dict[str, Any]]:
        sql = """SELECT json_group_object(id, json(about)) FROM workers
                 WHERE deadline >= :now AND (:everywhere OR census = :census)"""
        return dict(self.database.json(sql, now=self.now(), everywhere=everywhere, census=self._census))

    def lease(self, worker: str, count: int, shard: tuple[int, int] | None = None) -> list[Lease]:
        number, shards = shard or (0, 1)
        scope = {"census": self._census, "shard": number, "shards": shards}
        # An idle worker asks often, and should not hold up the others.
        any_due = self.database.value(_ANY_DUE, worker=worker, now=self.now(), **scope)
        if any_due is None:
            raise LeaseLost(worker)
        leases: list[Lease] = []
        if not any_due or count <= 0:
            return leases
        with self._acting_as(worker) as now:
            self.database.run(_WAKE, census=self._census, now=now)
            while candidates := self.database.json(_CANDIDATES, now=now, count=count - len(leases), **scope):
                leases += (taken := self._take(worker, candidates, now))
                if len(taken) == len(candidates):
                    break
        return leases

    def lines(self) -> list[str]:
        return list(self.database.json(_LINES, census=self._census))

    def lease_waiting(
        self, worker: str, counts: Mapping[str, int], shard: tuple[int, int] | None = None
    ) -> list[Lease]:
        number, shards = shard or (0, 1)
        asked = {"counts": to_json(dict(counts)), "most": max(counts.values(), default=0)}
        with self._acting_as(worker) as now:
            lines = self.database.json(_FIRST_IN_LINES, census=self._census, now=now, **asked)
            first = {row[0]: row for address, rows in lines.items() for row in rows[: counts[address]]}
            self.database.run(_SET_LINES, census=self._census, lines=to_json(dict.fromkeys(first)))
            self.database.run(_PAUSE, census=self._census, now=now, pauses=to_json(dict.fromkeys(first, 0)))
            return self._take(worker, [row for host, row in first.items() if bucket_of(host) % shards == number], now)

    def held(self, worker: str) -> list[str]:
        hosts: list[str] | None = self.database.json(_HELD, worker=worker)
        if hosts is None:
            raise LeaseLost(worker)
        return hosts

    def peek(self, worker: str, counts: Mapping[str, int]) -> dict[str, Backlog]:
        backlogs = self._queues.peek(worker, counts, self.now())
        if backlogs is None:
            raise LeaseLost(worker)
        return backlogs

    def acknowledge(self, worker: str, done: Sequence[Entry], deferred: Sequence[tuple[Entry, float]] = ()) -> None:
        if not done and not deferred:
            self._require(worker)
            return
        with self._acting_as(worker) as now:
            if done:
                self._queues.remove(done)
            if deferred:
                self._queues.defer(deferred, now)

    def release(
        self, worker: str, hosts: Mapping[str, tuple[float, float]], lines: Mapping[str, str] | None = None
    ) -> None:
        if not hosts:
            self._require(worker)
            return
        with self.database.transaction():
            now = self.now()
            held = self.database.json(_HELD_AMONG, worker=worker, hosts=to_json(list(hosts)))
            if held is None:
                raise LeaseLost(worker)
            rests = {host: hosts[host][0] for host in held}
            pauses = {host: max(rest - LEASE_AHEAD, hosts[host][1]) for host, rest in rests.items()}
            if waiting := {host: line for host, line in (lines or {}).items() if host in rests}:
                pauses |= dict.fromkeys(waiting, WHILE_HELD)
                self.database.run(_SET_LINES, census=self._census, lines=to_json(waiting))
            self.database.run(_REST, now=now, rests=to_json(rests))
            self.database.run(_PAUSE, census=self._census, now=now, pauses=to_json(pauses))

    def reserve(self, seconds: Mapping[str, float]) -> dict[str, float]:
        if not seconds:
            return {}
        spans = to_json(dict(seconds))
        with self.database.transaction():
            now = self.now()
            self.database.run("DELETE FROM bookings WHERE ends_at < :now", now=now)
            waits: dict[str, float] = self.database.json(_WAITS, now=now, seconds=spans)
            self.database.run(_BOOK, now=now, seconds=spans)
        return waits

    def active_hosts(self, most: int) -> int:
        return int(self.database.value(_ACTIVE, census=self._census, now=self.now(), most=most))

    def longest(self, count: int) -> list[Queue]:
        return list(map(Queue._make, self.database.json(_LONGEST, census=self._census, count=count)))

    def queues(self) -> Iterator[list[Queue]]:
        sql = f"SELECT host, size FROM queues WHERE {_OURS}"
        for rows in self.database.batches(sql, _QUEUES_A_BATCH, census=self._census):
            yield list(map(Queue._make, rows))

    def is_empty(self) -> bool:
        return not self.database.value(f"SELECT 1 FROM {_WORK} WHERE {_OURS} LIMIT 1", census=self._census)

    def generation(self) -> int | None:
        sql = "SELECT generation FROM generations WHERE census = :census"
        generation: int | None = self.database.value(sql, census=self._id)
        return generation

    def set_generation(self, generation: int) -> None:
        self.database.run("REPLACE INTO generations VALUES (:census, :number)", census=self._id, number=generation)

    def writes(self) -> dict[str, int]:
        sql = f"""SELECT json_group_object(substr(census, length(:census) + 2), generation)
                  FROM generations WHERE {_WRITERS}"""
        return dict(self.database.json(sql, census=self._id))

    def set_writes(self, counts: Mapping[str, int]) -> None:
        sql = "REPLACE INTO generations SELECT :census || '/' || key, value FROM json_each(:counts)"
        self.database.run(sql, census=self._id, counts=to_json(dict(counts)))

    def clear(self) -> None:
        # The generation goes first, so that a frontier left half cleared is known to be incomplete.
        self.database.run("DELETE FROM generations WHERE census = :census", census=self._id)
        self._queues.clear()
        self.database.run(f"DELETE FROM generations WHERE {_WRITERS}", census=self._id)  # Last, to be cleared again.

    def close(self) -> None:
        self.database.close()

    def _take(self, worker: str, candidates: Sequence[Any], now: float) -> list[Lease]:
        """Lease those that are free and have rested. The others sleep until they may be."""
        leases, pauses = [], {}
        for host, is_held, rest, inherited in candidates:
            if is_held:
                pauses[host] = LOOK_AGAIN
            elif rest > LEASE_AHEAD:
                pauses[host] = rest - LEASE_AHEAD
            else:
                pauses[host] = WHILE_HELD
                leases.append(Lease(host, float(rest), bool(inherited)))
        self.database.run(_PAUSE, census=self._census, now=now, pauses=to_json(pauses))
        self.database.run(_TAKE, worker=worker, hosts=to_json([lease.host for lease in leases]))
        return leases

    def _require(self, worker: str) -> None:
        if not self.database.value("SELECT 1 FROM workers WHERE id = :worker", worker=worker):
            raise LeaseLost(worker)

    @contextmanager
    def _acting_as(self, worker: str) -> Iterator[float]:
        """A transaction in a worker's name. It gives the time."""
        with self.database.transaction():
            self._require(worker)
            yield self.now()

    def _evict(self, worker: str) -> None:
        census = self.database.value("SELECT census FROM workers WHERE id = :worker", worker=worker)
        if census is not None:
            self.database.run(_PAUSE, census=census, now=0, pauses=to_json(dict.fromkeys(self.held(worker), 0)))
            self.database.run("UPDATE hosts SET worker = NULL, inherited = 1 WHERE worker = :worker", worker=worker)
            self.database.run("DELETE FROM workers WHERE id = :worker", worker=worker)
