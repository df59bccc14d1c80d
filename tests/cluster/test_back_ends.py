import json

import pytest

from netcensus.config import read_config
from netcensus.demo import generate, serve
from netcensus.errors import UsageError
from tests.support.census import wait_until
from tests.support.growing import GrowingSites

FIGURES = (
    "totals",
    "outcomes",
    "by_type",
    "by_year",
    "html_features",
    "names_per_address",
    "server_software",
    "errors",
)
PASSWORD = "hunter2secret"


def one_line(result):
    assert PASSWORD not in result.stderr + result.stdout
    (line,) = result.stderr.splitlines()
    return line


def test_the_generated_web_gives_the_same_figures_on_both_back_ends(census, machine):
    generated, summaries = generate(seed=3, sites=14), []
    with serve(generated, log=False) as served:
        for crawler, analyst in ((census, census), (machine("crawler"), machine("analyst"))):
            crawler.crawl(generated.seeds, **served.settings)
            analyst.run("report", "--out", "report")
            summary = json.loads((analyst.folder / "report/summary.json").read_text())
            summaries.append({name: summary[name] for name in FIGURES})
    assert summaries[0]["totals"]["resources"] > 300
    assert summaries[0] == summaries[1]


def test_redis_alone_is_refused(machine):
    result = machine("only", MONGO_URL=None).crawl(["http://www.example.pt/"], expect=2)
    assert "REDIS_URL needs MONGO_URL" in one_line(result)


@pytest.mark.parametrize("with_redis", [False, True])
def test_a_second_frontier_is_refused_until_the_first_has_stopped(web, machine, redis_server, with_redis):
    sites = GrowingSites(web)
    first = machine("first", REDIS_URL=redis_server.url(0) if with_redis else None)
    second = machine("second", REDIS_URL=redis_server.url(1) if with_redis else None)
    crawl = first.start(sites.seeds, CENSUS_DELAY=0.1)
    wait_until(first.hits)
    assert "same REDIS_URL" in one_line(second.crawl(expect=2, CENSUS_DELAY=0.1))
    assert not second.hits()
    crawl.terminate()
    assert ("one machine only" in crawl.finish(130).stderr) != with_redis

    crawl = second.start(CENSUS_DELAY=0.1)
    sites.advance(60)
    crawl.terminate()
    crawl.finish(130)
    sites.growing = False
    first.crawl()  # Its old queues hold what the second has settled.
    assert first.outcomes() == sites.all_ok()
    assert sites.repeats() <= 2


def test_a_mistyped_command_does_not_show_the_password(census):
    assert "MONGO_URL" in one_line(census.run("status", f"MONGO_URL=mongodb://me:{PASSWORD}@127.0.0.1/x", expect=2))


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b", "1/721"])
def test_a_share_must_be_one_of_several(shard):
    with pytest.raises(UsageError, match="write K/N"):
        read_config({"CENSUS_SHARD": shard})
