"""Scrapy's scheduler, as a thin face on the worker."""

import asyncio
import time
from functools import partial
from typing import Final, Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider, IgnoreRequest
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from netcensus.crawl.policy import Send
from netcensus.crawl.shortcuts import pipe_in_turn
from netcensus.crawl.signals import send
from netcensus.crawl.spider import VISIT, FrontierSpider
from netcensus.model.entry import Entry
from netcensus.model.urls import normalize

_GRACE: Final = 1.0  # For requests under way when the crawl stops.
_IDLE_EVERY: Final = 1.0  # While an extension keeps the crawl open.


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, FrontierSpider)
        self._crawler, self._spider, self._worker = crawler, crawler.spider, crawler.spider.worker
        self._reasons = {"interrupted": "shutdown"}  # Scrapy's words for why the worker stopped, where they differ.
        self._closing: asyncio.Task[None] | None = None
        self._next_idle = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        self._worker.on_wake, self._worker.on_idle = self._wake, self._may_finish
        self._worker.pipe = partial(self._crawler.engine.scraper.start_itemproc_async, response=None)
        pipe_in_turn(self._crawler.engine.scraper)
        self._syncing = asyncio.ensure_future(self._spider.sync_loop.run())
        self._watch = asyncio.ensure_future(self._abandon_when_stopping())

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._close(reason))

    def has_pending_requests(self) -> bool:
        """Always, or the engine would close as `finished` whatever has stopped the worker."""
        return True

    def next_request(self) -> Request | None:
        while visit := self._worker.next_visit():
            is_announced = "request" in visit.marks  # It came back through the engine.
            request = self._spider.request_for(visit)
            if is_announced or not send(self._crawler, signals.request_scheduled, IgnoreRequest, request=request):
                return request
            self._spider.drop(visit)
        if (reason := self._worker.stop_reason) and not self._closing:
            closing = self._crawler.engine.close_spider_async(reason=self._reasons.get(reason, reason))
            self._closing = asyncio.ensure_future(closing)
        return None

    def enqueue_request(self, request: Request) -> bool:
        """Only a user's component comes this way: with a request to be made again, or with a URL of its own."""
        worker, url = self._worker, normalize(request.url)
        if (visit := request.meta.get(VISIT)) and visit.host.busy and url == visit.url:
            visit.marks["request"] = request
            worker.decide(visit, Send())
            return True
        if visit:
            self._spider.drop(visit)
        if url and (host := worker.measurer.in_scope(url)):
            worker.buffer.discover(Entry(url, host, depth=1, stratum=worker.facts.stratum))
            return True
        return False

    def _may_finish(self) -> bool:
        """Send `spider_idle` while the census can still take more URLs."""
        if time.monotonic() < self._next_idle:
            return False
        raised = send(self._crawler, signals.spider_idle, DontCloseSpider, CloseSpider)
        if any(isinstance(each, DontCloseSpider) for each in raised):
            self._next_idle = time.monotonic() + _IDLE_EVERY
            return False
        self._reasons["finished"] = next((each.reason for each in raised if isinstance(each, CloseSpider)), "finished")
        return True

    def _wake(self) -> None:
        # An idle engine asks again only after five seconds, and has no public way to be told sooner.
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    async def _abandon_when_stopping(self) -> None:
        engine, worker = self._crawler.engine, self._worker
        while not worker.stop_reason:
            await asyncio.sleep(0.1)
            if engine._slot and engine._slot.closing is not None:
                worker.stop("cancelled")
        await asyncio.sleep(_GRACE)
        worker.traffic.client.abandon()

    async def _close(self, reason: str) -> None:
        worker = self._worker
        worker.stop(reason)
        for task in (self._watch, *worker.jobs):
            task.cancel()
        worker.traffic.client.abandon()
        await asyncio.sleep(0)  # What a browser had under way goes on record before the last write.
        self._spider.sync_loop.end()
        await self._syncing
        worker.traffic.client.close()
