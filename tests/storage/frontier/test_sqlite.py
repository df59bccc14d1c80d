import multiprocessing
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from netcensus.errors import StorageError, UsageError
from netcensus.model.entry import SUSPECT, Entry
from netcensus.storage.frontier.sqlite import SqliteFrontier


def entries(hosts, each):
    return [Entry(f"http://{host}.pt/{path}", f"{host}.pt") for host in hosts for path in range(each)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "frontier.sqlite"


@pytest.fixture
def frontier(path):
    with closing(SqliteFrontier(path, "census")) as frontier:
        frontier.join("w", 600, {})
        yield frontier


def test_a_newer_file_is_refused(frontier, path):
    frontier.database.run("PRAGMA user_version = 99")
    with pytest.raises(UsageError, match=r"frontier\.sqlite has format 99"):
        SqliteFrontier(path, "census")


def test_a_file_of_format_1_opens_whole(path):
    """In the dump, /0 is done, /1 is deferred, /2 waits, and /doubted waits unseen. Another census has b.pt."""
    with closing(sqlite3.connect(path)) as old:
        old.executescript(Path(__file__).with_name("format_1.sql").read_text())
    done, deferred, waiting = entries("a", 3)
    doubted = Entry("http://a.pt/doubted", "a.pt", flags=SUSPECT)
    with closing(SqliteFrontier(path, "census")) as upgraded, closing(SqliteFrontier(path, "other")) as other:
        assert (upgraded.generation(), other.longest(9)) == (7, [("b.pt", 1)])
        assert upgraded.unseen([done, deferred, waiting, doubted]) == [doubted]
        upgraded.add([done, deferred, waiting, doubted._replace(flags=0)])
        upgraded.evict("killed")
        upgraded.join("w", 600, {})
        assert upgraded.lease("w", 9) == [("a.pt", 0, True)]
        assert upgraded.peek("w", {"a.pt": 9}) == {"a.pt": ([waiting, doubted._replace(flags=0)], 3)}
        upgraded.acknowledge("w", [waiting])
        upgraded.release("w", {"a.pt": (0, 0)}, {"a.pt": "192.0.2.1"})
        assert (upgraded.lines(), upgraded.longest(9)) == (["192.0.2.1"], [("a.pt", 2)])


def test_an_entry_that_is_done_cannot_remove_the_next_to_get_its_id(frontier):
    first, second = entries("a", 2)
    frontier.add([first])
    frontier.acknowledge("w", [first])
    frontier.add([second])
    frontier.acknowledge("w", [first])
    assert frontier.longest(1) == [("a.pt", 1)]


def test_a_full_disk_leaves_nothing_seen(frontier):
    many = entries("a", 2000)
    frontier.database.value(f"PRAGMA max_page_count = {frontier.database.value('PRAGMA page_count')}")
    with pytest.raises(StorageError, match=r"frontier\.sqlite.*disk is full"):
        frontier.add(many)
    assert frontier.unseen(many) == many


def test_rests_and_bookings_that_are_over_are_pruned(frontier):
    frontier.add(entries("ab", 1))
    frontier.lease("w", 2)
    frontier.release("w", {"a.pt": (0, 0), "b.pt": (600, 0)})
    frontier.reserve({"over": 0})
    time.sleep(0.01)
    frontier.reserve({"lasting": 600})
    frontier.renew("w", {})
    assert frontier.database.json("SELECT json_group_array(host) FROM hosts") == ["b.pt"]
    assert frontier.database.json("SELECT json_group_array(name) FROM bookings") == ["lasting"]


def test_reads_take_no_write_lock(frontier, path):
    [entry] = entries("a", 1)
    frontier.add([entry])
    frontier.lease("w", 1)
    with frontier.database.transaction(), closing(SqliteFrontier(path, "census")) as reader:
        assert reader.unseen([entry]) == reader.lease("w", 1) == []
        assert reader.peek("w", {"a.pt": 1})["a.pt"].entries == [entry]


def steps_of_a_round(path, size):
    """Instructions of SQLite's machine, which unlike seconds are the same on every run."""
    with closing(SqliteFrontier(path, "census")) as frontier:
        frontier.join("w", 600, {})
        large = entries(["large"], 2 * size)
        frontier.add([*large, *entries(range(size), 2)])
        frontier.lease("w", size // 2)
        frontier.acknowledge("w", [], [(entry, 600) for entry in large[:size]])
        frontier.release("w", dict.fromkeys(frontier.held("w"), (600, 0)) | {"large.pt": (0, 0)})
        frontier.add(entries(parked := [f"parked{n}" for n in range(size)], 3))
        waiting = [lease.host for lease in frontier.lease("w", len(parked) + 1)]
        frontier.release("w", dict.fromkeys(waiting, (0, 0)), dict.fromkeys(set(waiting) - {"large.pt"}, "192.0.2.1"))
        frontier.renew("w", {})
        steps = []
        frontier.database._connection.set_progress_handler(lambda: steps.append(1), 1)
        frontier.add(frontier.unseen(entries(["new"], 5)))
        hosts = [lease.host for lease in frontier.lease("w", 5)]
        assert "large.pt" in hosts
        assert len(frontier.lease_waiting("w", dict.fromkeys(frontier.lines(), 3))) == 3
        backlogs = frontier.peek("w", dict.fromkeys(hosts, 2)).values()
        frontier.acknowledge("w", [each.entries[0] for each in backlogs], [(each.entries[1], 9) for each in backlogs])
        frontier.release("w", dict.fromkeys(hosts, (1, 0)))
        frontier.renew("w", {})
        assert (frontier.is_empty(), frontier.active_hosts(5), len(frontier.longest(5))) == (False, 5, 5)
        return len(steps)


def test_the_work_of_a_round_does_not_grow_with_the_frontier(tmp_path):
    assert steps_of_a_round(tmp_path / "large", 3000) < 1.2 * steps_of_a_round(tmp_path / "small", 30)


def drain(path, start, worker, results):
    start.wait()
    frontier = SqliteFrontier(path, "census")
    frontier.join(worker, 600, {})
    frontier.add(entries(range(20), 10))
    taken = []
    while not frontier.is_empty():
        hosts = [lease.host for lease in frontier.lease(worker, 3)]
        done = [entry for each in frontier.peek(worker, dict.fromkeys(hosts, 4)).values() for entry in each.entries]
        frontier.acknowledge(worker, done)
        frontier.release(worker, dict.fromkeys(hosts, (0, 0)))
        taken += done
    results.put(taken)


@pytest.mark.slow
def test_processes_take_each_entry_once(path):
    context = multiprocessing.get_context("fork")
    start, results = context.Barrier(3), context.Queue()
    processes = [context.Process(target=drain, args=(path, start, name, results), daemon=True) for name in "abc"]
    for process in processes:
        process.start()
    taken = [entry for _ in processes for entry in results.get(timeout=60)]
    for process in processes:
        process.join()
    assert sorted(taken) == sorted(entries(range(20), 10))
