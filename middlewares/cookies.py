"""Keep cookies only to get through a site's redirects.

Cookies that come with a redirect are sent along the rest of it. A URL that leads back to itself with a cookie,
at once or by way of others, is asked for again with it. From then on, that host always gets its cookies.
"""

from typing import Final

from netcensus.content.reading import Reading
from netcensus.crawl.measure import location_of
from netcensus.crawl.policy import Decision, Policy, Record, Send, Visit
from netcensus.entry import Entry
from netcensus.fetch.exchange import Exchange

_MOST_COOKIES: Final = 20
_LONGEST_COOKIE: Final = 1024
_MOST_REPEATS: Final = 2
_REDIRECTS_REMEMBERED: Final = 64


def cookies_in(headers: list[str]) -> dict[str, str]:
    pairs = (header.partition(";")[0] for header in headers)
    parts = (pair.partition("=") for pair in pairs if len(pair) <= _LONGEST_COOKIE and pair.isprintable())
    return {name.strip(): value.strip() for name, equals, value in parts if equals and name.strip()}


class Cookies(Policy):
    def admit(self, visit: Visit) -> None:
        if visit.entry.hops or visit.host.memory.get("gated"):
            _send_cookies(visit)

    def review(self, visit: Visit, exchange: Exchange) -> Decision | None:
        if "set-cookie" not in exchange.headers or not (target := location_of(visit.url, exchange)):
            return None
        memory = visit.host.memory
        before = memory.get("cookies", {})
        memory["cookies"] = dict(list((before | cookies_in(exchange.headers["set-cookie"])).items())[-_MOST_COOKIES:])
        repeats = visit.marks.get("cookie_repeats", 0)
        if target == visit.url and repeats < _MOST_REPEATS and _send_cookies(visit):
            visit.marks["cookie_repeats"], memory["gated"] = repeats + 1, True
            return Send()
        return None

    def inspect(self, visit: Visit, record: Record, reading: Reading | None) -> None:
        if not (target := record.row.get("redirect_to")):
            return
        memory = visit.host.memory
        # In the memory, because a host with nothing queued is given back between two hops.
        redirects: dict[str, list[str | int]] = memory.setdefault("redirects", {})
        if memory.get("cookies") and not memory.get("gated") and _leads_to(redirects, target, visit.url):
            memory["gated"] = True
            self.worker.journal.reopen(Entry(target, visit.host.name, int(redirects[target][1])))
        redirects[visit.url] = [target, visit.entry.depth]
        if len(redirects) > _REDIRECTS_REMEMBERED:
            del redirects[next(iter(redirects))]


def _send_cookies(visit: Visit) -> bool:
    """Put the host's cookies in the request. Return whether that changed it."""
    header = "; ".join(f"{name}={value}" for name, value in visit.host.memory.get("cookies", {}).items())
    if not header or header == visit.headers.get("Cookie"):
        return False
    visit.headers["Cookie"] = header
    return True


def _leads_to(redirects: dict[str, list[str | int]], start: str, end: str) -> bool:
    url = start
    for _ in redirects:
        if url not in redirects:
            break
        if (url := str(redirects[url][0])) == end:
            return True
    return False
