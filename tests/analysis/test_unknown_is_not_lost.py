"""A web that has not changed shows no growth and no loss, whatever one of two censuses failed to see."""

import json

import pytest
from parsel import Selector

from netcensus.analysis import series
from netcensus.analysis.census import Census
from netcensus.analysis.changes.page import write_comparison
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from tests.analysis.snapshots import page, url, write_snapshot

pytestmark = pytest.mark.slow

SAMPLE = {"share": 0.1, "seed": 1, "domains": 10, "drawn": 1, "stratified_by": None, "strata": []}
# What each host's home page, or else the page behind it, got in the census that saw less.
HOMES = {
    "down.pt": {"outcome": "network_error", "error": "timeout"},
    "guarded.pt": {"outcome": "blocked", "status": 403},
    "mute.pt": {"outcome": "robots_excluded", "reason": "robots_unavailable"},
}
INNER = {"capped.pt": {"outcome": "limit"}, "busy.pt": {"outcome": "http_error", "status": 503}}


def site(host):
    """A chain from the home page, which ends in a site that is no seed, and a page that only a sitemap lists."""
    chain = [f"{host}/", f"{host}/1", f"{host}/2", f"linked.{host}/"]
    rows = [page(place, place, depth=depth, has_forms=depth > 0) for depth, place in enumerate(chain)]
    return [*rows, page(f"{host}/listed", f"{host}/listed", depth=1)]


def write(folder, rows, more_links=(), **manifest):
    found = {row["url"] for row in rows if row["outcome"] == "ok"}
    steps = [
        (a["url"], b["url"]) for host in (*HOMES, *INNER) for a, b in zip(site(host)[:3], site(host)[1:4], strict=True)
    ]
    links = [{"source": a, "target": b, "kind": "navigation"} for a, b in (*steps, *more_links) if a in found]
    names = sorted({row["host"] for row in rows})
    hosts = [{"host": name, "software": name, "addresses": [f"192.0.2.{len(name)}"]} for name in names]
    return write_snapshot(folder, rows, hosts, links, **{"name": folder.name, **manifest})


WHOLE = [*(row for host in (*HOMES, *INNER) for row in site(host)), url("busy.pt/film", mime="video/mp4", size=10**6)]
LESS = [
    *(url(f"{host}/", depth=0, **fault) for host, fault in HOMES.items()),
    *(row for host, fault in INNER.items() for row in (site(host)[0], url(f"{host}/1", depth=1, **fault))),
    url("busy.pt/film", mime="video/mp4"),
]
ONE_SITE = site("down.pt")


def compared(earlier, later, out):
    write_comparison(earlier, later, out)
    return json.loads((out / "changes.json").read_text())


@pytest.mark.parametrize(
    ("before", "now", "earlier"),
    [(WHOLE, LESS, {}), (LESS, WHOLE, {}), (ONE_SITE, WHOLE, {"sample": SAMPLE})],
    ids=["later-saw-less", "earlier-saw-less", "sample"],
)
def test_the_comparison_of_an_unchanged_web_shows_no_shift(tmp_path, before, now, earlier):
    found = compared(write(tmp_path / "old", before, **earlier), write(tmp_path / "new", now), tmp_path / "out")
    assert found["growth"] == {"resources": 0, "sites": 0}
    sites, resources = found["totals"]["overall"][:2]
    assert sites["before"] != sites["now"]
    assert [resources["before"], resources["now"]] == [
        sum(row["outcome"] == "ok" for row in rows) for rows in (before, now)
    ]
    for metric in series.METRICS:
        for row in found[metric]["overall"]:
            assert [row.get(name) for name in ("growth", "points", "bytes_growth")] == [None] * 3
        assert found[metric]["sites_in_both"]
        for row in found[metric]["sites_in_both"]:
            assert row["before"] == row["now"]
            assert not any(row.get(name) for name in ("growth", "points", "bytes_growth"))


def test_true_change_shows_beside_what_is_unknown_and_a_move_is_no_growth(tmp_path):
    before = [*LESS, page("capped.pt/lost", "lost", depth=1), page("capped.pt/from", "moved", depth=1)]
    now = [
        *WHOLE,
        *(page(place, place, depth=1) for place in ("capped.pt/news", "capped.pt/news/more", "capped.pt/to")),
        page("born.pt/", "born", depth=0),
        url("capped.pt/lost", "http_error", status=404),
        url("capped.pt/from", "redirect", redirect_to="http://capped.pt/to"),
    ]
    home = "http://capped.pt/"
    links = [(home, f"{home}news"), (f"{home}news", f"{home}news/more"), (home, f"{home}to")]
    found = compared(write(tmp_path / "old", before), write(tmp_path / "new", now, links), tmp_path / "out")
    assert found["growth"] == {"resources": 3 - 1, "sites": 1}
    assert found["totals"]["sites_in_both"][1] == {"label": "resources", "before": 4, "now": 5, "growth": 0.25}


@pytest.mark.parametrize("is_alike", [True, False])
def test_trends_tell_of_change_only_where_both_censuses_saw_the_same(tmp_path, is_alike):
    now = [*WHOLE, page("born.pt/", "born", depth=0)] if is_alike else LESS
    old, new = write(tmp_path / "old", WHOLE, started_at=1), write(tmp_path / "new", now)
    with Census(old) as census:
        earlier = series.point(census.manifest, series.figures(census)) | {"step": series.step(old, new)}
    with Census(new) as census:
        document = Selector(Pages(census, Language("en"), earlier=[earlier]).render("chapters/80-trends.html"))
    growth = document.css("[id='trends.growth'] tbody td::text").getall()
    assert growth == (["+1", "+1", "0%", "0"] if is_alike else ["0", "0", "0%", "24"])  # The film too.
    sentences = " ".join(document.css(".sentence::text").getall())
    assert ("Sites went from 10 to 11" in sentences) == ("moved most" in sentences) == is_alike
    assert bool(document.css(".trends line:not([class])")) == is_alike
    assert bool(document.css(".trends .partial")) != is_alike
