"""Two workers on Redis and MongoDB, under a bandwidth cap, load pages that all embed the same hosts."""

import json
from collections import Counter

import pyarrow.parquet as pq
import pytest

from tests.support.rendering import page, render, script
from tests.support.web import reply

pytestmark = pytest.mark.slow

DELAY, CRAWL_DELAY, BANDWIDTH = 1, 2, 100_000
HOSTS = [f"s{number}.pt" for number in range(4)]
HOME = page("".join(f'<script async src="//{host}/a.js"></script>' for host in ("static.portal.pt", "slow.com")))


def test_shared_hosts_keep_their_pace_and_the_operator_sees_it_all(web, census, mongo_url, redis_url):
    def asked(host):
        return [hit for hit in web.hits if hit.host == host and hit.target == "/a.js"]

    def run(*args):
        return census.run(*args, **servers).stdout

    def outcomes():
        (path,) = census.workspace.glob("censuses/*/tables/rendered_pages.parquet")
        return Counter((row["outcome"], row["refused_requests"]) for row in pq.read_table(path).to_pylist())

    servers = {"MONGO_URL": mongo_url, "REDIS_URL": redis_url}
    sites = {host: {"/": HOME} for host in [*HOSTS, "late.pt"]}
    for host, pages in sites.items():
        web.site(host, pages)
    library = {"/a.js": script("1;" + " " * 50_000, Cache_Control="no-store")}
    web.site("static.portal.pt", library)
    web.site(
        "slow.com", library | {"/robots.txt": reply(f"User-agent: *\nCrawl-delay: {CRAWL_DELAY}", mime="text/plain")}
    )
    census.crawl([f"http://{host}/" for host in sites], **servers)
    web.hits.clear()
    sites["late.pt"]["/"] = reply("", 500)
    options = {"CENSUS_DELAY": DELAY, "CENSUS_BANDWIDTH": BANDWIDTH, "CENSUS_BROWSERS": 1} | servers
    render(census, "--name", "side", "--workers", 2, **options)

    assert outcomes() == {("ok", 0): len(HOSTS), ("http_error", None): 1}
    for host, gap in (("static.portal.pt", DELAY), ("slow.com", CRAWL_DELAY)):
        # A busy machine can make a request late, but never sooner than its place in the line.
        hits, robots = asked(host), next(hit for hit in web.hits if hit.host == host)
        assert len(hits) == len(HOSTS)
        assert all(hit.start >= robots.start + place * gap for place, hit in enumerate(hits))
    assert json.loads(run("status", "--json", "--census", "side"))["outcomes"] == {"ok": len(HOSTS), "http_error": 1}
    told = json.loads(run("requests", "portal.pt", "--json", "--census", "side"))
    assert told["count"] == sum(hit.host == "static.portal.pt" for hit in web.hits)

    sites["late.pt"]["/"] = HOME
    assert "netcensus render --name side" in run("retry", "--census", "side")
    render(census, "--name", "side", **servers)
    assert outcomes() == {("ok", 0): len(sites)} and len(asked("slow.com")) == len(sites)
