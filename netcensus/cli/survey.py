"""`netcensus survey`, which `scrapy crawl survey` runs too."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from netcensus.cli.next_step import after_crawl, say_next, say_next_of
from netcensus.cli.notices import tell_unreadable
from netcensus.cli.options import (
    CensusOption,
    SettingsOption,
    WorkersOption,
    WorkspaceOption,
    exit_after_crawl,
    open_workspace,
)
from netcensus.files.terminal import say
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Census

if TYPE_CHECKING:
    from netcensus.modes.survey.launch import NameList


def survey(
    names: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A list of names, plain or packed.")] = None,
    zone: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A zone file.")] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Of the survey. By default, survey-CENSUS.")
    ] = None,
    workers: WorkersOption = 1,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Find how each registered domain is used, what it runs and which standards it keeps. The same command resumes.

    Without --names or --zone, it takes all that `seeds` and the census met. It fills the table `domains`, and starts
    a census if there is none.
    """
    from netcensus.modes.survey import launch, results

    given = {"names": names or (), "zone": zone or ()}
    lists = [launch.NameList(kind, str(path.absolute())) for kind, paths in given.items() for path in paths]
    opened = open_workspace(workspace, settings)
    name, status = launch.run(opened, name, census, lists, _read, workers)
    with opened.again() as fresh:
        ended = fresh.census(name)
        say(f"Writing the table `domains` of the census {ended.facts().source}: {launch.describe(ended)}")
        uses, is_closed = results.publish(ended), ended.facts().is_closed
    for use, count in uses.most_common():
        print(f"{use:<10}{count:>10,}{count / uses.total():>8.1%}")
    if status:
        say("These are no fair sample of the rest, for dead and parked domains are done sooner.")
        exit_after_crawl(status)
    if uses["unknown"] and not is_closed:
        say(f"To ask again those that failed or are unknown, run `netcensus retry --census {name}`.")
    say("Finished.")
    with opened.again() as fresh:
        _name_next(fresh.census(fresh.census(name).facts().source), names or [], zone or [], named=census is not None)


def _name_next(census: Census, lists: list[Path], zones: list[Path], *, named: bool) -> None:
    from netcensus.files.funnel import funnel_path
    from netcensus.launch.preparing import DEFAULT_SEEDS

    facts, workspace = census.facts(), census.workspace
    if facts.is_finished:
        after_crawl(census, named=named)
    elif seeds := [path for path in lists if funnel_path(path).exists()]:  # `seeds` wrote it.
        say_next_of(census, "crawl", "--seeds", seeds[0], named=named)
    elif facts.seeds or facts.since or (workspace.path / DEFAULT_SEEDS).exists():
        say_next_of(census, "crawl", named=named)
    else:
        say_next_of(census, "report", named=named, label="To report the survey alone")
        sources = [
            word for option, paths in (("--names", lists), ("--zone", zones)) for p in paths for word in (option, p)
        ]
        say_next(workspace, "seeds", *sources or ["--help"], census=census.name if named else None)


def _read(given: "NameList", tells: bool) -> Iterator[str]:
    from netcensus.seedgen.sources.names import read_names
    from netcensus.seedgen.sources.zone import read_zone

    path, bad_lines = Path(given.path), list[int]()
    yield from (read_zone if given.kind == "zone" else read_names)(path, lambda number, _: bad_lines.append(number))
    if tells:
        tell_unreadable(path, bad_lines)
