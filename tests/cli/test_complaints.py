import asyncio
import json
import threading

from tests.support.census import await_heartbeats, wait_until
from tests.support.web import html, reply


def test_a_live_opt_out_stops_follow_ups_and_holds_in_a_later_census(web, census):
    asked, opted_out = threading.Event(), threading.Event()

    async def refuses_head(hit):
        asked.set()
        await asyncio.to_thread(opted_out.wait, 60)
        return reply(status=405)

    web.site("www.a.pt", {"/": html("A", ["/1.png", "/2.png"]), "/1.png": refuses_head, "/2.png": refuses_head})
    web.site("b.pt", {"/": html("B")})
    seeds = ["http://www.a.pt/", "http://b.pt/"]
    crawl = census.start(seeds)
    wait_until(asked.is_set)
    assert json.loads(census.run("requests", "www.a.pt", "--json").stdout)["count"] >= 1
    census.run("opt-out", "A.pt", "--reason", "asked by mail")
    with census.open() as opened:
        await_heartbeats(opened.frontier, 2)
    opted_out.set()
    crawl.finish()
    assert [hit.method for hit in web.hits if hit.host == "www.a.pt"] == ["GET", "GET", "HEAD"]
    assert {census.outcomes()[f"http://www.a.pt/{n}.png"] for n in (1, 2)} == {"opted_out"}

    web.hits.clear()
    web.dns.queries.clear()
    census.crawl(seeds, "--census", "later")
    assert census.outcomes("later") == {"http://www.a.pt/": "opted_out", "http://b.pt/": "ok"}
    assert {hit.host for hit in web.hits} == {query.name.rstrip(".") for query in web.dns.queries} == {"b.pt"}

    log = json.loads(census.run("requests", web.address_of("b.pt"), "--json", "--all").stdout)
    assert (log["count"], log["statuses"], len(log["requests"])) == (4, {"200": 2, "404": 2}, 4)
    assert "GET http://b.pt/robots.txt" in census.run("requests", "http://B.pt/x", "--census", "later").stdout
    assert ": 0." in census.run("requests", "127.0.0.0/8", "--until", "2001-01-01").stdout


def test_a_network_opt_out_before_any_census_and_its_removal(web, census):
    web.site("a.pt", {"/": html("A")}, "127.3.0.1")
    web.dns.names["a.pt"].append("127.4.0.9")
    web.site("b.pt", {"/robots.txt": reply(status=301, Location="http://a.pt/robots.txt"), "/": html("B")})
    census.run("opt-out", "127.4.0.0/24", "--reason", "the provider asked")
    assert "the provider asked" in census.run("opt-out", "--list").stdout
    census.crawl(["a.pt", "http://b.pt/"])
    assert census.outcomes()["https://a.pt/"] == "opted_out"
    assert {hit.host for hit in web.hits} == {"b.pt"}

    census.run("opt-out", "--remove", "127.4.0.1", expect=2)
    assert "retry --outcome opted_out" in census.run("opt-out", "--remove", "127.4.0.0/24").stdout
    census.run("retry", "--outcome", "opted_out")
    census.crawl()
    assert census.outcomes()["https://a.pt/"] == "ok"
