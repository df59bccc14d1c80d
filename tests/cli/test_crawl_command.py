"""What a census remembers from one command to the next, and what a terminal shows."""

import contextlib
import os
import pty

from tests.support.web import html


def test_settings_come_from_the_file_and_are_remembered(web, census):
    web.site("www.example.org", {"/": html("Home")})
    census.workspace.mkdir()
    (census.workspace / "seeds.csv").write_text("url\nhttp://www.example.org/\n")
    (census.workspace / "netcensus.toml").write_text('CENSUS_CONTACT = "file@census.example"\nCENSUS_DELAY = 600\n')
    census.crawl(CENSUS_CONTACT=None, CENSUS_SCOPE="example.org")
    assert census.outcomes() == {"http://www.example.org/": "ok"}
    assert "file@census.example" in web.hits[0].headers["user-agent"]

    name = census.facts()["name"]
    assert "is finished" in census.run("crawl").stderr
    assert "cannot change" in census.run("crawl", "--census", name, CENSUS_BODIES="all", expect=2).stderr
    assert "new name" in census.crawl(["http://new.example.org/"], expect=2).stderr


def test_raising_the_host_limit_reopens_what_it_cut(web, census):
    paths = [f"/{n}" for n in range(8)]
    web.site("a.pt", {path: html(path, paths) for path in paths})
    census.crawl(["http://a.pt/0"], CENSUS_MAX_PER_HOST=3)
    assert sorted(census.outcomes().values()) == ["limit"] * 5 + ["ok"] * 3
    assert "reopens 5 URLs" in census.run("crawl", CENSUS_MAX_PER_HOST=100).stderr
    assert set(census.outcomes().values()) == {"ok"}
    assert sorted(hit.target for hit in web.hits if hit.target in paths) == paths


def test_a_terminal_shows_live_progress(web, census):
    paths = [f"/{n}" for n in range(10)]
    web.site("a.pt", {path: html(path, paths) for path in paths})
    screen, terminal = pty.openpty()
    popen = {"stderr": terminal, "env": {"TERM": "xterm", "COLUMNS": "160"}}
    crawl = census.start(["http://a.pt/0"], popen=popen, CENSUS_DELAY=0.2)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # How Linux tells that the other side has closed.
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    crawl.finish()
    for words in (b"10 discovered", b"requests/s", b"hosts active", b"errors", b"Finished"):
        assert words in shown
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l"), "The cursor stays hidden."
