"""The language of a text, and the language that a tag such as `pt-PT` stands for.

The detector is told nothing of what a page declares, so that the two can be compared.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Final, NamedTuple

from babel import Locale
from babel.core import get_global

from .characters import replaced, unusual

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .language_model import LanguageModel

LEAST_BYTES: Final = 42  # Of letters, in UTF-8: some ten words, or 14 Chinese characters.
LEAST_SHARE: Final = 0.25  # Of the text, for its largest language.
MOST_LANGUAGES: Final = 3

_PASSAGES, _PASSAGE = 16, 180  # A longer text is judged by so many evenly spaced passages, of so many characters.
_WHOLE_LINE: Final = 40  # Bytes of letters. A shorter line is often a name, and weighs less than its length.
_LINE_START: Final = 200  # Characters that are read of a line that is judged alone.
_LEAST_LINE: Final = 17  # Bytes of letters in a line that is judged alone.
# The log-likelihood by which a line must prefer another language to that of its page: so much, and so much a byte.
_DOUBT, _DOUBT_A_BYTE = 15, 0.3
_MISFIT_A_BYTE: Final = 0.2  # A line that prefers by more a language that the page lacks counts for none.
_LEAST_CHANCE: Final = 0.3
_UNCLEAR: Final = -1
# Dialects, creoles and the like, which would take pages from far commoner languages, or lists of names.
_LOOKALIKES: Final = (
    *("an", "ary", "arz", "bcl", "ext", "gcf", "gcr", "grc", "hbo"),
    *("lij", "ltg", "pcm", "sdh", "uzs", "vec", "wuu", "yue"),
)
_NO_LETTERS: Final = bytes(byte for byte in range(128) if not chr(byte).isalpha() and byte != ord("\n"))
_ADDRESS: Final = re.compile(r"(?:://|@|www\.)[!-~]+")
_SIGN: Final = re.compile(r"[\W\d]")
_KANA: Final = re.compile("[\u3041-\u30fa]")
_LEAST_KANA: Final = 0.03  # Of the characters of a Japanese text.
_TAG: Final = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]*)*")
_SAME: Final = {"nb": "no", "nn": "no", "tl": "fil", "sh": "sr"}
_NO_LANGUAGE: Final = frozenset({"und", "mul", "mis", "zxx", "tlh"})

# Spellings that tell Portuguese from Galician, which the detector confuses in short texts.
_PORTUGUESE: Final = re.compile(r"[ãõç]|lh|ss|\b(?:um|uma|em|com|ao?s? seus?|mais|também|pel[oa]s?|você|hoje|já)\b")
_GALICIAN: Final = re.compile(r"ñ|ll|ción|\b(?:un|unha|en|con|coa|non|máis|tamén|pol[oa]s?|vostede|hoxe|xa)\b")


class Guess(NamedTuple):
    language: str
    share: float  # Of the text.


def detect(text: str) -> str | None:
    """The ISO 639 code of the language of most of the text, or None where there is too little to tell."""
    found = guesses(text)
    return found[0].language if found else None


def guesses(text: str) -> list[Guess]:
    """Up to three languages, the largest first. Each line goes to one of them."""
    import numpy as np

    if len(text) > _PASSAGES * _PASSAGE:
        starts = (len(text) * number // _PASSAGES for number in range(_PASSAGES))
        text = "\n".join(text[start : start + _PASSAGE] for start in starts)
    lines = list(dict.fromkeys(_plain(text).split(b"\n")))
    sizes = np.array(_sizes(lines))
    if sizes.sum() < LEAST_BYTES:
        return []
    model, trust = _model(), np.minimum(sizes / _WHOLE_LINE, 1, dtype=np.float32)
    scores = model.scores(lines)
    first = (trust @ scores).argmax()
    chosen, best = np.full(len(lines), first), scores[:, first].copy()
    for _ in range(MOST_LANGUAGES - 1):
        gains = np.maximum(scores - (best + _DOUBT + _DOUBT_A_BYTE * sizes).astype(np.float32)[:, None], 0)
        other = (trust @ gains).argmax()
        if not (moved := gains[:, other] > 0).any():
            break
        chosen[moved], best[moved] = other, scores[moved, other]
    # What suits a mixture best may be none of its languages, so each group of lines is judged again.
    groups = (chosen == column for column in set(chosen.tolist()))
    columns = sorted({_clear_choice(group @ scores, group @ sizes) for group in groups} - {_UNCLEAR})
    if not columns:
        return []
    # A line that suits some other language far better, as the names in a list do, counts for none.
    kept = scores[:, columns]
    fits = scores.max(axis=1) - kept.max(axis=1) <= _MISFIT_A_BYTE * sizes
    weights = np.bincount(kept.argmax(axis=1), sizes * trust * fits, len(columns)) / (sizes @ trust)
    tags = [model.tags[column] for column in columns]
    shares: dict[str, float] = {}
    for tag, share in zip(tags, weights.tolist(), strict=True):
        # Japanese names and headings are often in Chinese characters alone.
        language = "ja" if tag == "zh" and "ja" in tags and _has_kana(text) else _language(tag, text)
        if language and share:
            shares[language] = shares.get(language, 0) + share
    if max(shares.values(), default=0) < LEAST_SHARE:
        return []
    return sorted((Guess(*item) for item in shares.items()), key=lambda guess: -guess.share)


def are_foreign(lines: Sequence[str], language: str) -> list[bool]:
    """Whether each line of a page in that language is clearly in another."""
    if not lines:
        return []
    model = _model()
    starts = _plain("\n".join(line[:_LINE_START] for line in lines)).split(b"\n")
    scores = model.scores(starts)
    leads = scores.max(axis=1) - scores[:, model.tags.index(language)]
    return [
        size >= _LEAST_LINE and lead > _DOUBT + _DOUBT_A_BYTE * size and _language(model.tags[best], line) != language
        for line, size, lead, best in zip(lines, _sizes(starts), leads.tolist(), scores.argmax(axis=1), strict=True)
    ]


def detector() -> str:
    """Names the detector, so that results of two are never mixed."""
    from importlib.metadata import version

    return f"py3langid {version('py3langid')}"


def code_of(tag: str) -> str | None:
    """`pt` for `PT-br`, `pt_PT` or `por`, and `he` for the old `iw`. None for what names no language."""
    match = _TAG.fullmatch(tag.strip().lower()[:64])
    return _current(match[1]) if match else None


@lru_cache(maxsize=1024)
def _current(code: str) -> str | None:
    if code in _NO_LANGUAGE:
        return None
    code = str(get_global("language_aliases").get(code, code)).partition("_")[0]
    return _SAME.get(code, code) if code in Locale("en").languages else None


@cache
def _model() -> "LanguageModel":
    from .language_model import LanguageModel

    return LanguageModel(without=_LOOKALIKES)


def _clear_choice(scores: "NDArray[np.float32]", size: int) -> int:
    """The likeliest column, unless its chance is small. The library's own scale makes chances of the scores."""
    import numpy as np

    chance = 1 / np.exp((scores - scores.max()) / max(size, 1) ** 0.5).sum()
    return int(scores.argmax()) if chance >= _LEAST_CHANCE else _UNCLEAR


def _plain(text: str) -> bytes:
    if "://" in text or "@" in text or "www." in text:
        text = _ADDRESS.sub(" ", text)
    text = unicodedata.normalize("NFC", text.replace("\N{SOFT HYPHEN}", "").lower())
    signs = [sign for sign in set(_SIGN.findall(unusual(text))) if not unicodedata.category(sign).startswith("M")]
    return replaced(text, dict.fromkeys(signs, " ")).encode()


def _sizes(lines: Sequence[bytes]) -> list[int]:
    return list(map(len, b"\n".join(lines).translate(None, _NO_LETTERS).split(b"\n")))


def _language(tag: str, text: str) -> str | None:
    return "pt" if tag == "gl" and _is_portuguese(text.lower()) else _current(tag)


def _has_kana(text: str) -> bool:
    return len(_KANA.findall(text)) > len(text) * _LEAST_KANA


def _is_portuguese(text: str) -> bool:
    return len(_PORTUGUESE.findall(text)) > len(_GALICIAN.findall(text))
