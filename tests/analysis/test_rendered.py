"""Pages loaded in a browser, in the report, the site, the export and the API."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parsel import Selector

from netcensus.analysis import open_census
from netcensus.analysis.census import Census
from netcensus.analysis.report import write_report
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.analysis.summary import summary_json
from netcensus.rules.opt_outs import parse_target
from netcensus.snapshot import extra_tables
from netcensus.snapshot.columnar import arrow_schema
from netcensus.snapshot.export import export
from netcensus.snapshot.withheld import Withheld
from netcensus.storage.workspace import Workspace
from tests.analysis.snapshots import page, write_snapshot
from tests.support.sites import prepare

# The rule for contacts would take its digits for a telephone number.
JPEG = "/9j/4AAQ/+351912345678/AAA=="
SHELLS = ("app.pt", "wrong.pt")  # To the plain crawl.
WITHHELD = Withheld(frozenset(parse_target(name).key for name in ("gone.pt", "www.left.com")))


def home(host, **columns):
    measures = dict.fromkeys(("missed_links", "missed_resources", "refused_requests", "cookies"), 0)
    measures |= {"plain_words": 100, "words": 100, "plain_links": 5, "links": 5, "plain_resources": 2, "resources": 2}
    measures |= {"requests": 3, "bytes": 1000, "needs_scripts": False, "has_accessibility_statement": False}
    measures |= {"third_parties": [], "accessibility_faults": [], "wcag_criteria": []}
    row = {"url": f"http://{host}/", "host": host, "is_home": True, "population": 8, "outcome": "ok"}
    return row | (measures if "outcome" not in columns else {}) | columns


PAGES = [
    home("app.pt", needs_scripts=True, cookies=2, third_parties=["cdn.com", "<b>.com"], wcag_criteria=["1.1.1"]),
    home("half.pt", needs_scripts=True, third_parties=["cdn.com", "left.com"], bytes=3_000_000),
    home("wrong.pt", words=200, links=6, missed_links=1, accessibility_faults=["region"]),
    home("town.pt", has_accessibility_statement=True, wcag_criteria=["1.1.1", "1.4.3"]),
    home("gone.pt", third_parties=["only-of-the-absent.com"]),
    home("framing.pt", third_parties=["gone.pt"]),
    home("slow.pt", outcome="timeout", reason="<i>", cookies=9),
    home("later.pt", outcome="pending"),
    home("town.pt", url="http://town.pt/ana@example.org", is_home=False, population=50, needs_scripts=True),
]
HOSTS = [row["host"] for row in PAGES[:8]]
ROUTE = {"stratum": "rendered", "crawl": "trial-rendered", "finished": True, "outcome": "ok", "mime": "text/html"}
EXTRA = {
    "rendered_pages": PAGES,
    "rendered_thumbnails": [
        *({"host": host, "jpeg": JPEG} for host in ("app.pt", "gone.pt", "framing.pt", "half.pt")),
        {"host": "town.pt", "jpeg": '/9j/" onerror="alert(1)'},
        {"host": "wrong.pt", "jpeg": "PHN2Zz4="},
    ],
    "stratum_resources": [
        *(ROUTE | {"host": "app.pt", "url": f"http://app.pt/#/{n}", "is_new": n > 0} for n in range(3)),
        ROUTE | {"host": "app.pt", "url": "http://app.pt/#/more", "outcome": "limit"},
        ROUTE | {"host": "gone.pt", "url": "http://gone.pt/#/", "is_new": True},
    ],
    "domain_groups": [
        {"domain": domain, "grouping": "sector", "label": label}
        for domain, label in [("town.pt", "Public"), ("wrong.pt", "Public"), ("slow.pt", "Public"), ("gone.pt", "Lone")]
    ],
}


def snapshot_in(folder, extra=EXTRA):
    resources = [page(f"{host}/", host, is_shell=host in SHELLS, title=host) for host in HOSTS]
    return write_snapshot(folder / "snapshot", resources, [{"host": h, "domain": h} for h in HOSTS], extra=extra)


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return snapshot_in(tmp_path_factory.mktemp("rendered"))


@pytest.fixture(scope="module")
def summary(snapshot):
    with Census(snapshot) as census:
        return json.loads(summary_json(census))


def cells(rows, *names):
    return {label: tuple(row[name] for name in names) for label, row in rows.items()}


def text(selector):
    return " ".join(" ".join(selector.css("::text").getall()).split())


def test_pages_that_did_not_load_widen_the_bounds(summary):
    figures = summary["rendered"]
    assert figures["sample"]["home"] == {"population": 8, "drawn": 8, "loaded": 6, "failed": 1, "pending": 1}
    share = {"count": 2, "denominator": 6, "unknown": 2, "share": 0.333333, "low": 0.25, "high": 0.5}
    assert figures["needs_scripts"]["home"] == share
    assert cells(figures["needs_scripts"], "count", "low")["other"] == (1, 0.04)
    assert cells(figures["gaps"], "count", "denominator", "high")["missed_links"] == (1, 4, 0.5)
    assert cells(figures["shares"], "count") == {
        "cookies": (1,),
        "third_parties": (4,),
        "five_third_parties": (0,),
        "over_2_mb": (1,),
        "refused": (0,),
    }
    assert cells(figures["medians"], "median", "low", "high")["third_parties"] == (1, 0, 1)


def test_the_plain_verdict_the_criteria_and_the_crawl(summary):
    figures = summary["rendered"]
    assert cells(figures["scripts_verdict"], "count", "denominator") == dict.fromkeys(
        ("found", "missed", "false"), (1, 2)
    )
    assert cells(figures["accessibility"], "count") == {"faults": (2,), "statement": (1,)}
    assert cells(figures["wcag_criteria"], "count") == {"1.1.1": (2,), "1.4.3": (1,)}
    finding = summary["findings"]["accessibility_faults"]
    assert (finding["count"], finding["bound"], finding["low"], finding["high"]) == (2, "estimate", 0.25, 0.5)
    assert figures["browser_crawl"] == {"sites": 2, "pages": 4, "new_pages": 3}


def test_the_figures_of_the_census_do_not_move(summary, tmp_path):
    with Census(snapshot_in(tmp_path, {"domain_groups": EXTRA["domain_groups"]})) as census:
        plain = json.loads(summary_json(census))
    assert summary.keys() - plain.keys() == {"rendered"}
    assert {name for name in plain if summary[name] != plain[name]} <= {"findings"}


def test_the_api_has_the_tables_and_the_metrics(snapshot):
    with open_census(snapshot) as census:
        assert len(census.table("rendered_pages")) == len(PAGES)
        groups = {(row["label"], row["trait"]): row for row in census.public_rows("accessibility_by_group")}
    assert cells(groups, "count", "denominator", "high")["Public", "statement"] == (1, 2, 0.666667)


@pytest.mark.slow
@pytest.mark.parametrize(("lang", "criterion"), [("en", "1.1.1 Non-text Content"), ("pt", "1.1.1 Conteúdo não")])
def test_the_report(snapshot, tmp_path, lang, criterion):
    document = Selector(write_report(snapshot, tmp_path, lang, withheld=WITHHELD).read_text("utf-8"))
    assert [len(document.css(f"#{name} figure")) for name in ("scripts", "visitor", "accessibility")] == [4, 3, 3]
    assert criterion in text(document.css("[id='accessibility.criteria'] .sentence"))
    assert document.css("#finding-accessibility_faults a::attr(href)").get() == "#accessibility.shares"
    assert "25" in text(document.css("[id='scripts.needs'] .sentence"))
    assert "<b>.com" in text(document.css("[id='visitor.parties']"))
    assert "app.pt" in text(document.css("[id='scripts.behind']"))
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert not [name for name in ("gone.pt", "left.com", "Lone") if name in file.read_text("utf-8")], file


@pytest.mark.slow
def test_an_unfinished_audit_and_a_shell_without_its_script_are_unknown(tmp_path):
    pages = [
        home("app.pt", needs_scripts=True, wcag_criteria=["1.1.1"]),
        home("half.pt"),
        home("town.pt", accessibility_faults=None, wcag_criteria=None),
        home("wrong.pt", outcome="robots_excluded"),
    ]
    with Census(snapshot_in(tmp_path, {"rendered_pages": [row | {"population": 4} for row in pages]})) as census:
        figures = json.loads(summary_json(census))["rendered"]
    audited = {"count": 1, "denominator": 2, "unknown": 2, "share": 0.5, "low": 0.25, "high": 0.75}
    assert figures["accessibility"]["faults"] == figures["wcag_criteria"]["1.1.1"] == audited
    assert cells(figures["needs_scripts"], "denominator", "low", "high")["home"] == (3, 0.25, 0.5)


def test_a_report_before_any_page_has_loaded(tmp_path):
    snapshot = snapshot_in(tmp_path, {"rendered_pages": [home("app.pt", outcome="pending")]})
    document = Selector(write_report(snapshot, tmp_path / "out").read_text("utf-8"))
    assert "1 has not been tried yet" in text(document.css("#scripts"))
    assert not document.css("#scripts figure, #visitor, #accessibility")


@pytest.mark.slow
def test_the_site(snapshot):
    site = create_app(SiteDatabase(prepare(snapshot, withheld=WITHHELD)), names={"localhost"}).test_client()

    def section(host, lang="en"):
        response = site.get(f"/{lang}/site/{host}")
        assert response.status_code == 200
        return Selector(response.text).css("#browser")

    assert section("app.pt", "pt").css("img::attr(src)").getall() == [f"data:image/jpeg;base64,{JPEG}"]
    assert "found 3 pages, 2 of them new, before it was stopped" in text(section("app.pt"))
    assert "<b>.com" in text(section("app.pt")) and "timeout: <i>" in text(section("slow.pt"))
    assert "cdn.com , [hidden]" in text(section("half.pt"))
    assert not section("later.pt")
    assert site.get("/en/query.csv?sql=SELECT host FROM rendered_thumbnails").text.split()[1:] == ["app.pt"]
    for table in ("rendered_pages", "browser_crawl_profiles"):
        dump = site.get(f"/en/query.csv?sql=FROM {table}").text
        assert "app.pt" in dump and not [name for name in ("gone.pt", "left.com", "ana@") if name in dump]


def test_the_export(tmp_path):
    for table, rows in EXTRA.items():
        extra_tables.replace(tmp_path, table, [pa.Table.from_pylist(rows, arrow_schema(table))])
    with Workspace(tmp_path / "workspace") as workspace:
        store = workspace.catalog.create("trial", {"name": "trial"})
        export(store, "parquet", tmp_path / "out", census_folder=tmp_path, withheld=WITHHELD)
        store.close()
    pages, pictures = (pq.read_table(tmp_path / f"out/rendered_{name}.parquet") for name in ("pages", "thumbnails"))
    parties = {row["host"]: row["third_parties"] for row in pages.to_pylist()}
    assert (parties["half.pt"], parties["framing.pt"]) == (["cdn.com", "[hidden]"], ["[hidden]"])
    assert "gone.pt" not in parties
    assert pictures["host"].to_pylist() == ["app.pt", "town.pt", "wrong.pt"]
