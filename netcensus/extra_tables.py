"""Tables that are kept beside the store, as `censuses/NAME/tables/TABLE.parquet`, and copied into each snapshot."""

import hashlib
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Final

import pyarrow as pa
import pyarrow.parquet as pq

from netcensus.columnar import arrow_schema, parquet_writer, writing_to
from netcensus.tables import EXTRA_TABLES

FOLDER: Final = "tables"


def replace(census_folder: Path, table: str, parts: Iterable[pa.Table]) -> None:
    """Replace a table by `parts`, which have its `arrow_schema`. A failure leaves the earlier one."""
    folder = census_folder / FOLDER
    draft = folder / f".{table}-{uuid.uuid4().hex[:12]}"
    with writing_to(folder):
        try:
            with draft.open("wb") as file, parquet_writer(table, file) as write:
                for part in parts:
                    write(part)
            draft.replace(folder / f"{table}.parquet")
        finally:
            draft.unlink(missing_ok=True)


def digests(census_folder: Path) -> dict[str, str]:
    """The SHA-256 of each table that the census has."""
    paths = {table: census_folder / FOLDER / f"{table}.parquet" for table in EXTRA_TABLES}
    return {table: _digest(path) for table, path in paths.items() if path.is_file()}


def copy(census_folder: Path, snapshot: Path) -> dict[str, str]:
    """Give the snapshot every table, empty where the census has none. Return the `digests` of what was copied."""
    copied = {}
    for table in EXTRA_TABLES:
        source, target = census_folder / FOLDER / f"{table}.parquet", snapshot / f"{table}.parquet"
        if source.is_file():
            copied[table] = _digest(shutil.copyfile(source, target))
        else:
            pq.write_table(arrow_schema(table).empty_table(), target)
    return copied


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
