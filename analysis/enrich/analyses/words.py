"""The search index, and the most frequent words. A page that says `noindex` is in neither.

The lists of stop words are those of the package `stop-words`, amended for Portuguese. The English one is long, and
drops words such as "computer". A sentence that a site repeats on every page can be among that site's words.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Final

from xxhash import xxh3_128_hexdigest

from netcensus.content.page import ROBOT_NAMES
from netcensus.rules.contacts import HIDDEN, SUSPECT_TEXT, hide_contacts
from netcensus.tables import Column, Row

from ...search import layout
from ...search.folding import tidy
from .. import terms, vocabulary
from ..base import Analysis, Table
from ..characters import unusual
from ..page import Page

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

LONGEST_TITLE: Final = 300

_NOINDEX: Final = re.compile(r"(?<![^\s,;])(?<!preview: )(?:noindex|none)(?![^\s,;])", re.IGNORECASE)
_NOSNIPPET: Final = re.compile(r"(?<![^\s,;])(?:nosnippet|max-snippet: ?0)(?![^\s,;])", re.IGNORECASE)

# Texts stay out of every sort and join table, so that memory does not grow with them. A site keeps one of its copies.
_RANKS: Final = """
    CREATE TABLE search_ranks AS
    WITH linked AS (
        SELECT
            url, site_samples.host, digest, coalesce(links_in, 0) AS links_in,
            coalesce(ln(1 + links_in - external_links_in) + 2 * ln(1 + external_links_in), 0) AS links
        FROM (SELECT url, digest FROM page_texts) JOIN site_samples USING (url)
        SEMI JOIN (SELECT url FROM found) USING (url)
        LEFT JOIN link_arrivals ON page = hash(url)
    ), ranked AS (SELECT *, row_number() OVER (ORDER BY links DESC, length(url), url) AS id FROM linked)
    SELECT
        url, host, id, links_in, links, min(id) OVER same AS original, id > original AS is_copy,
        count(*) OVER same - 1 AS copies
    FROM ranked
    WINDOW same AS (PARTITION BY digest)
    QUALIFY id = min(id) OVER (PARTITION BY digest, host)
"""
_PAGES: Final = "SELECT search_ranks.*, language, title, text, quotable FROM page_texts JOIN search_ranks USING (url)"


class WordsAnalysis(Analysis):
    name = "words"
    version = 3
    tables: ClassVar = {
        "frequent_words": Table(
            "The 100 most frequent words of running text in each of the ten largest languages, less stop words.",
            (
                Column("language", "text", "The ISO 639 code of the pages' language."),
                Column("rank", "integer", "The word's place by `site_mean_share`, from 1."),
                Column("word", "text", "In lower case."),
                Column("site_mean_share", "real", "The mean of the sites' own shares of pages that use it."),
                Column("site_denominator", "integer", "Sites with an archived page of running text in that language."),
                Column("count", "integer", "The estimated number of unique pages that use it."),
                Column("denominator", "integer", "That of all unique pages with running text in that language."),
                Column("share", "real", "`count` over `denominator`."),
                Column("low", "real", "The lower end of that share's 95% interval."),
                Column("high", "real", "The upper end."),
                Column("sampled_pages", "integer", "Archived pages that the estimate rests on."),
            ),
        ),
        "site_words": Table(
            "One row for each site that has an archived page of running text.",
            (
                Column("host", "text", "The site's host name."),
                Column("words", "texts", "The 15 words that are most often among the 20 most used of its pages."),
                Column("sampled_pages", "integer", "Archived pages that they come from."),
            ),
        ),
    }
    drafts: ClassVar = {
        "page_texts": Table(
            "What the index holds of a page.",
            (
                Column("url", "text", "The page."),
                Column("language", "text", "The language of its text."),
                Column("title", "text", "Its title, without contacts."),
                Column("text", "text", "Its text, without contacts."),
                Column("digest", "text", "A hash of both."),
                Column("quotable", "boolean", "It allows snippets."),
            ),
        ),
        "page_words": Table(
            "The words of a page's running text.",
            (
                Column("url", "text", "The page."),
                Column("language", "text", "The language of its text."),
                Column("words", "texts", "The most used first."),
            ),
        ),
    }

    def has_its_files(self) -> bool:
        from ...search.index import Index, SearchError

        try:
            Index.of(self.folder).languages()
        except SearchError:
            return False
        return True

    def read(self, page: Page) -> Iterable[tuple[str, Row]]:
        directives = _directives(page)
        if _NOINDEX.search(directives) or not (page.title or page.text):
            return
        row = {"url": page.url, "language": page.language}
        title, text = tidy(page.title[: 2 * LONGEST_TITLE]), _tidied(page.text)
        public = _without_contacts(text)
        texts = {
            "title": hide_contacts(title)[:LONGEST_TITLE],
            "text": public,
            "digest": xxh3_128_hexdigest(f"{title}\n{text}".encode()),
            "quotable": not _NOSNIPPET.search(directives),
        }
        yield "page_texts", row | texts
        prose = public if page.prose == page.text else _without_contacts(_tidied(page.prose))
        if words := vocabulary.used_words(prose.replace(HIDDEN, " "), page.language):
            yield "page_words", row | {"words": words}

    def finish(self, database: "duckdb.DuckDBPyConnection") -> Iterator[tuple[str, "pa.RecordBatchReader"]]:
        import pyarrow as pa

        from ...search.building import build

        terms.define(database, "link_arrivals", "sampled_pages", "site_samples", "estimated_shares")
        database.execute(_RANKS)
        batches = database.sql(_PAGES).to_arrow_reader(256)
        build(self.folder / layout.FILE, (page for batch in batches for page in batch.to_pylist()))
        if tables := vocabulary.of_languages(database):
            yield "frequent_words", pa.concat_tables(tables).to_reader()
        yield "site_words", vocabulary.of_sites(database)


def _tidied(text: str) -> str:
    signs = unusual(text)
    return text if tidy(signs) == signs and unicodedata.is_normalized("NFC", text) else tidy(text)


def _without_contacts(text: str) -> str:
    """`hide_contacts`, given only the few lines that it may change."""
    if "\n" not in text:
        return hide_contacts(text)
    data, pieces, done = f"{text}\n".encode(), [], 0
    while suspect := _suspects().search(data, done):
        start, end = data.rfind(b"\n", 0, suspect.start()) + 1, data.index(b"\n", suspect.start()) + 1
        pieces += [data[done:start], hide_contacts(data[start:end].decode()).encode()]
        done = end
    return b"".join([*pieces, data[done:]])[:-1].decode() if pieces else text


@cache
def _suspects() -> Any:
    import re2

    return re2.compile(SUSPECT_TEXT.encode())


def _directives(page: Page) -> str:
    """What its headers and meta tags tell this robot."""
    from netcensus.content.reading import header_directives

    metas = (node.attributes for node in page.tree.css("meta[name]"))
    tagged = [meta.get("content") or "" for meta in metas if (meta["name"] or "").strip().lower() in ROBOT_NAMES]
    return ",".join([*header_directives(page.archived.headers), *tagged])
