"""What one HTML page holds: references, features and visible text, from one parse."""

import re
from dataclasses import dataclass, field
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from netcensus.content.anchors import Attributes, anchor_role, bait_in, is_hidden, relation_role
from netcensus.content.css import css_references
from netcensus.content.parsing import parse
from netcensus.content.references import (
    MAX_REFERENCES,
    Reference,
    Role,
    refresh_reference,
    script_references,
    srcset_references,
)
from netcensus.content.stated_dates import DATE_NAMES, dates_stated, structured_dates
from netcensus.content.words import count_words
from netcensus.tables import Row

MAX_TEXT_COLUMN: Final = 1_000  # Characters of a title, a description or a header that are kept.
MAX_TEXT: Final = 2_000_000  # Characters of visible text.
ROBOT_NAMES: Final = frozenset({"robots", "netcensus"})

# Where lazy loaders keep an address until the element is scrolled to.
_LAZY_SOURCES: Final = ("data-src", "data-lazy-src", "data-original", "data-srcset", "data-lazy-srcset")
_LAZY_MEDIA: Final[dict[str, Role]] = dict.fromkeys(_LAZY_SOURCES, "media")
_SOURCES: Final[dict[str | None, dict[str, Role]]] = {
    "a": {"href": "navigation", "xlink:href": "navigation"},
    "area": {"href": "navigation"},
    "frame": {"src": "embed"},
    "iframe": {"src": "embed", "data-src": "embed", "data-lazy-src": "embed"},
    "embed": {"src": "embed"},
    "object": {"data": "embed"},
    "img": {"src": "media", "srcset": "media", **_LAZY_MEDIA},
    "source": {"src": "media", "srcset": "media", **_LAZY_MEDIA},
    "script": {"src": "media"},
    "audio": {"src": "media"},
    "video": {"src": "media", "poster": "media", "data-src": "media", "data-poster": "media"},
    "track": {"src": "media"},
    "image": {"href": "media", "xlink:href": "media"},
    "use": {"href": "media", "xlink:href": "media"},
}
_FEATURES: Final[dict[str | None, str]] = {
    "form": "has_forms",
    "applet": "has_applets",
    "script": "has_scripts",
    "table": "has_tables",
    "frame": "has_frames",
    "iframe": "has_frames",
    "img": "has_images",
}
_NO_FEATURES: Final = dict.fromkeys((*_FEATURES.values(), "has_login"), False)
# Within `:is()` an element is found once, and three times faster than by a plain list. The names are tried one by one,
# so the commonest elements are ruled out before the long list.
_WANTED: Final = (
    ":is([href],[src],[style],[background],[hidden],:not(span,div,li,p,code,td):is(meta,style,script,img,source,video,"
    "object,image,use,time,form,input,select,textarea,button,applet,table,frame,iframe,noframes,noembed))"
)
_OF_ANY_ELEMENT: Final = frozenset({"style", "hidden", "background"})  # Attributes that are heeded.
_CONTROLS: Final = frozenset({"form", "input", "select", "textarea", "button"})
_INVISIBLE: Final = frozenset({"script", "style", "iframe", "noframes", "noembed"})
_HINTS: Final = frozenset({"preconnect", "dns-prefetch"})  # They name a host, not a resource.
_MEDIA_RELATIONS: Final = frozenset({"modulepreload", "apple-touch-startup-image"})
_EMBED_RELATIONS: Final = frozenset({"stylesheet", "preload", "manifest"})
_MEDIA_DESTINATIONS: Final = frozenset({"image", "script", "font", "audio", "video", "track"})
_LONGEST_VALUE: Final = 100_000  # Characters of a title or a list of keywords that are looked at.
_SPACES: Final = re.compile(r"[ \t\n\f\r]+")
_DIRECTIVE: Final = re.compile(r"(?<![^\s,;])(?<!preview: )(?:nofollow|noindex|none)(?![^\s,;])")
_META_NAMES: Final = frozenset({"author", "description", "generator"})
# A page with no more than this may be only a way to another.
_DOOR_LINKS: Final = 2
_DOOR_WORDS: Final = 40
_PUBLIC_VERSION: Final = re.compile(r"//DTD\s+(?:W3\s+)?(X?HTML)[^/\d\"]{0,20}(\d+(?:\.\d+)?)?", re.IGNORECASE)
_HTML5_DOCTYPE: Final = re.compile(r"<!DOCTYPE html(?:>|[^>]*about:legacy-compat)", re.IGNORECASE)


@dataclass(slots=True)
class ParsedPage:
    columns: Row = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)
    base: str | None = None  # As written.
    canonical: str | None = None  # As written.
    alternates: list[str] = field(default_factory=list)  # Its feeds and other forms, as written.
    directives: set[str] = field(default_factory=set)  # `nofollow` and `noindex`.
    dates: list[str] = field(default_factory=list)  # Those that it states of itself, the most telling first.
    text: str = ""
    words: int = 0  # Of that text.
    controls: list[tuple[str | None, Attributes]] = field(default_factory=list)  # Forms and their controls, by tag.
    tree: LexborHTMLParser | None = field(default=None, compare=False)  # Less its scripts, styles and frames.
    removed: list[LexborNode] = field(default_factory=list, compare=False)  # Those, which can still be read.


def read_page(html: str) -> ParsedPage:
    tree = parse(html)
    page = ParsedPage(columns=dict(_NO_FEATURES), tree=tree)
    references = page.references
    named: dict[str, str] = {}  # The content of meta tags, by name.
    title_node = tree.css_first("title:not(svg *, math *)")
    title = "" if title_node is None else _tidy(title_node.text())
    invisible, hidden, times = [], [], []
    anchors: dict[int, int] = {}  # By `mem_id`, each one's place in `references`.
    for node in tree.css(_WANTED):
        if len(references) > MAX_REFERENCES:
            break
        tag, attributes = node.tag, node.attributes
        if tag == "a" and (href := attributes.get("href")):
            anchors[node.mem_id] = len(references)
            references.append((href, anchor_role(node, attributes, href)))
            if _OF_ANY_ELEMENT.isdisjoint(attributes):
                continue  # Most of a page's elements, so they are spared all the tests below.
        elif tag in _SOURCES:
            _add_sources(references, attributes, _SOURCES[tag])
        elif tag == "link":
            _add_link(page, attributes)
        elif tag == "meta":
            _read_meta(page, named, attributes)
        elif tag == "style":
            references += css_references(node.text())
        elif tag == "base" and page.base is None and "href" in attributes:
            page.base = attributes["href"] or ""
        elif tag == "input":
            _read_input(page, attributes)
        elif tag == "time" and attributes.get("datetime"):
            times.append(node)
        if tag in _INVISIBLE:
            invisible.append(node)
        elif tag in _CONTROLS:
            page.controls.append((tag, attributes))
        if tag in _FEATURES:
            page.columns[_FEATURES[tag]] = True
        if "style" in attributes and "(" in (style := attributes["style"] or ""):
            references += css_references(style)
        if ("style" in attributes or "hidden" in attributes) and is_hidden(attributes):
            hidden.append(node)
        if "background" in attributes:
            _add_sources(references, attributes, {"background": "media"})
    for place in (anchors[bait] for bait in (bait_in(tree, hidden) if hidden else ()) if bait in anchors):
        references[place] = references[place][0], "bait"
    scripts = [node for node in invisible if node.tag == "script"]
    for node in scripts:
        if node.attributes.get("type") == "application/ld+json":
            named = structured_dates(node.text()[:MAX_TEXT]) | named
    page.dates = list(dates_stated(named, times))
    doors = _script_redirects(tree, scripts) if len(anchors) <= _DOOR_LINKS else []
    page.columns.update(
        title=title or None,
        html_version=_version(tree),
        generator=named.get("generator"),
        description=named.get("description"),
        has_title=bool(title),
        has_author="author" in named,
        has_description="description" in named,
        has_generator="generator" in named,
    )
    for node in invisible:
        node.decompose(recursive=False)
    page.removed = invisible
    if (body := tree.body) is not None:
        page.text = body.text(separator=" ")[:MAX_TEXT]
        page.words = count_words(page.text)
    if doors and page.words <= _DOOR_WORDS:
        references += doors
    return page


def directives_in(text: str) -> set[str]:
    """Which of `nofollow` and `noindex` robots directives hold. `none` is both, but not in `max-image-preview`."""
    found = set(_DIRECTIVE.findall(text[:_LONGEST_VALUE].lower()))
    return {"nofollow", "noindex"} if "none" in found else found


def _script_redirects(tree: LexborHTMLParser, scripts: list[LexborNode]) -> list[Reference]:
    code = [node.text() for node in scripts]
    if (body := tree.body) is not None:
        code.append(body.attributes.get("onload") or "")
    return [(reference, "redirect") for reference in script_references("\n;".join(code)[:MAX_TEXT])]


def _read_input(page: ParsedPage, attributes: Attributes) -> None:
    kind = (attributes.get("type") or "").lower()
    if kind == "image":
        _add_sources(page.references, attributes, {"src": "media"})
    elif kind == "password":
        page.columns["has_login"] = True


def _add_sources(references: list[Reference], attributes: Attributes, roles: dict[str, Role]) -> None:
    for name, role in roles.items():
        if (value := attributes.get(name)) and not (name in _LAZY_MEDIA and "{" in value):  # A script's template.
            if name.endswith("srcset"):
                references += [(reference, role) for reference in srcset_references(value)]
            else:
                references.append((value, role))


def _add_link(page: ParsedPage, attributes: Attributes) -> None:
    relation = (attributes.get("rel") or "")[:_LONGEST_VALUE].lower()
    relations = relation.split()
    role = relation_role(relations, attributes)
    if "canonical" in relations:
        page.canonical = page.canonical or attributes.get("href")
    elif not _EMBED_RELATIONS.isdisjoint(relations):
        role = "media" if (attributes.get("as") or "").lower() in _MEDIA_DESTINATIONS else "embed"
    elif "icon" in relation or not _MEDIA_RELATIONS.isdisjoint(relations):
        role = "media"
    elif not _HINTS.isdisjoint(relations):
        return
    elif role == "view" and (href := attributes.get("href")):
        page.alternates.append(href)
    _add_sources(page.references, attributes, {"href": role, "imagesrcset": "media"})


def _read_meta(page: ParsedPage, named: dict[str, str], attributes: Attributes) -> None:
    content = attributes.get("content")
    if not content:
        return
    name = (attributes.get("name") or attributes.get("property") or attributes.get("itemprop") or "").strip().lower()
    if name in ROBOT_NAMES:
        page.directives |= directives_in(content)
    elif (name in DATE_NAMES or ("name" in attributes and name in _META_NAMES)) and (text := _tidy(content)):
        named.setdefault(name, text)
    elif (attributes.get("http-equiv") or "").strip().lower() == "refresh":
        page.references.append((refresh_reference(content), "redirect"))


def _tidy(text: str) -> str:
    """With white space collapsed as in `document.title`. Blank text gives ""."""
    text = text.lstrip(" \t\n\f\r")[:_LONGEST_VALUE]
    return _SPACES.sub(" ", text).strip(" ")[:MAX_TEXT_COLUMN] if text.strip() else ""


def _version(tree: LexborHTMLParser) -> str | None:
    """`5`, `4.01`, `XHTML 1.0` and the like; `other` for a doctype that states no version; None without one."""
    node = tree.root
    while node is not None and node.tag != "-doctype":
        node = node.prev
    if node is None:
        return None
    doctype = (node.html_pretty(full_doctype=True) or "")[:MAX_TEXT_COLUMN]
    if (public := _PUBLIC_VERSION.search(doctype)) and public[2]:
        return f"XHTML {public[2]}" if public[1].upper() == "XHTML" else public[2]
    return "5" if _HTML5_DOCTYPE.match(doctype) else "other"
