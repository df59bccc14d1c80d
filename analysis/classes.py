"""Ask a metric about fixed classes, whichever of them is largest."""

from collections.abc import Iterable
from typing import Final

from netcensus.tables import Row

from .marks import Mark, mark_of, marked, total

_SUMMED: Final = ("count", "share", "bytes", "bytes_share", "site_mean_share")


def summed(rows: Iterable[Row]) -> Row:
    """Rows of one metric as one, with zeros if there is none. What comes from a part of the pages is an estimate."""
    rows = list(rows)
    is_estimate = any(row.get("sampled_pages", row.get("denominator")) != row.get("denominator") for row in rows)
    mark: Mark | None = "estimate" if is_estimate else None
    sums = {column: total(row.get(column) for row in rows) for column in _SUMMED}
    if abs(sums["share"] - 1) < 1e-12:  # Shares that make the whole may miss it by a rounding.
        sums |= {"share": 1.0, "count": sums["count"] + 0}
    sums = {column: marked(value, mark_of(value) or mark) for column, value in sums.items()}
    return (rows[0] if len(rows) == 1 else {}) | sums


class Classes:
    """`classes["sound+faulty"]` is the sum of the rows with those labels."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = list(rows)

    def __getitem__(self, labels: str | int) -> Row:
        wanted = str(labels).split("+")  # A format string turns a label of digits into a number.
        return summed(row for row in self._rows if str(row["label"]) in wanted)
