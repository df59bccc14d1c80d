"""A visitor's search: its parameters, checked, and one page of its results."""

import math
import threading
from collections.abc import Mapping
from typing import Any, Final

from ..search.index import MOST_WORDS, Index, SearchError
from .parameters import given_among
from .refusal import Refusal

PAGE_HITS: Final = 10
PARAMETERS: Final = ("q", "site", "language", "page")
AT_ONCE: Final = 3  # Half the server's threads, so that slow searches leave the other pages free.


class Searcher:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._turns = threading.BoundedSemaphore(AT_ONCE)

    def answer(self, parameters: Mapping[str, str]) -> tuple[dict[str, Any], int]:
        """The values of the template, and the status."""
        given = given_among(PARAMETERS, parameters)
        page = int(given.get("page", 1))
        values: dict[str, Any] = {"given": given, "page": page, "spoken": {}, "results": None, "problem": None}
        if not self._turns.acquire(timeout=2):
            raise Refusal(503, "busy")
        try:
            values["spoken"] = self._index.languages()
            if "q" in given:
                offset = (page - 1) * PAGE_HITS
                results = self._index.search(
                    given["q"], limit=PAGE_HITS, offset=offset, site=given.get("site"), language=given.get("language")
                )
                if offset and not results.hits:
                    raise Refusal(404, "missing")
                values |= {"results": results, "offset": offset, "last_page": math.ceil(results.total / PAGE_HITS)}
        except SearchError as error:
            status = {"slow": 503, "unreadable": 503, "many_words": 400}.get(error.problem, 200)
            return values | {"problem": error.problem, "most_words": MOST_WORDS}, status
        finally:
            self._turns.release()
        return values, 200
