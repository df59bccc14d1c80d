import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.analysis.census import Census
from netcensus.analysis.enrich.mirror_signs import signs_of
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.support import enriched, enriched_snapshot
from tests.analysis.snapshots import page, url
from tests.support.sites import prepare

EN = (
    "<p>This chapter explains how the program reads its files, and what you should do when one of them is missing. " * 3
)
PT = (
    "<p>Este capítulo explica como o programa lê os seus ficheiros, e o que deve fazer quando um deles não existe. " * 3
)
FILES = ["", "a.html", "b.html", "c.html", "lib/d.html", "lib/e.html"]


def canonical(root):
    return f'<link rel="Canonical" href="{root}@">'


def folder(place, html, link=None, files=FILES):
    """`@` stands for each page's own file."""
    return [
        page_of(html.replace("@", file), f"http://{place}{file}", link and {"link": link.replace("@", file)})
        for file in files
    ]


DOCS = "https://docs.python.org/3/"
MARK = "<!-- Mirrored from www.gnu.org/sed/@ by HTTrack Website Copier/3.x -->"
MIRRORS = {
    "py.a.pt/": (folder("py.a.pt/", canonical(DOCS) + EN), DOCS, "canonical language"),
    "b.pt/~rui/py/": (
        folder("b.pt/", PT) + folder("b.pt/~rui/py/", EN, f'</x.css>; rel=preload, <{DOCS}@>; rel="canonical"'),
        DOCS,
        "canonical language",
    ),
    "c.pt/3/": (folder("c.pt/", EN, files=[""]) + folder("c.pt/3/", canonical(DOCS) + EN), DOCS, "canonical language"),
    "d.pt/sed/": (folder("d.pt/", PT) + folder("d.pt/sed/", MARK + EN), "http://www.gnu.org/sed/", "mark language"),
    "e.pt/www.gnu.org/": (folder("e.pt/www.gnu.org/", EN), "https://www.gnu.org/", "name language"),
    "mirrors.f.pt/pub/gnu/": (folder("mirrors.f.pt/pub/gnu/", "<title>Index of /@</title>"), None, "name listings"),
    "g.pt/espelhos/py/": (folder("g.pt/espelhos/py/", canonical(DOCS) + PT), DOCS, "canonical name"),
    "h.pt/": (
        folder("h.pt/", EN + "This site is a mirror of sqlite.org."),
        "http://sqlite.org/",
        "statement language",
    ),
    "i.pt/mirror/postgres/": (
        folder("i.pt/mirror/postgres/", EN + '<a href="https://www.postgresql.org/about">About</a>'),
        "https://postgresql.org/",
        "name links language",
    ),
}
OTHERS = {
    "english.pt": folder("english.pt/", EN),
    "loja.pt": folder("loja.pt/", canonical("https://outronome.com/") + PT),
    "acme.pt": folder("acme.pt/", canonical("https://www.acmegroup.com/") + EN),
    "hotel.pt": folder("hotel.pt/", canonical("https://resorts.com/") + EN + "Faro, Portugal"),
    "theme.pt": folder("theme.pt/", '<link rel=canonical href="https://themes.com/demo/">' + EN),
    "built.pt": folder("built.pt/", canonical("https://rui.wixsite.com/") + EN),
    "national.pt": folder("national.pt/", canonical("https://www.up.pt/") + EN),
    "shop.pt": folder("shop.pt/mirrors/", EN + '<a href="https://designer.com/">Design</a>'),
    "vidro.pt": folder("vidro.pt/espelhos/", canonical("https://outronome.com/espelhos/") + PT),
    "blog.pt": folder("blog.pt/", EN) + folder("blog.pt/post/", canonical(DOCS) + EN, files=FILES[:2]),
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    pages = [page for group in [*(case[0] for case in MIRRORS.values()), *OTHERS.values()] for page in group]
    with enriched(tmp_path_factory.mktemp("mirrors"), pages, ["foreign_mirrors"]) as census:
        return {row["label"]: row for row in census.rows("largest_foreign_mirrors")}


@pytest.mark.parametrize("place", MIRRORS)
def test_a_mirror_is_found_with_its_original_and_evidence(found, place):
    _, original, evidence = MIRRORS[place]
    assert (found[place]["original"], found[place]["evidence"].split(";")) == (original, evidence.split())
    assert found[place]["count"] == len(FILES)


def test_nothing_else_is_taken_for_one(found):
    assert set(found) == set(MIRRORS)


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    """A mirror, its unarchived alias that stands for its pages, and near copies inside and outside it."""
    pages = folder("www.m.pt/py/", canonical("https://python.org/<b>/") + EN)
    resources = [
        *(page(f"{host}/py/{file}", f"body {file}") for host in ("m.pt", "www.m.pt") for file in FILES),
        *(page(f"m.pt/py/near{n}", f"in{n}", text_fingerprint="f" * 16) for n in range(2)),
        *(page(f"m.pt/own{n}", f"out{n}", text_fingerprint="0" * 16) for n in range(3)),
        url("m.pt/py/all.zip", size=5000),
        url("m.pt/python.zip", size=900),
    ]
    return enriched_snapshot(tmp_path_factory.mktemp("remains"), pages, ["near_copies", "foreign_mirrors"], resources)


@pytest.fixture(scope="module")
def census(snapshot):
    with Census(snapshot) as census:
        yield census


@pytest.mark.slow
def test_a_site_page_shows_its_own(snapshot):
    client = create_app(SiteDatabase(prepare(snapshot))).test_client()
    shown = client.get("/en/site/m.pt").text
    assert "Of the 11 unique pages counted for this site, 3 nearly repeat another" in shown
    assert "<bdi>python.org/%3Cb%3E/</bdi>" in shown
    assert 'id="copies-near"' not in client.get("/pt/site/www.m.pt").text


def test_what_remains_counts_nothing_twice(census):
    remains = {row["label"]: (row["count"], row["bytes"]) for row in census.rows("without_copies")}
    assert remains == {"all": (11, 7000), "near": (8, 6700), "mirrors": (3, 1200), "both": (1, 1000)}
    assert [(row["label"], row["count"]) for row in census.rows("near_copy_clusters")] == [
        ("http://m.pt/own0", 2),
        ("http://m.pt/py/near0", 1),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "sentence", "evidence"),
    [
        ("en", "at most 1 page remains", "the same pages as another mirror"),
        ("pt", "resta no máximo 1 página", "ligações canónicas"),
    ],
)
def test_the_chapter_tells_it(census, code, sentence, evidence):
    chapter = Pages(census, Language(code)).render("chapters/56-copies.html")
    assert sentence in chapter
    assert evidence in chapter


@pytest.mark.slow
@pytest.mark.parametrize(("analyses", "cuts"), [([], []), (["near_copies"], ["all", "near"])])
def test_an_analysis_that_did_not_run_gives_no_figure(tmp_path, analyses, cuts):
    with enriched(tmp_path, OTHERS["english.pt"], analyses) as census:
        assert [row["label"] for row in census.rows("without_copies")] == cuts
        assert bool(Pages(census, Language("en")).render("chapters/56-copies.html").strip()) == bool(cuts)


PIECES = st.lists(st.sampled_from([*"/.:@[]<>%?#; é\0", "http://", "gnu.org", "mirror", "index.html", "::1"])).map(
    "".join
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(PIECES)
def test_any_address_gives_signs_above_the_page(address):
    html = f'<link rel=canonical href="{address}"><!-- Mirrored from {address} -->Mirrored from {address}'
    for sign in signs_of(page_of(html, "http://a.pt/mirror/x/", {"link": f"<{address}>; rel=canonical"})):
        assert "/mirror/x/".startswith(sign.folder)
        assert sign.original is None or sign.original.startswith("http")
