"""The tables of a census as files for other programs, one file a table."""

import codecs
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, Final, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from netcensus.errors import UsageError
from netcensus.files.drafts import replacing
from netcensus.files.spreadsheet import FORMULA_START, TEXT_MARK
from netcensus.model.facts import Facts
from netcensus.rules.contacts import SUSPECT_TEXT, hide_contacts
from netcensus.snapshot import extra_tables
from netcensus.snapshot.columnar import Progress, parquet_writer, read_parts, schema_of, writing_to
from netcensus.snapshot.parquet import form_parts
from netcensus.snapshot.withheld import QUOTES, Withheld
from netcensus.storage.store.base import Store
from netcensus.tables import EXTRA_TABLES, TABLES, Column

Format = Literal["parquet", "csv", "jsonl"]

_BATCH_ROWS: Final = 2_000  # A row may hold a page's text.
# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_BREAKS: Final = {sign.encode(): b"\\u%04x" % ord(sign) for sign in "\x85\u2028\u2029"}


def export(
    store: Store,
    format: Format,
    out: Path,
    progress: Progress | None = None,
    census_folder: Path | None = None,
    withheld: Withheld | None = None,
) -> list[Path]:
    """Write `out/<table>.<format>`. Earlier files are replaced only when all the new ones are whole.

    With `census_folder`, the extra tables that the census has are written too, and `withheld` is by default that of
    its workspace.
    """
    Facts.of(store.facts()).refuse_sealed()
    if format not in _WRITERS:
        raise UsageError(f"There is no export format {format!r}. Choose one of {', '.join(_WRITERS)}.")
    if withheld is None:
        withheld = Withheld.around(census_folder) if census_folder else Withheld()
    extras = extra_tables.files_in(census_folder / extra_tables.FOLDER) if census_folder else {}
    described = {table: columns for table, path in extras.items() if (columns := _columns_of(path))}
    parts = {table: _parts_of(extras[table], columns, progress) for table, columns in described.items()}
    if census_folder and (forms := form_parts(store)):  # From the store, since only a snapshot renews their file.
        described["forms"], parts["forms"] = list(EXTRA_TABLES["forms"]), forms
    tables = {**TABLES, **described}
    paths = {table: out / f"{table}.{format}" for table in tables}
    with writing_to(out), ExitStack() as drafts:
        if folder := next(filter(Path.is_dir, paths.values()), None):
            raise UsageError(f"{folder} is a folder. Move it, or export to another place.")
        files = {table: drafts.enter_context(replacing(path)) for table, path in paths.items()}
        with ExitStack() as stack:
            writers = {table: stack.enter_context(_WRITERS[format](tables[table], files[table])) for table in tables}
            for table, part in read_parts(store, progress):
                writers[table](_public(part, withheld))
            for table, its_parts in parts.items():
                its_withheld = withheld
                if withheld and table == "rendered_thumbnails" and "rendered_pages" in parts:
                    its_withheld = withheld.for_thumbnails(pq.read_table(extras["rendered_pages"]))
                for part in its_parts:
                    writers[table](_public(part, its_withheld))
        for file in files.values():  # All must be on the disk before the first takes its place.
            file.flush()
            os.fsync(file)
    return list(paths.values())


def _public(part: pa.Table, withheld: Withheld) -> pa.Table:
    """URLs stay whole, because the tables are joined by them."""
    part = withheld.removed_from(part)
    for index, field in enumerate(part.schema):
        # A group's label is the analyst's own text, which may be a column of contacts.
        is_label = field.name == "label" and "grouping" in part.column_names
        if (field.name in QUOTES or is_label) and field.type == pa.string():
            part = part.set_column(index, field, _without_contacts(part[index].combine_chunks()))
    return part


def _without_contacts(cells: pa.Array) -> pa.Array:
    """Python is asked only about the few cells that may hold one."""
    suspect = pc.match_substring_regex(cells, SUSPECT_TEXT).fill_null(False)
    return pc.replace_with_mask(cells, suspect, pa.array(hide_contacts(cells.filter(suspect).to_pylist()), cells.type))


def _columns_of(path: Path) -> list[Column]:
    """None of a file that is neither known nor describes itself."""
    try:
        columns = EXTRA_TABLES.get(path.stem) or extra_tables.description(path)[1]
        return [column for column in columns if column.name in pq.read_schema(path).names]
    except pa.ArrowInvalid:
        raise UsageError(f"{path} is not a whole Parquet file. Make it again, or delete it.") from None


def _parts_of(path: Path, columns: Sequence[Column], progress: Progress | None) -> Iterator[pa.Table]:
    rows = 0
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(_BATCH_ROWS, columns=[column.name for column in columns]):
            yield pa.table(batch).cast(schema_of(columns))
            if progress:
                progress(path.stem, rows := rows + batch.num_rows)


def _parquet_writer(columns: Sequence[Column], file: BinaryIO) -> AbstractContextManager[Callable[[pa.Table], None]]:
    return parquet_writer(schema_of(columns), file)


def _with_iso_times(columns: Sequence[Column], part: pa.Table) -> pa.Table:
    for index, (name, kind, _) in enumerate(columns):
        if kind in ("date", "time"):
            # Far quicker than `strftime`: a cast gives "2001-07-15 10:00:00".
            text = part[name].cast(pa.timestamp("s" if kind == "date" else "us"), safe=False).cast(pa.string())
            iso = pc.binary_join_element_wise(pc.replace_substring(text, " ", "T"), "Z", "")
            part = part.set_column(index, name, iso)
    return part


@contextmanager
def _csv_writer(columns: Sequence[Column], file: BinaryIO) -> Iterator[Callable[[pa.Table], None]]:
    def write(part: pa.Table) -> None:
        part = _with_iso_times(columns, part)
        for index, (name, kind, _) in enumerate(columns):
            if kind in ("text", "texts"):
                cells = pc.binary_join(part[name], ";") if kind == "texts" else part[name]
                marked = pc.binary_join_element_wise(TEXT_MARK, cells, "")
                guarded = pc.if_else(pc.match_substring_regex(cells, FORMULA_START), marked, cells)
                part = part.set_column(index, name, guarded)
        pyarrow.csv.write_csv(part, file, pyarrow.csv.WriteOptions(include_header=False))

    # Without the byte order mark, Excel misreads accents.
    file.write(codecs.BOM_UTF8 + ",".join(column.name for column in columns).encode() + b"\n")
    yield write


@contextmanager
def _jsonl_writer(columns: Sequence[Column], file: BinaryIO) -> Iterator[Callable[[pa.Table], None]]:
    import duckdb

    def write(part: pa.Table) -> None:
        database.register("part", _with_iso_times(columns, part))
        rows = database.sql("SELECT to_json(part) || chr(10) FROM part").to_arrow_table()[0].combine_chunks()
        lines = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer().to_pybytes()
        if not lines.isascii():
            for sign, escape in _LINE_BREAKS.items():
                lines = lines.replace(sign, escape)
        file.write(lines)

    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as database:
        yield write


_WRITERS: Final = {"parquet": _parquet_writer, "csv": _csv_writer, "jsonl": _jsonl_writer}
