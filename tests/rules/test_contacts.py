import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.rules.contacts import hide_contacts, hide_contacts_in_html


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("mailto:ana@a.pt?cc=rui@a.pt", "mailto:[hidden]"),
        ("TEL:+44-20-7946-0000", "TEL:[hidden]"),
        ("http://a.pt/ana.silva@a.pt", "http://a.pt/[hidden]"),
        ("http://a.pt/?email=ana%40a.pt&x=1", "http://a.pt/?email=[hidden]&x=1"),
        ("http://a.pt/?to=ana%2540a%2Ept", "http://a.pt/?to=[hidden]"),
        ("http://a.pt/go?to=tel%3A123456", "http://a.pt/go?to=tel%3A[hidden]"),
        ("https://wa.me/447700900000?text=a", "https://wa.me/[hidden]?text=a"),
        ("https://api.whatsapp.com/send?phone=5511900000000", "https://api.whatsapp.com/send?phone=[hidden]"),
        ("http://a.pt/+351%20210%20000%20000", "http://a.pt/[hidden]"),
        ("http://a.pt/ligue%20910-000-000", "http://a.pt/ligue%20[hidden]"),
        ("http://a.pt/00351910000000", "http://a.pt/[hidden]"),
        ("tel910000000:", "tel[hidden]:"),
        ("http://a.pt/call/912345678", "http://a.pt/call/[hidden]"),
        ("http://a.pt/explicacoes-912-345-678", "http://a.pt/explicacoes-[hidden]"),
        ("http://a.pt/noticia/212345670?tel=212345670", "http://a.pt/noticia/212345670?tel=[hidden]"),
        ("Ana Sousa, explicações: 912 345 678", "Ana Sousa, explicações: [hidden]"),
        ("Contacto:912345678", "Contacto:[hidden]"),
        ("Tel:21 345 67 89", "Tel:[hidden]"),
        ("Tel./Fax: 213.45.67.89", "Tel./Fax: [hidden]"),
        ("Táxis Silva912345678", "Táxis Silva[hidden]"),
        ("Telefone 345 6789", "Telefone [hidden]"),
        ("Ref. 12 - 912 345 678", "Ref. 12 - [hidden]"),
        ("T2 em Braga 912345678 - 500 €", "T2 em Braga [hidden] - 500 €"),
        ("Email:ana@a.pt", "Email:[hidden]"),
        ("Veja a.pt/noticia/212345670 ou ligue 212345670", "Veja a.pt/noticia/212345670 ou ligue [hidden]"),
        ("Write to ana@a.pt today", "Write to [hidden] today"),
        (["mailto:ana@a.pt"], ["mailto:[hidden]"]),
    ],
)
def test_contacts_are_hidden(text, shown):
    assert hide_contacts(text) == shown
    assert hide_contacts(shown) == shown


@pytest.mark.parametrize(
    "cell",
    [
        "http://a.pt/logo@2x.png",
        "http://a.pt/@ana.silva",
        "http://hotel:8080/2024/01/15/a?id=1234567",
        "http://a.pt/2024-01-15-10-30",
        "http://213.13.146.142/",
        *("http://a.pt/noticia/212345670", "http://a.pt/912345678", "http://a.pt/?id=912345678", "/noticia/212345670"),
        *("http://a.pt/hotel/212345670", "http://a.pt/telemoveis/912345678.html", "http://a.pt/obras-212345670"),
        *("http://a.pt/?q=lei+20240115", "https://cdn.a.pt/jquery@3.7.1/jquery.min.js", "a.pt/noticia/212345670"),
        *(
            "912345678.blogspot.pt",
            "212.34.56.78",
            "Notícia 212345670",
            "Artigo n.º 212345670",
            "ISBN 978-972-0-04671-0",
        ),
        *("1000-001 Lisboa", "2023-05-08 12:30", "2019 2020 2021", "1 250 000 €", "1 250 000 000 €", "siga @a.b"),
        *("demo-20261231-201228", "survey-demo-20261231-2012-again", "2026-12-31-2"),
        *("38.736946", "Chrome 120.0.6099.109", "0f3a912345678bc4", "Look at example.org", "siga @ana.silva"),
        *("http://a.pt/livros-xsl-206_208_733.html", "01-27-2016 02:44", "Collection: 9781782399636"),
        *("/212345670", "/2024/212345670", "/Noticia/212345670", "/?p=212345670", "a.pt:8080/noticia/212345670"),
        *("Veja /2024/212345670", "a.pt?p=212345670", '<a href="/212345670">', "IMG_212345678.jpg"),
        *("€ 1 250 000 000", "EUR 250 000 000", "250 000 000 €", "+1 250 000 €"),
        "2001:db8::1",
        "mailto",
        910000000,
        None,
    ],
)
def test_other_values_stay(cell):
    assert hide_contacts(cell) == cell


@pytest.mark.parametrize(
    "contact",
    [
        *("ana@example.org", "ana (at) example (dot) org", "ana [arroba] example.org", "ana @ example.org"),
        *("ana at example dot org", "ana arroba example ponto pt", "ana.sousa at gmail.com", "joão@câmara.pt"),
        *("+351 21 345 6789", "(+351) 912.345.678", "912-345-678", "21 345 67 89", "(020) 7946 0958", "+1 555 0100"),
        *("912345678", "912\xa0345\xa0678", "91 234 56 78", "00351912345678", "912 345 678 / 213 456 789"),
        *("(11) 91234-5678", "06.12.34.56.78", "555-123-4567", "9 1 2 3 4 5 6 7 8", "912.34.56.78", "21.3456789"),
        "020 7424 0800 / 020 7424 0801",
    ],
)
def test_a_contact_among_words_is_hidden(contact):
    assert hide_contacts(f"Use {contact}, hoje") == "Use [hidden], hoje"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab1/?=&.-_%", max_size=80), st.sampled_from(["@", "%40"]), st.text("ab1/?=&.-_%", max_size=80))
def test_an_address_is_hidden_wherever_it_stands(before, at, after):
    assert "silva" not in hide_contacts(f"http://a.pt/{before}silva{at}correio.pt{after}")


@pytest.mark.parametrize("number", ["912345678", "912 345 678", "+351 912 345 678"])
@pytest.mark.parametrize(
    "text",
    [
        *("Renda 650€ {}", "Apartamento 120 000 € {}", "50 EUR {}", "€650 {}", "Ref. 4471 {}", "Ref. 12 {}"),
        *("Pizzaria {} 100% caseiro", "Ligue já {} 100% português", "Quarto {} 500 €", "Quarto {} €500"),
        *("Táxi 24h-{}", "Tlm_{}", "ana_{}", "{}_Ana", "212345678 /{}", "Ana /{}"),
    ],
)
def test_what_speaks_for_another_number_does_not_save_a_telephone(text, number):
    assert "345" not in hide_contacts(text.format(number))


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("<p>Tel: 912&nbsp;345&nbsp;678</p>", "<p>Tel: [hidden]</p>"),
        ("<p><b>912</b> 345\n  678<a href=/a>a</a>", "<p>[hidden]<a href=/a>a</a>"),
        ("<p>ana<span class=x>&#x40;</span>a<!-- -->.pt", "<p>[hidden]"),
        ('<meta content="912&#160;345&#160;678">', '<meta content="[hidden]">'),
        ("<td>912<td>345<td>678<p><b>a</b> &amp;\n b < c", "<td>912<td>345<td>678<p><b>a</b> &amp;\n b < c"),
    ],
)
def test_markup_does_not_save_a_contact(source, shown):
    assert hide_contacts_in_html(source) == shown
