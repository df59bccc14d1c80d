"""A census as Scrapy's tutorial would have it written: the yardstick of `benchmarks.speed`.

scrapy runspider benchmarks/stock_spider.py -a seeds=FILE -O OUT.jsonl
"""

from pathlib import Path
from urllib.parse import urlsplit

import scrapy
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

REFERENCES = LinkExtractor(tags=("a", "img", "script", "link", "iframe"), attrs=("href", "src"), deny_extensions=())


class StockSpider(scrapy.Spider):
    name = "stock"
    custom_settings = {  # noqa: RUF012
        "ROBOTSTXT_OBEY": True,
        "LOG_LEVEL": "WARNING",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    def __init__(self, seeds, **arguments):
        super().__init__(**arguments)
        self.start_urls = Path(seeds).read_text().split()
        self.allowed_domains = [urlsplit(url).hostname for url in self.start_urls]

    def parse(self, response):
        yield {
            "url": response.url,
            "size": len(response.body),
            "type": response.headers.get("Content-Type", b"").decode(),
        }
        if isinstance(response, HtmlResponse):
            yield from response.follow_all(REFERENCES.extract_links(response))
