"""Work of Scrapy's that a census does not need, left out unless a user's setting or component may rely on it.

It overrides private methods, so pyproject.toml bounds Scrapy's version.
"""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from scrapy import Request, signals
from scrapy.core import downloader
from scrapy.core.scraper import Scraper
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback
from twisted.python.failure import Failure

from netcensus.crawl.signals import is_heard


class Signals(SignalManager):
    """Scrapy sends six signals for each request, and looks for their receivers in four lists each time."""

    def send_catch_log(self, signal: Any, **arguments: Any) -> list[tuple[Any, Any]]:
        return super().send_catch_log(signal, **arguments) if is_heard(self.sender, signal) else []

    async def send_catch_log_async(self, signal: Any, **arguments: Any) -> list[tuple[Any, Any]]:
        return await super().send_catch_log_async(signal, **arguments) if is_heard(self.sender, signal) else []


class Downloader(downloader.Downloader):
    """The dispatcher has paced a request already. Scrapy's slots are only for a user's delays and components."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        added = (self.settings.getdict(kind) for kind in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS"))
        self._has_slots = bool(self._delay or self.per_slot_settings or any(added))

    async def _enqueue_request(self, request: Request) -> Response:
        of_slots = signals.request_reached_downloader, signals.response_downloaded, signals.request_left_downloader
        if self._has_slots or is_heard(self.crawler, *of_slots):
            return await super()._enqueue_request(request)
        return await self.handlers.download_request_async(request)


def pipe_in_turn(scraper: Scraper) -> None:
    """Scrapy makes a queue and two tasks for a response's items, even where they are to go one at a time."""

    async def handle(items: Iterable[Any] | AsyncIterator[Any], request: Request, response: Response | Failure) -> None:
        items = items if isinstance(items, AsyncIterator) else as_async_generator(items)
        async for item in aiter_errback(items, scraper.handle_spider_error, request, response):
            await scraper._process_spidermw_output_async(item, response)

    if scraper.concurrent_items == 1:
        scraper.handle_spider_output_async = handle  # type: ignore[method-assign, assignment]
