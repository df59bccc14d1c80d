"""What a page says in its own words that its site has not said before.

The text of links is left out, for it belongs to the pages that they lead to.
"""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import Final, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from netcensus.content.page import ParsedPage
from netcensus.content.shingles import MAX_TEXT, Hashes, shingles_of
from netcensus.content.text import steady_numbers
from netcensus.model.accents import without_accents
from netcensus.rules.traps.sketch import Flags, Keys

_ASIDE: Final = np.uint64(0x5851F42D4C957F2D)  # Keeps the words of doubted pages apart from the rest.
_FEW_NUMBERS: Final = 8
_NEW_FIGURES: Final = 3
_MOST_TEXT_FOR_FIGURES: Final = 20_000
_QUOTES: Final = "\"'«»“”:,"
_TIME: Final = re.compile(r"\d(?<![\d:].)\d?[:h]\d\d(?![\d:])")  # A search is faster if it begins with the digit.
_TALLY: Final = re.compile(r"\(\d+\)")  # Beside a filter.


class Novelty(NamedTuple):
    words: int
    new_words: int
    has_new_title: bool
    has_new_figures: bool
    is_reordering: bool  # Another page has the very same words, those of links included.


def learn(keys: Keys, page: ParsedPage, *, is_doubted: bool, echoes: Collection[str] = ()) -> Novelty:
    """A doubted page is compared with all pages. No other is compared with it, for that may be its original.

    `echoes` are words that do not make a title new.
    """

    def new_among(hashes: Hashes) -> Flags:
        if is_doubted:
            return ~keys.holds_each(hashes) & keys.learn_each(hashes ^ _ASIDE)
        return keys.learn_each(hashes)

    text = _own_text(page)
    shingles = shingles_of(text)
    new = new_among(shingles)
    # A new word makes three shingles new. Known passages in another order make only two.
    new_words = len(set(shingles[1:-1][new[:-2] & new[2:]].tolist())) if len(shingles) > 2 else int(new.sum())
    numbers = steady_numbers(_TALLY.sub("", text[:_MOST_TEXT_FOR_FIGURES]))
    # A timetable has nothing but times, and a clock is too little to make a page new.
    figures = {*numbers, *_TIME.findall(text, 0, _MOST_TEXT_FOR_FIGURES)}
    labelled = _labelled(page.text, figures) if figures else set()
    # A few small numbers soon repeat one by one, so they count together, unless they stand beside a list's links.
    count_together = 0 < len(numbers) <= _FEW_NUMBERS and {label for label, _ in labelled} <= set(text.split())
    title = [
        word
        for word in without_accents(page.columns["title"] or "").lower().split()
        if word.strip(_QUOTES) not in echoes
    ]
    words = " ".join(page.text[:MAX_TEXT].split()).encode(errors="replace").split()
    bag = sum(map(xxh3_64_intdigest, words))  # The same in any order.
    phrases: list[Iterable[str]] = [
        ["title", *title],
        ["bag", str(bag)],
        *labelled,
        *([sorted(numbers)] if count_together else ()),
    ]
    has_new_title, has_new_bag, *new_figures = new_among(_hashes(phrases)).tolist()
    has_new_figures = (count_together and new_figures.pop()) or sum(new_figures) >= _NEW_FIGURES
    return Novelty(len(shingles), new_words, has_new_title, has_new_figures, not has_new_bag)


def _own_text(page: ParsedPage) -> str:
    if page.tree is None:
        return page.text[:MAX_TEXT]
    if page.tree.body is None:
        return ""
    body = page.tree.body.clone()  # A whole tree cannot be cloned if its doctype has only a system identifier.
    for node in body.css("a[href], select"):
        node.decompose(recursive=False)
    return body.text(separator=" ")[:MAX_TEXT]


def _labelled(text: str, numbers: set[str]) -> set[tuple[str, str]]:
    """Each number with the word before it, which stays beside it when a list is sorted."""
    pairs = pairwise(text[:_MOST_TEXT_FOR_FIGURES].split())
    return {(label, word) for label, word in pairs if not word.isalpha() and word.strip("€$£%.,;:()") in numbers}


def _hashes(phrases: list[Iterable[str]]) -> Hashes:
    return np.array([xxh3_64_intdigest(" ".join(words).encode(errors="replace")) for words in phrases], np.uint64)
