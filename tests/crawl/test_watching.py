"""Scrapy's stats and signals, as a user's extension sees them, and a policy that is replaced."""

import json
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest

from tests.support.census import CensusRunner, wait_until
from tests.support.growing import GrowingSites
from tests.support.web import HANG_UP, ScriptedWeb, html, reply

pytestmark = pytest.mark.slow

COMPONENTS = """
import json, os
from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider, DropItem, IgnoreRequest, StopDownload
from netcensus.crawl.policy import Policy

def tell(event, value):
    os.write(1, json.dumps([event, value], default=str).encode() + b"\\n")

class Watcher:
    def __init__(self, crawler):
        self.crawler = crawler
        for name in dir(self):
            if not name.startswith("_") and hasattr(signals, name):
                crawler.signals.connect(getattr(self, name), getattr(signals, name))

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def spider_closed(self, reason):
        tell("closed", reason)
        tell("stats", self.crawler.stats.get_stats())

    def spider_idle(self):
        tell("idle", "")

class Meddler(Watcher):
    idle = 0

    def request_scheduled(self, request):
        if request.url.endswith("/ignored"):
            raise IgnoreRequest
        tell("scheduled", request.url)

    def request_reached_downloader(self, request):
        tell("reached", request.url)

    def headers_received(self, headers, body_length, request):
        tell("headers", [request.url, body_length, headers["Content-Type"].decode()])
        if request.url.endswith("/stop-at-headers"):
            raise StopDownload

    def bytes_received(self, data, request):
        tell("bytes", [request.url, data.decode()])
        if request.url.endswith("/stop-at-bytes"):
            raise StopDownload(fail=False)

    def response_received(self, response):
        if response.url == "http://a.pt/":
            tell("title", response.css("title::text").get())

    def item_scraped(self, item):
        tell("item", item.entry.url)

    def spider_idle(self):
        self.idle += 1
        tell("idle", "")
        if self.idle == 1:
            raise DontCloseSpider
        if self.idle == 2:
            self.crawler.engine.crawl(Request("http://a.pt/late"))

class Pipeline:
    def process_item(self, item):
        if item.entry.url.endswith("/missing"):
            raise DropItem("missing")
        return item

class Head(Policy):
    def admit(self, visit):
        if visit.url.endswith("/late"):
            visit.method = "HEAD"
"""
WATCHER = '{"mine.Watcher": 500}'
REFUSED = ["/ignored", "/stop-at-headers", "/stop-at-bytes"]


def told(result):
    seen = defaultdict(list)
    for event, value in map(json.loads, result.stdout.splitlines()):
        seen[event].append(value)
    return seen


def serve(web, census):
    pages = {path: html(path) for path in [*REFUSED, "/late"]}
    pages |= {"/logo.png": reply(b"x" * 99, mime="image/png"), "/hang-up": [HANG_UP]}
    web.site("a.pt", pages | {"/": html("Home", [*REFUSED, "/logo.png", "/missing", "/hang-up"])})
    (census.folder / "mine.py").write_text(COMPONENTS)


@pytest.fixture(scope="module")
def meddled(tmp_path_factory):
    with ScriptedWeb() as web, CensusRunner(web, tmp_path_factory.mktemp("watching")) as census:
        serve(web, census)
        result = census.crawl(
            ["http://a.pt/"],
            EXTENSIONS='{"mine.Meddler": 500, "scrapy.extensions.corestats.CoreStats": 0}',
            ITEM_PIPELINES='{"mine.Pipeline": 300}',
            CRAWL_POLICIES='{"netcensus.middlewares.head.Head": null, "mine.Head": 900}',
        )
        yield SimpleNamespace(hits=web.hits, seen=told(result), rows=census.rows(), facts=census.facts())


def test_each_request_and_response_is_signalled(meddled):
    sent, seen = Counter(f"http://a.pt{hit.target}" for hit in meddled.hits), meddled.seen
    assert Counter(seen["reached"]) == sent
    assert Counter(seen["scheduled"]) == sent + Counter(["http://a.pt/late"])  # Also when the extension adds it.
    assert ["http://a.pt/logo.png", 99, "image/png"] in seen["headers"]
    assert "".join(data for url, data in seen["bytes"] if url == "http://a.pt/logo.png") == "x" * 99
    assert seen["title"] == ["Home"]


def test_what_an_extension_refuses_still_has_a_row(meddled):
    rows = [meddled.rows[f"http://a.pt{path}"] for path in REFUSED]
    assert [(row["outcome"], row["reason"]) for row in rows] == [("limit", "middleware")] * 3


def test_an_idle_crawl_can_be_kept_open_and_given_more(meddled):
    assert (len(meddled.seen["idle"]), meddled.seen["closed"]) == (3, ["finished"])
    assert meddled.rows["http://a.pt/late"]["outcome"] == "ok"
    assert meddled.facts["finished_at"] >= meddled.rows["http://a.pt/late"]["settled_at"]


def test_scrapys_own_counting_doubles_nothing(meddled):
    (stats,) = meddled.seen["stats"]
    assert (stats["item_scraped_count"], stats["item_dropped_count"]) == (len(meddled.seen["item"]), 1)
    assert stats["response_received_count"] == stats["downloader/response_count"] - 2  # Two were stopped.


def test_a_policy_is_switched_off_and_replaced(meddled):
    methods = {hit.target: hit.method for hit in meddled.hits}
    assert (methods["/logo.png"], methods["/late"]) == ("GET", "HEAD")


@pytest.mark.parametrize(("pipelines", "items"), [(None, 7), ('{"mine.Pipeline": 300}', 6)])
def test_the_stats_are_those_of_the_crawl(web, census, pipelines, items):
    serve(web, census)
    result = census.crawl(["http://a.pt/"], EXTENSIONS=WATCHER, ITEM_PIPELINES=pipelines, LOG_LEVEL="INFO")
    (stats,), unanswered = told(result)["stats"], sum(hit.target == "/hang-up" for hit in web.hits)
    expected = {
        "downloader/request_count": len(web.hits),
        "downloader/request_method_count/HEAD": 1,
        "downloader/exception_type_count/interrupted": unanswered,
        "downloader/response_status_count/200": 5,
        "downloader/response_bytes": sum(row["bytes"] for row in census.table("transactions")),
        "response_received_count": len(web.hits) - unanswered,
        "census/outcome_count/ok": 5,
        "census/outcome_count/http_error": 1,
        "census/outcome_count/network_error": 1,
        "item_scraped_count": items,
        "finish_reason": "finished",
    }
    assert {key: stats.get(key) for key in expected} == expected
    assert "pages/min" in result.stderr


@pytest.mark.parametrize(("reason", "status"), [("shutdown", 130), ("closed", 1), ("closespider_pagecount", 1)])
def test_the_reason_for_closing_is_told(web, census, reason, status):
    (census.folder / "mine.py").write_text(COMPONENTS)
    pages = 10 if reason == "closespider_pagecount" else None
    crawl = census.start(GrowingSites(web).seeds, EXTENSIONS=WATCHER, CLOSESPIDER_PAGECOUNT=pages, CENSUS_DELAY=0.1)
    wait_until(lambda: web.hits)
    if reason == "shutdown":
        crawl.terminate()
    elif reason == "closed":
        census.run("close", "--reason", "enough")
    seen = told(crawl.finish(status))
    assert (seen["closed"], seen["idle"]) == ([reason], [])


def test_shared_stats_need_a_cluster(census):
    result = census.crawl(["http://a.pt/"], expect=2, STATS_CLASS="scrapy_redis.stats.RedisStatsCollector")
    assert "needs a cluster" in result.stderr


@pytest.mark.parametrize(
    "setting",
    [
        {"DOWNLOAD_DELAY": 0.4},
        {"DOWNLOAD_SLOTS": '{"a.pt": {"delay": 0.4}}'},
        {
            "EXTENSIONS": '{"scrapy.extensions.throttle.AutoThrottle": 0}',
            "AUTOTHROTTLE_ENABLED": 1,
            "AUTOTHROTTLE_START_DELAY": 0.4,
        },
    ],
    ids=["delay", "slots", "autothrottle"],
)
def test_scrapys_own_delays_are_kept(web, census, setting):
    web.site("a.pt", {"/": html("Home", ["/1", "/2"])})
    census.crawl(["http://a.pt/"], CENSUS_DELAY=0, DOWNLOAD_DELAY_JITTER=0, **setting)
    starts = [hit.start for hit in web.hits]
    assert len(starts) >= 4 and starts[-1] - starts[0] > 0.8
