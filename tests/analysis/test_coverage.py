"""The chapter "How complete is this?": capture and recapture, the sweep, and outside figures."""

import json
from contextlib import closing
from itertools import count, product

import duckdb
import numpy as np
import pytest
from parsel import Selector
from scipy.stats import binomtest, hypergeom

from netcensus.analysis import open_census, sql
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.analysis.summary import summary_json
from netcensus.demo.expected import visits
from netcensus.demo.sources import other_crawl_file, sources
from tests.analysis.snapshots import url, write_snapshot
from tests.analysis.test_sample_report import fact
from tests.support import seed_lists
from tests.support.skewed_domains import SIZES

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


def three_lists(each, first=A, second=B):
    """Each list has half of 8 × `each` domains, whatever the others have."""
    return [
        domains(each, *filter(None, lists)) for lists in product((first, None), (second, None), (C, None)) if any(lists)
    ]


@pytest.mark.slow
def test_chapmans_formula_counts_only_live_domains_and_two_lists_give_no_figure(census_of):
    census = census_of([*two_lists(), domains(500, A, B, outcome="network_error"), domains(10)])
    assert census.table("list_estimates", ["chapman", "chapman_error"]).values.tolist() == [[496.557, 40.714]]
    (pair,) = census.rows("recapture")
    assert (pair["on_first"], pair["on_second"], pair["shared"], pair["low"]) == (200, 150, 60, None)
    assert "coverage" not in json.loads(summary_json(census))
    assert "no third list shares enough" in shown(census, "10-recapture")


def test_lists_meet_in_a_domain_under_different_names_and_sources_stand_in_for_lists(census_of):
    resources, hosts = domains(60, "zone")
    aliases = [{"host": f"www.{host['host']}", "domain": host["domain"], "sources": ["names"]} for host in hosts]
    (pair,) = census_of([(resources, hosts + aliases), domains(140, "names"), domains(90, "zone")]).rows("recapture")
    assert (pair["on_first"], pair["on_second"], pair["shared"]) == (200, 150, 60)


@pytest.mark.slow
def test_a_confirmed_pair_gives_a_lower_end_alone(census_of):
    census = census_of(three_lists(2000))
    figure = json.loads(summary_json(census))["coverage"]["domains"]
    low = figure["low"]
    assert figure == {"first_list": A, "second_list": B, "counted": 14_000, "low": low, "share_high": 14_000 / low}
    assert 14_500 < low < 16_000
    assert f"at least {low:,} live domains" in shown(census, "10-recapture")
    assert "no máximo" in shown(census, "10-recapture", "pt")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("groups", "manifest", "refusal"),
    [
        (two_lists(second="previous:2025"), {}, "previous"),
        (three_lists(75), {}, "unconfirmed"),
        ([*two_lists(), domains(140, A, C), domains(60, A, B, C)], {}, "unconfirmed"),
        ([*three_lists(75), domains(300, A, B, C)], {}, "dependent"),
        ([*two_lists(), domains(20, A, outcome="pending")], {"finished_at": None}, "unfinished"),
        ([*two_lists(), domains(20, A, outcome="limit")], {"closed_reason": "Out of time"}, "unfinished"),
        (two_lists(), {"sample": fact((40, 4))}, "sample"),
    ],
)
def test_refusals_are_explained_and_give_no_figure(census_of, groups, manifest, refusal):
    census = census_of(groups, **manifest)
    assert {(pair["refusal"], pair["low"]) for pair in census.rows("recapture")} == {(refusal, None)}
    assert "There is no estimate" in shown(census, "10-recapture")


@pytest.mark.parametrize("case", seed_lists.LISTS)
def test_whatever_the_lists_favour_no_wrong_figure_is_given(case):
    rows = [seed_lists.recapture_trial(seed, seed_lists.LISTS[case], law) for seed, law in enumerate(SIZES)]
    assert all(row["refusal"] or row["low"] <= 30_000 for row in rows)
    if case in ("Three independent lists", "Two favour popular domains, and one does not"):
        assert all(row["low"] > row["counted"] for row in rows)


@pytest.mark.parametrize(("counted", "missed"), [(0, 5), (30, 0), (420, 180)])
def test_a_sample_of_the_registry_gets_the_exact_interval_and_unknown_domains_widen_it(counted, missed):
    def ends(*more):
        rows = [*[("live", True)] * counted, *[("live", False)] * missed, *[("no_site", False)] * 99, *more]
        verdict, in_census = zip(*rows, strict=True)
        sample = {"list": verdict, "checked_on": verdict, "verdict": verdict, "in_census": in_census}
        (row,) = seed_lists.metric("registry_coverage", registry_sample=sample)
        return row["low"], row["high"]

    def exact(have, lack):
        return binomtest(have, have + lack).proportion_ci()

    assert ends() == pytest.approx(exact(counted, missed), abs=1e-5)
    widest = exact(counted, missed + 7).low, exact(counted + 2, missed).high
    assert ends(*[("unknown", False)] * 7, *[("unknown", True)] * 2) == pytest.approx(widest, abs=1e-5)


@pytest.mark.slow
def test_the_name_of_a_list_stays_text(census_of):
    assert "a lista <b>{x}" in shown(census_of(two_lists(first="names:<b>{x}")), "10-recapture", "pt")


@pytest.mark.parametrize("servers", [0, 3, 250])
def test_a_small_share_of_addresses_gets_the_exact_interval_and_an_opt_out_may_be_a_server(census_of, servers):
    funnel = swept(10**8, 970, servers, opted_out=10, refused_address=20)
    (row,) = census_of([], seed_funnel=funnel).rows("swept_servers")
    low, high = binomtest(servers, 1000).proportion_ci().low, binomtest(servers + 10, 1000).proportion_ci().high
    assert row["estimate"] == servers * 10**5
    assert (row["low"], row["high"]) == pytest.approx((low * 10**8, high * 10**8), rel=1e-3)


@pytest.mark.slow
def test_the_interval_of_a_sweep_closes_as_it_nears_the_whole(census_of):
    most, whole = (census_of([], seed_funnel=swept(1000, drawn, drawn // 10)) for drawn in (900, 1000))
    wholes = np.arange(1001)
    likely = wholes[(hypergeom.sf(89, 1000, wholes, 900) > 0.025) & (hypergeom.cdf(90, 1000, wholes, 900) > 0.025)]
    assert f"100 web servers. The 95% interval runs from {likely[0]} to {likely[-1]}." in shown(most, "20-sweep")
    assert "swept whole, and hold 100 web servers" in shown(whole, "20-sweep")
    assert [(row["low"], row["high"]) for row in whole.rows("swept_servers")] == [(100, 100)]


@pytest.mark.slow
@pytest.mark.parametrize("funnel", [None, {"sweep": None}, swept(100, 10, 0, False), swept(5, 10, 1), swept("x", 1, 1)])
def test_a_method_without_data_says_what_to_do(census_of, funnel):
    census = census_of([domains(3, A)], seed_funnel=funnel)
    remedies = {"10-recapture": "--names", "20-sweep": "--sample", "30-walk": "netcensus walk", "40-outside": "--known"}
    for part, option in (remedies | {"05-registry": "netcensus coverage"}).items():
        assert option in shown(census, part)


def test_a_reader_can_run_the_queries(census_of, tmp_path, monkeypatch):
    census = census_of(two_lists(), seed_funnel=swept(1000, 100, 7))
    monkeypatch.chdir(tmp_path / "0")
    for metric in ("recapture", "swept_servers"):
        with closing(duckdb.connect()) as database:
            assert database.execute(sql.script(metric)).fetchall() == [tuple(census.rows(metric)[0].values())]


def test_the_figures_of_the_demo(demo_census):
    web = demo_census.web
    coverage = json.loads((demo_census.report / "summary.json").read_text())["coverage"]
    sites = {visit.host for visit in visits(web).values() if visit.resource}
    live = {web.sites[host].domain for host in sites}
    assert "domains" not in coverage  # Its lists are far too short to confirm one another.
    assert coverage["web_servers"]["estimate"] == sum(bool(machine.server) for machine in web.machines.values())
    assert coverage["outside_counts"]["domains"]["ours"] == len(live)
    listed = set(other_crawl_file(web).splitlines()[1:])
    compared = coverage["outside_names"]["other-crawl.txt"]
    assert (compared["sites"], compared["only_ours"]) == (len(listed & sites), len(sites - listed))
    with open_census(demo_census.snapshot) as census:
        pairs = {(pair["first_list"], pair["second_list"]): pair for pair in census.rows("recapture")}
    named = {web.sites[host].domain for host in sources(web).names}
    assert pairs["names:names.txt", "zone:pt.zone"]["shared"] == len(live & named & set(sources(web).zone))
