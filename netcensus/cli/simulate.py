"""`netcensus simulate`."""

import re
from pathlib import Path
from typing import Annotated, Any, Final

import typer

from netcensus.cli.options import (
    CensusOption,
    LanguageCode,
    LanguageOption,
    SettingsOption,
    WorkspaceOption,
    open_census,
)
from netcensus.cli.progress import row_counter, status_line
from netcensus.errors import UsageError
from netcensus.storage.workspace import DEFAULT_WORKSPACE, parse_settings

_SECONDS: Final = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SPAN: Final = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hour|d|day|w|week)s?")
_SHARE: Final = re.compile(r"(\d{0,3}\.?\d+) ?(%?)")


def simulate(
    workers: Annotated[list[int] | None, typer.Option(min=1, max=256, metavar="N", help="Over all machines.")] = None,
    scale: Annotated[
        list[int] | None, typer.Option(min=1, max=10_000, metavar="N", help="A web with N times the sites.")
    ] = None,
    seed_count: Annotated[
        list[int] | None, typer.Option(min=1, metavar="N", help="Start from only N of the seeded hosts.")
    ] = None,
    worker_rate: Annotated[
        list[int] | None,
        typer.Option(min=1, max=10**6, metavar="N", help="Requests a second that a worker's CPU allows (390)."),
    ] = None,
    deadline: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as 36h or 7d: find the least resources that meet it.")
    ] = None,
    coverage: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Of the recorded resources, by the deadline (100%).")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, in the census's folder.")] = None,
    lang: LanguageOption = LanguageCode.EN,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Replay a census in simulated time, with other settings. Repeat an option or a setting to compare values."""
    from netcensus.analysis.simulation import command, scenario
    from netcensus.config import LOCAL
    from netcensus.snapshot.parquet import take

    if coverage is not None and deadline is None:
        raise UsageError("--coverage needs a --deadline, such as 7d.")
    goal = None if deadline is None else (_seconds(deadline), 1.0 if coverage is None else _share(coverage))
    choices: dict[str, Any] = {"workers": workers, "scale": scale, "seeds": seed_count, "worker_rate": worker_rate}
    with open_census(workspace, census, settings) as opened, row_counter() as progress:
        for pair in settings or ():
            ((name, value),) = parse_settings([pair]).items()
            if name in scenario.SETTINGS:
                choices.setdefault(name, []).append(value)
            elif name not in LOCAL and value != str(opened.facts().settings.get(name)):
                raise UsageError(f"A replay cannot change {name}. It can change {', '.join(scenario.SETTINGS)}.")
        if kind := opened.facts().kind:
            raise UsageError(f"{opened.name} is a {kind}, and only a census can be replayed. Name one with --census.")
        scenarios = scenario.combinations(opened.settings(), choices)
        snapshot, stored = take(opened.store, opened.folder / "snapshot", progress), command.stored_bytes(opened)
    with status_line("Simulating") as show:
        simulation = command.simulate(snapshot, scenarios, goal, stored, lang.value, show)
    command.print_simulation(simulation)
    print(f"The simulation is in {simulation.write(snapshot, out or opened.folder / 'simulation')}")


def _seconds(text: str) -> float:
    if not (match := _SPAN.fullmatch(text.strip().lower().replace(",", "."))) or not float(match[1]):
        raise UsageError(f"The deadline {text!r} is not a length of time. Write it as 90m, 36h, 7d or 2w.")
    return float(match[1]) * _SECONDS[match[2][0]]


def _share(text: str) -> float:
    match = _SHARE.fullmatch(text.strip().replace(",", "."))
    if not match or not 0 < (share := float(match[1]) / (100 if match[2] else 1)) <= 1:
        raise UsageError(f"The coverage {text!r} is not a share. Write it as 95% or 0.95.")
    return share
