"""Search and frequent words, from pages to the API, the site and the report."""

import json
import re
import sqlite3
import unicodedata
from contextlib import closing, nullcontext, suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from netcensus.analysis.census import Census
from netcensus.analysis.search import index as index_module
from netcensus.analysis.search import layout
from netcensus.analysis.search.building import build
from netcensus.analysis.search.folding import folded_words, index_text, tidy
from netcensus.analysis.search.index import Index, SearchError
from netcensus.analysis.search.query import phrases_of
from netcensus.analysis.search.snippets import highlighted, plain, snippet
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.analysis.site.templating import SCRIPT
from netcensus.cli import app
from netcensus.cli import search as command
from netcensus.storage.workspace import Workspace
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.support import enriched, enriched_snapshot
from tests.support.sites import prepare

PT = "<p>Esta é uma das que nós temos para {} e que também não foi muito para eles, mas já está aqui com ela.</p>"
EN = "<p>This is one of those that we have had for {} and it has not been there with them since then.</p>"
SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def page(address, words, title="", body=PT, head="", **more):
    return page_of(f"<title>{title}</title>{head}{body.replace('{}', words)}", f"http://{address}", **more)


PAGES = [
    page("a.pt/", "coração e vinho verde", "Adega"),
    page("a.pt/nfd", unicodedata.normalize("NFD", "AÇORES e verde vinho e guarda-chu\xadva")),
    page("www.b.pt/", "vinho and Straße 東京都", body=EN),
    page("a.pt/body", "sardinha e sardinha", "Peixe"),
    page("a.pt/title", "peixe e sal", "Sardinha"),
    page("a.pt/lonely", "farol azul"),
    page("a.pt/well-linked", "farol roxo"),
    page("a.pt/same", "espelho"),
    page("a.pt/same-again", "espelho"),
    page("mirror.pt/same", "espelho"),
    page("a.pt/meta", "segredo", head="<META NAME=Robots content='follow,NOINDEX'>"),
    page("a.pt/header", "segredo", headers={"x-robots-tag": "none"}),
    page("a.pt/others", "segredo", headers={"x-robots-tag": "otherbot: noindex"}),
    page("a.pt/soft", "segredo falso"),
    page("a.pt/quiet", "discreto", head="<meta name=robots content='nosnippet, max-image-preview: none'>"),
    page("a.pt/c?email=rui@example.org", "contacto anabela@example.org ou 912 345 678", "Ligue 213456789"),
    page("a.pt/odd", "estranho &lt;script&gt; \x1b[2J \u202e", "&lt;img src=x&gt; estranho"),
    *(page(f"big.pt/{number}", f"promoção {number}", head="<ul><li>Carrinho</ul>") for number in range(25)),
]


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    links = [{"source": "http://www.b.pt/", "target": "http://a.pt/well-linked", "kind": "navigation"}]
    resources = [{"url": "http://a.pt/soft", "soft_404": True}]
    return enriched_snapshot(tmp_path_factory.mktemp("words"), PAGES, ["words"], links=links, resources=resources)


@pytest.fixture(scope="module")
def census(snapshot):
    with Census(snapshot) as census:
        yield census


@pytest.fixture(scope="module")
def client(snapshot):
    return create_app(SiteDatabase(prepare(snapshot))).test_client()


def found(census, words, **options):
    return [url.removeprefix("http://") for url in census.search(words, **options)["url"]]


@pytest.mark.parametrize(
    ("words", "options", "expected"),
    [
        ("CORACAO", {}, ["a.pt/"]),
        (unicodedata.normalize("NFD", "coração"), {}, ["a.pt/"]),
        ("açores guarda-chuva", {}, ["a.pt/nfd"]),
        ("strasse,東京", {}, ["www.b.pt/"]),
        ("京東", {}, []),
        ('"vinho verde"', {}, ["a.pt/"]),
        ("«verde vinho", {}, ["a.pt/nfd"]),
        ("(adega*) ^vinho: -", {}, ["a.pt/"]),
        ("adega OR farol", {}, []),
        ("vinho", {"language": "EN-gb"}, ["www.b.pt/"]),
        ("vinho", {"site": "https://B.pt/x"}, ["www.b.pt/"]),
        ("sardinha", {}, ["a.pt/title", "a.pt/body"]),
        ("peixe", {"limit": 1}, ["a.pt/body"]),
        ("farol", {}, ["a.pt/well-linked", "a.pt/lonely"]),
        ("espelho", {}, ["a.pt/same"]),
        ("espelho", {"site": "pt"}, ["a.pt/same"]),
        ("espelho", {"site": "mirror.pt"}, ["mirror.pt/same"]),
        ("segredo", {}, ["a.pt/others"]),
        *((words, {}, []) for words in ("anabela", "912 345 678", "213456789", "hidden", "copy")),
    ],
)
def test_what_a_search_finds(census, words, options, expected):
    assert found(census, words, **options) == expected


def test_a_hit_counts_its_copies_and_obeys_nosnippet(census):
    assert list(census.search("espelho")["copies"]) == [2]
    assert list(census.search("discreto")["snippet"]) == [""]


def test_a_common_word_ranks_only_the_best_linked(snapshot, monkeypatch):
    monkeypatch.setattr(index_module, "MOST_RANKED", 1)
    results = Index.beside(snapshot).search("temos")
    assert (results.capped, [hit.url for hit in results.hits]) == (True, ["http://a.pt/well-linked"])


@SEEDED
@given(st.text() | st.text("\"'*^:(){}-+ \0aNEARND_½™ͅ\u0301\ud800"))
def test_anything_typed_is_safe(snapshot, typed):
    try:
        Index.beside(snapshot).search(f"vinho {typed}", site=typed, language=typed)
    except SearchError as error:
        assert error.problem == "many_words"


@SEEDED
@given(st.text())
def test_words_are_the_same_composed_or_not_and_highlighting_loses_nothing(text):
    assert folded_words(tidy(unicodedata.normalize("NFD", text))) == folded_words(tidy(text))
    assert plain(highlighted(text, phrases_of(text))) == text


@SEEDED
@given(st.lists(st.text(max_size=8) | st.sampled_from([" ", "_", "Ab-1", "x" * 40, "ção", "日本"])).map("".join))
def test_the_index_holds_the_words_that_a_query_would_ask_for(text):
    with closing(sqlite3.connect(":memory:")) as index:
        index.executescript(f"{layout.SCHEMA} CREATE VIRTUAL TABLE held USING fts5vocab(words, instance)")
        index.execute("INSERT INTO words (rowid, text) VALUES (1, ?)", [index_text(tidy(text))])
        held = [word for (word,) in index.execute("SELECT term FROM held ORDER BY offset")]
    assert held == folded_words(tidy(text))


def test_a_snippet_is_where_the_words_meet():
    text = "vinho " + "nada " * 200 + "um Vinho VERDE e pão " + "nada " * 200
    pieces = snippet(text, phrases_of('"vinho verde" pao'))
    assert [piece.text for piece in pieces if piece.matched] == ["Vinho VERDE", "pão"]
    assert len(plain(pieces)) < 260


def stored(count):
    same = {"host": "a.pt", "language": "pt", "title": "", "links_in": 0, "links": 0, "copies": 0, "quotable": True}
    for n in range(count):
        yield same | {"id": n, "original": n, "url": f"http://a.pt/{n}", "is_copy": False, "text": "a b " * 200}


def test_an_interrupted_build_leaves_the_index_as_it_was(tmp_path):
    def interrupted():
        yield from stored(5)
        raise KeyboardInterrupt

    index = Index.of(tmp_path)
    build(index.path, stored(3))
    with suppress(KeyboardInterrupt):
        build(index.path, interrupted())
    assert (index.search("a").total, list(tmp_path.iterdir())) == (3, [index.path])


def test_a_slow_search_is_stopped(tmp_path):
    build(tmp_path / "index", stored(3000))
    with pytest.raises(SearchError, match="too long"):
        Index(tmp_path / "index", seconds=0.02).search(f'"{"a b " * 16}"')


def test_a_missing_newer_or_damaged_index_says_what_to_do(tmp_path):
    index = Index.of(tmp_path)
    with pytest.raises(SearchError, match=r"no search index.*netcensus enrich"):
        index.search("a")
    build(index.path, stored(1))
    with closing(sqlite3.connect(index.path)) as file:
        file.execute("PRAGMA user_version = 2")
    with pytest.raises(SearchError, match="another version"):
        index.search("a")
    index.path.write_text("not a database")
    with pytest.raises(SearchError, match="damaged"):
        index.search("a")


def test_frequent_words_weigh_pages_by_chance_and_sites_alike(tmp_path):
    pages = [
        *(page(f"big.pt/{n}", f"promoção {n}", head=f"<nav>{'<a>Carrinho</a> ' * 9}</nav>") for n in range(9)),
        page("a.pt/", "Vinho"),
        page("a.pt/drawn", "queijo www.loja.pt", probability=0.25),
        page("b.pt/", "vinho", body=PT * 4 + EN.format("cheese")),
        page("c.pt/", "cheese", body=EN),
    ]
    with enriched(tmp_path, pages, ["words"]) as census:
        rows = census.rows("words_by_language")
        assert census.sql("FROM site_words WHERE host = 'a.pt'")["words"][0] == ["queijo", "vinho"]
    assert [(row["word"], row["count"], row["denominator"], round(row["site_mean_share"], 2)) for row in rows] == [
        ("vinho", 2, 15, 0.4),
        ("promoção", 9, 15, 0.33),
        ("queijo", 4, 15, 0.27),
        ("cheese", 1, 1, 1),
    ]


def test_an_empty_archive_can_be_searched(tmp_path):
    with enriched(tmp_path, [], ["words"]) as census:
        assert census.search("a").empty


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["en", "pt"])
def test_the_site_escapes_highlights_and_hides(client, lang):
    odd = client.get(f"/{lang}/search?q=estranho").text
    assert "&lt;img src=x&gt; <mark>estranho</mark>" in odd
    assert not re.search("<script|\x1b|\u202e", odd.replace(f"<script>{SCRIPT}</script>", ""))
    contact = client.get(f"/{lang}/search?q=contacto").text
    assert "<mark>contacto</mark> [hidden] ou [hidden]" in contact
    assert not re.search(r"example\.org|213456789", contact)
    assert f'href="/{lang}/search?q=promo%C3%A7%C3%A3o&amp;site=big.pt"' in client.get(f"/{lang}/site/big.pt").text
    assert 'id="words.frequent"' in client.get(f"/{lang}/").text


def test_the_command_prints_text_or_json_and_says_when_there_is_no_index(snapshot, tmp_path, monkeypatch):
    def run(folder, *arguments):
        opened = SimpleNamespace(folder=folder, workspace=Workspace(tmp_path))
        monkeypatch.setattr(command, "open_census", lambda *_: nullcontext(opened))
        return CliRunner().invoke(app, ["search", *arguments], color=True)

    text = run(snapshot.parent, "ESTRANHO").output
    assert "1. <img src=x> \x1b[1mestranho" in text
    assert "\x1b[2J" not in text
    answer = json.loads(run(snapshot.parent, "vinho", "verde", "--limit", "1", "--site", "a.pt", "--json").output)
    assert (answer["total"], len(answer["hits"]), answer["hits"][0]["host"]) == (2, 1, "a.pt")
    assert run(tmp_path, "vinho").exception.problem == "no_index"


@pytest.mark.slow
def test_paging_shows_each_hit_once(client):
    pages = [client.get(f"/en/search?q=promocao&page={number}").text for number in (1, 2, 3)]
    assert sorted(map(int, re.findall(r'href="http://big.pt/(\d+)"', "".join(pages)))) == list(range(25))
    statuses = {"": 200, "q=%22": 200, "q=a&page=9": 404, "q=a&page=x": 400, "q=a&sit=1": 400, f"q={'a-' * 40}": 400}
    assert {query: client.get(f"/en/search?{query}").status_code for query in statuses} == statuses
