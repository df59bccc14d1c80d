"""The frontier and the store at national size, beside a census of 200,000 URLs.

    python -m benchmarks.national [--urls N] [--backend sqlite|cluster]

The URLs are generated. At the default size it needs about 10 GB of disk, and as much memory for the cluster.
"""

import argparse
import os
import random
import re
import secrets
import signal
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from benchmarks.national_census import generated_census
from benchmarks.national_fill import host_name
from netcensus.launch import preparing
from netcensus.model.entry import Entry
from netcensus.model.host_memory import MEMORY_NOTE
from netcensus.storage.store.base import Batch
from tests.support.census import CensusRunner, wait_until
from tests.support.web import ScriptedWeb, html

SMALL = 200_000
TURNS, HOSTS_A_TURN, URLS_A_HOST = 60, 50, 10
URLS_A_TURN = HOSTS_A_TURN * URLS_A_HOST
STEPS = ("calls", "status", "resume", "rebuild")


def load_seeds(generated):
    """Each host's home page, from a seeds.csv that then stays in the workspace."""
    seeds, hosts = generated.folder / "workspace" / "seeds.csv", len(generated.sizes)
    with generated.workspace(CENSUS_CONTACT="https://census.example/robot") as workspace:
        if "seeds" in workspace.census().store.facts():
            return
        seeds.parent.mkdir(exist_ok=True)
        seeds.write_text("url,sources\n" + "".join(f"https://{host_name(n)}/,names\n" for n in range(hosts)))
        began, used = time.monotonic(), time.process_time()
        census = preparing.prepare(workspace, None, seeds, lambda _: None)
        seconds, cpu = time.monotonic() - began, time.process_time() - used
        assert census.store.counts() == {"surface": {"pending": generated.urls}}
        largest = census.frontier.longest(1)[0].size
    print(f"{generated.urls:,} URLs on {hosts:,} hosts, the largest with {largest:,}")
    print(f"  seeds: {seconds:.1f} s, {cpu / hosts * 1e6:.0f} µs of the loader's CPU each")


class Turns:
    """What a worker asks of the back ends. Each turn takes the largest host, and others that no turn has had."""

    def __init__(self, census, hosts):
        self.store, self.frontier, self.hosts = census.store, census.frontier, hosts
        self.worker, self.chance, self.seconds = secrets.token_hex(8), random.Random(3), defaultdict(list)
        self.frontier.join(self.worker, 3600, {})

    @contextmanager
    def timing(self, name):
        began = time.perf_counter()
        yield
        self.seconds[name].append(time.perf_counter() - began)

    def take(self):
        with self.timing("lease"):
            hosts = [lease.host for lease in self.frontier.lease(self.worker, HOSTS_A_TURN)]
            self.store.notes(MEMORY_NOTE, hosts)
            backlogs = self.frontier.peek(self.worker, dict.fromkeys(hosts, URLS_A_HOST))
        done = [entry for backlog in backlogs.values() for entry in backlog.entries]
        assert len(done) == URLS_A_TURN
        self.add("add", hosts * URLS_A_HOST)
        self.add("add to random hosts", map(host_name, self.chance.choices(range(self.hosts), k=URLS_A_TURN)))
        batch = Batch(
            settled=[(entry, {"outcome": "ok", "status": 200, "mime": "text/html", "size": 9999}) for entry in done],
            transactions=[{"url": e.url, "host": e.host, "status": 200, "started_at": time.time()} for e in done],
        )
        with self.timing("acknowledge"):
            self.store.write(batch)
            self.frontier.acknowledge(self.worker, done)
        with self.timing("release"):
            self.frontier.release(self.worker, {host: (0, 0 if host == host_name(0) else 300) for host in hosts})

    def add(self, name, hosts):
        entries = [Entry(f"https://{host}/news/{secrets.token_hex(20)}", host, depth=5) for host in hosts]
        with self.timing(name):
            pending = self.store.write(Batch(self.frontier.unseen(entries)))
            self.frontier.add(pending)
        assert len(pending) == URLS_A_TURN


def compare_calls(small, large):
    """The two take turns, so that other work on the machine slows both alike."""
    with small.open() as first, large.open() as second:
        both = Turns(first, len(small.sizes)), Turns(second, len(large.sizes))
        for turn in range(TURNS):
            for each in both[:: 1 if turn % 2 else -1]:
                each.take()
        for each in both:
            each.frontier.evict(each.worker)
            # A checkpoint falls on whichever call fills the journal, so the sum is the steadiest figure.
            each.seconds["the whole turn"] = list(map(sum, zip(*each.seconds.values(), strict=True)))
    print(
        f"ms for {HOSTS_A_TURN} hosts or {URLS_A_TURN} URLs, at {small.urls:,} and at {large.urls:,} (target: 3 times)"
    )
    for name in both[0].seconds:
        parts = []
        for average in (statistics.mean, statistics.median):
            before, after = (average(each.seconds[name]) * 1000 for each in both)
            parts.append(f"{average.__name__} {before:6.1f} {after:6.1f} {after / before:4.1f} times")
        print(f"  {name:20}", "   ".join(parts))


def time_status(commands):
    seconds, cpu = defaultdict(list), defaultdict(list)
    for _ in range(3):
        for generated, runner in commands.items():
            began, used = time.monotonic(), sum(os.times()[2:4])
            runner.run("status", **generated.backends)
            seconds[generated].append(time.monotonic() - began)
            cpu[generated].append(sum(os.times()[2:4]) - used)
    for generated, spans in seconds.items():
        print(f"status at {generated.urls:,}: at worst {max(spans):.2f} s, CPU {max(cpu[generated]):.2f} s (target: 2)")


def time_resumes(commands, web):
    """From starting the command until the server is asked for a page, which comes after robots.txt."""
    cases = (("after a stop", False, signal.SIGKILL), ("after kill -9", False, signal.SIGKILL))
    for name, with_seeds, ending in (*cases, ("after kill -9, with --seeds", True, signal.SIGINT)):
        for generated, runner in commands.items():
            wait_until(lambda: not web.open_connections)
            web.hits.clear()
            began = time.monotonic()
            crawl = runner.start(runner.workspace / "seeds.csv" if with_seeds else None, **generated.backends)
            while not (pages := [hit for hit in web.hits if hit.target != "/robots.txt"]):
                assert crawl.poll() is None, crawl.stderr.read()
                time.sleep(0.05)
            crawl.signal_all(ending)
            crawl.finish(expect=None)
            print(f"resume {name}, at {generated.urls:,}: {pages[0].start - began:.1f} s (target: 10)")


def watch_rebuild(generated, runner, seconds):
    """Lose the frontier, and follow a crawl's rebuilding of it for so long."""
    with generated.workspace() as workspace:
        if generated.backends:
            workspace.redis.flushall(asynchronous=True)
        for file in workspace.path.glob("frontier.sqlite*"):
            file.unlink()
    began, crawl = time.monotonic(), runner.start(None, **generated.backends)
    for line in crawl.stderr:
        print(f"  {time.monotonic() - began:5.1f} s  {line}", end="")
        if time.monotonic() - began > seconds or re.search(r"\d discovered", line):
            break
    crawl.signal_all(signal.SIGKILL)
    crawl.finish(expect=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--urls", type=int, default=20_000_000)
    parser.add_argument("--backend", choices=("sqlite", "cluster"), default="sqlite")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="`rebuild` destroys the frontier")
    parser.add_argument("--rebuild-seconds", type=float, default=60, help="how long to follow the rebuild")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the censuses there, and use them again")
    options = parser.parse_args()
    if options.urls <= SMALL:
        parser.error(f"--urls must be over {SMALL:,}")
    with tempfile.TemporaryDirectory() as scratch:
        folder, backend = (options.keep or Path(scratch)).resolve(), options.backend
        with (
            generated_census(folder / f"{backend}-{SMALL}", SMALL, backend, options.keep) as small,
            generated_census(folder / f"{backend}-{options.urls}", options.urls, backend, options.keep) as large,
            ScriptedWeb() as web,
            CensusRunner(web, small.folder) as small_runner,
            CensusRunner(web, large.folder) as large_runner,
        ):
            web.site("*.pt", html("A page"))
            commands = {small: small_runner, large: large_runner}
            for generated in commands:
                load_seeds(generated)
            if "calls" in options.steps:
                compare_calls(small, large)
            if "status" in options.steps:
                time_status(commands)
            if "resume" in options.steps:
                time_resumes(commands, web)
            if "rebuild" in options.steps:
                watch_rebuild(large, large_runner, options.rebuild_seconds)
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
