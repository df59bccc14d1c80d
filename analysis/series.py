"""The censuses of a workspace as a series. The few figures that trends need are computed once and kept beside each."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, Final

from netcensus.errors import UsageError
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
from .changes import pair
from .changes.pair import METRICS, Pair
from .marks import marked

Figures = dict[str, list[Row]]  # The rows of each of METRICS.
Point = dict[str, Any]  # One census of a series.

TOTALS: Final = ("sites", "resources", "unique_resources", "html_pages", "bytes", "machines")
_ALIKE: Final = ("CENSUS_SCOPE", "CENSUS_BODIES")  # Under other values, the same figures mean something else.
_FILE: Final = "figures.json"
_STEP_FILE: Final = "step.json"
_MOST_SERVERS: Final = 6
_TYPES: Final = ("text", "image", "application", "audio", "video", "other")
_FEATURES: Final = (
    *("images", "scripts", "tables", "forms", "frames", "applets"),
    *("title", "version", "description", "generator", "author"),
)
_OWN_COLUMNS: Final = ("census", "started_at", "partial", "denominator")


def figures(census: Census) -> Figures:
    return {metric: census.rows(metric) for metric in METRICS}


def point(manifest: Mapping[str, Any], measured: Figures) -> Point:
    """`partial` marks a census that was capped or cut short, and `older` one that cannot tell most variants."""
    facts = Facts.given(**manifest)
    partial = facts.is_closed or bool(facts.budget_reached or measured["totals"][0]["limited"]) or not facts.is_finished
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
    """The comparable censuses before this one, oldest first.

    A crawl gives `totals`, and its `step` to the next crawl. A survey gives `survey_totals`.
    """
    own = census.facts()
    points: list[Point] = []
    for facts in census.workspace.censuses():
        if _is_before(facts, own, ["CENSUS_SCOPE"]):
            earlier = census.workspace.census(facts.name)
            surveyed = survey.trend_figures(earlier.folder)
            if precedes(facts, own) and (not surveyed or any(earlier.store.counts().values())):
                points.append(_kept_point(earlier, progress) | (surveyed or {}))
            elif surveyed:
                points.append({"name": facts.name, **surveyed})
    crawls = [each for each in points if "totals" in each] if any(census.store.counts().values()) else []
    taken = [*(census.workspace.census(each["name"]) for each in crawls), census]
    for each, (earlier, later) in zip(crawls, pairwise(taken), strict=True):
        each["step"] = _kept_step(earlier, later, progress)
    return points


def step(earlier: Path, later: Path) -> Row:
    """What is known to have changed between two snapshots, as their comparison has it."""
    with Pair(later, earlier) as both:
        (row,), growth = both.changes("step").to_dict("records"), both.changes("growth").to_dict("records")
    counts = {
        f"{each['label']}_{name}": each[name] for each in growth for name in ("growth", "unknown", "unseen_before")
    }
    return counts | {str(name): cell for name, cell in row.items()}


def count_crawls(names: Sequence[str]) -> list[Point]:
    """For a figure's program, which runs in a snapshot's folder: the points afresh from the snapshots."""
    snapshots = [_folder_of(name) / "snapshot" for name in names]
    points = []
    for snapshot in snapshots:
        with Census(snapshot) as census:
            points.append(point(census.manifest, figures(census)))
    for each, (earlier, later) in zip(points, pairwise(snapshots), strict=False):
        each["step"] = step(earlier, later)
    return points


def count_surveys(names: Sequence[str]) -> list[Point]:
    """The same for surveys."""
    return survey_points([{"name": name, **(survey.trend_figures(_folder_of(name)) or {})} for name in names])


def _folder_of(name: str) -> Path:
    censuses = next((folder for folder in Path.cwd().parents if folder.name == "censuses"), None)
    if censuses is None:
        raise UsageError("Trends need the other censuses. Run this in censuses/NAME/snapshot of the workspace.")
    return censuses / name


def crawl_tables(points: Sequence[Point]) -> dict[str, list[Row]]:
    """The trends' tables by name. Only `growth` tells change: the others have what each census counted."""
    return {
        "growth": [
            {"earlier": a["name"], "census": b["name"], **a["step"]} for a, b in pairwise(points) if "step" in a
        ],
        "totals": [_heading(each) | _bounded_totals(each) for each in points],
        "types": _over_time(points, "types", "count", _TYPES),
        "server_software": _over_time(points, "server_software", "share", _leading_servers(points)),
        "html_features": _over_time(points, "html_features", "share", _FEATURES),
    }


def survey_tables(points: Sequence[Point]) -> dict[str, list[Row]]:
    uses = dict.fromkeys(row["label"] for each in reversed(points) for row in each["domain_use"])
    return {
        "domain_use": _over_time(points, "domain_use", "share", list(uses)),
        "standard_shares": _standards_over_time(points),
    }


def measures(rows: Sequence[Row]) -> list[str]:
    """The columns of a table that are drawn."""
    return [
        name
        for name in rows[-1]
        if name not in _OWN_COLUMNS and name.removesuffix("_known") not in rows[-1].keys() - {name}
    ]


def crawls_alike(points: Sequence[Point]) -> list[bool]:
    """For each step, whether both crawls saw the same, so that a difference of their counts is a change of the web."""
    return [bool(each.get("step", {}).get("saw_the_same")) for each in points[:-1]]


def surveys_alike(points: Sequence[Point]) -> list[bool]:
    """The same for surveys: in neither is a domain's use hidden."""
    whole = [not any(row["label"] in UNSEEN_USES for row in each["domain_use"]) for each in points]
    return [before and now for before, now in pairwise(whole)]


def survey_points(points: Sequence[Point]) -> list[Point]:
    """Those that have a survey, in the order of the surveys' own dates, which may be long after their crawls'."""
    surveyed = [each for each in points if "survey_totals" in each]
    totals = [each["survey_totals"][0] for each in surveyed]
    dated = [
        each | {"started_at": own["first_at"], "partial": bool(own["not_reached"])}
        for each, own in zip(surveyed, totals, strict=True)
    ]
    return sorted((each for each in dated if each["started_at"]), key=lambda each: each["started_at"])


def _standards_over_time(points: Sequence[Point]) -> list[Row]:
    """A row a survey. Each standard has its share of the active domains, and as `NAME_known` its own denominator."""
    return [
        _heading(each)
        | {"denominator": each["survey_totals"][0]["active"]}
        | {row["label"]: row["share"] for row in each["standard_shares"]}
        | {f"{row['label']}_known": row["denominator"] for row in each["standard_shares"]}
        for each in points
    ]


def _kept_point(census: workspace.Census, progress: Progress | None) -> Point:
    def count() -> Figures:
        say(f"Counting the earlier census {census.name} for the trends. This is done once.")
        with Census(_snapshot(census, progress)) as opened:
            return figures(opened)

    state = [*_state(census), *map(sql.script, METRICS)]
    return point(census.facts().stored(), _kept(census.folder / _FILE, state, count))


def _kept_step(earlier: workspace.Census, later: workspace.Census, progress: Progress | None) -> Row:
    def count() -> Row:
        say(f"Comparing {later.name} with {earlier.name} for the trends.")
        return step(_snapshot(earlier, progress), _snapshot(later, progress))

    scripts = (pair.script(name, earlier.facts().stored(), later.facts().stored()) for name in ("step", "growth"))
    return _kept(later.folder / _STEP_FILE, [*_state(earlier), *_state(later), *scripts], count)


def _snapshot(census: workspace.Census, progress: Progress | None) -> Path:
    return take(census.store, census.folder / "snapshot", progress)


def _state(census: workspace.Census) -> list[object]:
    """Reopening a census moves `finished_at`."""
    return [census.id, census.facts().finished_at, census.store.counts()]


def _kept(path: Path, state: list[object], count: Callable[[], Row]) -> Row:
    """Counted once for each state, which has the scripts too, since a new definition changes them."""
    key = hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads(path.read_bytes())[key])
    text = json.dumps({key: count()}, default=int)
    # In a folder that cannot be written, it is counted again next time.
    with suppress(OSError), replacing(path) as file:
        file.write(text.encode())
    return dict(json.loads(text)[key])


def _bounded_totals(each: Point) -> Row:
    (totals,) = each["totals"]
    is_partial = each["partial"] or totals["pending"]
    bounded = TOTALS if is_partial else ("bytes",) if totals["unknown_sizes"] else ()
    return {name: marked(totals[name], "lower" if name in bounded else None) for name in TOTALS}


def _over_time(points: Sequence[Point], metric: str, measure: str, labels: Sequence[str]) -> list[Row]:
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


def _leading_servers(points: Sequence[Point]) -> list[str]:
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
