"""The robot's rules, for the requests that a page makes beside its own.

They cannot wait in the frontier, for the page would not wait for them. So the rules are applied here, to any host in
or out of scope. What a page takes from one host is one visit: it waits once for its turn, and then loads together.
"""

import asyncio
import contextlib
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable, Hashable, Iterator
from typing import Final, Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from netcensus.content import robotstxt
from netcensus.content.reading import location_of
from netcensus.crawl.host import Host
from netcensus.crawl.policy import PolicyContext
from netcensus.fetch.guard import AddressGuard
from netcensus.fetch.ports import has_bad_port
from netcensus.fetch.resolver import Resolution
from netcensus.fetch.routes import lacks_ipv6_for
from netcensus.model.fetching import FetchResult
from netcensus.model.urls import host_of, is_web, origin_of
from netcensus.modes.render.load import Load
from netcensus.modes.render.proxy import Asked
from netcensus.rules.denials import Denials
from netcensus.rules.pace import LONGEST_WAIT
from netcensus.tables import Row

from ..addresses import SHORTEST_TTL
from ..politeness import OVERLOADED, retry_after
from ..robots import DISALLOWED, LIFETIME, MOST_REDIRECTS

T = TypeVar("T")

MOST_OPEN: Final = 6  # To one address, from all the pages of a worker. A browser has as many to one host.
_LONGEST_TURN: Final = 20.0  # A page goes without a host that asks it to wait longer.
_LONGEST_REQUEST: Final = 30.0
_LONGEST_FIRST_REQUEST: Final = 8.0  # For robots.txt, so that a dead host does not use up the time of a page.
_JUST_AFTER: Final = 2.0
_TOO_LONG: Final[Row] = {"outcome": "limit", "reason": "crawl_delay"}
_MOST_REMEMBERED: Final = 2000
_CACHE_BYTES: Final = 64_000_000
_CACHE_SECONDS: Final = 600.0
_STATIC: Final = re.compile(r"image/|font/|text/css|.*(?:javascript|font|wasm)")
_PERSONAL: Final = re.compile(r"no-store|private")
# Ours in their place, or about the connection, or a way to have GET taken for another method.
_NOT_SENT: Final = re.compile(
    r"user-agent|sec-ch-.*|accept-(?:encoding|language)|proxy-.*|connection|keep-alive|te|x-(?:http-)?method.*"
)


class Robots(NamedTuple):
    rules: robotstxt.Rules | None  # None where the file could not be had, and `row` says why.
    crawl_delay: float = 0.0
    row: Row = DISALLOWED
    failed_at: float = 0.0  # When its request got no answer.


class Memory(Generic[T]):
    """Values for a time, of which the oldest go first. Those who want one at the same moment share the work."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._values: dict[Hashable, tuple[T, float, int]] = {}
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def get(self, key: Hashable) -> T | None:
        kept = self._values.get(key)
        return kept[0] if kept and time.monotonic() < kept[1] else None

    def put(self, key: Hashable, value: T, seconds: float, size: int = 1) -> None:
        self._room += self._values.pop(key, (None, 0, 0))[2] - size
        self._values[key] = value, time.monotonic() + seconds, size
        while self._room < 0:
            self._room += self._values.pop(next(iter(self._values)))[2]

    async def once(self, key: Hashable, learn: Callable[[], Awaitable[tuple[T, float]]]) -> T:
        async with self._locks.setdefault(key, asyncio.Lock()):
            if (value := self.get(key)) is None:
                value, seconds = await learn()
                self.put(key, value, seconds)
            return value


class Gate:
    def __init__(self, worker: PolicyContext) -> None:
        self._worker, self._config = worker, worker.config
        self._guard = AddressGuard(self._config.allowed_networks)
        self._names = Memory[Resolution](_MOST_REMEMBERED)
        self._robots = Memory[Robots](_MOST_REMEMBERED)
        self._resting = Memory[bool](_MOST_REMEMBERED)
        self._answering = Memory[str](_MOST_REMEMBERED)  # By host, the address to try first.
        self._files = Memory[FetchResult](_CACHE_BYTES)
        self._places: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._denied: tuple[list[str], Denials] = [], Denials(())
        self._answered: deque[float] = deque(maxlen=_MOST_REMEMBERED)  # When requests began that got an answer.

    def was_online(self, moment: float) -> bool:
        """Whether anybody answered just after it. A later answer may only show that our outage is over."""
        return any(moment < began < moment + _JUST_AFTER for began in self._answered)

    def adopt(self, host: Host, address: str) -> None:
        """What the policies know of a page's own host is not asked for again."""
        self._names.put(host.name, Resolution(tuple(host.memory["dns"]["addresses"]), None, 0), SHORTEST_TTL)
        self._answering.put(host.name, address, SHORTEST_TTL)
        for origin, verdict in host.memory.get("robots", {}).items():
            if "rules" in verdict:
                robots = Robots(robotstxt.Rules(verdict["rules"]), verdict["crawl_delay"])
                self._robots.put(origin, robots, verdict["until"] - self._worker.now())

    async def fetch(self, asked: Asked, load: Load) -> FetchResult | Row:
        url, host, origin = asked.url, host_of(asked.url), origin_of(asked.url)
        if self._denied[0] != self._worker.facts.denied:
            self._denied = self._worker.facts.denied, Denials(self._worker.facts.denied)
        if row := self._denied[1].row_for(url, host):
            return row
        if isinstance(addresses := await self._addresses(url, load), dict):
            return addresses
        robots = await self._robots.once(origin, lambda: self._read_robots(origin, load))
        if not (robots.rules and robots.rules.allow(url)):
            load.failed_at = max(load.failed_at, robots.failed_at)
            return dict(robots.row)
        key = url, asked.method, *map(asked.headers.get, ("accept", "origin", "range", "authorization"))
        if kept := self._files.get(key):
            return kept
        if host != load.host:
            if host not in load.turns:
                load.turns[host] = asyncio.ensure_future(self._turn(host, addresses[0], robots.crawl_delay, load))
            if row := await load.turns[host]:
                return row
        elif asked.is_top:
            if robots.crawl_delay > max(self._config.delay, _LONGEST_TURN):
                return dict(_TOO_LONG)
            with _holding_back(load):
                await asyncio.sleep(max(self._config.delay, robots.crawl_delay))
        headers = {name: value for name, value in asked.headers.items() if not _NOT_SENT.fullmatch(name)}
        result = await self._send(Asked(asked.method, url, headers), load)
        if isinstance(result, FetchResult) and _is_static(result):
            self._files.put(key, result, _CACHE_SECONDS, len(result.body) + len(url) + 2000)
        return result

    async def _addresses(self, url: str, load: Load) -> list[str] | Row:
        """Those that may be connected to. The browser never learns them, so a name cannot change its answer on it."""
        host = host_of(url)
        if has_bad_port(url):
            return {"outcome": "refused_address", "reason": "bad_port"}
        if row := self._left_alone(host, (), load):
            return row
        answer = await self._names.once(host, lambda: self._resolve(host))
        if not answer.addresses:
            load.failed_at = time.monotonic() if answer.status == "no_answer" else load.failed_at
            return {"outcome": "network_error", "error": "dns", "dns_status": answer.status}
        if row := self._left_alone(host, answer.addresses, load):
            return row
        permitted = [each for each in answer.addresses if self._guard.permits(each) and not lacks_ipv6_for(each)]
        first = self._answering.get(host)
        return sorted(permitted, key=lambda address: address != first) or {"outcome": "refused_address"}

    def _left_alone(self, host: str, addresses: tuple[str, ...], load: Load) -> Row | None:
        worker = self._worker
        if worker.opt_outs and worker.opt_outs.covers_host(host):
            return {"outcome": "opted_out", "reason": "name"}
        if worker.opt_outs and any(map(worker.opt_outs.covers_address, addresses)):
            return {"outcome": "opted_out", "reason": "address"}
        if (left := worker.long_rests.get(host)) and worker.now() < left["until"]:
            return {"outcome": "limit", "reason": left["reason"]}
        held = worker.hosts.get(host) if host != load.host else None
        if self._resting.get(host) or (held and worker.now() < held.memory.get("hold_until", 0)):
            return {"outcome": "limit", "reason": "retry_after"}
        if load.is_over or load.host not in worker.hosts:  # Its lease may have run out.
            return {"outcome": "limit", "reason": "not_needed"}
        return None

    async def _resolve(self, host: str) -> tuple[Resolution, float]:
        answer = await self._worker.traffic.resolver.resolve(host)
        if answer.addresses:  # `netcensus requests` finds a domain's requests by the hosts that a census lists.
            self._worker.buffer.describe_host(host, addresses=list(answer.addresses))
        return answer, self._config.retry_delay / 2 if answer.status == "no_answer" else SHORTEST_TTL

    async def _read_robots(self, origin: str, load: Load) -> tuple[Robots, float]:
        url, soon = f"{origin}/robots.txt", self._config.retry_delay / 2
        for _ in range(MOST_REDIRECTS + 1):
            result = await self._send(Asked("GET", url, {}), load, is_robots=True)
            if isinstance(result, dict):
                if url != f"{origin}/robots.txt" and result["outcome"] == "refused_address":
                    break
                return Robots(None, row=result), 0
            if result.status is None or result.body_state == "cut":
                failed_at = time.monotonic() if result.error != "refused" else 0.0
                return Robots(None, 0, {"outcome": "network_error", "error": result.error}, failed_at), soon
            if robotstxt.keeps_out(result.status):
                return Robots(None, row=DISALLOWED | {"reason": "robots_unavailable"}), soon
            if not (target := location_of(url, result)) or not is_web(target):
                file = robotstxt.read(robotstxt.text_in(result))
                return Robots(robotstxt.Rules(file.rules), file.crawl_delay), LIFETIME
            url = target
        return Robots(robotstxt.Rules("")), LIFETIME

    async def _turn(self, host: str, address: str, crawl_delay: float, load: Load) -> Row | None:
        """It is booked in the frontier, where every worker and census books its use of an address.

        Visits to a host in scope begin CENSUS_DELAY apart. No page goes without a host for that: each browser has one
        place in the line, so the wait is bounded.
        """
        worker, visits = self._worker, f"embedded {host}"
        reserve = worker.census.frontier.reserve
        delay = self._config.delay if worker.measurer.in_scope(f"http://{host}/") else 0.0
        with _holding_back(load):
            waits = await worker.call(reserve, dict.fromkeys((_overload(host), address, visits), 0.0))
            if max(waits[_overload(host)], waits[address], waits[visits] * (crawl_delay > delay)) > _LONGEST_TURN:
                return dict(_TOO_LONG)
            await asyncio.sleep(waits[_overload(host)])
            # One after the other, or a wait for the address would bring two visits to the host together.
            for name, span in ((address, self._config.ip_delay), (visits, max(delay, crawl_delay))):
                if span or waits[name]:
                    await asyncio.sleep((await worker.call(reserve, {name: span}))[name])
        return None

    async def _send(self, asked: Asked, load: Load, *, is_robots: bool = False) -> FetchResult | Row:
        host, traffic = host_of(asked.url), self._worker.traffic
        for _ in range(2):
            if isinstance(addresses := await self._addresses(asked.url, load), dict):
                return addresses
            async with self._places.setdefault(addresses[0], asyncio.Semaphore(MOST_OPEN)):
                while wait := traffic.wait(time.monotonic()):
                    await asyncio.sleep(wait)
                if row := self._left_alone(host, tuple(addresses), load):  # That may have come during the wait.
                    return row
                result = await self._request(asked, addresses[0], None if is_robots else load)
            if result.our_fault:
                raise result.our_fault
            if result.status is None and not result.stale and len(addresses) > 1:
                self._answering.put(host, addresses[1], SHORTEST_TTL)
            elif not result.stale:
                break
        if result.status is not None:
            self._answered.append(result.began)
        if result.status in OVERLOADED:
            await self._hold(host, result, load)
        return result

    async def _request(self, asked: Asked, address: str, load: Load | None) -> FetchResult:
        traffic = self._worker.traffic
        headers = {"accept": "*/*", **asked.headers, "user-agent": self._config.user_agent}
        request = traffic.request(asked.url, address, asked.method, [(n.title(), v) for n, v in headers.items()])
        request.timeout = min(request.timeout, _LONGEST_REQUEST if load else _LONGEST_FIRST_REQUEST)
        if load:
            request.wants_body, request.on_bytes = load.wants_body, load.has_enough
        else:
            request.max_body = robotstxt.MOST_BYTES
        traffic.expect(time.monotonic())
        return await traffic.fetch(host_of(asked.url), request)

    async def _hold(self, host: str, result: FetchResult, load: Load) -> None:
        """The page's own host is left to the policies, which put the page off."""
        if host == load.host:
            load.overload = result
            load.end()
            return
        worker, asked = self._worker, retry_after(result.header("retry-after"), result.header("date"), time.time())
        seconds, was_resting = self._config.retry_delay if asked is None else asked, self._resting.get(host)
        if was_resting:
            return
        self._resting.put(host, True, seconds)
        if held := worker.hosts.get(host):
            held.rest_until(time.monotonic() + min(seconds, LONGEST_WAIT))
        if seconds > LONGEST_WAIT:
            worker.buffer.leave(held or Host(host), worker.now() + seconds, "retry_after")
        else:
            await worker.call(worker.census.frontier.reserve, {_overload(host): seconds})


def _overload(host: str) -> str:
    return f"overloaded {host}"


@contextlib.contextmanager
def _holding_back(load: Load) -> Iterator[None]:
    load.held_back += 1
    try:
        yield
    finally:
        load.held_back -= 1


def _is_static(result: FetchResult) -> bool:
    """Whether the next page may be given it too, which spares a shared host, and a site its own scripts."""
    headers = result.headers
    is_shared = "set-cookie" not in headers and not _PERSONAL.search(" ".join(headers.get("cache-control", ())))
    is_whole = result.status == 200 and result.body_state == "whole"
    return is_whole and is_shared and bool(_STATIC.match((result.header("content-type") or "").lower()))
