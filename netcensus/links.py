"""A page's references as one compressed value. They become rows only in snapshots and exports."""

import zlib
from collections.abc import Iterable
from typing import Final, Literal

LinkKind = Literal["navigation", "embed", "redirect"]
Link = tuple[str, LinkKind]

_KINDS: Final[dict[str, LinkKind]] = {"n": "navigation", "e": "embed", "r": "redirect"}


def pack(links: Iterable[Link]) -> bytes | None:
    """A line for each link: the initial of its kind, then its target. A serialised URL has no line break."""
    text = "\n".join([kind[0] + target for target, kind in links])
    return zlib.compress(text.encode(), 1) if text else None


def unpack(packed: bytes | None) -> list[Link]:
    return [(line[1:], _KINDS[line[0]]) for line in zlib.decompress(packed).decode().split("\n")] if packed else []
