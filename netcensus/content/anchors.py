"""What the markup says of a link before any request: that it is bait, a command, or another view of a page."""

import re
from itertools import islice
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from netcensus.content.marks import ACTIONS
from netcensus.content.references import Role
from netcensus.model.accents import without_accents

Attributes = dict[str, str | None]

_HIDING: Final = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top|indent)\s*:\s*-\d{4}|font-size\s*:\s*0(?:px)?\s*(?:;|$)"
)
_WRAPPERS: Final = frozenset({"div", "span", "p"})
_SEQUENCE: Final = frozenset({"next", "prev"})
_PICTURE: Final = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:$|\?)", re.IGNORECASE)
_METHODS: Final = frozenset({"data-method", "data-turbo-method"})
_LONGEST_LABEL: Final = 120
_LETTERS: Final = re.compile(r"[a-z]+")
_MOST_BAIT: Final = 3
_BAIT_WORDS: Final = 10
_FOR_PROGRAMS: Final = frozenset({"pingback", "edituri", "edit", "webmention", "micropub", "hub", "wlwmanifest"})
_OTHER_ADDRESSES: Final = frozenset({"shortlink", "amphtml", "https://api.w.org/"})
_FEED_TYPE: Final = re.compile(r"rss|atom|rdf|json|oembed|text/plain")


def is_hidden(attributes: Attributes) -> bool:
    return "hidden" in attributes or _HIDING.search((attributes.get("style") or "").lower()) is not None


def anchor_role(node: LexborNode, attributes: Attributes, href: str) -> Role:
    """It is asked of every link, so each test begins with what is cheapest."""
    if "add" in (classes := attributes.get("class") or "") and ACTIONS["classes"].search(classes):
        return "action"
    if not _METHODS.isdisjoint(attributes) and any((attributes.get(m) or "get").lower() != "get" for m in _METHODS):
        return "action"
    is_nofollow = "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower()
    has_query = "?" in href
    # Reading a link's text is costly, and a command needs a query or a number to say what it acts on.
    may_act = is_nofollow or has_query or ("#" not in href and href.rstrip("/")[-1:].isdigit())
    if may_act and ACTIONS["labels"].fullmatch(_label_of(node, attributes)):
        return "action"
    return "view" if is_nofollow and has_query else "navigation"


def relation_role(relations: list[str], attributes: Attributes) -> Role:
    """For a `link` element that embeds nothing."""
    if not _FOR_PROGRAMS.isdisjoint(relations):
        return "action"
    is_feed = "alternate" in relations and _FEED_TYPE.search(attributes.get("type") or "")
    return "view" if is_feed or not _OTHER_ADDRESSES.isdisjoint(relations) else "navigation"


def bait_in(tree: LexborHTMLParser, hidden: list[LexborNode]) -> set[int]:
    """The `mem_id` of each link that is there only for robots to trip on.

    Closed menus and tabs hide many honest links. So a link must be hidden and `nofollow`, or be hidden alone, with
    few words and few of its kind: many are slides or folded answers.
    """
    alone = (node if node.tag == "a" else _only_link_in(node) for node in hidden)
    bait = list(islice(filter(None, alone), _MOST_BAIT + 1))
    bait = [node for node in bait if len(node.text().split()) <= _BAIT_WORDS] if len(bait) <= _MOST_BAIT else []
    within = {node.mem_id for node in hidden}
    bait += [node for node in tree.css("a[rel~=nofollow i]") if _is_within(node, within)]
    return {node.mem_id for node in bait if not _is_shown_by_script(node.attributes)}


def _label_of(node: LexborNode, attributes: Attributes) -> str:
    """Its words, or those that stand for an icon."""
    text = node.text().strip() or attributes.get("title") or attributes.get("aria-label")
    if not text and (icon := node.first_child) is not None and icon.tag == "img":
        text = icon.attributes.get("alt")
    return " ".join(_LETTERS.findall(without_accents((text or "")[:_LONGEST_LABEL]).lower()))


def _only_link_in(wrapper: LexborNode) -> LexborNode | None:
    children = list(islice(wrapper.iter(), 2)) if wrapper.tag in _WRAPPERS else []
    is_alone = len(children) == 1 and children[0].tag == "a" and not wrapper.text(deep=False).strip()
    return children[0] if is_alone else None


def _is_within(node: LexborNode, ancestors: set[int], levels: int = 4) -> bool:
    parent = node.parent
    return (
        parent is not None and levels > 0 and (parent.mem_id in ancestors or _is_within(parent, ancestors, levels - 1))
    )


def _is_shown_by_script(attributes: Attributes) -> bool:
    """The next page of an endless scroll, or a further picture of a gallery."""
    words = f"{attributes.get('rel')} {attributes.get('class')}".lower()
    return any(word in words for word in _SEQUENCE) or _PICTURE.search(attributes.get("href") or "") is not None
