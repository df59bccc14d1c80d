import csv
import json

import pytest
from parsel import Selector

from netcensus.analysis.report import write_report
from netcensus.errors import UsageError
from tests.analysis.snapshots import HOSTS, MANIFEST, RESOURCES, page, url, write_snapshot

pytestmark = pytest.mark.slow

MARKUP = "</svg><img src=x onerror=alert(1)>{count}"


def report(tmp_path, resources=RESOURCES, hosts=HOSTS, lang="en", **manifest):
    index = write_report(write_snapshot(tmp_path / "snapshot", resources, hosts, **manifest), tmp_path / "out", lang)
    return Selector(index.read_text("utf-8"))


def text(document, selector):
    return " ".join(" ".join(document.css(f"{selector} ::text").getall()).split())


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_every_figure_is_explained_and_leads_to_its_sources(tmp_path, lang):
    document = report(tmp_path, lang=lang)
    assert len(document.css("figure table")) >= 40
    for figure in document.css("figure"):
        assert text(figure, "h3") and text(figure, ".sentence")
        # A figure with nothing to count has only its sentence.
        assert bool(figure.css("table")) == bool(text(figure, "figcaption span:first-child")), figure.attrib["id"]
        assert [link[-3:] for link in figure.css("figcaption a::attr(href)").getall()] == ["csv", "sql"]
    anchors = document.css("::attr(id)").getall()
    for link in document.css("::attr(href)").getall():
        assert link[1:] in anchors if link.startswith("#") else (tmp_path / "out" / link).is_file()
    assert not document.css("script, link, [src], .notice")


def test_sentences_come_from_the_data(tmp_path):
    document = report(tmp_path)
    assert "At least 2 of 3 sites, by what their servers say." in text(document, ".findings")
    assert "without 3 copies and 0 variants" in text(document, ".headline")
    assert "1.41 kB and 1 of unknown size" in text(document, ".headline")


def test_the_same_snapshot_gives_the_same_files(tmp_path):
    snapshot = write_snapshot(tmp_path / "snapshot", RESOURCES, HOSTS)
    folders = [write_report(snapshot, tmp_path / name).parent for name in ("first", "second")]
    first, second = ({path.name: path.read_bytes() for path in out.rglob("*.*")} for out in folders)
    assert "summary.json" in first
    assert first == second


def test_text_from_the_web_and_the_operator_stays_text(tmp_path):
    hosts = [{"host": "a.pt", "software": MARKUP}, {"host": "b.pt", "software": "=1+1"}]
    settings = MANIFEST["settings"] | {"CENSUS_NOTE": MARKUP, "MONGO_URL": "mongodb://user:secret@db"}
    resources = [*RESOURCES, url("a.pt/odd", mime=MARKUP)]
    document = report(tmp_path, resources, hosts, name=MARKUP, closed_reason=MARKUP, settings=settings)
    assert not document.css("img")
    assert "secret" not in document.get()
    for place in ("#servers", "#content", "#notice-note", "#notice-closed", ".masthead"):
        assert MARKUP in text(document, place)
    with (tmp_path / "out/data/server_software.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["label"] for row in csv.DictReader(file)} == {MARKUP, "'=1+1", ""}


@pytest.mark.parametrize("lang", ["en", "pt"])
@pytest.mark.parametrize(
    ("resources", "manifest", "notices"),
    [
        ([], {"started_at": None, "finished_at": None, "seeds": None}, ["unfinished", "empty"]),
        ([url("a.pt/", "network_error", error="tls")], {}, ["empty"]),
        ([page("a.pt/", "only")], {"counts": {"forms": {"ok": 2}}}, []),
        ([url("a.pt/", year=2001)], {}, []),
        ([page("a.pt/", "empty", size=0, year=2001)], {}, []),
        ([*RESOURCES, url("a.pt/next", "pending")], {"finished_at": None}, ["unfinished"]),
        ([*RESOURCES, url("a.pt/next", "limit")], {}, ["capped"]),
        ([*RESOURCES, url("a.pt/next", "limit")], {"closed_reason": "Out of time"}, ["closed"]),
    ],
    ids=["empty", "all-failed", "one-page", "no-size", "no-bytes", "unfinished", "capped", "closed"],
)
def test_a_small_or_partial_census_says_what_it_is(tmp_path, resources, manifest, notices, lang):
    document = report(tmp_path, resources, lang=lang, **manifest)
    assert document.css(".notice::attr(id)").getall() == [f"notice-{name}" for name in notices]
    assert not {"None", "nan", "NaN", "<NA>"} & set(text(document, "body").split())
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert len(summary["totals"]) == 8
    assert sum(summary["outcomes"].values()) == summary["totals"]["discovered"]


def test_absurd_declared_sizes_do_not_overflow(tmp_path):
    report(tmp_path, [url(f"a.pt/{n}", size=2**63 - 1, year=2001) for n in range(3)])
    assert json.loads((tmp_path / "out/summary.json").read_text())["totals"]["bytes"] == 3 * (2**63 - 1)


def test_a_long_tail_is_summed_in_the_chart_and_whole_in_the_table(tmp_path):
    hosts = [{"host": f"{n}.pt", "software": f"server{n}"} for n in range(25)]
    document = report(tmp_path, [page(f"{n}.pt/", str(n)) for n in range(25)], hosts)
    assert "15 others 15 60.0%" in text(document, "#servers")
    assert len((tmp_path / "out/data/server_software.csv").read_text().splitlines()) == 26


def test_mistakes_are_named(tmp_path):
    snapshot = write_snapshot(tmp_path / "snapshot")
    with pytest.raises(UsageError, match="en or pt"):
        write_report(snapshot, tmp_path / "out", "fr")
    with pytest.raises(UsageError, match="Cannot write"):
        write_report(snapshot, snapshot / "census.json")
    with pytest.raises(UsageError, match="snapshot"):
        write_report(tmp_path, tmp_path / "out")


@pytest.mark.parametrize(("lang", "told"), [("en", "was given 7 seeds"), ("pt", "recebeu 7 sementes")])
def test_the_funnel_tells_of_an_edited_list(tmp_path, lang, told):
    counts = {"read": 9, "in_scope": 8, "candidates": 16, "resolving": 5, "serving": 4, "only": 4}
    funnel = {"sources": {"zone": counts}, "total": counts, "probed": True, "edited": {"zone": 4, "": 3}}
    document = report(tmp_path, lang=lang, seed_funnel=funnel)
    assert told in text(document, "[id='ledger.funnel'] .aside")
    assert text(document, "[id='ledger.funnel'] .sum").endswith("9 8 16 5 4 4")
