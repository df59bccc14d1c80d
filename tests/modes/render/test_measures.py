"""What one run in a real browser finds on sites of every kind."""

import asyncio
import base64
import itertools
from types import SimpleNamespace

import pytest

from tests.support.census import CensusRunner
from tests.support.rendering import SHELL, WORDS, by_host, page, render, script, table
from tests.support.web import NOT_FOUND, ScriptedWeb, html, reply

pytestmark = pytest.mark.slow

DELAY = 0.3
BUDGET = 5
FILL = f"app.innerHTML = '<main>{WORDS}</main>'"
PATHS = f"""if (location.pathname == '/old') history.replaceState(null, '', '/b');
app.innerHTML = location.pathname + '<main>{WORDS}<a href="/a">a</a><a href="/old">b</a>' +
'<a href="/a#top">c</a><a href="/f.pdf">d</a></main>';
fetch('/slow')"""
HASHES = f"""app.innerHTML = '<main>{WORDS}<a href="#/">0</a><a href="#/a">a</a><a href="#/a?id=title">b</a>' +
'<a href="#top">c</a><a href="#/logout">d</a><a href="#/README">g</a></main>' +
{{'#/a': '<a href="#!deep">e</a>', '#!deep': 'f'}}[location.hash]"""
ENDLESS = f"""app.innerHTML = `<main>${{location.pathname}} {WORDS}<a href="${{location.pathname}}x">a</a></main>`"""
BANNER = f"""document.body.insertAdjacentHTML('beforeend', '<div>We use cookies. {WORDS}<button>Yes</button></div>' +
'<ul>' + [1, 2, 3, 4, 5, 6].map(n => `<li><a href="/${{n}}">Menu item</a>`).join('') + '</ul>')"""
LIAR = """for (const name of ['outerHTML', 'innerHTML'])
    Object.defineProperty(Element.prototype, name, {get: () => ''});
document.querySelectorAll = Array.prototype.map = JSON.stringify = Promise.prototype.then = () => { throw 1 };
Object.defineProperty(window, 'axe', {value: {run: () => ({violations: []})}})"""


def application(code):
    async def slow():
        await asyncio.sleep(0.4)
        return reply("{}")

    def answer(hit):
        if hit.target == "/slow":
            return slow()
        return script(code) if hit.target == "/app.js" else NOT_FOUND if "." in hit.target else reply(SHELL)

    return answer


SITES = {
    "paths.pt": application(PATHS),
    "hashes.pt": application(HASHES),
    "endless.pt": application(ENDLESS),
    "late.pt": application(f"setTimeout(() => {{ {FILL} }}, 1200)"),
    "shadow.pt": application(f"app.attachShadow({{mode: 'closed'}}).innerHTML = '<p>{WORDS}</p>'"),
    "banner.pt": {"/": reply(f"<h1>Café Central</h1><p>Aberto todos os dias.</p><script>{BANNER}</script>")},
    "frames.pt": {"/": reply('<frameset><frame src="/inner"></frameset>'), "/inner": page("")},
    "liar.pt": {"/": page('<img src="/i.png">', LIAR, Content_Security_Policy="script-src 'unsafe-inline'")},
    "door.pt": {"/": reply("<script>location = '/pt/'</script>"), "/pt/": page("")},
    "polling.pt": {"/": page("", "setInterval(() => fetch('/' + Math.random()), 200)")},
    "moved.pt": {"/": reply(status=301, Location="http://www.plain.pt/pt/")},
    "www.plain.pt": {
        "/": reply(status=301, Location="/pt/"),
        "/pt/": page(
            '<a href="/pt/a">a</a><a href="/acessibilidade">b</a><script src="//meter.com/m.js"></script>',
            "document.cookie = 'a=1'; document.body.insertAdjacentHTML('beforeend', `<a href=/${'new'}>c</a>`);"
            "fetch('/data.json')",
            Set_Cookie="b=2",
        ),
        "/pt/a": html("A", text="Uma outra página"),
    },
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with ScriptedWeb() as web, CensusRunner(web, tmp_path_factory.mktemp("census")) as census:
        for host, pages in SITES.items():
            web.site(host, pages)
        web.site("meter.com", {"/m.js": script("1")})
        census.crawl([f"http://{host}/" for host in SITES])
        before = census.rows()
        web.hits.clear()
        options = ("--site-budget", BUDGET, "--pages", 2, "--thumbnails")
        said = render(census, *options, CENSUS_DELAY=DELAY, CENSUS_PAGE_SECONDS=9).stdout
        assert census.rows() == before
        yield SimpleNamespace(
            census=census, hits=web.hits, pages=by_host(census), said=said, name=census.facts()["name"]
        )


def behind(run, host):
    rows = table(run.census, "stratum_resources")
    return {row["url"].removeprefix(f"http://{host}"): row["outcome"] for row in rows if row["host"] == host}


def test_only_applications_need_scripts(run):
    assert {host: row["outcome"] for host, row in run.pages.items() if row["outcome"] != "ok"} == {}
    needy = {host for host, row in run.pages.items() if row["needs_scripts"]}
    assert needy == {"paths.pt", "hashes.pt", "endless.pt", "late.pt", "shadow.pt"}
    assert {row["host"] for row in table(run.census, "stratum_resources")} == needy


def test_a_home_page_counts_once_and_where_it_lands(run):
    assert run.pages["www.plain.pt"]["url"] == "http://www.plain.pt/pt/"
    assert set(run.pages) == set(SITES) - {"moved.pt"}
    assert {row["population"] for row in run.pages.values()} == {len(SITES) - 1}
    others = [row for row in table(run.census, "rendered_pages") if not row["is_home"]]
    assert len(others) == 2 and not {row["url"] for row in others} & {row["url"] for row in run.pages.values()}


def test_the_measures_of_a_plain_page(run):
    expected = {
        "plain_words": 152,
        "words": 153,
        "plain_links": 2,
        "links": 3,
        "missed_links": 1,
        "plain_resources": 1,
        "resources": 2,
        "missed_resources": 1,
        "requests": 3,
        "refused_requests": 0,
        "third_parties": ["meter.com"],
        "cookies": 2,
        "has_accessibility_statement": True,
    }
    row = run.pages["www.plain.pt"]
    assert {name: row[name] for name in expected} == expected
    assert row["bytes"] == len(SITES["www.plain.pt"]["/pt/"]) + len(script("1")) + len(NOT_FOUND)


@pytest.mark.parametrize("host", ["frames.pt", "door.pt", "liar.pt"])
def test_both_sides_have_the_text_of_a_frame_or_behind_a_door_and_no_script_can_hide_it(run, host):
    assert (run.pages[host]["plain_words"], run.pages[host]["words"]) == (150, 150)


def test_axe_runs_under_a_strict_policy_and_cannot_be_faked(run):
    row = run.pages["liar.pt"]
    assert (row["accessibility_faults"], row["wcag_criteria"]) == (["image-alt"], ["1.1.1"])
    assert run.pages["late.pt"]["accessibility_faults"] == []


def test_routes_in_the_path_and_after_the_hash_are_found(run):
    assert behind(run, "paths.pt") == {"/": "ok", "/a": "ok", "/old": "redirect", "/b": "ok"}
    assert behind(run, "hashes.pt") == {"/": "ok", "/#/a": "ok", "/#!deep": "ok", "/#/logout": "skipped"}


def test_a_route_that_shows_the_same_as_another_counts_once(run):
    assert run.census.outcomes(f"render-{run.name}")["http://hashes.pt/#/README"] == "ok"
    assert "/#/README" not in behind(run, "hashes.pt")
    counted = sum(row["outcome"] == "ok" for row in table(run.census, "stratum_resources"))
    assert f"browser found: {counted}." in run.said


def test_endless_routes_end_at_the_budget(run):
    assert sorted(behind(run, "endless.pt").values()) == ["limit", *["ok"] * BUDGET]


def test_a_host_rests_after_the_last_request_of_a_page_and_sends_its_script_once(run):
    hits = [hit for hit in run.hits if hit.host == "paths.pt"]
    rests = [page.start - last.end for last, page in itertools.pairwise(hits) if last.target == "/slow"]
    assert len(rests) >= 4 and min(rests) >= DELAY
    assert [hit.target for hit in hits].count("/app.js") == 1


def test_each_home_page_has_a_thumbnail(run):
    pictures = {row["host"]: base64.b64decode(row["jpeg"]) for row in table(run.census, "rendered_thumbnails")}
    assert set(pictures) == set(run.pages)
    assert all(picture.startswith(b"\xff\xd8") and len(picture) < 30_000 for picture in pictures.values())
