"""The URLs of a sitemap: a `urlset`, a `sitemapindex` or a list in plain text, gzipped or not.

Real sitemaps are often cut, or hold a bare `&`, where an XML parser stops or drops text. So the `loc`
elements are picked out by pattern, which also leaves no way to expand an entity or to fetch a DTD.
"""

import re
import zlib
from dataclasses import dataclass, field
from html import unescape
from itertools import islice
from typing import Final

from w3lib.encoding import html_to_unicode

from netcensus.fetch.exchange import MAX_BODY
from netcensus.urls import MAX_URL_LENGTH, is_web, resolve

MAX_ENTRIES: Final = 200_000  # Four times what the protocol allows.

_GZIP_MAGIC: Final = b"\x1f\x8b"
_GZIP_STEP: Final = 4_096
_ROOT_WITHIN: Final = 65_536
_ROOT: Final = re.compile(r"<([\w.-]{1,40}:)?(urlset|sitemapindex|html)[\s>/]", re.IGNORECASE)
_COMMENT: Final = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ENTITY: Final = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_LISTED_URL: Final = re.compile(r"(?:^|(?<=\r))[ \t]*+(https?://[^\r\n]+)", re.IGNORECASE | re.MULTILINE)


@dataclass(slots=True)
class Sitemap:
    urls: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)  # Those that an index names.


def read_sitemap(url: str, body: bytes) -> Sitemap | None:
    """What the file at `url` lists, as far as it can be read, or None if it is no sitemap."""
    if body.startswith(_GZIP_MAGIC):
        body = _gunzip(body)
    text = html_to_unicode("text/xml; charset=utf-8", body)[1].lstrip()  # The protocol demands UTF-8.
    if _LISTED_URL.match(text):
        return Sitemap(urls=_web_urls(url, [line[1] for line in islice(_LISTED_URL.finditer(text), MAX_ENTRIES)]))
    text = _COMMENT.sub("", text)
    root = _ROOT.search(text, 0, _ROOT_WITHIN)
    if root is None or root[2].lower() == "html":
        return None
    # Only the root's own prefix: `image:loc` and the like belong to extensions.
    loc = rf"<(?:{re.escape(root[1] or '')})?loc(?:\s[^<>]*+)?>\s*+(?:<!\[CDATA\[([^<>]*)\]\]>\s*+|([^<]*+))</"
    entries = islice(re.finditer(loc, text, re.IGNORECASE), MAX_ENTRIES)
    urls = _web_urls(url, [entry[1] or _ENTITY.sub(lambda e: unescape(e[0]), entry[2] or "") for entry in entries])
    return Sitemap(urls=urls) if root[2].lower() == "urlset" else Sitemap(sitemaps=urls)


def _web_urls(base: str, references: list[str]) -> list[str]:
    urls = dict.fromkeys(resolve(base, reference) for reference in references if reference.strip())
    return [url for url in urls if url and is_web(url) and len(url) <= MAX_URL_LENGTH]


def _gunzip(packed: bytes) -> bytes:
    """As much as unpacks, up to the limit on a body. Small steps keep what precedes a fault."""
    unpacker, body = zlib.decompressobj(wbits=31), bytearray()
    for start in range(0, len(packed), _GZIP_STEP):
        try:
            body += unpacker.decompress(packed[start : start + _GZIP_STEP], MAX_BODY - len(body))
        except zlib.error:
            break
        if unpacker.eof or len(body) >= MAX_BODY:
            break
    return bytes(body)
