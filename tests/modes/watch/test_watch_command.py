"""Real watches of sites on loopback. A day's budget is so large that a page is visited a few times a second."""

import itertools
import json
import signal
import time

import pytest

from netcensus.modes.watch import history
from netcensus.storage.workspace import Workspace
from tests.support.census import wait_until
from tests.support.web import html, reply

HOME = "http://www.example.pt"
A_SECOND = 20
BUDGET = A_SECOND * 86_400


def serve(web):
    ticks = itertools.count()
    pages = {
        "/": html("Home", ["/clock", "/tagged", "/edited", "/doomed", "/logo.png", "http://other.pt/"]),
        "/clock": lambda _: html("Clock", text=f"It is {time.time()}, and you are visitor {next(ticks)}."),
        "/tagged": lambda hit: (
            reply(status=304) if hit.headers.get("if-none-match") == '"a"' else html("Tagged", ETag='"a"')
        ),
        "/edited": html("Edited", text="The shop is open. " + "Much else stays as it was. " * 200),
        "/doomed": html("Doomed"),
        "/logo.png": reply(b"png", mime="image/png"),
        "/new": html("New", text="A page that the census never saw."),
        "/private": html("Private"),
        "/robots.txt": reply("User-agent: *\nDisallow: /private", mime="text/plain"),
    }
    web.site("www.example.pt", pages)
    web.site("other.pt", {"/": html("Other")})
    return pages


def visits(census, path, servers):
    with Workspace(census.workspace, servers) as workspace:
        if not (watch := workspace.find("watch")):
            return []
        page = history.load(watch.store, [HOME + path]).get(HOME + path)
        return history.visits(watch.store, HOME + path, page) if page else []


@pytest.mark.parametrize("back_end", ["sqlite", "cluster"])
def test_a_watch_learns_follows_and_resumes(back_end, web, census, request):
    servers = {}
    if back_end == "cluster":
        servers = {name: request.getfixturevalue(name.lower()) for name in ("MONGO_URL", "REDIS_URL")}
    pages = serve(web)
    census.crawl([f"{HOME}/"], CENSUS_MAX_PER_HOST=9, **servers)

    def state():
        with Workspace(census.workspace, servers) as workspace:
            latest = workspace.census()
            return latest.store.facts(), [list(latest.store.dump(t)) for t in ("resources", "transactions", "notes")]

    def seen(path):
        return visits(census, path, servers)

    before = state()
    web.hits.clear()
    first = census.launch("watch", "--budget", str(BUDGET), "--policy", "uniform", "--workers", "2", **servers)
    wait_until(lambda: first.poll() or all(len(seen(path)) > 2 for path in ("/edited", "/doomed", "/clock", "/tagged")))
    first.signal_all(signal.SIGKILL)
    first.finish(-signal.SIGKILL)

    pages["/edited"] = pages["/edited"].replace(b"open", b"shut")
    pages["/"] = html("Home", ["/new", "/private", "/new.png"], "Fresh news on a page of its own.")
    del pages["/doomed"]
    second = census.launch("watch", **servers)
    wait_until(lambda: second.poll() or (len(seen("/new")) > 2 and seen("/doomed")[-2].result == "404"))
    wait_until(lambda: second.poll() or any(visit.text_changed for visit in seen("/edited")))
    second.terminate()
    second.finish(130)

    assert {(visit.bytes_changed, visit.text_changed) for visit in seen("/clock")[1:]} == {(True, False)}
    assert {visit[1:] for visit in seen("/tagged")[1:]} == {("304", False, False)}
    assert [sum(bool(visit.text_changed) for visit in seen(path)) for path in ("/edited", "/doomed")] == [1, 1]
    assert {"/private", "/logo.png", "/new.png"}.isdisjoint(hit.target for hit in web.hits)
    assert state() == before

    assert "The shop is shut." in census.run("watched", f"{HOME}/edited", "--copy", **servers).stdout
    assert "changed  changed" in census.run("watched", f"{HOME}/edited", **servers).stdout
    summary = json.loads(census.run("watched", "--json", **servers).stdout)
    assert (summary["pages"], summary["policy"], summary["text_changes"]) == (7, "uniform", 3)
    assert 0 < summary["planned"]["freshness"] < 1


def test_a_link_with_a_fresh_token_adds_no_endless_pages(web, census):
    ticks = itertools.count()
    web.site("a.pt", lambda hit: html("Home", [] if "?" in hit.target else [f"/?t={next(ticks)}"], "Always the same."))
    running = census.launch("watch", "--budget", str(BUDGET), "--site", "a.pt", **census.settings)
    wait_until(lambda: running.poll() or len({hit.target for hit in web.hits}) > 10)
    running.terminate()
    running.finish(130)
    assert json.loads(census.run("watched", "--json").stdout)["pages_visited"] <= 3


def test_the_budget_holds_across_workers_when_every_page_is_due(web, census):
    for number in range(8):
        web.site(f"s{number}.pt", {"/": html("Home", map(str, range(9)))} | {f"/{n}": html("Page") for n in range(9)})
    census.crawl([f"http://s{number}.pt/" for number in range(8)])
    web.hits.clear()
    running = census.launch("watch", "--budget", str(7 * 86_400), "--workers", "2")
    wait_until(lambda: running.poll() or len(web.hits) >= 25)
    running.terminate()
    running.finish(130)
    starts = sorted(hit.start for hit in web.hits)
    assert len(starts) <= 7 * (starts[-1] - starts[0]) + 7
    assert "Largest groups" in census.run("watched").stdout


def test_a_restart_gains_no_request_and_a_site_needs_no_census(web, census):
    serve(web)
    for run in range(2):
        running = census.launch("watch", "--budget", "1", "--site", "https://WWW.example.pt/", **census.settings)
        wait_until(lambda: web.hits or running.poll())  # noqa: B023
        if run:
            next(line for line in running.stderr if "requests/s" in line)
        running.terminate()
        running.finish(130)
    assert [hit.target for hit in web.hits] == ["/robots.txt"]


def test_chosen_sites_a_lost_frontier_and_mistakes(web, census):
    serve(web)
    assert "no watch" in census.run("watched", expect=2).stderr
    census.crawl([f"{HOME}/"], "--census", "first")
    assert "--budget" in census.run("watch", expect=2).stderr
    assert "is a census" in census.run("watch", "--name", "first", expect=2).stderr
    assert "outside the scope" in census.run("watch", "--budget", "9", "--site", "a.com", expect=2).stderr
    web.hits.clear()
    running = census.launch("watch", "--budget", str(BUDGET), "--site", "example.pt")
    wait_until(lambda: running.poll() or len(visits(census, "/", {})) > 1)
    running.terminate()
    running.finish(130)
    for file in census.workspace.glob("frontier.sqlite*"):
        file.unlink()
    earlier = visits(census, "/", {})
    running = census.launch("watch", "--policy", "poisson")
    wait_until(lambda: running.poll() or len(visits(census, "/", {})) > len(earlier))
    census.run("close", "--census", "watch")
    running.finish(1)
    assert visits(census, "/", {})[: len(earlier)] == earlier
    assert {hit.host for hit in web.hits} == {"www.example.pt"}
    assert json.loads(census.run("watched", "--json").stdout)["pages"] == 5
    for name in ("first", "watch"):  # The census that it goes with, or its own name.
        assert json.loads(census.run("watched", "--json", "--census", name).stdout)["watch"] == "watch"
    census.crawl([f"{HOME}/"], "--census", "second")
    assert "no watch of the census second" in census.run("watched", "--census", "second", expect=2).stderr
    assert "netcensus watch" in census.run("crawl", "--census", "watch", expect=2).stderr
