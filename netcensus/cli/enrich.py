"""`netcensus enrich`."""

import inspect
import re
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from netcensus.cli.next_step import after_enrich
from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_census, open_workspace
from netcensus.cli.progress import status_line
from netcensus.cli.tables import print_table
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Workspace

if TYPE_CHECKING:
    from netcensus.analysis.enrich.run import Summary


def enrich(
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run this analysis. It may repeat.")] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Leave this one out. It may repeat.")] = None,
    analysis: Annotated[
        list[str] | None, typer.Option(metavar="MODULE_OR_FILE", help="Add your own analysis. It may repeat.")
    ] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, max=256, help="By default, one a core.")] = None,
    memory: Annotated[str, typer.Option(metavar="SIZE", help="For the queries over the whole census.")] = "1GB",
    again: Annotated[bool, typer.Option("--again", help="Analyse even what has not changed.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the analyses and their states, and run none.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Analyse the archived pages: language, quality, place, kind, copies and words. The same command resumes.

    The results become tables of the census, which the report and the site show.
    """
    from netcensus.analysis.enrich import run

    if listing:
        with open_workspace(workspace, settings) as place:
            _list(place, census, analysis or [])
        return
    if not re.fullmatch(r"[1-9]\d*(\.\d+)? ?[MGT]i?B", memory, re.IGNORECASE):
        raise UsageError(f"--memory cannot be {memory!r}. Write it as 500MB or 4GB.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_census(workspace, census, settings) as opened, status_line("Analysing the archive") as show:
        summary = run.enrich(
            opened,
            only=only or (),
            skip=skip or (),
            sources=analysis or (),
            workers=workers,
            again=again,
            memory_limit=memory,
            show=show,
        )
        unfinished = opened.facts().finished_at is None
    _tell(summary)
    states = {outcome.state for outcome in summary.outcomes}
    if summary.refusal:
        raise UsageError(summary.refusal)
    if states == {"missing"}:
        raise UsageError("No analysis could run. See what each one lacks, above.")
    if unfinished:
        say(f"The census {opened.name} is not finished. Run this again later: only the new pages will be read.")
    if "failed" in states or summary.damaged:
        raise typer.Exit(1)
    print("\nThe results are tables of the census, which the report and the site show.")
    with opened.workspace.again() as fresh:
        after_enrich(fresh.census(opened.name), named=census is not None)


def _tell(summary: "Summary") -> None:
    rows = [(outcome.name, outcome.state, outcome.pages, outcome.raised) for outcome in summary.outcomes]
    print_table(("Analysis", "State", "Pages", "Not analysed"), rows, numbers_from=2)
    print(end="", flush=True)
    notes: dict[str, list[str]] = {}
    for outcome in summary.outcomes:
        if outcome.reason:
            opening = {"done": "first error: ", "failed": "failed: ", "missing": "not run: "}[outcome.state]
            kept = " The earlier results are kept." if outcome.kept_earlier else ""
            notes.setdefault(opening + outcome.reason + kept, []).append(outcome.name)
    for note, names in notes.items():
        say(f"{', '.join(names)}: {note if note.isprintable() else ascii(note)}")
    if summary.damaged:
        say(f"Pages left out because the archive is damaged: {summary.damaged:,}. {summary.damage}. Restore the file.")


def _list(workspace: Workspace, name: str | None, sources: list[str]) -> None:
    from netcensus.analysis.enrich.choosing import available
    from netcensus.analysis.enrich.states import read_states, stale

    kinds = available(sources)
    states: dict[str, str] = {}
    if name or workspace.main_censuses():
        census = workspace.census(name)
        states = {analysis: row["state"] for analysis, row in read_states(census).items()}
        states |= dict.fromkeys(stale(census), "stale")
    rows = [(each, states.get(each, "not run"), _purpose(kinds.get(each))) for each in sorted({*kinds, *states})]
    print_table(("Analysis", "State", "What it finds"), rows, numbers_from=3)


def _purpose(kind: type | None) -> str:
    if kind is None:
        return "Your own: give its --analysis to run it again."
    text = kind.__doc__ or getattr(inspect.getmodule(kind), "__doc__", None) or ""
    return re.split(r"(?<=\.)\s", " ".join(text.split()), maxsplit=1)[0]
