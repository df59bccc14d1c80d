"""What a word is, and the form in which it is compared. The index, the query and the snippets all agree by it."""

import re
import unicodedata
from functools import lru_cache
from typing import Final

# Thai, Lao, kana and Han are written without spaces, so each sign is a word and a run of them is a phrase.
_UNSPACED: Final = "\u0e01-\u0eff\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff"
_ACCENTS: Final = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f"  # With Hebrew and Arabic vowel points.
_INDIC: Final = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are no letters to `\w`.
_LETTER: Final = rf"[^\W_{_UNSPACED}]"

WORD: Final = re.compile(rf"{_LETTER}++(?:[{_ACCENTS}{_INDIC}]++{_LETTER}*+)*+|[{_UNSPACED}]")
_DROPPED: Final = re.compile(rf"[^\w{_UNSPACED}{_INDIC}\u3099\u309a]|_")
_UNDECOMPOSED: Final = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "œ": "oe", "æ": "ae"})
# Soft hyphens, joiners and direction marks split no word, and control characters are no text.
_INVISIBLE: Final = re.compile("[\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")
_CONTROL: Final = re.compile("[\0-\t\x0b-\x1f\x7f-\x9f]")
_LONGEST: Final = 64  # Letters of a word that are compared.


def tidy(text: str) -> str:
    """Composed, and without what cannot be seen or would steer a terminal."""
    return unicodedata.normalize("NFC", _CONTROL.sub(" ", _INVISIBLE.sub("", text)))


def fold(word: str) -> str:
    return _fold(word[:_LONGEST])


def folded_words(text: str) -> list[str]:
    """Of a tidy text."""
    return list(filter(None, map(fold, WORD.findall(text))))


def index_text(text: str) -> str:
    """A text in which FTS5's `ascii` tokenizer finds the `folded_words`. It splits and folds what is ASCII itself."""
    stretches = (
        _folded(stretch) if len(stretch) > _LONGEST else stretch if stretch.isascii() else _folded_short(stretch)
        for stretch in text.split()
    )
    return " ".join(stretches)


def _folded(stretch: str) -> str:
    return " ".join(folded_words(stretch))


_folded_short: Final = lru_cache(50_000)(_folded)  # Long ones seldom recur, and would swell the cache.


@lru_cache(50_000)
def _fold(word: str) -> str:
    bare = _DROPPED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare.translate(_UNDECOMPOSED))
