"""The options that commands share, and how they begin and end."""

import contextlib
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from netcensus.cli.completion import census_names, setting_names
from netcensus.files.terminal import say
from netcensus.storage.workspace import Census, Workspace, parse_settings

WorkspaceOption = Annotated[Path, typer.Option("--workspace", metavar="DIR", help="The folder of the censuses.")]
CensusOption = Annotated[
    str | None,
    typer.Option("--census", metavar="NAME", help="The census. By default, the latest.", autocompletion=census_names),
]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option("-s", "--set", metavar="NAME=VALUE", help="A setting. It may repeat.", autocompletion=setting_names),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="A name means that host alone, not the names under it.")]
WorkersOption = Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Processes on this machine.")]


class LanguageCode(StrEnum):
    EN = "en"
    PT = "pt"


LanguageOption = Annotated[LanguageCode, typer.Option(case_sensitive=False, help="The language to write in.")]


def open_workspace(path: Path, settings: list[str] | None) -> Workspace:
    return Workspace(path, parse_settings(settings or ()))


@contextlib.contextmanager
def open_census(path: Path, name: str | None, settings: list[str] | None) -> Iterator[Census]:
    with open_workspace(path, settings) as workspace:
        yield workspace.census(name)


def exit_after_crawl(status: int) -> NoReturn:
    if status:
        say("Stopped. Run the same command to resume.")
    raise typer.Exit(status)
