"""Derived tables that SciPy computes, because their definitions in `views/` pass over every link at every step.

A reader's query file uses the SQL, and the tests hold the two to the same rows.
"""

from collections.abc import Callable
from typing import Final

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import breadth_first_order

DAMPING: Final = 0.85
STEPS: Final = 150  # The error is then under 0.85¹⁵⁰, or 3 in 10¹¹.
LINKS_AT_ONCE: Final = 8_000_000


def reached_pages(database: DuckDBPyConnection) -> None:
    """No path leaves its site's own names, so sites are taken in batches that fit in memory."""
    [(links,)] = database.sql("SELECT count(*) FROM link_steps WHERE internal AND to_page").fetchall()
    batches = links // LINKS_AT_ONCE + 1
    database.execute("CREATE OR REPLACE TABLE reached_pages (page UBIGINT)")
    for batch in range(batches):
        chosen = f"site IN (SELECT hash(host) FROM site_names WHERE hash(name) % {batches} = {batch})"
        homes = database.sql(f"SELECT page FROM link_roots WHERE {chosen}").fetchnumpy()["page"]
        edges = database.sql(
            f"SELECT source, target FROM link_steps WHERE internal AND from_page AND to_page AND {chosen}"
        ).fetchnumpy()
        # One more node, which leads to every home page, lets a single search cover all the sites.
        numbers, pages = pd.factorize(np.concatenate([edges["source"], edges["target"], homes]))
        count, start = len(edges["source"]), len(pages)
        sources = np.concatenate([numbers[:count], np.full(len(homes), start)])
        graph = coo_array((np.ones(len(sources)), (sources, numbers[count:])), shape=(start + 1, start + 1))
        graph.has_canonical_format = True  # Repeated links do no harm, and merging them takes a sort.
        reached = breadth_first_order(graph.tocsr(), start, return_predecessors=False)[1:]
        database.from_df(pd.DataFrame({"page": pages[reached]})).insert_into("reached_pages")


def site_ranks(database: DuckDBPyConnection) -> None:
    """Sites are numbered in a fixed order, so that the sums, and their last digits, are the same on every run."""
    sites = database.sql("SELECT hash(host) AS site FROM sites ORDER BY site").fetchnumpy()["site"]
    pairs = database.sql("SELECT site, target_site FROM site_pairs ORDER BY ALL").fetchnumpy()
    sources, targets = np.searchsorted(sites, pairs["site"]), np.searchsorted(sites, pairs["target_site"])
    count = len(sites)
    ranks = np.ones(count) / count
    if count:
        shares = 1 / np.bincount(sources, minlength=count)[sources]
        moves = csr_array((shares, (targets, sources)), shape=(count, count))
        for _ in range(STEPS):
            followed = DAMPING * (moves @ ranks)
            ranks = followed + (1 - followed.sum()) / count
    ranked = database.from_df(pd.DataFrame({"site": sites, "pagerank": ranks}))
    ranked.project("site, round(pagerank, 10) AS pagerank").create("site_ranks")


COMPUTED: Final[dict[str, Callable[[DuckDBPyConnection], None]]] = {
    "reached_pages": reached_pages,
    "site_ranks": site_ranks,
}
