"""Links between the reports and the comparisons of a workspace, wherever they were written, and in whatever order.

Each page has an empty `<p id="related">` that names its censuses. The workspace lists the folders that it has written,
and after each new one fills that paragraph in all of them from what they hold now.
"""

import json
import os
import re
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from netcensus.files.drafts import replacing

from .language import Language

_FILE: Final = "published.json"
_RELATED: Final = re.compile(
    r'(?P<tag><p id="related" data-lang="(?P<lang>en|pt)" data-census="(?P<census>[^"]*)"'
    r' data-earlier="(?P<earlier>[^"]*)">).*?(?=</p>)'
)


class _Page(NamedTuple):
    folder: Path
    lang: str
    census: str
    earlier: str  # Empty for a report.


def relink(workspace: Path, written: Path) -> None:
    """A page or a list that cannot be written stays as it is."""
    folders = {str(written.resolve())}
    with suppress(OSError, ValueError, TypeError):
        folders.update(map(str, json.loads((workspace / _FILE).read_bytes())))
    pages = [page for folder in sorted(folders) if (page := _read(Path(folder)))]
    with suppress(OSError), replacing(workspace / _FILE) as file:
        file.write(json.dumps([str(page.folder) for page in pages], indent=2).encode())
    for page in pages:
        with suppress(OSError):
            _fill(page.folder / "index.html", _links(page, pages))


def _read(folder: Path) -> _Page | None:
    with suppress(OSError, ValueError):
        if found := _RELATED.search((folder / "index.html").read_bytes().decode()):
            return _Page(folder, found["lang"], unescape(found["census"]), unescape(found["earlier"]))
    return None


def _links(page: _Page, pages: list[_Page]) -> str:
    """Of several copies of a page, it takes one in the same language, and then the nearest."""

    def way(other: _Page) -> Path:
        return Path(os.path.relpath(other.folder / "index.html", page.folder))

    chosen: dict[tuple[str, str], _Page] = {}
    for other in sorted(pages, key=lambda other: (other.lang != page.lang, len(way(other).parts))):
        report, comparison = (other, page) if page.earlier else (page, other)
        if not report.earlier and comparison.earlier and report.census in (comparison.census, comparison.earlier):
            chosen.setdefault((other.census, other.earlier), other)
    language = Language(page.lang)
    return " ".join(
        Markup('<a href="{}">{}</a>').format(
            quote(os.fsencode(way(other))),
            language.text(f"changes.related.{'comparison' if other.earlier else 'report'}", **other._asdict()),
        )
        for _, other in sorted(chosen.items())
    )


def _fill(index: Path, links: str) -> None:
    before = index.read_bytes().decode()
    if (after := _RELATED.sub(lambda found: found["tag"] + links, before, count=1)) != before:
        with replacing(index) as file:
            file.write(after.encode())
