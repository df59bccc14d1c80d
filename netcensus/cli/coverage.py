"""`netcensus coverage`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from netcensus.cli.analysing import analysed
from netcensus.cli.notices import read_names
from netcensus.cli.options import (
    CensusOption,
    JsonOption,
    SettingsOption,
    WorkersOption,
    WorkspaceOption,
    exit_after_crawl,
    open_workspace,
)
from netcensus.cli.progress import row_counter
from netcensus.files.terminal import say
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Census
from netcensus.tables import Row


def coverage(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Domains drawn at random from the whole registry.")],
    workers: WorkersOption = 1,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Measure a finished census's coverage by a uniform sample of the registry. The same command resumes."""
    from netcensus.launch.mode import source_census
    from netcensus.modes.coverage import registry

    def prepared() -> Census:
        source = source_census(opened, census)
        with row_counter() as progress:
            names = list(read_names(file, progress))
        return registry.prepare(source, file, names, lambda: _live_domains(source))

    opened = open_workspace(workspace, settings)
    name, status = registry.MODE.run(opened, prepared, workers)
    if status:
        exit_after_crawl(status)
    with opened.again() as fresh, analysed(registry.publish(fresh.census(name))) as counted:
        (row,) = counted.rows("registry_coverage")
    print(json.dumps(row, indent=2) if as_json else _describe(row))


def _live_domains(census: Census) -> set[str]:
    say(f"Reading the sites of {census.name}")
    with analysed(census) as counted:
        return set(counted.sql("SELECT DISTINCT domain FROM sites WHERE domain IS NOT NULL")["domain"])


def _describe(row: Row) -> str:
    counts = "Of {drawn:,} domains, {denominator:,} are live, {no_site:,} have no site and {unknown:,} are unknown.\n"
    share = "The census has {counted:,} of the live ones. Coverage is {low:.1%} to {high:.1%}, with 95% confidence."
    return (counts + (share if row["denominator"] else "With no live domain, there is no figure.")).format_map(row)
