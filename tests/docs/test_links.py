"""Every link of the manual, and every page of it that the source cites, leads somewhere."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.manual import PAGES, ROOT, anchors, each_page, links, tokens

SOURCE = ("analysis", "benchmarks", "middlewares", "netcensus", "pipelines", "seedgen", "spiders", "tests")
TEXT = {".py", ".sql", ".html", ".toml", ".ipynb", ".lua", ".css", ".js", ".yaml", ".txt", ""}


def exists(path, anchor):
    return path.exists() and (not anchor or anchor in anchors(path))


def local_links(page):
    for link in map(urlsplit, links(page)):
        if not link.scheme:
            yield (page.parent / unquote(link.path)).resolve() if link.path else page, unquote(link.fragment)


@pytest.mark.parametrize(**each_page)
def test_links_and_anchors_lead_somewhere(page):
    assert [link for link in local_links(page) if not exists(*link)] == []


def test_the_readme_links_to_every_page():
    readme = ROOT / "README.md"
    assert set(PAGES) - {path for path, _ in local_links(readme)} == {readme}


@pytest.mark.parametrize(**each_page)
def test_the_source_files_that_a_page_names_exist(page):
    spans = {token.content for token in tokens(page) if token.type == "code_inline"}
    paths = {span for span in spans if re.fullmatch(rf"({'|'.join(SOURCE)})/[\w./-]+", span) and "NAME" not in span}
    paths |= {f"benchmarks/{name}.py" for span in spans for name in re.findall(r"-m benchmarks\.([a-z_]+)", span)}
    paths.discard("analysis/queries/charsets.sql")  # The reader is told to write it.
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_pages_that_the_source_cites_exist():
    files = [*ROOT.iterdir(), *(path for folder in SOURCE for path in (ROOT / folder).rglob("*"))]
    cited = {
        (str(file.relative_to(ROOT)), *citation)
        for file in files
        if file.is_file() and file.suffix in TEXT
        for citation in re.findall(r"(?<![\w/])(docs/[\w/-]+\.md)(?:#([\w-]+))?", file.read_text("utf-8", "replace"))
    }
    assert len(cited) > 20
    assert [(file, page, anchor) for file, page, anchor in cited if not exists(ROOT / page, anchor)] == []
