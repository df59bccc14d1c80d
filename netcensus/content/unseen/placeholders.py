"""Whether a page stands in place of a site: as `default`, `parked` or `empty`. The marks are in `placeholders.toml`."""

import re
from typing import Final

from netcensus.content.page import ParsedPage
from netcensus.content.unseen.placeholder_marks import PATTERNS
from netcensus.model.accents import without_accents

_MARKS: Final = {name: re.compile(pattern) for name, pattern in PATTERNS.items()}
_KINDS: Final = ("default", "parked", "empty")
_SHORT_PAGE: Final = 300  # Words.
_MOST_LINKS: Final = 25
_MOST_BYTES: Final = 200_000
_POST: Final = re.compile(rb"\bpost-(\d+) post type-post\b")


def placeholder(page: ParsedPage, body: bytes) -> str | None:
    """The kind of placeholder that a home page is, or None."""
    title = _plain(page.columns["title"])
    places = [("title", title), ("description", f"{title} | {_plain(page.columns['description'])}")]
    if page.tree and _is_short(page) and len(page.tree.css("a[href]")) <= _MOST_LINKS:
        text, markup = _plain(page.text), body[:_MOST_BYTES].decode("latin-1").lower()
        places.append(("text", text))
        if not title and (heading := page.tree.css_first("h1")):
            places.append(("title", _plain(heading.text())))
        if not any(_says(kind, "markup", text) for kind in _KINDS):
            places.append(("markup", markup))
    found = (kind for kind in _KINDS if any(_says(kind, place, text) for place, text in places))
    return next(found, "default" if is_sample(page, body) else None)


def is_sample(page: ParsedPage, body: bytes) -> bool:
    """Whether all that a page shows is the post or page that an installer leaves."""
    if not _is_short(page, 2 * _SHORT_PAGE) or b"wp-" not in body:
        return False
    return _says("default", "sample", _plain(page.text)) and len(set(_POST.findall(body))) <= 1


def _is_short(page: ParsedPage, words: int = _SHORT_PAGE) -> bool:
    return page.words <= words


def _says(kind: str, place: str, text: str) -> bool:
    pattern = _MARKS.get(f"{kind}.{place}")
    return pattern is not None and pattern.search(text) is not None


def _plain(text: str | None) -> str:
    return without_accents(" ".join((text or "").split())).lower()
