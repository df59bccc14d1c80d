"""`netcensus demo --again`: the comparison and the trends, held against the two generated webs."""

import csv
import json
import shutil
from collections import Counter

import pytest

from netcensus.analysis import series
from netcensus.analysis.site.prepare import _key
from netcensus.demo import generate
from netcensus.demo.changes import later
from netcensus.demo.expected import unique, visits
from netcensus.model.facts import Facts
from netcensus.snapshot.withheld import Withheld
from netcensus.storage.workspace import Workspace
from tests.support import commands
from tests.support.browser import accessibility_faults, open_page
from tests.support.demo_census import demo_again

BEFORE = generate(sites=12)
NOW = later(BEFORE)


def netcensus(*arguments):
    return commands.run("netcensus", *arguments, expect=None, timeout=600)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = demo_again(tmp_path_factory)
    assert "figures of change match" in folder.with_suffix(".done").read_text()
    return folder


@pytest.fixture(scope="module")
def found():
    first = visits(BEFORE)
    second = visits(NOW, [*NOW.seeds, *(url for url, visit in first.items() if visit.resource)])
    return [[visit for visit in each.values() if visit.resource] for each in (first, second)]


@pytest.mark.slow
def test_every_kind_of_change_occurs(out):
    changes = json.loads((out / "changes/changes.json").read_text())
    assert all(changes["resources"].values())
    assert all(count for name, count in changes["sites"].items() if name != "unknown")
    assert changes["only_through_earlier"]["resources"]
    assert changes["warnings"] == []


@pytest.mark.slow
@pytest.mark.parametrize("basis", ["overall", "sites_in_both"])
def test_growth_and_shifts_are_the_true_ones(out, found, basis):
    changes = json.loads((out / "changes/changes.json").read_text())
    both = {visit.host for visit in found[0]} & {visit.host for visit in found[1]}
    urls = [{visit.resource.url for visit in each} for each in found]
    hidden = {site.origin + path for site in NOW.sites.values() for path in (*site.failing, *site.redirects)}
    unknown = (urls[0] - urls[1]) & hidden
    for when, web, seen in zip(("before", "now"), (BEFORE, NOW), found, strict=True):
        kept = [
            visit for visit in seen if basis == "overall" or (visit.host in both and visit.resource.url not in unknown)
        ]
        kept = [visit for visit in kept if basis == "overall" or not visit.resource.is_variant]
        distinct = unique(visit.resource for visit in kept)
        true = {
            "types": Counter(resource.mime.split("/")[0].replace("font", "other") for resource in distinct),
            "html_features": Counter(feature for resource in distinct for feature in resource.features),
            "server_software": Counter(web.sites[host].server.software for host in {visit.host for visit in kept}),
        }
        for metric, counts in true.items():
            assert {row["label"]: row[when] for row in changes[metric][basis] if row[when]} == counts
        volume = sum(row[f"bytes_{when}"] for row in changes["types"][basis])
        assert volume == sum(resource.size for resource in distinct)


@pytest.mark.slow
def test_the_second_report_has_trends(out, found):
    rows = csv.DictReader((out / "report/data/trend_totals.csv").read_text("utf-8-sig").splitlines())
    assert [int(row["resources"]) for row in rows] == [len(each) for each in found]
    sites = [len({visit.host for visit in each}) for each in found]
    assert "Of {} sites in the first and {} in the last.".format(*sites) in (out / "report/index.html").read_text()


@pytest.mark.slow
def test_the_comparison_suits_a_phone_and_it_and_the_report_lead_to_each_other(out):
    with open_page(out / "changes/index.html", 320) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert accessibility_faults(page) == {}
        for folder in ("report", "changes"):
            page.click("#related a")
            page.wait_for_url((out / folder / "index.html").resolve().as_uri())


@pytest.mark.slow
def test_an_earlier_census_is_counted_once_and_shapes_the_site(out, tmp_path):
    shutil.copytree(out / "workspace", tmp_path / "copy", symlinks=True)
    first, second = sorted((tmp_path / "copy/censuses").glob("demo-*"))
    shutil.rmtree(first / "snapshot")
    with Workspace(tmp_path / "copy") as workspace:
        points = series.earlier_points(workspace.census(second.name))
        assert series.earlier_points(workspace.census(first.name)) == []
    assert [point["name"] for point in points] == [first.name]
    assert not (first / "snapshot").exists()
    assert _key(second / "snapshot", points, Withheld()) != _key(second / "snapshot", [], Withheld())


@pytest.mark.parametrize(
    "difference",
    [
        {"finished_at": None},
        {"started_at": 9},
        {"settings": {"CENSUS_SCOPE": "es"}},
        {"series": "x"},
        {"kind": "watch"},
    ],
)
def test_only_comparable_censuses_make_a_series(difference):
    earlier = {"started_at": 1, "finished_at": 2, "settings": {"CENSUS_SCOPE": "pt"}}
    assert series.precedes(Facts.of(earlier), Facts.of(earlier | {"started_at": 5}))
    assert not series.precedes(Facts.of(earlier | difference), Facts.of(earlier | {"started_at": 5}))


@pytest.mark.slow
def test_a_watch_is_not_compared(tmp_path):
    with Workspace(tmp_path) as workspace:
        workspace.create("first", {})
        workspace.create("news", {"kind": "watch"})
    for names in (("--with", "news"), ("--with", "first", "--census", "news")):
        result = netcensus("compare", *names, "--workspace", tmp_path)
        assert result.returncode == 2
        assert result.stderr.endswith("news is a watch, and only censuses can be compared. Choose among: first.\n")


@pytest.mark.slow
def test_a_census_is_not_compared_with_itself_or_with_none(out):
    latest = max((out / "workspace/censuses").glob("demo-*")).name
    for name, cause in ((latest, "with itself"), ("absent", "no census named")):
        result = netcensus("compare", "--with", name, "--workspace", out / "workspace")
        assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
        assert cause in result.stderr
