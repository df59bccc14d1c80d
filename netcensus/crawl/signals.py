"""The signals that Scrapy's own scheduler and download handler would cause."""

from typing import Any

from pydispatch import dispatcher
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http.headers import Headers as ScrapyHeaders
from twisted.python.failure import Failure

from netcensus.fetch.request import FetchRequest
from netcensus.model.fetching import Headers


def is_heard(crawler: Crawler, *some: object) -> bool:
    """It is asked several times for each request, so it reads the dispatcher's table and lists no receivers."""
    for sender in (crawler.signals.sender, dispatcher.Any):
        heard = dispatcher.connections.get(id(sender))
        if heard and (dispatcher.Any in heard or not heard.keys().isdisjoint(some)):
            return True
    return False


def send(crawler: Crawler, signal: object, *expected: type[Exception], **arguments: Any) -> list[BaseException]:
    """Return those of the `expected` exceptions that the receivers raised. Scrapy logs any other."""
    results = crawler.signals.send_catch_log(signal, spider=crawler.spider, dont_log=expected, **arguments)
    return [each.value for _, each in results if isinstance(each, Failure) and isinstance(each.value, expected)]


def scrapy_headers(headers: Headers) -> ScrapyHeaders:
    return ScrapyHeaders({name: [value.encode("latin-1") for value in values] for name, values in headers.items()})


class DownloadSignals:
    """Tells of one response as it arrives."""

    def __init__(self, crawler: Crawler, request: Request, fetch_request: FetchRequest) -> None:
        self._crawler, self._request = crawler, request
        self.stopped = False  # A receiver has raised StopDownload.
        if is_heard(crawler, signals.headers_received, signals.bytes_received):
            fetch_request.on_headers, fetch_request.on_bytes = self._on_headers, self._on_bytes

    def _on_headers(self, headers: Headers, length: int | None) -> bool:
        return self._send(signals.headers_received, headers=scrapy_headers(headers), body_length=length)

    def _on_bytes(self, data: bytes) -> bool:
        return self._send(signals.bytes_received, data=data)

    def _send(self, signal: object, **arguments: Any) -> bool:
        self.stopped |= bool(send(self._crawler, signal, StopDownload, request=self._request, **arguments))
        return self.stopped
