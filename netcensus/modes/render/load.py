"""The traffic of one page: what it may ask for, what it got, and the limits on both. It knows no browser."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Final

from netcensus.content.mime import PAGE_TYPES, media_type
from netcensus.content.reading import location_of
from netcensus.content.unseen.bot_checks import bot_check, serves_checks
from netcensus.model.fetching import REDIRECTS, SUCCESSES, FetchResult, Headers
from netcensus.model.scope import domain_of, registered_domain
from netcensus.model.urls import host_of, is_web, normalize, origin_of
from netcensus.modes.render.proxy import Asked
from netcensus.modes.render.routes import without_route
from netcensus.rules.pace import Bandwidth
from netcensus.rules.variants.acts import act_of
from netcensus.tables import Row

MOST_REQUESTS: Final = 1000  # With those that are refused.
MOST_BYTES: Final = 100_000_000  # Decoded.
MOST_NAVIGATIONS: Final = 6
_MOST_PORTS: Final = 4  # Origins with a port of their own. With more, a page could have the robot scan ports.
_ENDLESS_TYPES: Final = ("video/", "audio/", "text/event-stream", "multipart/x-mixed-replace")

# It gives a response, or the row that tells why no request was made.
Fetch = Callable[[Asked, "Load"], Awaitable[FetchResult | Row]]


class Load:
    """`first` is the response that the crawl got for `url`. The browser is given that, so it is not asked for twice."""

    def __init__(self, url: str, first: FetchResult, fetch: Fetch, bandwidth: Bandwidth | None) -> None:
        self.url, self.host = url, host_of(url)
        self._first: FetchResult | None = first
        self._fetch, self._bandwidth = fetch, bandwidth
        self.documents: list[tuple[str, FetchResult]] = []  # Of the top frame, in order.
        self.frames: dict[str, FetchResult] = {}
        self.asked_for: set[str] = set()  # URLs, those of the top frame apart.
        self.third_parties: set[str] = set()
        self.requests, self.bytes, self.refused = 1, first.received, 0
        self.verdict: Row | None = None  # The page's row, once it cannot be measured.
        self.lack: Row | None = None  # Why it first went without what may have been a script or its data.
        self.checked_frame: Row | None = None  # The row of another site's frame that was a bot check.
        self.overload: FetchResult | None = None  # Its own host has asked to be left alone.
        self.failed_at = 0.0  # When a request last got no answer.
        self.our_fault: Exception | None = None
        self.held_back = 0  # Requests that wait for their turn.
        self.turns: dict[str, asyncio.Future[Row | None]] = {}  # By host, its wait for that host.
        self.is_over = False
        self.under_way: set[asyncio.Task[FetchResult | None]] = set()
        self._going_to: str | None = None
        self._navigations = self._announced = self.tries = self._decoded = 0
        self._ports: set[str] = set()

    def may_navigate(self, url: str) -> bool:
        """The top frame is about to ask for `url`. It may move within its host, which the worker holds."""
        self._navigations += 1
        target = normalize(url)
        if not target or not is_web(target) or host_of(target) != self.host:
            self.end({"outcome": "redirect", "redirect_to": target})
        elif self._navigations > MOST_NAVIGATIONS:
            self.end({"outcome": "limit", "reason": "navigations"})
        self._going_to = target
        return not self.is_over

    def announce(self) -> None:
        """The page has made a request. The proxy learns of it later, and alone sees those of workers."""
        self._announced += 1
        if self._announced > MOST_REQUESTS:
            self.end({"outcome": "limit", "reason": "requests"})

    def is_held_back(self) -> bool:
        """Whether it waits for our own pace. That time is not the page's."""
        return bool(self.held_back or (self.under_way and self._bandwidth and self._bandwidth.wait(time.monotonic())))

    def end(self, verdict: Row | None = None) -> None:
        if not self.is_over:
            self.verdict, self.is_over = verdict, True

    async def drained(self) -> None:
        """What has been sent is seen to its end, so that it is on record and the host rests after it."""
        self.end()
        await asyncio.gather(*self.under_way)

    def wants_body(self, status: int, headers: Headers) -> bool:
        """Not films, sound or streams."""
        mime = media_type(headers.get("content-type"))[0] or ""
        return not (self.is_over or mime.startswith(_ENDLESS_TYPES))

    def has_enough(self, part: bytes) -> bool:
        """Told of each part of a body as it comes."""
        self._spend(len(part))
        return self.is_over

    async def answer(self, asked: Asked) -> FetchResult | None:
        task = asyncio.ensure_future(self._guarded(asked))
        self.under_way.add(task)
        task.add_done_callback(self.under_way.discard)
        return await asyncio.shield(task)

    async def _guarded(self, asked: Asked) -> FetchResult | None:
        try:
            return await self._answer(asked)
        except Exception as error:
            self.our_fault = error
            self.end()
            return None

    async def _answer(self, asked: Asked) -> FetchResult | None:
        self.tries += 1
        if self.tries > MOST_REQUESTS:
            self.end({"outcome": "limit", "reason": "requests"})
        url = normalize(asked.url)
        if self.is_over or not url or not is_web(url) or self._is_browsers_own(url):
            return None
        is_document = "upgrade-insecure-requests" in asked.headers
        if is_top := is_document and url == self._going_to:
            self._going_to = None
        else:
            self.asked_for.add(url)
        if (domain := domain_of(host_of(url))) and domain != registered_domain(self.host):
            self.third_parties.add(domain)
        if is_top and self._first and url == without_route(self.url):
            result, self._first = self._first, None
        else:
            asked = asked._replace(url=_as_written(asked.url, url), is_top=is_top)
            got = self._refusal(asked, url) or await self._fetch(asked, self)
            if isinstance(got, dict):
                self.refused += got["outcome"] != "network_error"
                self._go_without(asked, got, is_top=is_top)
                return None
            result = got
            self.requests, self.bytes = self.requests + 1, self.bytes + result.received
            self._spend(max(0, len(result.body) - result.received))
        return result if self._is_usable(asked, url, result, is_document=is_document, is_top=is_top) else None

    def _is_browsers_own(self, url: str) -> bool:
        """It looks for an icon that the page has not named."""
        is_icon = url.endswith("/favicon.ico")
        return is_icon and not any(b"favicon.ico" in result.body for _, result in self.documents)

    def _refusal(self, asked: Asked, url: str) -> Row | None:
        headers = asked.headers
        if asked.method not in ("GET", "HEAD") or "upgrade" in headers:
            return {"outcome": "skipped", "reason": "method"}
        if "service-worker" in headers or "prefetch" in headers.get("sec-purpose", headers.get("purpose", "")):
            return {"outcome": "skipped", "reason": "not_needed"}
        if serves_checks(url):
            return {"outcome": "blocked", "reason": "bot_check_markup"}
        if act := act_of(url):
            return {"outcome": "skipped", "reason": act.reason}
        if (origin := origin_of(url)).rpartition(":")[2].isdecimal() and origin not in self._ports:
            if len(self._ports) >= _MOST_PORTS:
                return {"outcome": "limit", "reason": "too_many_ports"}
            self._ports.add(origin)
        return None

    def _is_usable(self, asked: Asked, url: str, result: FetchResult, *, is_document: bool, is_top: bool) -> bool:
        if result.status is None or (result.error and self.tries > 1):
            if result.error != "refused" or origin_of(url) == origin_of(self.url):  # That one has just answered.
                self.failed_at = time.monotonic()
            self._go_without(asked, {"outcome": "network_error", "error": result.error}, is_top=is_top)
            return False
        if evidence := bot_check(url, result):
            row = {"outcome": "blocked", "reason": f"bot_check_{evidence}"}
            if is_document or result.status not in SUCCESSES or evidence == "header":
                is_own = registered_domain(host_of(url)) == registered_domain(self.host)
                self.checked_frame = row if is_document else self.checked_frame
                self._go_without(asked, row, is_top=is_document and is_own)
                return False
        if result.status in REDIRECTS and location_of(url, result):
            return True
        is_page = media_type(result.headers.get("content-type"))[0] in (*PAGE_TYPES, None)
        if result.status not in SUCCESSES:
            if is_top or result.status == 429 or result.status >= 500:
                self._go_without(asked, {"outcome": "http_error", "status": result.status}, is_top=is_top)
        elif is_top and not is_page:
            self.end({"outcome": "skipped", "reason": "not_a_page"})
        elif is_top:
            self.documents.append((url, result))
        elif is_document and is_page:
            self.frames[url] = result
        if result.body_state == "too_large":
            self.end({"outcome": "limit", "reason": "bytes"})
        return not self.is_over

    def _go_without(self, asked: Asked, row: Row, *, is_top: bool) -> None:
        if is_top:
            self.end(row)
        elif not asked.headers.get("accept", "").startswith(("image/", "text/css")):
            self.lack = self.lack or row

    def _spend(self, size: int) -> None:
        self._decoded += size
        if self._decoded > MOST_BYTES:
            self.end({"outcome": "limit", "reason": "bytes"})


def _as_written(sent: str, url: str) -> str:
    """With its session id, which the census form drops."""
    return sent if sent.startswith(origin_of(url) + "/") else url
