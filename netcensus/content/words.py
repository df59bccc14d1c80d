"""A text's words as arrays, because a loop over them would cost more than parsing the page.

A word is a run of letters and digits. Dashes, plus signs and slashes join words, and points, commas, colons and the
space in `1 200` join digits. A currency or percent sign is a word, and other punctuation is left out.
"""

import re
import string
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Final

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

# The kinds of bytes, as bits. BEYOND_F is a letter that is no hexadecimal digit.
_SPACE, _POINT, _DASH, DIGIT, _LETTER, CAPITAL, BEYOND_F = (1 << place for place in range(7))

_MOST_CHARACTERS: Final = 2_000_000
_KEY_BYTES: Final = 8
_PADDING: Final = "\n" * _KEY_BYTES
_KEY_MASKS: Final = np.array([256**length - 1 for length in range(_KEY_BYTES + 1)], np.uint64).view(np.int64)
_LOWER_CASE: Final = 0x2020202020202020
_SLOT_BITS: Final = 16
_SCRAMBLE: Final = 0x2545F4914F6CDD1D


def _kind_of(character: str) -> int:
    if character in string.digits:
        return DIGIT
    if character.isalpha() or not character.isascii() or character in "_$%":
        capital = character in string.ascii_uppercase
        return _LETTER | CAPITAL * capital | BEYOND_F * (character not in string.hexdigits)
    return _DASH * (character in "-+/") | _POINT * (character in ":.,") | _SPACE * (character == " ")


_KINDS: Final = bytes(_kind_of(chr(byte)) for byte in range(256))
_IS_SPACE: Final = np.array([chr(code).isspace() for code in range(0x3002)])  # The last space is U+3000.
_PUNCTUATION: Final = bytes(byte for byte, kind in enumerate(_KINDS) if kind < DIGIT)
_RESPELT: Final = [(".º".encode(), "º".encode()), *((sign.encode(), f" {sign} ".encode()) for sign in "€$£%")]
# In UTF-8: Latin-1's signs but for ª, º and £; and the punctuation and symbols from U+2000 on but for €.
_SIGNS: Final = {0xC2: re.compile(rb"\xc2[^\xaa\xba\xa3]"), 0xE2: re.compile(rb"\xe2(?!\x82\xac)..")}
# Among the kinds of bytes: a space after up to three digits that follow no point, and before exactly three.
_THOUSANDS: Final = re.compile(rb"\x08\x01(?<!\x08{4}.)(?<!\x02\x08.)(?<!\x02\x08\x08.)(?=\x08{3}[\0-\x04])")


def count_words(text: str) -> int:
    """`len(text.split())`, without making the words."""
    spaces = _IS_SPACE.take(np.frombuffer(f" {text}".encode("utf-32-le", "replace"), "<u4"), mode="clip")
    return int(np.count_nonzero(spaces[:-1] > spaces[1:]))


class Words:
    def __init__(self, text: str) -> None:
        data = f"\n\n{text[:_MOST_CHARACTERS]}{_PADDING}".encode(errors="replace")
        for sign, spaced in _RESPELT:
            if sign[-1] in data:
                data = data.replace(sign, spaced)
        for first, signs in _SIGNS.items():
            if first in data:
                data = signs.sub(b" ", data)
        shape = data.translate(_KINDS)
        kinds = np.frombuffer(shape, np.uint8)
        before, middle, after = kinds[:-2], kinds[1:-1], kinds[2:]
        inside = middle >= DIGIT
        inside |= (middle == _POINT) & ((before & after) == DIGIT)
        inside |= (middle == _DASH) & (np.minimum(before, after) >= _DASH)
        for space in _THOUSANDS.finditer(shape):
            inside[space.end() - 2] = True
        edges = (inside[1:] != inside[:-1]).nonzero()[0] + 2
        self._data, self._dropped = data, list[tuple[int, int]]()
        self._starts = edges[::2].copy()
        self.lengths = edges[1::2] - self._starts
        self.holds: NDArray[np.uint8] = np.bitwise_or.reduceat(kinds, self._starts)
        runs = np.ndarray(len(data) - _KEY_BYTES + 1, "<i8", data, strides=(1,))
        firsts = (runs[self._starts] | _LOWER_CASE) & _KEY_MASKS.take(self.lengths, mode="clip")
        self.keys: NDArray[np.int64] = (firsts + self.lengths) * _SCRAMBLE  # From the first bytes, in any case.

    def at(self, places: NDArray[np.intp] | slice) -> list[bytes]:
        data = self._data
        return [data[start:end] for start, end in self._spans(places)]

    def drop(self, places: list[int]) -> NDArray[np.bool_]:
        """Take these words out. Returns which of the words that there were are left."""
        left = np.ones(len(self.keys), np.bool_)
        left[places] = False
        self._dropped += self._spans(~left)
        self._starts, self.lengths = self._starts[left], self.lengths[left]
        self.holds, self.keys = self.holds[left], self.keys[left]
        return left

    def digest(self) -> str:
        """Of the letters and digits that are left, and of the keys, which tell how those are joined and divided."""
        data, bounds = self._data, pairwise([(0, 0), *sorted(self._dropped), (len(self._data), 0)])
        left = b"".join([data[start:end] for (_, start), (end, _) in bounds])
        return xxh3_64_hexdigest(left.translate(None, _PUNCTUATION) + self.keys.tobytes())

    def _spans(self, places: NDArray[np.intp] | NDArray[np.bool_] | slice) -> Iterator[tuple[int, int]]:
        starts = self._starts[places]
        return zip(starts.tolist(), (starts + self.lengths[places]).tolist(), strict=True)


class MarkedWords:
    """Marks for some hundreds of words, looked up for all the words of a text at once."""

    def __init__(self, marked: Mapping[int, str]) -> None:
        """`marked` has, for each bit, the words that bear it."""
        marks: dict[int, int] = {}
        for mark, words in marked.items():
            for key in Words(words).keys.tolist():
                marks[key] = marks.get(key, 0) | mark
        self._keys = np.array(sorted(marks))
        self._marks = np.array([marks[key] for key in sorted(marks)], np.uint16)
        self._maybe = np.zeros(1 << _SLOT_BITS, np.bool_)
        self._maybe[self._keys >> (64 - _SLOT_BITS)] = True

    def marks(self, words: Words) -> NDArray[np.uint16]:
        keys = words.keys
        marks = np.zeros(len(keys), np.uint16)
        places = self._maybe.take(keys >> (64 - _SLOT_BITS)).nonzero()[0]
        keys = keys[places]
        nearest = self._keys.searchsorted(keys)
        marks[places] = self._marks.take(nearest, mode="clip") * (self._keys.take(nearest, mode="clip") == keys)
        return marks
