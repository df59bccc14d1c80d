"""A metric made ready to show: its rows named in the reader's language, its sentence and its denominator.

The charts are templates, because a chart library's SVG has a fixed layout whose text shrinks on a phone. A bar chart is
an HTML table with a bar in each row, and so is its own text alternative.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import accumulate
from typing import Final, Literal

from netcensus.tables import Row

from .classes import Classes, summed
from .language import Language
from .marks import total

Measure = Literal["count", "bytes"]

# The columns that hold a measure's value, denominator and share.
COLUMNS: Final = {"count": ("count", "denominator", "share"), "bytes": ("bytes", "bytes_denominator", "bytes_share")}
LONGEST_LABEL: Final = 80


@dataclass(frozen=True)
class Item:
    """One bar. `apart` marks what is no category of its own, such as the unknown and the rest."""

    label: str
    value: int | None
    share: float | None
    apart: bool
    row: Row


@dataclass(frozen=True)
class Figure:
    title: str
    sentence: str
    denominator: str
    note: str
    measure: Measure
    format_value: Callable[[float | None], str]
    items: list[Item]


def make_figure(
    language: Language,
    key: str,
    rows: list[Row],
    *,
    measure: Measure = "count",
    labels: str | None = None,
    only: Collection[str] | None = None,
    apart: Collection[str] = (),
    top: int | None = None,
    given: Row | None = None,
) -> Figure:
    """Word `rows` with the texts under `key`: `title`, `sentence`, `denominator`, `empty` and perhaps `note`.

    Rows are named by the texts under `labels` (by default `KEY.labels`), or else by their own label. `only` picks rows
    by label. `top` keeps the largest rows and sums up the rest. The sentence gets what `_answers` gives, and `given`.
    """
    value, denominator, share = COLUMNS[measure]
    names = labels or f"{key}.labels"

    def name(label: str | None) -> str:
        if label is None:
            return language.text("common.not_stated")
        shortened = label if len(label) <= LONGEST_LABEL else label[:LONGEST_LABEL] + "…"
        return language.texts.get(f"{names}.{label}", shortened)

    items = [
        Item(name(row["label"]), row[value], row[share], row["label"] is None or row["label"] in apart, row)
        for row in rows
        if row[denominator] and (only is None or row["label"] in only)
    ]
    ranked = sorted((item for item in items if not item.apart), key=lambda item: -(item.value or 0))
    sentence = _sentence(language, key, ranked, _answers(items, ranked) | (given or {}))
    if top is not None:
        items = [*ranked[:top], *_rest(language, ranked[top:]), *(item for item in items if item.apart)]
    return Figure(
        title=language.text(f"{key}.title"),
        sentence=sentence,
        denominator=_denominator(language, key, rows[0]) if items else "",
        note=language.texts.get(f"{key}.note", ""),
        measure=measure,
        format_value=language.volume if measure == "bytes" else language.number,
        items=items,
    )


def _denominator(language: Language, key: str, row: Row) -> str:
    """A metric of the archive's sample also says how many pages those that were read stand for."""
    text = language.text(f"{key}.denominator", **row)
    is_weighted = "sampled_pages" in row and row["sampled_pages"] != row["denominator"]
    return f"{text} {language.text('enriched.standing', **row)}" if is_weighted else text


def _answers(items: list[Item], ranked: list[Item]) -> Row:
    """What a sentence may ask of a figure, whichever row is largest. Only `of` sees the rows that are apart."""
    return {
        "of": Classes(item.row for item in items),  # {of[sound+faulty][share]:percent}
        "known": summed(item.row for item in ranked),
        "classes": sum(bool(item.value) for item in ranked),
        "half": len(_first_half(ranked)),  # The fewest rows that hold half.
        "median": "".join(item.label for item in _first_half([item for item in items if not item.apart])[-1:]),
    }


def _first_half(items: list[Item]) -> list[Item]:
    sums = list(accumulate(item.value or 0 for item in items))
    return items[: 1 + sum(2 * so_far < sums[-1] for so_far in sums)]


def _sentence(language: Language, key: str, ranked: list[Item], answers: Row) -> str:
    """It also gets the columns of the largest row. One that names that row tells of a tie."""
    if not ranked or not ranked[0].value:
        return language.text(f"{key}.empty")
    first, *others = ranked
    if answers["classes"] == 1 and "{half" in language.texts[f"{key}.sentence"]:
        return language.text("common.only_one", label=first.label)
    sentence = language.text(f"{key}.sentence", **answers | first.row | {"label": first.label})
    tied = [
        item.label for item in others if item.value == first.value and "{label}" in language.texts[f"{key}.sentence"]
    ]
    if len(tied) == 1:
        return f"{sentence} {language.text('common.tied_with_one', label=tied[0])}"
    return f"{sentence} {language.text('common.tied_with_many', count=len(tied))}" if tied else sentence


def _rest(language: Language, items: list[Item]) -> list[Item]:
    if not items:
        return []
    label = language.text("common.rest", count=len(items))
    row = {"site_mean_share": total(item.row.get("site_mean_share") for item in items)}
    return [Item(label, total(item.value for item in items), total(item.share for item in items), True, row)]
