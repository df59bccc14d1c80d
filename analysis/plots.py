"""Values over time, one series or several, for the charts that `templates/plots.html` draws."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from netcensus.tables import Row

from .charts import axis_ticks

MOST_AXIS_LABELS: Final = 5  # What fits on a phone.


@dataclass(frozen=True)
class Plot:
    """`series` has a value for each of `labels`: zero where there is nothing, None where it is unknown."""

    labels: list[str]
    series: Mapping[str, Sequence[float | None]]
    format_value: Callable[[float | None], str]

    @property
    def totals(self) -> list[float | None]:
        columns = zip(*self.series.values(), strict=True)
        return [None if None in column and not any(column) else sum(filter(None, column)) for column in columns]

    @property
    def label_every(self) -> int:
        return -(-len(self.labels) // MOST_AXIS_LABELS)

    def ticks(self, *, stacked: bool) -> list[float]:
        values = self.totals if stacked else [value for series in self.series.values() for value in series]
        largest = max(filter(None, values), default=1)
        # Only rates are fractions, and the axis of a small one needs steps of less than one.
        scale = 1_000_000 if isinstance(largest, float) else 1
        return [tick / scale for tick in axis_ticks(largest * scale)]


def from_columns(rows: Sequence[Row], columns: Iterable[str], format_value: Callable[[float | None], str]) -> Plot:
    """A series for each column."""
    return Plot([row["label"] for row in rows], {name: [row[name] for row in rows] for name in columns}, format_value)


def from_kinds(
    rows: Sequence[Row],
    labels: Sequence[str],
    kinds: Iterable[str],
    column: str,
    format_value: Callable[[float | None], str],
) -> Plot:
    """A series for each of `kinds` that occurs in the column `kind`."""
    cells = {(row["kind"], row["label"]): row[column] and int(row[column]) for row in rows}
    present = {kind for kind, _ in cells}
    series = {kind: [cells.get((kind, label), 0) for label in labels] for kind in kinds if kind in present}
    return Plot(list(labels), series, format_value)


def years_between(rows: Iterable[Row]) -> list[str]:
    """From the first year among the labels to the last, with those that are absent."""
    years = [int(row["label"]) for row in rows if row["label"].isdigit()]
    return [str(year) for year in range(min(years), max(years) + 1)] if years else []
