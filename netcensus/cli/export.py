"""`netcensus export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_census
from netcensus.cli.progress import row_counter
from netcensus.storage.workspace import DEFAULT_WORKSPACE


class Format(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"
    JSONL = "jsonl"


def export(
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="In CSV, no cell is a formula.")
    ] = Format.PARQUET,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, in the census's folder.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Write the tables of a census, one file each."""
    from netcensus.snapshot.export import export as export_tables
    from netcensus.snapshot.withheld import Withheld

    with open_census(workspace, census, settings) as opened, row_counter() as progress:
        folder, withheld = out or opened.folder / "export", Withheld.of(opened.workspace.catalog)
        files = export_tables(opened.store, form.value, folder, progress, opened.folder, withheld)
    print(*files, sep="\n")
