"""The language of each page's text, against the one that it declares."""

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar, Final

from netcensus.tables import Column, Row

from ..base import Analysis, Table
from ..languages import code_of
from ..page import Page

LEAST_SECOND_SHARE: Final = 0.2
MOST_TAGS: Final = 200

_METAS: Final = (
    'meta:is([http-equiv="content-language" i], [name="content-language" i], [name="language" i], '
    '[name="dc.language" i], [name="dcterms.language" i])'
)

PAGE_LANGUAGES: Final = Table(
    "One row for each archived page: the language of its text, and the one that it declares.",
    (
        Column("url", "text", "The page."),
        Column("host", "text", "Its host name."),
        Column("language", "text", "The ISO 639 code of most of its text, less code. Null if too short to tell."),
        Column("second_language", "text", "Another language that has at least a fifth of the text."),
        Column("declared", "text", "The ISO 639 code that it declares. Of several, the one that its text is in."),
        Column("declared_in", "text", "The first of `lang`, `xml:lang`, `meta` and `header` that names a language."),
        Column("agreement", "text", "`same` as either language, `different`, `undeclared`, or `unknown` if too short."),
        Column("translations", "texts", "The languages of the versions that it announces with `hreflang`."),
    ),
)


class LanguageAnalysis(Analysis):
    name = "language"
    version = 3
    tables: ClassVar = {"page_languages": PAGE_LANGUAGES}

    def read(self, page: Page) -> Iterator[tuple[str, Row]]:
        found = page.languages
        language = page.language
        source, codes = _declaration(page)
        second = next((other for other, share in found[1:] if share >= LEAST_SECOND_SHARE), None)
        declared = next((code for code in (language, second) if code in codes), next(iter(codes), None))
        alternates = page.tree.css('link[rel~="alternate" i][hreflang]')
        row = {
            "url": page.url,
            "host": page.host,
            "language": language,
            "second_language": second,
            "declared": declared,
            "declared_in": source,
            "agreement": _agreement(language, second, declared),
            "translations": sorted(set(_codes(node.attrs.get("hreflang") for node in alternates))),
        }
        yield "page_languages", row


def _declaration(page: Page) -> tuple[str | None, list[str]]:
    """In the order in which a browser heeds them."""
    for source, values in _declared(page):
        if codes := _codes(values):
            return source, codes
    return None, []


def _declared(page: Page) -> Iterator[tuple[str, Iterable[str | None]]]:
    roots = [node.attributes for node in (page.tree.root, page.tree.body) if node is not None]
    yield "lang", [root.get("lang") for root in roots]
    yield "xml:lang", [root.get("xml:lang") for root in roots]
    yield "meta", [node.attrs.get("content") for node in page.tree.css(_METAS)]
    yield "header", page.archived.headers.get("content-language", [])


def _codes(values: Iterable[str | None]) -> list[str]:
    tags = re.split(r"[,;\s]+", ",".join(filter(None, values)), maxsplit=MOST_TAGS)
    return list(filter(None, map(code_of, tags)))


def _agreement(language: str | None, second: str | None, declared: str | None) -> str:
    """A page that mixes two languages may rightly declare either."""
    if language is None:
        return "unknown"
    if declared is None:
        return "undeclared"
    return "same" if declared in (language, second) else "different"
