"""`netcensus crawl` and `netcensus close`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from netcensus.census import lifecycle
from netcensus.cli.completion import census_names
from netcensus.cli.next_step import after_crawl
from netcensus.cli.options import (
    CensusOption,
    SettingsOption,
    WorkersOption,
    WorkspaceOption,
    open_census,
    open_workspace,
)
from netcensus.model.entry import SURFACE
from netcensus.storage.workspace import DEFAULT_WORKSPACE


def crawl(
    seeds: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="URLs or names, one a line, or a CSV with a column `url`, `host`, `domain` or `origin`.",
        ),
    ] = None,
    workers: WorkersOption = 1,
    since: Annotated[
        str | None, typer.Option(metavar="CENSUS", help="An earlier census to start from.", autocompletion=census_names)
    ] = None,
    sample: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Crawl only a random share of the domains, such as 5%.")
    ] = None,
    sample_seed: Annotated[str | None, typer.Option(metavar="N", help="Another number gives another draw.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Crawl until nothing is pending. The same command resumes.

    With no options it resumes the unfinished census, or else starts from the workspace's seeds.csv. A new census is
    named after today's date. An unfinished census accepts more seeds, and a finished one needs a new name for them.
    """
    opened = open_workspace(workspace, settings)
    from netcensus.launch import process, sampling

    options = sampling.read_options(sample, sample_seed)
    then = partial(after_crawl, named=census is not None)
    raise typer.Exit(
        process.crawl(opened, census, seeds, process.project_settings(), "census", workers, since, options, then=then)
    )


def close(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the report.")] = "closed by the operator",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """End a census where it stands, and stop its workers. Pending URLs become `limit`."""
    with open_census(workspace, census, settings) as opened:
        if opened.facts().is_finished and not lifecycle.has_pending(opened):
            print(f"The census {opened.name} has ended already.")
        else:
            print(f"Closed the census {opened.name}: {lifecycle.close(opened, reason):,} pending URLs are now `limit`.")
            if opened.facts().stratum != SURFACE and (source := opened.source()):
                from netcensus.snapshot import strata

                strata.publish(source)
