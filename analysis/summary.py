"""summary.json: the headline figures for programs, from the same metrics as the report."""

import json
from collections import Counter
from typing import Final

from .census import Census

TOTALS: Final = ("discovered", "resources", "unique_resources", "html_pages", "bytes", "sites", "machines")


def summary_json(census: Census) -> str:
    """Only whole numbers, in the queries' own total order, so one snapshot always gives the same bytes."""
    (totals,) = census.rows("totals")
    summary = {
        "totals": {name: int(totals[name] or 0) for name in TOTALS},
        "outcomes": _counts(census, "outcomes"),
        "by_type": _counts_and_bytes(census, "types"),
        "by_year": _counts_and_bytes(census, "years"),
        "html_features": _counts(census, "html_features"),
        "names_per_address": _counts(census, "names_per_address"),
        "server_software": _counts(census, "server_software"),
        "errors": _counts(census, "errors"),
    }
    return json.dumps(summary, indent=2, ensure_ascii=False) + "\n"


def _counts(census: Census, metric: str) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for row in census.rows(metric):
        counts[row["label"] or "unknown"] += row["count"]
    return counts


def _counts_and_bytes(census: Census, metric: str) -> dict[str, dict[str, int]]:
    return {row["label"]: {"count": row["count"], "bytes": int(row["bytes"] or 0)} for row in census.rows(metric)}
