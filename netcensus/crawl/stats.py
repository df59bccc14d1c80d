"""Keep a worker's counters in Scrapy's stats collector, a batch at a time and not by a signal for each response.

They are `downloader/request_count`, `downloader/response_count`, `downloader/response_bytes`,
`downloader/exception_count`, their counts by method, status and error, `response_received_count`, `item_scraped_count`,
`item_dropped_count` and `census/outcome_count/OUTCOME`. Repeated requests and robots.txt count too.
"""

from collections import Counter
from typing import Final, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.utils.conf import build_component_list

from netcensus.crawl.spider import FrontierSpider
from netcensus.crawl.write_buffer import PendingWrites
from netcensus.model.entry import AUXILIARY

_ITEMS: Final = "item_scraped_count"
# The beginnings of the keys that Scrapy's own components count, if a user switches them on.
_COUNTED_BY: Final = {
    "scrapy.extensions.corestats.CoreStats": ("item_", "response_received_count"),
    "scrapy.downloadermiddlewares.stats.DownloaderStats": ("downloader/",),
}


class CrawlStats(CoreStats):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler.stats)
        assert isinstance(crawler.spider, FrontierSpider)
        self._buffer = crawler.spider.worker.buffer
        self._buffer.on_swap = self._count
        added = {
            name: build_component_list(crawler.settings.getdict(name))
            for name in ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
        }
        paths = added["EXTENSIONS"] + added["DOWNLOADER_MIDDLEWARES"]
        self._not_batched = tuple(start for path in paths for start in _COUNTED_BY.get(path, ()))
        crawler.signals.connect(self.spider_opened, signals.spider_opened)
        crawler.signals.connect(self.spider_closed, signals.spider_closed)
        # These may drop records or add items, and then only the signals know how many came through.
        if (added["SPIDER_MIDDLEWARES"] or added["ITEM_PIPELINES"]) and not _ITEMS.startswith(self._not_batched):
            self._not_batched += (_ITEMS,)
            crawler.signals.connect(self.item_scraped, signals.item_scraped)
            crawler.signals.connect(self.item_dropped, signals.item_dropped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def spider_closed(self, spider: Spider, reason: str) -> None:
        self._count(self._buffer.pending)  # Empty, unless the worker has failed.
        super().spider_closed(spider, reason)

    def _count(self, writes: PendingWrites) -> None:
        counts = Counter({_ITEMS: writes.records})
        for request in writes.batch.transactions:
            counts["downloader/request_count"] += 1
            counts[f"downloader/request_method_count/{request['method']}"] += 1
            counts["downloader/response_bytes"] += request["bytes"]
            if request["status"] is None:
                counts["downloader/exception_count"] += 1
                counts[f"downloader/exception_type_count/{request['error']}"] += 1
            else:
                counts["downloader/response_count"] += 1
                counts[f"downloader/response_status_count/{request['status']}"] += 1
        counts["response_received_count"] = counts["downloader/response_count"]
        for entry, row in writes.batch.settled:
            if entry.stratum not in AUXILIARY:
                counts[f"census/outcome_count/{row['outcome']}"] += 1
        for key, count in counts.items():
            if count and not key.startswith(self._not_batched):
                self.stats.inc_value(key, count)
