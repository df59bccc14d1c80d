"""The address of a page, with its route if it has one after `#/` or `#!`.

`/#/loja` and `/#!loja` are pages. `/#top` is the page `/`, and `/#/loja?id=precos` and `/#/loja#precos` are `/#/loja`.
"""

import re
from typing import Final

from ada_url import join_url

from netcensus.model.urls import MAX_URL_LENGTH, resolve

# docsify names a heading so. A number is more likely a record's.
_HEADING: Final = re.compile(r"id=(?!\d+$).*")


def page_url(base: str, reference: str) -> str | None:
    if (url := resolve(base, reference)) is None:
        return None
    fragment = join_url(base, reference).partition("#")[2].partition("#")[0] if "#" in reference else ""
    if fragment.startswith(("/", "!")):
        path, _, query = fragment.partition("?")
        query = "&".join(pair for pair in query.split("&") if not _HEADING.fullmatch(pair))
        if query or path.strip("/!"):
            url += f"#{path}{'?' * bool(query)}{query}"
    return url if len(url) <= MAX_URL_LENGTH else None


def without_route(url: str) -> str:
    """What the server is asked for."""
    return url.partition("#")[0]


def is_same_page(one: str, other: str) -> bool:
    """Scripts often add a query to the address as they start."""
    return [part.partition("?")[0] for part in one.split("#")] == [part.partition("?")[0] for part in other.split("#")]
