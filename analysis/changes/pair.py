"""Two snapshots in DuckDB: what became of each URL and site, and each census's figures, as counted and like for like.

A table of the comparison is a list of statements. `Pair` runs them, and its published query is the same list.
"""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, Final

import pandas as pd

from netcensus.model.facts import Facts
from netcensus.tables import TABLES

from .. import snapshot_files, sql
from ..census import Census

METRICS: Final = ("totals", "types", "html_features", "server_software")
BASES: Final = ("overall", "sites_in_both")
_SIDES: Final = {"before": "earlier_", "now": "later_"}  # What the names of each census's tables start with.
_FATES: Final = ("variants", "fresh", "url_changes")
# Each table of the comparison, with the statements that it needs first.
NEEDS: Final = {
    "resource_changes": _FATES,
    "site_change_counts": (*_FATES, "site_changes"),
    "sites_by_change": (*_FATES, "site_changes"),
    "growth": (*_FATES, "site_changes"),
    "only_through_earlier": ("reach",),
    **dict.fromkeys(METRICS, (*_FATES, "like_for_like")),
    **dict.fromkeys(("survey_overlap", "use_changes", "use_moves"), ("seen_uses",)),
    "standard_changes": ("standard_verdicts",),
}
OF_SURVEYS: Final = ("survey_overlap", "use_changes", "use_moves", "standard_changes")


def began_since(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> bool:
    return bool(later.get("since") == earlier["name"])


class Pair(Census):
    """A census that also has the tables of an earlier one, as `earlier_resources` and so on."""

    def __init__(self, snapshot: Path, earlier: Path) -> None:
        super().__init__(snapshot)
        self._database.execute(_premises(snapshot_files.read_manifest(earlier), self.manifest))
        snapshot_files.create_views(self._database, earlier.resolve(), prefix="earlier_")
        self._made: set[str] = set()

    def changes(self, name: str) -> pd.DataFrame:
        for statement in _preparation(name):
            if statement not in self._made:
                self._database.execute(statement)
                self._made.add(statement)
        return self._frame(_statement(name))


def script(name: str, earlier: Mapping[str, Any], later: Mapping[str, Any]) -> str:
    """A table of the comparison with all that it depends on, for DuckDB alone."""
    opening = (
        "-- Run this with DuckDB in a folder that has the two snapshots as `earlier` and `later`.\n"
        "SET TimeZone = 'UTC';\n"
    )
    views = "".join(
        f"CREATE VIEW {prefix}{table} AS FROM '{folder}/{table}.parquet';\n"
        for folder, prefix in (("earlier", "earlier_"), ("later", ""))
        for table in (["domains"] if name in OF_SURVEYS else TABLES)
    )
    return "\n".join([opening + views + _premises(earlier, later), *_preparation(name), _statement(name)])


def _premises(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> str:
    """What the SQL needs of the two manifests."""
    facts = Facts.given(**earlier)
    is_partial = not facts.is_finished or facts.is_closed or facts.budget_reached or facts.sample
    same_scope = facts.settings.get("CENSUS_SCOPE") == later["settings"].get("CENSUS_SCOPE")
    return (
        f"CREATE MACRO began_since_earlier() AS {began_since(earlier, later)};\n"
        "-- The earlier census had the same scope, was no sample, and ran to its end.\n"
        f"CREATE MACRO earlier_tried_all() AS {same_scope and not is_partial};\n"
    )


def _preparation(name: str) -> list[str]:
    if name == "step":
        measured = (step for side in _SIDES for step in _measured("totals", "sites_in_both", side))
        return [*map(_statement, NEEDS["totals"]), *measured]
    steps = list(map(_statement, NEEDS[name]))
    if name in METRICS:
        sides = list(product(BASES, _SIDES))
        steps += [step for basis, side in sides for step in _measured(name, basis, side)]
        rows = (f"SELECT '{basis}' AS basis, '{side}' AS side, * FROM {basis}_{side}.{name}" for basis, side in sides)
        steps.append(f"CREATE VIEW sides_of_{name} AS\n" + "\nUNION ALL ".join(rows) + ";\n")
    return steps


def _measured(metric: str, basis: str, side: str) -> list[str]:
    """The metric as the report defines it, in a schema where one census's tables have plain names."""
    schema, prefix = f"{basis}_{side}", _SIDES[side]
    sources = {table: prefix + table for table in TABLES}
    if basis == "sites_in_both":
        sources["resources"] = f"comparable_resources('{sources['resources']}', {side == 'before'})"
        sources["hosts"] = f"comparable_hosts('{sources['hosts']}')"
    tables = "".join(f"CREATE VIEW {schema}.{table} AS FROM {source};\n" for table, source in sources.items())
    definitions = dict(sql.definitions())
    # Each census's variants are known already, and the comparable resources have none.
    kept = "" if basis == "overall" else " WHERE false"
    definitions["variants"] = f"CREATE VIEW variants AS FROM {prefix}variants{kept};\n"
    steps = [definitions[view] for view in sql.views_behind(sql.relations(sql.query(metric)))]
    steps.append(f"CREATE TABLE {metric} AS\n{sql.query(metric)}")
    return [
        f"CREATE SCHEMA {schema};\n{tables}",
        *(f"SET schema = '{schema}';\n{step}SET schema = 'main';\n" for step in steps),
    ]


def _in_each(view: str, tables: Iterable[str], macros: Iterable[str] = ()) -> str:
    """A view of each census. The earlier one's is made in a schema where its tables have plain names."""
    definitions = [sql.definitions()[name] for name in sql.views_behind([view, *macros])]
    enter = f"CREATE SCHEMA before_{view};\nSET schema = 'before_{view}';"
    renamed = [f"CREATE VIEW {table} AS FROM main.earlier_{table};" for table in tables]
    leave = f"CREATE TABLE main.earlier_{view} AS FROM {view};\nSET schema = 'main';"
    return "\n".join([enter, *renamed, *definitions, leave, *definitions])


def _statement(name: str) -> str:
    if name == "variants":
        return _in_each(name, TABLES, ["plain_url"])
    if name == "standard_verdicts":
        return _in_each(name, ["domains"])
    return (files(__package__) / f"{name}.sql").read_text("utf-8")
