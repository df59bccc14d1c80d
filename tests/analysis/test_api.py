"""`open_census` and what it returns, as docs/guide/python.md describes them."""

import subprocess
import sys
from contextlib import closing

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from netcensus import tables
from netcensus.analysis import UsageError, open_census, sql
from netcensus.model.entry import Entry
from netcensus.snapshot import extra_tables
from netcensus.snapshot.columnar import arrow_schema
from netcensus.storage.store.base import Batch
from netcensus.storage.workspace import Workspace
from tests.analysis.snapshots import HOSTS, RESOURCES, write_snapshot


@pytest.fixture
def snapshot(tmp_path):
    return write_snapshot(tmp_path / "snapshot", RESOURCES, HOSTS)


@pytest.fixture
def census(snapshot):
    with open_census(snapshot) as census:
        yield census


def start(folder, name, settings=None):
    with Workspace(folder, settings) as workspace:
        census = workspace.create(name, {})
        census.store.write(Batch(discovered=[Entry(f"http://{name}.pt/", f"{name}.pt")]))
        census.store.set_facts(finished_at=1)
        return census.folder


@pytest.mark.slow
def test_importing_loads_no_heavy_library():
    code = "import sys, netcensus.analysis; print(*{'pandas', 'duckdb', 'pyarrow', 'scrapy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


@pytest.mark.parametrize("back_end", ["sqlite", pytest.param("mongo", marks=pytest.mark.slow)])
def test_a_census_opens_by_name_or_as_the_latest(back_end, tmp_path, request):
    settings = {"MONGO_URL": request.getfixturevalue("mongo_url")} if back_end == "mongo" else None
    for name in ("first", "second"):
        start(tmp_path, name, settings)
    for name, host in (("first", "first.pt"), (None, "second.pt")):
        with open_census(str(tmp_path), name, settings=settings) as census:
            assert list(census.table("resources")["host"]) == [host]
    with pytest.raises(UsageError, match="Choose one of: first, second"):
        open_census(tmp_path, "third", settings=settings)


def test_an_open_census_keeps_its_rows_when_a_newer_snapshot_is_taken(tmp_path):
    folder = start(tmp_path, "one")
    open_census(tmp_path).close()
    with open_census(folder / "snapshot") as earlier, Workspace(tmp_path) as workspace:
        workspace.census().store.write(Batch(discovered=[Entry("http://one.pt/more", "one.pt")]))
        with open_census(tmp_path) as later:
            assert (len(earlier.table("resources")), len(later.table("resources"))) == (1, 2)


def test_tables_metrics_and_sql_give_frames(census):
    assert len(census.table("resources")) == len(RESOURCES)
    assert sorted(census.table("sites", ["host"]).to_numpy().tolist()) == [["a.pt"], ["b.pt"], ["c.pt"]]
    assert census.table("found", "url", limit=2).shape == (2, 1)
    assert census.metric("totals")["sites"][0] == 3
    assert list(census.sql("SELECT url FROM found WHERE size = $size", {"size": 7})["url"]) == ["http://a.pt/untyped"]
    assert {"links", "pages"} <= set(census.tables()["name"])
    assert "headline" in census.metrics().set_index("name")["description"]["totals"]


def test_a_mistyped_name_gets_the_likely_one(census):
    with pytest.raises(UsageError, match=r"no table named 'Hosts'. Choose one of: hosts"):
        census.table("Hosts")
    with pytest.raises(UsageError, match=r"no column named 'titel'. Choose one of: title"):
        census.table("pages", ["titel"])
    with pytest.raises(UsageError, match=r"no metric named 'total'. Choose one of: totals"):
        census.metric("total")


def test_a_table_too_large_for_memory_needs_a_limit(census, monkeypatch):
    monkeypatch.setattr("netcensus.analysis.census.MOST_ROWS", 3)
    with pytest.raises(UsageError, match="resources has 15 rows"):
        census.table("resources")
    assert len(census.table("resources", limit=5)) == 5


def test_a_wrong_place_is_named(snapshot, tmp_path):
    with pytest.raises(UsageError, match="no census yet"):
        open_census(tmp_path / "nowhere")
    assert not (tmp_path / "nowhere").exists()
    with pytest.raises(UsageError, match="inside a workspace"):
        open_census(start(tmp_path, "one"))
    with pytest.raises(UsageError, match="a snapshot of trial, not of other"):
        open_census(snapshot, "other")
    with pytest.raises(UsageError, match="not a size"):
        open_census(snapshot, memory_limit="plenty")


@pytest.mark.parametrize("name", ["census.json", "links.parquet"])
def test_a_damaged_or_missing_file_is_named(snapshot, name):
    (snapshot / name).write_bytes((snapshot / name).read_bytes()[:-9])
    with pytest.raises(UsageError, match=name):
        open_census(snapshot)
    (snapshot / name).unlink()
    with pytest.raises(UsageError, match=f"no {name}"):
        open_census(snapshot)


def test_a_column_that_an_older_snapshot_lacks_is_null(snapshot):
    file = snapshot / "resources.parquet"
    pq.write_table(pq.read_table(file).drop_columns(["has_forms", "settled_at"]), file)
    with open_census(snapshot) as census:
        pages = census.table("pages")
    assert len(pages) == 4
    assert pages["has_forms"].isna().all()
    assert pages["settled_at"].dtype.pyarrow_dtype == arrow_schema("resources").field("settled_at").type


@pytest.fixture
def awards(monkeypatch):
    """Declares an extra table, and gives a function that makes its parts."""
    monkeypatch.setitem(tables.EXTRA_TABLES, "awards", (tables.Column("host", "text", "The winner."),))
    monkeypatch.setitem(tables.MEANINGS, "awards", "One row a prize.")
    return lambda *hosts: (pa.table({"host": [host]}, arrow_schema("awards")) for host in hosts)


def test_an_extra_table_that_a_snapshot_lacks_is_empty(awards, snapshot):
    with open_census(snapshot) as census:
        assert census.table("awards").to_dict("list") == {"host": []}


def test_a_snapshot_and_its_hash_follow_an_extra_table(awards, tmp_path):
    folder = start(tmp_path, "one")
    hashes = set()
    for hosts in ([], ["a.pt"], ["a.pt", "b.pt"]):
        if hosts:
            extra_tables.replace(folder, "awards", awards(*hosts))
        with open_census(tmp_path) as census:
            assert sorted(census.table("awards")["host"]) == hosts
            hashes.add(census.manifest["hash"])
    assert len(hashes) == 3
    current = (folder / "snapshot" / "awards.parquet").resolve()
    open_census(tmp_path).close()
    assert (folder / "snapshot" / "awards.parquet").resolve() == current


def test_a_failed_write_leaves_the_earlier_extra_table(awards, tmp_path):
    def interrupted():
        yield from awards("b.pt")
        raise KeyboardInterrupt

    extra_tables.replace(tmp_path, "awards", awards("a.pt"))
    with pytest.raises(KeyboardInterrupt):
        extra_tables.replace(tmp_path, "awards", interrupted())
    (file,) = (tmp_path / "tables").iterdir()
    assert pq.read_table(file).to_pydict() == {"host": ["a.pt"]}


def test_a_readers_query_finds_an_extra_table(awards, tmp_path, monkeypatch):
    monkeypatch.setitem(sql.statements("queries"), "prizes", "SELECT count(*) FROM awards;")
    folder = start(tmp_path, "one")
    open_census(tmp_path).close()
    monkeypatch.chdir(folder / "snapshot")
    with closing(duckdb.connect()) as database:
        assert database.execute(sql.script("prizes")).fetchall() == [(0,)]
