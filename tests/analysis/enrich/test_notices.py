"""What the report and the site tell a reader about the results: sampled, stale, incomplete or absent."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from netcensus.analysis.census import Census
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.prose import EN, PT
from tests.analysis.enrich.support import enriched_snapshot
from tests.support.sites import prepare

pytestmark = pytest.mark.slow

PAGES = [page_of(PT, "http://a.pt/"), *(page_of(EN, f"http://a.pt/{n}", probability=0.5) for n in range(2))]
STALE = "The census has grown since these results were made."


def with_states(snapshot, *rows):
    path = snapshot / "enrichment.parquet"
    pq.write_table(pa.Table.from_pylist(list(rows), pq.read_schema(path)), path)


def chapter(snapshot, name="52-language"):
    with Census(snapshot) as census:
        return Pages(census, Language("en")).render(f"chapters/{name}.html")


def test_a_chapter_warns_of_its_own_analyses_alone(tmp_path):
    snapshot = enriched_snapshot(tmp_path, PAGES, ["language", "html"])
    with_states(
        snapshot,
        {"name": "language", "state": "done", "resources": 2, "pages": 3, "raised": 0},
        {"name": "html", "state": "done", "resources": 3, "pages": 3, "raised": 1},
        {"name": "words", "state": "failed"},
    )
    language, quality = chapter(snapshot), chapter(snapshot, "53-quality")
    assert (STALE in language, STALE in quality) == (True, False)
    assert "Of 3 unique pages read. They stand for about 5." in language
    assert "could not read 1 of 3 archived pages" in quality
    assert "“words” failed" in chapter(snapshot, "57-words")


def test_missing_dictionaries_are_told(tmp_path, monkeypatch):
    monkeypatch.setenv("DICPATH", str(tmp_path))
    snapshot = enriched_snapshot(tmp_path, PAGES, ["language", "spelling"])
    assert "no dictionary of Portuguese or English was installed" in chapter(snapshot)
    with_states(snapshot, {"name": "spelling", "state": "done"})
    assert "The words of pages in English were not looked up" in chapter(snapshot)


def test_a_site_has_its_sample_its_countries_and_its_warning(tmp_path):
    unread = {"url": "http://a.pt/x", "host": "a.pt", "stratum": "surface", "outcome": "ok", "mime": "text/html"}
    targets = ("http://b.es/1", "http://b.es/2", "http://c.es/", "http://d.com/", "http://a.pt/x")
    links = [{"source": "http://a.pt/", "target": target, "kind": "link"} for target in targets]
    counts = {"surface": {"ok": 4}}
    snapshot = enriched_snapshot(tmp_path, PAGES, ["language", "countries"], [unread], links=links, counts=counts)
    with_states(snapshot, {"name": "language", "state": "done", "resources": 3})
    site = create_app(SiteDatabase(prepare(snapshot))).test_client()
    page = site.get("/en/site/a.pt").text
    assert "From 3 of its 4 unique pages." in page
    assert "The country recognised most is Spain, for 66.7%" in page
    assert STALE in page
    assert "They are the home pages and 50.0% of the others" in site.get("/en/methods.html").text
