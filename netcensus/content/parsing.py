"""Parse HTML within a budget. Every tree of a page from the web comes from here.

The standard's algorithm is quadratic in several ways, in time and in memory. So the parser gets a small piece at a
time, and what it has really spent is checked after each. A page that overspends is flattened and parsed again, and is
cut where it overspends once more. Signals are heard between pieces.
"""

import re
from itertools import islice
from time import thread_time
from typing import Final, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from netcensus.content.flatten import MAX_ATTRIBUTES, flattened
from netcensus.content.lexbor import PiecewiseParser

MAX_TAGS: Final = 500_000
MAX_DEPTH: Final = 512
FORMATTING: Final = ":is(a,b,big,code,em,font,i,nobr,s,small,strike,strong,tt,u)"  # The parser may copy these.

_PIECE: Final = 4_096
_HEAD: Final = 1_024  # Bytes that cannot be costly.
_MB: Final = 1 << 20
_MAX_NESTED_BYTES: Final = 2_048 * _MB  # The tree's bytes, each once for each element around it, as in reading texts.
_MAX_PIECE_MEMORY: Final = 256 * _MB
_FORMATTING_SIZE: Final = 65_536  # Bytes for a copy of one with MAX_ATTRIBUTES.
_NODE_SIZE: Final = 160  # Bytes of an element, at least.
_HARMLESS_COPIES: Final = 128 * _MB
_TAG_START: Final = re.compile(b"<")


class ParseLimits(NamedTuple):
    seconds: float  # Of this thread's CPU time, so that a busy machine does not count against a page.
    memory: int
    attribute_text: int  # Characters in the attributes of formatting elements, with their copies.

    @classmethod
    def of(cls, length: int) -> "ParseLimits":
        """Ten to twenty times what an ordinary page of that many bytes takes, up to a ceiling."""
        return cls(min(0.25 + length / (4 * _MB), 2), min(8 * _MB + 100 * length, 256 * _MB), 4 * _MB + 2 * length)


def parse(html: str) -> LexborHTMLParser:
    return parse_checked(html)[0]


def parse_checked(html: str) -> tuple[LexborHTMLParser, bool]:
    """Also whether the page was parsed as it is: whole, and not flattened."""
    source = _source(html)
    budget = ParseLimits.of(len(source))
    tree, cut = _attempt(source, budget)
    if cut is None:
        return tree, len(html) <= MAX_TAGS or html.count("<") <= MAX_TAGS
    del tree
    return _attempt(_utf8(flattened(source.decode())), budget)[0], False


def affordable_start(html: str) -> str:
    """As much as parses within the budget without being flattened, for a parser that takes scripts to be run."""
    source = _source(html)
    return source[: _attempt(source, ParseLimits.of(len(source)), scripting=True)[1]].decode(errors="ignore")


def _attempt(source: bytes, budget: ParseLimits, *, scripting: bool = False) -> tuple[LexborHTMLParser, int | None]:
    """The tree and, if the page overspent, how many of its bytes can be afforded."""
    parser = PiecewiseParser(source, scripting=scripting)
    deadline = thread_time() + budget.seconds
    start = nested_bytes = memory = between_tags = longest_tag = 0
    while start < len(source):
        end = _end_of_piece(source, start, parser.formatting)
        parser.feed(end)
        depth, attributes = parser.depth, parser.attributes(MAX_ATTRIBUTES + 1)
        before, memory = memory, parser.memory()
        nested_bytes += (memory - before) * depth
        if (
            depth > MAX_DEPTH
            or nested_bytes > _MAX_NESTED_BYTES
            or memory > budget.memory
            or attributes > MAX_ATTRIBUTES  # They are compared in pairs, all at once, when the tag ends.
            or thread_time() > deadline
        ):
            return parser.finish(), max(start, _HEAD)
        longest_tag = max(longest_tag, end - between_tags)
        start, between_tags = end, between_tags if attributes else end
    tree = parser.finish()
    if memory // _NODE_SIZE * longest_tag > _HARMLESS_COPIES and _copies_exceed(tree, budget.attribute_text):
        return tree, _HEAD
    return tree, None


def _end_of_piece(source: bytes, start: int, formatting: int) -> int:
    """One tag can make the parser copy all text so far and each formatting element: a piece may hold only so many."""
    end = min(start + _PIECE, len(source))
    if end < len(source) and (tag := source.rfind(b"<", start + 1, end)) > 0:
        end = tag  # lexbor misreads a `<![CDATA[` that is split.
    most = _MAX_PIECE_MEMORY // (end + formatting * _FORMATTING_SIZE) + 1
    if most >= _PIECE // 3 or source.count(b"<", start, end) <= most:
        return end
    return next(islice(_TAG_START.finditer(source, start), most, None)).start()


def _copies_exceed(tree: LexborHTMLParser, characters: int) -> bool:
    """Copies share their attributes' text in the tree, but whoever reads them gets it anew from each."""
    for node in tree.css(FORMATTING):
        for name, value in node.attributes.items():
            characters -= len(name) + len(value or "")
        if characters < 0:
            return True
    return False


def _source(html: str) -> bytes:
    source = _utf8(html)
    if len(source) > MAX_TAGS and source.count(b"<") > MAX_TAGS:
        return source[: next(islice(_TAG_START.finditer(source), MAX_TAGS, None)).start()]
    return source


def _utf8(html: str) -> bytes:
    return html.encode(errors="replace")
