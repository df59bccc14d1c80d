import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from parsel import Selector

from netcensus.analysis.census import Census
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.demo.expected import date_of, unique, visits
from tests.analysis.snapshots import HOSTS, MANIFEST, RESOURCES, page, url, write_snapshot


def counts(census, metric):
    return {row["label"]: row["count"] for row in census.rows(metric)}


def year(resource):
    return str(date.year) if (date := date_of(resource)) else "undated"


def system(server):
    """The census counts families of systems, and IIS runs only on Windows."""
    return (
        "Windows"
        if server.software == "Microsoft"
        else {"Debian": "Linux", "Ubuntu": "Linux"}.get(server.os, server.os)
    )


def test_figures_agree_with_the_generated_web(demo_census):
    seen = visits(demo_census.web).values()
    found = [visit.resource for visit in seen if visit.resource]
    distinct = unique(found)
    pages = [resource.page for resource in distinct if resource.page]
    sites = [demo_census.web.sites[host] for host in {visit.host for visit in seen if visit.resource}]
    expected = {
        "subtypes_by_year": (label for label, _ in {(year(each), each.mime) for each in distinct}),
        "generators": (each.generator and re.sub(r" [\d.]+$", "", each.generator) for each in pages),
        "operating_systems": (system(site.server) for site in sites),
        "http_versions": (site.server.http_version for site in sites),
        "www_names": ("www" if site.host.startswith("www.") else "other" for site in sites),
        "addresses_per_name": (str(len(site.addresses)) for site in sites),
    }
    with Census(demo_census.snapshot) as census:
        for metric, labels in expected.items():
            assert counts(census, metric) == Counter(labels), metric
        assert counts(census, "html_versions")[None] == sum(not each.doctype for each in pages)
        last = census.rows("progress")[-1]
        assert (last["discovered"], last["downloaded"]) == (len(seen), len(found))
        assert last["unique_resources"] == len(distinct)
        errors = sum(visit.outcome.endswith("error") for visit in seen)
        assert sum(row["count"] for row in census.rows("progress_errors")) == errors
        images = {row["label"]: row["count"] for row in census.rows("types_by_year") if row["kind"] == "image"}
        assert images == Counter(year(each) for each in distinct if each.mime.startswith("image/"))
        sizes = sorted(each.size for each in distinct if each.mime.startswith("text/"))
        assert census.rows("resource_sizes")[0]["p50"] == sizes[(len(sizes) - 1) // 2]
        bounds = counts(census, "unique_bounds")
        assert bounds["lower"] <= len(unique(found, "all")) <= bounds["estimate"] == len(distinct) < bounds["upper"]
        machines = {address: site.server.software for site in sites for address in site.addresses}
        software = census.rows("beside_2001_software")
        apache = list(machines.values()).count("Apache") / len(machines)
        assert (software[0]["now"], software[0]["then"]) == (apache, 0.75)


def beside(tmp_path, name, column, *rows, **manifest):
    with Census(write_snapshot(tmp_path / "snapshot", *rows, **manifest)) as census:
        return {row["label"]: row[column] for row in census.rows(f"beside_2001_{name}")}


@pytest.mark.parametrize("bodies", ["text", "all"])
def test_growth_only_where_definitions_agree(tmp_path, bodies):
    times = beside(tmp_path, "totals", "times", RESOURCES, settings=MANIFEST["settings"] | {"CENSUS_BODIES": bodies})
    assert times["sites"] == pytest.approx(3 / 21742)
    assert (times["unique_resources"] is None) == (times["bytes"] is None) == (bodies == "text")
    assert times["discovered"] is None


@pytest.mark.parametrize(
    ("more", "manifest"),
    [
        ([url("a.pt/next", "limit", reason="max_per_host")], {}),
        ([url("a.pt/next", "skipped", reason="denied")], {}),
        ([url("a.pt/next", "pending")], {}),
        ([], {"finished_at": None}),
        ([], {"closed_reason": "Out of time"}),
        ([], {"budget_reached": True}),
        ([], {"sample": {"share": 0.1}}),
    ],
)
def test_no_ratio_for_a_census_that_is_not_whole(tmp_path, more, manifest):
    assert set(beside(tmp_path, "totals", "times", [*RESOURCES, *more], **manifest).values()) == {None}


@pytest.mark.parametrize("end", [datetime(2026, 12, 30, tzinfo=UTC), datetime(2027, 1, 2, tzinfo=UTC)])
def test_ages_do_not_depend_on_the_day_of_the_year(tmp_path, end):
    rows = [
        page(f"a.pt/{days}", str(days), settled_at=end, last_modified=end - timedelta(days))
        for days in (10, 211, 213, 9000)
    ]
    ages = beside(tmp_path, "ages", "now", rows, finished_at=end.timestamp())
    assert ages == {"0": 0.5, "1": 0.25, "2": 0, "3": 0, "4": 0, "5": 0.25, "undated": 0}


def test_errors_are_only_of_the_kinds_of_2001(tmp_path):
    rows = [url(f"{kind}.pt/", "network_error", error=kind) for kind in ("refused", "dns", "tls", "timeout")]
    rows += [
        url(f"a.pt/{why}", "robots_excluded", reason=why) for why in ("robots_txt", "nofollow", "robots_unavailable")
    ]
    shares = beside(tmp_path, "errors", "now", rows)
    assert shares == {"read": 0, "interrupted": 0, "refused": 0.5, "no_route": 0, "socket": 0, "robots_excluded": 0.5}


@pytest.mark.parametrize(("silent", "linux"), [(1, 0.9), (6, None)])
def test_systems_are_compared_only_while_most_machines_state_theirs(tmp_path, silent, linux):
    hosts = [
        {"host": f"{n}.pt", "addresses": [f"192.0.2.{n}"], "os": None if n < silent else "Linux"} for n in range(10)
    ]
    shares = beside(tmp_path, "systems", "now", [page(f"{n}.pt/", str(n)) for n in range(10)], hosts)
    assert (shares["Linux"], shares["unknown"]) == (linux, silent / 10)


def test_the_chapter_says_what_it_does_not_compare(tmp_path):
    rows = [*RESOURCES, url("a.pt/next", "limit")]
    with Census(write_snapshot(tmp_path / "s", rows, HOSTS, seed_funnel={"hosts_with_addresses": 4})) as census:
        document = Selector(Pages(census, Language("en")).render("chapters/85-then.html"))
    totals, servers, systems = (document.css(f"[id='then.{key}']").get() for key in ("totals", "servers", "systems"))
    assert "at least 3 sites" in totals and "×" not in totals
    assert "Not compared" in servers and "%" not in servers
    assert "Not compared" in systems and "60.0%" not in systems
