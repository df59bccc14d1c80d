"""Numbers that know that they are a bound or an estimate.

Every format of `Language` shows the mark: "≥ 12" in a table, "at least 12" in a sentence. So a number that is marked
once is marked wherever it appears. Arithmetic gives a plain number.
"""

from collections.abc import Iterable
from typing import Any, Literal

Mark = Literal["lower", "upper", "estimate"]


class _Whole(int):
    mark: Mark


class _Fraction(float):
    mark: Mark


def marked(value: Any, mark: Mark | None) -> Any:
    """An unknown value stays None."""
    if value is None or mark is None:
        return value
    number = _Fraction(value) if isinstance(value, float) else _Whole(value)
    number.mark = mark
    return number


def mark_of(value: object) -> Mark | None:
    return value.mark if isinstance(value, _Whole | _Fraction) else None


def plain(value: Any) -> Any:
    return value + 0 if mark_of(value) else value


def total(values: Iterable[Any]) -> Any:
    """The sum of those that are known. Bounds from opposite sides make no bound, only an estimate."""
    known = [value for value in values if value is not None]
    marks: set[Mark] = {mark for value in known if (mark := mark_of(value))}
    return marked(sum(known), "estimate" if len(marks) > 1 else next(iter(marks), None))
