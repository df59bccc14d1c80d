"""A report and a comparison link to each other, and to nothing that is not there."""

import shutil
from urllib.parse import unquote

from parsel import Selector

from netcensus.analysis.crosslinks import relink
from netcensus.analysis.environment import environment_for
from netcensus.analysis.language import Language


def write(workspace, folder, *censuses, lang="en"):
    source = '{% from "related.html" import related %}{{ related(*censuses) }}'
    environment = environment_for(Language(lang))
    environment.globals["language"] = Language(lang)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(environment.from_string(source).render(censuses=censuses))
    relink(workspace, folder)
    return folder


def linked(folder):
    links = Selector((folder / "index.html").read_text()).css("a::attr(href)").getall()
    return [(folder / unquote(link)).resolve(strict=True).parent for link in links]


def test_links_follow_the_pages_in_any_order_and_place(tmp_path):
    report = write(tmp_path, tmp_path / "relatório #2: 100%", "second")
    assert linked(report) == []
    changes = write(tmp_path, tmp_path / "far/away", "second", "first")
    assert (linked(report), linked(changes)) == ([changes], [report])

    first, other = write(tmp_path, tmp_path / "first", "first"), write(tmp_path, tmp_path / "other", "third")
    portuguese = write(tmp_path, tmp_path / "far/pt", "second", lang="pt")
    assert (linked(changes), linked(first), linked(other), linked(portuguese)) == (
        [first, report],
        [changes],
        [],
        [changes],
    )

    shutil.rmtree(first)
    write(tmp_path, report, "fourth")
    assert (linked(changes), linked(report)) == ([portuguese], [])
    write(tmp_path, changes, "third")
    assert linked(portuguese) == []


def test_a_damaged_list_is_begun_again(tmp_path):
    (tmp_path / "published.json").write_text("{")
    changes, report = write(tmp_path, tmp_path / "a", "second", "first"), write(tmp_path, tmp_path / "b", "second")
    assert linked(changes) == [report]
