"""`netcensus serve` on the demo census, in a real browser."""

import re
import shutil
from urllib.parse import urlsplit

import pytest

from tests.support import commands
from tests.support.browser import accessibility_faults, open_browser, open_page


@pytest.fixture(scope="module")
def address(demo_census, tmp_path_factory):
    workspace = shutil.copytree(demo_census.workspace, tmp_path_factory.mktemp("served") / "workspace", symlinks=True)
    with commands.start("netcensus", "serve", "--workspace", workspace, "--port=0") as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with open_browser() as opened:
        yield opened


def follow(page, selector):
    with page.expect_navigation():
        page.locator(selector).first.click()


def test_a_visit(address, browser):
    with open_page(f"{address}en/", browser=browser) as page:

        def text(selector):
            return page.locator(selector).first.inner_text()

        follow(page, ".site-bar a[href$=sites]")
        follow(page, "th[aria-sort] a")
        counts = [int(re.sub(r"\D", "", cell)) for cell in page.locator("td.sorted").all_inner_texts()]
        assert counts == sorted(counts) and counts[0] < counts[-1]
        host = text("tbody tr:last-child a")
        page.fill("[name=q]", host.upper())
        follow(page, "button")
        follow(page, f"tbody a[href$='/{host}']")
        assert (text("h1"), text("#count-resources dd")) == (host, f"{counts[-1]:,}")
        follow(page, "[hreflang=pt]")
        assert text("#count-resources dt") == "Recursos"
        follow(page, ".site-bar a[href$=query]")
        follow(page, "button")
        assert "text/html" in text(".result")


def test_back_shows_the_filters_that_apply(address, browser):
    def form():
        return page.evaluate("Object.fromEntries(new FormData(document.forms[0]))")

    with open_page(f"{address}en/resources?type=text", browser=browser) as page:
        applied, total = form(), page.inner_text("#total")
        for is_restored in (False, True):
            page.select_option("[name=type]", "image")
            page.fill("[name=q]", "logo")
            page.check("[name=unique]")
            if is_restored:  # Playwright turns the back-forward cache off, so this is the event that it would send.
                page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
            else:
                follow(page, "button")
                assert page.inner_text("#total") != total
                page.go_back()
            assert (form(), page.inner_text("#total")) == (applied, total)


def test_show_keeps_an_ascending_order(address, browser):
    with open_page(f"{address}en/sites?sort=pages&order=asc", browser=browser) as page:
        before = page.locator("td.sorted").all_inner_texts()
        follow(page, "button")
        assert page.locator("td.sorted").all_inner_texts() == before != before[::-1]


def test_the_other_language_keeps_typed_sql_and_the_section(address, browser):
    with open_page(f"{address}en/query", browser=browser) as page:
        page.fill("#sql", "SELECT 'ação' -- & unfinished")
        follow(page, "[hreflang=pt]")
        assert page.input_value("#sql") == "SELECT 'ação' -- & unfinished" and not page.locator(".result").count()
        page.goto(f"{address}en/sites")
        follow(page, "tbody a")
        page.click("#index a[href='#pages']")
        follow(page, "[hreflang=pt]")
        assert re.search("/pt/site/.*#pages$", page.url)
        page.goto(f"{address}pt/#ledger.outcomes")
        follow(page, ".site-bar [hreflang=en]")
        assert page.url.endswith("/en/#ledger.outcomes")


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_shows_each_name_beside_its_ranked_value(address, browser, width):
    with open_page(address, width, browser=browser) as page:
        for path in ("sites?sort=pagerank", "domains", "pages?sort=broken", "resources", "sites?sort=quality_score"):
            page.goto(f"{address}pt/{path}")
            boxes = "cells => cells.map(cell => cell.getBoundingClientRect().toJSON())"
            names, values = (page.locator(cells).evaluate_all(boxes) for cells in ("tbody th", "td.sorted"))
            assert names
            for name, value in zip(names, values, strict=True):
                assert 0 < name["left"] < name["right"] <= value["left"] < value["right"] < width, path
                assert abs(name["top"] - value["top"]) < 5, path


@pytest.mark.parametrize(("lang", "width"), [("en", 1280), ("pt", 320)])
def test_each_kind_of_page_is_accessible_and_fits(address, browser, lang, width):
    with open_page(address, width, browser=browser) as page:
        paths = ["resources?outcome=redirect", "broken-links", "search?q=de", "nothing"]
        paths += ["query?sql=FROM hosts LIMIT 3", "query?sql=SELECT nothing", "pages?q=no-such-page"]
        for name in ("sites", "domains", "providers"):
            page.goto(f"{address}{lang}/{name}")
            paths += [name, page.locator("tbody a").first.get_attribute("href").removeprefix(f"/{lang}/")]
        faults = {}
        for path in paths:
            page.goto(f"{address}{lang}/{path}")
            page.evaluate("document.querySelector('.entry details')?.setAttribute('open', '')")
            if found := accessibility_faults(page):
                faults[path] = found
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert faults == {}


def test_a_port_in_use_gets_one_line(address):
    second = commands.run("netcensus", "serve", f"--port={urlsplit(address).port}", expect=2)
    assert len(second.stderr.splitlines()) == 1 and "--port" in second.stderr
