"""The manual's pages, read as a Markdown renderer reads them."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
GUIDE = ROOT / "docs/guide/census.md"
each_page = {"argnames": "page", "argvalues": PAGES, "ids": lambda page: str(page.relative_to(ROOT))}


def tokens(page):
    for token in MarkdownIt().enable("table").parse(page.read_text("utf-8")):
        yield token
        yield from token.children or ()


def links(page):
    return [target for token in tokens(page) if (target := token.attrGet("href") or token.attrGet("src"))]


def anchors(page):
    """As GitHub makes them. A heading that repeats gets -1, -2 and so on."""
    found = []
    for token, inline in pairwise(tokens(page)):
        if token.type == "heading_open":
            text = "".join(child.content for child in inline.children)
            found.append(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{count}" if count else name for name in found for count in range(found.count(name))}


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def commands(page, *, inline):
    """The words after `netcensus` in each line of the shell blocks, and if so wished in each span of code."""
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    if inline:
        lines += [token.content for token in tokens(page) if token.type == "code_inline"]
    found = (re.search(r"(?:^|\s)netcensus (.+)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]
