"""Words unknown to the dictionary, in pages of Portuguese or English. Most are no mistakes in a careful text."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Final

import xxhash

from netcensus.files.terminal import say
from netcensus.tables import Column, Row

from .. import dictionaries
from ..base import Analysis, Table
from ..page import Page
from ..proofreading import Proofreader

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

KEPT_WORDS: Final = 20

PAGE_SPELLING: Final = Table(
    "One row for each archived page in Portuguese or English whose words were looked up in a dictionary.",
    (
        Column("url", "text", "The page."),
        Column("host", "text", "Its host name."),
        Column("language", "text", "`pt` or `en`: the language of the page and of the dictionary."),
        Column("words", "integer", "Words checked: those in lower case, less names, code, URLs and foreign words."),
        Column("errors", "integer", "Of those, the words unknown to the dictionary, mistaken or not, with repeats."),
        Column(
            "misspelt", "texts", f"Up to {KEPT_WORDS} of the words unknown to the dictionary, the most frequent first."
        ),
    ),
)


class Spelling(Analysis):
    name = "spelling"
    version = 2
    tables: ClassVar = {"page_spelling": PAGE_SPELLING}

    def missing(self) -> str | None:
        return None if dictionaries.installed() else _how_to_install()

    def inputs(self) -> str:
        lists = [path for paths in dictionaries.installed().values() for path in paths]
        return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in lists))

    def read(self, page: Page) -> Iterator[tuple[str, Row]]:
        language = page.language
        if language is None or language not in self._proofreader.dictionaries:
            return
        words, errors = self._proofreader.read(page, language)
        if words:
            counts = {"words": words, "errors": errors.total()}
            misspelt = [word for word, _ in errors.most_common(KEPT_WORDS)]
            yield (
                "page_spelling",
                {"url": page.url, "host": page.host, "language": language, **counts, "misspelt": misspelt},
            )

    def finish(self, database: "duckdb.DuckDBPyConnection") -> Iterator[tuple[str, "pa.RecordBatchReader"]]:
        if dictionaries.absent_packages():
            say(f"Not every language's words were looked up. {_how_to_install()}")
        return iter(())

    @cached_property
    def _proofreader(self) -> Proofreader:
        return Proofreader(dictionaries.installed())


def _how_to_install() -> str:
    packages = " ".join(dictionaries.absent_packages())
    return f"Hunspell dictionaries are missing: run `apt-get install {packages}`, or name their folder in DICPATH."
