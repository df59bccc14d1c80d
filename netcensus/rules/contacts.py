"""The one rule that hides e-mail addresses and telephone numbers in whatever is published.

Digits are read in two ways. In words, a long number is a telephone's unless something says otherwise. In a URL it
names a page, and links and joins depend on it, so it stays unless something says that it is a telephone's.
Every repeat that can fail is bounded, so that time grows no faster than the text.
"""

import html
import re
from typing import Final, TypeVar, cast

from stdnum import ean

Cell = TypeVar("Cell")

HIDDEN: Final = "[hidden]"

_AT: Final = r"(?:[@＠]|%(?:25){0,2}40|&#0?64;|[\[({<] ?(?:at|arroba|@) ?[\])}>]| arroba )"
_DOT: Final = r"(?:\.|%2E| ?[\[({<] ?(?:dot|ponto|\.) ?[\])}>] ?| (?:dot|ponto) )"
_FILE_TYPE: Final = r"(?:png|jpe?g|gif|webp|avif|svg|js|css|html?)\b"
_PROVIDER: Final = r"(?:gmail|hotmail|outlook|yahoo|icloud|sapo)"
# Not "follow @name.surname", `logo@2x.png` or `jquery@3.7.1`. A bare "at" counts only where the rest is plainly mail.
_EMAIL: Final = re.compile(
    rf"""(?<![\w.+%'-]) [\w.+%'-]++ (?:[ ](?:dot|ponto)[ ][\w.+-]++){{0,2}}
    (?: (?:[ ]?(?![@＠])(?-x:{_AT})[ ]? | [ ]?[@＠][ ] | [@＠] | [ ]at[ ](?=[\w-]{{1,63}}[ ][\[(]?dot\b))
    | [ ](?:at[ ]|@)(?={_PROVIDER}\b) )
    (?!\d{{1,3}}\.\d) (?-x:(?:[\w-]{{1,63}}{_DOT}){{1,8}}) (?!{_FILE_TYPE}) [^\W\d_]{{2}}[\w-]{{0,61}}""",
    re.IGNORECASE | re.VERBOSE,
)
_ESCAPED_EMAIL: Final = re.compile(
    rf"[\w.+%'-]{{1,64}}%(?:25){{0,2}}40(?!\d{{1,3}}\.\d)(?:[\w-]{{1,63}}(?:\.|%2E)){{1,8}}(?!{_FILE_TYPE})[a-z]{{2}}[\w-]{{0,61}}",
    re.IGNORECASE,
)
_MAY_BE_EMAIL: Final = rf"{_AT}| at "
_HAS_AT: Final = re.compile(_MAY_BE_EMAIL, re.IGNORECASE)

_SCHEME: Final = r"(?:mailto|e?-?mail|tel|sms|fax|callto|sips?|skype|facetime|whatsapp|viber|xmpp)(?::|%(?:25)?3A)"
_CONTACT_SCHEME: Final = re.compile(rf"\b({_SCHEME})\S+", re.IGNORECASE)
_HOST: Final = r"(?:[a-z0-9_-]{1,63}\.){1,10}[a-z][a-z0-9-]{1,62}"
_HOST_ALONE: Final = re.compile(_HOST)
# Among words a slash may also part two numbers, as in "212345678 /912345678".
_PATH: Final = r"""(?:^/(?=\S*$)|(?<==["'])/|/(?=[a-z?]|[A-Z][\w-]{0,63}/|(?:19|20)\d\d/))"""
# With a scheme, from a host on, or a path. "Tel:912 345 678" is words.
_URL: Final = re.compile(
    rf"""(\b(?i:[a-z]{{2,20}}://|mailto:|(?!{_SCHEME}[\d+(]){_SCHEME}(?!\S*@))[^\s"<>]+"""
    rf"""|(?<![\w.@/-])(?:{_HOST}(?::\d{{1,5}})?(?:/|\?(?=\w{{1,63}}=))|{_PATH})[^\s"<>]*)"""
)
_SEPARATOR: Final = r"(?:[-.+()]|%20|%28|%29|%C2%A0)"
_GAP: Final = rf"{_SEPARATOR}{{1,3}}"
_DIGIT: Final = rf"(?:{_SEPARATOR}{{0,3}}\d)"
_CALL: Final = r"(?:tele?f?|telefone|tl[fm]|phone|fax|whatsapp|call|ligue|ligar|contac?tos?)"
_PARAMETER: Final = (
    r"(?:(?:wa|t)\.me(?:/|%2F)|(?:tele?f?|telefone|telem[a-z]{0,4}|tl[fm]|(?:tele)?phone|mobile|fax|whatsapp|msisdn)"
    r"(?:_?(?:number|no))?(?:=|%3D))"
)
_PLUS: Final = r"(?:\+|%2B)"
_NATIONAL_START: Final = r"(?:2\d|9[1236]|30|7[06]|80)"
_NATIONAL: Final = rf"{_NATIONAL_START}{_DIGIT}{{7}}"
_GROUPED: Final = (
    rf"{_NATIONAL_START}(?:\d{_GAP}\d{{3}}{_GAP}\d{{3}}|{_GAP}\d{{3}}{_GAP}\d\d(?:{_GAP})?\d\d|\d(?:{_GAP}\d\d){{3}})"
)
_WITH_CODE: Final = rf"(?:00|{_PLUS})351(?:{_GAP})?{_NATIONAL}|351{_GAP}{_NATIONAL}"
# A link that lacks its `tel:` becomes a path, so a number that is written as a telephone's goes too.
_NUMBER_IN_URL: Final = re.compile(
    rf"""(?: (?<![a-z]) (?P<parameter>{_PARAMETER}) {_PLUS}?{_DIGIT}{{7,15}}
    | (?<![a-z]) (?P<word>{_CALL}(?:[/=]|{_GAP})?) (?:351)?{_NATIONAL}(?!\d)
    | (?<=[/=(]) {_PLUS}{_DIGIT}{{8,15}}
    | (?:(?<=%20)|(?<![\d%])(?<!\d[-._])|(?={_PLUS})) (?:{_WITH_CODE}|{_GROUPED}) (?![\da-z]|[-._]\d) )""",
    re.IGNORECASE | re.VERBOSE,
)

_SPACE: Final = " \t\xa0\u2009\u202f"
_BETWEEN: Final = f"[{_SPACE}.()/·\xad\u200b‐‑‒–—−-]"
_NUMBER: Final = re.compile(rf"(?:\(?\+ ?\(?|\()?\d(?:{_BETWEEN}{{0,3}}\d){{6,}}")
_TELEPHONE_LABEL: Final = re.compile(
    r"(?:\b(?:te?l[efmv]?|tele?[fm][oóe]\w{0,6}|tele[fm]|telm|tlmv?|(?:tele|cell)?phone|fax|mobile|m[oó]vel|celular|call"
    r"|whatsapp|ligue|ligar|contac?t[oe]?s?)|[☎📞📱])[\W_]{0,4}(?:n\.?[º°o]\W{0,2})?$",
    re.IGNORECASE,
)
_OTHER_LABEL: Final = re.compile(
    r"(?:\b(?:not[ií]cia|artigo|article|art|an[uú]ncio|ref|refª|refer[eê]nc(?:ia|e)|id|sku|ean|isbn(?:-1[03])?|issn"
    r"|doi|processo|proc|produto|product|item|post|c[oó]digo|vers[aã]o|version)"
    r"[ .:#]{0,3}(?:n\.?[º°o]\W{0,2})?|#)$",
    re.IGNORECASE,
)
_CURRENCY: Final = re.compile(
    r"(?<!\d)(?<!\d\s)(?:[€$£]|\beur)[\s.:]{0,3}$", re.IGNORECASE
)  # Not of an earlier amount.
_AMOUNT: Final = re.compile(r"\d\d?(?:\D\d{3})+")
_UNIT: Final = re.compile(
    r"(?:,\d\d)?\s?(?:[€$£%](?!\d)|(?:de )?(?:eur|euros|escudos|bytes|habitantes|km)\b)", re.IGNORECASE
)
_YEAR: Final = r"(?:19|20)\d\d"
_BYTE: Final = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
# Dates, a census name's time stamp, runs of years, IP addresses, versions, decimal fractions and postal codes.
_OTHER_NUMBER: Final = re.compile(
    rf"""(?<![\d+]) (?: {_YEAR}[-/.][01]\d[-/.][0-3]\d | (?:[0-3]?\d[-/.]){{2}}{_YEAR} | [01]\d/{_YEAR}
    | {_YEAR}[01]\d[0-3]\d-[0-2]\d(?:[0-5]\d){{1,2}} | {_YEAR}(?:\D{{1,3}}{_YEAR})+
    | (?<!\d\.) (?: {_BYTE}(?:\.{_BYTE}){{3}} | \d{{1,3}}\.\d(?:\.\d+){{1,2}}
        | \d\.\d+ | \d\d\.\d{{1,6}} | \d\d\.\d{{8,}} ) (?!\.\d)
    | (?<!\d[-)\ ])\d{{4}}-\d{{3}}(?!-) ) (?!\d)""",
    re.VERBOSE,
)
_NATIONAL_IN_WORDS: Final = re.compile(rf"(?<!\d){_NATIONAL_START}(?:{_BETWEEN}{{0,3}}\d){{7}}(?!\d)")
# A hash, a file's name or a model's code has digits among its letters. A word that only lacks a space has none.
_CODE_BEFORE: Final = re.compile(r"(?:\d[a-z]{1,8}-?|_|\b[a-f]{1,8})$", re.IGNORECASE)
_CODE_AFTER: Final = re.compile(r"-?[a-z]{1,8}\d|_|[a-f]{1,8}\b|\.(?:pdf|jpe?g|png|html?)\b", re.IGNORECASE)
_FILE_AFTER: Final = re.compile(rf"[\w-]*\.(?:pdf\b|{_FILE_TYPE})", re.IGNORECASE)
_APART: Final = re.compile(r" \W|\W ")
_NEXT_NUMBER: Final = re.compile(r"x| [-–/(]|/")
_BAR_CODE: Final = re.compile(r"(?!00|351)\d{12,13}")
_LEAST_ANNOUNCED: Final = 7
_LEAST: Final = 9
_MOST: Final = 15  # Digits, by E.164.

_FORMATTING: Final = (
    r"</?(?i:span|b|strong|i|em|u|font|small|big|mark|sup|sub|wbr|nobr|bdi)(?![\w-])[^<>]*+>|<!--[^<>]*+>"
)
_FORMATTING_TAG: Final = re.compile(_FORMATTING)
_TAG_OR_RUN: Final = re.compile(rf"(?:[^<]++|{_FORMATTING})++|<[^<>]*+>")

# For DuckDB's RE2, which cannot look around: these match every text that `hide_contacts` changes, and few others.
URL_CHARACTERS: Final = "!#-;=?-~"  # A text of these alone, after `http://` or `https://`, is one whole URL.
SUSPECT_URL: Final = "(?i)" + "|".join(
    [
        _AT,
        _SCHEME,
        rf"(?:{_PARAMETER}|{_CALL}[/=]?|{_PLUS}){_PLUS}?{_DIGIT}{{7}}",
        _WITH_CODE,
        _GROUPED,
    ]
)
# RE2 and Python disagree on the last two: the digits of other scripts, and the case of the Turkish i.
SUSPECT_TEXT: Final = rf"{SUSPECT_URL}|{_MAY_BE_EMAIL}|\d(?:{_BETWEEN}{{0,3}}\d){{6}}|[^\P{{Nd}}0-9]|[ıİ]"


def hide_contacts(cell: Cell) -> Cell:
    """A text with `[hidden]` for each e-mail address and telephone number. Other values pass."""
    if isinstance(cell, list):
        return cast(Cell, [hide_contacts(item) for item in cell])
    if not isinstance(cell, str) or _HOST_ALONE.fullmatch(cell):
        return cell
    return cast(Cell, "\n".join(map(_hide_in_line, cell.split("\n"))))


def hide_contacts_in_html(source: str) -> str:
    """Also those that entities, line breaks or formatting tags cut up. The run of text around one loses all three."""

    def hide(found: re.Match[str]) -> str:
        read = " ".join(html.unescape(_FORMATTING_TAG.sub("", found[0])).split())
        return found[0] if (hidden := hide_contacts(read)) == read else hidden

    return _TAG_OR_RUN.sub(hide, hide_contacts(source))


def _hide_in_line(line: str) -> str:
    if _HAS_AT.search(line):
        line = _EMAIL.sub(HIDDEN, _ESCAPED_EMAIL.sub(HIDDEN, line) if "%" in line else line)
    parts = _URL.split(line) if "/" in line or ":" in line or "?" in line else [line]
    parts[::2] = [_NUMBER.sub(_hide_number, words) for words in parts[::2]]
    parts[1::2] = map(_hide_in_url, parts[1::2])
    return "".join(parts)


def _hide_in_url(url: str) -> str:
    url = _CONTACT_SCHEME.sub(rf"\1{HIDDEN}", url)
    return _NUMBER_IN_URL.sub(lambda found: (found["parameter"] or found["word"] or "") + HIDDEN, url)


def _hide_number(found: re.Match[str]) -> str:
    number, text = found[0], found.string
    before, after = text[max(0, found.start() - 24) : found.start()], text[found.end() : found.end() + 24]
    rest = _OTHER_NUMBER.sub("x", number)
    lengths = [sum(map(str.isdigit, piece)) for piece in rest.split("x")]
    longest = max(lengths)
    lengths += [sum(map(str.isdigit, piece)) for piece in _NEXT_NUMBER.split(rest)]
    is_long = any(_LEAST <= length <= _MOST for length in lengths) or bool(_NATIONAL_IN_WORDS.search(rest))
    if _TELEPHONE_LABEL.search(before):
        is_telephone = longest >= _LEAST_ANNOUNCED or bool(_NATIONAL_IN_WORDS.match(number))
    elif "+" in number and not _UNIT.match(after):
        is_telephone = longest >= _LEAST_ANNOUNCED
    elif _UNIT.match(after) or _OTHER_LABEL.search(before) or _CURRENCY.search(before):
        if _AMOUNT.fullmatch(number) and not _OTHER_LABEL.search(before):
            return number
        return _NATIONAL_IN_WORDS.sub(lambda national: _hide_if_apart(national, bool(_UNIT.match(after))), number)
    elif _CODE_BEFORE.search(before) or _CODE_AFTER.match(after):
        is_joined = before[-1:].isalpha() or after[:1].isalpha() or _FILE_AFTER.match(after)
        is_telephone = is_long and (" " in number or bool(_NATIONAL_IN_WORDS.search(rest) and not is_joined))
    else:
        is_telephone = is_long and not (_BAR_CODE.fullmatch(number) and ean.is_valid(number))
    return HIDDEN if is_telephone else number


def _hide_if_apart(found: re.Match[str], has_unit: bool) -> str:
    """A label or a unit speaks only for the number beside it, as in "Ref. 12 912 345 678" and "912345678 100%"."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    is_far = (after[:1] if has_unit else before[-1:]).isspace()
    return HIDDEN if is_far or _APART.search(before[-3:]) or _APART.search(after[:3]) else found[0]
