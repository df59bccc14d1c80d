import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.content.sitemap import Sitemap, read_sitemap
from netcensus.fetch.exchange import MAX_BODY

URL = "http://a.pt/sitemap.xml"
URLS = ["http://a.pt/?a=1&b=2", "http://a.pt/?a=1&copy=2", "http://a.pt/c"]
URLSET = b"""<?xml version="1.0"?><!-- <html> --><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>http://a.pt/?a=1&amp;b=2</loc><image:image><image:loc>http://a.pt/i.png</image:loc></image:image></url>
<url><loc> http://A.pt/?a=1&copy=2 </loc></url><!-- <url><loc>http://a.pt/old</loc></url> -->
<url><loc><![CDATA[http://a.pt/c]]></loc></url><url><loc>mailto:a@a.pt</loc></url></urlset>"""


@pytest.mark.parametrize(
    "body",
    [URLSET, gzip.compress(URLSET, mtime=0), URLSET.decode().encode("utf-16"), "\r\n".join(URLS).encode("utf-8-sig")],
    ids=["xml", "gzip", "utf-16", "text"],
)
def test_every_form_gives_the_same_urls(body):
    assert read_sitemap(URL, body) == Sitemap(urls=URLS)


def test_an_index_names_sitemaps():
    body = b"<s:sitemapindex><s:sitemap><s:loc>http://a.pt/1.xml</s:loc>"
    assert read_sitemap(URL, body) == Sitemap(sitemaps=["http://a.pt/1.xml"])


@pytest.mark.parametrize("body", [b"", b"Not found", b"<html><urlset>", b"<rss></rss>", b"\x1f\x8bnoise"])
def test_what_is_no_sitemap(body):
    assert read_sitemap(URL, body) is None


def test_entities_are_not_expanded():
    body = b'<!DOCTYPE urlset [<!ENTITY x "y">]><urlset><url><loc>http://a.pt/&x;</loc></url></urlset>'
    assert read_sitemap(URL, body).urls == ["http://a.pt/&x;"]


def test_gzip_is_unpacked_only_up_to_the_limit():
    body = gzip.compress(URLSET + b" " * MAX_BODY + b"<loc>http://a.pt/late</loc>", 1)
    assert read_sitemap(URL, body).urls == URLS


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([URLSET, gzip.compress(URLSET, mtime=0)]), st.integers(0, len(URLSET)))
def test_a_cut_file_gives_only_whole_urls(body, length):
    urls = (read_sitemap(URL, body[:length]) or Sitemap()).urls
    assert urls == URLS[: len(urls)]
