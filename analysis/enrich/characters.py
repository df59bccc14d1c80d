"""Passes over a whole text that a regular expression would make ten times slower, as it tests each character."""

import string
from functools import lru_cache
from typing import Final

from netcensus.model.accents import without_accents

_ORDINARY: Final = bytes(range(0x20, 0x7F)) + b"\n"
_FEW: Final = 60  # Different characters, up to which a pass for each is the faster way to replace them.


def folded(text: str) -> str:
    """In lower case, without accents."""
    return without_accents(text).casefold()


def unusual(text: str) -> str:
    """What is left without line breaks and printable ASCII: all that a search for rare characters need read."""
    return text.encode(errors="surrogatepass").translate(None, _ORDINARY).decode(errors="surrogatepass")


def folded_words(text: str, *, digits: bool = True) -> list[str]:
    """The runs of letters and digits in `folded(text)`, or else of letters alone."""
    plain = {sign: new for sign in set(unusual(text)) if (new := _in_a_word(sign, digits)) != sign}
    return replaced(text, plain).encode().translate(_ASCII[digits]).decode().split()


def replaced(text: str, characters: dict[str, str]) -> str:
    """What takes a character's place must not itself be replaced."""
    if len(characters) > _FEW:
        return text.translate(str.maketrans(characters))
    for old, new in characters.items():
        text = text.replace(old, new)
    return text


@lru_cache(maxsize=20_000)
def _in_a_word(sign: str, digits: bool) -> str:
    return "".join(part if part.isalnum() and (digits or not part.isdecimal()) else " " for part in folded(sign))


_ASCII: Final = {
    digits: bytes.maketrans(
        string.printable.encode(), "".join(_in_a_word(sign, digits) for sign in string.printable).encode()
    )
    for digits in (True, False)
}
