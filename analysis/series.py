"""The censuses of a workspace as a series. The few figures that trends need are computed once and kept beside each."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Final

from netcensus.files.drafts import replacing
from netcensus.files.terminal import say
from netcensus.model.facts import Facts
from netcensus.rules.contacts import hide_contacts
from netcensus.snapshot.columnar import Progress
from netcensus.snapshot.parquet import take
from netcensus.storage import workspace
from netcensus.tables import Row

from . import sql, survey
from .bounds import UNSEEN_USES
from .census import Census
from .marks import marked

Figures = dict[str, list[Row]]  # The rows of each of METRICS.
Point = dict[str, Any]  # One census of a series.

METRICS: Final = ("totals", "types", "html_features", "server_software")
TOTALS: Final = ("sites", "resources", "unique_resources", "html_pages", "bytes", "machines")
_ALIKE: Final = ("CENSUS_SCOPE", "CENSUS_BODIES")  # Under other values, the same figures mean something else.
_FILE: Final = "figures.json"
_MOST_SERVERS: Final = 6
_OWN_COLUMNS: Final = ("census", "started_at", "partial", "denominator")


def figures(census: Census) -> Figures:
    return {metric: census.rows(metric) for metric in METRICS}


def point(manifest: Mapping[str, Any], measured: Figures) -> Point:
    """`partial` marks a census that did not run to its end, and `older` one that cannot tell most variants."""
    facts = Facts.given(**manifest)
    partial = facts.is_closed or bool(facts.budget_reached) or not facts.is_finished
    cap = facts.settings.get("CENSUS_MAX_PER_HOST")
    marks = {"partial": partial, "cap": cap, "older": bool(measured["totals"][0]["pages_without_evidence"])}
    servers = [row | {"label": hide_contacts(row["label"])} for row in measured["server_software"]]
    heading = {"name": facts.name, "started_at": manifest.get("started_at")}
    return {**heading, **marks, **measured, "server_software": servers}


def precedes(earlier: Facts, later: Facts) -> bool:
    """Whether `earlier` belongs before `later` in one series. Side censuses and samples count no whole web."""
    return earlier.is_finished and _is_before(earlier, later, _ALIKE)


def _is_before(earlier: Facts, later: Facts, alike: Sequence[str]) -> bool:
    return (
        earlier.started_at < later.started_at
        and earlier.copying is None
        and not any(facts.is_side or facts.sample is not None for facts in (earlier, later))
        and earlier.series == later.series
        and all(earlier.settings.get(name) == later.settings.get(name) for name in alike)
    )


def earlier_points(census: workspace.Census, progress: Progress | None = None) -> list[Point]:
    """The comparable censuses before this one, oldest first. A crawl gives `totals`, and a survey `survey_totals`."""
    own = census.facts()
    points = []
    for facts in census.workspace.censuses():
        if _is_before(facts, own, ["CENSUS_SCOPE"]):
            earlier = census.workspace.census(facts.name)
            surveyed = survey.trend_figures(earlier.folder)
            if precedes(facts, own) and (not surveyed or any(earlier.store.counts().values())):
                points.append(_kept_point(earlier, progress) | (surveyed or {}))
            elif surveyed:
                points.append({"name": facts.name, **surveyed})
    return points


def survey_points(points: Sequence[Point]) -> list[Point]:
    """Those that have a survey, in the order of the surveys' own dates, which may be long after their crawls'."""
    surveyed = [each for each in points if "survey_totals" in each]
    totals = [each["survey_totals"][0] for each in surveyed]
    dated = [
        each | {"started_at": own["first_at"], "partial": bool(own["not_reached"])}
        for each, own in zip(surveyed, totals, strict=True)
    ]
    return sorted((each for each in dated if each["started_at"]), key=lambda each: each["started_at"])


def standards_over_time(points: Sequence[Point]) -> list[Row]:
    """A row a survey. Each standard has its share of the active domains, and as `NAME_known` its own denominator."""
    return [
        _heading(each)
        | {"denominator": each["survey_totals"][0]["active"]}
        | {row["label"]: row["share"] for row in each["standard_shares"]}
        | {f"{row['label']}_known": row["denominator"] for row in each["standard_shares"]}
        for each in points
    ]


def _kept_point(census: workspace.Census, progress: Progress | None) -> Point:
    facts, path = census.facts(), census.folder / _FILE
    # Reopening a census moves `finished_at`, and a new definition changes a script.
    state = [census.id, facts.finished_at, census.store.counts(), *map(sql.script, METRICS)]
    key = hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()
    with suppress(OSError, ValueError, KeyError, TypeError):
        return point(facts.stored(), json.loads(path.read_bytes())[key])
    say(f"Counting the earlier census {census.name} for the trends. This is done once.")
    with Census(take(census.store, census.folder / "snapshot", progress)) as opened:
        text = json.dumps({key: figures(opened)}, default=int)
    # In a folder that cannot be written, it is counted again next time.
    with suppress(OSError), replacing(path) as file:
        file.write(text.encode())
    return point(facts.stored(), json.loads(text)[key])


def totals_over_time(points: Sequence[Point]) -> list[Row]:
    return [_heading(each) | _bounded_totals(each) for each in points]


def _bounded_totals(each: Point) -> Row:
    (totals,) = each["totals"]
    is_partial = each["partial"] or totals["limited"] or totals["pending"]
    bounded = TOTALS if is_partial else ("bytes",) if totals["unknown_sizes"] else ()
    return {name: marked(totals[name], "lower" if name in bounded else None) for name in TOTALS}


def over_time(points: Sequence[Point], metric: str, measure: str, labels: Sequence[str]) -> list[Row]:
    """A row a census and a column a label. A census that has nothing to take a share of gives None."""
    rows = []
    for each in points:
        values = {row["label"]: row[measure] for row in each[metric]}
        if measure == "count" and each["partial"]:
            values = {label: marked(count, "lower") for label, count in values.items()}
        if metric == "domain_use" and "active" in values and values.keys() & UNSEEN_USES:
            values["active"] = marked(values["active"], "lower")
        absent = 0 if values or measure == "count" else None
        denominator = each[metric][0]["denominator"] if values else 0
        rows.append(_heading(each) | {"denominator": denominator} | {name: values.get(name, absent) for name in labels})
    return rows


def leading_servers(points: Sequence[Point]) -> list[str]:
    """Those with the largest share in any census, so that one which has since vanished still shows."""
    rows = sorted((-row["share"], row["label"]) for each in points for row in each["server_software"] if row["label"])
    # A server may give itself any name, that of a column too.
    return [name for name in dict.fromkeys(name for _, name in rows) if name not in _OWN_COLUMNS][:_MOST_SERVERS]


def column(rows: Sequence[Row], name: str) -> list[Any]:
    return [row[name] for row in rows]


def largest_shift(rows: Sequence[Row], labels: Sequence[str]) -> Row | None:
    """The label whose value moved most from the first row to the last."""
    ends = [{"label": name, "before": rows[0][name], "now": rows[-1][name]} for name in labels]
    moved = [end for end in ends if None not in end.values() and end["before"] != end["now"]]
    return max(moved, key=lambda end: abs(end["now"] - end["before"]), default=None)


def _heading(each: Point) -> Row:
    started = each["started_at"] and datetime.fromtimestamp(each["started_at"], UTC).strftime("%Y-%m-%d %H:%M")
    return {"census": each["name"], "started_at": started, "partial": each["partial"]}
