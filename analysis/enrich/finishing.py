"""From the rows that an analysis gave for each page to its whole tables, as Parquet files that describe themselves."""

import glob
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final

import pyarrow as pa

from netcensus.snapshot import extra_tables
from netcensus.snapshot.columnar import parquet_writer

from ..census import Census
from .base import Analysis, Table
from .registry import overrides

Rows = Callable[[str], Iterable[pa.Table]]

_GROUP_BYTES: Final = 4 << 20  # Some tables hold whole texts, and DuckDB keeps several row groups in memory at once.


def write_tables(analysis: Analysis, rows: Rows, snapshot: Path, folder: Path, memory_limit: str = "1GB") -> None:
    """Write each of its tables and drafts in `folder`. `rows` gives what `read` made for one of them.

    `finish` sees the tables of `snapshot`, and over them those that are in `folder` already.
    """
    for name, table in {**analysis.tables, **analysis.drafts}.items():
        write_table(folder / f"{name}.parquet", table, rows(name))
    if overrides(analysis, "finish"):
        with _FinishingCensus(snapshot, memory_limit=memory_limit) as workbench:
            workbench.finish(analysis, folder)
    for name in analysis.drafts:
        (folder / f"{name}.parquet").unlink()


def write_table(path: Path, table: Table, parts: Iterable[pa.Table]) -> None:
    schema = extra_tables.described_schema(table.meaning, table.columns)
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file, parquet_writer(schema, file, _GROUP_BYTES) as write:
        for part in parts:
            write(part.select(schema.names).cast(schema))
    draft.replace(path)
    pa.default_memory_pool().release_unused()


class _FinishingCensus(Census):
    def finish(self, analysis: Analysis, folder: Path) -> None:
        # Or else it keeps what it has read of each file, and the texts alone fill its memory.
        self._database.execute("SET enable_external_file_cache = false")
        for path in folder.glob("*.parquet"):
            self._show(path)
        for name, batches in analysis.finish(self._database):
            if name not in analysis.tables:
                raise LookupError(f"{name!r} is not among its tables")
            parts = [batches] if isinstance(batches, pa.Table) else (pa.table(batch) for batch in batches)
            write_table(folder / f"{name}.parquet", analysis.tables[name], parts)

    def _show(self, path: Path) -> None:
        self._database.read_parquet(glob.escape(str(path))).create_view(path.stem)
