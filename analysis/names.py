"""Host names and URLs as people write them: `câmara-évora.pt/notícias` for `xn--cmara-vora-r7a4i.pt/not%C3%ADcias`.

What could pass for another name, or cannot be seen, keeps the form in which it is stored. Decode only what may be
published, for opt-outs are known by the stored form.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Final, TypeVar, cast
from urllib.parse import unquote

import idna

from netcensus.rules.contacts import hide_contacts

Cell = TypeVar("Cell")

_ADDRESS: Final = re.compile(r"(https?://)?((?:[a-z0-9_-]+\.)+[a-z0-9-]+)((?:[:/?][!-~]*)?)")
_ESCAPED: Final = re.compile(r"%[CD][0-9A-F]%[89AB][0-9A-F]|%E[0-9A-F](?:%[89AB][0-9A-F]){2}", re.IGNORECASE)
_LONE_SPACE: Final = re.compile(r"(?<=\w)%20(?=[\w(-])|(?<=[),-])%20(?=\w)")
_BLANK: Final = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f]"
)  # Letters and marks with no ink.
_SIGNS: Final = "ªº°€«»–—‘’“”ำ"
_HEAPED: Final = re.compile("[\u0300-\u036f]{3}")
# The Latin letters that alphabets have and that are not a plain one with accents. The rest are mostly phonetic signs.
_LATIN: Final = re.compile("[a-zßæœøðþłđħŋŧə·]")
# A label of these alone reads as Latin.
_LIKE_LATIN: Final = frozenset("аԁеһіјӏорԛѕԝхусьвгкмнптѵүҽ" "αβγεικνορτυχωϲϳ" "ագզհոռսցքօ")  # fmt: skip
_WRITTEN_TOGETHER: Final = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK", "IDEOGRAPHIC": "CJK"}


def readable(cell: Cell) -> Cell:
    """Of a host name, a URL, or a name with a path. Other values pass."""
    if not isinstance(cell, str) or ("xn--" not in cell and "%" not in cell) or not (found := _ADDRESS.fullmatch(cell)):
        return cell
    return cast(Cell, (found[1] or "") + _host(found[2]) + _path(found[3]))


def folded(text: str) -> str:
    """The form in which names are compared: in lower case, without accents, hyphens or spaces."""
    letters = (sign for sign in unicodedata.normalize("NFD", text.lower()) if unicodedata.category(sign)[0] != "M")
    return re.sub(r"[-\s]", "", unicodedata.normalize("NFC", "".join(letters)))


@lru_cache(10_000)
def _host(host: str) -> str:
    labels = host.split(".")
    try:
        decoded = [idna.ulabel(label) if label.startswith("xn--") else label for label in labels]
    except UnicodeError:
        return host
    suffix = _scripts(decoded[-1])
    return ".".join(decoded) if all(_is_plain(label, suffix) for label in decoded if not label.isascii()) else host


def _is_plain(label: str, suffix: set[str]) -> bool:
    """One script, and no imitation of Latin letters unless the top-level domain is in that script too."""
    scripts, letters = _scripts(label), re.sub("[0-9_]", "", folded(label))
    if len(scripts) != 1 or _BLANK.search(label) or re.search("[\u0300-\u036f\u200c\u200d]", label):
        return False
    if scripts == {"LATIN"}:
        return all(map(_LATIN.match, letters))
    return scripts == suffix or not _LIKE_LATIN.issuperset(letters)


def _scripts(label: str) -> set[str]:
    """The first word of a character's name is its script."""
    words = {unicodedata.name(sign, "?").split()[0] for sign in label if sign not in "0123456789-_·"}
    return {_WRITTEN_TOGETHER.get(word, word) for word in words}


def _path(path: str) -> str:
    """Escaped ASCII stays, since `%2F` is no slash. A space is shown only between words."""
    decoded = _ESCAPED.sub(_letter, path)
    if _HEAPED.search(decoded):
        return path
    spaced = _LONE_SPACE.sub(" ", decoded)
    if spaced == path:
        return path
    # Decoding may bring out a contact. And among words, the number of an article would read as one.
    return spaced if hide_contacts(spaced) == spaced else hide_contacts(decoded)


def _letter(escaped: re.Match[str]) -> str:
    sign = unquote(escaped[0])
    is_plain = unicodedata.category(sign[0])[0] in "LM" and unicodedata.is_normalized("NFKC", sign)
    return sign if sign in _SIGNS or (is_plain and not _BLANK.match(sign)) else escaped[0]
