"""Flag the pages that answer with success for something that does not exist. It costs no request.

A page is flagged if it has little new text and says that it was not found. It is flagged too if it is no home page and
equals what its host sent in place of robots.txt, unless that is an application's shell. Only the second test works in
languages other than Portuguese and English. The row stays `ok`, and the page is a variant.
"""

import re
from typing import Final

from netcensus.content.reading import Reading, probably_text, read
from netcensus.crawl.policy import Policy, Record, Visit
from netcensus.model.entry import MEDIA, Entry
from netcensus.model.fetching import SUCCESSES, FetchResult
from netcensus.model.urls import target_of
from netcensus.rules.traps.not_found import says_not_found

from .traps import NEW_WORDS

_HOME: Final = re.compile(
    r"/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:(?:index|default|home|inicio)(?:\.\w+)?/?)?(?:\?.*)?", re.I
)


def is_entrance(entry: Entry) -> bool:
    """Whether the URL may be a site's home page."""
    return bool(entry.hops or _HOME.fullmatch(target_of(entry.url)))


class Soft404(Policy):
    def review(self, visit: Visit, result: FetchResult) -> None:
        # A page in place of robots.txt shows what the host says to any address that it does not know.
        if visit.aside and result.status in SUCCESSES and visit.url.endswith("/robots.txt"):
            body = result.body
            if body[:200].lstrip().startswith(b"<") and b"user-agent:" not in body.lower():
                visit.host.memory["catch_all"] = read(visit.url, result).columns["digest"]

    def inspect(self, visit: Visit, record: Record, reading: Reading | None) -> None:
        if not (reading and reading.is_page and visit.result):
            return
        row, entry = record.row, visit.entry
        is_catch_all = row["digest"] is not None and row["digest"] == visit.host.memory.get("catch_all")
        # An application answers all its routes with one shell, but a picture that gets the shell is missing.
        is_route = row.get("is_shell") and not entry.flags & MEDIA and probably_text(entry.url) is not False
        row["soft_404"] = (is_catch_all and not (is_route or is_entrance(entry))) or says_not_found(
            "" if entry.hops else entry.url,
            row.get("title") or "",
            visit.result.body,
            row.get("charset") or "utf-8",
            words=len(reading.shingles),
            new_words=visit.marks.get(NEW_WORDS, len(reading.shingles)),
        )
