"""The sample: pages in a random order, so that any beginning of it is a random sample too."""

import hashlib
import heapq
import json
from collections.abc import Iterable
from typing import Final, NamedTuple

from netcensus.model.entry import Entry
from netcensus.model.urls import host_of
from netcensus.storage.store.base import Batch
from netcensus.storage.workspace import Census

_NOTE: Final = "draw"


class Drawn(NamedTuple):
    url: str
    is_home: bool
    population: int

    @property
    def entry(self) -> Entry:
        return Entry(self.url, host_of(self.url), depth=int(not self.is_home))


def draw(urls: Iterable[str], size: int, seed: int) -> list[str]:
    """It does not depend on the order of `urls`, and a larger sample begins with the smaller one."""
    return heapq.nsmallest(size, urls, key=lambda url: hashlib.blake2b(f"{seed} {url}".encode()).digest())


def keep(census: Census, sample: list[Drawn]) -> None:
    census.store.write(Batch(notes={(_NOTE, _NOTE): json.dumps(sample).encode()}))


def kept(census: Census) -> list[Drawn]:
    return [Drawn(*each) for each in json.loads(census.store.notes(_NOTE, [_NOTE]).get(_NOTE, b"[]"))]
