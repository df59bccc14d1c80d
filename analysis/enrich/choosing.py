"""The analyses of a run: the built-in ones and a user's own, less those left out."""

import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import get_args, get_type_hints

import duckdb

from netcensus.errors import UsageError
from netcensus.snapshot import extra_tables
from netcensus.tables import Column

from .. import sql
from ..stored import known_tables
from . import registry
from .base import Analysis, Table

Kinds = dict[str, type[Analysis]]


def available(sources: Sequence[str] = ()) -> Kinds:
    """`sources` are files or importable modules. Their code is run."""
    kinds = dict(registry.built_in())
    taken = {*known_tables(), *extra_tables.RESERVED}
    for source in dict.fromkeys(sources):
        found = [kind for kind in registry.defined_in(_module(source)) if hasattr(kind, "name")]
        if not found:
            raise UsageError(
                f"{source} defines no subclass of Analysis with a `name`. See docs/architecture.md#add-an-analysis."
            )
        for kind in found:
            if fault := _fault(kind, {*kinds, *registry.OWN_TABLES}, taken):
                raise UsageError(f"{kind.__name__} in {source} {fault}. See docs/architecture.md#add-an-analysis.")
            kinds[kind.name] = kind
            taken |= {*kind.tables}
    return kinds


def chosen(kinds: Kinds, only: Sequence[str], skip: Sequence[str]) -> Kinds:
    wanted, unwanted = _names(only, kinds) or set(kinds), _names(skip, kinds)
    if not wanted - unwanted:
        raise UsageError("--only and --skip leave no analysis to run. See --list.")
    return {name: kind for name, kind in kinds.items() if name in wanted - unwanted}


def complaint(error: BaseException) -> str:
    """The error on one line, with the place that raised it unless its message tells the user where to look."""
    frames = [] if isinstance(error, SyntaxError | UsageError) else traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}{place}"


def _names(given: Sequence[str], kinds: Kinds) -> set[str]:
    words = re.findall(r"[^\s,;]+", " ".join(given).lower().replace("-", "_"))
    return {sql.known("analysis", word, kinds) for word in words}


def _module(source: str) -> ModuleType:
    path = Path(source).expanduser()
    if not path.is_file() and (path.suffix == ".py" or len(path.parts) != 1):
        raise UsageError(f"There is no file {source}. Give --analysis a Python file, or the name of a module.")
    try:
        if not path.is_file():
            return importlib.import_module(source)
        spec = importlib.util.spec_from_file_location(f"own_analysis_{path.stem}", path.resolve())
        if spec and spec.loader:
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
    except (Exception, SystemExit) as error:
        raise UsageError(f"Cannot load the analysis {source}. {complaint(error)}") from None
    raise UsageError(f"{source} is not a Python file. Give --analysis one whose name ends in .py.")


def _fault(kind: type[Analysis], analyses: set[str], tables: set[str]) -> str | None:
    if not kind.tables or not all(map(_is_table, [*kind.tables.values(), *kind.drafts.values()])):
        return 'needs `tables` such as {"name": Table("What it holds.", (Column("url", "text", "The page."),))}'
    declared = [*kind.tables.items(), *kind.drafts.items()]
    columns = [column for _, table in declared for column in table.columns]
    for name in (kind.name, *kind.tables, *kind.drafts, *(column.name for column in columns)):
        if not (isinstance(name, str) and extra_tables.NAME.fullmatch(name)):
            return f"has the name {name!r}. Use lower-case letters, digits and underscores"
    if kind.name in analyses:
        return f"is named {kind.name}, as another analysis is. Rename it"
    for name, table in declared:
        if name in tables or name in _reserved_names():
            return f"has a table named {name}, which is taken. Rename it"
        if len({column.name for column in table.columns}) < len(table.columns):
            return f"has two columns of one name in {name}"
    types = get_args(get_type_hints(Column)["type"])
    for column in columns:
        if column.type not in types:
            return f"gives {column.name} the type {column.type!r}. Choose one of: {', '.join(types)}"
    return None


@cache
def _reserved_names() -> set[str]:
    with duckdb.connect() as database:
        words = database.sql("SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category != 'unreserved'")
        keywords = {word for (word,) in words.fetchall()}
    return {*keywords, *sql.statements("views"), "site_rankings", "report", "manifest"}


def _is_table(table: object) -> bool:
    return isinstance(table, Table) and bool(table.columns) and all(isinstance(each, Column) for each in table.columns)
