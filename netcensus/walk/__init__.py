"""A random walk: its steps and estimates, which have no clock or store, and what runs them on a side census."""

from collections.abc import Iterable
from typing import Final

from netcensus.tables import Row

_WIDE: Final = 0.2


def is_rough(rows: Iterable[Row]) -> bool:
    """Whether an interval is so wide that agreeing with the census shows little."""
    return any(row["high"] - row["low"] > _WIDE for row in rows if row["low"] is not None)
