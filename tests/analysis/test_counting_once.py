"""Copies, variants, aliases and dates, in a snapshot small enough to count by eye."""

import json
from datetime import UTC, datetime

import pytest

from netcensus.analysis import series
from netcensus.analysis.census import Census
from netcensus.analysis.report import write_report
from netcensus.analysis.summary import summary_json
from tests.analysis.snapshots import MANIFEST, page, url, write_snapshot


def stated(year):
    return datetime(year, 6, 1, tzinfo=UTC)


def link(source, target):
    return {"source": f"http://{source}", "target": f"http://{target}", "kind": "navigation"}


def picture(place, size=1000, mime="image/png", **columns):
    return url(place, mime=mime, size=size, **columns)


RESOURCES = [
    page("a.pt/", "home", year=2001, stated_date=stated(1999)),
    page("www.a.pt/", "home", year=2005),
    page("b.pt/", "b"),
    page("b.pt/gone", "news", year=1995, soft_404=True, has_forms=True),
    page("b.pt/news", "news"),
    page("b.pt/zine", "news", stated_date=stated(2010)),
    page("lost.pt/x", "lost", soft_404=True),
    picture("a.pt/logo.png?v=2"),
    picture("b.pt/img/logo.png"),
    picture("b.pt/other.png"),
    picture("b.pt/large/logo.png", 1001),
]


@pytest.fixture(scope="module")
def census(tmp_path_factory):
    links = [link("b.pt/", "www.a.pt/"), link("a.pt/", "a.pt/logo.png?v=2")]
    with Census(write_snapshot(tmp_path_factory.mktemp("once") / "snapshot", RESOURCES, links=links)) as census:
        yield census


def counts(census, metric):
    return {row["label"]: row["count"] for row in census.rows(metric)}


def rows(census, statement):
    return {tuple(row.values()) for row in census.sql(statement).to_dict("records")}


def test_each_resource_has_one_verdict_and_a_variant_stands_for_no_copy(census):
    assert len(census.table("verdicts")) == len(RESOURCES)
    assert rows(census, "SELECT url[8:], verdict, reason, counted_as[8:] FROM verdicts WHERE verdict <> 'unique'") == {
        ("www.a.pt/", "copy", "same_digest", "a.pt/"),
        ("b.pt/gone", "variant", "soft_404", None),
        ("b.pt/news", "copy", "same_digest", "b.pt/zine"),
        ("lost.pt/x", "variant", "soft_404", None),
        ("b.pt/img/logo.png", "copy", "same_headers", "a.pt/logo.png?v=2"),
    }


def test_the_summary_leaves_variants_out_and_shows_them_beside_the_totals(census):
    summary = json.loads(summary_json(census))
    totals = {"resources": 11, "unique_resources": 6, "html_pages": 3, "bytes": 3301, "sites": 4, "distinct_sites": 3}
    assert totals.items() <= summary["totals"].items()
    assert (summary["copies"], summary["variants"]) == ({"same_digest": 2, "same_headers": 1}, {"soft_404": 2})
    assert [bound["count"] for bound in summary["unique_bounds"].values()] == [5, 6, 7]
    assert summary["html_features"]["forms"] == 0
    assert "pages_without_evidence" not in summary


def test_a_stated_date_counts_only_without_a_valid_last_modified(census):
    summary = json.loads(summary_json(census))
    assert {year: each["count"] for year, each in summary["by_year"].items()} == {"2001": 1, "2010": 1, "undated": 4}
    assert summary["date_sources"] == {"last_modified": 1, "stated": 1, "undated": 4}


def test_beside_2001_each_body_counts_once_and_only_last_modified_dates_it(census):
    totals = {row["label"]: row["now"] for row in census.rows("beside_2001_totals")}
    assert (totals["unique_resources"], totals["html_pages"], totals["bytes"]) == (7, 4, 3401)
    ages = {row["label"]: row["now"] for row in census.rows("beside_2001_ages") if row["now"]}
    assert ages == {"0": 1 / 7, "5": 1 / 7, "undated": 5 / 7}
    assert next(row["now"] for row in census.rows("beside_2001_features") if row["label"] == "forms") == 1 / 4


def test_a_site_of_variants_alone_keeps_its_row_and_the_most_linked_name_is_the_original(census):
    assert rows(census, "SELECT host, resources, variants, pages, bytes, alias_of FROM site_profiles") == {
        ("a.pt", 2, 0, 1, 1100, "www.a.pt"),
        ("www.a.pt", 1, 0, 1, 100, None),
        ("b.pt", 7, 1, 2, 3201, None),
        ("lost.pt", 1, 1, 0, 0, None),
    }


SVG, ICON = {"mime": "image/svg+xml"}, {"mime": "image/x-icon"}
GRIDS = [picture(f"a.pt/{year}/grid.nc", mime="application/x-netcdf", year=year) for year in range(2001, 2005)]
THUMBS = [picture(f"z.pt/{size}/thumb.png", size) for size in range(1001, 1020)]


@pytest.mark.parametrize(
    ("first", "second", "others", "is_copy"),
    [
        (picture("a.pt/1/thumb.png"), picture("a.pt/2/thumb.png"), [], True),
        (picture("a.pt/1/thumb.png"), picture("a.pt/2/thumb.png"), THUMBS, False),
        (picture("a.pt/thumb.png", year=2001), picture("b.pt/thumb.png", year=2001), THUMBS, True),
        (picture("a.pt/a.png"), picture("a.pt/b.png"), [], False),
        (picture("a.pt/get?id=1"), picture("a.pt/get?id=2"), [], False),
        (picture("a.pt/favicon.ico", **ICON), picture("b.pt/favicon.ico", **ICON), [], False),
        (picture("a.pt/favicon.ico", **ICON), picture("www.a.pt/favicon.ico", **ICON), [], True),
        (picture("a.pt/dark/x.svg", **SVG), picture("a.pt/light/x.svg", **SVG), [], False),
        (picture("a.pt/dark/x.svg", **SVG), picture("b.pt/dark/x.svg", **SVG), [], True),
        (
            picture("a.pt/en/icons/x.svg", **SVG),
            picture("a.pt/pt/icons/x.svg", **SVG),
            [picture("a.pt/en/map.png"), picture("a.pt/pt/map.png")],
            True,
        ),
        (GRIDS[0], GRIDS[1], [], True),
        (GRIDS[0], GRIDS[1], GRIDS[2:], False),
        (picture("a.pt/live.png", None), picture("b.pt/live.png", None), [], False),
        (picture("a.pt/live.png", None), picture("a.pt/live.png?v=2", None), [], True),
    ],
)
def test_a_file_that_was_not_read_is_a_copy_only_on_good_evidence(tmp_path, first, second, others, is_copy):
    with Census(write_snapshot(tmp_path / "s", [first, second, *others])) as census:
        assert ((second["url"], first["url"]) in rows(census, "SELECT url, copy_of FROM copies")) == is_copy


def test_links_leave_out_variants_and_a_site_keeps_its_own_names(tmp_path):
    resources = [
        *(page(place, place) for place in ("www.a.pt/", "www.a.pt/1", "www.a.pt/deep", "a.pt/", "b.pt/")),
        page("www.a.pt/?print", "print", view_kind="tool"),
        url("www.a.pt/old", "redirect", redirect_to="http://a.pt/"),
        url("www.a.pt/lost", "http_error", status=404),
        url("www.a.pt/cart", "skipped"),
        url("www.a.pt/check", "blocked", status=404),
    ]
    targets = {
        "www.a.pt/": ["www.a.pt/1", "www.a.pt/?print", "www.a.pt/old", "www.a.pt/lost", "b.pt/"],
        "www.a.pt/1": ["www.a.pt/lost", "www.a.pt/cart", "www.a.pt/check"],
        "www.a.pt/?print": ["www.a.pt/deep", "www.a.pt/lost", "b.pt/"],
    }
    links = [link(source, target) for source in targets for target in targets[source]]
    with Census(write_snapshot(tmp_path / "s", resources, links=links)) as census:
        assert counts(census, "link_states") == {"working": 4, "broken": 2, "unchecked": 2}
        assert counts(census, "link_locality") == {"internal": 7, "external": 1}
        assert counts(census, "independent_pages")["cut_off"] == 0
        assert json.loads(summary_json(census))["broken_links"] == {"references": 2, "targets": 1}


def test_a_site_with_two_names_has_its_broken_links_once_and_a_denial_is_a_limit(tmp_path):
    names = ("a.pt", "www.a.pt")
    resources = [page(f"{name}/", "home") for name in names]
    resources += [url(f"{name}/lost", "http_error", status=404) for name in names]
    resources.append(url("a.pt/agenda", "skipped", reason="denied"))
    links = [link(f"{name}/", f"{name}/lost") for name in names]
    with Census(write_snapshot(tmp_path / "s", resources, links=links)) as census:
        assert json.loads(summary_json(census))["broken_links"] == {"references": 1, "targets": 1}
        assert rows(census, "SELECT host FROM site_profiles WHERE limited") == {("a.pt",)}
        assert census.metric("totals")["limited_hosts"].tolist() == [1]


def test_a_page_counts_once_through_every_door(tmp_path):
    said = {"title": "Pão", "words": 50, "text_digest": "text", "text_fingerprint": "0" * 16}
    bodies = {"a.pt/": "one", "a.pt/?s=1": "two", "www.a.pt/?s=1": "two", "a.pt/?s=2": "three", "www.a.pt/?s=2": "four"}
    with Census(write_snapshot(tmp_path / "s", [page(*each, **said) for each in bodies.items()])) as census:
        assert rows(census, "SELECT coalesce(counted_as, url) FROM verdicts") == {("http://a.pt/",)}


@pytest.mark.slow
def test_trends_name_a_census_that_could_not_tell_variants(tmp_path):
    def snapshot(words):
        return write_snapshot(tmp_path / str(words), [page("a.pt/", "home", text_fingerprint="0" * 16, words=words)])

    with Census(snapshot(None)) as older:
        earlier = series.point(MANIFEST | {"name": "before", "started_at": 1}, series.figures(older))
    assert "may be no real loss: before." in write_report(snapshot(12), tmp_path, earlier=[earlier]).read_text()


@pytest.mark.slow
@pytest.mark.parametrize(("words", "is_older"), [(None, True), (12, False)])
def test_a_census_without_the_evidence_of_variants_says_so(tmp_path, words, is_older):
    snapshot = write_snapshot(tmp_path / "s", [page("a.pt/", "home", text_fingerprint="0" * 16, words=words)])
    write_report(snapshot, tmp_path)
    assert ('id="notice-older"' in (tmp_path / "index.html").read_text()) == is_older
    assert json.loads((tmp_path / "summary.json").read_text()).get("pages_without_evidence", 0) == is_older
