"""Every figure's query, run as the manual says, gives the figure's CSV."""

import csv
import io
import runpy
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import duckdb
import pytest
from parsel import Selector

from netcensus.analysis import sql
from netcensus.analysis.changes.pair import NEEDS
from netcensus.analysis.report import write_report
from netcensus.files.spreadsheet import as_text
from netcensus.rules.contacts import hide_contacts
from netcensus.tables import EXTRA_TABLES
from tests.analysis.snapshots import HOSTS, RESOURCES, write_snapshot
from tests.analysis.test_rendered import snapshot_in
from tests.analysis.test_sample_report import fact
from tests.analysis.test_survey import NO_CRAWL, SURVEY
from tests.support.demo_census import demo_again

pytestmark = pytest.mark.slow

# For the tables of the crawls that the demo does not make: a value of each type, and some more particular ones.
BY_TYPE = {"text": "x", "integer": 1, "real": 0.5, "boolean": False, "texts": [], "date": None, "time": None}
BY_NAME = {
    "url": "http://a.pt/",
    "host": "a.pt",
    "domain": "a.pt",
    "outcome": "ok",
    "stratum": "focused",
    "verdict": "accepted",
    "kinds": ["tax"],
    "walked_on": "2001-07-20",
    "ended": "budget",
}
OF_THE_DEMO = ("domains", "domain_technologies", "domain_groups", "outside_counts", "outside_names")


def rows_of(table):
    row = {name: BY_NAME.get(name, BY_TYPE[kind]) for name, kind, _ in EXTRA_TABLES[table]}
    return [row, row | {"submissions": 2, "new_resources": 2}] if table == "hidden_growth" else [row]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """By name, each page's folder and the folder to run its queries in."""
    demo, own = demo_again(tmp_path_factory), tmp_path_factory.mktemp("queries")
    first, second = sorted(demo.glob("workspace/censuses/demo-*"))
    (own / "earlier").symlink_to(first / "snapshot")
    (own / "later").symlink_to(second / "snapshot")
    extra = {table: rows_of(table) for table in EXTRA_TABLES if table not in OF_THE_DEMO}
    hosts = [host | {"sample_stratum": 1} for host in HOSTS]
    modes = write_snapshot(own / "modes", RESOURCES, HOSTS, extra=extra)
    sample = write_snapshot(own / "sample", RESOURCES, hosts, sample=fact((40, 4)))
    survey = write_snapshot(own / "survey", extra=SURVEY, **NO_CRAWL)
    rendered = snapshot_in(own)
    return {
        "demo": (demo / "report", second / "snapshot"),
        "comparison": (demo / "changes", own),
        "modes": (write_report(modes, own / "modes-report").parent, modes),
        "sample": (write_report(sample, own / "sample-report").parent, sample),
        "survey": (write_report(survey, own / "survey-report").parent, survey),
        "rendered": (write_report(rendered, own / "rendered-report").parent, rendered),
    }


def document(out):
    return Selector((out / "index.html").read_text("utf-8"))


def table(out, name):
    return list(csv.reader(io.StringIO((out / f"data/{name}.csv").read_bytes().decode("utf-8-sig"), newline="")))


def result(query):
    """As a CSV has it, with contacts hidden and no cell a formula."""
    with duckdb.connect(config={"threads": 1}) as database:
        found = database.sql(query.read_text("utf-8")).to_arrow_table()
    cells = ([as_text(hide_contacts(cell)) for cell in row.values()] for row in found.to_pylist())
    return [found.column_names, *(["" if cell is None else str(cell) for cell in row] for row in cells)]


@pytest.mark.parametrize("name", ["demo", "comparison", "modes", "sample", "survey", "rendered"])
def test_each_query_gives_its_figures_table(published, name, monkeypatch, capsysbinary):
    out, folder = published[name]
    figures = document(out).css("figure")
    assert figures
    for figure in figures:
        data, query = (out / link for link in figure.css(".sources a::attr(href)").getall())
        assert data.stem == query.stem and data.is_file() and query.is_file(), figure.attrib["id"]
    assert {path.stem for path in out.glob("data/*")} == {path.stem for path in out.glob("queries/*")}

    monkeypatch.chdir(folder)
    for program in out.glob("queries/*.py"):
        runpy.run_path(program)
        assert capsysbinary.readouterr().out == (out / f"data/{program.stem}.csv").read_bytes(), program.name
    # The small reports are for the tables that the demo has no rows for.
    demo = published["demo"][0]
    had = {
        path.stem for path in demo.glob("data/*") if table(demo, path.stem)[1:] and name not in ("demo", "comparison")
    }
    queries = [path for path in sorted(out.glob("queries/*.sql")) if path.stem not in had]
    with ThreadPoolExecutor(2) as pool:
        results = dict(zip((path.stem for path in queries), pool.map(result, queries), strict=True))
    assert results == {path.stem: table(out, path.stem) for path in queries}


def test_those_pages_have_every_chapter_and_every_query(published):
    comparison = published["comparison"][0]
    reports = [out for out, _ in published.values() if out != comparison]
    chapters = {path.stem.partition("-")[2] for path in (files("netcensus.analysis") / "templates/chapters").iterdir()}
    assert chapters - {name for out in reports for name in document(out).css("::attr(id)").getall()} == set()
    queries = {path.stem for out in reports for path in out.glob("queries/*")}
    assert sql.statements("queries").keys() - queries == {"stale_analyses"}  # It is for a notice, and no figure.
    assert {path.stem for path in comparison.glob("queries/*")} == NEEDS.keys()
