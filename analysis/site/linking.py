"""Link the sites that a page of the report names to their profiles."""

import html
import re
from collections.abc import Callable
from typing import Final

from .database import SiteDatabase
from .finding import host_name

# The report isolates every name from the web in `bdi`. What is a link already, or a figure's start, is matched too.
_PIECE: Final = re.compile(
    r'<a\s.*?</a>|<figure[^>]* id="(?P<figure>[^"]*)"|<bdi>(?P<name>[^<\s]+\.[^<]+)</bdi>', re.DOTALL
)
# Sentences are plain text, so what looks like a name in one is isolated here. A folder of a path is none.
_SENTENCE: Final = re.compile(r'(?<=<p class="sentence">)[^<]+')
_NAME: Final = re.compile(r"(?<![\w.@-])(?<![^/]/)(?:[\w-]+\.)+[\w-]*[^\W\d_]")


def with_links(page: str, database: SiteDatabase, link: Callable[[str, str], str]) -> str:
    """A URL leads to its site. A name of both a site and a domain leads to the domain in a figure of domains."""
    page = _SENTENCE.sub(lambda sentence: _NAME.sub(r"<bdi>\g<0></bdi>", sentence[0]), page)
    hosts = {found["name"]: host_name(html.unescape(found["name"])) for found in _PIECE.finditer(page) if found["name"]}
    known = {(row["kind"], row["name"]) for row in database.ask("known_names", names=list(hosts.values()))}
    kinds = ("site", "domain")

    def linked(found: re.Match[str]) -> str:
        nonlocal kinds
        if found["figure"]:
            kinds = ("domain", "site") if "domain" in found["figure"] else ("site", "domain")
        host = hosts.get(found["name"], "")
        kind = next((kind for kind in kinds if (kind, host) in known), None)
        return f'<a href="{link(kind, host)}">{found[0]}</a>' if kind else found[0]

    return _PIECE.sub(linked, page)
