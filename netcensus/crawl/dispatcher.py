"""Choose the next request among the hosts that a worker holds.

A held host is in one place at a time: resting, ready, in line for its address, busy, or out of entries.
It leaves `resting` when its rest is over, and a line only when its address is free. So whatever `next_visit`
returns may be requested now, and a host that must wait holds no download slot. Among hosts that could go,
the one with the most entries left goes first.
"""

import heapq
import itertools
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from netcensus.crawl.host import Host
from netcensus.crawl.pace import AddressTurn
from netcensus.crawl.policy import Visit

LONG_REST: Final = 15.0  # A host that must rest longer is given back to the frontier meanwhile.
_LONG_LINE: Final = 30.0  # Seconds of work in line for one address, past which more hosts only take up room.
_LONGEST_PAUSE: Final = 600.0

_Heap = list[tuple[float, int, Host]]


@dataclass(slots=True, eq=False)
class _Line:
    """The hosts that wait for one address."""

    turn: AddressTurn
    hosts: _Heap = field(default_factory=list)
    timed: bool = False  # It is in the heap of lines.


class Dispatcher:
    def __init__(
        self,
        address_gap: float,
        admit: Callable[[Host], None],
        needs_care: Callable[[Host], None],
        clock: Callable[[], float] = time.monotonic,
        uniform: Callable[[float, float], float] = random.uniform,
    ) -> None:
        """`admit` sets a host's next visit if it can. `needs_care` is told of hosts that run low or should leave."""
        self._gap, self._admit, self._needs_care = address_gap, admit, needs_care
        self._clock, self._uniform = clock, uniform  # A simulation brings its own.
        self._order = itertools.count()
        self._resting: _Heap = []
        self._ready: _Heap = []
        self._lines: dict[str, _Line] = {}
        self._timed_lines: list[tuple[float, int, str]] = []
        self._unbooked: set[str] = set()

    @property
    def ready(self) -> int:
        return len(self._ready)

    @property
    def needs_bookings(self) -> bool:
        return bool(self._unbooked)

    def schedule(self, host: Host) -> None:
        """Put a host in its place, after anything that may have changed it."""
        if host.busy or host.scheduled or not host.held:
            return
        rest = host.rested_at - self._clock()
        if rest > LONG_REST and host.pause is None and not host.visit:
            host.pause = 0.0
        if host.pause is not None or not (host.visit or host.waiting):
            self._needs_care(host)
            return
        host.scheduled = True
        if rest > 0:
            heapq.heappush(self._resting, (host.rested_at, next(self._order), host))
        else:
            self._push(self._ready, host)

    def next_visit(self, now: float) -> Visit | None:
        while self._resting and self._resting[0][0] <= now:
            self._push(self._ready, heapq.heappop(self._resting)[2])
        while self._timed_lines and self._timed_lines[0][0] <= now:
            address = heapq.heappop(self._timed_lines)[2]
            self._lines[address].timed = False
            if visit := self._serve(address, now):
                return visit
        while self._ready:
            host = heapq.heappop(self._ready)[2]
            if not (visit := self._visit_of(host)):
                continue
            if not self._gap:
                return self._start(visit)
            if self._join_line(visit) and (visit := self._serve(visit.address, now)):
                return visit
        return None

    def next_moment(self) -> float | None:
        """When `next_visit` may next have something, unless something else happens first."""
        return min((heap[0][0] for heap in (self._resting, self._timed_lines) if heap), default=None)

    def started(self, address: str, now: float) -> None:
        """The request really leaves now, which under load is later than it was released."""
        if line := self._lines.get(address):
            line.turn.last_start = now

    def wanted_bookings(self) -> dict[str, float]:
        return {address: (line := self._lines[address]).turn.span_for(len(line.hosts)) for address in self._unbooked}

    def booked(self, address: str, span: float, wait: float, asked_at: float, answered_at: float) -> None:
        self._unbooked.discard(address)
        self._lines[address].turn.booked(span, wait, asked_at, answered_at)
        self._time_line(address, self._clock())

    def prune(self, now: float) -> None:
        """Forget the addresses that nobody waits for or has just used."""
        self._lines = {
            address: line
            for address, line in self._lines.items()
            if line.hosts or line.timed or address in self._unbooked or line.turn.closes + self._gap > now
        }

    def _push(self, heap: _Heap, host: Host) -> None:
        heapq.heappush(heap, (-host.size, next(self._order), host))

    def _visit_of(self, host: Host) -> Visit | None:
        """The visit of a host just taken from a heap. If it has none to send, it is put in its place."""
        if host.held and host.pause is None:
            if not host.visit:
                self._admit(host)
            if host.visit and not host.busy:
                return host.visit
        host.scheduled = False
        self.schedule(host)
        return None

    def _start(self, visit: Visit) -> Visit:
        host = visit.host
        host.visit, host.scheduled, host.busy = None, False, True
        return visit

    def _join_line(self, visit: Visit) -> bool:
        host = visit.host
        line = self._lines.get(visit.address)
        if line is None:
            line = self._lines[visit.address] = _Line(AddressTurn(self._gap))
        if len(line.hosts) * self._gap > _LONG_LINE and host.size <= -line.hosts[0][0]:
            # One provider's thousands of names must not fill the worker. They come back ever more slowly.
            turned_away = host.memory["turned_away"] = host.memory.get("turned_away", 0) + 1
            host.pause = min(_LONGEST_PAUSE, _LONG_LINE / 2 * turned_away) * self._uniform(0.5, 1.5)
            host.scheduled = False
            host.save_soon()
            self._needs_care(host)
            return False
        host.memory.pop("turned_away", None)
        self._push(line.hosts, host)
        return True

    def _serve(self, address: str, now: float) -> Visit | None:
        line, served = self._lines[address], None
        while line.hosts and not served and line.turn.next_start(now) == now:
            host = heapq.heappop(line.hosts)[2]
            if host.held and host.pause is None and host.visit:
                line.turn.last_start = now
                served = self._start(host.visit)
            else:
                host.scheduled = False
                self.schedule(host)
        self._time_line(address, now)
        return served

    def _time_line(self, address: str, now: float) -> None:
        line = self._lines[address]
        if not line.hosts or line.timed:
            return
        if (start := line.turn.next_start(now)) is None:
            self._unbooked.add(address)
        else:
            line.timed = True
            heapq.heappush(self._timed_lines, (start, next(self._order), address))
