"""The tables of a comparison, its warnings and changes.json."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final, cast

import pandas as pd

from netcensus.errors import UsageError
from netcensus.rules.sample import SAMPLE
from netcensus.snapshot.withheld import Withheld
from netcensus.tables import Row

from ..census import Census
from ..privacy import public_frame
from .pair import BASES, METRICS, NEEDS, OF_SURVEYS, Pair, began_since

CHANGES: Final = ("new", "gone", "changed", "unchanged", "unknown")
# Those that decide what a census finds. The pace of a crawl does not.
SETTINGS: Final = ("CENSUS_BODIES", "CENSUS_MAX_PER_HOST", "DOWNLOAD_TIMEOUT")


@dataclass(frozen=True)
class Comparison:
    earlier: dict[str, Any]  # Manifests.
    later: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    uncrawled: tuple[str, ...]  # The censuses that have only a survey. With any, there are no shifts.

    def rows(self, name: str, limit: int | None = None) -> list[Row]:
        return cast(list[Row], self.tables[name][:limit].to_dict("records"))

    def counts(self, name: str) -> dict[str, int]:
        counts = Counter(dict.fromkeys((*CHANGES, "new_absent", "new_unobserved"), 0))
        for row in self.rows(name):
            counts[row["change"]] += row["count"]
            if row["change"] == "new":
                counts[f"new_{row['detail']}"] += row["count"]
        return dict(counts)

    @property
    def growth(self) -> dict[str, int]:
        """Of `resources` and `sites`. What is unknown is neither lost nor gained."""
        return {row["label"]: row["growth"] for row in self.rows("growth")}

    @property
    def shifts(self) -> dict[str, list[Row]]:
        return {metric: self.rows(metric) for metric in METRICS if metric in self.tables}

    @property
    def has_surveys(self) -> bool:
        return "survey_overlap" in self.tables

    @property
    def only_through_earlier(self) -> dict[str, int] | None:
        """None if the later census did not start from this earlier one."""
        if "only_through_earlier" not in self.tables:
            return None
        counts = {row["label"]: row["count"] for row in self.rows("only_through_earlier")}
        return {"urls": sum(counts.values()), "resources": counts.get("ok", 0)}

    @property
    def warnings(self) -> list[Row]:
        """Each has a `kind`, and the values that its text needs."""
        found: list[Row] = []
        if (self.earlier.get("started_at") or 0) > (self.later.get("started_at") or 0):
            found.append({"kind": "reversed", "earlier": self.earlier["name"], "later": self.later["name"]})
        for name in ("CENSUS_SCOPE", *(() if self.uncrawled else SETTINGS)):
            before, now = (manifest["settings"].get(name) for manifest in (self.earlier, self.later))
            if before != now:
                kind = "scope" if name == "CENSUS_SCOPE" else "setting"
                found.append({"kind": kind, "name": name, "before": before, "now": now})
        if self.uncrawled:  # How a crawl ended says nothing of a survey.
            return found + [
                {"kind": "not_crawled", "name": name} for name in self.uncrawled if len(self.uncrawled) == 1
            ]
        for manifest in (self.earlier, self.later):
            if manifest.get(SAMPLE):
                found.append({"kind": "sample", "name": manifest["name"]})
            if manifest.get("closed_reason"):
                found.append({"kind": "closed", "name": manifest["name"]})
            elif manifest.get("budget_reached"):
                found.append({"kind": "budget", "name": manifest["name"]})
            elif not manifest.get("finished_at"):
                found.append({"kind": "unfinished", "name": manifest["name"]})
        return found

    def to_json(self) -> str:
        facts = ("name", "started_at", "finished_at", "hash")
        contents: dict[str, object] = {
            "earlier": {name: self.earlier.get(name) for name in facts},
            "later": {name: self.later.get(name) for name in facts},
            "warnings": self.warnings,
            "resources": self.counts("resource_changes"),
            "sites": self.counts("site_change_counts"),
            "growth": None if self.uncrawled else self.growth,
            "only_through_earlier": self.only_through_earlier,
        }
        if self.has_surveys:
            contents["domains"] = self.rows("survey_overlap")[0]
            contents["use_moves"] = self.rows("use_moves")
            for key, name in (("domain_use", "use_changes"), ("standards", "standard_changes")):
                contents[key] = {row.pop("label"): row for row in self.rows(name)}
        for metric, rows in self.shifts.items():
            contents[metric] = {
                basis: [{name: row[name] for name in row if name != "basis"} for row in rows if row["basis"] == basis]
                for basis in BASES
            }
        return json.dumps(contents, indent=2, ensure_ascii=False, default=int) + "\n"


def compare(earlier: Path, later: Path, progress: Callable[[str], None], withheld: Withheld) -> Comparison:
    """One database is open at a time, so the whole stays within the memory limit of one."""
    manifests, uncrawled, unsurveyed = [], [], []
    for snapshot in (earlier, later):
        with Census(snapshot) as census:
            manifests.append(census.manifest)
            if census.is_survey_only:
                uncrawled.append(census.manifest["name"])
            elif not census.survey:
                unsurveyed.append(census.manifest["name"])
    if uncrawled and unsurveyed:
        raise UsageError(
            f"{uncrawled[0]} has only a survey, and {unsurveyed[0]} has none, so they have nothing to compare. "
            f"Crawl {uncrawled[0]}, or name another census."
        )
    tables = {}
    left_out = [*(OF_SURVEYS if unsurveyed else ()), *(METRICS if uncrawled else ())]
    if not began_since(*manifests):
        left_out.append("only_through_earlier")
    with Pair(later, earlier) as pair:
        for name in NEEDS:
            if name not in left_out:
                progress(f"Comparing: {name}")
                tables[name] = public_frame(pair.changes(name), withheld)
    return Comparison(manifests[0], manifests[1], tables, tuple(uncrawled))
