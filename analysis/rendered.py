"""The key figures of the pages that were loaded in a browser, for summary.json."""

from typing import Final

from .census import Census

METRICS: Final = {
    "sample": "rendered_frames",
    "needs_scripts": "script_needs",
    "gaps": "script_gaps",
    "scripts_verdict": "script_verdicts",
    "medians": "visit_medians",
    "shares": "visit_shares",
    "accessibility": "accessibility_shares",
    "wcag_criteria": "wcag_shares",
}


def summary(census: Census) -> dict[str, object]:
    """Nothing for a census without such pages."""
    if not census.rows("rendered_frames"):
        return {}
    figures: dict[str, object] = {
        name: {row.pop("label"): row for row in census.public_rows(metric)} for name, metric in METRICS.items()
    }
    sites = census.rows("browser_crawls")
    totals = {name: sum(site[name] for site in sites) for name in ("pages", "new_pages")}
    return {"rendered": figures | {"browser_crawl": {"sites": len(sites), **totals}}}
