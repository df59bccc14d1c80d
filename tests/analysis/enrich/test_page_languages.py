import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from py3langid.langid import MODEL_FILE, LanguageIdentifier, visit_counts

from netcensus.analysis.enrich.analyses.language import LanguageAnalysis
from netcensus.analysis.enrich.language_model import LanguageModel
from netcensus.analysis.enrich.languages import are_foreign, code_of, detect, guesses
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.prose import EN, ES, GL, HE, PT
from tests.analysis.enrich.support import enriched, enriched_snapshot
from tests.support.sites import prepare


def row_of(html, **more):
    ((_, row),) = LanguageAnalysis(None, None).read(page_of(html, **more))
    return row


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (PT, "pt"),
        (PT.upper(), "pt"),
        (EN, "en"),
        (ES, "es"),
        (GL, "gl"),
        (HE, "he"),
        (f"\x00\x1b\x85{PT}\ud800\uffff\U0001fffe", "pt"),
        ("", None),
        ("Bem-vindo à nossa página", None),
        ("12,50 € 2024-01-01 " * 40, None),
        ("http://example.org/the/quick/brown/fox/and/the/lazy/dog/that/went/home " * 5, None),
    ],
)
def test_detect(text, language):
    assert detect(text) == language


def test_lines_are_scored_as_the_library_would():
    library = LanguageIdentifier.from_model_file(MODEL_FILE)
    texts = [PT.encode(), b"", HE.encode(), EN.encode()]
    for text, scores in zip(texts, LanguageModel().scores(texts), strict=True):
        counts = visit_counts(library.tk_nextmove, library._rowbase, library.tk_output, b" %s " % text) or {}
        expected = sum(count * library.nb_ptc[feature].astype(float) for feature, count in counts.items())
        assert scores == pytest.approx(expected, rel=1e-4)


def test_all_of_a_long_text_has_a_say():
    lines = [f"{number} {text}" for text, times in ((EN, 100), (PT, 200)) for number in range(times)]
    found = guesses("\n".join(lines))
    assert [guess.language for guess in found[:2]] == ["pt", "en"]
    assert found[1].share == pytest.approx(len(EN) / (len(EN) + 2 * len(PT)), abs=0.12)


def test_a_line_is_foreign_only_if_that_is_clear():
    assert are_foreign([PT, EN, "", "Newsletter", ES], "pt") == [False, True, False, False, True]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_no_text_is_refused(text):
    assert all(code is None or code_of(code) == code for code in (detect(text), code_of(text)))


@pytest.mark.parametrize(
    ("code", "tags"),
    [
        ("pt", ["pt", " PT-br ", "pt_PT", "por", "pt-PT-ao1990"]),
        ("he", ["iw", "he-IL"]),
        ("id", ["in"]),
        ("no", ["nb-NO", "nn", "no"]),
        ("zh", ["zh-Hant"]),
        (None, ["", "x-default", "und", "{{ lang }}", "qq"]),
    ],
)
def test_tags(code, tags):
    assert set(map(code_of, tags)) == {code}


@pytest.mark.parametrize(
    ("head", "header", "expected"),
    [
        ("<html lang=PT-br xml:lang=en>", "fr", ("pt", "lang", "same")),
        ("<html lang=en-US>", "pt", ("en", "lang", "different")),
        ("<body lang=pt>", "", ("pt", "lang", "same")),
        ("<html lang xml:lang=pt>", "en", ("pt", "xml:lang", "same")),
        ("<meta HTTP-EQUIV=content-LANGUAGE content='en, pt'>", "fr", ("pt", "meta", "same")),
        ("<html lang='{{lang}}'>", "es, fr", ("es", "header", "different")),
        ("<p lang=en>", "", (None, None, "undeclared")),
    ],
)
def test_declared_against_detected(head, header, expected):
    row = row_of(head + PT, headers={"content-language": header})
    assert (row["declared"], row["declared_in"], row["agreement"]) == expected


def test_a_declaration_does_not_stand_in_for_text():
    row = row_of(f"<html lang=pt><script>{PT}</script><pre>{EN}</pre>Olá")
    assert (row["language"], row["declared"], row["agreement"]) == (None, "pt", "unknown")


@pytest.mark.parametrize(("declared", "agreement"), [("pt", "same"), ("en", "same"), ("es", "different")])
def test_a_mixed_page_has_a_second_language_and_may_declare_either(declared, agreement):
    more = "As salas de leitura fecham mais cedo durante o verão, mas o jardim continua aberto."
    row = row_of(f"<html lang={declared}><p>{PT} {more}<p>{EN}")
    assert (row["language"], row["second_language"], row["agreement"]) == ("pt", "en", agreement)


PAGES = [
    page_of(f"<html lang=pt>{PT}", "http://two.pt/"),
    page_of(f"<html lang=pt>{EN}", "http://two.pt/en", probability=0.25),
    page_of(f"<link rel=alternate hreflang=en href=/en>{PT}", "http://announces.pt/"),
    page_of(f"<link rel=alternate hreflang=pt-BR href=/br>{PT}", "http://alone.pt/"),
    page_of(ES, "http://stray.pt/"),
    page_of(PT, "http://stray.pt/a", probability=0.1),
    page_of("Olá", "http://short.pt/"),
]


def test_metrics_weigh_each_page_by_its_chance(tmp_path):
    def counts(metric):
        return {row["label"]: row["count"] for row in census.rows(metric)}

    with enriched(tmp_path, PAGES, [LanguageAnalysis]) as census:
        assert counts("page_language_shares") == {"pt": 13, "en": 4, "es": 1, "unknown": 1}
        assert counts("language_declarations") == {"same": 1, "different": 4, "undeclared": 13}
        assert counts("misdeclared_languages") == {"pt": 4}
        assert counts("multilingual_sites") == {"several": 1, "announced": 1, "one": 1, "one_page": 1}


@pytest.mark.slow
def test_report_and_site_name_languages_in_that_of_the_reader(tmp_path):
    snapshot = enriched_snapshot(tmp_path, PAGES, [LanguageAnalysis])
    site = create_app(SiteDatabase(prepare(snapshot))).test_client()
    report = site.get("/pt/").text
    assert "Cerca de 68,4% das páginas estão escritas em português." in report
    assert 'id="language.spelling"' not in report
    assert "The commonest language is English, on 1 of 2 pages read." in site.get("/en/site/two.pt").text
