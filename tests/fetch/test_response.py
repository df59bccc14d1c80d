import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.fetch.response import MAX_CHUNK_LINE, MAX_HEAD, ResponseParser

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
FIVE = b"Content-Length: 5\r\n\r\nhello"

# The bytes sent; then the status, the body, what ends it, and whether the connection may be used again.
CASES = {
    "plain": (OK + FIVE, 200, b"hello", "itself", True),
    "bare-lf": (b"HTTP/1.1 200 OK\nContent-Length: 5\n\nhello", 200, b"hello", "itself", True),
    "folded": (OK + b"Content-Length:\r\n\t5\r\n\r\nhello", 200, b"hello", "itself", True),
    "space-before-colon": (OK + b"Content-Length : 5\r\n\r\nhello", 200, b"hello", "itself", True),
    "no-colon": (OK + b"PHP Warning\r\n" + FIVE, 200, b"hello", "itself", True),
    "no-reason": (b"HTTP/1.1 404\r\n" + FIVE, 404, b"hello", "itself", True),
    "leading-blanks": (b"\r\n\n" + OK + FIVE, 200, b"hello", "itself", True),
    "icy": (b"ICY 200 OK\r\n\r\nhello", 200, b"hello", "close", False),
    "interim": (b"HTTP/1.1 100\r\n\r\nHTTP/1.1 103 Hints\r\nA: b\r\n\r\n" + OK + FIVE, 200, b"hello", "itself", True),
    "http-1.0": (b"HTTP/1.0 200 OK\r\n" + FIVE, 200, b"hello", "itself", False),
    "http-1.0-alive": (b"HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\n" + FIVE, 200, b"hello", "itself", True),
    "closing": (OK + b"Connection: close\r\n" + FIVE, 200, b"hello", "itself", False),
    "repeated-length": (OK + b"Content-Length: 5, 05\r\n" + FIVE, 200, b"hello", "itself", True),
    "second-length-longer": (OK + b"Content-Length: 2\r\n" + FIVE, 200, b"hello", "itself", False),
    "second-length-shorter": (OK + b"Content-Length: 9\r\n" + FIVE, 200, b"hello", "close", False),
    "negative-length": (OK + b"Content-Length: -1\r\n\r\nhello", 200, b"hello", "close", False),
    "vast-length": (OK + b"Content-Length: " + b"9" * 5000 + b"\r\n\r\nhello", 200, b"hello", "close", False),
    "identity": (OK + b"Transfer-Encoding: identity\r\n" + FIVE, 200, b"hello", "itself", True),
    "surplus": (OK + FIVE + b"!", 200, b"hello", "itself", False),
    "short": (OK + FIVE[:-2], 200, b"hel", "nothing", False),
    "204-with-body": (b"HTTP/1.1 204\r\n" + FIVE, 204, b"", "itself", False),
    "204-with-length": (b"HTTP/1.1 204\r\n" + FIVE[:-5], 204, b"", "itself", False),
    "304-with-length": (b"HTTP/1.1 304\r\n" + FIVE[:-5], 304, b"", "itself", True),
    "304-with-body": (b"HTTP/1.1 304\r\n" + FIVE, 304, b"", "itself", False),
    "chunks": (CHUNKED + b"2;a=b\r\nhe\r\n03 \nllo\n0\r\nSum: 1\r\n\r\n", 200, b"hello", "itself", True),
    "chunks-surplus": (CHUNKED + b"5\r\nhello\r\n0\r\n\r\n!", 200, b"hello", "itself", False),
    "chunks-no-last-line": (CHUNKED + b"5\r\nhello\r\n0\r\n", 200, b"hello", "close", False),
    "chunks-cut": (CHUNKED + b"5\r\nhello\r\n", 200, b"hello", "nothing", False),
    "chunk-size-not-hex": (CHUNKED + b"2\r\nhe\r\nzz\r\n", 200, b"he", "fault", False),
    "chunk-too-long": (CHUNKED + b"2\r\nhello\r\n", 200, b"he", "fault", False),
    "chunk-line-endless": (CHUNKED + b"2;" + b"x" * MAX_CHUNK_LINE, 200, b"", "fault", False),
    "not-http": (b"SSH-2.0", None, b"", "fault", False),
    "no-status": (b"HTTP/1.1 OK\r\n\r\n", None, b"", "fault", False),
    "head-cut": (OK + b"Content-", None, b"", "nothing", False),
}


def parse(pieces):
    parser = ResponseParser()
    body = b"".join([parser.feed(piece) for piece in pieces])
    ending, reusable = "fault" if parser.broken else "itself", parser.done and parser.reusable
    if not (parser.done or parser.broken):
        parser.feed_eof()
        ending = "close" if parser.done else "nothing"
    return parser.status, body, ending, reusable, parser.headers


def in_pieces(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("size", [1, 3, 1 << 20])
def test_response_is_read_as_a_browser_would(name, size):
    sent, *expected = CASES[name]
    assert list(parse(in_pieces(sent, size))[:4]) == expected


def test_headers_keep_their_bytes_and_repeats():
    sent = OK + "Location: /à\r\nSet-Cookie: a=1\r\nSET-COOKIE: b=2;\r\n  Path=/\r\n\r\n".encode()
    assert parse([sent])[4] == {"location": ["/Ã\xa0"], "set-cookie": ["a=1", "b=2; Path=/"]}


@pytest.mark.parametrize("size", [7, 1 << 20])
@pytest.mark.parametrize(("excess", "status"), [(0, 200), (1, None)])
def test_head_is_read_up_to_its_limit(size, excess, status):
    sent = (OK + b"A: ").ljust(MAX_HEAD - 4 + excess, b"a") + b"\r\n\r\n"
    assert parse(in_pieces(sent, size))[0] == status


@pytest.mark.parametrize("filler", [b"\r\n", b"HTTP/1.1 100 Continue\r\n\r\n"])
def test_endless_preamble_is_a_fault(filler):
    assert parse([filler * (MAX_HEAD // len(filler) + 1)])[2] == "fault"


@st.composite
def damaged_responses(draw):
    sent = bytearray(draw(st.sampled_from([case[0] for case in CASES.values() if len(case[0]) < 200])))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(sent)))
        patch = st.sampled_from([b"\r", b"\n", b"\r\n", b" ", b":", b"0", OK]) | st.binary(max_size=3)
        sent[at : at + draw(st.integers(0, 3))] = draw(patch)
    return bytes(sent)


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(damaged_responses(), st.lists(st.integers(0, 120)))
def test_any_split_gives_the_same_result(sent, cuts):
    cuts = sorted(cuts)
    pieces = [sent[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert parse(pieces) == parse([sent]) == parse(in_pieces(sent, 1))
