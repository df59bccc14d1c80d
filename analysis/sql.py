"""The SQL of the analysis: `queries/NAME.sql` is a metric, and `views/NAME.sql` defines a term that metrics share."""

import json
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from itertools import takewhile
from typing import Any, Final, Literal

from netcensus.content.unseen.placeholder_marks import PATTERNS
from netcensus.errors import UsageError
from netcensus.tables import EXTRA_TABLES, TABLES, Column

from . import snapshot_files
from .enrich import registry

COMMENT: Final = re.compile(r"--.*")
RELATION: Final = re.compile(r"\b(?:FROM|JOIN)\s+(\w+)", re.IGNORECASE)
_MARKS: Final = re.compile(r"(?<=')\{(\w+\.\w+)\}(?=')")  # As in '{parked.description}'. See `_texts`.
_CALL: Final = re.compile(r"(?<!MACRO )\b(\w+)\(")


@cache
def statements(folder: Literal["queries", "views", "macros"]) -> dict[str, str]:
    paths = sorted((files("netcensus.analysis") / folder).iterdir(), key=lambda path: path.name)
    texts = {path.name.removesuffix(".sql"): path.read_text("utf-8") for path in paths if path.name.endswith(".sql")}
    return {name: _MARKS.sub(lambda found: _texts()[found[1]].replace("'", "''"), text) for name, text in texts.items()}


def of_2001() -> dict[str, Any]:
    """The published figures of the census of 2001, with their source and notes."""
    return dict(json.loads((files("netcensus.analysis") / "census-2001.json").read_text("utf-8")))


@cache
def _texts() -> dict[str, str]:
    """What the marks stand for: the patterns of placeholders, and the figures of 2001."""
    figures = {name: value for name, value in of_2001().items() if name != "notes"}
    return {**PATTERNS, "census.of_2001": json.dumps(figures, ensure_ascii=False, indent=1)}


def definitions() -> dict[str, str]:
    """What a query may name: the views, and the formulas of `macros/`."""
    return statements("views") | statements("macros")


def query(metric: str) -> str:
    queries = statements("queries")
    return queries[known("metric", metric, queries)]


def known(kind: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        choices = get_close_matches(name.lower(), names) or names
        raise UsageError(f"There is no {kind} named {name!r}. Choose one of: {', '.join(choices)}.")
    return name


def description(statement: str) -> str:
    """Its opening comment, on one line."""
    comment = takewhile(lambda line: line.startswith("--"), statement.splitlines())
    return " ".join(line.removeprefix("--").strip() for line in comment)


def relations(statement: str) -> list[str]:
    """The names that follow FROM or JOIN, and the macros that the statement calls."""
    code = COMMENT.sub("", statement)
    return RELATION.findall(code) + [name for name in _CALL.findall(code) if name in statements("macros")]


def views_behind(names: Iterable[str]) -> list[str]:
    """The views among `names`, each after those that it is built on."""
    views = definitions()
    return list(dict.fromkeys(view for name in names if name in views for view in _with_its_sources(name)))


@cache  # Views share their sources, which would be read again along each of thousands of paths.
def _with_its_sources(view: str) -> tuple[str, ...]:
    return (*views_behind(relations(definitions()[view])), view)


def script(metric: str) -> str:
    """A metric with all that it depends on, so that a reader can run it with DuckDB alone."""
    statement = query(metric)
    views = [definitions()[name] for name in views_behind(relations(statement))]
    opening = "-- Run this with DuckDB in the folder of the census's snapshot.\nSET TimeZone = 'UTC';\n"
    used = relations("".join([*views, statement]))
    extras = [table for table in EXTRA_TABLES if table in used]
    tables = "".join(f"CREATE VIEW {table} AS FROM '{table}.parquet';\n" for table in (*TABLES, *extras))
    enriched = (_if_present(name, table.columns) for name, table in registry.declared_tables().items() if name in used)
    return "\n".join([opening + tables, *enriched, *views, statement])


def _if_present(table: str, columns: tuple[Column, ...]) -> str:
    empty = f"SELECT {', '.join(snapshot_files.null_columns(columns).values())} WHERE false"
    return (
        f"-- Empty until `netcensus enrich` has written it.\nSET VARIABLE {table}_query = (\n"
        f"    SELECT '{empty}'\n"
        f"        || if(count(*) > 0, ' UNION ALL BY NAME FROM ''{table}.parquet''', '')\n"
        f"    FROM glob('{table}.parquet')\n);\n"
        f"CREATE VIEW {table} AS FROM query(getvariable('{table}_query'));\n"
    )
