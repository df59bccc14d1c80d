import csv
import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from netcensus.errors import UsageError
from netcensus.files.spreadsheet import as_text
from netcensus.model.entry import Entry
from netcensus.snapshot.export import export
from netcensus.snapshot.parquet import take
from netcensus.storage.store.base import Batch
from netcensus.tables import TABLES
from tests.support.small_census import HOME, LINKS, empty_store, settle, small_store

FORMULAS = ["=1+1", "+351", "-2", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\xa0=1", "＝1"]


@pytest.fixture
def store(tmp_path):
    with small_store(tmp_path) as store:
        yield store


def read(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_jsonl(store, tmp_path):
    resources, links, transactions, hosts = map(read, export(store, "jsonl", tmp_path / "out"))
    home, waiting = sorted(resources, key=lambda row: row["url"])
    assert list(home) == [column.name for column in TABLES["resources"]]
    assert (home["last_modified"], home["size"], home["has_forms"]) == ("2001-07-15T10:00:00Z", 5_000_000_000, False)
    assert (waiting["last_modified"], waiting["size"], waiting["title"]) == (None, None, None)
    assert links == [{"source": HOME, "target": target, "kind": kind} for target, kind in LINKS]
    assert (transactions[0]["started_at"], transactions[0]["seconds"]) == ("2001-07-15T10:00:00.250000Z", 0.5)
    assert hosts[0]["addresses"] == ["192.0.2.1", "2001:db8::1"]


def test_contacts_are_hidden_in_their_own_rows(tmp_path):
    titles = ["Início", "Escreva a ana@example.pt", None, "Ano de 2001 a 2026", "Ligue 912 345 678", "Fim"]
    pages = [Entry(f"{HOME}{number}", "a.pt") for number in range(len(titles))]
    with empty_store(tmp_path) as store:
        settled = [(page, {"outcome": "ok", "title": title}) for page, title in zip(pages, titles, strict=True)]
        store.write(Batch(settled=settled))
        rows = read(export(store, "jsonl", tmp_path / "out")[0])
    assert [row["title"] for row in rows] == [titles[0], "Escreva a [hidden]", *titles[2:4], "Ligue [hidden]", "Fim"]


def test_csv(store, tmp_path):
    paths = export(store, "csv", tmp_path / "out")
    resources, links, _, hosts = map(read, paths)
    home, waiting = sorted(resources, key=lambda row: row["url"])
    assert paths[0].read_bytes().startswith(b"\xef\xbb\xbfurl,host,")
    assert (home["last_modified"], home["size"], home["title"]) == ("2001-07-15T10:00:00Z", "5000000000", "Início")
    assert (waiting["last_modified"], waiting["size"], waiting["has_title"]) == ("", "", "")
    assert [(link["target"], link["kind"]) for link in links] == LINKS
    assert hosts[0]["addresses"] == "192.0.2.1;2001:db8::1"


def test_parquet_equals_the_snapshot(store, tmp_path):
    snapshot = take(store, tmp_path / "snapshot")
    for path in export(store, "parquet", tmp_path / "out"):
        assert pq.read_table(path).equals(pq.read_table(snapshot / path.name))


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_an_empty_census_has_every_file_and_no_other(tmp_path, format):
    with empty_store(tmp_path) as store:
        export(store, format, tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {f"{table}.{format}" for table in TABLES}


def test_only_formulas_are_marked():
    assert [as_text(text) for text in FORMULAS] == [f"'{text}" for text in FORMULAS]
    assert [as_text(value) for value in ("a=b", "", -1, None)] == ["a=b", "", -1, None]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1), max_size=20))
@example([*FORMULAS, 'a "b", c\nd\\', "a\u2028b\x85", "a\x1bb"])
def test_any_text_survives(tmp_path_factory, titles):
    folder = tmp_path_factory.mktemp("text")
    by_url = {f"{HOME}{number}": title for number, title in enumerate(titles)}
    with empty_store(folder) as store:
        for url, title in by_url.items():
            settle(store, url, title=title)
        in_json, in_csv = (read(export(store, format, folder)[0]) for format in ("jsonl", "csv"))
    assert {row["url"]: row["title"] for row in in_json} == by_url
    assert {row["url"]: row["title"] for row in in_csv} == {url: as_text(title) for url, title in by_url.items()}


@pytest.mark.parametrize("out", ["file", "file/out"])
def test_an_unwritable_place_is_a_mistake(store, tmp_path, out):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match=f"Cannot write in .*{out}"):
        export(store, "csv", tmp_path / out)


def test_an_unknown_format_is_a_mistake(store, tmp_path):
    with pytest.raises(UsageError, match="parquet, csv, jsonl"):
        export(store, "xlsx", tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet"])
def test_running_out_of_room_keeps_the_earlier_files(store, tmp_path, format):
    earlier = {path: path.read_bytes() for path in export(store, format, tmp_path / "out")}
    script = f"""
import resource
from pathlib import Path
from netcensus.model.entry import Entry
from netcensus.snapshot.export import export
from netcensus.storage.store.sqlite import SqliteCatalog
store = SqliteCatalog(Path("workspace")).open("test")
export(store, "{format}", Path("out"), lambda *_: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "StorageError: Cannot write in out" in run.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == earlier
