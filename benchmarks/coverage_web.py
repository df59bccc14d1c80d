"""A generated web that is hard for capture and recapture, written as the snapshot that its census would leave.

Each domain has a hidden popularity. Its size tells of that only in part, and most lists favour it. Lists also hold
dead names, know a domain by different host names, and copy one another. Links lead to some domains that no list has.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.special import expit

from netcensus.snapshot import arrow_schema
from netcensus.tables import TABLES

DEAD_SHARE = 0.25
LARGEST_SITE = 500  # Resources. It keeps a trial quick, and hides the popularity of the largest sites.
SIZE_TELLS = 0.8  # The correlation of popularity with the logarithm of size.


@dataclass(frozen=True)
class Source:
    odds: float  # The log odds that it lists a domain of middling popularity.
    lean: float = 0  # What one standard deviation of popularity adds to them.
    copies: str | None = None
    copied_share: float = 0


@dataclass(frozen=True)
class Design:
    sources: dict[str, Source] = field(default_factory=dict)
    skew: float = 1.2  # The standard deviation of the logarithm of size.
    size_tells: float = SIZE_TELLS
    domains: int = 4000


def write_census(folder: Path, design: Design, seed: int, **facts: object) -> int:
    """Returns the true number of live domains."""
    rng = np.random.default_rng(seed)
    count = design.domains
    popularity = rng.normal(size=count)
    bulk = design.size_tells * popularity + np.sqrt(1 - design.size_tells**2) * rng.normal(size=count)
    sizes = np.clip(np.exp(1.5 + design.skew * bulk), 1, LARGEST_SITE).astype(int)
    live = rng.random(count) > 2 * DEAD_SHARE * expit(-popularity)
    listed: dict[str, np.ndarray] = {}
    for name, source in design.sources.items():
        listed[name] = rng.random(count) < expit(source.odds + source.lean * popularity)
        if source.copies:
            listed[name] |= listed[source.copies] & (rng.random(count) < source.copied_share)
    linked = rng.random(count) < expit(-2 + 1.5 * popularity)

    hosts: dict[str, dict] = {}
    resources: dict[str, int] = {}
    prefixes = rng.choice(["", "www.", "loja."], size=(count, len(listed)), p=[0.3, 0.6, 0.1])
    for number in np.flatnonzero(np.any([linked, *listed.values()], axis=0)):
        domain = f"d{number}.pt"
        names = [(prefixes[number, place] + domain, name) for place, name in enumerate(listed) if listed[name][number]]
        for host, name in names or [(domain, None)]:
            row = hosts.setdefault(host, {"host": host, "domain": domain, "sources": ["link"], "lists": None})
            if name:
                row.update(sources=["names"], lists=[*(row["lists"] or ()), f"names:{name}"])
            resources[host] = 0
        resources[host] = sizes[number] * live[number]  # Its other names redirect to this one, or are dead too.

    held = np.array(list(resources.values()))
    rows = np.repeat(np.arange(len(held)), np.maximum(held, 1))
    columns = {
        "host": pa.array(list(resources)).take(rows),
        "outcome": pa.array(np.where(held > 0, "ok", "network_error")).take(rows),
        "stratum": pa.repeat("surface", len(rows)),
    }
    tables = {
        "resources": pa.table(columns),
        "hosts": pa.Table.from_pylist(list(hosts.values()), arrow_schema("hosts")),
    }
    for table in TABLES:
        pq.write_table(tables.get(table, arrow_schema(table).empty_table()), folder / f"{table}.parquet")
    (folder / "census.json").write_text(json.dumps({"finished_at": 1, **facts}))
    return int(live.sum())
