"""`netcensus export` and `netcensus report`."""

import contextlib
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Final

import typer

from netcensus.cli.options import CensusOption, Language, SettingsOption, WorkspaceOption, open_census
from netcensus.progress import say
from netcensus.workspace import DEFAULT_WORKSPACE

_LINE_EVERY: Final = 10.0


class Format(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"
    JSONL = "jsonl"


def export(
    form: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.PARQUET,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, in the census's folder.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Write the tables of a census, one file each."""
    from netcensus.export import export as export_tables

    with open_census(workspace, census, settings) as opened, row_counter() as progress:
        files = export_tables(opened.store, form.value, out or opened.folder / "export", progress)
    print(*files, sep="\n")


def report(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, in the census's folder.")] = None,
    lang: Annotated[Language, typer.Option(case_sensitive=False)] = Language.EN,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Write the report: a page that opens offline, and summary.json."""
    from netcensus.snapshot import take

    with open_census(workspace, census, settings) as opened, row_counter() as progress:
        snapshot = take(opened.store, opened.folder / "snapshot", progress)
    write_report = importlib.import_module("netcensus.analysis.report").write_report
    print(f"The report is in {write_report(snapshot, out or opened.folder / 'report', lang.value)}")


@contextlib.contextmanager
def row_counter() -> Iterator[Callable[[str, int], None]]:
    """Shows how many rows of a table have been read: live on a terminal, and now and then in a log."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("Reading the census") as line:
            yield lambda table, rows: line.update(f"Reading {table}: {rows:,} rows")
        return
    said_at = time.monotonic()

    def log(table: str, rows: int) -> None:
        nonlocal said_at
        if time.monotonic() - said_at > _LINE_EVERY:
            said_at = time.monotonic()
            say(f"Reading {table}: {rows:,} rows")

    yield log
