"""What one response for a home page says of how its domain is used. docs/methods/survey.md has the rules."""

import re
from typing import Final, NamedTuple

from netcensus.content.anchors import is_hidden
from netcensus.content.encoding import decode
from netcensus.content.page import ParsedPage
from netcensus.content.parsing import parse
from netcensus.content.reading import Reading, location_of, read
from netcensus.content.text import text_digest
from netcensus.content.unseen.placeholders import placeholder
from netcensus.content.unseen.shells import is_shell
from netcensus.model.fetching import FetchResult
from netcensus.model.scope import domain_of
from netcensus.model.urls import MAX_URL_LENGTH, host_of, is_web, resolve, target_of
from netcensus.tables import Row

SHARED_BY: Final = 10  # Domains that must show one stub for it to be a parking page.
SHARED_PAGE: Final = {"use": "parked", "use_reason": "shared_page"}

_DOOR_WORDS: Final = 80  # A page with more says something of its own, whichever of its site's pages it refreshes to.
_DOOR_LINKS: Final = 2
_FRAME_WORDS: Final = 10
_REAL_LINKS: Final = 25  # A home page that leads to more of its site's pages is no placeholder, whatever its title.
_BLANK_BYTES: Final = 512
# The most words, and links to pages of its own site, that a stub has: if it names its domain, and if it does not.
_NAMED_STUB: Final = (300, 2)
_NAMELESS_STUB: Final = (150, 0)
_ELEMENTS: Final = ("has_scripts", "has_frames", "has_images", "has_forms")
_NOSCRIPT: Final = re.compile(r"<noscript\b.*?(?:</noscript|\Z)", re.IGNORECASE | re.DOTALL)
_WIDGET: Final = re.compile(r"[/=]embed|//player\.|/plugins/")
_HOUSEKEEPING: Final = ("/cgi-bin/", "/.well-known/")


class Home(NamedTuple):
    """Either it `leads_to` another URL, or `columns` have its use."""

    columns: Row
    leads_to: str | None = None
    page: ParsedPage | None = None


def judge(domain: str, url: str, result: FetchResult) -> Home:
    """The column `is_stub` marks an active page that is a parking page if many domains show it."""
    if (target := location_of(url, result)) and is_web(target):
        return Home({}, target)
    if not 200 <= (result.status or 0) < 300:
        return Home({"use": "error", "use_reason": "http_error"})
    reading = read(url, result)
    page, own = reading.page, _own_pages(domain, url, reading)
    if page and len(own) <= _REAL_LINKS and (kind := placeholder(page, result.body)):
        return Home({"use": kind, "use_reason": "placeholder", "page_digest": _digest(domain, page)[0]}, page=page)
    # On a site, a refresh or a script sends away only old browsers, or visitors whose time is up.
    is_site = len(own) > _DOOR_LINKS or (page and is_shell(page, result.body))
    if not is_site and (target := _refreshes_to(domain, url, reading)):
        return Home({"use_reason": "refresh"}, target)
    if page and not own and (target := _frames(domain, url, reading, page, result.body)):
        return Home({"use_reason": "frame"}, target)
    if _is_blank(reading, own, result):
        return Home({"use": "empty", "use_reason": "blank"}, page=page)
    if not page:
        return Home({"use": "active"})
    digest, names_itself = _digest(domain, page)
    most_words, most_links = _NAMED_STUB if names_itself else _NAMELESS_STUB
    canonical = reading.columns.get("canonical")
    is_stub = (
        0 < reading.columns.get("words", 0) <= most_words
        and len(own) <= most_links
        and not (page.columns["has_login"] or is_shell(page, result.body))
        and not (canonical and domain_of(host_of(canonical)) != domain)  # It is an alias of that site.
    )
    return Home({"use": "active", "page_digest": digest, "is_stub": is_stub, "names_itself": names_itself}, page=page)


def _own_pages(domain: str, url: str, reading: Reading) -> set[str]:
    paths = {
        target_of(target).partition("?")[0]
        for target, kind in reading.links
        if kind == "navigation" and is_web(target) and f".{host_of(target)}".endswith(f".{domain}")
    }
    return paths - {"/", target_of(url).partition("?")[0], *_HOUSEKEEPING}


def _refreshes_to(domain: str, url: str, reading: Reading) -> str | None:
    is_door = reading.columns.get("words", 0) <= _DOOR_WORDS
    targets = (target for target, kind in reading.links if kind == "redirect" and target != url and is_web(target))
    return next((target for target in targets if is_door or domain_of(host_of(target)) != domain), None)


def _frames(domain: str, url: str, reading: Reading, page: ParsedPage, body: bytes) -> str | None:
    """The page that this one only puts a frame around. An embedded video or map is none."""
    if not page.columns["has_frames"] or page.columns["has_images"] or reading.columns.get("words", 0) > _FRAME_WORDS:
        return None
    markup = _NOSCRIPT.sub("", decode(body, reading.columns["charset"]))
    frames = [frame for frame in parse(markup).css(":is(frame,iframe)[src]") if not is_hidden(frame.attributes)]
    sources = (resolve(url, frame.attributes.get("src") or "") for frame in frames)
    targets = [target for target in sources if target and target != url and is_web(target)]
    if not targets or len(targets[0]) > MAX_URL_LENGTH or _WIDGET.search(targets[0]) or is_shell(page, body):
        return None
    return targets[0] if len(targets) == 1 or domain_of(host_of(targets[0])) != domain else None


def _is_blank(reading: Reading, own: set[str], result: FetchResult) -> bool:
    """As the view `site_kinds` has it, for a site with nothing but its home page."""
    title = (reading.columns.get("title") or "").lower()
    if own:
        return False
    if result.body_state == "skipped":
        return result.status == 204
    has_elements = any(reading.columns.get(name) for name in _ELEMENTS)
    is_tiny = result.body_state == "whole" and len(result.body) <= _BLANK_BYTES
    return title == "index of /" or (is_tiny and not (title or has_elements))


def _digest(domain: str, page: ParsedPage) -> tuple[str | None, bool]:
    """A hash of its text without the domain's own name, and whether it has that name."""
    text, names = f"{page.columns['title'] or ''} {page.text}", {domain}
    if "xn--" in domain:
        names.add(".".join(_readable(label) for label in domain.split(".")))
    rest = text.lower()
    for name in names:
        rest = rest.replace(f"www.{name}", " ").replace(name, " ")
    return text_digest(rest) if text.strip() else None, rest != text.lower()


def _readable(label: str) -> str:
    try:
        return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    except UnicodeError:
        return label
