"""`netcensus render`, which `scrapy crawl render` runs too."""

import json
from collections import Counter
from functools import partial
from typing import Annotated, Final

import typer

from netcensus.cli.analysing import analysed
from netcensus.cli.next_step import say_next_of
from netcensus.cli.options import (
    CensusOption,
    JsonOption,
    SettingsOption,
    WorkersOption,
    WorkspaceOption,
    exit_after_crawl,
    open_workspace,
)
from netcensus.cli.tables import print_table
from netcensus.modes.render import RenderFacts
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Census

_MOST: Final = 100_000
# One for each site. A home page that redirects counts where it lands.
_HOMES: Final = """
SELECT first(url ORDER BY site_homes.host <> served_by, url) AS url
FROM site_homes SEMI JOIN (SELECT url FROM found WHERE is_page) USING (url) GROUP BY served_by
"""
_OTHERS: Final = f"SELECT url FROM unique_resources WHERE is_page EXCEPT ({_HOMES})"


def render(
    homes: Annotated[
        int | None, typer.Option(min=0, max=_MOST, metavar="N", help="Most home pages to draw. By default, 3000.")
    ] = None,
    pages: Annotated[
        int | None, typer.Option(min=0, max=_MOST, metavar="N", help="Other pages to draw. By default, none.")
    ] = None,
    random_seed: Annotated[int | None, typer.Option(metavar="N", help="Decides the draw. By default, 0.")] = None,
    site_budget: Annotated[
        int | None,
        typer.Option(min=0, max=_MOST, metavar="N", help="Most pages of a site that needs scripts. By default, 100."),
    ] = None,
    thumbnails: Annotated[bool, typer.Option("--thumbnails", help="Keep a small picture of each home page.")] = False,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Of this crawl. By default, render-CENSUS.")
    ] = None,
    workers: WorkersOption = 1,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Load a sample of pages in a browser, and crawl the sites that need scripts. The same command resumes."""
    from netcensus.modes.render import launch

    given = RenderFacts.given(
        homes=homes, pages=pages, random_seed=random_seed, site_budget=site_budget, thumbnails=thumbnails or None
    )
    opened = open_workspace(workspace, settings)
    name, status = launch.MODE.run(opened, partial(launch.prepare, opened, name, census, given, _frames), workers)
    with opened.again() as fresh:
        side = fresh.census(name)
        rows = launch.publish(side)
        behind = launch.pages_behind(side)
    outcomes = Counter(row["outcome"] for row in rows)
    sites = sum(bool(row["is_home"] and row.get("needs_scripts")) for row in rows)
    if as_json:
        print(json.dumps({"outcomes": outcomes, "sites_that_need_scripts": sites, "their_pages": behind}, indent=2))
    else:
        print_table(("Outcome", "Pages of the sample"), outcomes.most_common())
        print(f"Sites that need scripts: {sites:,}. Their pages that the browser found: {behind:,}.")
    if not status:
        with opened.again() as fresh:
            say_next_of(fresh.census(fresh.census(name).facts().source), "report", named=census is not None)
    exit_after_crawl(status)


def _frames(census: Census, with_others: bool) -> tuple[list[str], list[str]]:
    with analysed(census) as counted:
        return list(counted.sql(_HOMES)["url"]), list(counted.sql(_OTHERS)["url"]) if with_others else []
