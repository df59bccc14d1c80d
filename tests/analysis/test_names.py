"""Names and URLs as people write them, and those that must keep their stored form."""

from urllib.parse import quote

import pytest

from netcensus.analysis.names import folded, readable


def coded(name):
    return ".".join(part if part.isascii() else "xn--" + part.encode("punycode").decode() for part in name.split("."))


@pytest.mark.parametrize(
    "name",
    [
        "www.câmara-évora.pt",
        "straße.de",
        "пример.рф",
        "сахар.рф",
        "жизнь.com",
        "例え.jp",
        "한국.kr",
        "مثال.مصر",
        "भारत.in",
    ],
)
def test_a_name_is_decoded(name):
    assert readable(coded(name)) == name
    assert readable(f"https://{coded(name)}:8443/a") == f"https://{name}:8443/a"


@pytest.mark.parametrize(
    "name",
    [
        "p\u0430ypal.pt",  # One Cyrillic letter.
        "\u0430\u0440\u0440\u04cf\u0435.com",  # All Cyrillic, and it reads "apple".
        "\u0261oogle.pt",  # A phonetic g.
        "c\u0131tibank.pt",
        "banco\u2044pt.com",
        "banco\u30cept.com",
        "a\u202eb.pt",
        "a\u200db.pt",
        "i\u0307n.pt",
        "xn--a.pt",
        "xn--banco-.pt",
    ],
)
def test_a_name_that_could_deceive_stays_in_punycode(name):
    assert readable(coded(name)) == coded(name)


@pytest.mark.parametrize("path", ["/notícias/ação?q=é", "/Relatório de contas (1º).pdf", "/новости/東京"])
def test_a_path_is_decoded(path):
    assert readable("http://a.pt" + quote(path, safe="/?=()")) == "http://a.pt" + path


@pytest.mark.parametrize("sign", "\u202e\u2066\u200b\u200f\xad\x85\xa0\u2028\u3164\ufe0f\uff0f\u2044\n\0/?#%<")
def test_what_is_unseen_or_changes_the_meaning_stays_escaped(sign):
    escaped = quote(sign, safe="")
    assert readable(f"http://a.pt/%C3%A9{escaped}x") == f"http://a.pt/é{escaped}x"


def test_other_encodings_and_other_values_pass():
    for value in ("http://a.pt/not%EDcias%C3", "http://a.pt/%ED%A0%80%C0%AF", "50% de xn--", "[hidden]", 3, None):
        assert readable(value) == value


def test_decoding_brings_out_no_contact_and_hides_no_article():
    assert "912" not in readable("http://a.pt/%C3%A9/ligue%20912%20345%20678")
    assert "ana arroba" not in readable("http://a.pt/?de=ana%20arroba%20sapo.pt")
    assert readable("http://a.pt/s%C3%B3%20hoje/212345670").endswith("/212345670")


def test_folding():
    assert folded("Câmara-Évora .pt") == "camaraevora.pt"
