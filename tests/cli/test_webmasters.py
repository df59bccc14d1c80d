"""The page for webmasters is true of the next crawl."""

import pytest

from netcensus.census.webmasters import render
from netcensus.config import read_config
from netcensus.storage.workspace import Workspace
from tests.support import commands
from tests.support.browser import accessibility_faults, open_page

OLD = {"CENSUS_CONTACT": "old@example.pt", "CENSUS_SCOPE": "old.pt", "CENSUS_DELAY": 9, "CENSUS_IP_DELAY": 7}
NEW = 'CENSUS_CONTACT = "new@example.pt"\nCENSUS_SCOPE = "new.pt"\nCENSUS_DELAY = 3.5\n'


def page_with(**settings):
    return render(read_config({"CENSUS_CONTACT": "census@example.pt", **settings}), "<b>R&D", "census@example.pt")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("finished_at", "options", "stated"),
    [
        (2, [], ["<b>new.pt</b>", "3.5&nbsp;s", "3,5&nbsp;s", "0.25&nbsp;s"]),
        (2, ["--since", "first"], ["<b>new.pt</b>", "3.5&nbsp;s", "7&nbsp;s"]),
        # A census keeps its scope, and the options that it was given.
        (None, [], ["<b>old.pt</b>", "9&nbsp;s", "7&nbsp;s"]),
        (None, ["--census", "second"], ["<b>new.pt</b>", "3.5&nbsp;s", "0.25&nbsp;s"]),
    ],
    ids=["new", "since", "resumed", "named"],
)
def test_it_has_the_settings_of_the_next_crawl(tmp_path, finished_at, options, stated):
    facts = {"settings": read_config(OLD).remembered(), "options": {"CENSUS_DELAY": 9}, "finished_at": finished_at}
    with Workspace(tmp_path) as workspace:
        workspace.create("first", facts)
    (tmp_path / "netcensus.toml").write_text(NEW)
    result = commands.run("netcensus", "webmasters", "--workspace", tmp_path, *options)
    page = (tmp_path / "webmasters.html").read_text()
    assert [text for text in stated if text not in page] == []
    assert "(+new@example.pt)" in page and 'href="mailto:new@example.pt"' in page
    assert ("give --since here too" in result.stderr) == ("--since" not in options and "0.25&nbsp;s" in stated)


@pytest.mark.slow
def test_it_needs_a_contact(tmp_path):
    assert "CENSUS_CONTACT" in commands.run("netcensus", "webmasters", "--workspace", tmp_path, expect=2).stderr


@pytest.mark.parametrize(
    ("settings", "english", "portuguese"),
    [
        ({}, "5% of the pages and of every home page", "5% das páginas e de todas as páginas iniciais"),
        ({"CENSUS_ARCHIVE": 0.005}, "0.5% of the pages", "0,5% das páginas"),
        ({"CENSUS_ARCHIVE": 0}, "archives no copies", "não arquiva cópias"),
        ({"CENSUS_ARCHIVE": 1}, "copies of every page,", "de todas as páginas,"),
        ({"CENSUS_ARCHIVE": 1, "CENSUS_BODIES": "all"}, "every page and every file", "e de todos os ficheiros"),
    ],
)
def test_it_says_what_the_archive_keeps(settings, english, portuguese):
    page = page_with(**settings)
    assert english in page and portuguese in page


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_tells_of_every_kind_of_visit_and_suits_a_phone(tmp_path, scheme):
    (file := tmp_path / "robot.html").write_text(page_with(CENSUS_SCOPE="a-long-name-" * 4 + "x.pt"), "utf-8")
    with open_page(file, 320, color_scheme=scheme) as page:
        assert page.locator("#en li b").all_inner_texts()[:4] == [
            "A browser.",
            "Search forms.",
            "Accounts.",
            "The survey of domains.",
        ]
        assert page.locator("#pt li").count() == page.locator("#en li").count()
        assert "Run by: <b>R&D." in page.inner_text("#en")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert accessibility_faults(page) == {}
