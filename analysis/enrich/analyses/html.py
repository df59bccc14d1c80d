"""Errors of markup, and pages that are incomplete or that contradict themselves.

`stray_tag` also takes in a link within a link and an unclosed script, and often follows from another error. These are
missed: a quote in an unquoted value, one single-byte encoding declared as another, letters replaced by `?`, and a
script served as HTML.
"""

from collections import Counter
from collections.abc import Iterator
from typing import ClassVar, Final

from selectolax.lexbor import LexborHTMLParser

from netcensus.content.mime import media_type
from netcensus.content.parsing import FORMATTING, affordable_start, parse
from netcensus.tables import Column, Row

from ..base import Analysis, Table
from ..declarations import charset_faults, has_mojibake, is_html
from ..page import Page
from ..parse_errors import html_errors, xml_errors

FAMILIES: Final = {
    "markup": (
        *("no_doctype", "bad_doctype", "stray_tag", "unclosed_element", "misnested", "self_closed", "malformed_tag"),
        *("duplicate_attribute", "duplicate_id", "bad_reference", "bad_comment", "bad_character", "cut_short"),
        "not_well_formed",
    ),
    "incomplete": ("empty_page", "no_title", "no_lang", "no_alt", "no_charset"),
    "inconsistent": ("wrong_type", "wrong_charset", "charset_conflict", "unknown_charset", "mojibake"),
    # Right by the standards of their day, so they count against no page.
    "obsolete": ("old_doctype", "xml_declaration", "obsolete_element"),
}
FAMILY_OF: Final = {kind: family for family, kinds in FAMILIES.items() for kind in kinds}

MAX_LENGTH: Final = 2_000_000  # Characters that are checked: each may be an error that the parser keeps.

_OBSOLETE: Final = (
    ":is(acronym,applet,basefont,bgsound,big,blink,center,dir,font,frame,frameset,isindex,keygen,listing,marquee,"
    "multicol,nextid,nobr,noembed,noframes,plaintext,spacer,strike,tt,xmp)"
)
_WITHOUT_ALT: Final = (
    ":is(img,area[href],input[type=image i]):not([alt],[aria-label],[aria-labelledby],[aria-hidden=true],"
    "[role=presentation],[role=none])"
)
_NESTING: Final = ("stray_tag", "unclosed_element", "misnested", "self_closed")

_PAGE: Final = (Column("url", "text", "The page."), Column("host", "text", "Its site."))


class Html(Analysis):
    name = "html"
    tables: ClassVar = {
        "page_checks": Table(
            "One row for each archived page whose HTML was checked.",
            (
                *_PAGE,
                Column("errors", "integer", "Errors of markup. Null where the body is empty or is not HTML."),
                Column("omissions", "integer", "Kinds of thing that it lacks. Null where the body is not HTML."),
                Column("inconsistencies", "integer", "Kinds of disagreement between it and what it declares."),
                Column("whole", "boolean", "False where only its beginning was checked."),
            ),
        ),
        "page_faults": Table(
            "One row for each kind of fault that a checked page has.",
            (
                *_PAGE,
                Column("family", "text", "`markup`, `incomplete`, `inconsistent` or `obsolete`."),
                Column("kind", "text", "The fault, as docs/methods/content.md lists them."),
                Column("occurrences", "integer", "How often the page has it. One slip may cause several."),
            ),
        ),
    }

    def read(self, page: Page) -> Iterator[tuple[str, Row]]:
        faults, whole = faults_of(page)
        key = {"url": page.url, "host": page.host}
        for kind, count in faults.items():
            yield "page_faults", key | {"family": FAMILY_OF[kind], "kind": kind, "occurrences": count}
        kinds = Counter(FAMILY_OF[kind] for kind in faults)
        errors = sum(faults[kind] for kind in FAMILIES["markup"])
        totals = {
            "errors": None if faults["wrong_type"] or faults["empty_page"] else errors,
            "omissions": None if faults["wrong_type"] else kinds["incomplete"],
            "inconsistencies": kinds["inconsistent"],
        }
        yield "page_checks", key | totals | {"whole": whole}


def faults_of(page: Page) -> tuple[Counter[str], bool]:
    """The page's faults by kind, and whether all of it was checked."""
    archived = page.archived
    if not page.html or page.html.isspace():
        return Counter(empty_page=1), True
    if not is_html(archived.body, page.html):
        return Counter(wrong_type=1), True
    html = _affordable(page)
    whole = len(html) == len(page.html) and not archived.truncated
    tree = page.tree if whole else parse(html)
    is_xml = media_type(archived.headers.get("content-type"))[0] == "application/xhtml+xml"
    faults, whole = (xml_errors(html, whole=whole), whole) if is_xml else html_errors(html, whole=whole)
    faults["duplicate_id"] = _repeated_ids(tree, mended=is_xml or any(faults[kind] for kind in _NESTING))
    faults["obsolete_element"] = len(tree.css(_OBSOLETE))
    faults["no_title"] = int(not page.title and not archived.truncated)
    faults["no_lang"] = int(not _has_language(tree, is_xml=is_xml))
    faults["no_alt"] = _images_without_alt(tree)
    faults.update(charset_faults(archived, page.html, tree, is_xml=is_xml))
    if faults["wrong_charset"]:  # Garbled text is then its symptom, and no second fault.
        del faults["bad_character"]
    else:
        prose = page.prose.removesuffix("\ufffd")  # A truncated body may end within a character.
        faults["mojibake"] = int(has_mojibake(f"{page.title}\n{prose}"))
    return +faults, whole


def _affordable(page: Page) -> str:
    """As much as can be parsed cheaply. Flattening, as the crawl does, would hide some errors and make others."""
    html = page.html
    # The checker takes scripts to be run, which changes only how a `noscript` is parsed.
    is_proven = page.is_parsed_whole and len(html) <= MAX_LENGTH and page.tree.css_first("noscript, template") is None
    end = len(html if is_proven else affordable_start(html[:MAX_LENGTH]))
    if end == len(html) and not page.archived.truncated:
        return html
    return html[: html.rfind(">", 0, end) + 1]


def _repeated_ids(tree: LexborHTMLParser, *, mended: bool) -> int:
    """The parser mends bad nesting by copying formatting elements, with their ids."""
    ids = [name for node in tree.css(f"[id]:not({FORMATTING})" if mended else "[id]") if (name := node.id)]
    return len(ids) - len(set(ids))


def _has_language(tree: LexborHTMLParser, *, is_xml: bool) -> bool:
    """`xml:lang` means nothing in a page that is served as HTML."""
    attributes = tree.root.attributes if tree.root else {}
    return any((attributes.get(name) or "").strip() for name in (("lang", "xml:lang") if is_xml else ("lang",)))


def _images_without_alt(tree: LexborHTMLParser) -> int:
    """`alt=""` marks a decoration. The standard lets a title or the caption of its figure stand in for `alt`."""
    captioned = {caption.parent.mem_id for caption in tree.css("figure > figcaption") if caption.parent}
    count = 0
    for image in tree.css(_WITHOUT_ALT):
        parent = image.parent
        holders = (parent, parent and parent.parent)  # A link or a `picture` may come between.
        in_figure = any(holder is not None and holder.mem_id in captioned for holder in holders)
        count += not (in_figure or (image.attributes.get("title") or "").strip())
    return count
