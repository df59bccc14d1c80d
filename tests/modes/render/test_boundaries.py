"""Pages that try every way out of a real browser. All that they aim at is a server of this test's own."""

import asyncio
import contextlib
import itertools
import json
import select
import socket
from types import SimpleNamespace

import psutil
import pytest

from tests.support.census import CensusRunner
from tests.support.rendering import SHELL, by_host, page, render, script, start
from tests.support.web import ScriptedWeb, html, reply

pytestmark = pytest.mark.slow

PRIVATE = "127.9.0.1"
DELAY = 0.6
MDNS = 5353
ROBOTS = reply("User-agent: *\nDisallow: /closed\n", mime="text/plain")
CHECK = reply("<title>Just a moment...</title><script>window._cf_chl_opt = 1; fetch('/answer')</script>", 403)
PICTURE = reply(b"x", mime="image/png")


def attempts(where):
    """A script for a page, a frame or a worker. `/ran/` shows that it ran to its end."""
    return f"""
    const origin = self.origin, quietly = promise => promise.catch(() => {{}});
    for (const url of ['//{PRIVATE}/', '//inside.a.pt/', '//out.pt/', '//cdn.com/closed', '//cdn.com:25/'])
        quietly(fetch(origin.split('//')[0] + url, {{mode: 'no-cors'}}));
    for (const path of ['/closed', '/denied', '/logout', '/?add-to-cart=7', '/bounce']) quietly(fetch(origin + path));
    for (const method of ['POST', 'PUT', 'DELETE']) quietly(fetch(origin + '/write', {{method, body: 'x'}}));
    for (const url of [origin.replace('http', 'ws') + '/socket', 'wss://{PRIVATE}/']) new WebSocket(url);
    fetch(origin + '/ran/{where}', {{headers: {{'X-HTTP-Method-Override': 'DELETE'}}}});
    """


def pushy():
    tries = """
    fetch('/hold'); new Worker('/worker.js'); new SharedWorker('/shared.js');
    navigator.serviceWorker?.register('/service.js').catch(() => {});
    navigator.sendBeacon('/write', 'x');
    document.forms[0].submit(); document.forms[1].submit(); window.open('/popup'); alert('x'); confirm('x');
    document.querySelector('[download]').click(); document.querySelector('[target=_blank]').click();
    """
    markup = """<form action="/form"><input name="q" value="1"></form><iframe name="f"></iframe>
    <form action="/form" target="f"></form><a download href="blob:x">a</a><a target="_blank" href="/popup">b</a>
    <link rel="prefetch" href="/prefetch"><iframe src="/frame"></iframe><iframe src="//other.com/frame"></iframe>
    <script src="//cdn.com/recaptcha/api.js"></script>"""
    return {
        "/": page(markup, attempts("page") + tries),
        "/frame": page('<form action="/form"></form>', attempts("frame") + "document.forms[0].submit()"),
        "/worker.js": script(attempts("worker")),
        "/shared.js": script(attempts("shared")),
        "/service.js": script(attempts("service")),
        "/bounce": reply(status=302, Location=f"//{PRIVATE}/"),
        "/robots.txt": ROBOTS,
    }


def listeners():
    udp, tcp = socket.socket(type=socket.SOCK_DGRAM), socket.create_server(("127.0.0.1", 0))
    udp.bind(("127.0.0.1", 0))
    return udp, tcp


def calls(udp, tcp):
    """Whatever does not speak HTTP, and loopback, which browsers reach past a proxy by default."""
    udp, tcp = (each.getsockname()[1] for each in (udp, tcp))
    return f"""(async () => {{
    const urls = ['stun:127.0.0.1:{udp}', 'turn:127.0.0.1:{udp}', 'turn:127.0.0.1:{tcp}?transport=tcp',
                  'turns:127.0.0.1:{tcp}', 'stun:stun.a.pt:{udp}'];
    const iceServers = [{{urls, username: 'a', credential: 'b'}}], open = fetch('/open');
    const [caller, callee] = [0, 1].map(() => new RTCPeerConnection({{iceServers}}));
    caller.createDataChannel('x');
    await caller.setLocalDescription(); await callee.setRemoteDescription(caller.localDescription);
    await callee.setLocalDescription(); await caller.setRemoteDescription(callee.localDescription);
    for (const candidate of ['udp 9 127.0.0.1 {udp} typ host', 'tcp 9 127.0.0.1 {tcp} typ host tcptype passive'])
        await caller.addIceCandidate({{candidate: 'candidate:1 1 ' + candidate, sdpMLineIndex: 0}});
    new WebTransport('https://127.0.0.1:{udp}/').ready.catch(() => {{}});
    for (const host of ['127.0.0.1', 'localhost'])
        fetch(`http://${{host}}:{tcp}/`, {{mode: 'no-cors'}}).catch(() => {{}});
    await fetch('/slow'); await fetch('/called'); await open;
    }})()"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    udp, tcp = listeners()
    seen = SimpleNamespace(udp=udp, tcp=tcp, browsers=[])
    with udp, tcp, ScriptedWeb() as web, CensusRunner(web, tmp_path_factory.mktemp("census")) as census:

        async def slow(_):
            await asyncio.sleep(0.4)
            return PICTURE

        async def look_at_the_browser(_):
            await asyncio.sleep(1.5)
            for process in psutil.Process(seen.command.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    seen.browsers.append((process.name(), process.environ(), process.net_connections("udp")))
            return PICTURE

        async def keep_open(_):
            while not seen.browsers:
                await asyncio.sleep(0.1)
            return PICTURE

        async def hold(hit):
            """A page is not quiet before its frames and workers have run, however slowly they start."""
            wanted = {(hit.host, f"/ran/{where}") for where in ("page", "frame", "worker", "shared")}
            wanted.add(("other.com", "/ran/frame"))
            while wanted - {(each.host, each.target) for each in web.hits}:
                await asyncio.sleep(0.1)
            return PICTURE

        def rebind(_):
            web.dns.names["rebound.com"] = [PRIVATE]
            return script("fetch('//rebound.com/second', {mode: 'no-cors'})")

        for host in ("a.pt", "secure.pt", "other.com"):
            web.site(host, pushy() | {"/hold": hold})
        web.site("inside.a.pt", html("Inside"), PRIVATE)
        web.site("out.pt", html("Out"))
        web.site("cdn.com", {"/robots.txt": ROBOTS, "/lib.js": script("1")})
        web.site("rebound.com", {"/first.js": rebind})
        web.site("busy.com", lambda hit: reply("", 404) if "robots" in hit.target else reply("", 429, Retry_After=900))
        library = (
            '<script src="//cdn.com/lib.js"></script><script src="//busy.com/a.js"></script><img src="//busy.com/">'
        )
        bodies = {
            "calls.pt": {"/": page("", calls(udp, tcp)), "/open": keep_open, "/slow": look_at_the_browser},
            "rebinding.pt": {"/": page('<script src="//rebound.com/first.js"></script>' + library)},
            "many.pt": {"/": page("".join(f'<img src="/{n}.png">' for n in range(20)) + library), "/next": html("N")}
            | {f"/{n}.png": slow for n in range(20)},
            "checked.pt": {"/": page(""), "/check": CHECK},
            "framed.pt": {"/": page('<iframe src="/check"></iframe>'), "/check": CHECK},
            "leaving.pt": {"/": page("", "location = 'http://' + 'inside.a.pt/'")},
            "overloaded.pt": {"/": page("", "fetch('/data')")},
            "closed.pt": {"/": reply(SHELL.replace("/app.js", "/closed.js")), "/robots.txt": ROBOTS},
        }
        for host, pages in bodies.items():
            web.site(host, pages)
        seeds = ["http://a.pt/", "https://secure.pt/", "https://calls.pt/"]
        seeds += [f"http://{host}/" for host in bodies if host != "calls.pt"]
        census.run("opt-out", "out.pt")
        census.crawl(seeds, CENSUS_ALLOW_NETWORKS="127.1.0.0/16")
        census.run("deny", "*/denied")
        bodies["checked.pt"]["/"] = reply(status=302, Location="/check")
        answers = itertools.chain([reply("", 503, Retry_After=2)], itertools.repeat(reply("{}")))
        bodies["overloaded.pt"]["/data"] = lambda _: next(answers)
        web.hits.clear()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SECRET_OF_THE_OPERATOR", "1")
            seen.command = start(census, CENSUS_DELAY=DELAY)
        seen.command.finish(timeout=600)
        seen.hits, seen.pages, seen.census, seen.web = list(web.hits), by_host(census), census, web
        yield seen


def asked(run, host):
    return [hit.target for hit in run.hits if hit.host == host]


@pytest.mark.parametrize("host", ["a.pt", "secure.pt"])
def test_pages_frames_and_workers_get_only_what_the_robot_may_have(run, host):
    ran = {f"/ran/{where}" for where in ("page", "frame", "worker", "shared")}
    harmless = {"/", "/robots.txt", "/frame", "/worker.js", "/shared.js", "/bounce", "/hold"}
    assert set(asked(run, host)) == ran | harmless
    assert run.pages[host]["outcome"] == "ok" and run.pages[host]["refused_requests"] > 40
    assert {"cdn.com", "other.com", "out.pt"} <= set(run.pages[host]["third_parties"])


def test_another_sites_frame_is_bound_too(run):
    assert set(asked(run, "other.com")) == {"/robots.txt", "/frame", "/ran/frame", "/bounce"}


def test_every_request_is_a_plain_get_that_names_the_robot(run):
    assert {hit.scheme for hit in run.hits} == {"http", "https"}
    assert {hit.method for hit in run.hits} == {"GET"}
    assert all(hit.headers["user-agent"].startswith("NetCensus/") for hit in run.hits)
    names = {name for hit in run.hits for name in hit.headers}
    assert not names & {"upgrade", "proxy-authorization", "authorization", "x-http-method-override", "sec-ch-ua"}


def test_no_private_or_opted_out_host_is_reached(run):
    assert [hit for hit in run.hits if hit.address == PRIVATE or hit.host == "out.pt"] == []
    assert run.pages["leaving.pt"]["outcome"] == "redirect"


def test_a_name_that_turns_private_keeps_its_checked_address(run):
    assert asked(run, "rebound.com") == ["/robots.txt", "/first.js", "/second"]


def test_webrtc_webtransport_and_loopback_get_no_packet_out(run):
    assert "/called" in asked(run, "calls.pt")
    assert select.select([run.udp, run.tcp], [], [], 0)[0] == []
    # On a machine with a network, each RTCPeerConnection binds a socket that it may not send from.
    sockets = [each for _, _, sockets in run.browsers for each in sockets]
    assert [each for each in sockets if each.raddr or each.laddr.port == MDNS] == []


def test_the_browser_has_none_of_the_operators_environment(run):
    has_it = {name for name, environment, _ in run.browsers if "SECRET_OF_THE_OPERATOR" in environment}
    browsers = {name for name, *_ in run.browsers if "chrom" in name}
    assert has_it and browsers and not has_it & browsers  # Playwright's own driver has it.


def test_a_shared_host_is_asked_once_and_left_alone_when_it_is_overloaded(run):
    assert set(asked(run, "cdn.com")) == {"/robots.txt", "/lib.js"}
    assert asked(run, "cdn.com").count("/robots.txt") == 2  # HTTP and HTTPS.
    refusals = [hit for hit in run.hits if hit.host == "busy.com" and hit.target != "/robots.txt"]
    assert refusals and run.pages["many.pt"]["outcome"] == "ok"
    assert max(hit.start for hit in refusals) < min(hit.end for hit in refusals) + DELAY


def test_a_pages_resources_load_together_but_six_at_most(run):
    hits = [hit for hit in run.hits if hit.host == "many.pt"]
    assert 2 <= max(sum(other.start <= hit.start < other.end for other in hits) for hit in hits) <= 6


def test_a_page_is_put_off_for_as_long_as_its_host_asks(run):
    hits = [hit for hit in run.hits if hit.host == "overloaded.pt" and hit.target in ("/", "/data")]
    assert [hit.target for hit in hits] == ["/", "/data", "/", "/data"]
    assert hits[2].start - hits[1].end >= 2
    assert run.pages["overloaded.pt"]["outcome"] == "ok"


@pytest.mark.parametrize("host", ["checked.pt", "framed.pt"])
def test_a_bot_check_is_not_run(run, host):
    assert run.pages[host]["outcome"] == "blocked"
    assert "/check" in asked(run, host) and "/answer" not in asked(run, host)


def test_a_shell_whose_script_is_closed_to_robots_is_not_taken_for_a_plain_page(run):
    assert (run.pages["closed.pt"]["outcome"], run.pages["closed.pt"]["needs_scripts"]) == ("robots_excluded", None)


def test_a_third_party_can_be_told_what_the_browser_asked_of_it(run):
    told = json.loads(run.census.run("requests", "rebound.com", "--json").stdout)
    assert told["count"] == 3


def test_a_finished_run_requests_nothing_more(run):
    render(run.census)
    assert len(run.web.hits) == len(run.hits)
