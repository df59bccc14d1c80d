"""Bulk loading for `benchmarks.national`: the rows and keys of pending URLs, as the back ends would write them.

It leaves out each host's home page. That is loaded afterwards as a seed, which also files the host in Redis's indexes.
"""

import random
import sqlite3
import struct
import time
from array import array
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import bson
import pymongo
from bson.raw_bson import RawBSONDocument
from xxhash import xxh3_64_digest, xxh3_128_intdigest

from benchmarks.redis_memory import URL_LENGTH, generated
from netcensus.model.entry import NORMAL_BAND, SURFACE, key_of
from netcensus.storage.frontier.base import bucket_of
from netcensus.storage.frontier.redis_packing import label_of, score_of
from netcensus.storage.frontier.sqlite_schema import tag_of
from netcensus.storage.store.mongo_schema import Collections

LINKS_A_PAGE = 20
DEPTHS = 5
SEEN_SET_SIZE, ARRIVAL, LAST_ARRIVAL = 510, 2**17, 4095  # As in entries.lua.


def host_name(number):
    return generated(number, 0).host


def urls_of(host, pages):
    """Those of `generated`, without the cost of an Entry."""
    return [f"https://{host}/articles/{page}/".ljust(URL_LENGTH, "x") for page in pages]


def fill_sqlite(census, sizes):
    """The hosts' URLs are mixed through the file in runs of a page's links, as a crawl leaves them."""
    hosts = list(map(host_name, range(len(sizes))))
    runs = [(number, first) for number, size in enumerate(sizes) for first in range(1, size, LINKS_A_PAGE)]
    random.Random(1).shuffle(runs)

    def rows():
        for number, first in runs:
            host, pages = hosts[number], range(first, min(sizes[number], first + LINKS_A_PAGE))
            for page, url in zip(pages, urls_of(host, pages), strict=True):
                yield key_of(url), url, host, page % DEPTHS

    store, tag = census.store.database.path, tag_of(census.id)
    with in_bulk(store) as file:
        file.executemany(
            f"""INSERT INTO resources (key, url, host, depth, flags, hops, attempts, band, stratum, body, outcome,
                                      discovered_at)
                VALUES (?, ?, ?, ?, 0, 0, 0, {NORMAL_BAND}, '{SURFACE}', '', 'pending', {time.time()})""",
            rows(),
        )
        file.execute("INSERT INTO counts VALUES (?, 'pending', ?)", (SURFACE, sum(sizes) - len(sizes)))
    with in_bulk(census.workspace.path / "frontier.sqlite") as file:
        file.execute("ATTACH ? AS store", (str(store),))
        file.executemany(
            "INSERT INTO queues (census, host, bucket, size) VALUES (?, ?, ?, ?)",
            ((tag, hosts[n], bucket_of(hosts[n]), sizes[n] - 1) for n in dict.fromkeys(n for n, _ in runs)),
        )
        columns = "key, url, depth, flags, hops, attempts, band, stratum, body"
        file.execute(
            f"""INSERT INTO entries (queue, {columns}) SELECT queues.id, {columns}
                FROM store.resources CROSS JOIN queues ON census = ? AND queues.host = resources.host""",
            (tag,),
        )
        file.execute("INSERT INTO urls SELECT queue, key, 1, id FROM entries")


@contextmanager
def in_bulk(path):
    """A connection without journal or triggers.

    The indexes stay. One that is built afterwards has every page full, so that each later row would split a page.
    """
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000000; BEGIN")
        triggers = file.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'").fetchall()
        for name, _ in triggers:
            file.execute(f"DROP TRIGGER {name}")
        yield file
        for _, sql in triggers:
            file.execute(sql)
        file.execute("COMMIT")
        file.execute("PRAGMA main.journal_mode = WAL")


def fill_mongo(census, sizes):
    """In order of `_id`, which spares the server its random writes. All documents have one length and layout."""
    common = {"flags": 0, "hops": 0, "attempts": 0, "band": NORMAL_BAND, "stratum": SURFACE, "body": ""}
    common |= {"discovered_at": time.time(), "outcome": "pending", "history": [2**62, "pending"]}
    with pymongo.MongoClient(census.workspace.config.mongo_url) as client, ThreadPoolExecutor(1) as sender:
        collections = Collections(client.get_default_database(), census.name)
        resources, batch, sent = collections.resources, [], sender.submit(int)
        for prefix, number in sorted((xxh3_64_digest(host_name(n).encode()), n) for n in range(len(sizes))):
            host, pages = host_name(number), range(1, sizes[number])
            blank = bson.encode({"_id": prefix + b"@" * 8, "url": "@" * URL_LENGTH, "host": host, "depth": 0, **common})
            url_at, depth_at = blank.index(b"@" * URL_LENGTH), blank.rindex(b"depth\0") + 6
            key_at = url_at - len(b"@@@@@@@@\x02url\0size")
            parts = (blank[:key_at], blank[key_at + 8 : url_at], blank[url_at + URL_LENGTH : depth_at])
            layout = b"%b".join(part.replace(b"%", b"%%") for part in (*parts, blank[depth_at + 4 :]))
            depths = [struct.pack("<i", depth) for depth in range(DEPTHS)]
            batch += sorted(
                layout % (key_of(url).to_bytes(8, signed=True), url.encode(), depths[page % DEPTHS])
                for page, url in zip(pages, urls_of(host, pages), strict=True)
            )
            if len(batch) > 20_000:
                sent.result()
                sent, batch = sender.submit(insert_raw, resources, batch), []
        sent.result()
        insert_raw(resources, batch)
        collections.tallies.insert_one({"_id": "bulk", "sums": [(SURFACE, "pending", sum(sizes) - len(sizes))]})


def insert_raw(collection, documents):
    for start in range(0, len(documents), 30_000):
        some = list(map(RawBSONDocument, documents[start : start + 30_000]))
        answer = collection.database.command("insert", collection.name, documents=some, ordered=False)
        assert answer["n"] == len(some), answer


def fill_redis(census, sizes):
    prefix, pipeline = census.frontier._census, census.workspace.redis.pipeline(transaction=False)
    levels = [score_of(generated(0, depth)) for depth in range(DEPTHS)]
    fingerprints = defaultdict(lambda: array("q"))  # By the number of digits in the set's name, and their value.
    waiting = 0
    for number, size in enumerate(sizes):
        host = host_name(number)
        for first in range(1, size, 5000):
            pages, arguments, origin = range(first, min(size, first + 5000)), [], len(f"https://{host}")
            for page, url in zip(pages, urls_of(host, pages), strict=True):
                arguments += (
                    levels[page % DEPTHS] + min((page - 1) // DEPTHS, LAST_ARRIVAL) * ARRIVAL,
                    f"s{url[origin:]}",
                )
                digest, digits = xxh3_128_intdigest(f"{host} {SURFACE} {url} ".encode()), 3
                while len(seen := fingerprints[digits, digest >> 128 - 4 * digits]) >= SEEN_SET_SIZE:
                    digits += 1
                seen.append((digest & (1 << 64) - 1) - (1 << 63))
            pipeline.execute_command("ZADD", f"{prefix}q:{label_of(host)}", *arguments)
            if (waiting := waiting + len(pages)) > 20_000:
                pipeline.execute()
                waiting = 0
    for (digits, value), seen in fingerprints.items():
        pipeline.execute_command("SADD", f"{prefix}seen:{value:0{digits}x}", *sorted(seen))
        if len(pipeline) > 100:
            pipeline.execute()
    pipeline.execute()
