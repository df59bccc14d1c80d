"""Whether a response is a bot check: a page that a firewall shows in place of the one that was asked for.

A check is short, has few links and asks for nothing but proof of a browser or a person. So a real page counts although
it carries a firewall's headers and script, and so does a contact form with a captcha.
"""

import re
import tomllib
from importlib.resources import files
from itertools import islice
from typing import Final, Literal

from netcensus.content.mime import PAGE_TYPES, media_type
from netcensus.content.page import ParsedPage
from netcensus.content.reading import read, redirect_target
from netcensus.model.accents import without_accents
from netcensus.model.fetching import FetchResult, Headers

Evidence = Literal["header", "redirect", "markup", "wording", "captcha", "script"]

_MARKS: Final = tomllib.loads((files("netcensus.content.unseen") / "bot_checks.toml").read_text("utf-8"))
_MARKUP: Final[dict[str, list[str]]] = _MARKS["markup"]
_SENTENCE: Final = re.compile(rf"\b(?:{'|'.join(map(re.escape, _MARKS['wording']['sentences']))})\b")
_TITLE: Final = re.compile(rf"(?:{'|'.join(map(re.escape, _MARKS['wording']['titles']))})\W*(?:\|.*)?")
_CAPTCHA: Final = ",".join(f"{name},.{name},[id={name} i]" for name in _MARKUP["captchas"])
_ACTIVE: Final = re.compile(rb"<(?:script|iframe|form)|refresh|<title>(?:request rejected|client challenge)")
_ANCHOR: Final = re.compile(b"<a ")
_SETS_COOKIE: Final = re.compile(r"document\.cookie\s*=[^=]")
_RELOADS: Final = re.compile(r"location\.reload\s*\(|location(?:\.href)?\s*=\s*(?:\w+\.)?location\.href\s*[;<}]")
_NO_FIELDS: Final = frozenset({"hidden", "submit", "button", "image", "checkbox"})

_PLAIN_STATUSES: Final = frozenset({200, 203, 404, 410})
_MOST_BYTES: Final = 500_000
_MOST_LINKS: Final = 12
_MOST_WORDS: Final = 400  # With a vendor's own mark. Some explain themselves at length.
_FEW_WORDS: Final = 120  # By the general rules.
_FEW_LINKS: Final = 3
_NO_WORDS: Final = 20


def may_be_check(status: int, headers: Headers) -> bool:
    """Whether the body of a response that is no resource is worth reading, to see if it is a check."""
    length = headers.get("content-length", [""])[0]
    is_long = length.isdecimal() and (len(length) > 9 or int(length) > _MOST_BYTES)
    return status not in _PLAIN_STATUSES and "location" not in headers and _may_be_page(headers) and not is_long


def serves_checks(url: str) -> bool:
    """Whether the URL is that of a check or a captcha, or of a script of theirs."""
    url = url.lower()
    return any(mark in url for name in ("addresses", "watchers", "programs") for mark in _MARKUP[name])


def bot_check(url: str, result: FetchResult) -> Evidence | None:
    """What shows that the response is a check, or None if nothing does."""
    for name, values in _MARKS["headers"].items():
        if name in result.headers and result.headers[name][0].lower() in values:
            return "header"
    if result.status is not None and result.status // 100 == 3 and (target := redirect_target(url, result)):
        return "redirect" if any(mark in target.lower() for mark in _MARKUP["addresses"]) else None
    # Few pages get past these cheap tests, and only those are parsed a second time.
    body = result.body
    if not 0 < len(body) <= _MOST_BYTES or not _may_be_page(result.headers) or _has_many_links(body):
        return None
    is_refusal, body = result.status not in _PLAIN_STATUSES, body.lower()
    if not (is_refusal or _ACTIVE.search(body)):
        return None
    page = read(url, result).page
    return _judge(page, body.decode("latin-1"), is_refusal=is_refusal) if page else None


def _judge(page: ParsedPage, markup: str, *, is_refusal: bool) -> Evidence | None:
    text, title = _plain(page.text), _plain(page.columns["title"] or "")
    words = len(text.split())
    if words > _MOST_WORDS or page.tree is None:
        return None
    # A mark in the text is only being talked about.
    if any(mark in markup and mark not in text for mark in (*_MARKUP["addresses"], *_MARKUP["names"])):
        return "markup"
    links = len(page.tree.css("a[href]"))
    if _has_fields(page) or (not is_refusal and (words > _FEW_WORDS or links > _FEW_LINKS)):
        return None
    is_apart = is_refusal or not links or "noindex" in page.directives  # It is no part of a site's navigation.
    if is_apart and (_SENTENCE.search(f"{title} | {text}") or (_TITLE.fullmatch(title) and not _is_door(page))):
        return "wording"
    is_bare = not words or (words <= _NO_WORDS and (page.columns["has_forms"] or "noindex" in page.directives))
    if is_apart and (is_refusal or is_bare) and page.tree.css_first(_CAPTCHA):
        return "captcha"
    if words <= _NO_WORDS and not links and not page.tree.css_first("body [id], img"):
        if _SETS_COOKIE.search(markup) and _RELOADS.search(markup):
            return "script"
        if not (title or _is_door(page)) and any(mark in markup for mark in _MARKUP["watchers"]):
            return "script"
    return None


def _has_many_links(body: bytes) -> bool:
    return any(islice(_ANCHOR.finditer(body), _MOST_LINKS, None))


def _has_fields(page: ParsedPage) -> bool:
    """Whether there is more to fill in than the answer to a captcha."""
    return any(
        tag in ("input", "textarea", "select")
        and (attributes.get("type") or "").lower() not in _NO_FIELDS
        and "captcha" not in f"{attributes.get('name')} {attributes.get('id')}".lower()
        for tag, attributes in page.controls
    )


def _is_door(page: ParsedPage) -> bool:
    return any(role == "redirect" and reference for reference, role in page.references)


def _may_be_page(headers: Headers) -> bool:
    mime = media_type(headers.get("content-type"))[0]
    return mime is None or mime in PAGE_TYPES


def _plain(text: str) -> str:
    return without_accents(" ".join(text.replace("\u2019", "'").split())).lower()
