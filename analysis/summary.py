"""summary.json: the headline figures for programs, from the same metrics as the report."""

import json
from collections import Counter
from typing import Final

from netcensus.tables import Row

from . import estimates, rendered, survey
from .census import Census
from .findings import findings
from .trust import trust

TOTALS: Final = (
    "discovered",
    "resources",
    "unique_resources",
    "html_pages",
    "bytes",
    "sites",
    "distinct_sites",
    "machines",
)


def summary_json(census: Census) -> str:
    """Whole or rounded numbers, in the queries' own total order, so one snapshot always gives the same bytes."""
    if census.is_survey_only:
        crawl: dict[str, object] = {"crawled": False, "totals": dict.fromkeys(TOTALS, 0), "outcomes": {}}
    else:
        crawl = _crawl(census)
    answers = {"findings": {name: each.summary() for name, each in findings(census).items()}, "trust": trust(census)}
    return json.dumps(crawl | survey.summary(census) | answers, indent=2, ensure_ascii=False, default=int) + "\n"


def _crawl(census: Census) -> dict[str, object]:
    (totals,) = census.rows("totals")
    summary: dict[str, object] = {
        **({"sample": estimates.summary(census.sample)} if census.sample else {}),
        "totals": {name: int(totals[name] or 0) for name in TOTALS},
        "copies": _set_aside(census, "copy"),
        "variants": _set_aside(census, "variant"),
        "unique_bounds": _counts_and_bytes(census, "unique_bounds"),
        "outcomes": _counts(census, "outcomes"),
        "by_type": _counts_and_bytes(census, "types"),
        "by_year": _counts_and_bytes(census, "years"),
        "date_sources": _counts(census, "date_sources"),
        "html_features": _counts(census, "html_features"),
        "names_per_address": _counts(census, "names_per_address"),
        "server_software": _counts(census, "server_software"),
        "broken_links": _broken_links(census),
        "errors": _counts(census, "errors"),
        "unseen_sites": _counts(census, "unseen_causes"),
        "exclusions": _counts(census, "exclusions"),
    }
    if totals["pages_without_evidence"]:
        summary["pages_without_evidence"] = totals["pages_without_evidence"]
    if coverage := _coverage(census):
        summary["coverage"] = coverage
    return summary | rendered.summary(census)


def _coverage(census: Census) -> dict[str, object]:
    """A method that has no estimate is left out."""

    def cells(row: Row, names: str) -> Row:
        return {name: row[name] for name in names.split()}

    best = [row for row in census.rows("recapture")[:1] if not row["refusal"]]
    registry = "list checked_on drawn counted missed no_site unknown share low high"
    methods = {
        "registry": next(
            (cells(row, registry) for row in census.rows("registry_coverage") if row["denominator"]), None
        ),
        "domains": next((cells(row, "first_list second_list counted low share_high") for row in best), None),
        "web_servers": next(
            (cells(row, "addresses drawn servers estimate low high") for row in census.rows("swept_servers")), None
        ),
        "walk": next((cells(row, "high census_pages lacks_at_least") for row in census.rows("walk_coverage")), None),
        "outside_counts": {
            row["label"]: {"outside": row["denominator"], "ours": row["ours"]}
            for row in census.rows("beside_outside_counts")
        },
        "outside_names": {
            row["label"]: {"names": row["denominator"], **cells(row, "sites no_site never_met only_ours")}
            for row in census.rows("beside_outside_names")
        },
    }
    return {name: figures for name, figures in methods.items() if figures}


def _broken_links(census: Census) -> dict[str, int]:
    broken = (row for row in census.rows("link_targets") if row["label"] == "broken")
    return next(({"references": row["referred"], "targets": row["count"]} for row in broken), {})


def _set_aside(census: Census, verdict: str) -> dict[str, int]:
    return {row["label"]: row["count"] for row in census.rows("resource_verdicts") if row["verdict"] == verdict}


def _counts(census: Census, metric: str) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for row in census.public_rows(metric):
        counts[row["label"] or "unknown"] += row["count"]
    return counts


def _counts_and_bytes(census: Census, metric: str) -> dict[str, dict[str, int]]:
    return {
        row["label"]: {"count": row["count"], "bytes": int(row["bytes"] or 0)} for row in census.public_rows(metric)
    }
