"""The demo's report as a reader meets it: by an old link, in Portuguese, on a phone and on paper."""

import re
import shutil
import tomllib
from importlib.resources import files
from pathlib import Path
from unicodedata import normalize

import pytest
from parsel import Selector
from pypdf import PdfReader

from netcensus.analysis import series, survey
from netcensus.analysis.census import Census
from netcensus.analysis.language import Language
from netcensus.analysis.report import write_report
from tests.support import commands
from tests.support.browser import accessibility_faults, chromium_path, open_browser, open_page

pytestmark = pytest.mark.slow

PUBLISHED = tomllib.loads(Path(__file__).with_name("published_links.toml").read_text())
OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
# Of each table that scrolls: whether it says so, and the cells that its edge cuts.
SCROLLING = """() => [...document.querySelectorAll('.scrolls, .site-table')]
    .filter(box => box.scrollWidth > box.clientWidth + 1)
    .map(box => {
        const edge = box.getBoundingClientRect().right, spans = cell => cell.getBoundingClientRect();
        return {
            figure: box.closest('figure').id,
            says: parseFloat(getComputedStyle(box, '::before').height) > 0,
            cut: [...box.querySelectorAll('td')].some(td => spans(td).left < edge - 2 && spans(td).right > edge + 2),
        };
    })"""


@pytest.fixture(scope="module")
def portuguese(demo_census, tmp_path_factory):
    """With the census itself as an earlier one, so that there are trends."""
    with Census(demo_census.snapshot) as census:
        earlier = series.point(census.manifest, series.figures(census))
    earlier |= survey.trend_figures(demo_census.snapshot.parent)
    return write_report(demo_census.snapshot, tmp_path_factory.mktemp("pt"), "pt", earlier=[earlier])


@pytest.fixture(scope="module")
def browser():
    with open_browser() as opened:
        yield opened


def test_links_that_were_published_still_lead_somewhere(portuguese):
    anchors = Selector(portuguese.read_text("utf-8")).css("::attr(id)").getall()
    assert len(anchors) == len(set(anchors))
    assert set(PUBLISHED["demo"]["anchors"]) - set(anchors) == set()
    assert set(PUBLISHED["demo"]["tables"]) - {path.stem for path in portuguese.parent.glob("data/*.csv")} == set()


def test_what_the_demo_does_not_show_keeps_its_name():
    """A figure's anchor is the key of its texts."""
    texts = Language("en").texts
    assert [anchor for anchor in PUBLISHED["other"]["anchors"] if f"{anchor}.title" not in texts] == []
    templates = "".join(
        path.read_text("utf-8") for path in Path(files("netcensus.analysis")).glob("templates/*/*.html")
    )
    assert [table for table in PUBLISHED["other"]["tables"] if f'"{table}"' not in templates] == []


def test_it_is_in_parts_and_opens_with_what_a_reader_asks(portuguese):
    document = Selector(portuguese.read_text("utf-8"))
    parts = {part.attrib["id"]: part.css(".chapter::attr(id)").getall() for part in document.css(".book-part")}
    assert list(parts) == ["part-extent", "part-built", "part-says", "part-time", "part-counted"]
    assert parts["part-extent"][0] == "use" and "progress" in parts["part-counted"]
    first = [name.removeprefix("finding-") for name in document.css(".answers li::attr(id)").getall()[:5]]
    assert first == ["domains_in_use", "valid_https", "content_management", "language", "missing_alt_text"]


def test_no_raw_label_shows_through_in_portuguese(portuguese):
    shown = " ".join(Selector(portuguese.read_text("utf-8")).css("body ::text").getall())
    assert not re.findall(r"\b(?:names|zone|sweep):\S+|«(?:topics|culture|travel|sport|food|health)»", shown)
    for words in ("a lista names.txt", "o varrimento de endereços", "Desporto", "Esta web foi gerada"):
        assert words in shown
    assert "This web was generated" not in shown


def test_the_last_column_of_each_chart_of_years_has_its_label(portuguese):
    document = Selector(portuguese.read_text("utf-8"))
    for anchor in ("age.years", "age.types", "age.volume", "age.type_volume", "age.subtypes"):
        chart = document.css(f"[id='{anchor}'] .columns")
        assert chart.css("text::text").getall()[-1] == chart.css("title::text").getall()[-1][:4]


def test_a_link_to_a_folded_figure_opens_it(portuguese, browser):
    with open_page(portuguese, browser=browser) as page:
        figure = page.locator("[id='web.volume']")
        assert not figure.is_visible()
        page.evaluate("location.hash = 'web.volume'")
        figure.wait_for(state="visible")


@pytest.mark.parametrize("name", ["index.html", "methods.html"])
def test_axe_finds_no_fault(portuguese, browser, name):
    with open_page(portuguese.with_name(name), browser=browser) as page:
        page.evaluate("document.querySelectorAll('.folded').forEach(each => each.open = true)")
        assert accessibility_faults(page) == {}


@pytest.mark.parametrize("width", [320, 700, 920])
def test_nothing_but_a_table_scrolls_sideways_and_that_says_so(demo_census, portuguese, browser, width):
    for path in (portuguese.with_name("methods.html"), demo_census.report / "index.html", portuguese):
        with open_page(path, width, browser=browser) as page:
            page.evaluate(OPEN_ALL)
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            assert page.evaluate("document.documentElement.scrollWidth") == width
            scrolling = page.evaluate(SCROLLING)
        assert [each for each in scrolling if not each["says"] or (each["cut"] and width == 320)] == []
    assert scrolling


@pytest.fixture(scope="module")
def printed(demo_census, tmp_path_factory):
    folder = tmp_path_factory.mktemp("printed")
    workspace = shutil.copytree(demo_census.workspace, folder / "workspace")
    settings = [f"CENSUS_CHROMIUM={chromium_path()}", "CENSUS_NOTE=Provisório.", "CENSUS_DELAY=9"]
    options = ["--workspace", workspace, "--out", folder, "--lang", "pt", "--pdf"]
    result = commands.run("netcensus", "report", *options, *(part for each in settings for part in ("-s", each)))
    pages = [
        " ".join(normalize("NFKC", page.extract_text()).split()) for page in PdfReader(folder / "report.pdf").pages
    ]
    return result, Selector((folder / "index.html").read_text("utf-8")), pages


def test_a_note_given_to_the_report_is_shown_and_other_settings_are_named(printed):
    result, document, _ = printed
    assert document.css("#notice-note::text").get().strip() == "Provisório."
    assert "Ignoring CENSUS_DELAY:" in result.stderr


def test_the_contents_of_the_pdf_give_the_page_where_each_chapter_and_its_first_figure_begin(printed):
    _, document, pages = printed
    squeezed = [page.replace(" ", "") for page in pages]
    for number, title in enumerate(document.css(".chapter > h2::text").getall(), 1):
        title = title.replace(" ", "")
        (begins,) = (n for n, page in enumerate(squeezed, 1) if f"CAPÍTULO{number}{title}" in page)
        assert f"{number}{title}{begins}" in squeezed[1]
        assert f"FIGURA{number}.1" in squeezed[begins - 1] or title == "Método"


def test_the_pdf_has_no_blank_page_and_ends_whole_after_the_methods(printed):
    _, _, pages = printed
    assert min(map(len, pages)) > 300
    assert "O que uma recolha não vê" in " ".join(pages[-4:])
    assert pages[-1].removesuffix(str(len(pages))).strip().endswith("estão em summary.json.")
