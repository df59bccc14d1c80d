"""`Store.requests` gives what sifting every transaction gives, however the indexes came about."""

import math
import random
from contextlib import closing

import pytest

from netcensus.rules.opt_outs import OptOuts, parse_target
from netcensus.storage.store import sqlite_requests
from netcensus.storage.store.base import Batch
from netcensus.storage.store.sought import Sought
from netcensus.storage.store.sqlite import SqliteStore
from tests.support.census import wait_until

START = 1_700_000_000
HOSTS = ["ua.pt", "www.ua.pt", "a.b.ua.pt", "rua.pt", "ua.pt.example", "other.pt"]
ADDRESSES = [
    "192.0.2.7",
    "192.0.2.70",
    "192.0.3.1",
    "::ffff:c000:207",
    "2001:db8::1",
    "2001:db8:0:1::",
    "2001::5",
    None,
]
NETWORKS = [
    "192.0.2.7",
    "192.0.2.0/26",
    "192.0.2.0/23",
    "0.0.0.0/0",
    "2001:db8::1",
    "2001:db8::/64",
    "2001::/32",
    "::/0",
]
TARGETS = [*map(parse_target, ["ua.pt", "b.ua.pt", "pt", *NETWORKS]), parse_target("ua.pt", exact=True)]
only_sqlite = pytest.mark.parametrize("connect", ["sqlite"], indirect=True)


@pytest.fixture(autouse=True)
def short_segments(monkeypatch):
    monkeypatch.setattr(sqlite_requests, "SEGMENT_ROWS", 30)


def log(count):
    """Some start on the edge of a tick, some at once, and some are written long after later ones."""
    chance = random.Random(1)
    return [
        {
            "url": f"http://{(host := chance.choice(HOSTS))}/{number}",
            "host": host,
            "address": chance.choice(ADDRESSES),
            "started_at": START + number // 2 / 128 - chance.choice([0, 0, 0, 0.001, 0.3, 90]),
        }
        for number in range(count)
    ]


def write(store, rows):
    for start in range(0, len(rows), 10):
        store.write(Batch(transactions=rows[start : start + 10]))


def check(store):
    everything = [row for rows in store.scan("transactions") for row in rows]
    for target in TARGETS:
        wanted = OptOuts([target.key])
        covered = [
            row
            for row in everything
            if wanted.covers_host(row["host"]) or (row["address"] and wanted.covers_address(row["address"]))
        ]
        assert covered
        for since, until in ((-math.inf, math.inf), (START + 0.25, START + 1.5), (START + 0.26, START + 0.51)):
            found = [row for rows in store.requests(target, since, until) for row in rows]
            expected = [row for row in covered if since <= row["started_at"] < until]
            assert [row["started_at"] for row in found] == [row["started_at"] for row in expected]
            assert sorted(found, key=lambda row: row["url"]) == sorted(expected, key=lambda row: row["url"])


def test_every_request_is_found_once_and_in_order(store):
    rows = log(500)
    write(store, rows + rows[:50])
    check(store)
    assert not any(store.requests(parse_target("absent.pt"), 0, math.inf))


def test_a_copy_into_an_erased_store_is_found(store):
    write(store, log(200))
    store.erase()
    for row in log(150):
        store.load("transactions", [row])
    check(store)


def test_a_clock_that_was_ahead_hides_nothing(store):
    write(store, [row | {"started_at": row["started_at"] + 1e6} for row in log(100)] + log(300))
    check(store)


@only_sqlite
def test_an_older_file_is_searched_as_it_is_and_while_a_crawl_catches_up(store):
    rows = log(400)
    store.load("transactions", rows[:300])
    store.database.run("DROP TRIGGER transaction_late")
    for table in sqlite_requests.TABLES:
        store.database.run(f"DROP TABLE {table}")
    with closing(SqliteStore(store.database.path)) as older:
        check(older)
        write(older, rows[300:340])
        assert older.database.value("SELECT count(*) FROM segments") == 4
        check(older)


@only_sqlite
def test_a_search_does_not_read_the_requests_of_others(store, monkeypatch):
    monkeypatch.setattr(sqlite_requests, "SEGMENT_ROWS", 1000)
    rows = [
        {"url": "", "host": f"{n % 500}.pt", "address": "192.0.2.1", "started_at": START + n} for n in range(10_000)
    ]
    for start in range(0, len(rows), 100):
        store.write(Batch(transactions=rows[start : start + 100]))
    steps = []
    store.database._connection.set_progress_handler(lambda: steps.append(1), 1)
    found = sqlite_requests.find(store.database, Sought(parse_target("7.pt")), 0, math.inf, 100)
    assert sum(map(len, found)) == 20
    assert len(steps) < 2 * len(rows)  # Sifting a row takes about ten.


@pytest.mark.slow
@pytest.mark.parametrize("connect", ["mongo"], indirect=True)
@pytest.mark.parametrize("first", ["search", "crawl"])
def test_an_older_collection_gains_its_indexes(catalog, store, first):
    write(store, log(200))
    transactions = store._collections.transactions
    transactions.drop_indexes()
    older = catalog.open("census")
    if first == "search":
        check(older)
    else:
        write(older, log(1))
    wait_until(lambda: len(transactions.index_information()) == 3)


@pytest.mark.slow
@pytest.mark.parametrize("connect", ["mongo"], indirect=True)
def test_the_server_does_not_read_the_requests_of_others(store):
    rare = {"url": "", "host": "www.rare.pt", "address": "198.51.100.1", "started_at": START}
    store.write(Batch(transactions=[*log(1000), rare]))
    database = store._collections.transactions.database
    database.command("profile", 2)
    for target in ("rare.pt", "198.51.100.0/24"):
        assert sum(map(len, store.requests(parse_target(target), 0, math.inf))) == 1
    database.command("profile", 0)
    read = sum(each.get("keysExamined", 0) + each.get("docsExamined", 0) for each in database.system.profile.find())
    assert 0 < read < 100
