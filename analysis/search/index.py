"""Search the index. Each search opens the file anew, so threads may share one and a rebuilt file is seen at once."""

import re
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final, Literal

from netcensus.errors import UsageError
from netcensus.rules.contacts import hide_contacts
from netcensus.snapshot.withheld import Withheld
from netcensus.tables import Row

from ..site.finding import host_name
from .layout import COPY_TAG, FILE, FORMAT, tag
from .query import Phrase, phrases_of
from .snippets import Piece, highlighted, plain, snippet

MOST_WORDS: Final = 32
MOST_RANKED: Final = 20_000  # Of the matches, the best linked.
SECONDS: Final = 10.0
TITLE_WEIGHT: Final = 30.0
LINK_WEIGHT: Final = 0.01
COLUMNS: Final = ("url", "host", "title", "snippet", "language", "links_in", "copies", "score")

Problem = Literal["no_index", "unreadable", "no_words", "many_words", "slow"]
_MESSAGES: Final[dict[Problem, str]] = {
    "no_index": "There is no search index at {path}. Run `netcensus enrich`.",
    "unreadable": "{path} is damaged, or from another version of NetCensus. Delete it, and run `netcensus enrich`.",
    "no_words": "There is nothing to search for. Give at least one word or number.",
    "many_words": f"A search may have {MOST_WORDS} words. Give fewer.",
    "slow": "The search took too long. Leave out its commonest words.",
}
_RANKING: Final = """
    WITH matches AS (
        SELECT rowid AS id, -bm25(words, :title_weight, 1, 0) AS relevance
        FROM words
        WHERE words MATCH :match AND NOT CASE WHEN :withholds THEN
            withheld((SELECT host FROM ranks JOIN pages ON pages.id = page WHERE ranks.id = words.rowid)) ELSE 0 END
        ORDER BY rowid LIMIT :most
    )
    SELECT page, max(relevance * (1 + :link_weight * links)) AS score,
        count(*) OVER () AS total, sum(count(*)) OVER () AS matched
    FROM matches JOIN ranks USING (id)
    GROUP BY original ORDER BY score DESC, id LIMIT :limit OFFSET :offset
"""


class SearchError(UsageError):
    def __init__(self, problem: Problem, path: Path) -> None:
        super().__init__(_MESSAGES[problem].format(path=path))
        self.problem = problem


@dataclass(frozen=True)
class Hit:
    url: str
    host: str
    title: list[Piece]
    snippet: list[Piece]
    language: str | None
    links_in: int
    copies: int  # Other archived pages with the same title and text.
    score: float

    def row(self) -> Row:
        return vars(self) | {"title": plain(self.title), "snippet": plain(self.snippet)}


@dataclass(frozen=True)
class SearchResults:
    hits: list[Hit]
    total: int  # Zero past the last hit.
    capped: bool  # More pages match than were ranked.


@dataclass(frozen=True)
class Index:
    path: Path
    seconds: float = SECONDS
    title_weight: float = TITLE_WEIGHT
    link_weight: float = LINK_WEIGHT
    snippets: bool = True
    withheld: Withheld | None = None  # By default, that of the workspace which holds the file.

    @classmethod
    def of(cls, folder: Path, withheld: Withheld | None = None) -> "Index":
        """That of the census with this folder."""
        return cls(folder / FILE, withheld=withheld)

    @classmethod
    def beside(cls, snapshot: Path, withheld: Withheld | None = None) -> "Index":
        folder = snapshot.resolve()
        return cls.of((folder.parent if folder.name.startswith(".version-") else folder).parent, withheld)

    def languages(self) -> dict[str | None, int]:
        """How many different pages it has in each, most first."""
        with self._opened() as index:
            return dict(index.execute("SELECT language, pages FROM languages ORDER BY pages DESC, language"))

    def search(
        self, typed: str, *, limit: int = 10, offset: int = 0, site: str | None = None, language: str | None = None
    ) -> SearchResults:
        """`site` is a name with all under it, and `language` a code such as `pt`."""
        if limit < 1:
            raise UsageError(f"The limit is {limit}. Give 1 or more.")
        withheld = Withheld.around(self.path) if self.withheld is None else self.withheld
        with self._opened() as index:
            index.create_function("withheld", 1, cache(withheld.covers), deterministic=True)
            phrases = phrases_of(typed)
            if not 0 < sum(map(len, phrases)) <= MOST_WORDS:
                raise SearchError("many_words" if phrases else "no_words", self.path)
            parameters = {
                "match": _expression(phrases, (site or "").strip(), (language or "").strip()),
                "title_weight": self.title_weight,
                "link_weight": self.link_weight,
                "most": MOST_RANKED,
                "limit": min(limit, MOST_RANKED),
                "offset": offset,
                "withholds": bool(withheld),
            }
            with _deadline(index, self.seconds):
                ranked = index.execute(_RANKING, parameters).fetchall()
            total, matched = ranked[0][2:] if ranked else (0, 0)
            hits = [_hit(index, page, score, phrases, self.snippets) for page, score, *_ in ranked]
            return SearchResults(hits, total, matched == MOST_RANKED)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        if not self.path.is_file():
            raise SearchError("no_index", self.path)
        try:
            with closing(sqlite3.connect(f"{self.path.absolute().as_uri()}?immutable=1", uri=True)) as index:
                if index.execute("PRAGMA user_version").fetchone() != (FORMAT,):
                    raise SearchError("unreadable", self.path)
                yield index
        except (sqlite3.DatabaseError, zlib.error) as error:
            interrupted = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
            raise SearchError("slow" if interrupted else "unreadable", self.path) from error


@contextmanager
def _deadline(index: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """A timer, because a progress handler is not called while FTS5 walks its lists."""
    timer = threading.Timer(seconds, index.interrupt)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _expression(phrases: list[Phrase], site: str, language: str) -> str:
    """Folded words hold no ASCII punctuation, so none can end its quotes."""
    terms = [f'{{title text}}: "{" ".join(phrase)}"' for phrase in phrases]
    if language:
        terms.append(f"tags: {tag('language', re.split('[-_]', language.lower())[0])}")
    if site:
        return " AND ".join([*terms, f"tags: {tag('site', host_name(site.lstrip('*.')))}"])
    return f"({' AND '.join(terms)}) NOT tags: {COPY_TAG}"


def _hit(index: sqlite3.Connection, page: int, score: float, phrases: list[Phrase], quoted: bool) -> Hit:
    url, host, title, language, links_in, copies, quotable, text = index.execute(
        "SELECT url, host, title, language, links_in, copies, quotable, text FROM pages WHERE id = ?", (page,)
    ).fetchone()
    # Hidden again, because an older rule may have made the index.
    title = hide_contacts(title)
    passage = snippet(hide_contacts(zlib.decompress(text).decode()), phrases) if quoted and quotable else []
    return Hit(hide_contacts(url), host, highlighted(title, phrases), passage, language, links_in, copies, score)
