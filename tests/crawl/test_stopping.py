"""However a crawl stops, the census stays whole."""

import asyncio
import resource
import signal
import threading
from collections import Counter

import pytest

from tests.support.census import wait_until
from tests.support.web import html


class HeldSites:
    """Sites whose page /10 does not answer until `release`, so that a crawl is surely caught halfway."""

    def __init__(self, web):
        self.web, self._released = web, threading.Event()
        self.release = self._released.set
        hosts = ["a.pt", "b.pt", "c.pt"]
        self.seeds = [f"http://{host}/0" for host in hosts]
        self.whole = {f"http://{host}/{n}": "ok" for host in hosts for n in range(14)}
        pages = {f"/{n}": html(str(n), [f"/{m}" for m in (2 * n + 1, 2 * n + 2) if m < 14]) for n in range(14)}
        for host in hosts:
            web.site(host, pages | {"/10": self._held})

    async def _held(self, _):
        while not self._released.is_set():
            await asyncio.sleep(0.02)
        return html("Held")

    def wait_for_halfway(self):
        wait_until(lambda: sum(hit.target == "/10" for hit in self.web.hits) >= len(self.seeds))


@pytest.mark.parametrize(
    ("number", "workers", "whole_group"),
    [(signal.SIGKILL, 1, True), (signal.SIGTERM, 1, False), (signal.SIGINT, 2, True), (signal.SIGTERM, 2, False)],
)
def test_a_stopped_crawl_resumes_without_arguments(web, census, number, workers, whole_group):
    sites = HeldSites(web)
    crawl = census.start(sites.seeds, "--workers", workers, CENSUS_LEASE=3600)
    sites.wait_for_halfway()
    (crawl.signal_all if whole_group else crawl.send_signal)(number)
    crawl.finish(-number if number == signal.SIGKILL else 130)
    assert set(census.outcomes().values()) == {"ok", "pending"}

    sites.release()
    census.run("crawl")
    assert census.outcomes() == sites.whole
    if number != signal.SIGKILL:
        requests = Counter((hit.host, hit.target) for hit in web.hits)
        assert {target for (_, target), count in requests.items() if count > 1} == {"/10"}


def test_workers_do_not_outlive_their_parent(web, census):
    sites = HeldSites(web)
    crawl = census.start(sites.seeds, "--workers", 2)
    sites.wait_for_halfway()
    crawl.kill()
    crawl.finish(-signal.SIGKILL)  # It returns once every worker has closed the pipes.
    assert census.status()["state"] == "stopped"


def test_status_and_close_during_a_crawl(web, census):
    sites = HeldSites(web)
    crawl = census.start(sites.seeds)
    sites.wait_for_halfway()
    status = census.status()
    assert (status["state"], len(status["workers"])) == ("running", 1)
    assert {row["host"] for row in status["longest_hosts"]} == {"a.pt", "b.pt", "c.pt"}
    assert web.address_of("a.pt") in census.run("status").stdout

    census.run("close", "--reason", "out of time")
    assert "was closed" in crawl.finish(1).stderr
    closed, requests = census.outcomes(), len(web.hits)
    assert (set(closed.values()), closed["http://a.pt/10"]) == ({"ok", "limit"}, "limit")
    assert census.facts()["closed_reason"] == "out of time"
    assert "is finished" in census.crawl().stderr
    assert (census.outcomes(), len(web.hits)) == (closed, requests)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_full_disk_stops_the_crawl_and_loses_nothing(web, census, workers):
    paths = [f"/{n}-{'x' * 500}" for n in range(400)]
    web.site("a.pt", {"/": html("Home", paths)} | {path: html(path) for path in paths})
    small_disk = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))}
    said = census.crawl(["http://a.pt/"], "--workers", workers, popen=small_disk, expect=1).stderr
    assert "disk" in said.splitlines()[-1]
    assert web.hits
    census.run("crawl")
    assert census.outcomes() == {f"http://a.pt{path}": "ok" for path in ["/", *paths]}
