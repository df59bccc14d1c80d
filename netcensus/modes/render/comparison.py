"""A page with and without scripts. The census's own reader reads both: the HTML as it came, and the DOM it became."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode
from xxhash import xxh3_64_hexdigest

from netcensus.content.reading import Reading, probably_text, read
from netcensus.content.text import text_digest
from netcensus.content.unseen.shells import is_shell
from netcensus.country.words import Phrases
from netcensus.model.entry import ACTION, BAIT
from netcensus.model.fetching import FetchResult
from netcensus.model.urls import host_of, is_web, resolve
from netcensus.modes.render.routes import page_url
from netcensus.modes.render.statement import links_to_statement

# Less than this is a menu or a notice, however little else the page has.
_FEWEST_WORDS: Final = 50
_FEWEST_LINKS: Final = 20
_FEWEST_IN_SHELL: Final = 3  # Words.

_DOUBTS: Final = {"action": ACTION, "bait": BAIT}
_FOLLOWED: Final = frozenset({"navigation", "view", *_DOUBTS})
_TEMPLATE_OR_RAW: Final = re.compile(
    r"<(script|style|noscript)(?=[\s>]).*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|<template(?=[\s>])[^<>]*>|</template>", re.S
)
_CONSENT: Final = re.compile(r"cookie|consent|gdpr|rgpd", re.IGNORECASE)
_NAMED_OVERLAYS: Final = ",".join(
    f"[id*={word} i],[class*={word} i]" for word in ("cookie", "consent", "gdpr", "rgpd", "cmp", "didomi", "onetrust")
)
_OVERLAYS: Final = f"body :is(dialog,[role$=dialog],[aria-modal],[style*=fixed],{_NAMED_OVERLAYS})"
_MOST_OVERLAYS: Final = 200


@dataclass
class View:
    """What one document holds, or a page with its frames."""

    words: Counter[str] = field(default_factory=Counter)
    links: dict[str, int] = field(default_factory=dict)  # Other pages, each with the doubt that its links cast.
    resources: set[str] = field(default_factory=set)
    redirects: set[str] = field(default_factory=set)
    digest: str = ""  # Of its text and the files of its own host that it shows. Routes may differ in those alone.
    banner_words: int = 0  # These two are among the others.
    banner_links: set[str] = field(default_factory=set)
    is_shell: bool = False
    nofollow: bool = False
    has_statement: bool = False

    def add_frame(self, frame: "View") -> None:
        self.words += frame.words
        self.links = frame.links | self.links
        self.resources |= frame.resources
        self.digest = xxh3_64_hexdigest((self.digest + frame.digest).encode())
        self.banner_words += frame.banner_words
        self.banner_links |= frame.banner_links
        self.has_statement |= frame.has_statement


def as_response(dom: str) -> FetchResult:
    """A DOM as its visitor sees it: with the content of its shadow roots, and without its `noscript`."""
    are_shadows: list[bool] = []

    def shown(found: re.Match[str]) -> str:
        tag = found[0]
        if tag.startswith("<template"):
            are_shadows.append("shadowrootmode" in tag)
            return "" if are_shadows[-1] else tag
        if tag == "</template>":
            return "" if are_shadows and are_shadows.pop() else tag
        return "" if found[1] == "noscript" else tag

    body = _TEMPLATE_OR_RAW.sub(shown, dom).encode(errors="replace")
    return FetchResult(
        0, status=200, headers={"content-type": ["text/html; charset=utf-8"]}, body=body, body_state="whole"
    )


def plain_view(url: str, result: FetchResult, statements: Phrases) -> View:
    if b"shadowrootmode" in result.body:  # Markup can declare a shadow root with no script.
        result = replace(result, body=re.sub(rb"<template\s[^<>]*shadowrootmode[^<>]*>", b"", result.body))
    return view_of(url, result, statements)


def view_of(url: str, result: FetchResult, statements: Phrases) -> View:
    reading = read(resolve(url, "#") or url, result)
    if not (page := reading.page) or not page.tree:
        return View()
    base = resolve(url, page.base or "#") or url
    base = base if is_web(base) else url
    view = View(Counter(reading.text.split()), _links(reading, base), nofollow=reading.nofollow)
    view.links.pop(page_url(url, url) or url, None)
    view.resources = {target for target, kind in reading.links if kind == "embed" and is_web(target)}
    view.redirects = {target for target, kind in reading.links if kind == "redirect"}
    files = (resolve(base, node.attributes.get("src") or "") for node in page.tree.css("[src]:not(script)"))
    own = sorted({file for file in files if file and is_web(file) and host_of(file) == host_of(url)})
    view.digest = xxh3_64_hexdigest(" ".join([text_digest(reading.text), *own]).encode())
    view.is_shell = is_shell(page, result.body)
    view.has_statement = links_to_statement(page.tree, base, statements)
    _count_banners(view, page.tree, base)
    return view


def needs_scripts(plain: View, rendered: View) -> bool:
    """Whether most of a page's text or links come from scripts. A notice about cookies is no part of either."""
    before, after = (view.words.total() - view.banner_words for view in (plain, rendered))
    own_links = rendered.links.keys() - rendered.banner_links
    new_links = len(own_links - plain.links.keys())
    if plain.is_shell:  # Its few words, such as "Loading", go when the content comes.
        new_words = (rendered.words - plain.words).total() - rendered.banner_words
        if (new_words >= _FEWEST_IN_SHELL and 2 * new_words > after) or 2 * new_links > len(own_links):
            return True
    # By number, or a script that adds a parameter to every link would seem to have written them.
    old_links = len(plain.links.keys() - plain.banner_links)
    return _is_most(before, after, _FEWEST_WORDS) or _is_most(old_links, len(own_links), _FEWEST_LINKS)


def _is_most(before: int, after: int, least: int) -> bool:
    return after - before >= least and after > 2 * before


def _links(reading: Reading, base: str) -> dict[str, int]:
    assert reading.page
    links = {
        target: reading.doubts.get(target, 0) & (ACTION | BAIT)
        for target, kind in reading.links
        if kind == "navigation" and is_web(target) and probably_text(target) is not False
    }
    for reference, role in dict.fromkeys(reading.page.references):
        if role in _FOLLOWED and "#" in reference and (url := page_url(base, reference)) and is_web(url) and "#" in url:
            links[url] = _DOUBTS.get(role, 0) if links.get(url, 1) else 0
    return links


def _count_banners(view: View, tree: LexborHTMLParser, base: str) -> None:
    """A banner lies over the page or beside all of it, speaks of consent, and holds none of the page's landmarks."""
    beside = [node for node in tree.css("body > *") if node.css_first("button,[role=button],[onclick]")]
    banners: set[int] = set()
    for node in [*beside[-_MOST_OVERLAYS:], *tree.css(_OVERLAYS)[:_MOST_OVERLAYS]]:
        if _is_within(node, banners) or node.css_first("main,article,nav,h1,[role=main]"):
            continue
        text, anchors = node.text(separator=" "), node.css("a[href]")
        # A footer's link to the policy on cookies does not make a banner of the application around it.
        if len(_CONSENT.findall(text)) > sum(len(_CONSENT.findall(anchor.text())) for anchor in anchors):
            banners.add(node.mem_id)
            view.banner_words += len(text.split())
            view.banner_links.update(filter(None, (page_url(base, a.attributes.get("href") or "") for a in anchors)))


def _is_within(node: LexborNode | None, ancestors: set[int]) -> bool:
    while node is not None and node.mem_id not in ancestors:
        node = node.parent
    return node is not None
