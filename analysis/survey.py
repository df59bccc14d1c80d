"""What the report and summary.json take from a survey beyond its metrics: see docs/reference/summary.md."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Final

import duckdb

from netcensus.errors import UsageError
from netcensus.snapshot import extra_tables
from netcensus.tables import DOMAINS, Row

from . import snapshot_files, sql
from .census import Census

# Those that have something to say of a census that has a survey and no crawl.
CHAPTERS: Final = ("use", "standards", "technology", "groups", "trends", "method")
TREND_METRICS: Final = ("survey_totals", "domain_use", "standard_shares")


def summary(census: Census) -> dict[str, object]:
    """Nothing for a census that has neither a survey nor groups."""
    found: dict[str, object] = {}
    if census.survey:
        found["domain_use"] = {row["label"]: row["count"] for row in census.rows("domain_use")}
        if not_reached := census.survey["not_reached"]:
            found["domains_not_reached"] = not_reached
        found["mail"] = {"takes_mail": census.survey["takes_mail"], "known": census.survey["mail_known"]}
        found["standards"] = {
            row["label"]: {
                basis: {"kept": row[f"{prefix}count"], "known": row[f"{prefix}denominator"]}
                for basis, prefix in (("active", ""), ("all", "all_"))
                if row[f"{prefix}count"] is not None
            }
            for row in census.rows("standard_shares")
        }
        recognised: Counter[str] = Counter()
        for row in census.public_rows("technology_shares"):
            recognised[row["label"]] += row["count"]
        examined = sum(row["count"] for row in census.rows("cms_shares"))
        found["technologies"] = {"examined": examined, "recognised": recognised}
    if census.has_groups:
        found["groups"] = census.public_rows("group_figures")
    return found


def widest_gap(rows: Sequence[Row]) -> Row | None:
    """Of one trait's `standards_by_band`, the standard whose share differs most between the outer bands."""
    bands = sorted({row["band"] for row in rows})
    known = {(row["band"], row["label"]): row for row in rows if row["denominator"]}
    gaps = [
        {"label": label, "low": low, "high": high}
        for (band, label), low in known.items()
        if band == bands[0] and (high := known.get((bands[-1], label))) and high["share"] != low["share"]
    ]
    return max(gaps, key=lambda gap: abs(gap["high"]["share"] - gap["low"]["share"]), default=None)


def trend_figures(census_folder: Path) -> dict[str, list[Row]] | None:
    """None without a survey. They need only its table, so an earlier census is spared a snapshot."""
    path = census_folder / extra_tables.FOLDER / "domains.parquet"
    if not path.is_file():
        return None
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 2}) as database:
        try:
            snapshot_files.create_view(database, "domains", path, DOMAINS)
        except duckdb.Error as error:
            raise UsageError(f"{path} is not a whole Parquet file. Delete it, or run that survey again.") from error
        for name in sql.views_behind(name for metric in TREND_METRICS for name in sql.relations(sql.query(metric))):
            database.execute(sql.definitions()[name])
        figures = {metric: _rows(database.execute(sql.query(metric))) for metric in TREND_METRICS}
    return figures if figures["domain_use"] else None


def _rows(result: duckdb.DuckDBPyConnection) -> list[Row]:
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
