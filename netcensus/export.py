"""The tables of a census as files for other programs, one file a table."""

import codecs
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, Final, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from netcensus.columnar import Progress, parquet_writer, read_parts, writing_to
from netcensus.errors import UsageError
from netcensus.spreadsheet import FORMULA_START, TEXT_MARK
from netcensus.store.base import Store
from netcensus.tables import TABLES

Format = Literal["parquet", "csv", "jsonl"]

# JSON allows these in a string, but many readers take them for the end of a line.
_LINE_BREAKS: Final = {sign.encode(): b"\\u%04x" % ord(sign) for sign in "\x85\u2028\u2029"}


def export(store: Store, format: Format, out: Path, progress: Progress | None = None) -> list[Path]:
    """Write `out/<table>.<format>`. Earlier files are replaced only when all the new ones are whole."""
    if format not in _WRITERS:
        raise UsageError(f"There is no export format {format!r}. Choose one of {', '.join(_WRITERS)}.")
    paths = {table: out / f"{table}.{format}" for table in TABLES}
    drafts = {table: out / f".{path.name}.{uuid.uuid4().hex[:8]}.part" for table, path in paths.items()}
    with writing_to(out), ExitStack() as cleanup:
        files = {}
        for table, draft in drafts.items():
            if paths[table].is_dir():
                raise UsageError(f"{paths[table]} is a folder. Move it, or export to another place.")
            cleanup.callback(draft.unlink, missing_ok=True)
            files[table] = cleanup.enter_context(draft.open("wb"))
        with ExitStack() as stack:
            writers = {table: stack.enter_context(_WRITERS[format](table, file)) for table, file in files.items()}
            for table, part in read_parts(store, progress):
                writers[table](part)
        for file in files.values():
            file.flush()
            os.fsync(file)
        for table, draft in drafts.items():
            draft.replace(paths[table])
    return list(paths.values())


def _with_iso_times(table: str, part: pa.Table) -> pa.Table:
    for index, (name, kind, _) in enumerate(TABLES[table]):
        if kind in ("date", "time"):
            # Far quicker than `strftime`: a cast gives "2001-07-15 10:00:00".
            text = part[name].cast(pa.timestamp("s" if kind == "date" else "us"), safe=False).cast(pa.string())
            iso = pc.binary_join_element_wise(pc.replace_substring(text, " ", "T"), "Z", "")
            part = part.set_column(index, name, iso)
    return part


@contextmanager
def _csv_writer(table: str, file: BinaryIO) -> Iterator[Callable[[pa.Table], None]]:
    def write(part: pa.Table) -> None:
        part = _with_iso_times(table, part)
        for index, (name, kind, _) in enumerate(TABLES[table]):
            if kind in ("text", "texts"):
                cells = pc.binary_join(part[name], ";") if kind == "texts" else part[name]
                marked = pc.binary_join_element_wise(TEXT_MARK, cells, "")
                guarded = pc.if_else(pc.match_substring_regex(cells, FORMULA_START), marked, cells)
                part = part.set_column(index, name, guarded)
        pyarrow.csv.write_csv(part, file, pyarrow.csv.WriteOptions(include_header=False))

    # Without the byte order mark, Excel misreads accents.
    file.write(codecs.BOM_UTF8 + ",".join(column.name for column in TABLES[table]).encode() + b"\n")
    yield write


@contextmanager
def _jsonl_writer(table: str, file: BinaryIO) -> Iterator[Callable[[pa.Table], None]]:
    import duckdb

    def write(part: pa.Table) -> None:
        database.register("part", _with_iso_times(table, part))
        rows = database.execute("SELECT encode(to_json(part) || chr(10)) FROM part").fetchall()
        lines = b"".join([line for (line,) in rows])
        if not lines.isascii():
            for sign, escape in _LINE_BREAKS.items():
                lines = lines.replace(sign, escape)
        file.write(lines)

    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as database:
        yield write


_WRITERS: Final = {"parquet": parquet_writer, "csv": _csv_writer, "jsonl": _jsonl_writer}
