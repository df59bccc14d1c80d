"""Parse errors by kind: those that html5ever reports for HTML, and those that Expat reports for XHTML.

The HTML standard gives no codes to errors of tree construction, so the kinds are our grouping of html5ever's messages.

Of the other parsers, turbohtml reports no errors of nesting, html5lib rejects newer elements, and justhtml misses
unclosed ones. The last two are also some twenty times slower.
"""

import re
from collections import Counter
from functools import lru_cache
from time import thread_time
from typing import Final
from xml.parsers import expat

from netcensus.content.parsing import ParseLimits

from .characters import unusual

_PIECE: Final = 4_096
_SLOWER: Final = 4  # Than the crawl's parser.
_KINDS: Final = {
    "cut_short": r"Saw EOF|EOF |Unexpected EOF",
    "old_doctype": r"Bad DOCTYPE",
    "bad_doctype": r"Saw . in state \w*Doctype",
    "bad_character": r"Saw \0|Bad character",
    "bad_comment": r"Saw . in state (\w*Comment|MarkupDeclaration|Cdata)",
    "malformed_tag": r"Saw |Attributes on an end tag|Self-closing end tag",
    "duplicate_attribute": r"Duplicate attribute",
    "bad_reference": r".*haracter reference",
    "self_closed": r"Unacknowledged self-closing",
    "unclosed_element": r"Unexpected open |expected to close|Bad open element",
    "misnested": r"Formatting element|Closing wrong|[Nn]ested ",
}
_ANY_KIND: Final = re.compile("|".join(f"(?P<{kind}>{start})" for kind, start in _KINDS.items()), re.DOTALL)
_XML_DECLARATION: Final = re.compile(r"\s*<\?xml\s[^>]*>")
_DOCTYPE: Final = re.compile(r"(?:\s++|<!--(?:-?>|.*?--!?>)|<\?[^>]*+>)*+<!doctype", re.IGNORECASE | re.DOTALL)
# Errors of the input stream, which html5ever looks for only in a mode that is three times slower.
_CONTROL: Final = re.compile(r"[\x01-\x08\x0b\x0e-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff]")


def html_errors(html: str, *, whole: bool) -> tuple[Counter[str], bool]:
    """Also whether the page is still `whole`: the parser may run out of time. If not, its abrupt end is no error."""
    from markupever import HtmlOptions, Parser

    errors: Counter[str] = Counter()
    if declaration := _XML_DECLARATION.match(html):
        errors["xml_declaration"] = 1
        html = html[declaration.end() :]
    parser, deadline = Parser(HtmlOptions()), thread_time() + _SLOWER * ParseLimits.of(len(html)).seconds
    for start in range(0, len(html), _PIECE):
        if thread_time() > deadline:
            html, whole = html[:start], False
            break
        parser.process(html[start : start + _PIECE])
    messages = parser.finish().errors()
    if not whole:
        messages = _before_the_end(messages)
    errors.update(map(_kind, messages))
    if not _DOCTYPE.match(html):
        errors["no_doctype"] = 1
        errors["stray_tag"] -= 1  # The parser's word for whatever stood in the doctype's place.
    errors["bad_character"] += len(_CONTROL.findall(unusual(html)))
    return +errors, whole


def _before_the_end(messages: list[str]) -> list[str]:
    """Without the last messages, if the end of the text can have caused them."""
    kept = len(messages)
    if kept and messages[kept - 1].endswith("at end of body"):
        kept -= 1
    # The end of the text is itself an unexpected token within a table, a script or the like.
    while kept and (messages[kept - 1] == "Unexpected token" or _kind(messages[kept - 1]) == "cut_short"):
        kept -= 1
    return messages[:kept]


@lru_cache(maxsize=1_024)
def _kind(message: str) -> str:
    """What no pattern names is a tag or text where none may stand: "Unexpected token", "No <p> tag to close"."""
    found = _ANY_KIND.match(message)
    return (found and found.lastgroup) or "stray_tag"


def xml_errors(xhtml: str, *, whole: bool) -> Counter[str]:
    """A browser stops at the first. No DTD is fetched, and where there is one, any entity may be defined in it."""
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.DefaultHandler = len  # With one set, entities in text are not expanded.
    try:
        parser.Parse(xhtml, whole)
    except expat.ExpatError:
        return Counter(not_well_formed=1)
    return Counter()
