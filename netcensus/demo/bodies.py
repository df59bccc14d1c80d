"""Make a resource's bytes from its seed, at exactly the size that the model gives it."""

import random
from collections.abc import Iterable, Iterator
from typing import Final

from netcensus.demo import words
from netcensus.demo.model import Link, Page, Resource, Site, Tag

CHUNK: Final = 64 * 1024

_LINK_MARKUP: Final[dict[Tag, str]] = {
    "a": '<a href="{}">Ver mais</a>\n',
    "img": '<img src="{}" alt="">\n',
    "script": '<script src="{}"></script>\n',
    "stylesheet": '<link rel="stylesheet" href="{}">\n',
    "iframe": '<iframe src="{}"></iframe>\n',
    "css_url": ".fundo {{ background: url({}) }}\n",
}
_MOST_PER_LINK: Final = max(map(len, _LINK_MARKUP.values()))
_MOST_PER_PAGE: Final = 800


def room_for_markup(links: Iterable[Link]) -> int:
    """Bytes that are enough for all of a page or style sheet but its prose."""
    return _MOST_PER_PAGE + sum(len(link.target) + _MOST_PER_LINK for link in links)


def chunks(resource: Resource, origin: str) -> Iterator[bytes]:
    """The body in pieces, so that a large file is never whole in memory."""
    if resource.fixed_body is not None:
        yield resource.fixed_body
    elif resource.page is not None:
        yield _html(resource, resource.page, origin)
    elif resource.mime == "text/css":
        yield _filled(resource, _references(resource, origin) + "/* ", " */\n", "utf-8")
    else:
        line = f"generated file {resource.content:x}\n".encode()
        block = line * (min(CHUNK, resource.size) // len(line) + 1)
        for start in range(0, resource.size, len(block)):
            yield block[: resource.size - start]


def robots_txt(site: Site) -> bytes | None:
    if not site.disallowed and not site.sitemap:
        return None
    lines = ["User-agent: *", *(f"Disallow: {prefix}" for prefix in site.disallowed or ("",))]
    if site.sitemap:
        lines.append(f"Sitemap: {site.origin}/sitemap.xml")
    return "\n".join([*lines, ""]).encode()


def sitemap_xml(site: Site) -> bytes | None:
    if not site.sitemap:
        return None
    entries = "".join(f"<url><loc>{url}</loc></url>\n" for url in site.sitemap)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{entries}</urlset>\n'
    ).encode()


def _html(resource: Resource, page: Page, origin: str) -> bytes:
    metas = {"author": page.author, "description": page.description, "generator": page.generator}
    opening = [
        page.doctype or "",
        f'<html lang="pt"><head><meta charset="{page.charset}">',
        f"<title>{page.title}</title>" if page.title else "",
        *(f'<meta name="{name}" content="{value}">' for name, value in metas.items() if value),
        "</head><body>\n",
        _references(resource, origin),
        '<form action="/pesquisa"><input name="q"></form>' if page.form else "",
        "<table><tr><td>Horário</td><td>9h às 17h</td></tr></table>" if page.table else "",
        '<applet width="200" height="40"></applet>' if page.applet else "",
        "<p>",
    ]
    return _filled(resource, "".join(opening), "</p></body></html>\n", page.charset)


def _references(resource: Resource, origin: str) -> str:
    # Links within a site are written without its name, which gives a mirror the same bytes as its original.
    home = f"{origin}/"
    return "".join(
        _LINK_MARKUP[link.tag].format(link.target[len(origin) :] if link.target.startswith(home) else link.target)
        for link in resource.links
    )


def _filled(resource: Resource, opening: str, closing: str, charset: str) -> bytes:
    before, after = opening.encode(charset), closing.encode(charset)
    room = resource.size - len(before) - len(after)
    sentences = words.sentences(random.Random(resource.content), room // words.SHORTEST_SENTENCE + 1)
    whole_words = " ".join(sentences).encode(charset)[:room].rpartition(b" ")[0]
    return before + whole_words.ljust(room) + after
