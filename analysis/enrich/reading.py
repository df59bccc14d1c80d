"""A process that analyses parts of the archive. It always shows where it is, so that its death can be explained."""

import ctypes
import hashlib
import multiprocessing
import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Final, NamedTuple

from netcensus.errors import StorageError, UsageError
from netcensus.shortage import named_shortage, raise_if_short
from netcensus.storage.archive.reader import Part, list_pages
from netcensus.storage.workspace import Census, Workspace

from .analysis_rows import AnalysisRows, ArchivedPages
from .base import Analysis
from .choosing import available, complaint
from .page import Page
from .result_cache import Result, packed

NOWHERE: Final = -1
_BATCH_PAGES, _BATCH_BYTES = 20, 500_000


class WorkerConfig(NamedTuple):
    """All that a new process needs."""

    workspace: Path
    settings: Mapping[str, Any]
    census: str
    sources: Sequence[str]
    names: Sequence[str]


class Position(ctypes.Structure):
    """In shared memory. `analysis` is a place in `WorkerConfig.names`, and `page` one in the archive's file."""

    _fields_ = (("analysis", ctypes.c_int), ("page", ctypes.c_int64), ("since", ctypes.c_double))


class Task(NamedTuple):
    part: Part
    analysed: dict[str, str | None]  # For each analysis to run, the contents that it has seen of this part.
    fatal: dict[tuple[str, int], str]  # How an analysis ended an earlier process, by its name and the page.


class PageResults(NamedTuple):
    contents: str
    results: dict[str, Result]


def serve(config: WorkerConfig, line: Connection, position: Position, worked: "ctypes.Array[ctypes.c_bool]") -> None:
    """Answer tasks until the line closes. `worked` says which analyses have survived a page."""
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        try:
            with Workspace(config.workspace, config.settings) as workspace:
                reader = _Reader(workspace.census(config.census), config, position, worked)
                while True:
                    line.send(reader.answer(line.recv()))
        except (UsageError, StorageError, PermissionError) as error:
            line.send(error)
        except (MemoryError, OSError) as error:
            if not (shortage := named_shortage(error)):
                raise
            line.send(shortage)


def batches(pages: Iterable[Page]) -> Iterator[list[Page]]:
    """Each analysis reads several pages in a row, so that its code and tables stay in the processor's caches."""
    batch, size = [], 0
    for page in pages:
        batch.append(page)
        size += len(page.archived.body)
        if len(batch) == _BATCH_PAGES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class _Reader:
    def __init__(
        self, census: Census, config: WorkerConfig, position: Position, worked: "ctypes.Array[ctypes.c_bool]"
    ) -> None:
        kinds: dict[str, type[Analysis]] = {ArchivedPages.name: ArchivedPages, **available(config.sources)}
        self._analyses = {name: kinds[name](config.workspace, census.folder) for name in config.names}
        for analysis in self._analyses.values():
            analysis.config = census.config()
        self._census, self._names, self._position, self._worked = census, config.names, position, worked

    def answer(self, task: Task) -> PageResults:
        pages = list(list_pages(self._census, task.part))
        contents = hashlib.sha256(repr([page.copy.record.offset for page in pages]).encode()).hexdigest()[:16]
        outputs = {name: AnalysisRows(self._analyses[name]) for name, seen in task.analysed.items() if seen != contents}
        results = {name: Result() for name in outputs}
        damage, offsets = Result(), dict[int, int]()

        def readable() -> Iterator[Page]:
            for listed in pages if outputs else ():
                try:
                    page = Page(listed.read(self._census))
                except StorageError as error:
                    damage.count_error(str(error).split(". ")[0], listed.url)
                    continue
                offsets[id(page)] = listed.copy.record.offset
                yield page

        for batch in batches(readable()):
            for (name, output), page in product(outputs.items(), batch):
                results[name].pages += 1
                if fault := task.fatal.get((name, offsets[id(page)])) or self._try(output, offsets[id(page)], page):
                    results[name].count_error(fault, page.url)
        if damage.raised:
            listing = results.setdefault(ArchivedPages.name, Result())
            listing.raised, listing.error = listing.raised + damage.raised, damage.error
            contents = ""  # It is read again, in case the file has been restored.
        for name, output in outputs.items():
            results[name].tables = {table: packed(rows) for table, rows in output.tables().items()}
        return PageResults(contents, results)

    def _try(self, output: AnalysisRows, offset: int, page: Page) -> str | None:
        number = self._names.index(output.analysis.name)
        self._position.since, self._position.page = time.monotonic(), offset
        self._position.analysis = number
        try:
            output.add(page)
        except BaseException as error:  # A panic in a Rust library is no Exception, and Ctrl-C does not come here.
            raise_if_short(error)
            return complaint(error)
        finally:
            self._position.analysis = NOWHERE
            self._worked[number] = True
        return None
