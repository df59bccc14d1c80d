"""Read a census's archived pages: one by its URL, or all of them a file at a time.

for file in archive_files(census):  # Files are independent, so each may go to a process of its own.
    for page in read_pages(census, file):
        print(page.url, page.in_sample, len(page.text))
"""

import itertools
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from frostwork.encoding import bom_encoding, decode
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from netcensus.archive import files, index
from netcensus.archive.records import digest_of
from netcensus.archive.sample import in_sample
from netcensus.entry import Entry
from netcensus.errors import StorageError, UsageError
from netcensus.fetch.exchange import Headers
from netcensus.urls import host_of
from netcensus.workspace import Census

_BATCH: Final = 500


@dataclass(frozen=True, slots=True)
class ArchivedPage:
    url: str
    status: int  # Of the response that brought the body, so never 304.
    headers: Headers  # Of that response, by lower-case name.
    body: bytes  # Without content coding.
    charset: str | None  # The encoding that the crawl read it in. None for what it did not read as text.
    in_sample: bool  # False for a home page that the uniform sample did not choose.
    truncated: bool

    @property
    def text(self) -> str:
        mark = bom_encoding(self.body)
        return decode(self.body[mark[1] :] if mark else self.body, self.charset or "utf-8")


def archive_files(census: Census) -> list[Path]:
    """Those that are in this workspace, oldest first."""
    return sorted(index.folder_of(census.workspace.path, census.name).glob(f"*{files.WARC}"))


def read_pages(census: Census, file: Path, *, html_only: bool = True) -> Iterator[ArchivedPage]:
    """Over all files, each URL comes once: a record that a crash left without a row is passed over."""
    lines = (line for line in files.listed(file) if "url" in line and (line["page"] or not html_only))
    while batch := list(itertools.islice(lines, _BATCH)):
        indexed = index.look_up(census.store, [line["url"] for line in batch])
        for line in batch:
            if (copy := indexed.get(line["url"])) and copy.record[1:] == (file.name, line["offset"]):
                yield _page(census, line["url"], copy, line["charset"], sampled=line["in_sample"])


def find_page(census: Census, url: str) -> ArchivedPage | None:
    if not (copy := index.look_up(census.store, [url]).get(url)):
        return None
    row = census.store.rows([Entry(url, host_of(url))])[0] or {}
    return _page(census, url, copy, row.get("charset"), sampled=in_sample(url, census.config().archive))


def _page(census: Census, url: str, copy: index.Archived, charset: str | None, *, sampled: bool) -> ArchivedPage:
    workspace = census.workspace.path
    status, headers, body, truncated = _record(workspace, copy.body.place)
    if digest_of(body) != copy.body.digest:
        raise _damaged(workspace, copy.body.place)
    if copy.head != copy.body.place:
        status, headers, _, _ = _record(workspace, copy.head)
    return ArchivedPage(url, status, headers, body, charset, sampled, truncated and status < 300)


def _record(workspace: Path, place: index.Place) -> tuple[int, Headers, bytes, bool]:
    try:
        with place.path(workspace).open("rb") as file:
            file.seek(place.offset)
            record = next(ArchiveIterator(file))
            body = record.raw_stream.read()
    except FileNotFoundError:
        raise UsageError(
            f"The archive file {place.path(workspace)} is missing. Copy it there from the machine that wrote it."
        ) from None
    except (ArchiveLoadFailed, StopIteration, EOFError, zlib.error):
        raise _damaged(workspace, place) from None
    headers: Headers = {}
    for name, value in record.http_headers.headers:
        headers.setdefault(name, []).append(value)
    return int(record.http_headers.get_statuscode()), headers, body, bool(record.rec_headers["WARC-Truncated"])


def _damaged(workspace: Path, place: index.Place) -> StorageError:
    return StorageError(f"{place.path(workspace)} is damaged at byte {place.offset:,}. Restore it from a copy.")
