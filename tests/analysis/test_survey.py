"""A survey in the report, in summary.json, in comparisons and in trends."""

import json
from datetime import UTC, datetime

import duckdb
import pyarrow as pa
import pytest
from parsel import Selector

from netcensus.analysis import sql, survey
from netcensus.analysis.census import Census
from netcensus.analysis.changes.page import write_comparison
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.analysis.report import write_report
from netcensus.analysis.summary import summary_json
from netcensus.errors import UsageError
from netcensus.snapshot import extra_tables
from netcensus.snapshot.columnar import arrow_schema
from netcensus.snapshot.withheld import Withheld
from tests.analysis.snapshots import HOSTS, RESOURCES, domain, page, write_snapshot

MARKUP = "<img src=x>{count}"
GOOD = {
    "https": "valid",
    "forces_https": True,
    "has_hsts": True,
    "tls_version": "1.3",
    "certificate_issuer": MARKUP,
    "http_versions": ["1.1", "2"],
    "security_headers": ["x-frame-options"],
    "excludes_ai_crawlers": True,
    "ipv6": "serves",
    "dnssec": "signed",
    "spf": "valid",
    "dmarc": "none",
    "takes_mail": True,
    "mail_operator": "Google",
}
DOMAINS = [
    domain("a.pt", **GOOD, technologies=["WordPress", "jQuery"], cms="WordPress", cms_version="6.4.2"),
    domain("b.pt", https="none", ipv6="no_address", dnssec="broken", spf="missing", takes_mail=False, technologies=[]),
    domain("c.pt", https="faulty", tls_fault="expired;wrong_host", host="www.c.pt", dns_operator="c.pt"),
    domain("to-c.pt", "redirect", redirects_to="c.pt"),
    domain("sale.pt", "parked", https="valid", technologies=["WordPress"], cms="WordPress"),
    domain("mail.pt", "no_web", https="none", dnssec="unsigned", spf="valid", takes_mail=True),
    domain("lapsed.pt", "no_dns", dnssec="unsigned", takes_mail=False),
    domain("mute.pt", "unknown"),
]
TECHNOLOGIES = [
    {"domain": "a.pt", "technology": "WordPress", "category": "cms"},
    {"domain": "a.pt", "technology": "jQuery", "category": "framework"},
    {"domain": "sale.pt", "technology": "WordPress", "category": "cms"},
]
SECTORS = {"a.pt": "007", "b.pt": "007", "absent.pt": "007", "c.pt": "Diário C", "never.pt": MARKUP, "mail.pt": None}
GROUPS = [{"domain": name, "grouping": f"Sector {MARKUP}", "label": label} for name, label in SECTORS.items()]
SURVEY = {"domains": DOMAINS, "domain_technologies": TECHNOLOGIES, "domain_groups": GROUPS}
NO_CRAWL = {"finished_at": None, "seeds": None}


def text(document, selector):
    return " ".join(" ".join(document.css(f"{selector} ::text").getall()).split())


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    visit = {"settled_at": datetime(2001, 7, 1, tzinfo=UTC)}
    resources = [*(row | visit for row in RESOURCES), *(page(f"a.pt/more/{n}", f"more{n}") for n in range(10))]
    links = [{"source": "http://b.pt/original", "target": "http://a.pt/", "kind": "navigation"}]
    return write_snapshot(tmp_path_factory.mktemp("survey") / "snapshot", resources, HOSTS, links, extra=SURVEY)


@pytest.fixture(scope="module")
def joined(snapshot):
    with Census(snapshot) as census:
        yield census


def parts(census, metric):
    return {row["label"]: (row["count"], row["denominator"]) for row in census.rows(metric)}


def test_what_is_unknown_or_does_not_apply_is_in_no_denominator(joined):
    summary = json.loads(summary_json(joined))
    assert summary["domain_use"] == {"active": 3, "redirect": 1, "parked": 1, "no_web": 1, "no_dns": 1, "unknown": 1}
    assert summary["mail"] == {"takes_mail": 2, "known": 3}
    kept = {
        name: [(each["kept"], each["known"]) for each in bases.values()] for name, bases in summary["standards"].items()
    }
    assert kept["https"] == [(1, 3)]
    assert kept["hsts"] == kept["ipv6"] == [(1, 2)]
    assert kept["dnssec"] == [(1, 2), (1, 3)]
    assert kept["caa"] == [(0, 0), (0, 0)]
    assert summary["technologies"] == {"examined": 2, "recognised": {"WordPress": 1, "jQuery": 1}}
    assert parts(joined, "domain_tls_faults") == {"expired": (1, 2), "wrong_host": (1, 2)}
    assert parts(joined, "cms_versions") == {"6.4": (1, 1)}
    assert joined.rows("spf_states")[0] == {
        "label": "valid",
        "count": 2,
        "denominator": 3,
        "share": 2 / 3,
        "unknown": 4,
    }


def test_a_machine_without_ipv6_gives_no_share_of_it(tmp_path):
    domains = [domain("a.pt", ipv6="no_address"), domain("b.pt")]
    with Census(write_snapshot(tmp_path / "snapshot", extra={"domains": domains})) as census:
        assert parts(census, "standard_shares")["ipv6"] == (0, 0)


def test_standards_beside_size_age_and_links(joined):
    rows = [row for row in joined.rows("standards_by_band") if row["label"] == "https"]
    assert {(row["trait"], row["band"]): (row["count"], row["denominator"]) for row in rows} == {
        ("size", 1): (0, 1),
        ("size", 10): (1, 1),
        ("age", 0): (1, 1),
        ("age", 1): (0, 1),
        ("links", 0): (0, 2),
        ("links", 1): (1, 1),
    }


def test_groups_keep_in_view_what_was_not_surveyed_or_crawled(joined):
    groups = {row["label"]: row for row in joined.rows("group_figures")}
    names = ("domains", "not_surveyed", "active", "https_kept", "https_known", "crawled", "html_pages", "cms")
    assert {label: tuple(row[name] for name in names) for label, row in groups.items()} == {
        "007": (3, 1, 2, 1, 2, 2, 14, "WordPress"),
        "Diário C": (1, 0, 1, 0, 1, 1, 0, None),
        MARKUP: (1, 1, 0, 0, 0, None, None, None),
        None: (1, 0, 0, 0, 0, None, None, None),
    }
    for name in ("sites", "resources", "unique_resources", "html_pages", "bytes"):
        assert sum(row[name] or 0 for row in groups.values()) == joined.rows("totals")[0][name]
    assert joined.rows("group_coverage") == [{"domains": 6, "surveyed": 4, "not_surveyed": 2, "not_listed": 4}]


@pytest.mark.parametrize("metric", ["group_figures", "standards_by_band"])
def test_a_published_query_gives_its_table(joined, snapshot, metric, monkeypatch):
    monkeypatch.chdir(snapshot)
    with duckdb.connect() as database:
        assert database.sql(sql.script(metric)).to_arrow_table().to_pylist() == joined.rows(metric)


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_after_a_crawl_the_chapters_join_both(joined, lang):
    pages = Pages(joined, Language(lang))
    document = Selector(pages.render("chapters/12-standards.html") + pages.render("chapters/14-groups.html"))
    joins = {"standards.size", "standards.age", "standards.links", "groups.totals.1"}
    assert joins < set(document.css("figure::attr(id)").getall())
    assert "007 3 1 2 " in text(document, "[id='groups.totals.1']")
    assert f"{MARKUP} 1 1 – – – – –" in text(document, "[id='groups.totals.1']")


def test_groups_need_no_survey_and_a_census_without_either_gets_nothing(tmp_path):
    for name, extra, expected in (("plain", {}, []), ("grouped", {"domain_groups": GROUPS}, ["groups.totals.1"])):
        with Census(write_snapshot(tmp_path / name, RESOURCES[:1], HOSTS, extra=extra)) as census:
            pages = Pages(census, Language("en"))
            chapters = ("11-use", "12-standards", "13-technology", "14-groups", "80-trends")
            document = Selector("".join(pages.render(f"chapters/{chapter}.html") for chapter in chapters))
            assert document.css("figure::attr(id)").getall() == expected
            assert list(survey.summary(census)) == ["groups"] * bool(extra)


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_a_survey_alone_has_a_report_without_the_crawls_chapters(tmp_path, lang):
    index = write_report(write_snapshot(tmp_path / "snapshot", extra=SURVEY, **NO_CRAWL), tmp_path / "out", lang)
    document = Selector(index.read_text("utf-8"))
    assert document.css(".chapter::attr(id)").getall() == ["use", "groups", "standards", "technology", "method"]
    assert document.css(".headline dd:not(.caveat)::text").getall() == ["8", "≥\xa03", "1", "2"]
    assert text(document, ".findings strong").replace(",", ".") == "≥ 37.5% 33.3% ≥ 50.0% 50.0% 0%"
    assert not document.css(".notice, img")
    assert MARKUP in text(document, "#groups") and MARKUP in text(document, "#standards")
    assert not {"None", "nan", "NaN", "<NA>"} & set(text(document, "body").replace("None recognised", "").split())
    for figure in document.css("figure"):
        assert text(figure, ".sentence") and text(figure, "tbody") and text(figure, "figcaption b")
    anchors = document.css("::attr(id)").getall()
    for link in document.css("::attr(href)").getall():
        assert link[1:] in anchors if link.startswith("#") else (index.parent / link).is_file()
    summary = json.loads((index.parent / "summary.json").read_text())
    assert (summary["crawled"], summary["domain_use"]["active"], "by_type" in summary) == (False, 3, False)


def test_a_survey_that_got_no_answer_claims_nothing(tmp_path):
    domains = [domain("a.pt", "unknown"), {"domain": "b.pt", "use": "unknown", "use_reason": "closed"}]
    snapshot = write_snapshot(tmp_path / "snapshot", extra={"domains": domains}, **NO_CRAWL)
    document = Selector(write_report(snapshot, tmp_path / "out").read_text("utf-8"))
    assert document.css(".chapter::attr(id)").getall() == ["use", "method"]
    assert not document.css(".findings")
    assert text(document, "#notice-survey").startswith("Unfinished survey. 1 of 2 domains")
    assert document.css(".headline dd:not(.caveat)::text").getall() == ["2"]


def test_a_domain_that_opted_out_is_counted_and_never_named(tmp_path):
    snapshot = write_snapshot(tmp_path / "snapshot", extra=SURVEY, **NO_CRAWL)
    out = write_report(snapshot, tmp_path / "out", withheld=Withheld(frozenset({"www.c.pt"}))).parent
    written = "".join(path.read_text("utf-8") for path in out.rglob("*.*"))
    assert "c.pt" not in written and "Diário" not in written
    assert json.loads((out / "summary.json").read_text())["domain_use"]["active"] == 3


def test_an_export_keeps_only_a_domain_that_was_never_requested():
    rows = [
        domain("diario.pt", "no_web", nameservers=["ns.a.pt"]),
        domain("diario.pt", "excluded", host="diario.pt", address="198.51.100.1"),
        domain("exact.pt", "no_web"),
        domain("there.pt", host="there.pt", address="192.0.2.7"),
        domain("diario.pt", "excluded", host="diario.pt", use_reason="opted_out"),
        domain("diario.pt", "excluded", host="diario.pt", use_reason="robots_txt"),
        domain("exact.pt", host="exact.pt", address="198.51.100.2"),
        domain("a.pt", "redirect", redirects_to="diario.pt", nameservers=["ns.a.pt", "ns.diario.pt"]),
    ]
    withheld = Withheld(frozenset({"*.diario.pt", "www.exact.pt", "192.0.2.0/24"}))
    kept = withheld.removed_from(pa.Table.from_pylist(rows, arrow_schema("domains"))).to_pylist()
    assert [(row["domain"], row["use"], row["redirects_to"], row["nameservers"]) for row in kept] == [
        ("diario.pt", "excluded", None, None),
        ("a.pt", "redirect", "[hidden]", ["ns.a.pt", "[hidden]"]),
    ]


EARLIER = [
    domain("a.pt", "parked", https="none", dnssec="signed", surveyed_at=datetime(2000, 1, 1, tzinfo=UTC)),
    domain("b.pt", https="valid"),
    domain("c.pt", https="faulty", dnssec="signed"),
    domain("mute.pt", https="valid", dnssec="signed"),
    domain("only-before.pt", https="valid"),
]


@pytest.mark.parametrize(("lang", "resources"), [("en", []), ("pt", RESOURCES[:1])], ids=["surveys", "crawls"])
def test_a_comparison_is_of_domains_in_both_and_unknown_is_not_lost(tmp_path, lang, resources, monkeypatch):
    facts = {} if resources else NO_CRAWL
    earlier = write_snapshot(tmp_path / "earlier", resources, extra={"domains": EARLIER}, name="old", **facts)
    later = write_snapshot(tmp_path / "later", resources, extra=SURVEY, **facts)
    document = Selector(write_comparison(earlier, later, tmp_path / "out", lang).read_text("utf-8"))
    changes = json.loads((tmp_path / "out/changes.json").read_text())

    assert changes["domains"] == {
        "in_both": 4,
        "changed": 1,
        "unchanged": 2,
        "unknown": 1,
        "only_earlier": 1,
        "only_later": 4,
    }
    assert changes["use_moves"] == [{"before": "parked", "now": "active", "count": 1}]
    assert changes["domain_use"]["active"] == {
        "denominator": 3,
        "before": 2,
        "now": 3,
        "gained": 1,
        "lost": 0,
        "points": 33.333333,
    }
    assert changes["standards"]["https"] == {
        "denominator": 3,
        "before": 1,
        "now": 1,
        "gained": 1,
        "lost": 1,
        "points": 0,
        "unknown": 1,
    }
    assert changes["standards"]["dnssec"] == {
        "denominator": 1,
        "before": 1,
        "now": 1,
        "gained": 0,
        "lost": 0,
        "points": 0,
        "unknown": 3,
    }
    assert changes["warnings"] == []
    assert ("totals" in changes) == bool(resources)
    assert document.css(".chapter::attr(id)").getall()[:2] == ["domains", *(["resources"] if resources else [])]
    assert document.css("#domains figure::attr(id)").getall() == ["changes.use", "changes.moves", "changes.standards"]
    monkeypatch.chdir(tmp_path)
    rows = duckdb.connect().execute((tmp_path / "out/queries/standard_changes.sql").read_text()).fetchall()
    assert {row[0]: list(row[1:]) for row in rows} == {
        name: list(row.values()) for name, row in changes["standards"].items()
    }


def test_a_survey_and_a_crawl_have_nothing_to_compare(tmp_path):
    crawl = write_snapshot(tmp_path / "crawl", RESOURCES, name="old")
    with pytest.raises(UsageError, match="trial has only a survey, and old has none"):
        write_comparison(crawl, write_snapshot(tmp_path / "survey", extra=SURVEY), tmp_path / "out")


def test_trends_show_an_earlier_survey_that_had_no_crawl(tmp_path, joined):
    extra_tables.replace(tmp_path, "domains", [pa.Table.from_pylist(EARLIER, arrow_schema("domains"))])
    earlier = [{"name": "old", **survey.trend_figures(tmp_path)}]
    document = Selector(Pages(joined, Language("en"), earlier=earlier).render("chapters/80-trends.html"))
    assert document.css("figure::attr(id)").getall() == ["trends.use", "trends.standards"]
    assert "Some domains could not be seen" in text(document, ".sentence")
    assert "Active 80.0% · ≥ 37.5%" in text(document, ".trends")
    assert "Valid HTTPS 75.0% · 33.3%" in text(document, ".trends")
    assert "SPF unknown · 50.0%" in text(document, ".trends")
