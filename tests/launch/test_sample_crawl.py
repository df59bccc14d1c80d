import json

import pytest

from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.errors import UsageError
from netcensus.launch import preparing, sampling
from netcensus.storage.workspace import Workspace
from tests.support.sites import prepare
from tests.support.web import html, reply

DOMAINS = [f"d{number}.pt" for number in range(20)]
SEEDS = [f"http://www.{domain}/" for domain in DOMAINS]


@pytest.fixture
def sites(web):
    """Each domain has two sites and three pages, but the first has 43. All link to all, and to an unseeded one."""
    for domain in DOMAINS:
        paths = [f"/{number}" for number in range(41 if domain == "d0.pt" else 1)]
        pages = {path: html(f"{domain} {path}") for path in paths}
        links = [*paths, f"http://shop.{domain}/", *SEEDS, "http://unseeded.pt/"]
        web.site(f"www.{domain}", pages | {"/": html(domain, links)}, "127.1.0.1")
        web.site(f"shop.{domain}", {"/": html(f"Shop {domain}")}, "127.1.0.1")
    web.site("unseeded.pt", {"/": html("Unseeded")}, "127.1.0.1")


def visited(web):
    return {hit.host.removeprefix("www.").removeprefix("shop.") for hit in web.hits}


def report(census, *options, **settings):
    out = census.folder / "report"
    census.run("report", "--out", out, *options, **settings)
    return json.loads((out / "summary.json").read_text()), (out / "index.html").read_text()


@pytest.mark.parametrize("back_end", ["sqlite", "cluster"])
def test_a_sample_resumes_elsewhere_and_keeps_to_its_domains(web, sites, census, request, back_end):
    servers = {}
    if back_end == "cluster":
        servers = {name.upper(): request.getfixturevalue(name) for name in ("mongo_url", "redis_url")}
    with Workspace(census.workspace, census.settings | servers) as workspace:
        begun = preparing.prepare(
            workspace, None, census.seed_file(SEEDS[1:]), print, sample=sampling.SampleOptions(0.25)
        )
        drawn = set(sampling.kept(begun.store))
    elsewhere = ["--workspace", census.folder / "second"] if servers else []
    census.crawl(None, "--workers", 2, *elsewhere, **servers)

    assert len(drawn) == 5
    assert visited(web) == drawn
    summary, page = report(census, **servers)
    assert summary["outcomes"] == {"ok": 15, "limit": 16}
    assert summary["totals"]["discovered"] == 31
    estimates = summary["sample"]["estimates"]
    assert estimates["totals"]["domains"]["estimate"] == 19
    assert [estimates["capped_totals"][name]["estimate"] for name in ("sites", "resources")] == [38, 57]
    assert "notice-sample" in page
    assert "notice-capped" not in page


def test_a_sample_between_two_censuses(web, sites, census):
    census.crawl(SEEDS, "--census", "full")
    web.hits.clear()
    census.scrapy("-a", "since=full", "-a", "sample=30%", "-a", "sample_seed=4")
    name, first = census.facts()["name"], visited(web)
    assert len(first) == 6
    assert "d0.pt" in first
    assert census.status()["sample"] == {"share": 0.3, "seed": 4, "domains": 21, "drawn": 6, "stratified_by": "full"}
    assert "is finished" in census.run("crawl", "--sample", "0.3").stderr
    for command in (
        ["compare", "--with", "full"],
        ["crawl", "--since", name, "--census", "next"],
        ["seeds", "--previous", name, "--no-probe"],
        ["walk"],
        ["coverage", census.seed_file(SEEDS)],
    ):
        assert "needs a full census" in census.run(*command, expect=2).stderr

    web.hits.clear()
    census.crawl(SEEDS, "--sample", "0.25", "--census", "second")
    assert census.facts()["sample"]["stratified_by"] == "full"
    assert visited(web) - first
    summary, page = report(census, "--lang", "pt")
    assert summary["sample"]["estimates"]["capped_totals"]["resources"]["estimate"] == 43 + 19 * 3
    assert 'id="trends"' not in page
    assert 'id="then"' not in page

    client = create_app(SiteDatabase(prepare(census.workspace / "censuses/second/snapshot"))).test_client()
    assert f"≥ {summary['sample']['estimates']['totals']['sites']['low']}<" in client.get("/en/").text
    assert "is a sample: 5 of 20 domains" in client.get("/en/sites").text
    assert client.get("/en/sites").text.count('class="caution"') == 1


def test_a_drawn_site_gets_its_rules_from_an_undrawn_domain(web, census):
    moved = reply(status=301, Location="http://rules.pt/robots.txt")
    for domain in DOMAINS[:4]:
        web.site(f"www.{domain}", {"/robots.txt": moved, "/": html(domain, ["/private", "http://rules.pt/"])})
    web.site("rules.pt", {"/robots.txt": reply(b"User-agent: *\nDisallow: /private", mime="text/plain")})
    census.crawl(SEEDS[:4], "--sample", "0.5")
    reasons = sorted(row["reason"] or "ok" for row in census.rows().values())
    assert reasons == ["not_sampled", "ok", "ok", "robots_txt", "robots_txt"]
    assert {hit.target for hit in web.hits if hit.host == "rules.pt"} == {"/robots.txt"}


def test_the_draw_survives_a_crash_and_never_changes(census, monkeypatch):
    def begin(name, seeds, options=None):
        with Workspace(census.workspace, census.settings) as workspace:
            path = seeds and census.seed_file(seeds)
            return sampling.kept(preparing.prepare(workspace, name, path, print, sample=options).store)

    def crash(*_):
        raise KeyboardInterrupt

    options = sampling.SampleOptions(0.5, 7)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sampling, "keep", crash)
        begin("crashed", SEEDS, options)
    assert begin("crashed", None) == begin("whole", SEEDS, options) == begin("whole", SEEDS[::-1], options) != {}
    assert begin("plain", SEEDS) == {}
    for name, seeds, other, message in (
        ("whole", SEEDS, sampling.SampleOptions(0.4), "cannot change"),
        ("whole", SEEDS, sampling.SampleOptions(0.5, 8), "cannot change"),
        ("whole", ["more.pt"], None, "takes no more"),
        ("plain", SEEDS, options, "is no sample"),
        ("tiny", ["a.d0.pt", "b.d0.pt", "c.d0.pt"], options, "have only 1"),
    ):
        with pytest.raises(UsageError, match=message):
            begin(name, seeds, other)
