"""Turn a response into the columns of its row and its links, and say which bodies are worth the download."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final
from urllib.parse import quote

from xxhash import xxh3_128_hexdigest

from netcensus.content.base import Base
from netcensus.content.css import css_references
from netcensus.content.dates import classify, stated
from netcensus.content.encoding import charset_named, decode, detect_charset
from netcensus.content.mime import PAGE_TYPES, media_type
from netcensus.content.page import MAX_TEXT_COLUMN, ROBOT_NAMES, ParsedPage, directives_in, read_page
from netcensus.content.references import MAX_LINKS, Reference, links_of, refresh_reference
from netcensus.content.shingles import NO_SHINGLES, Hashes, fingerprint, shingles_of
from netcensus.content.sitemap import read_sitemap
from netcensus.content.text import text_digest
from netcensus.errors import INTERNAL_ERROR, raise_if_ours
from netcensus.model.fetching import REDIRECTS, FetchResult, Headers
from netcensus.model.links import Link
from netcensus.model.urls import MAX_URL_LENGTH, is_web, resolve, target_of
from netcensus.tables import Row

logger = logging.getLogger(__name__)

_TEXT_EXTENSION: Final = re.compile(r"[sxp]?html?|php\d?|aspx?|jspx?|jsf|cfm|cgi|do|action|css")
_OTHER_EXTENSION: Final = re.compile(
    r"png|jpe?g|jfif|gif|svgz?|webp|avif|ico|bmp|tiff?|heic|psd|eps|xcf|dia"
    r"|m?js|map|wasm|class|jar|swf|woff2?|[ot]tf|eot"
    r"|pdf|ps|dvi|rtf|docx?|xls[xm]?|pp[st]x?|od[tspg]|epub|mobi"
    r"|mp[34g]|mpeg|m4[av]|og[gav]|opus|wav|flac|aac|wm[av]|midi?|avi|mov|mkv|webm|flv|m3u8?|vtt|srt"
    r"|zip|t?gz|bz2|xz|zst|tar|rar|7z|iso|exe|msi|dmg|deb|rpm|apk|bin"
    r"|txt|[ct]sv|json|webmanifest|xml|xsl|rss|atom|rdf|ics|vcf|km[lz]|gpx|md|rst|tex|py|log|sql|ya?ml"
)
_SITEMAP_NAME: Final = re.compile(r"site[_-]?map", re.IGNORECASE)
_SITEMAP_EXTENSIONS: Final = frozenset({"xml", "gz", "txt"})
_SITEMAP_TYPES: Final = frozenset(
    {"application/xml", "text/xml", "application/gzip", "application/x-gzip", "application/octet-stream", "text/plain"}
)
# The MIME Sniffing standard's signs of HTML, also after a byte order mark or an XML declaration.
_HTML_START: Final = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*(?=<!doctype|<html))?"
    rb"<(?:!--|(?:!doctype\s+html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|meta|frameset)[\s>])",
    re.IGNORECASE,
)
_CSS_CHARSET: Final = re.compile(rb'@charset "(?!utf-16)([\w:.-]{1,40})";', re.IGNORECASE)
_LENGTH: Final = re.compile(r"[0-9]{1,15}")  # Up to a petabyte, so that sums stay within 64 bits.
_HIGH_BYTES: Final = re.compile(r"[\x80-\xff]+")
_DIRECTIVES_WITH_VALUE: Final = ("max-", "unavailable_after")
_CANONICAL_HEADER: Final = re.compile(r'<([^<>]*)>\s*;\s*rel="?canonical\b', re.IGNORECASE)
_AGENT: Final = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)", re.DOTALL)


@dataclass(slots=True)
class Reading:
    columns: Row
    links: list[Link] = field(default_factory=list)
    media: set[str] = field(default_factory=set)  # Targets referred to as images, scripts, fonts, sound or video.
    doubts: dict[str, int] = field(default_factory=dict)  # By target, what the markup holds against a link.
    sitemaps: list[str] = field(default_factory=list)  # Those that a sitemap index names. They are not links.
    dates: dict[str, str] = field(default_factory=dict)  # By target, as a sitemap writes them.
    is_page: bool = False  # Declared as HTML, or undeclared and read as HTML.
    shingles: Hashes = field(default_factory=lambda: NO_SHINGLES)
    text: str = ""  # What a page shows.
    page: ParsedPage | None = field(default=None, compare=False)  # Its one parse, for policies that need more of it.

    @property
    def nofollow(self) -> bool:
        return bool(self.columns.get("nofollow"))


def worth_reading(url: str, headers: Headers) -> bool:
    """Whether the body may hold links: HTML, CSS, a sitemap, or no declared type."""
    mime = media_type(headers.get("content-type"))[0]
    return mime is None or mime in PAGE_TYPES or mime == "text/css" or _may_be_sitemap(url, mime)


def probably_text(url: str) -> bool | None:
    """Whether the extension promises HTML, CSS or a sitemap. None where the URL does not tell."""
    path = target_of(url).partition("?")[0]
    _, dot, extension = path.rpartition("/")[2].partition(";")[0].lower().rpartition(".")
    if not dot:
        return None
    if _TEXT_EXTENSION.fullmatch(extension) or (extension in _SITEMAP_EXTENSIONS and _SITEMAP_NAME.search(path)):
        return True
    return False if _OTHER_EXTENSION.fullmatch(extension) else None


def redirect_target(url: str, result: FetchResult, *, keep_session: bool = False) -> str | None:
    """Where the Location header leads, or None if it is absent, blank or invalid."""
    location = result.header("location")
    target = resolve(url, _header_url(location), keep_session=keep_session) if location and location.strip() else None
    return target if target is not None and len(target) <= MAX_URL_LENGTH else None


def read(url: str, result: FetchResult) -> Reading:
    """Read a successful response to HEAD or GET. Whatever its body holds, the headers' columns are returned."""
    mime, label = media_type(result.headers.get("content-type"))
    modified = result.header("last-modified")
    date_class, last_modified = classify(modified, result.header("date"), result.started_at)
    whole = result.body_state == "whole"
    columns = {
        "mime": mime,
        "size": len(result.body) if whole else declared_size(result.headers, len(result.body)),
        "digest": xxh3_128_hexdigest(result.body) if whole else None,
        "etag": _header_text(result.header("etag")),
        "last_modified": last_modified,
        "last_modified_header": _header_text(modified),
        "date_class": date_class,
    }
    for directive in header_directives(result.headers):
        columns.update(dict.fromkeys(directives_in(directive), True))
    if canonical := _CANONICAL_HEADER.search(", ".join(result.headers.get("link", ()))):
        columns["canonical"] = _web_url(url, _header_url(canonical[1]))
    reading = Reading(columns, is_page=mime in PAGE_TYPES)
    try:
        _read_body(reading, url, result, mime, label)
    except BaseException as fault:
        # A panic in a Rust library is no Exception, and its class cannot be imported.
        if not isinstance(fault, Exception) and type(fault).__name__ != "PanicException":
            raise
        raise_if_ours(fault)
        logger.warning("The body of %s could not be read: %r", url, fault)
        columns["reason"] = INTERNAL_ERROR
    return reading


def _read_body(reading: Reading, url: str, result: FetchResult, mime: str | None, label: str | None) -> None:
    body = result.body
    looks_like_html = _HTML_START.match(body) is not None
    # A body whose coding was false is plain after all. One whose coding is broken is noise.
    readable = result.body_state == "whole" or (body and (result.body_state != "undecodable" or looks_like_html))
    base, charset = Base(url), "utf-8"
    references: list[Reference] = []
    if readable and (reading.is_page or (mime is None and looks_like_html)):
        reading.is_page = True
        charset = reading.columns["charset"] = detect_charset(body, label, url)
        page = reading.page = read_page(decode(body, charset))
        references = page.references
        base = Base(url, page.base) if page.base else base
        _describe_page(reading, page, base.url, result)
    elif readable and (mime == "text/css" or (mime is None and url.partition("?")[0].endswith(".css"))):
        rule = _CSS_CHARSET.match(body)
        label = charset_named(label or "") or (rule and charset_named(rule[1].decode())) or "utf-8"
        reading.columns["charset"] = detect_charset(body, label)
        references = css_references(decode(body, reading.columns["charset"]))
    elif readable and _may_be_sitemap(url, mime) and (sitemap := read_sitemap(url, body)):
        reading.links = [(target, "navigation") for target in sitemap.urls[:MAX_LINKS]]
        reading.sitemaps, reading.dates = sitemap.sitemaps, sitemap.dates
        return
    refresh = refresh_reference(_header_url(result.header("refresh") or ""))
    if refresh and (target := resolve(url, refresh)) and not refresh.startswith("#") and is_web(target):
        references.insert(0, (target, "redirect"))
    if references:
        reading.links, reading.media, reading.doubts = links_of(references, base, charset)


def _describe_page(reading: Reading, page: ParsedPage, base: str, result: FetchResult) -> None:
    columns, served = reading.columns, result.header("date")
    reading.text, reading.shingles = page.text, shingles_of(page.text)
    dates = (stated(written, served, result.started_at) for written in page.dates)
    columns.update(
        page.columns,
        text_fingerprint=fingerprint(reading.shingles),
        text_digest=text_digest(f"{page.columns['title'] or ''} {page.text}"),
        words=page.words,
        stated_date=next(filter(None, dates), None),
        canonical=columns.get("canonical") or (_web_url(base, page.canonical) if page.canonical else None),
        **{name: name in page.directives or name in columns for name in ("nofollow", "noindex")},
    )


def _web_url(base: str, reference: str) -> str | None:
    url = resolve(base, reference.strip())
    return url if url and is_web(url) and len(url) <= MAX_URL_LENGTH else None


def _may_be_sitemap(url: str, mime: str | None) -> bool:
    return (mime is None or mime in _SITEMAP_TYPES) and _SITEMAP_NAME.search(target_of(url)) is not None


def declared_size(headers: Headers, received: int = 0) -> int | None:
    """Content-Length, unless it counts coded bytes, is overruled or is contradicted."""
    for name in ("content-encoding", "transfer-encoding"):
        if any(coding.strip().lower() not in ("", "identity") for coding in headers.get(name, ())):
            return None
    lengths = {length.strip() for value in headers.get("content-length", ()) for length in value.split(",")}
    if len(lengths) != 1 or not _LENGTH.fullmatch(length := lengths.pop()):
        return None
    # Scripts answer HEAD with a length of 0 whatever GET would bring, so only a body that was read is empty.
    return int(length) if int(length) >= max(received, 1) else None


def _header_text(value: str | None) -> str | None:
    """Latin-1 stays as it is, so that the value can be sent back. No database takes a NUL well."""
    return value[:MAX_TEXT_COLUMN].replace("\0", "\ufffd") if value else None


def _header_url(value: str) -> str:
    """Browsers escape the bytes of a URL in a header as they came, whichever encoding they are in."""
    return _HIGH_BYTES.sub(lambda found: quote(found[0], encoding="latin-1"), value)


def header_directives(headers: Headers) -> Iterator[str]:
    """Those of X-Robots-Tag that are for us. `name:` makes the directives after it apply to that robot alone."""
    for value in headers.get("x-robots-tag", ()):
        for_us = True
        for directive in value.lower().split(","):
            named = _AGENT.match(directive)
            if named and not named[1].startswith(_DIRECTIVES_WITH_VALUE):
                for_us, directive = named[1] in ROBOT_NAMES, named[2]
            if for_us:
                yield directive


def location_of(url: str, result: FetchResult) -> str | None:
    return redirect_target(url, result) if result.status in REDIRECTS else None
