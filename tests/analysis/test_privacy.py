import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.analysis.privacy import hide_contacts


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
        "2001:db8::1",
        "mailto",
        910000000,
        None,
    ],
)
def test_other_values_stay(cell):
    assert hide_contacts(cell) == cell


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab1/?=&.-_%", max_size=80), st.sampled_from(["@", "%40"]), st.text("ab1/?=&.-_%", max_size=80))
def test_an_address_is_hidden_wherever_it_stands(before, at, after):
    assert "silva" not in hide_contacts(f"http://a.pt/{before}silva{at}correio.pt{after}")
