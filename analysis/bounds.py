"""Which cells of which metrics are bounds. The report's pages and summary.json both read their rows through here."""

from collections.abc import Callable, Iterator
from typing import Final

from netcensus.tables import Row

from .census import Census
from .marks import Mark, marked

Marking = Iterator[tuple[Row, str, Mark]]  # A row, some of its columns, and their mark.

_COUNTED: Final = "count share"
_PERCENTILES: Final = "p10 p25 p50 p75 p90 p99 most"
_TOTALS: Final = "discovered resources unique_resources html_pages bytes sites distinct_sites domains machines"
UNSEEN_USES: Final = ("unknown", "blocked", "excluded")


def bounded_rows(census: Census, metric: str) -> list[Row]:
    """A metric's public rows, with its bounds marked."""
    rows = census.public_rows(metric)
    rule = _RULES.get(metric)
    for row, columns, mark in [*_volumes(rows), *_cut_short(rows), *(rule(census, rows) if rule else ())]:
        _mark(row, columns, mark)
    return rows


def bounded_totals(census: Census) -> Row:
    """The row of `totals` as figures of the web. The metric itself is exact, and is what shares are of."""
    (row,) = census.public_rows("totals")
    if row["unknown_sizes"]:
        _mark(row, "bytes", "lower")
    if is_partial(census):
        _mark(row, _TOTALS, "lower")
    return row


def is_partial(census: Census) -> bool:
    """Whether the crawl left URLs that it would have requested."""
    (totals,) = census.rows("totals")
    manifest = census.manifest
    return bool(
        totals["pending"] or totals["limited"] or manifest.get("closed_reason") or not manifest.get("finished_at")
    )


def _mark(row: Row, columns: str, mark: Mark) -> None:
    for column in set(columns.split()) & row.keys():
        is_whole = mark == "lower" and row.get("share") == 1 and column in _COUNTED.split() and "limited" not in row
        if not is_whole:
            row[column] = marked(row[column], mark)


def _volumes(rows: list[Row]) -> Marking:
    """A volume that leaves out resources of unknown size."""
    return ((row, "bytes", "lower") for row in rows if row.get("unknown_sizes") and "discovered" not in row)


def _cut_short(rows: list[Row]) -> Marking:
    """In a ranking, a site that was not crawled to its end."""
    return ((row, "count", "lower") for row in rows if row.get("limited") is True)


def _labelled(rows: list[Row], labels: str, columns: str, mark: Mark) -> Marking:
    return ((row, columns, mark) for row in rows if row["label"] in labels.split())


def _recognised(_: Census, rows: list[Row]) -> Marking:
    """Software may hide its marks."""
    return ((row, _COUNTED, "lower" if row["label"] else "upper") for row in rows)


def _domain_use(_: Census, rows: list[Row]) -> Marking:
    """A domain that was not seen may be active."""
    if any(row["label"] in (*UNSEEN_USES, "unseen") for row in rows):
        yield from _labelled(rows, "active", _COUNTED, "lower")


def _https(_: Census, rows: list[Row]) -> Marking:
    """A site that was seen only over HTTP may offer HTTPS too."""
    if any(row["label"] == "http" for row in rows):
        yield from _labelled(rows, "sound faulty", _COUNTED, "lower")


def _ipv6(_: Census, rows: list[Row]) -> Marking:
    """The addresses of some sites are not known."""
    if any(row["label"] is None for row in rows):
        yield from _labelled(rows, "both ipv6", _COUNTED, "lower")


def _broken(_: Census, rows: list[Row]) -> Marking:
    """Some targets were not checked, and a page that only says "not found" counts as working."""
    return _labelled(rows, "broken", _COUNTED, "lower")


def _site_sizes(census: Census, rows: list[Row]) -> Marking:
    if any(row["label"] != "whole" for row in census.rows("site_limits")):
        yield from _labelled(rows, "resources pages bytes depth", _PERCENTILES, "lower")


_RULES: Final[dict[str, Callable[[Census, list[Row]], Marking]]] = {
    "cms_shares": _recognised,
    "technology_shares": _recognised,
    "domain_use": _domain_use,
    "domain_use_classes": _domain_use,
    "https_sites": _https,
    "ip_versions": _ipv6,
    "link_states": _broken,
    "link_targets": _broken,
    "site_percentiles": _site_sizes,
    # What a page loads from outside the scope, or by script, has no known size.
    "page_percentiles": lambda _, rows: _labelled(rows, "weight", _PERCENTILES, "lower"),
    "top_pages_by_weight": lambda _, rows: ((row, "count", "lower") for row in rows),
    # Pages that were not read may hold other languages, and copies that were not recognised remain.
    "multilingual_sites": lambda _, rows: _labelled(rows, "several", _COUNTED, "lower"),
    "without_copies": lambda _, rows: _labelled(rows, "near mirrors both", f"{_COUNTED} bytes bytes_share", "upper"),
    "dead_pages_by_site": lambda _, rows: ((row, _COUNTED, "lower") for row in rows),
}
