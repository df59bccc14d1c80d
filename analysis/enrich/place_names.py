"""Find the names of a country's places in text, and leave out what only looks like one.

`Hotel em Braga` and `concelho de Cuba` name places. `Rua de Braga`, `Teófilo Braga`, `vinho do Porto`, `Porto Alegre`,
`Santarém (PA)` and `Chaves e fechaduras` do not.
"""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Final, NamedTuple

from netcensus.country import Country, Regions
from netcensus.country.words import WORD, Words, fold, words_of

_REACH: Final = 70  # Characters on each side that are looked at.
_MOST_CANDIDATES: Final = 2_000
# It opens with a plain set of characters, which the search can skip to.
_CAPITALISED: Final = re.compile(r"[^\0-@\[-\x7fß-ÿ](?<=\b[^\W\d])\w+")
# Punctuation ends a phrase. A full stop after a few letters is more often that of `Av.` or `Dr.`.
_PHRASE_END: Final = re.compile(r"[\n,;:!?|()·•–—]| - |(?<=\w{5})\.|(?<=[0-9])\.")


class Mention(NamedTuple):
    name: str
    regions: Regions
    certain: bool  # Otherwise it may be a common word, and counts only beside other evidence.
    start: int


class Gazetteer:
    def __init__(self, country: Country) -> None:
        self._country, self._rules = country, country.names
        self._first_words = {words[0] for words in country.places}
        self._longest = max(map(len, country.places), default=0)

    def mentions(self, text: str) -> Iterator[Mention]:
        end = 0
        if not (firsts := {word for word in set(_CAPITALISED.findall(text)) if fold(word) in self._first_words}):
            return
        candidates = (found.start() for found in _CAPITALISED.finditer(text) if found[0] in firsts)
        for start in islice(candidates, _MOST_CANDIDATES):
            if start < end:
                continue
            ahead = _PHRASE_END.split(text[start : start + _REACH], maxsplit=1)[0]
            tokens = list(islice(WORD.finditer(ahead), self._longest + 2))
            words = self._country.place_names.opening(tuple(fold(token[0]) for token in tokens))
            if not words or not tokens[len(words) - 1][0][0].isupper():
                continue
            end = start + tokens[len(words) - 1].end()
            if self._rules.abroad and self._rules.abroad.match(text, end):
                continue
            behind = WORD.findall(_PHRASE_END.split(text[max(start - _REACH, 0) : start])[-1])
            certain = self._judge(words, behind, [token[0] for token in tokens[len(words) :]])
            if certain is not None:
                yield Mention(*self._country.places[words], certain, start)

    def _judge(self, name: Words, behind: list[str], ahead: list[str]) -> bool | None:
        """Whether it is certain to be the place, or None where it is something else."""
        rules = self._rules
        before, after = words_of(" ".join(behind)), words_of(" ".join(ahead))
        if self._is_in_other_phrase(before, name, after):
            return None
        # The capitalised words that lead up to it, as in `Avenida da Cidade de`, and the one before them.
        title = list(takewhile(lambda word: word[0].isupper() or (fold(word),) in rules.connectors, reversed(behind)))
        located = rules.locatives.end(before)
        if not located and rules.streets.within(before[-len(title) - 1 :]):
            return None
        ordinary = name in rules.doubtful or name in rules.very_doubtful
        if ordinary and self._goes_on(ahead):
            return None
        if rules.authorities.end(before) or (located and name not in rules.very_doubtful):
            return True
        if ordinary or name in rules.surnames:
            if title and rules.persons.within(before[-len(title) :]):
                return None
            if title and (before[-1],) not in rules.connectors:
                return False  # `Hotel Braga`, but also `Abílio Braga`.
        return not ordinary

    def _is_in_other_phrase(self, before: Words, name: Words, after: Words) -> bool:
        words = before + name + after
        return any(
            start + len(self._rules.not_places.opening(words[start:])) >= len(before) + len(name)
            for start in range(len(before) + 1)
        )

    def _goes_on(self, ahead: list[str]) -> bool:
        """Whether it only begins a longer name, such as `Porto Alegre` or `Batalha de Aljubarrota`."""
        if ahead and (fold(ahead[0]),) in self._rules.connectors:
            # After `e`, another place is more likely than the rest of this one's name.
            return len(ahead[0]) > 1 and len(ahead) > 1 and ahead[1][0].isupper()
        return bool(ahead) and ahead[0][0].isupper() and fold(ahead[0]) != fold(self._country.name)
