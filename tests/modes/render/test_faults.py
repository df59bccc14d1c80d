"""Limits, crashes, interruptions and a missing browser."""

import asyncio
import contextlib
import os
import signal
import threading

import psutil
import pytest

from netcensus.modes.render.draw import draw
from tests.support.census import wait_until
from tests.support.rendering import SHELL, WORDS, by_host, page, render, script, start, table
from tests.support.web import NOT_FOUND, reply

pytestmark = pytest.mark.slow


def crawl(web, census, sites):
    for host, pages in sites.items():
        web.site(host, pages)
    census.crawl([f"http://{host}/" for host in sites])
    web.hits.clear()


def kill(command, mark):
    """Those of the command's own processes whose command line has the mark."""
    for process in psutil.Process(command.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if mark in " ".join(process.cmdline()):
                process.kill()


def test_a_limit_or_a_crash_costs_that_page_alone(web, census):
    def crash(_):
        kill(command, "--type=renderer")
        return NOT_FOUND

    def lose_the_browser_once(_):
        if not lost.is_set():
            lost.set()
            kill(command, "--remote-debugging-pipe")
        return NOT_FOUND

    lost, large = threading.Event(), reply(b"x" * 20_000_000, mime="text/plain")
    sites = {
        "memory.pt": {"/": page("", "for (const kept = []; ; ) kept.push(new Uint8Array(5e7).fill(1))")},
        "requests.pt": {"/": page("", "for (let n = 0; n < 1100; n++) fetch('/logout?n=' + n)")},
        "bytes.pt": {"/": page("", "for (let n = 0; n < 6; n++) fetch('/' + n).then(answer => answer.blob())")}
        | {f"/{n}": large for n in range(6)},
        "crash.pt": {"/": page("", "fetch('/now')"), "/now": crash},
        "unlucky.pt": {"/": page("", "fetch('/now')"), "/now": lose_the_browser_once},
        "fine.pt": {"/": page("")},
    }
    crawl(web, census, sites)
    command = start(census, CENSUS_BROWSERS=1, CENSUS_PAGE_SECONDS=300, CENSUS_PAGE_MEMORY=900)
    command.finish(timeout=600)
    assert {host: (row["outcome"], row["reason"]) for host, row in by_host(census).items()} == {
        "memory.pt": ("limit", "memory"),
        "requests.pt": ("limit", "requests"),
        "bytes.pt": ("limit", "bytes"),
        "crash.pt": ("limit", "crash"),
        "unlucky.pt": ("ok", None),
        "fine.pt": ("ok", None),
    }


def test_a_hang_costs_that_page_alone(web, census):
    """Whichever page comes first hangs."""
    sites = {host: {"/": page('<script src="/a.js"></script>')} for host in ("a.pt", "b.pt")}
    crawl(web, census, sites)
    codes = iter(("for (;;) {}", "1"))
    for pages in sites.values():
        pages["/a.js"] = lambda _: script(next(codes))
    render(census, CENSUS_BROWSERS=1, CENSUS_PAGE_SECONDS=5)
    assert {(row["outcome"], row["reason"]) for row in by_host(census).values()} == {
        ("timeout", "timeout"),
        ("ok", None),
    }


def test_an_outage_of_ours_costs_no_page_its_scripts(web, census):
    def application(_):
        if not cut.is_set():
            cut.set()
            web.down()
        return script(f"app.innerHTML = '{WORDS}'")

    cut, sites = threading.Event(), {f"s{number}.pt": {"/": reply(SHELL)} for number in range(4)}
    crawl(web, census, sites)
    for pages in sites.values():
        pages["/app.js"] = application
    command = start(census, "--site-budget", 0, "--name", "side")
    wait_until(cut.is_set)
    with census.open("side") as side:
        wait_until(lambda: any(worker.get("paused") for worker in side.frontier.workers().values()))
    web.up()
    command.finish(timeout=600)
    assert {host: row["needs_scripts"] for host, row in by_host(census).items()} == dict.fromkeys(sites, True)


def test_faults_of_ours_cost_no_row_and_the_run_resumes(web, census, tmp_path, monkeypatch):
    async def stall_the_third(hit):
        ran.append(hit)
        if len(ran) == 3:
            await asyncio.Event().wait()
        return NOT_FOUND

    ran = []
    sites = {f"s{number}.pt": {"/": page("", "fetch('/ran')"), "/ran": stall_the_third} for number in range(6)}
    crawl(web, census, sites)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        (line,) = census.run("render", expect=2).stderr.splitlines()
    assert "install Chromium" in line and web.hits == []

    broken = tmp_path / "chromium"
    broken.write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    assert "does not start" in render(census, "--homes", 5, expect=1, CENSUS_CHROMIUM=broken).stderr
    (side,) = (name for name in os.listdir(census.workspace / "censuses") if name.startswith("render"))  # noqa: PTH208
    assert set(census.outcomes(side).values()) == {"pending"}

    command = start(census, CENSUS_BROWSERS=1)
    wait_until(lambda: len(ran) >= 3 and list(census.outcomes(side).values()).count("ok") >= 2)
    processes = psutil.Process(command.pid).children(recursive=True)
    command.signal_all(signal.SIGINT)
    command.finish(130)
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in processes))
    assert f"http://{ran[2].host}/ran" in {row["url"] for row in census.table("transactions", side)}
    rows = table(census, "rendered_pages")
    assert [row["url"] for row in rows] == draw((f"http://{host}/" for host in sites), 5, 0)
    outcomes = [row["outcome"] for row in rows]
    assert outcomes == sorted(outcomes) and set(outcomes) <= {"ok", "pending"} and outcomes[-1] == "pending"

    done = {url.split("/")[2] for url, outcome in census.outcomes(side).items() if outcome == "ok"}
    web.hits.clear()
    assert "other options" in render(census, "--homes", 6, expect=2).stderr
    render(census)
    assert [(row["outcome"], row["population"]) for row in table(census, "rendered_pages")] == [("ok", 6)] * 5
    assert web.hits and not done & {hit.host for hit in web.hits}
