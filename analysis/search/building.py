"""Write the index from a stream of pages, and put it in place only when it is whole."""

import sqlite3
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Final, TypeVar

from netcensus.errors import StorageError
from netcensus.files.terminal import say
from netcensus.rules.contacts import HIDDEN
from netcensus.snapshot.columnar import writing_to
from netcensus.tables import Row

from .folding import index_text
from .layout import COPY_TAG, SCHEMA, tag

Item = TypeVar("Item")

_QUIET_SECONDS: Final = 10


def build(path: Path, pages: Iterable[Row]) -> None:
    """`pages` come in any order, with the columns of the tables `pages` and `ranks`. Their `id` is their rank."""
    draft = path.with_suffix(".draft")
    with writing_to(path.parent):
        draft.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(draft)) as index:
                index.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000; {SCHEMA}")
                _store(index, pages)
                _index(index)
                index.commit()
            draft.replace(path)
        except sqlite3.OperationalError as error:
            raise StorageError(f"Cannot write {draft}: {error}. Free some disk space and try again.") from error
        finally:
            draft.unlink(missing_ok=True)


def _store(index: sqlite3.Connection, pages: Iterable[Row]) -> None:
    languages: Counter[str | None] = Counter()
    for page in _counted(pages, "stored"):
        stored = index.execute(
            "INSERT INTO pages VALUES "
            "(NULL, :url, :host, :language, :title, :links_in, :copies, :is_copy, :quotable, :text)",
            page | {"text": zlib.compress(page["text"].encode(), 3)},
        )
        index.execute("INSERT INTO ranks VALUES (:id, :page, :original, :links)", page | {"page": stored.lastrowid})
        languages[page["language"]] += not page["is_copy"]
    index.executemany("INSERT INTO languages VALUES (?, ?)", languages.items())


def _index(index: sqlite3.Connection) -> None:
    ranked = index.execute(
        "SELECT ranks.id, host, language, is_copy, title, text "
        "FROM ranks JOIN pages ON pages.id = page ORDER BY ranks.id"
    )
    for rank, host, language, is_copy, title, text in _counted(ranked, "indexed"):
        labels = host.split(".")
        tags = [tag("site", ".".join(labels[first:])) for first in range(len(labels))]
        tags += [tag("language", language or ""), *[COPY_TAG] * is_copy]
        index.execute(
            "INSERT INTO words (rowid, title, text, tags) VALUES (?, ?, ?, ?)",
            (rank, _tokens(title), _tokens(zlib.decompress(text).decode()), " ".join(tags)),
        )


def _tokens(text: str) -> str:
    return index_text(text.replace(HIDDEN, " "))


def _counted(pages: Iterable[Item], verb: str) -> Iterator[Item]:
    said = time.monotonic()
    for done, page in enumerate(pages):
        if time.monotonic() - said > _QUIET_SECONDS:
            say(f"Search index: {done:,} pages {verb}")
            said = time.monotonic()
        yield page
