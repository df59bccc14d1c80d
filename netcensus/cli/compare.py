"""`netcensus compare`."""

from pathlib import Path
from typing import Annotated

import typer

from netcensus.cli.completion import census_names
from netcensus.cli.options import (
    CensusOption,
    LanguageCode,
    LanguageOption,
    SettingsOption,
    WorkspaceOption,
    open_workspace,
)
from netcensus.cli.progress import row_counter
from netcensus.errors import UsageError
from netcensus.storage.workspace import DEFAULT_WORKSPACE


def compare(
    earlier: Annotated[
        str, typer.Option("--with", metavar="EARLIER", help="The earlier census.", autocompletion=census_names)
    ],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, in the census's folder.")] = None,
    lang: LanguageOption = LanguageCode.EN,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Write what changed since an earlier census: a page that opens offline, and changes.json."""
    from netcensus.analysis.changes.page import write_comparison
    from netcensus.analysis.crosslinks import relink
    from netcensus.snapshot.parquet import take
    from netcensus.snapshot.withheld import Withheld

    with open_workspace(workspace, settings) as opened, row_counter() as progress:
        before, now = opened.census(earlier), opened.census(census)
        for each in (before, now):
            if kind := each.facts().kind:
                names = ", ".join(facts.name for facts in opened.main_censuses())
                remedy = f"Choose among: {names}" if names else "Take two with `netcensus crawl`"
                raise UsageError(f"{each.name} is a {kind}, and only censuses can be compared. {remedy}.")
            each.facts().refuse_sample("a comparison")
        if before.id == now.id:
            raise UsageError(f"{now.name} cannot be compared with itself. Name another census with --with or --census.")
        old, new = (take(each.store, each.folder / "snapshot", progress) for each in (before, now))
        withheld = Withheld.of(opened.catalog)
    index = write_comparison(old, new, out or now.folder / f"changes-since-{before.name}", lang.value, withheld)
    relink(workspace, index.parent)
    print(f"The comparison is in {index}")
