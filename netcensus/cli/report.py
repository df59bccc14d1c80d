"""`netcensus report`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Final

import typer

from netcensus.cli.next_step import after_report
from netcensus.cli.notices import read_names, tell_if_stale, tell_unreadable
from netcensus.cli.options import CensusOption, LanguageCode, LanguageOption, SettingsOption, WorkspaceOption
from netcensus.cli.progress import row_counter, status_line
from netcensus.config import BACK_ENDS, NOTES, Config, read_config
from netcensus.files.terminal import say
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Census, Workspace, parse_settings

_MOST_KNOWN: Final = 10**12


def report(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, in the census's folder.")] = None,
    lang: LanguageOption = LanguageCode.EN,
    known_hosts: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=_MOST_KNOWN, help="All hosts in the scope, by an outside count."),
    ] = None,
    known_domains: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=_MOST_KNOWN, help="The registry's count of domains.")
    ] = None,
    known_names: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Another crawl's host names. It may repeat.")
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of domains, with columns to group them by.")
    ] = None,
    providers: Annotated[Path | None, typer.Option(metavar="FILE", help="A prefix-to-AS file.")] = None,
    pdf: Annotated[bool, typer.Option("--pdf", help="Also print report.pdf. It needs Chromium.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Write the report: a page that opens offline, and summary.json.

    The outside figures, groups and providers that you give are kept for later reports.
    """
    from netcensus.analysis.crosslinks import relink
    from netcensus.analysis.report import write_files, write_report
    from netcensus.analysis.series import earlier_points
    from netcensus.snapshot.parquet import take
    from netcensus.snapshot.withheld import Withheld

    local, notes = _usable(parse_settings(settings or ()), pdf=pdf)
    with Workspace(workspace, local) as censuses, row_counter() as progress:
        chromium = _printer(censuses.config) if pdf else None  # Now, and not after minutes of queries.
        opened = censuses.census(census)
        if groups:
            _keep_groups(groups, opened)
        if providers:
            _keep_providers(providers, opened.folder / "snapshot")
        _keep_outside(opened, {"domains": known_domains, "hosts": known_hosts}, known_names or [], progress)
        snapshot = take(opened.store, opened.folder / "snapshot", progress)
        earlier = list(earlier_points(opened, progress))
        tell_if_stale(opened)
        withheld = Withheld.of(opened.workspace.catalog)
    folder = out or opened.folder / "report"
    with status_line("Writing the report") as show:
        index = write_report(
            snapshot, folder, lang.value, earlier=earlier, progress=show, withheld=withheld, notes=notes
        )
    relink(workspace, folder)
    print(f"The report is in {index}")
    if chromium:
        from netcensus.analysis.pdf import pdf_bytes

        with status_line("Printing the PDF"):
            write_files(folder, {"report.pdf": pdf_bytes(index, chromium)})
        print(f"The PDF is in {folder / 'report.pdf'}")
    elif (folder / "report.pdf").exists():
        say(f"{folder / 'report.pdf'} is of an earlier report. Give --pdf to print it again.")
    with censuses.again() as fresh:
        after_report(fresh.census(opened.name), named=census is not None)


def _printer(config: Config) -> str:
    from netcensus.modes.render.installation import find_chromium

    return find_chromium(config, "print a PDF", ("playwright", "pypdf"))


def _usable(given: dict[str, str], *, pdf: bool) -> tuple[dict[str, str], dict[str, str | None]]:
    """The settings of this machine, and the notes. Any other is named as having no effect."""
    checked = read_config(given).remembered()
    local = (*BACK_ENDS, "CENSUS_CHROMIUM") if pdf else BACK_ENDS
    if idle := sorted(given.keys() - {*local, *NOTES}):
        say(f"Ignoring {', '.join(idle)}: a report tells of the census as it was taken.")
    # A new note must not be hidden by the translation of the old one.
    notes = {name: checked[name] for name in NOTES if name in given or "CENSUS_NOTE" in given}
    return {name: given[name] for name in local if name in given}, notes


def _keep_groups(source: Path, census: Census) -> None:
    from netcensus.analysis.groups import keep

    bad_lines: list[int] = []
    keep(source, census.folder, census.config().in_scope, bad_lines.append)
    tell_unreadable(source, bad_lines)


def _keep_providers(source: Path, snapshot: Path) -> None:
    from netcensus.analysis.providers import keep

    bad_lines: list[int] = []
    keep(source, snapshot, lambda number, _: bad_lines.append(number))
    tell_unreadable(source, bad_lines)


def _keep_outside(
    census: Census, counts: dict[str, int | None], lists: list[Path], progress: Callable[[str, int], None]
) -> None:
    from netcensus.analysis import outside

    if lists:
        names = {path: read_names(path, progress) for path in lists}
        outside.keep_names(census.folder, names, census.config().in_scope)
    if given := {kind: count for kind, count in counts.items() if count}:
        outside.keep_counts(census.folder, given)
