"""What reads a large census: `requests`, and the snapshot and exports, on generated rows.

python -m benchmarks.national_reading requests [--rows N] [--store sqlite|mongo]
python -m benchmarks.national_reading export [--rows N] [--links N]
"""

import argparse
import json
import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import bson

from benchmarks import mongo_store
from benchmarks.national_census import RoomyMongoServer
from benchmarks.national_fill import in_bulk, insert_raw
from netcensus.storage.store import sqlite_requests
from netcensus.storage.store.mongo_schema import transaction_id
from netcensus.storage.workspace import Workspace
from netcensus.tables import TRANSACTIONS

RATE, BUSY_HOSTS, URLS_A_HOST, ADDRESSES = 400, 4000, 40, 50_000
TARGETS = {
    "a small host": ["www.site77.pt", "--exact"],
    "a small domain": ["site77.pt"],
    "the largest site": ["large.pt"],
    "an address": ["10.0.0.77"],
    "a network": ["10.0.1.0/24"],
}
# One request in eighty is to the largest site. The others go round some thousands of hosts, which then give way.
LOG = f"""
    WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :rows),
    sites AS (SELECT n, n / {BUSY_HOSTS * URLS_A_HOST} * {BUSY_HOSTS} + n * 7919 % {BUSY_HOSTS} AS site FROM numbers),
    hosts AS (SELECT n, site % {ADDRESSES} AS at, iif(n % 80, 'www.site' || site || '.pt', 'www.large.pt') AS host
              FROM sites)
    SELECT 'https://' || host || '/articles/a-title-of-the-usual-length-' || n, host, 'GET', 200, NULL,
           '10.0.' || (at / 256) || '.' || (at % 256), 1.7e9 + n / {RATE}.0, 0.2, 30000 FROM hosts"""
PAGES = 10_000  # Written as a crawl writes them, and then copied under other hosts.
SNAPSHOT = """
import sys
from pathlib import Path
from netcensus.snapshot import parquet
from netcensus.storage.workspace import Workspace
with Workspace(Path(sys.argv[1])) as workspace:
    parquet.take(workspace.census().store, Path(sys.argv[2]))"""


def timed(name, *arguments, **environment):
    """Run Python, and return what it printed."""
    began = time.monotonic()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds, cpu = time.monotonic() - began, used.ru_utime + used.ru_stime
    print(f"  {name:18} {seconds:6.1f} s, CPU {cpu:6.1f} s, {used.ru_maxrss / 1024:4.0f} MB", flush=True)
    return output


def apart(function, *arguments):
    """In a process of its own, since a command's peak of memory starts from its parent's."""
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0


def ask(folder, **backends):
    command = ("-m", "netcensus", "requests", "--json", "--workspace", folder)
    counts = [json.loads(timed(name, *command, *target, **backends))["count"] for name, target in TARGETS.items()]
    print(f"  Requests found: {counts}")
    return counts


def fill_log(path, rows):
    with in_bulk(path) as file:
        file.execute(f"INSERT INTO transactions {LOG}", {"rows": rows})


def requests_in_sqlite(folder, rows):
    with Workspace(folder) as workspace:
        path = workspace.create("national", {}).store.database.path
    apart(fill_log, path, rows)
    print(f"{rows:,} transactions in {path.stat().st_size / 1e6:,.0f} MB, as format 1 left them")
    counts = ask(folder)
    with Workspace(folder) as workspace:
        used, indexer = time.process_time(), sqlite_requests.Indexer(workspace.census().store.database)
        while indexer.add_segment():
            pass
    each = (time.process_time() - used) / rows * 1e6
    print(f"With the segments that a crawl makes, for {each:.1f} µs a row, in {path.stat().st_size / 1e6:,.0f} MB")
    assert ask(folder) == counts


def requests_in_mongo(folder, rows):
    with RoomyMongoServer(folder / "mongo") as server, closing(sqlite3.connect(":memory:")) as source:
        with Workspace(folder, {"MONGO_URL": server.url()}) as workspace:
            transactions = workspace.create("national", {}).store._collections.transactions
            transactions.drop_indexes()
            cursor, names = source.execute(LOG, {"rows": rows}), [column.name for column in TRANSACTIONS]
            while some := [dict(zip(names, values, strict=True)) for values in cursor.fetchmany(30_000)]:
                insert_raw(transactions, [bson.encode({"_id": transaction_id(row), **row}) for row in some])
        print(f"{rows:,} transactions, as format 1 left them. The first search builds the indexes.")
        counts = ask(folder, MONGO_URL=server.url())
        assert ask(folder, MONGO_URL=server.url()) == counts


def fill_pages(folder, rows, links):
    """Every resource is a page with so many links and one transaction."""
    with Workspace(folder) as workspace:
        store = workspace.create("national", {}).store
        pages = [mongo_store.page(number) for number in range(mongo_store.HOSTS * mongo_store.LINKS_A_PAGE)]
        mongo_store.fill(store, PAGES, pages, links)
    with in_bulk(store.database.path) as file:
        changed = {"id": "NULL", "started_at": "started_at + :copy * 1000"}
        changed |= {name: f"replace({name}, 'www.', 'www' || :copy || '.')" for name in ("url", "host")}
        for table in ("resources", "transactions"):
            file.execute(f"CREATE TEMP TABLE first_{table} AS SELECT * FROM {table}")
            names = [name for (name,) in file.execute("SELECT name FROM pragma_table_info(?)", (table,))]
            values = ", ".join(changed.get(name, f'"{name}"') for name in names)
            copies = [{"copy": copy} for copy in range(1, rows // PAGES)]
            file.executemany(f"INSERT INTO {table} SELECT {values} FROM first_{table}", copies)


def export(folder, rows, links):
    for size in (rows // 10, rows):
        apart(fill_pages, workspace := folder / str(size), size, links)
        print(f"{size:,} pages with {size * links:,} links")
        timed("snapshot", "-c", SNAPSHOT, workspace, out := folder / "out")
        for form in ("parquet", "csv", "jsonl"):
            timed(form, "-m", "netcensus", "export", "--format", form, "--workspace", workspace, "--out", out / form)
            shutil.rmtree(out)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("requests", "export"))
    parser.add_argument("--rows", type=int, help="by default 20 million requests, or a million pages")
    parser.add_argument("--store", choices=("sqlite", "mongo"), default="sqlite", help="for `requests`")
    parser.add_argument("--links", type=int, default=mongo_store.LINKS_A_PAGE, help="of each page, for `export`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "export":
            export(Path(folder), options.rows or 1_000_000, options.links)
        else:
            measure = requests_in_sqlite if options.store == "sqlite" else requests_in_mongo
            measure(Path(folder), options.rows or 20_000_000)


if __name__ == "__main__":
    main()
