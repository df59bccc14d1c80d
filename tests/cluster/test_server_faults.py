import signal

import pytest

from tests.support.census import wait_until
from tests.support.growing import GrowingSites
from tests.support.servers import MongoServer, RedisServer

DELAY = 0.1


def start_both(sites, first, second, **settings):
    one = first.start(sites.seeds, CENSUS_DELAY=DELAY, **settings)
    wait_until(first.hits)
    two = second.start(CENSUS_DELAY=DELAY, **settings)
    wait_until(lambda: len(second.hits()) > 15)
    return one, two


def wait_for_line(process, text):
    assert any(text in line for line in process.stderr), f"It ended without saying {text!r}."


def test_a_killed_workers_hosts_move_on_after_the_lease(web, machine):
    sites, first, second = GrowingSites(web), machine("first"), machine("second")
    one, two = start_both(sites, first, second, CENSUS_LEASE=3)
    one.kill()
    wait_until(lambda: {hit.host for hit in second.hits()} == set(sites.hosts))
    sites.growing = False
    two.finish()
    assert second.outcomes() == sites.all_ok()
    assert sites.repeats() <= 30
    assert sites.least_rest() >= DELAY - 0.02


def test_a_frozen_worker_that_wakes_does_no_harm(web, machine):
    sites, first, second = GrowingSites(web), machine("first"), machine("second")
    one, two = start_both(sites, first, second, CENSUS_LEASE=3)
    one.send_signal(signal.SIGSTOP)
    wait_until(lambda: {hit.host for hit in second.hits()} == set(sites.hosts))
    sites.advance()
    before = len(first.hits())
    one.send_signal(signal.SIGCONT)
    wait_until(lambda: len(first.hits()) > before + 10)
    sites.growing = False
    assert "join the crawl again" in one.finish().stderr
    two.finish()
    assert first.outcomes() == sites.all_ok()
    assert sites.repeats() <= 30
    assert sites.least_rest() >= DELAY - 0.02


def test_workers_stop_requesting_while_mongodb_is_away_and_then_go_on(web, machine, tmp_path):
    with MongoServer(tmp_path / "mongo") as mongo:
        sites, only = GrowingSites(web), machine("only", MONGO_URL=mongo.url())
        crawl = only.start(sites.seeds, CENSUS_DELAY=DELAY)
        sites.advance()
        mongo.kill()
        wait_for_line(crawl, "MongoDB")
        before = len(web.hits)
        mongo.start()
        assert len(web.hits) <= before + len(sites.hosts)
        sites.advance()
        sites.growing = False
        crawl.finish()
        assert only.outcomes() == sites.all_ok()


def test_the_frontier_is_rebuilt_when_redis_comes_back_empty(web, machine, tmp_path):
    with RedisServer(tmp_path / "redis") as redis:
        sites = GrowingSites(web)
        first, second = (machine(name, REDIS_URL=redis.url()) for name in ("first", "second"))
        crawls = start_both(sites, first, second)
        redis.kill()
        redis.start()
        sites.advance(120)
        assert [crawl.poll() for crawl in crawls] == [None, None]
        sites.growing = False
        for crawl in crawls:
            crawl.finish()
        assert first.outcomes() == sites.all_ok()
        assert sites.repeats() <= 60


@pytest.mark.parametrize(("kind", "setting", "workers"), [(MongoServer, "MONGO_URL", 1), (RedisServer, "REDIS_URL", 2)])
def test_sigterm_does_not_wait_for_a_stalled_server(web, machine, tmp_path, kind, setting, workers):
    with kind(tmp_path / "server") as server:
        sites, only = GrowingSites(web), machine("only", **{setting: server.url()})
        crawl = only.start(sites.seeds, "--workers", workers, CENSUS_DELAY=DELAY, CENSUS_LEASE=3)
        sites.advance()
        server.freeze()
        crawl.terminate()
        crawl.wait(15)
        assert crawl.finish(None).returncode in (1, 130)
        server.thaw()
        sites.growing = False
        only.crawl()
        assert only.outcomes() == sites.all_ok()
