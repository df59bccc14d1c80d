"""Load each page in a browser, once the other policies have let its own request through.

The host is held until the page's last request has ended. Only then do the other policies see the response, so the
host's rest begins there.
"""

import asyncio
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Final

from netcensus.content.mime import PAGE_TYPES, media_type
from netcensus.content.reading import Reading, location_of
from netcensus.content.unseen.bot_checks import bot_check
from netcensus.crawl.policy import Await, Decision, Defer, Policy, PolicyContext, Record, Settle, Visit
from netcensus.model.entry import AUXILIARY, SITEMAPS, SURFACE, Entry
from netcensus.model.fetching import SUCCESSES, FetchResult, Headers
from netcensus.model.urls import host_of, is_web, origin_of
from netcensus.modes.render import MEASURES, RENDERED, THUMBNAIL, RenderFacts, draw
from netcensus.modes.render.browser import Browsers
from netcensus.modes.render.installation import find_chromium
from netcensus.modes.render.load import Load
from netcensus.modes.render.measures import Measured, measure
from netcensus.modes.render.routes import is_same_page, without_route
from netcensus.modes.render.statement import statement_names
from netcensus.modes.render.tab import CRASH, Tab
from netcensus.rules.variants.acts import act_of
from netcensus.tables import Row

from ..retries import deserves_retry
from .render_gate import Gate

SITE_BUDGET: Final = "site_budget"
_SEEN: Final = "seen"  # The mark of a visit that has been in the browser.
_ACCEPT: Final = "text/html,application/xhtml+xml,*/*;q=0.8"  # Many servers give an application's routes only for it.
_AHEAD: Final = 200  # Pages of the sample that may be begun before their turn.
_SECONDS_A_PLACE: Final = 0.05
_LONGEST_DEFERRAL: Final = 300.0
_HOSTS_A_BROWSER: Final = 8  # That may have a request under way, or a page that waits.
_MOST_FOLLOWED: Final = 1000  # Links of one page.


@dataclass
class Seen:
    result: FetchResult  # That the policies are to see.
    measured: Measured | Row | None = None
    is_doubtful: bool = False  # What went wrong may have been our fault, so it gets a second load.
    thumbnail: str | None = None


class InOrder(Policy):
    """Keep near the order of the draw, so that a run which stops early has still loaded a random sample."""

    def __init__(self, worker: PolicyContext) -> None:
        super().__init__(worker)
        self._places = {page.url: place for place, page in enumerate(draw.kept(worker.census))}
        self._done, self._counted_at = 0, float("-inf")

    def admit(self, visit: Visit) -> Decision | None:
        place = self._places.get(visit.entry.url, 0) if visit.entry.stratum == SURFACE else 0
        if (early := place - self._done - _AHEAD) <= 0:
            return None
        if time.monotonic() > self._counted_at + 1:
            return Await(self._count)
        return Defer(min(_LONGEST_DEFERRAL, 1 + early * _SECONDS_A_PLACE))

    async def _count(self) -> None:
        counts = (await self.worker.call(self.worker.census.store.counts)).get(SURFACE, {})
        self._done, self._counted_at = sum(counts.values()) - counts.get("pending", 0), time.monotonic()


class Loading(Policy):
    """It comes before every policy that takes note of a response."""

    def __init__(self, worker: PolicyContext) -> None:
        super().__init__(worker)
        self._options = RenderFacts.of(worker.facts)
        self._source = worker.census.workspace.census(worker.facts.source).store
        self._statements = statement_names(worker.census)
        self._gate = Gate(worker)
        self._browsers: Browsers | None = None
        self._loads = 0

    def may_start(self) -> bool:
        most = self.config.browsers
        busy = sum(host.busy for host in self.worker.hosts.values())
        return self._loads < 2 * most and busy < _HOSTS_A_BROWSER * most

    def admit(self, visit: Visit) -> Decision | None:
        entry = visit.entry
        if entry.stratum in AUXILIARY:
            return Settle({"outcome": "limit", "reason": "not_needed"}) if entry.stratum == SITEMAPS else None
        if entry.stratum == RENDERED and visit.host.memory.get(SITE_BUDGET, 0) >= self._options.site_budget:
            return Settle({"outcome": "limit", "reason": SITE_BUDGET})
        if (route := entry.url.partition("#")[2]) and (act := act_of(f"{origin_of(entry.url)}/{route.lstrip('!/')}")):
            return Settle({"outcome": "skipped", "reason": act.reason})
        visit.url, visit.wants_body, visit.headers["Accept"] = without_route(entry.url), _is_page, _ACCEPT
        return None

    def review(self, visit: Visit, result: FetchResult) -> Decision | None:
        entry = visit.entry
        if visit.aside or entry.stratum in AUXILIARY or _SEEN in visit.marks:
            return None
        if entry.stratum == RENDERED and not entry.attempts and result.status is not None:
            visit.host.memory[SITE_BUDGET] = visit.host.memory.get(SITE_BUDGET, 0) + 1
            visit.host.save_soon()
        if result.status is None or deserves_retry(result, entry.attempts) or bot_check(visit.url, result):
            return None
        target = location_of(visit.url, result)  # The browser follows it with its cookies.
        if _is_page(result.status, result.headers) or (target and is_web(target) and host_of(target) == entry.host):
            self._loads += 1
            return Await(partial(self._load, visit, result))
        return None

    async def _load(self, visit: Visit, result: FetchResult) -> None:
        load = Load(visit.entry.url, result, self._gate.fetch, self.worker.traffic.bandwidth)
        is_sampled = visit.entry.stratum == SURFACE
        pictures = is_sampled and self._options.thumbnails and not visit.entry.depth
        try:
            async with self._open().one() as browser:
                self._gate.adopt(visit.host, visit.address)
                sight = await Tab(browser, load, self.config, audits=is_sampled, pictures=pictures).see()
        finally:
            self._loads -= 1
            self.worker.wake()
        await load.drained()
        if load.our_fault:
            raise load.our_fault
        seen = Seen(load.overload or result, load.verdict)
        if sight and not load.overload:
            seen.measured, seen.thumbnail = measure(load, sight, self._statements), sight.thumbnail
        if is_sampled and isinstance(seen.measured, Measured):
            row, _, rendered, _ = seen.measured
            row["missed_links"] = await self.worker.call(self._missed, rendered.links)
            row["missed_resources"] = await self.worker.call(self._missed, rendered.resources)
        # When a request failed, our network may have been down. The next try will tell.
        is_cut_off = bool(load.failed_at) and not self._gate.was_online(load.failed_at)
        failure = seen.measured if isinstance(seen.measured, dict) else {}
        seen.is_doubtful = is_cut_off or failure.get("outcome") == "network_error" or failure.get("reason") == CRASH
        visit.result, visit.marks[_SEEN] = seen.result, seen

    def _missed(self, urls: Iterable[str]) -> int:
        entries = [Entry(url, host) for url in urls if (host := self.worker.measurer.in_scope(url))]
        return sum(row is None for row in self._source.rows(entries))

    def _open(self) -> Browsers:
        async def close_at_the_end(browsers: Browsers) -> None:
            try:
                await asyncio.Event().wait()
            finally:
                await browsers.close()

        if not self._browsers:
            self._browsers = Browsers(find_chromium(self.config), self.config.browsers)
            self.worker.spawn(close_at_the_end(self._browsers))
        return self._browsers


class Findings(Policy):
    """Keep what the browser saw, and go on into the sites that need scripts. It comes last."""

    def review(self, visit: Visit, result: FetchResult) -> Decision | None:
        seen: Seen | None = visit.marks.get(_SEEN)
        if seen and seen.is_doubtful and not visit.entry.attempts:
            return Defer(self.config.retry_delay, failed=True)
        if seen and isinstance(seen.measured, dict):
            return Settle(dict(seen.measured))
        if not seen and visit.entry.stratum == SURFACE and result.status in SUCCESSES:
            return Settle({"outcome": "skipped", "reason": "not_a_page"})
        return None

    def inspect(self, visit: Visit, record: Record, reading: Reading | None) -> None:
        entry, buffer = visit.entry, self.worker.buffer
        if entry.stratum in AUXILIARY:
            return
        record.found, record.links, record.doubts, record.follow = [], [], {}, True
        seen: Seen | None = visit.marks.get(_SEEN)
        if not seen or not isinstance(seen.measured, Measured):
            return
        row, plain, rendered, landed_at = seen.measured
        links: dict[str, int] = {}
        if entry.stratum == SURFACE:
            record.row.update(outcome="ok", redirect_to=None)
            buffer.note(MEASURES, entry.url, json.dumps(row).encode())
            if seen.thumbnail:
                buffer.note(THUMBNAIL, entry.url, seen.thumbnail.encode())
            if row["needs_scripts"] and not entry.depth:
                record.found = [entry._replace(stratum=RENDERED, attempts=0)]
            return
        if is_same_page(entry.url, landed_at):
            record.row.update(outcome="ok", redirect_to=None, mime=record.row.get("mime") or "text/html")
            record.row["text_digest"] = rendered.digest  # That of its markup is the same for every route.
        else:
            record.row.update(outcome="redirect", redirect_to=landed_at)
            links[landed_at] = 0
        # From a plain page, the plain crawl has followed the links that are in its markup.
        links |= {url: doubt for url, doubt in rendered.links.items() if row["needs_scripts"] or url not in plain.links}
        own = [url for url in links if host_of(url) == entry.host][:_MOST_FOLLOWED]
        record.found = [Entry(url, entry.host, entry.depth + 1, links[url], stratum=RENDERED) for url in own]
        record.links, record.follow = [(url, "navigation") for url in rendered.links], not rendered.nofollow


def _is_page(status: int, headers: Headers) -> bool:
    return status in SUCCESSES and media_type(headers.get("content-type"))[0] in (*PAGE_TYPES, None)
