"""The data dictionary, made from the tables' definitions and the comments of the SQL. `make reference` writes it."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import pyarrow.parquet as pq

from netcensus.files.markdown import markdown_table
from netcensus.snapshot.columnar import arrow_schema
from netcensus.tables import TABLES

from . import sql
from .census import Census
from .stored import known_tables

_OPENING: Final = """\
# Data dictionary

<!-- Written by `make reference` from netcensus/tables.py, analysis/columns.toml and the SQL's comments. -->

Every name here works in the Python API. An unknown value is null, never zero. Times are in UTC, and
`texts` is a list of text.
"""


def markdown() -> str:
    return "\n".join([_OPENING, *_stored_tables(), *_derived_tables(), *_metrics()])


def _stored_tables() -> Iterator[str]:
    yield "## Tables of a snapshot\n"
    for table, (holds, columns) in known_tables().items():
        yield f"### {table}\n\n{holds}\n"
        yield markdown_table(
            ("Column", "Type", "Meaning"), ((f"`{name}`", kind, meaning) for name, kind, meaning in columns)
        )


def _derived_tables() -> Iterator[str]:
    described = tomllib.loads((files("netcensus.analysis") / "columns.toml").read_text("utf-8"))
    views, columns = sql.statements("views"), _view_columns()
    yield "## Profiles\n"
    for view, meanings in described.items():
        yield f"### {view}\n\n{sql.description(views[view])}\n"
        yield markdown_table(("Column", "Meaning"), ((f"`{name}`", meanings.get(name, "")) for name in columns[view]))
    yield "## Other derived tables\n\nEach is defined in `analysis/views/NAME.sql`.\n"
    others = (view for view in views if view not in described)
    rows = ((f"`{view}`", sql.description(views[view]), _listed(columns[view])) for view in others)
    yield markdown_table(("Table", "Rows", "Columns"), rows)


def _metrics() -> Iterator[str]:
    yield "## Metrics\n\nEach is defined in `analysis/queries/NAME.sql`.\n"
    rows = ((f"`{name}`", sql.description(query)) for name, query in sql.statements("queries").items())
    yield markdown_table(("Metric", "Meaning"), rows)


def _view_columns() -> dict[str, list[str]]:
    with TemporaryDirectory() as folder:
        Path(folder, "census.json").write_text("{}")
        for table in TABLES:
            pq.write_table(arrow_schema(table).empty_table(), Path(folder, f"{table}.parquet"))
        with Census(folder) as census:
            return {view: list(census.table(view, limit=0).columns) for view in sql.statements("views")}


def _listed(columns: list[str]) -> str:
    for table, stored in TABLES.items():
        names = {column.name for column in stored}
        if names <= set(columns):
            return ", ".join([f"Those of `{table}`", *(f"`{name}`" for name in columns if name not in names)])
    return ", ".join(f"`{name}`" for name in columns)
