"""Write a generated snapshot. Scale 1 is the size of 2001: 18 million URLs, 7 million resources, 100 million links.

python -m benchmarks.large_snapshot OUT [--scale S] [--seed N]

The web is described in large_snapshot.sql. A column that it does not fill is null.
"""

import argparse
import hashlib
import json
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from netcensus.snapshot.columnar import arrow_schema
from netcensus.tables import TABLES

URLS = 18_000_000
HOSTS = 90_000
DEAD_SHARE = 0.12
MAX_PER_HOST = 250_000
STARTED_AT = 1_780_272_000
NOTE = "This snapshot was generated for a benchmark. Its sites are invented, and the figures are not Portugal's."
NOTE_PT = "Dados gerados para um ensaio. Os sítios são inventados, e os números não são de Portugal."


def host_sizes(scale):
    """URLs of each host, by Zipf's law: a few have a hundred thousand, and most a few dozen."""
    hosts = max(20, round(HOSTS * scale))
    live = round(hosts * (1 - DEAD_SHARE))
    weights = (np.arange(live) + 16.0) ** -1.15
    sizes = np.ceil(weights / weights.sum() * URLS * scale).clip(1, MAX_PER_HOST).astype(int)
    return pa.table({"site": np.arange(hosts), "urls": np.pad(sizes, (0, hosts - live), constant_values=1)}), live


def write_table(database, table, path):
    filled = database.table(f"generated_{table}").columns
    empty = database.from_arrow(arrow_schema(table).empty_table())
    columns = ", ".join(
        f'CAST({f"g.{name}" if name in filled else "NULL"} AS {kind}) AS "{name}"'
        for name, kind in zip(empty.columns, empty.types, strict=True)
    )
    rows = database.sql(f"SELECT {columns} FROM generated_{table} g")
    rows.write_parquet(str(path), compression="zstd", row_group_size=245_760)
    print(f"{table}: {database.read_parquet(str(path)).count('*').fetchall()[0][0]:,} rows", flush=True)


def describe(database, out, hosts):
    resources = database.read_parquet(str(out / "resources.parquet"))
    counts = defaultdict(dict)
    for stratum, outcome, count in resources.aggregate("stratum, outcome, count(*)").order("ALL").fetchall():
        counts[stratum][outcome] = count
    contents = hashlib.sha256()
    for table in TABLES:
        with (out / f"{table}.parquet").open("rb") as file:
            contents.update(hashlib.file_digest(file, "sha256").digest())
    return {
        "name": "generated",
        "version": version("netcensus"),
        "started_at": STARTED_AT,
        "finished_at": resources.aggregate("epoch(max(settled_at))").fetchall()[0][0],
        "settings": {
            "CENSUS_NOTE": NOTE,
            "CENSUS_NOTE_PT": NOTE_PT,
            "CENSUS_SCOPE": "pt",
            "CENSUS_BODIES": "text",
            "CENSUS_DELAY": 2.0,
            "CENSUS_MAX_PER_HOST": MAX_PER_HOST,
        },
        "seeds": {"read": hosts, "in_scope": hosts, "out_of_scope": 0, "invalid": 0},
        "counts": counts,
        "columns": {table: {column.name: column.type for column in columns} for table, columns in TABLES.items()},
        "hash": contents.hexdigest(),
    }


def generate(out, scale=1.0, seed=1):
    out.mkdir(parents=True, exist_ok=True)
    (out / "census.json").unlink(missing_ok=True)  # Written last, so that an interrupted snapshot does not open.
    sizes, live = host_sizes(scale)
    with (
        tempfile.TemporaryDirectory() as scratch,
        duckdb.connect(config={"memory_limit": "3GB", "temp_directory": scratch}) as database,
    ):
        database.register("sizes", sizes)
        for name, value in {"seed": seed, "live_hosts": live, "started_at": STARTED_AT}.items():
            database.execute(f"CREATE MACRO {name}() AS {value:d}")
        database.execute(Path(__file__).with_suffix(".sql").read_text("utf-8"))
        for table in TABLES:
            write_table(database, table, out / f"{table}.parquet")
        manifest = describe(database, out, len(sizes))
    (out / "census.json").write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")
    return out


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--seed", type=int, default=1)
    generate(**vars(parser.parse_args()))
