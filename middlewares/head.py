"""Download only what has links, and measure the rest with HEAD.

A URL that looks like an image or a document gets HEAD. Any other gets GET, which stops after the headers if
it turns out to be neither a page, a style sheet nor a sitemap. Where HEAD fails, or shows a page, GET decides.
A host that keeps failing HEAD for what GET then brings is asked only with GET.
With CENSUS_BODIES=all, everything is downloaded.
"""

from functools import partial
from typing import Final

from netcensus.content.reading import probably_text, worth_reading
from netcensus.crawl.earlier import ASKED_IF_CHANGED
from netcensus.crawl.measure import NOT_MODIFIED, SUCCESSES, location_of
from netcensus.crawl.policy import Decision, Policy, Send, Visit
from netcensus.entry import ERRANDS, MEDIA
from netcensus.fetch.exchange import Exchange, Headers

from .politeness import OVERLOADED

MOST_HEAD_FAILURES: Final = 5


def is_success(status: int, _: Headers) -> bool:
    return status in SUCCESSES


def has_links(url: str, status: int, headers: Headers) -> bool:
    return status in SUCCESSES and worth_reading(url, headers)


def head_decides(url: str, exchange: Exchange) -> bool:
    if exchange.status is None:
        return exchange.error in ("refused", "no_route", "tls", "socket")  # The method cannot have mattered.
    if exchange.status in SUCCESSES:
        # Many frameworks answer HEAD with the length of the body that they did not send.
        return not worth_reading(url, exchange.headers) and exchange.header("content-length") != "0"
    return location_of(url, exchange) is not None


class Head(Policy):
    def admit(self, visit: Visit) -> None:
        entry = visit.entry
        if self.config.bodies == "all" or entry.stratum in ERRANDS:
            visit.wants_body = is_success
            return
        visit.wants_body = partial(has_links, entry.url)
        if entry.flags & MEDIA or probably_text(entry.url) is False:
            visit.headers["Accept-Encoding"] = "identity"  # Or the declared length would be a coded one.
            if not entry.attempts and visit.host.memory.get("head_failures", 0) < MOST_HEAD_FAILURES:
                visit.method = "HEAD"

    def review(self, visit: Visit, exchange: Exchange) -> Decision | None:
        if exchange.status == NOT_MODIFIED and ASKED_IF_CHANGED in visit.marks:
            return None
        memory = visit.host.memory
        if visit.method == "HEAD" and not head_decides(visit.url, exchange):
            visit.method = "GET"
            visit.marks["head_failed"] = exchange.status not in SUCCESSES | OVERLOADED
            return Send()
        if visit.method == "HEAD":
            memory.pop("head_failures", None)
        elif visit.marks.pop("head_failed", False) and exchange.status in SUCCESSES:
            memory["head_failures"] = memory.get("head_failures", 0) + 1
        return None
