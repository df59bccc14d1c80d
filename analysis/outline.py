"""The parts of the report, and the chapters of each in their order.

A chapter is `templates/chapters/NN-NAME.html`. One that is not named here follows the chapter whose file comes before
its own. A chapter with nothing to show is left out, and so is a part without chapters.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from markupsafe import Markup

PARTS: Final = {
    "extent": ("sample", "use", "overview", "sites", "content", "copies", "links", "rankings", "groups", "strata"),
    "built": (
        "standards",
        "web",
        "technology",
        "markup",
        "quality",
        "accessibility",
        "anatomy",
        "visitor",
        "servers",
        "access",
    ),
    "says": ("language", "kinds", "place", "words"),
    "time": ("age", "change", "trends", "then"),
    "counted": ("coverage", "scripts", "ledger", "progress", "method"),
}

_FIGURE_HEADING: Final = re.compile(r'<figure[^>]* id="([^"]+)"[^>]*>\s*<h3[^>]*>([^<]*)')
_FOLD: Final = '<details class="folded"'


@dataclass(frozen=True)
class Chapter:
    name: str
    part: str
    body: Markup

    @property
    def figures(self) -> list[tuple[Markup, Markup]]:
        """Those that are not folded away."""
        return figures_in(self.body.partition(_FOLD)[0])


def figures_in(body: str) -> list[tuple[Markup, Markup]]:
    """The anchor and title of each, which `body` has already escaped."""
    return [(Markup(anchor), Markup(title)) for anchor, title in _FIGURE_HEADING.findall(body)]


def arranged(names: Sequence[str]) -> list[tuple[str, str]]:
    """The part and name of each chapter in reading order, given their names in the order of their files."""
    order = [(part, name) for part, listed in PARTS.items() for name in listed if name in names]
    place = -1
    for name in names:
        placed = [other for _, other in order]
        if name in placed:
            place = placed.index(name)
        else:
            order.insert(place + 1, (order[max(place, 0)][0], name))
            place += 1
    return order
