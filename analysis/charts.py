"""The arithmetic of the charts that `templates/charts.html` draws."""

import math
from collections.abc import Sequence

from netcensus.tables import Row

from .figures import Item


def axis_ticks(largest: float) -> list[int]:
    """Up to six round whole values, from zero to `largest` or just past it."""
    rough = max(float(largest) / 5, 1)
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= rough)
    return [step * index for index in range(max(math.ceil(largest / step), 1) + 1)]


def every_year(items: Sequence[Item], at_least: int = 6) -> list[tuple[int, Item | None]]:
    """Items labelled with years, on an unbroken axis: a year without any keeps its place."""
    by_year = {int(item.label): item for item in items if not item.apart}
    if not by_year:
        return []
    last = max(by_year)
    return [(year, by_year.get(year)) for year in range(min(*by_year, last - at_least + 1), last + 1)]


def apportion(shares: Sequence[float], cells: int = 100) -> list[int]:
    """Whole cells for shares that add up to one, by largest remainder."""
    whole = [math.floor(share * cells) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda index: whole[index] - shares[index] * cells)
    for index in by_remainder[: cells - sum(whole)]:
        whole[index] += 1
    return whole


def furthest_apart(rows: Sequence[Row]) -> Row | None:
    """The row whose shares `now` and `then` differ most, among those that have both."""
    alike = [row for row in rows if row["now"] is not None and row["then"] is not None]
    return max(alike, key=lambda row: abs(row["now"] - row["then"]), default=None)
