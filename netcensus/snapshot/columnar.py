"""The rows of a store as Arrow tables of bounded size, from which snapshots and exports are written."""

import errno
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Final

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from netcensus.errors import StorageError, UsageError
from netcensus.model.links import KINDS
from netcensus.storage.store.base import Store
from netcensus.tables import EXTRA_TABLES, TABLES, Column, Row

Progress = Callable[[str, int], None]

_INSTANT: Final = pa.timestamp("us", tz="UTC")
_TYPES: Final = {
    "text": pa.string(),
    "integer": pa.int64(),
    "real": pa.float64(),
    "boolean": pa.bool_(),
    "date": _INSTANT,
    "time": _INSTANT,
    "texts": pa.list_(pa.string()),
}
_KINDS: Final = pa.array(KINDS.values())
_KIND_INITIALS: Final = pa.array([initial.encode() for initial in KINDS])

_LINK_TEXT_BYTES: Final = 4 << 20
_LINK_ROWS: Final = 32_768  # Each row repeats its source, so the text alone does not bound their size.
_GROUP_ROWS: Final = 245_760  # Twice DuckDB's own row group.
_GROUP_BYTES: Final = 32 << 20


def arrow_schema(table: str) -> pa.Schema:
    return schema_of((TABLES | EXTRA_TABLES)[table])


def schema_of(columns: Sequence[Column]) -> pa.Schema:
    return pa.schema([(column.name, _TYPES[column.type]) for column in columns])


def read_parts(store: Store, progress: Progress | None = None) -> Iterator[tuple[str, pa.Table]]:
    """Every table, a part at a time. Links come from the same pass as resources, so the two always agree."""
    done: Counter[str] = Counter()
    for table, part in _parts(store):
        yield table, part
        done[table] += part.num_rows
        if progress:
            progress(table, done[table])


def _parts(store: Store) -> Iterator[tuple[str, pa.Table]]:
    for table in ("resources", "transactions", "hosts"):
        for rows in store.scan(table):
            yield table, to_arrow(TABLES[table], rows)
            if table == "resources":
                yield from (("links", part) for part in _links(rows))


def to_arrow(declared: Sequence[Column], rows: list[Row]) -> pa.Table:
    as_stored = pa.schema(
        [(name, pa.float64() if _TYPES[kind] == _INSTANT else _TYPES[kind]) for name, kind, _ in declared]
    )
    columns = pa.array(rows, pa.struct(as_stored)).flatten()
    for index, column in enumerate(declared):
        if _TYPES[column.type] == _INSTANT:
            columns[index] = pc.round(pc.multiply(columns[index], 1e6)).cast(pa.int64()).cast(_INSTANT)
    return pa.table(columns, schema=schema_of(declared))


def _links(rows: list[Row]) -> Iterator[pa.Table]:
    sources: list[str] = []
    texts: list[bytes] = []
    size = 0
    for row in rows:
        if row["links"]:
            sources.append(row["url"])
            texts.append(zlib.decompress(row["links"]))
            size += len(texts[-1])
            if size >= _LINK_TEXT_BYTES:
                yield from _split_links(sources, texts)
                sources, texts, size = [], [], 0
    if texts:
        yield from _split_links(sources, texts)


def _split_links(sources: list[str], texts: list[bytes]) -> Iterator[pa.Table]:
    """What `links.unpack` does, for many pages at once."""
    by_page = pc.split_pattern(pa.array(texts, pa.binary()), "\n")
    all_lines, pages, urls = by_page.flatten(), pc.list_parent_indices(by_page), pa.array(sources, pa.string())
    for start in range(0, len(all_lines), _LINK_ROWS):
        lines = all_lines.slice(start, _LINK_ROWS)
        source = urls.take(pages.slice(start, _LINK_ROWS))
        target = pc.binary_replace_slice(lines, 0, 1, "").cast(pa.string())
        kind = _KINDS.take(pc.index_in(pc.binary_slice(lines, 0, 1), _KIND_INITIALS))
        yield pa.table([source, target, kind], schema=arrow_schema("links"))


@contextmanager
def parquet_writer(
    table: str | pa.Schema, file: BinaryIO, group_bytes: int = _GROUP_BYTES
) -> Iterator[Callable[[pa.Table], None]]:
    """Gathers small parts into row groups that are large enough to compress and scan well."""
    held: list[pa.Table] = []
    rows = size = 0

    def flush() -> None:
        nonlocal rows, size
        if rows:
            writer.write_table(pa.concat_tables(held).combine_chunks())
        held.clear()
        rows = size = 0

    def write(part: pa.Table) -> None:
        nonlocal rows, size
        held.append(part)
        rows += part.num_rows
        size += part.nbytes
        if rows >= _GROUP_ROWS or size >= group_bytes:
            flush()

    schema = arrow_schema(table) if isinstance(table, str) else table
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        yield write
        flush()


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Make the folder, and say what to do about any failure to write in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror or str(error)
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):
            raise StorageError(f"Cannot write in {folder}: {cause}. Free some disk space and try again.") from error
        raise UsageError(f"Cannot write in {folder}: {cause}. Name a folder that you may write to.") from error
