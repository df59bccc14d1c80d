"""A generated web for the sample census, as a table of domains. It is made to be hard to sample.

Sizes are skewed, a third of the domains are dead, the pages of a domain are alike, and large domains differ from
small ones. The earlier census lacks some domains and is wrong about others.
"""

from typing import NamedTuple

import numpy as np

DEAD = 0.35
UNKNOWN_EARLIER = 0.15
REBUILT = 0.05  # Their earlier size says nothing of today's: they have died, come alive or changed hands.
LARGEST = 250_000  # The crawl's own cap on a host.
COLUMNS = ("resources", "sites", "pages", "bytes", "images", "with_forms")
SKEWS = {
    "Skewed": lambda random, count: random.lognormal(3, 1.5, count),
    "Very skewed": lambda random, count: random.lognormal(3, 2.2, count),
    "Extreme": lambda random, count: 4 * (1 + random.pareto(0.8, count)),
}


class Web(NamedTuple):
    names: list[str]
    earlier: dict[str, int]
    values: np.ndarray  # A row a domain, with COLUMNS.


def generate(seed, domains, skew):
    random = np.random.default_rng(seed)

    def sizes():
        return np.ceil(SKEWS[skew](random, domains)).clip(max=LARGEST).astype(int) * (random.random(domains) > DEAD)

    resources = sizes()
    drifted = np.ceil(resources * random.lognormal(0, 0.5, domains)).clip(max=LARGEST).astype(int)
    before = np.where(random.random(domains) < REBUILT, sizes(), drifted)
    known = random.random(domains) > UNKNOWN_EARLIER

    bulk = np.log10(resources + 1)
    sites = (resources > 0) * np.minimum(resources, 1 + random.poisson(0.1 * bulk**2))
    pages = random.binomial(resources, random.beta(2, 1 + bulk / 2))
    images = random.binomial(resources - pages, random.beta(3, 1, domains))
    volume = np.round(resources * random.lognormal(10, 0.7, domains))
    with_forms = random.binomial(pages, random.beta(0.2 + 0.15 * bulk, 0.6))  # A template has a form, or has none.

    names = [f"d{number}.pt" for number in range(domains)]
    earlier = {name: int(size) for name, size, seen in zip(names, before, known, strict=True) if seen}
    return Web(names, earlier, np.column_stack([resources, sites, pages, volume, images, with_forms]).astype(float))
