"""Workers and censuses that run at the same time share each host's rest."""

import itertools
from collections import Counter

from tests.support.census import wait_until
from tests.support.web import html

DELAY = 0.1


def shortest_rest(web, host):
    hits = [hit for hit in web.hits if hit.host == host]
    return min(after.start - before.end for before, after in itertools.pairwise(hits))


def test_two_workers_request_nothing_twice_and_keep_the_rests(web, census):
    hosts = [f"site{n}.pt" for n in range(8)]
    urls = [f"http://{host}/{n}" for host in hosts for n in range(12)]
    for host in hosts:
        web.site(host, {f"/{n}": html(f"{host} {n}", urls) for n in range(12)})
    census.crawl(urls[:1], "--workers", 2, CENSUS_DELAY=DELAY, CENSUS_IP_DELAY=0.01)
    assert census.outcomes() == dict.fromkeys(urls, "ok")
    assert set(Counter((hit.host, hit.target) for hit in web.hits).values()) == {1}
    assert min(shortest_rest(web, host) for host in hosts) >= DELAY


def test_two_censuses_take_turns_at_a_host(web, census):
    paths = [f"/{n}" for n in range(15)]
    web.site("a.pt", {path: html(path, paths) for path in paths})
    crawls = [census.start(["http://a.pt/0"], "--census", name, CENSUS_DELAY=DELAY) for name in ("one", "two")]
    for crawl in crawls:
        crawl.finish()
    assert census.outcomes("one") == census.outcomes("two") == {f"http://a.pt{path}": "ok" for path in paths}
    assert shortest_rest(web, "a.pt") >= DELAY


def test_the_same_command_joins_a_running_crawl(web, census):
    paths = [f"/{n}" for n in range(30)]
    web.site("a.pt", {path: html(path, paths) for path in paths})
    first = census.start(["http://a.pt/0"], CENSUS_DELAY=DELAY)
    wait_until(lambda: web.hits)
    census.crawl(["http://a.pt/0"], CENSUS_DELAY=DELAY)
    first.finish()
    assert sorted(hit.target for hit in web.hits if hit.target in paths) == sorted(paths)
    assert shortest_rest(web, "a.pt") >= DELAY
