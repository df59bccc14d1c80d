"""How many URLs each visited one stands for. See docs/methods/estimates.md#coverage.

Each missing page counts by the inverse of its chance of a visit, given the visits to the pages that link to it. The sum
estimates how many pages are missing within one link of the walk. Its lower end, and never less than the missing pages
that were seen, is added to the census's pages to give the bound. Whatever may be a copy or a variant is not missing. A
page newer than the census is, so the bound is about the web on the day of the walk.
"""

import math
from collections.abc import Collection, Iterable

from netcensus.modes.walk.steps import Moves, Walk


def weights_of(walk: Walk, seeds: Collection[str], moves: Iterable[tuple[str, Moves]]) -> dict[str, float]:
    """The inverse of each URL's chance of a visit, given the visits to the pages that link to it.

    So the weights add up to the seeds and to what the visited pages link to, and to nothing deeper. To look further
    back would count a page once for each path to it that the walk does not know of.
    """
    start = min(1.0, walk.walkers / len(seeds))
    missed = {url: 1 - start * (url in seeds) for url in walk.visits}  # The chance of no visit.
    for url, onward in moves:
        for target in onward.keys() & missed.keys():
            missed[target] *= math.pow(1 - onward[target], len(walk.visits[url]))
    return {url: 1 / (1 - chance) for url, chance in missed.items()}
