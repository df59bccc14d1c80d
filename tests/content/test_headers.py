from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.content.dates import classify, parse_http_date
from netcensus.content.mime import media_type
from netcensus.content.servers import describe

JULY = 995_191_200
NOW = 1_700_000_000
quick = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("values", "wanted"),
    [
        (None, (None, None)),
        (["html"], (None, None)),
        (["TEXT/HTML; CHARSET=UTF-8"], ("text/html", "UTF-8")),
        (['text/html ;; x="a,b;charset=no"; charset="g\\bk";'], ("text/html", "gbk")),
        (["text/html;charset=gbk", "text/html", "*/*"], ("text/html", "gbk")),
        (["text/plain;charset=gbk, text/html"], ("text/html", None)),
    ],
)
def test_media_type(values, wanted):
    assert media_type(values) == wanted


@quick
@given(st.text(alphabet='a=;"\\ charset'))
def test_no_parameter_changes_the_type(parameters):
    assert media_type([f"text/html;{parameters}"])[0] == "text/html"


@pytest.mark.parametrize(
    ("header", "wanted"),
    [
        ("Sun, 15 Jul 2001 10:00:00 GMT", ("valid", JULY)),
        ("Sunday, 15-Jul-01 10:00:00 GMT", ("valid", JULY)),
        ("Sun Jul 15 10:00:00 2001", ("valid", JULY)),
        ("Sun, 15 Jul 2001 11:30:00 +0130", ("valid", JULY)),
        ("Sun, 15 Jul 2001 10:00:00 GMT; length=12", ("valid", JULY)),
        (None, ("missing", None)),
        ("ontem", ("unparseable", None)),
        ("Sat, 31 Feb 2001 10:00:00 GMT", ("unparseable", None)),
        ("Mon, 01 Jan 0001 00:00:00 GMT", ("implausible", None)),
        (formatdate(NOW - 2), ("generated", None)),
        (formatdate(NOW - 3), ("valid", NOW - 3)),
        (formatdate(NOW + 86_401), ("future", None)),
    ],
)
@pytest.mark.parametrize("date", [formatdate(NOW), None, "hoje"])
def test_date_classes(header, date, wanted):
    assert classify(header, date, NOW) == wanted


def test_a_generated_date_is_judged_by_the_clock_of_the_server():
    assert classify(formatdate(JULY), formatdate(JULY), NOW) == ("generated", None)


@quick
@given(st.integers(0, 2**33))
def test_a_formatted_date_is_read_back(seconds):
    assert parse_http_date(formatdate(seconds, usegmt=True)) == seconds


@pytest.mark.parametrize(
    ("header", "wanted"),
    [
        (None, (None, None)),
        (" ", (None, None)),
        ("Microsoft-IIS/10.0", ("Microsoft", "Windows")),
        ("Apache/1.3.19 (Unix) (Red-Hat/Linux)", ("Apache", "Linux")),
        ("Apache/2.4 (Unix)", ("Apache", "Unix")),
        ("NGINX", ("nginx", None)),
        ("Apache-Coyote/1.1", ("Apache-Coyote", None)),
    ],
)
def test_servers(header, wanted):
    assert describe(header) == wanted
