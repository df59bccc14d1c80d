import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.errors import UsageError
from netcensus.seedgen.sources.zone import read_zone

ZONE = """\
$origin PT.
$TTL 1h
@ IN SOA ns.test. admin.test. ( ; a comment (
    1 3600 600
86400 60 )
  NS ns.test.
Loja 3600 in ns ns1.test. ; delegação
\tIN NS ns2.test.
mail-only MX 10 mx.test.
texto TXT "a ( b ; c"
      A 192.0.2.1
0p9mhaveqvm6t7vbl5lop2u3t2rp3tom NSEC3 1 1 0 - ( 2t7b4g4vsa5smi47k61mv5bv1a22bojr
    NS SOA RRSIG )
    RRSIG NSEC3 8 2 3600 20300101000000 20200101000000 1 pt. AAAA
_dmarc.loja CNAME x.test.
a._domainkey.loja CNAME x.test.
*.tudo A 192.0.2.1
pão IN 1d NS ns.test.
$ORIGIN com
ns NS ns.test.
www.fora.org. AAAA 2001:db8::1
"""
NAMES = ["loja.pt", "texto.pt", "xn--po-sia.pt", "ns.com.pt", "www.fora.org"]


def read(folder, text, origin=None, pack=bytes):
    path, bad = folder / "zone", []
    path.write_bytes(pack(text.encode()))
    return list(read_zone(path, lambda number, _: bad.append(number), origin)), bad


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
def test_only_hosts_and_delegations_are_names(tmp_path, pack):
    assert read(tmp_path, ZONE, pack=pack) == (NAMES, [])


@pytest.mark.parametrize(
    "line",
    ["rubbish", "x A 999.1.1.1", "x NS", "x NS ( a.test.", "x NS a. )", "a..b NS a.", "$GENERATE 1-999999999 h$ NS a."],
)
def test_a_bad_line_is_reported_and_the_rest_is_read(tmp_path, line):
    assert read(tmp_path, f"$ORIGIN pt.\na NS n.\n{line}\nb NS n.\n") == (["a.pt", "b.pt"], [3])


def test_no_other_file_is_included(tmp_path):
    (tmp_path / "other").write_text("other.pt. NS n.\n")
    assert read(tmp_path, f"$INCLUDE {tmp_path}/other\na.pt. NS n.\n") == (["a.pt"], [1])


def test_the_origin_comes_from_the_soa_or_the_caller(tmp_path):
    assert read(tmp_path, "pt. SOA a. b. 1 2 3 4 5\na NS n.\n", "org") == (["a.pt"], [])
    assert read(tmp_path, "a NS n.\n", "PT.") == (["a.pt"], [])
    with pytest.raises(UsageError, match=r"Line 1 .*\$ORIGIN"):
        read(tmp_path, "a NS n.\n")


def test_a_list_of_names_is_no_zone(tmp_path):
    with pytest.raises(UsageError, match="--names"):
        read(tmp_path, "a.pt\nb.pt\n")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'()";\\@.*\t \n', "a", " NS ", " A ", "$ORIGIN ", "1", "é"])).map("".join))
def test_no_text_hides_the_records_around_it(tmp_path_factory, text):
    names, _ = read(tmp_path_factory.getbasetemp(), f"first.pt. NS n.\n{text}\nlast.pt. NS n.\n")
    assert (names[0], names[-1]) == ("first.pt", "last.pt")
