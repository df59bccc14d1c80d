"""`netcensus serve` on the demo census, in a real browser."""

import re
import shutil
from urllib.parse import urlsplit

import pytest

from tests.support import commands
from tests.support.browser import open_page


@pytest.fixture(scope="module")
def address(demo_census, tmp_path_factory):
    workspace = shutil.copytree(demo_census.workspace, tmp_path_factory.mktemp("served") / "workspace", symlinks=True)
    with commands.start("netcensus", "serve", "--workspace", workspace, "--port=0") as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


def test_a_visit(address):
    with open_page(f"{address}en/") as page:

        def text(selector):
            return page.locator(selector).first.inner_text()

        def follow(selector):
            with page.expect_navigation():
                page.locator(selector).first.click()

        follow(".site-bar a[href$=sites]")
        follow("th[aria-sort] a")
        counts = [int(cell.replace(",", "")) for cell in page.locator("td.sorted").all_inner_texts()]
        assert counts == sorted(counts) and counts[0] < counts[-1]
        host = text("tbody tr:last-child a")
        page.fill("[name=q]", host.upper())
        follow("button")
        follow(f"tbody a[href$='/{host}']")
        assert (text("h1"), text("#count-resources dd")) == (host, f"{counts[-1]:,}")
        follow("[hreflang=pt]")
        assert text("#count-resources dt") == "Recursos"
        follow(".site-bar a[href$=query]")
        follow("button")
        assert "text/html" in text(".result")


def test_a_port_in_use_gets_one_line(address):
    second = commands.run("netcensus", "serve", f"--port={urlsplit(address).port}", expect=2)
    assert len(second.stderr.splitlines()) == 1 and "--port" in second.stderr
