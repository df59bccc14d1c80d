"""Hashes of the three-word runs of a text, and the similarity hash made of them.

A word is a run of letters of any script, in lower case. Digits are left out, so that a counter or a date
does not make a page new. Fingerprints are compared between censuses: no constant here may change.
All arithmetic is on whole arrays and wraps at 64 bits.
"""

import unicodedata
from functools import cache
from typing import Final

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

MAX_TEXT: Final = 250_000  # Characters of one page that are hashed.
NO_SHINGLES: Final[Hashes] = np.empty(0, np.uint64)

_BASE: Final = 0x9E3779B97F4A7C15
_NEXT_WORD: Final = np.uint64(0xBF58476D1CE4E5B9)
_SCRAMBLE: Final = np.uint64(0x94D049BB133111EB)
_HALF: Final = np.uint64(32)
_IGNORED: Final = 1
_LETTERS_END: Final = 0x20000  # Beyond it there are only rare ideographs.
_BYTE_MAX: Final = 255


def shingles_of(text: str) -> Hashes:
    """One hash for each three words in a row. A text of one or two words has a single one."""
    letters, powers, inverse_powers = _tables()
    codes = letters.take(np.frombuffer(f" {text[:MAX_TEXT]}".encode("utf-32-le", "replace"), "<u4"), mode="clip")
    codes = codes[codes != _IGNORED]
    gaps = codes == 0
    starts = (gaps[:-1] > gaps[1:]).nonzero()[0]
    if not len(starts):
        return NO_SHINGLES
    # A polynomial in a word's letters. Dividing by the power at its start makes it the same at any place.
    sums = np.cumsum(codes * powers[: len(codes)])
    words = np.diff(sums.take(starts), append=sums[-1:]) * inverse_powers.take(starts)
    if len(words) < 3:
        words = np.append(words, np.zeros(3 - len(words), np.uint64))
    hashes: Hashes = (words[:-2] * _NEXT_WORD + words[1:-1]) * _NEXT_WORD + words[2:]
    hashes ^= hashes >> _HALF
    hashes *= _SCRAMBLE
    hashes ^= hashes >> _HALF
    return hashes


def fingerprint(shingles: Hashes) -> str | None:
    """Charikar's simhash in hexadecimal: each bit is the one that most shingles have. None without text."""
    if not len(shingles):
        return None
    bits = np.unpackbits(shingles.astype("<u8", copy=False).view(np.uint8))
    # Eight one-byte counters are added as one integer, over as many rows as cannot overflow them.
    counts = np.add.reduceat(bits.view(np.uint64).reshape(-1, 8), np.arange(0, len(shingles), _BYTE_MAX))
    return np.packbits(counts.view(np.uint8).sum(axis=0) > len(shingles) // 2).tobytes().hex()


@cache
def _tables() -> tuple[NDArray[np.uint32], Hashes, Hashes]:
    """For each character its lower-case letter, or 0 between words; and the powers of the base and of its inverse."""
    kinds = np.array(list(map(unicodedata.category, map(chr, range(_LETTERS_END)))))
    letters = np.where((kinds >= "L") & (kinds < "N"), np.arange(_LETTERS_END), 0).astype(np.uint32)  # With marks.
    for capital in np.flatnonzero((kinds == "Lu") | (kinds == "Lt")).tolist():
        letters[capital] = ord(chr(capital).lower()[0])
    letters[kinds == "Nd"] = letters[ord("\N{SOFT HYPHEN}")] = _IGNORED
    powers, inverse_powers = (
        np.full(MAX_TEXT + 1, base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 2**64))
    )
    return letters, powers, inverse_powers
