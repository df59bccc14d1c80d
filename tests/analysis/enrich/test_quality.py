"""The quality score, and how it and the faults reach the report and the site."""

import pytest

from netcensus.analysis import sql
from netcensus.analysis.census import Census
from netcensus.analysis.enrich.analyses.spelling import Spelling
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.support import enriched_snapshot
from tests.support.sites import prepare

TEXT = "A biblioteca municipal está aberta todos os dias, e os leitores podem levar para casa os livros que quiserem. "
SOUND = f'<!DOCTYPE html><html lang="pt"><meta charset="utf-8"><title>Livros</title><p>{TEXT * 3}'
SLOPPY = SOUND.replace('"pt"', '"en"') + "</div><img src=a>"


class SpellingOfOneSite(Spelling):
    """It needs no dictionary, and knows none of that site's words."""

    def missing(self):
        return None

    def read(self, page):
        if page.host == "mixed.pt":
            yield "page_spelling", {"url": page.url, "host": page.host, "language": "pt", "words": 100, "errors": 100}


def site(host, *bodies, probability=1.0):
    home = page_of(bodies[0], f"http://{host}/")
    return [home, *(page_of(body, f"http://{host}/{n}", probability=probability) for n, body in enumerate(bodies[1:]))]


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    pages = [
        *site("many.pt", *[SOUND] * 18),
        *site("few.pt", *[SOUND] * 6),
        *site("lucky.pt", SOUND, SOUND),
        *site("mixed.pt", SLOPPY, *[SOUND] * 4, SLOPPY, probability=0.5),
        *site("files.pt", "%PDF-1.4"),
    ]
    gone = {"url": "http://mixed.pt/gone", "host": "mixed.pt", "stratum": "surface", "outcome": "http_error"}
    targets = [*(f"http://mixed.pt/{n}" for n in range(4)), gone["url"], "http://abroad.example/"]
    links = [{"source": "http://mixed.pt/", "target": target, "kind": "navigation"} for target in targets]
    analyses = ["html", "language", SpellingOfOneSite]
    return enriched_snapshot(tmp_path_factory.mktemp("q"), pages, analyses, [gone | {"status": 404}], links=links)


@pytest.fixture(scope="module")
def census(snapshot):
    with Census(snapshot) as census:
        yield census


@pytest.fixture(scope="module")
def client(snapshot):
    return create_app(SiteDatabase(prepare(snapshot))).test_client()


def test_more_evidence_ranks_higher_and_a_missing_part_is_not_zero(census):
    rows = census.rows("top_sites_by_quality")
    assert [(row["label"], row["quality_score"]) for row in rows[:2]] == [("many.pt", 95), ("few.pt", 87.5)]
    assert rows[0]["quality_links_share"] is None
    assert (rows[0]["ranked"], rows[0]["checked"]) == (3, 5)


def test_the_parts_weigh_each_page_by_those_it_stands_for(census):
    row = census.rows("top_sites_by_quality")[2]
    parts = [row[f"quality_{part}_share"] for part in ("markup", "complete", "consistent", "language", "links")]
    assert parts == pytest.approx([8 / 11, 8 / 11, 1, 8 / 11, 0.8], abs=1e-6)
    assert row["quality_score"] == round(100 * (6 * sum(parts) / 5 + 1) / 8, 1)  # Unknown words cost nothing.


def test_faults_are_estimated_over_all_checked_pages(census):
    rows = census.rows("html_faults")
    assert {row["label"]: row["count"] for row in rows} == {"stray_tag": 3, "no_alt": 3, "wrong_type": 1}
    assert {row["denominator"] for row in rows} == {38}
    assert {row["label"]: row["count"] for row in census.rows("html_error_counts")} == {"0": 34, "1": 3}
    assert census.rows("html_fault_families")[0]["count"] == 34


def test_no_other_metric_or_table_depends_on_the_score():
    statements = sql.statements("queries") | sql.statements("views")
    behind = {name: sql.views_behind(sql.relations(statement)) for name, statement in statements.items()}
    assert [name for name, views in behind.items() if "site_quality_profiles" in views] == ["top_sites_by_quality"]


@pytest.mark.slow
def test_the_report_and_the_site_show_it(client):
    assert 'First is <a href="/en/site/many.pt"><bdi>many.pt</bdi></a>, with 95 out of 100' in client.get("/en/").text
    assert "Etiqueta ou texto fora do lugar" in client.get("/pt/").text
    listing = client.get("/en/sites?sort=quality_score").text.partition("<table")[2]
    assert listing.index("many.pt") < listing.index("mixed.pt") < listing.index("lucky.pt")
    assert "Sound syntax" in listing
    assert "Image without alternative text" in client.get("/en/site/mixed.pt").text
    assert "Não tem pontuação" in client.get("/pt/site/lucky.pt").text


@pytest.mark.slow
def test_without_the_analysis_nothing_of_it_is_shown(tmp_path):
    client = create_app(SiteDatabase(prepare(enriched_snapshot(tmp_path, site("a.pt", SOUND), [])))).test_client()
    for path in ("/en/", "/en/sites", "/en/sites.csv", "/en/site/a.pt"):
        answer = client.get(path)
        assert answer.status_code == 200
        assert not any(sign in answer.text for sign in ("quality_", 'id="quality'))
