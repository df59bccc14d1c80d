"""The chapter "How complete is this?": capture and recapture, the sweep, and outside figures."""

import json
from contextlib import closing
from itertools import count

import duckdb
import pytest
from parsel import Selector
from scipy.stats import binomtest

from benchmarks import coverage as benchmark
from netcensus.analysis import open_census, sql
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.analysis.summary import summary_json
from netcensus.demo.expected import visits
from netcensus.demo.sources import other_crawl_file, sources
from tests.analysis.snapshots import url, write_snapshot
from tests.sample.test_sample_report import fact

A, B, C = "names:a", "names:b", "names:c"
NUMBERS = count()


def domains(many, *lists, size=1, outcome="ok"):
    """The resources and hosts of so many domains that are on these lists."""
    names = [f"d{next(NUMBERS)}.pt" for _ in range(many)]
    hosts = [{"host": name, "domain": name, "sources": ["link"], "lists": list(lists) or None} for name in names]
    return [url(f"{name}/{page}", outcome) for name in names for page in range(size)], hosts


def two_lists(only_first=140, only_second=90, shared=60, first=A, second=B, size=1):
    groups = ((only_first, [first]), (only_second, [second]), (shared, [first, second]))
    return [domains(many, *lists, size=size) for many, lists in groups]


@pytest.fixture
def census_of(tmp_path):
    opened = []

    def census_of(groups, **manifest):
        resources, hosts = ([row for group in groups for row in group[part]] for part in (0, 1))
        opened.append(open_census(write_snapshot(tmp_path / str(len(opened)), resources, hosts, **manifest)))
        return opened[-1]

    yield census_of
    for census in opened:
        census.close()


def shown(census, part, lang="en"):
    page = Selector(Pages(census, Language(lang)).render(f"coverage/{part}.html"))
    return " ".join(" ".join(page.css("::text").getall()).split())


def swept(addresses, drawn, servers, probed=True, **more):
    counts = {"addresses_in_ranges": addresses, "addresses_swept": drawn, "web_servers": servers, **more}
    return {"probed": probed, "sweep": counts}


def test_chapmans_estimate_counts_only_live_domains(census_of):
    dead = domains(500, A, B, outcome="network_error")
    census = census_of([*two_lists(), dead, domains(10)])
    (pair,) = census.rows("recapture")
    assert (pair["on_first"], pair["on_second"], pair["shared"]) == (200, 150, 60)
    assert (pair["chapman"], pair["chapman_error"]) == (496.557, 40.714)
    assert json.loads(summary_json(census))["coverage"] == {
        "domains": {
            "first_list": A,
            "second_list": B,
            "counted": 300,
            "estimate": 497,
            "low": 430,
            "high": 593,
            "missed": 197,
            "warning": None,
            "checked_by_third": False,
        }
    }
    for words in ("300 of an estimated 497 live domains, or 60.4%", "lower bound", "No third list"):
        assert words in shown(census, "10-recapture")


def test_lists_meet_in_a_domain_under_different_names_and_sources_stand_in_for_lists(census_of):
    resources, hosts = domains(60, "zone")
    aliases = [{"host": f"www.{host['host']}", "domain": host["domain"], "sources": ["names"]} for host in hosts]
    (pair,) = census_of([(resources, hosts + aliases), domains(140, "names"), domains(90, "zone")]).rows("recapture")
    assert pair["chapman"] == 496.557


def test_lists_that_both_favour_large_sites_are_stratified_and_warned_of(census_of):
    # 1,000 small domains, each on a list with chance 0.2, and 500 large ones with chance 0.8.
    census = census_of([*two_lists(160, 160, 40), *two_lists(80, 80, 320, size=8)])
    (pair,) = census.rows("recapture")
    assert pair["chapman"] < 1000
    assert pair["low"] < pair["estimate"] == 1484 < 1500 < pair["high"]
    assert "Do not rely on this interval. Sizes and popularity are skewed" in shown(census, "10-recapture")


def test_one_list_that_favours_large_sites_does_no_harm(census_of):
    (pair,) = census_of([*two_lists(100, 400, 100), *two_lists(200, 50, 200, size=8)]).rows("recapture")
    assert pair["warning"] is None
    assert pair["estimate"] == pytest.approx(1500, rel=0.01)


@pytest.mark.parametrize(
    ("groups", "manifest", "refusal"),
    [
        (two_lists(second="previous:2025"), {}, "previous"),
        (two_lists(first="axfr:pt@ns", second="zone:pt.zone"), {}, "registry"),
        (two_lists(shared=6), {}, "few"),
        (two_lists(only_second=2), {}, "nested"),
        (two_lists(0, 90, second="zone:pt.zone"), {}, "nested"),
        (two_lists(2, 90, second="zone:pt.zone"), {}, None),
        ([*two_lists(), domains(400)], {}, "contradicted"),
        ([*two_lists(), domains(20, A, outcome="pending")], {"finished_at": None}, "unfinished"),
        ([*two_lists(), domains(20, A, outcome="limit")], {"closed_reason": "Out of time"}, "unfinished"),
        (two_lists(), {"sample": fact((40, 4))}, "sample"),
    ],
)
def test_refusals_are_explained_and_give_no_estimate(census_of, groups, manifest, refusal):
    census = census_of(groups, **manifest)
    (pair,) = census.rows("recapture")
    assert pair["refusal"] == refusal
    assert (pair["estimate"] is None) == ("There is no estimate" in shown(census, "10-recapture")) == bool(refusal)


def test_a_third_list_shows_up_a_copy_and_a_sound_pair_is_quoted(census_of):
    # C has half of every group, and B has 80% of A and 10% of the rest.
    groups = [
        domains(many, *lists, *third) for third in ([C], []) for many, lists in ((160, [A, B]), (40, [A]), (30, [B]))
    ]
    pairs = census_of([*groups, domains(270, C)]).rows("recapture")
    assert [(pair["first_list"], pair["second_list"], pair["refusal"]) for pair in pairs][::2] == [
        (A, C, None),
        (A, B, "copied"),
    ]
    assert pairs[0]["estimate"] == pytest.approx(1000, rel=0.01)


def test_no_estimate_is_below_the_count(census_of):
    (pair,) = census_of([*two_lists(), domains(230)]).rows("recapture")
    assert (pair["low"], pair["estimate"], pair["missed"], pair["share"]) == (520, 520, 0, 1)


def test_the_name_of_a_list_stays_text(census_of):
    assert "names:<b>{x}" in shown(census_of(two_lists(first="names:<b>{x}")), "10-recapture", "pt")


@pytest.mark.parametrize("servers", [0, 3, 250])
def test_a_small_share_of_addresses_gets_wilsons_interval(census_of, servers):
    (row,) = census_of([], seed_funnel=swept(10**8, 990, servers, opted_out=10)).rows("swept_servers")
    wilson = binomtest(servers, 1000).proportion_ci(method="wilson")
    assert row["estimate"] == servers * 10**5
    assert (row["low"], row["high"]) == pytest.approx((wilson.low * 10**8, wilson.high * 10**8), rel=1e-3)


def test_the_interval_of_a_sweep_closes_as_it_nears_the_whole(census_of):
    most, whole = (census_of([], seed_funnel=swept(1000, drawn, drawn // 10)) for drawn in (900, 1000))
    assert "an estimated 100 web servers. The 95% interval runs from 93 to 107" in shown(most, "20-sweep")
    assert "swept whole, and hold 100 web servers" in shown(whole, "20-sweep")
    assert [(row["low"], row["high"]) for row in whole.rows("swept_servers")] == [(100, 100)]


@pytest.mark.parametrize("funnel", [None, {"sweep": None}, swept(100, 10, 0, False), swept(5, 10, 1), swept("x", 1, 1)])
def test_a_method_without_data_says_what_to_do(census_of, funnel):
    census = census_of([domains(3, A)], seed_funnel=funnel)
    remedies = {"10-recapture": "--names", "20-sweep": "--sample", "30-walk": "netcensus walk", "40-outside": "--known"}
    for part, option in remedies.items():
        assert option in shown(census, part)


def test_a_reader_can_run_the_queries(census_of, tmp_path, monkeypatch):
    census = census_of(two_lists(), seed_funnel=swept(1000, 100, 7))
    monkeypatch.chdir(tmp_path / "0")
    for metric in ("recapture", "swept_servers"):
        with closing(duckdb.connect()) as database:
            assert database.execute(sql.script(metric)).fetchall() == [tuple(census.rows(metric)[0].values())]


def test_the_demo_shows_every_method(demo_census):
    web = demo_census.web
    coverage = json.loads((demo_census.report / "summary.json").read_text())["coverage"]
    sites = {visit.host for visit in visits(web).values() if visit.resource}
    live = {web.sites[host].domain for host in sites}
    assert coverage["domains"]["low"] <= coverage["domains"]["counted"] == len(live) <= coverage["domains"]["high"]
    assert coverage["web_servers"]["estimate"] == sum(bool(machine.server) for machine in web.machines.values())
    assert coverage["outside_counts"]["domains"]["ours"] == len(live)
    listed = set(other_crawl_file(web).splitlines()[1:])
    compared = coverage["outside_names"]["other-crawl.txt"]
    assert (compared["sites"], compared["only_ours"]) == (len(listed & sites), len(sites - listed))
    with open_census(demo_census.snapshot) as census:
        pairs = {(pair["first_list"], pair["second_list"]): pair for pair in census.rows("recapture")}
    named = {web.sites[host].domain for host in sources(web).names}
    assert pairs["names:names.txt", "zone:pt.zone"]["shared"] == len(live & named & set(sources(web).zone))


def test_on_the_hard_web_the_estimate_beats_the_naive_one(tmp_path):
    trials = [benchmark.recapture_trial(tmp_path, benchmark.WEBS["mixed"], seed) for seed in range(8)]
    assert sum(trial.ours.low <= trial.truth <= trial.ours.high for trial in trials) >= 6
    assert all(trial.naive.high < trial.truth for trial in trials)
