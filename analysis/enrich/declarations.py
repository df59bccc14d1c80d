"""Whether a page is what it says it is: its type, and the encoding of its characters."""

import json
import re
from collections import Counter
from itertools import islice
from typing import Final

from selectolax.lexbor import LexborHTMLParser

from netcensus.content.encoding import bom_charset, charset_named
from netcensus.content.mime import media_type
from netcensus.storage.archive.reader import ArchivedPage

_OPENING: Final = 2_048
_SIGNATURE: Final = re.compile(
    rb"\s*%PDF-|%!PS|\{\\rtf|GIF8[79]a|\x89PNG|\xff\xd8\xff|PK\x03\x04|\x1f\x8b|\xd0\xcf\x11"
)
_HIGH_BYTES: Final = bytes(range(0x80, 0x100))
_BINARY: Final = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MOST_BINARY: Final = 0.05  # Random bytes have twice this share.
_OTHER_ROOT: Final = re.compile(
    r"(?:\s++|<\?[^>]*+>|<!--.*?-->)*+<(?:rss|feed|urlset|sitemapindex|rdf:RDF)[\s>]", re.DOTALL
)
_TAG: Final = re.compile(r"<(?:!doctype|/?[a-z][a-z0-9]*+[\s/>])", re.IGNORECASE)
_CONTENT_CHARSET: Final = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)
_XML_ENCODING: Final = re.compile(rb"""<\?xml\s[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
_LATER_BYTE: Final = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# UTF-8 read as Windows-1252. ftfy has the last word, but would take a Portuguese «AMANHÃ» or “É” for that too.
_SUSPECT: Final = re.compile(
    rf"Ã(?!(?<=[A-ZÇ]Ã)[\xa0»…”’®™–—]){_LATER_BYTE}|[ÂÄÅ]{_LATER_BYTE}|[âïð]{_LATER_BYTE}{{2}}"
    rf"|(?:[Æ-î]{_LATER_BYTE}{{1,2}}){{3}}"
)
_SUSPECT_PAIR: Final = re.compile(f"[Â-ð]{_LATER_BYTE}")  # Each suspect starts so, and this is found far sooner.
_MOST_SUSPECTS: Final = 20
_LOST_LETTER: Final = re.compile(r"\w\ufffd|\ufffd\w")


def is_html(body: bytes, text: str) -> bool:
    """False for a file of another format, binary data, JSON, a feed, or text without a single tag."""
    opening = text[:_OPENING]
    if _SIGNATURE.match(body) or _OTHER_ROOT.match(opening):
        return False
    if len(_BINARY.findall(opening)) > _MOST_BINARY * _OPENING:
        return False
    return _TAG.search(text) is not None and not _is_json(text)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def charset_faults(archived: ArchivedPage, text: str, tree: LexborHTMLParser, *, is_xml: bool) -> Counter[str]:
    body = archived.body.rstrip(_HIGH_BYTES) if archived.truncated else archived.body  # Cut within a character.
    labels = _labels(archived, tree, is_xml=is_xml)
    declared = [name.lower() for name in map(charset_named, labels) if name]
    faults = Counter(charset_conflict=int(len(set(declared)) > 1), unknown_charset=int(len(declared) < len(labels)))
    if body.isascii():  # It reads the same in nearly every encoding.
        return +faults
    if declared or is_xml:
        in_force = declared[0] if declared else "utf-8"
        is_utf8 = _decodes_as_utf8(body)
        # Text in another encoding is almost never valid UTF-8 by chance.
        belied = not is_utf8 if in_force == "utf-8" else is_utf8 or "\ufffd" in text[:-1]
        faults["wrong_charset"] = int(belied)
    elif not labels:
        faults["no_charset"] = 1
    return +faults


def _labels(archived: ArchivedPage, tree: LexborHTMLParser, *, is_xml: bool) -> list[str]:
    """Every encoding that is declared, in the order in which a browser heeds them."""
    labels = [bom_charset(archived.body), media_type(archived.headers.get("content-type"))[1]]
    if is_xml:
        declaration = _XML_ENCODING.match(archived.body)
        labels.append(declaration[1].decode() if declaration else None)
    else:
        for meta in tree.css("meta:is([charset],[http-equiv=content-type i])"):
            within = _CONTENT_CHARSET.search(meta.attributes.get("content") or "")
            labels.append(meta.attributes.get("charset") or (within[1] if within else None))
    return [label for label in labels if label]


def _decodes_as_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def has_mojibake(prose: str) -> bool:
    """Whether text was garbled before it was put in the page, as "informaÃ§Ã£o" or "informa��o"."""
    if "\ufffd" in prose and _LOST_LETTER.search(prose):
        return True
    if prose.isascii() or not (first := _SUSPECT_PAIR.search(prose)):
        return False
    for suspect in islice(_SUSPECT.finditer(prose, first.start()), _MOST_SUSPECTS):
        from ftfy import fix_encoding

        around = prose[max(suspect.start() - 10, 0) : suspect.end() + 10]
        if suspect[0] not in fix_encoding(around):
            return True
    return False
