"""The options that every command takes."""

import contextlib
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from netcensus.workspace import Census, Workspace, parse_settings

WorkspaceOption = Annotated[Path, typer.Option("--workspace", metavar="DIR", help="The folder of the censuses.")]
CensusOption = Annotated[str | None, typer.Option("--census", metavar="NAME", help="By default, the latest.")]
SettingsOption = Annotated[list[str] | None, typer.Option("-s", "--set", metavar="NAME=VALUE", help="A setting.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


class Language(StrEnum):
    EN = "en"
    PT = "pt"


def open_workspace(path: Path, settings: list[str] | None) -> Workspace:
    return Workspace(path, parse_settings(settings or ()))


@contextlib.contextmanager
def open_census(path: Path, name: str | None, settings: list[str] | None) -> Iterator[Census]:
    with open_workspace(path, settings) as workspace:
        yield workspace.census(name)
