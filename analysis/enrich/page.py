"""An archived page as the analyses see it. What several of them need is worked out once, on first use."""

import re
from functools import cached_property
from typing import Final

from selectolax.lexbor import LexborHTMLParser

from netcensus.content.parsing import parse_checked
from netcensus.model.urls import host_of
from netcensus.storage.archive.reader import ArchivedPage

from .languages import Guess, guesses

MAX_TEXT: Final = 250_000  # Characters of a page's text that are analysed.

_UNSEEN: Final = ":is(script,style,template,iframe,noframes,noembed,noscript,svg)"
_CODE: Final = ":is(code,pre,kbd,samp,tt,var,textarea)"
_BLOCKS: Final = (
    ":is(address,article,aside,blockquote,br,button,caption,center,dd,details,div,dl,dt,fieldset,figcaption,figure,"
    "footer,form,h1,h2,h3,h4,h5,h6,header,hr,label,legend,li,main,nav,ol,option,p,pre,section,summary,table,td,th,ul)"
)
_BREAK: Final = "\N{PARAGRAPH SEPARATOR}"
# Accents are among such signs, and to normalise a run of them takes the square of its length.
_ENDLESS_SIGNS: Final = re.compile(r"([^\w\s]{200})[^\w\s]+")
# Few texts have so long a run of bytes that are no space, letter or digit in ASCII, and only they can match that.
_RUNS: Final = bytes(not (bytes([byte]).isalnum() or bytes([byte]).isspace()) for byte in range(256))
_LONG_RUN: Final = b"\1" * 200


class Page:
    def __init__(self, archived: ArchivedPage) -> None:
        self.archived = archived  # Its headers, bytes, charset and chance of being archived.
        self.url = archived.url
        self.host = host_of(archived.url)

    @cached_property
    def html(self) -> str:
        return self.archived.text

    @property
    def tree(self) -> LexborHTMLParser:
        """All analyses share it, so none may change it."""
        return self._parsed[0]

    @property
    def is_parsed_whole(self) -> bool:
        """False where the tree is of a page that had to be flattened or cut."""
        return self._parsed[1]

    @cached_property
    def title(self) -> str:
        node = self.tree.css_first("title:not(svg *, math *)")
        return "" if node is None else _ENDLESS_SIGNS.sub(r"\1", " ".join(node.text().split()))

    @property
    def text(self) -> str:
        """What a visitor sees, a line for each block."""
        return self._texts[0]

    @property
    def prose(self) -> str:
        """The text without what is marked up as code."""
        return self._texts[1]

    @cached_property
    def language(self) -> str | None:
        """The ISO 639 code of the language of its prose, or None where there is too little to tell."""
        return self.languages[0].language if self.languages else None

    @cached_property
    def languages(self) -> list[Guess]:
        """Those of its prose, each with its share, the largest first."""
        return guesses(self.prose)

    @cached_property
    def _parsed(self) -> tuple[LexborHTMLParser, bool]:
        return parse_checked(self.html)

    @cached_property
    def _texts(self) -> tuple[str, str]:
        if self.tree.body is None:
            return "", ""
        body = self.tree.body.clone()  # A whole tree cannot be cloned if its doctype has only a system identifier.
        for node in body.css(_UNSEEN):
            node.decompose(recursive=False)
        for node in body.css(_BLOCKS):
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
        text = _lines(body.text())
        code = body.css(_CODE)
        for node in code:
            node.insert_before(" ")
            node.decompose(recursive=False)
        return text, _lines(body.text()) if code else text


def _lines(text: str) -> str:
    blocks = filter(None, map(str.strip, text.split(_BREAK)))
    lines = "\n".join(map(" ".join, map(str.split, blocks)))[:MAX_TEXT]
    return _ENDLESS_SIGNS.sub(r"\1", lines) if _LONG_RUN in lines.encode(errors="replace").translate(_RUNS) else lines
