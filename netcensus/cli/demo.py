"""`netcensus demo`."""

from pathlib import Path
from typing import Annotated

import typer

from netcensus.cli.options import LanguageCode, SettingsOption
from netcensus.storage.workspace import parse_settings


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the workspace and the report.")] = Path(
        "census-demo"
    ),
    seed: Annotated[int, typer.Option(metavar="N", help="Each number generates another web.")] = 1,
    sites: Annotated[int, typer.Option(metavar="N", help="How many plain sites to generate.")] = 40,
    lang: Annotated[LanguageCode, typer.Option(case_sensitive=False, help="Language of the report.")] = LanguageCode.EN,
    again: Annotated[bool, typer.Option("--again", help="Then change the web, count it again and compare.")] = False,
    settings: SettingsOption = None,
) -> None:
    """Take the census of a small generated web on this machine, and check it against the true figures.

    It finds the sites, crawls them, surveys their domains, trains a classifier, enriches and writes the report. It
    needs no network, and leaves its inputs for you to try.
    """
    from netcensus.demo.run import CommandError, run_demo

    try:
        passed = run_demo(out, seed, sites, lang.value, parse_settings(settings or ()), again=again)
    except CommandError as error:
        raise typer.Exit(error.status) from None
    if not passed:
        raise typer.Exit(1)
