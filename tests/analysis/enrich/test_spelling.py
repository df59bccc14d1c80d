"""With the real dictionaries."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.analysis.enrich import dictionaries
from netcensus.analysis.enrich.analyses.spelling import Spelling
from netcensus.analysis.enrich.proofreading import Proofreader
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.prose import EN, ES, PT
from tests.analysis.enrich.support import enriched, enriched_snapshot
from tests.support.dictionaries import find_dictionaries
from tests.support.sites import prepare


@pytest.fixture(scope="module")
def lists():
    return find_dictionaries()


@pytest.fixture(scope="module")
def reader(lists):
    return Proofreader({language: [lists[name] for name in names] for language, names in dictionaries.NAMES.items()})


@pytest.fixture
def install(lists, tmp_path, monkeypatch):
    """Make the machine seem to have only the dictionaries named."""
    (folder := tmp_path / "hunspell").mkdir()
    monkeypatch.setenv("DICPATH", str(folder))

    def install(*names):
        for path in (lists[name].with_suffix(suffix) for name in names for suffix in (".dic", ".aff")):
            (folder / path.name).symlink_to(path)

    return install


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("pt", "acção acções óptimo pára hás-de auto-estrada vêem pêlo jóia actualizá-lo mini-saia fim-de-semana"),
        ("pt", "assumpção co-herdeiro directamente adoptámos reflictam reactivação eléctricos"),
        ("pt", "ação ações ótimo para autoestrada veem pelo joia atualizá-lo minissaia coautor janeiro"),
        ("pt", "econômico gênero contato registro idéia freqüência conosco"),
        ("pt", "far-se-á dir-lhe-ia dão-no fizemo-lo revertê-la d'água pré-inscrição multiplataforma"),
        ("en", "colour color organise organize don't children's well-known non-smoking"),
    ],
)
def test_right_spellings(reader, language, words):
    assert [word for word in words.split() if not reader.dictionaries[language].knows(word)] == []


@pytest.mark.parametrize(
    ("language", "words"),
    [
        (
            "pt",
            "nao tambem excessão concerteza previlégio quizer fize-mos producto inscripção acçao optimo guarda-xuva",
        ),
        ("en", "recieve definately seperate teh well-knwon untill"),
    ],
)
def test_wrong_spellings(reader, language, words):
    assert [word for word in words.split() if reader.dictionaries[language].knows(word)] == []


def test_each_error_counts_wherever_it_stands(reader):
    clean = reader.read(page_of(PT), "pt")
    proof = reader.read(page_of(f"{PT} Quem «quizer» pode vir (tambem), se quizer."), "pt")
    assert (clean.words, clean.errors) == (28, {})
    assert (proof.words, proof.errors) == (34, {"quizer": 2, "tambem": 1})


@pytest.mark.parametrize(
    "noise",
    [
        "Zbigniew Kowalczyk, iPhonix, XPTOQ",
        "https://exemplu.pt/informacao?opcao=nao www.exemplu.pt joaoo@exemplu.pt /usr/locall ficheiru.txt",
        "nome_variavel --opcao utf8x #promocao @joaoo",
        "<code>imprimirr</code><pre>funcao errrada</pre><script>varr</script>",
        "<p>while (contadorr) { somarr }",
        "dpkg aprox. qb",
        "thoughtful shopping-list",
        f"<p>{EN}",
        f"<p>{ES}",
    ],
)
def test_what_is_left_out_is_neither_word_nor_error(reader, noise):
    assert reader.read(page_of(f"{PT} {noise}"), "pt") == reader.read(page_of(PT), "pt")


def test_a_name_is_known_from_the_rest_of_the_page(reader):
    html = f"{PT} Use o zorbix, o quuxar e a lojinhax."
    assert len(reader.read(page_of(html), "pt").errors) == 3
    assert not reader.read(page_of(f"{html} Sobre o Zorbix: <code>quuxar</code>", "http://lojinhax.pt/"), "pt").errors


def test_soft_hyphens_and_separate_accents_change_nothing(reader):
    text = unicodedata.normalize("NFD", PT).replace("biblioteca", "bibli&shy;oteca")
    assert reader.read(page_of(text), "pt") == reader.read(page_of(PT), "pt")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("aeçãôcpt-' .\x00İ<>", max_size=200))
def test_any_text_can_be_read(reader, text):
    words, errors = reader.read(page_of(text), "pt")
    assert errors.total() <= words <= len(text.split()) + text.count(">")


def test_missing_dictionaries_are_named_and_the_rest_are_used(install, tmp_path, capsys):
    spelling = Spelling(tmp_path, tmp_path)
    assert "apt-get install hunspell-pt-pt hunspell-en-gb hunspell-en-us" in spelling.missing()
    before = spelling.inputs()
    install("en_GB", "en_US")
    assert spelling.inputs() != before
    with enriched(tmp_path, [page_of(PT), page_of(EN, "http://b.pt/")], [spelling]) as census:
        assert list(census.table("page_spelling")["language"]) == ["en"]
    assert "`apt-get install hunspell-pt-pt`" in capsys.readouterr().err


@pytest.mark.slow
def test_the_weighted_rate_reaches_the_report_and_the_site(install, tmp_path):
    install("pt_PT", "en_US")
    pages = [
        page_of(PT, "http://a.pt/"),
        page_of(PT.replace("não", "nao"), "http://a.pt/1", probability=0.25),
        page_of(ES, "http://b.pt/"),
    ]
    snapshot = enriched_snapshot(tmp_path, pages, [Spelling])
    site = create_app(SiteDatabase(prepare(snapshot))).test_client()
    assert "the dictionary does not know about 28.6 in a thousand words" in site.get("/en/").text  # 4 in 5 × 28.
    profile = site.get("/en/site/a.pt").text
    assert "pages read in Portuguese, the dictionary does not know 17.9 in a thousand words" in profile  # 1 in 56.
    assert ">nao<" in profile
    assert 'id="spelling"' not in site.get("/en/site/b.pt").text
