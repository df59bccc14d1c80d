"""Count the words of a page, and those that no dictionary has.

Only words in lower case are judged, because a capital may start a name. What is left out counts neither as a word
nor as an error, so the rate is that of ordinary words.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Final, NamedTuple

from . import languages
from .dictionaries import CACHED_WORDS, Dictionary
from .page import Page

LONGEST_WORD: Final = 40
LEAST_ERROR: Final = 3  # Letters. Anything shorter is a unit or an abbreviation.
LEAST_SENTENCE: Final = 10  # Words that make a line prose, though it has signs of code.
MOSTLY_KNOWN: Final = 5  # Known words for each unknown one, which show that a line is in the page's language.

_KNOWN: Final = "+"
# A whole stretch between spaces, so no part of a URL, path, address, option, call or identifier is taken for a word.
_WORD: Final = re.compile(
    r"""(?<![^\s—–])[(\["'«“‘¿¡]{0,3}([a-zß-öø-ÿ]+(?:['-][a-zß-öø-ÿ]+)*)[)\]"'»”.,;:!?…]{0,5}(?![^\s—–])"""
)
_LETTERS: Final = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_NAME: Final = re.compile(r"[A-ZÀ-Þ](?<=[a-zß-öø-ÿ,] .)[^\W\d_]+")
_VOWEL: Final = re.compile(r"[aeiouyà-æè-ïò-öù-ü]")
_CODE_LINE: Final = re.compile(r"^[$#] |[{}]|[=!]=|\w\(\)|\);$| --[a-z]")
_MARKED_AS_CODE: Final = ":is(code,kbd,pre,samp,tt,var)"
_ABBREVIATIONS: Final = frozenset({"etc", "pág", "págs", "tel", "telef", "art", "aprox", "máx", "mín", "min", "séc"})


class Proof(NamedTuple):
    words: int
    errors: Counter[str]


class _Verdicts(dict[str, str]):
    """For each stretch between spaces: a sign for each known word in it, and each unknown one with a space."""

    def __init__(self, dictionary: Dictionary) -> None:
        self._knows = dictionary.knows

    def __missing__(self, stretch: str) -> str:
        verdict = ""
        for word in _WORD.findall(stretch):
            if len(word) <= LONGEST_WORD:
                verdict += _KNOWN if self._knows(word) else f"{word} "
        if len(self) >= CACHED_WORDS:
            self.clear()
        if len(stretch) <= LONGEST_WORD:
            self[stretch] = verdict
        return verdict


class Proofreader:
    def __init__(self, installed: Mapping[str, list[Path]]) -> None:
        self.dictionaries = {language: Dictionary(language, paths) for language, paths in installed.items()}
        self._verdicts = {language: _Verdicts(dictionary) for language, dictionary in self.dictionaries.items()}

    def read(self, page: Page, language: str) -> Proof:
        verdict_of = self._verdicts[language].__getitem__
        count = 0
        unknown: list[str] = []
        doubtful: list[tuple[str, int, list[str]]] = []
        for line in _plain(page.prose).splitlines():
            if not (verdicts := "".join(map(verdict_of, line.split()))):
                continue
            known, strange = verdicts.count(_KNOWN), verdicts.replace(_KNOWN, "").split()
            if known + len(strange) < LEAST_SENTENCE and _CODE_LINE.search(line):
                continue
            if known < MOSTLY_KNOWN * len(strange):
                doubtful.append((line, known, strange))
            else:
                count += known
                unknown += strange
        foreign = languages.are_foreign([line for line, _, _ in doubtful], language)
        for (_, known, strange), is_foreign in zip(doubtful, foreign, strict=True):
            if not is_foreign:
                count += known
                unknown += strange
        names = _names(page) if unknown else set()
        errors = Counter(word for word in unknown if word not in names and self._is_error(word))
        return Proof(count + errors.total(), errors)

    def _is_error(self, word: str) -> bool:
        """Not if it is an abbreviation, or a loan from the other language."""
        if len(word) < LEAST_ERROR or word in _ABBREVIATIONS or not _VOWEL.search(word):
            return False
        return not any(dictionary.knows(word) for dictionary in self.dictionaries.values())


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "").replace("’", "'")


def _names(page: Page) -> set[str]:
    """What the page elsewhere marks as code or gives a capital in mid-sentence, and the parts of its host name."""
    code = " ".join({node.text(deep=False) for node in page.tree.css(_MARKED_AS_CODE)})
    return set(map(str.lower, {*_LETTERS.findall(code), *_NAME.findall(page.prose), *re.split(r"[.-]", page.host)}))
