import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest

from netcensus.fetch.body import Body, zstd

TEXT = b"<p>Era uma vez um censo.</p>" * 9000 + random.Random(1).randbytes(40_000)
CODINGS = {
    "gzip": (["gzip"], gzip.compress),
    "x-gzip": (["x-gzip"], gzip.compress),
    "gzip-members": (["gzip"], lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
    "deflate": (["deflate"], zlib.compress),
    "raw-deflate": (["deflate"], lambda data: zlib.compress(data, wbits=-15)),
    "br": (["br"], lambda data: brotli.compress(data, quality=1, lgwin=18)),
    "zstd": (["zstd"], zstd.compress),
    "zstd-frames": (["zstd"], lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:])),
    "stacked": (["gzip", "br"], lambda data: brotli.compress(gzip.compress(data), quality=1)),
}


def read(codings, sent, *, limit=10**6, size=10**6):
    body = Body(codings, limit)
    verdicts = (body.add(sent[at : at + size]) for at in range(0, len(sent), size))
    return next(filter(None, verdicts), None) or body.end(), body.content()


@pytest.mark.parametrize("name", CODINGS)
class TestEachCoding:
    @pytest.mark.parametrize("size", [1, 1000, 10**6])
    def test_is_decoded(self, name, size):
        codings, encode = CODINGS[name]
        assert read(codings, encode(TEXT), limit=len(TEXT), size=size) == ("whole", TEXT)

    def test_may_be_empty(self, name):
        codings, encode = CODINGS[name]
        assert read(codings, encode(b"")) == read(codings, b"") == ("whole", b"")

    def test_one_byte_too_many(self, name):
        codings, encode = CODINGS[name]
        assert read(codings, encode(TEXT), limit=len(TEXT) - 1) == ("too_large", TEXT[:-1])

    def test_bomb_is_never_unpacked(self, name):
        codings, encode = CODINGS[name]
        bomb = encode(bytes(10_000_000))
        tracemalloc.start()
        result = read(codings, bomb, limit=100_000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result == ("too_large", bytes(100_000))
        assert peak < 2_000_000

    def test_false_claim_keeps_the_bytes_received(self, name):
        assert read(CODINGS[name][0], TEXT) == ("undecodable", TEXT)

    def test_truncated_stream_keeps_its_start(self, name):
        codings, encode = CODINGS[name]
        state, content = read(codings, encode(TEXT)[:-2000])
        assert (state, content[:1000]) == ("undecodable", TEXT[:1000])


def test_junk_after_gzip_is_ignored():
    assert read(["gzip"], gzip.compress(TEXT) + b"<!-- 0.2 s -->") == ("whole", TEXT)


@pytest.mark.parametrize("name", ["none", "utf-8", "identity", ""])
def test_unknown_name_is_no_coding(name):
    assert read([name], TEXT) == ("whole", TEXT)


def test_limit_holds_for_bytes_that_decode_to_nothing():
    assert read(["gzip"], gzip.compress(b"") * 1000, limit=5000)[0] == "too_large"
