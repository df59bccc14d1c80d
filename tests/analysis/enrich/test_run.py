import csv
import multiprocessing
import re
import signal
from pathlib import Path

import duckdb
import pytest

from netcensus.analysis import open_census
from netcensus.analysis.enrich import choosing, states
from netcensus.analysis.enrich.analyses.words import WordsAnalysis
from netcensus.analysis.enrich.run import enrich
from netcensus.analysis.search.index import Index
from netcensus.errors import UsageError
from netcensus.snapshot.export import export
from netcensus.snapshot.parquet import take
from netcensus.storage.workspace import Workspace
from tests.analysis.enrich.archives import PROBE, add_pages, create, pages_read
from tests.support.census import CHECKOUT, wait_until
from tests.support.sites import prepare


@pytest.fixture(autouse=True)
def quick_workers(monkeypatch):
    """Their imports take a second, so they are made once. The tests of the command start workers as users do."""
    context = multiprocessing.get_context("forkserver")
    analyses = (kind.__module__ for kind in choosing.available().values())
    context.set_forkserver_preload(["netcensus.analysis.enrich.reading", *analyses])
    monkeypatch.setattr("netcensus.analysis.enrich.process_pool._SPAWNING", context)


@pytest.fixture
def opened(tmp_path):
    with Workspace(tmp_path / "workspace") as workspace:
        yield create(workspace)


@pytest.fixture
def probe(tmp_path):
    (path := tmp_path / "probe.py").write_text(PROBE)
    return str(path)


def run(census, probe, **options):
    (outcome,) = enrich(census, only=["probe"], sources=[probe], workers=1, **options).outcomes
    return outcome


def rows(census, statement):
    with open_census(census.workspace.path, settings=census.workspace.given) as snapshot:
        return [tuple(row.values()) for row in snapshot.sql(statement).to_dict("records")]


@pytest.mark.slow
def test_only_what_has_changed_is_read_again(opened, probe):
    place = opened.workspace.path
    add_pages(opened, "abc")
    assert (run(opened, probe).state, pages_read(place)) == ("done", [0, 1, 2])
    assert (run(opened, probe).state, pages_read(place), states.stale(opened)) == ("unchanged", [], [])
    add_pages(opened, "de", first=3)
    assert states.stale(opened) == ["probe"]
    with open_census(place) as grown:
        assert grown.rows("stale_analyses") == [{"name": "probe"}]
    assert (run(opened, probe).pages, pages_read(place), states.stale(opened)) == (5, [3, 4], [])
    assert rows(opened, "SELECT pages, is_stale FROM probed_total, (SELECT is_stale FROM enrichment_states)") == [
        (5, False)
    ]
    (place / "model").touch()
    assert (run(opened, probe).pages, len(pages_read(place))) == (5, 5)
    assert (run(opened, probe, again=True).pages, len(pages_read(place))) == (5, 5)


@pytest.mark.slow
def test_a_deleted_or_damaged_search_index_is_made_again(opened):
    def state():
        return enrich(opened, only=["words"], workers=1).outcomes[0].state

    add_pages(opened, ["vinho", "queijo"])
    assert (state(), state()) == ("done", "unchanged")
    index = Index.of(opened.folder)
    index.path.write_text("not a database")
    assert not WordsAnalysis(opened.workspace.path, opened.folder).has_its_files()
    index.path.unlink()
    assert (state(), index.search("vinho").total) == ("done", 1)


@pytest.mark.slow
def test_no_page_stops_a_run(opened, probe, monkeypatch):
    monkeypatch.setattr("netcensus.analysis.enrich.process_pool.PAGE_SECONDS", 2)
    add_pages(opened, ["first", "raise", "panic", "misfit", "crash", "hang", "last"])
    outcome = run(opened, probe)
    assert (outcome.state, outcome.pages, outcome.raised) == ("done", 7, 5)
    assert re.fullmatch(r"ValueError: bad.* page \(probe.py, line \d+\) on http://a.pt/1", outcome.reason)
    assert rows(opened, "SELECT text FROM probed ORDER BY url") == [("first",), ("last",)]
    assert rows(opened, "SELECT pages, raised, reason FROM enrichment") == [(7, 5, "ValueError")]


@pytest.mark.slow
def test_an_analysis_that_cannot_run_says_why_and_keeps_its_results(opened, probe):
    add_pages(opened, "ab")
    (lacking := opened.workspace.path / "lacking").touch()
    outcomes = enrich(opened, only=["probe,Near-Copies"], sources=[probe], workers=1).outcomes
    assert [outcome.state for outcome in outcomes] == ["done", "missing"]
    assert rows(opened, "SELECT reason FROM enrichment WHERE state = 'missing'") == [
        ("Install the package probe-data.",)
    ]
    lacking.unlink()
    assert run(opened, probe).state == "done"
    (opened.workspace.path / "broken").touch()
    add_pages(opened, "c", first=2)
    outcome = run(opened, probe)
    assert (outcome.state, outcome.kept_earlier, "nowhere" in outcome.reason) == ("failed", True, True)
    assert rows(opened, "SELECT count(*) FROM probed") == [(2,)]


@pytest.mark.slow
def test_a_damaged_record_is_left_out_until_it_is_restored(opened, probe):
    add_pages(opened, "abc")
    (warc,) = opened.folder.glob("archive/*.warc.gz")
    whole = warc.read_bytes()
    warc.write_bytes(whole[:-200])
    summary = enrich(opened, only=["probe"], sources=[probe], workers=1)
    assert (summary.damaged, summary.outcomes[0].pages) == (1, 2)
    warc.write_bytes(whole)
    assert run(opened, probe).pages == 3


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_goes_on_and_runs_alone(census, probe, stop):
    with Workspace(census.workspace) as workspace:
        opened = create(workspace)
        add_pages(opened, [*["fine"] * 149, "hang"])
        command = ("enrich", "--analysis", probe, "--only", "probe", "--workers", "1", "--again")
        running, log = census.launch(*command), census.workspace / "read.log"
        wait_until(lambda: log.exists() and "/149" in log.read_text())
        with pytest.raises(UsageError, match="being enriched already"):
            run(opened, probe)
        running.signal_all(stop) if stop == signal.SIGINT else running.kill()
        running.finish(130 if stop == signal.SIGINT else -stop)  # Its pipes close only when the workers have gone.
        pages_read(census.workspace)
        (census.workspace / "release").touch()
        assert run(opened, probe, again=True).pages == 150
        assert 0 < len(pages_read(census.workspace)) < 100
        assert rows(opened, "SELECT count(*), count(DISTINCT url) FROM probed") == [(150, 150)]


def test_workers_share_a_census_in_mongodb(tmp_path, probe, mongo_url):
    with Workspace(tmp_path / "workspace", {"MONGO_URL": mongo_url}) as workspace:
        add_pages(opened := create(workspace), ["fine"] * 150)
        enrich(opened, only=["probe"], sources=[probe], workers=2)
        assert pages_read(workspace.path) == list(range(150))
        assert rows(opened, "FROM probed_total") == [(150,)]


def test_without_an_archive_near_copies_are_still_found(census):
    with Workspace(census.workspace) as workspace:
        add_pages(create(workspace, share=0), "ab", archived=False)
    done = census.run("enrich")
    assert re.search(r"near_copies +done", done.stdout)
    assert done.stderr.count("CENSUS_ARCHIVE above 0") == 1
    assert re.search(r"language +missing", census.run("enrich", "--list").stdout)


@pytest.mark.slow
def test_the_example_of_the_manual_reaches_the_api_the_site_and_exports(opened, tmp_path):
    manual = (CHECKOUT / "docs/architecture.md").read_text().partition("## Add an analysis")[2]
    code, query = (re.search(rf"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("python", "sql"))
    (example := tmp_path / "complaints.py").write_text(code)
    add_pages(opened, ['<a href="https://www.livroreclamacoes.pt/">Livro</a>', "b", "c", "d"])
    plain = take(opened.store, opened.folder / "snapshot")
    enrich(opened, only=["complaints"], sources=[str(example)], workers=1)
    snapshot = take(opened.store, opened.folder / "snapshot")
    assert (snapshot / "resources.parquet").samefile(plain / "resources.parquet")
    assert take(opened.store, opened.folder / "snapshot") == snapshot != plain
    with open_census(opened.folder / "snapshot") as census:
        assert census.sql(query)["share"][0] == 0.25
        assert "complaints book" in census.tables().set_index("name")["description"]["page_complaints"]
    with duckdb.connect(prepare(snapshot), read_only=True) as site:
        assert site.sql("SELECT url FROM page_complaints WHERE has_link").fetchall() == [("http://a.pt/0",)]
    export(opened.store, "csv", tmp_path / "out", census_folder=opened.folder)
    exported = csv.DictReader((tmp_path / "out/page_complaints.csv").read_text("utf-8-sig").splitlines())
    assert [row["has_link"] for row in exported] == ["true", "false", "false", "false"]
    (opened.folder / "tables/page_complaints.parquet").unlink()
    take(opened.store, opened.folder / "snapshot")
    assert not (opened.folder / "snapshot/page_complaints.parquet").is_symlink()


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("class Probe(Analysis):", "class Probe(Analysis)", r"SyntaxError.*line 5"),
        ("class Probe(Analysis):", "class Probe:", "no subclass of Analysis"),
        ('name = "probe"', 'name = "language"', "as another analysis is"),
        ('"probed":', '"pages":', "pages, which is taken"),
        ('"probed":', '"order":', "order, which is taken"),
        ('"probed":', '"../probed":', "lower-case letters"),
        ('"integer"', '"int"', "the type 'int'"),
        ('resources."),))', 'resources.")))', "needs `tables`"),
    ],
)
def test_a_faulty_analysis_is_refused_by_its_fault(probe, right, wrong, message):
    Path(probe).write_text(PROBE.replace(right, wrong))
    with pytest.raises(UsageError, match=message):
        choosing.available([probe])
