"""How far to trust a census: what the report's first screen says of it, and `trust` in summary.json."""

from netcensus.tables import Row

from .bounds import UNSEEN_USES, is_partial
from .census import Census


def trust(census: Census) -> Row:
    """Each share is a `count` and its `denominator`, and is left out where there is nothing to count."""
    shares: Row = {}
    if not census.is_survey_only:
        sites = census.rows("site_limits")
        shares["response"] = _share(census.rows("host_responses"), "site")
        shares["unseen"] = _share(census.rows("unseen_causes")) or _share(sites, "unseen")
        shares["capped"] = _share(sites, "limited", "unfinished")
    if census.survey:
        shares["unseen_domains"] = _share(census.rows("domain_use"), *UNSEEN_USES)
    return {name: share for name, share in shares.items() if share} | {
        "coverage": None if census.is_survey_only else _coverage(census),
        "totals_are_lower_bounds": not census.is_survey_only and is_partial(census),
    }


def _share(rows: list[Row], *labels: str) -> Row | None:
    """Of the rows with these labels, or of all."""
    count = sum(row["count"] for row in rows if not labels or row["label"] in labels)
    return {"count": count, "denominator": rows[0]["denominator"]} if rows else None


def _coverage(census: Census) -> Row | None:
    """By the most direct method that has a figure. None if it is unknown."""
    for row in census.rows("registry_coverage"):
        if row["denominator"]:
            return {"method": "registry", "low": row["low"], "high": row["high"]}
    for row in census.rows("recapture")[:1]:
        if not row["refusal"]:
            return {"method": "recapture", "high": round(row["share_high"], 6)}
    for row in census.rows("walk_coverage")[:1]:
        if row["lacks_at_least"]:
            return {"method": "walk", "high": row["high"]}
    return None
