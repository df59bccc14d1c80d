"""Findings and sentences answer fixed questions, and a bound says that it is one."""

import json
import re
from datetime import UTC, datetime

import pytest
from parsel import Selector

from netcensus.analysis.census import Census
from netcensus.analysis.figures import make_figure
from netcensus.analysis.language import Language
from netcensus.analysis.marks import mark_of, marked, total
from netcensus.analysis.outline import arranged
from netcensus.analysis.pages import Pages
from netcensus.analysis.report import report_files
from tests.analysis.snapshots import page, url, write_snapshot

EN, PT = Language("en"), Language("pt")
# Five of eight sites serve HTTPS, yet those without it are as large a class as any.
HTTPS = ["sound"] * 3 + ["faulty"] * 2 + ["http"] * 3


def text(document, selector):
    return " ".join(" ".join(document.css(f"{selector} ::text").getall()).split())


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """The report and summary of eight sites, one of which met a limit, and two hosts that gave nothing."""
    resources = [url("0.pt/more", "limit"), url("shut.pt/", "robots_excluded"), url("dead.pt/", "network_error")]
    hosts = [{"host": f"{n}.pt", "software": "nginx" if n < 2 else "Caddy"} for n in range(8)]
    for n, kind in enumerate(HTTPS):
        address = f"{'http' if kind == 'http' else 'https'}://{n}.pt/"
        fault = "expired" if kind == "faulty" else None
        resources.append(page(f"{n}.pt/", str(n), year=2001 if n < 3 else 1998 if n < 7 else None) | {"url": address})
        resources[-1] |= {"tls_fault": fault, "settled_at": datetime(2001, 7, 15, tzinfo=UTC), "title": "Casa"}
        hosts[n]["tls_fault"] = fault
    snapshot = write_snapshot(tmp_path_factory.mktemp("capped") / "snapshot", resources, hosts)
    with Census(snapshot) as census:
        files = report_files(census, Pages(census, EN))
    return Selector(files["index.html"].decode()), json.loads(files["summary.json"])


@pytest.mark.slow
def test_the_finding_on_https_is_of_https(capped):
    document, summary = capped
    assert text(document, "#finding-https").startswith("How many sites use HTTPS? ≥ 62.5% At least 5 of 8 sites")
    assert text(document, "[id='web.https'] .sentence").startswith("At least 62.5% of sites serve HTTPS,")
    assert summary["findings"]["https"] == {
        "count": 5,
        "denominator": 8,
        "share": 0.625,
        "bound": "lower",
        "faulty": 2,
        "figure": "web.https",
    }
    assert text(document, "#finding-apache_or_nginx strong") == "≥ 25.0%"
    assert text(document, "#finding-changed_in_a_year p") == "At least 3 of 8 pages, with 1 undated."


@pytest.mark.slow
def test_the_summary_has_each_finding_that_the_page_shows(capped):
    document, summary = capped
    assert document.css(".answers li::attr(id)").getall() == [f"finding-{name}" for name in summary["findings"]]
    for name, finding in summary["findings"].items():
        mark = None if finding["bound"] == "exact" else finding["bound"]
        assert document.css(f"#finding-{name} strong::text").get() == EN.percent(marked(finding["share"], mark))
        assert document.css(f"figure[id='{finding['figure']}']")


@pytest.mark.slow
def test_the_first_screen_says_how_far_to_trust_it(capped):
    document, summary = capped
    assert summary["trust"] == {
        "response": {"count": 8, "denominator": 10},
        "unseen": {"count": 1, "denominator": 9},
        "capped": {"count": 1, "denominator": 8},
        "coverage": None,
        "totals_are_lower_bounds": True,
    }
    assert text(document, ".cover .trust b") == "80.0% 11.1% 12.5% ?"
    assert "Coverage. Unknown" in text(document, ".trust")
    assert document.css(".cover a[href='methods.html']")


@pytest.mark.slow
def test_what_a_limit_cut_short_is_a_lower_bound_wherever_it_appears(capped):
    document, _ = capped
    for selector in (".headline dd:not(.caveat)", "[id='overview.totals'] td"):
        assert {cell[0] for cell in document.css(f"{selector}::text").getall()} == {"≥"}
    assert "First is 0.pt, with at least 100" in text(document, "[id='rankings.site_size'] .sentence")
    assert text(document, "[id='rankings.site_size'] tbody").count("≥") == 1
    assert "The median site has at least 1 resource" in text(document, "[id='sites.measures']")


@pytest.mark.parametrize(
    ("value", "mark", "cell", "sentence"),
    [
        (0.25, "lower", "≥\xa025,0%", "pelo menos 25,0%"),
        (0.25, "upper", "≤\xa025,0%", "no máximo 25,0%"),
        (0.25, "estimate", "≈\xa025,0%", "cerca de 25,0%"),
        (0.00001, "lower", "≥\xa00%", "pelo menos 0%"),
        (0.00001, "upper", "<0,1%", "<0,1%"),
    ],
)
def test_a_mark_is_a_sign_in_a_cell_and_words_in_a_sentence(value, mark, cell, sentence):
    assert (PT.percent(marked(value, mark)), PT.format("{:percent}", marked(value, mark))) == (cell, sentence)


def test_a_sum_keeps_a_bound_only_if_it_still_holds():
    assert mark_of(total([marked(1, "lower"), 2, None])) == "lower"
    assert mark_of(total([marked(1, "lower"), marked(2, "upper")])) == "estimate"
    assert EN.volume(marked(1500, "lower")) == "≥\xa01.5\xa0kB"


def sentence(key, **counts):
    whole = sum(counts.values())
    rows = [{"label": name, "count": n, "denominator": whole, "share": n / whole} for name, n in counts.items()]
    return make_figure(EN, key, rows).sentence


def test_a_sentence_asks_the_same_whichever_class_is_largest():
    assert sentence("servers.www", www=1, other=3) == "25.0% of sites have a name that starts with www."
    assert sentence("servers.www", other=3) == "0% of sites have a name that starts with www."
    assert sentence("standards.issuers", a=3, b=3, c=2, d=2).startswith("Of 4 authorities, 2 issued half or more")
    assert sentence("standards.issuers", a=3) == "There is only one: a."
    assert sentence("age.years", **{"1998": 4, "1999": 3, "2001": 3}).endswith("in 1999 or later.")


@pytest.mark.parametrize(
    ("others", "ending"), [({"b": 1}, "”."), ({"b": 2}, "with “b”."), ({"b": 2, "c": 2}, "others.")]
)
def test_a_sentence_that_names_the_first_tells_of_a_tie(others, ending):
    told = sentence("kinds.site_topic", a=2, **others)
    assert told.startswith("The commonest label is “a”.") and told.endswith(ending)


def test_both_languages_ask_about_the_same_classes_and_those_exist():
    for key, english in EN.texts.items():
        asked = set(re.findall(r"\{of\[(.*?)\]", english))
        assert asked == set(re.findall(r"\{of\[(.*?)\]", PT.texts[key])), key
        names = key.removesuffix("sentence") + "labels."
        if any(other.startswith(names) for other in EN.texts):
            unnamed = {label for each in asked for label in each.split("+") if names + label not in EN.texts}
            assert unnamed <= {"WordPress", ".com"}, key


def test_a_chapter_that_the_outline_lacks_follows_the_file_before_it():
    assert arranged(["first", "ledger", "mine", "content", "method"]) == [
        ("extent", "first"),
        ("extent", "content"),
        ("counted", "ledger"),
        ("counted", "mine"),
        ("counted", "method"),
    ]
