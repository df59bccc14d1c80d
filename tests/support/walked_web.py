"""Generated webs as graphs in memory, each with a census that lacks some of it, and the product's own walk of them.

Sizes of sites have a heavy tail. A site is a chain, a list, a tree or a mesh. A census is capped for each site, or
lacks pages at random, as if they were new. Then it holds deep pages and lacks shallow ones, which misleads a walk.
"""

import random
from dataclasses import dataclass, field
from functools import cache

import duckdb
import pyarrow as pa

from netcensus.analysis import sql
from netcensus.modes.walk.steps import Walk, moves_from, starts_of
from netcensus.modes.walk.weights import weights_of
from netcensus.snapshot.columnar import arrow_schema

SIZES = {
    "Pareto 1.1": lambda chance: 4 * chance.paretovariate(1.1),
    "log-normal 2.5": lambda chance: chance.lognormvariate(1, 2.5),
}
# The page from which each of the others hangs.
SHAPES = {"chain": lambda n: n - 1, "list": lambda n: 0, "tree": lambda n: (n - 1) // 8, "mesh": lambda n: n // 2}
LARGEST_SITE = 20_000


@dataclass
class Web:
    seeds: list[str] = field(default_factory=list)
    links: dict[str, list[str]] = field(default_factory=dict)
    held: set[str] = field(default_factory=set)  # By its census.

    @property
    def coverage(self):
        return len(self.held) / len(self.links)

    def moves(self, url):
        return moves_from((target, "navigation") for target in self.links[url])

    def walk(self, restarts, random_seed=0):
        walk, moves = Walk(starts_of(self.seeds, restarts, random_seed), random_seed), cache(self.moves)
        while walk.waiting:
            for url in list(walk.waiting):
                walk.arrive(url, moves(url))
        return walk

    def bound(self, walk):
        weights = weights_of(walk, set(self.seeds), ((url, self.moves(url)) for url in walk.visits))
        walked = [{"url": url, "weight": weight} for url, weight in weights.items()]
        return coverage_rows(walked, [{"url": url} for url in self.held])[0]["high"]


def generate(seed, sizes, sites=60):
    chance, web = random.Random(seed), Web()
    shapes = chance.choice([list(SHAPES), list(SHAPES), ["chain", "tree"], ["list"], ["mesh"]])
    cap, kept = chance.choice([(30, 1), (200, 1), (LARGEST_SITE, 0.5), (LARGEST_SITE, 0.9)])
    web.seeds = [f"http://s{number}.pt/0" for number in range(sites)]
    for number in range(sites):
        size, shape = min(LARGEST_SITE, 1 + int(SIZES[sizes](chance))), chance.choice(shapes)
        pages = [f"http://s{number}.pt/{n}" for n in range(size)]
        for n, page in enumerate(pages):
            web.links[page] = chance.choices(pages, k=12) if shape == "mesh" else pages[: chance.choice((0, 1))]
            if chance.random() < 0.05:
                web.links[page].append(chance.choice(web.seeds))
            if n:
                web.links[pages[SHAPES[shape](n)]].append(page)
        web.held.update(page for page in pages[:cap] if chance.random() < kept)
    return web


def coverage_rows(walked, census):
    """The metric `walk_coverage`, from rows of `walk_pages` and of a census whose resources are all unique pages."""
    resources = pa.schema([(name, pa.string()) for name in ("url", "outcome", "title", "digest", "text_digest")])
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("walk_pages", pa.Table.from_pylist(walked, arrow_schema("walk_pages")))
        database.register("discovered", pa.Table.from_pylist([{"outcome": "ok"} | row for row in census], resources))
        for macro in sql.views_behind(["place_of"]):
            database.execute(sql.definitions()[macro])
        for view in ("found", "page_facts"):
            database.execute(f"CREATE VIEW {view} AS SELECT *, true AS is_page FROM discovered WHERE outcome = 'ok'")
        return database.sql(sql.query("walk_coverage")).to_arrow_table().to_pylist()
