"""What is particular to MongoDB: no transactions, a limit on documents, and a server that may be away."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pymongo
import pytest

from netcensus.errors import StorageAway, StorageError, UsageError
from netcensus.model.entry import SUSPECT, Entry
from netcensus.storage.store import mongo_connection, mongo_schema, mongo_tally, mongo_write
from netcensus.storage.store.base import BARREN, Batch
from netcensus.storage.store.mongo import MongoCatalog
from netcensus.storage.store.sqlite import SqliteCatalog
from tests.support.servers import MongoServer

pytestmark = pytest.mark.slow

OK = {"outcome": "ok"}
PAGES = [Entry(f"http://h{number % 3}.pt/{number}", f"h{number % 3}.pt") for number in range(12)]
A, B, C, D = PAGES[:4]


@pytest.fixture
def connect(mongo_url):
    with closing(MongoCatalog(mongo_url)) as catalog:
        yield lambda: catalog


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with MongoServer(tmp_path_factory.mktemp("faulty"), "--setParameter", "enableTestCommands=1") as server:
        yield server


@contextmanager
def failing_after(server, writes):
    """The server refuses every write but the first few, which leaves what a killed writer would."""
    data = {"failCommands": ["insert", "update", "delete"], "errorCode": 8}
    with pymongo.MongoClient(server.url()) as client:
        client.admin.command("configureFailPoint", "failCommand", mode={"skip": writes}, data=data)
        try:
            yield
        finally:
            client.admin.command("configureFailPoint", "failCommand", mode="off")


def scan(store, table="resources", **where):
    return [row for batch in store.scan(table, where) for row in batch]


def recounted(store):
    outcomes = [row["outcome"] for row in scan(store)]
    return {"surface": {outcome: outcomes.count(outcome) for outcome in outcomes}} if outcomes else {}


def random_batch(chance):
    def some():
        return [
            each._replace(flags=chance.choice([0, SUSPECT])) for each in chance.choices(PAGES, k=chance.randrange(4))
        ]

    settled = [(each, chance.choice([OK, {"outcome": "trap", "reason": BARREN}])) for each in some()]
    return Batch(discovered=some(), unfollowed=some(), settled=settled, withdrawn=some())


def test_counts_are_right_wherever_a_write_is_cut_short(own_server, monkeypatch):
    batch = Batch(discovered=[B, C], unfollowed=[D], settled=[(A, OK)], withdrawn=[C])
    with closing(MongoCatalog(own_server.url("cut"))) as catalog:
        for writes in range(6):
            store = catalog.create(f"after{writes}", {})
            store.write(Batch(discovered=[A]))
            with failing_after(own_server, writes), pytest.raises(StorageError):
                store.write(batch)
            other = catalog.open(f"after{writes}")
            assert other.counts() == recounted(other)
            assert other.rows([A])[0]["outcome"] == "pending" or other.rows([B])[0]
            other.write(batch)
            store.write(batch)
            monkeypatch.setattr(mongo_tally, "ABANDONED_AFTER", 0 if writes % 2 else 3600)
            assert other.counts() == other.counts() == {"surface": {"ok": 1, "pending": 1, "robots_excluded": 1}}


def test_any_series_of_writes_ends_as_on_sqlite(store, tmp_path):
    chance = random.Random(4)
    with closing(SqliteCatalog(tmp_path).create("census", {})) as model:
        for step in range(80):
            batch = random_batch(chance)
            assert sorted(store.write(batch)) == sorted(model.write(batch))
            if step % 5 == 0:
                assert store.reopen({"outcome": ["ok"]}) == model.reopen({"outcome": ["ok"]})
            assert store.counts() == model.counts()


def test_writers_that_race_count_each_change_once(catalog, store):
    def work(seed):
        chance, own = random.Random(seed), catalog.open("census")
        for _ in range(15):
            own.write(random_batch(chance))
            own.reopen({"outcome": ["ok"]})

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    assert store.counts() == recounted(store)


def test_the_rows_decide_whether_anything_is_pending(store, mongo_url):
    store.write(Batch(discovered=[A]))
    with pymongo.MongoClient(mongo_url) as client:
        tallies = client.get_database()["census.census.tallies"]
        tallies.delete_many({})
        assert store.counts() == {"surface": {"pending": 1}}
        store.write(Batch(settled=[(A, OK)]))
        tallies.insert_one({"sums": [["surface", "pending", 7]]})
        assert store.counts() == {"surface": {"ok": 1}}


def test_rows_that_settle_while_they_are_being_counted_are_still_counted(store, monkeypatch):
    store.write(Batch(discovered=[A, B]))
    look_at_rows = mongo_tally.Tally._pending_stratum

    def after_a_workers_write(tally, stratum):
        store.write(Batch(settled=[(A, OK), (B, OK)]))
        return look_at_rows(tally, stratum)

    monkeypatch.setattr(mongo_tally.Tally, "_pending_stratum", after_a_workers_write)
    assert store.counts() == {"surface": {"ok": 2}}


def test_a_row_larger_than_a_document_is_kept(store):
    huge = {"links": random.Random(1).randbytes(17 * 2**20), "title": "é" * 100_000}
    long = Entry("http://a.pt/" + "x" * 50_000, "a.pt")
    assert store.write(Batch(discovered=[long], settled=[(A, OK | huge)])) == [long]
    for row in (*store.rows([A]), *scan(store, outcome=["ok"])):
        assert row == row | huge


def test_a_batch_too_large_for_one_tally_is_written_in_parts(store, monkeypatch):
    monkeypatch.setattr(mongo_write, "_MOST_IDS", 5)
    assert sorted(store.write(Batch(discovered=PAGES, settled=[(A, OK)]))) == sorted(PAGES[1:])
    assert store.counts() == {"surface": {"ok": 1, "pending": 11}}


def test_windows_lose_nothing_and_keep_requests_in_order_of_time(store, monkeypatch):
    monkeypatch.setattr(mongo_schema, "_WINDOW", 3)
    times = random.Random(1).sample(range(1, 2**31), len(PAGES))
    requests = [{"url": e.url, "host": e.host, "started_at": at + 0.5} for e, at in zip(PAGES, times, strict=True)]
    store.write(Batch(discovered=PAGES, transactions=requests))
    assert [row["started_at"] - 0.5 for row in scan(store, "transactions")] == sorted(times)
    assert sorted(row["url"] for row in scan(store, host=[A.host])) == sorted(each.url for each in PAGES[::3])


def test_a_stalled_server_is_away_and_the_write_can_be_repeated(own_server):
    timeouts = "?socketTimeoutMS=1500&serverSelectionTimeoutMS=1500&connectTimeoutMS=1500"
    with (
        closing(MongoCatalog(own_server.url())) as patient,
        closing(MongoCatalog(own_server.url() + timeouts)) as hasty,
    ):
        assert hasty.namespace == "netcensus"
        patient.create("census", {})
        store = hasty.open("census")
        own_server.freeze()
        try:
            with pytest.raises(StorageAway):
                store.write(Batch(discovered=[A]))
            with pytest.raises(UsageError, match="does not answer"):
                MongoCatalog(own_server.url() + timeouts)
        finally:
            own_server.thaw()
        assert patient.open("census").write(Batch(discovered=[A])) == [A]
        assert patient.open("census").counts() == {"surface": {"pending": 1}}


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("mongodb://ana:s3cret@{}/censo", "refuses the login"),
        ("mongodb://ana:s3cret@x@{}/censo", "percent-encoded"),
        ("mongodb://ana:1/s3cret@{}/censo", "percent-encoded"),
        ("mongodb://ana:s3cret@{}/censo?nonsense=1", "cannot be read"),
        ("http://ana:s3cret@{}/", "cannot be read"),
    ],
)
def test_a_wrong_url_gets_one_line_without_the_password(mongo_server, url, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        MongoCatalog(url.format(f"127.0.0.1:{mongo_server.port}"))
    assert "s3cret" not in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_writes_that_nobody_confirms_are_refused(mongo_url):
    with pytest.raises(UsageError, match="w=0"):
        MongoCatalog(f"{mongo_url}?w=0")


def test_a_replica_set_is_read_at_its_primary_once_it_has_one(tmp_path, monkeypatch):
    with (
        MongoServer(tmp_path, "--replSet", "set") as server,
        pymongo.MongoClient(server.url(), directConnection=True) as admin,
    ):
        url = f"{server.url()}?replicaSet=set&readPreference=secondary&serverSelectionTimeoutMS=1000"
        with monkeypatch.context() as patch, pytest.raises(StorageAway, match="has no primary") as fault:
            patch.setattr(mongo_connection, "ELECTION_SECONDS", 0)
            MongoCatalog(url)
        assert not isinstance(fault.value, UsageError)
        config = {"_id": "set", "members": [{"_id": 0, "host": f"127.0.0.1:{server.port}"}]}
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: time.sleep(2) or admin.admin.command("replSetInitiate", config))
            catalog = MongoCatalog(url)
        with closing(catalog):
            assert catalog.create("census", {}).write(Batch(discovered=[A])) == [A]
