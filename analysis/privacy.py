"""Hide the e-mail addresses and telephone numbers that URLs carry. Whatever is published passes through here."""

import re
from typing import Final, TypeVar, cast

Cell = TypeVar("Cell")

HIDDEN: Final = "[hidden]"

_SCHEME: Final = r"(?:mailto|e?-?mail|tel|sms|fax|callto|sips?|skype|facetime|whatsapp|viber|xmpp)(?::|%(?:25)?3A)"
_AT: Final = r"(?:@|%(?:25){0,2}40|[\[(]at[\])])"
_SEPARATOR: Final = r"(?:[-.+()]|%20|%28|%29|%C2%A0)"
_GAP: Final = rf"{_SEPARATOR}{{0,3}}"
_ANNOUNCEMENT: Final = (
    r"(?:wa\.me|t\.me)(?:/|%2F)|(?:phone|tel|telefone|telem[a-z]{0,4}|tlm|mobile|fax|whatsapp|msisdn)(?:[=/]|%3D)"
)
_NATIONAL_PREFIX: Final = rf"(?:(?:00)?351{_GAP})?(?:2\d|9[1236]|30|70|80)"

# Every repeat that can fail is bounded, so that time grows no faster than the text.
_URL: Final = re.compile(r"\b[a-z][a-z0-9+.-]{0,30}:\S*", re.IGNORECASE)
_CONTACT_SCHEME: Final = re.compile(rf"\b({_SCHEME})\S+", re.IGNORECASE)
# `logo@2x.png` names an image for dense screens.
_EMAIL: Final = re.compile(
    rf"[\w.+%'-]{{1,64}}{_AT}(?!\dx\.(?:png|jpe?g|gif|webp|avif|svg)\b)"
    r"[\w%-]{1,63}(?:(?:\.|%2E)[\w%-]{1,63})+",
    re.IGNORECASE,
)
# After a messenger's address, a telling parameter or an international prefix, any number is taken for one.
_ANNOUNCED_NUMBER: Final = re.compile(rf"({_ANNOUNCEMENT}|(?=\+|%2B))(?:%2B)?(?:{_GAP}\d){{7,15}}", re.IGNORECASE)
# A link that lacks its `tel:` becomes a path, so anything shaped like a Portuguese number goes too.
_NATIONAL_NUMBER: Final = re.compile(rf"(?:(?<=%20)|(?<![\d%])){_NATIONAL_PREFIX}(?:{_GAP}\d){{7}}(?!\d)")

# For DuckDB's RE2, which cannot look around: these match every text that `hide_contacts` changes, and few others.
_SEVEN_DIGITS: Final = rf"(?:{_SEPARATOR}*\d){{7}}"
SUSPECT_ADDRESS: Final = f"(?i){_AT}"  # In any text.
SUSPECT: Final = "|".join(  # In a text with a colon, which may hold a URL.
    [
        SUSPECT_ADDRESS,
        _SCHEME,
        rf"(?:{_ANNOUNCEMENT}|\+|%2B){_SEVEN_DIGITS}",
        rf"(?:%20|[^\d%]){_NATIONAL_PREFIX}{_SEVEN_DIGITS}(?:\D|$)",
        r"[^\x00-\x7f]",  # Beyond ASCII, RE2 and Python disagree on digits and letter case.
    ]
)


def hide_contacts(cell: Cell) -> Cell:
    """A text with `[hidden]` for each e-mail address, and for each telephone number in a URL. Other values pass."""
    if isinstance(cell, list):
        return cast(Cell, [hide_contacts(item) for item in cell])
    if not isinstance(cell, str):
        return cell
    return cast(Cell, _EMAIL.sub(HIDDEN, _URL.sub(_hide_in_url, cell)))


def _hide_in_url(found: re.Match[str]) -> str:
    url = _CONTACT_SCHEME.sub(rf"\1{HIDDEN}", found[0])
    url = _EMAIL.sub(HIDDEN, url)
    return _NATIONAL_NUMBER.sub(HIDDEN, _ANNOUNCED_NUMBER.sub(rf"\1{HIDDEN}", url))
