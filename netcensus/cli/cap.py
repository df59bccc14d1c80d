"""`netcensus cap`."""

import json
from typing import Annotated

import typer

from netcensus.census import restrictions
from netcensus.cli.options import CensusOption, JsonOption, SettingsOption, WorkspaceOption, open_census
from netcensus.cli.overruling import ListOption, RemoveOption, queued_again
from netcensus.cli.tables import print_table
from netcensus.errors import UsageError
from netcensus.rules.opt_outs import parse_target
from netcensus.storage.workspace import DEFAULT_WORKSPACE


def cap(
    host: Annotated[str | None, typer.Argument(metavar="HOST", help="Such as www.example.pt.")] = None,
    most: Annotated[int | None, typer.Argument(metavar="N", min=0, max=10**12, help="Most URLs to request.")] = None,
    listing: ListOption = False,
    remove: RemoveOption = False,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Set the most URLs that a census requests from one host, also while it runs.

    The rest are `limit`, and raising the cap reopens them.
    """
    if listing + remove + (most is not None) != 1 or listing == (host is not None):
        raise UsageError("Give a host and a number, a host and --remove, or --list.")
    with open_census(workspace, census, settings) as opened:
        if host is None:
            caps = opened.facts().caps
            print(json.dumps(caps) if as_json else f"Hosts capped in the census {opened.name}: {len(caps):,}.")
            print_table(("Host", "Most URLs"), () if as_json else caps.items())
            return
        target = parse_target(host, exact=True)
        if target.with_names_under or not (name := target.name):
            raise UsageError(f"{host!r} is not one host. Write it like www.example.pt.")
        if not remove and not any(opened.store.scan("resources", {"host": [name]})):
            raise UsageError(
                f"The census {opened.name} has no URL of {name}. `netcensus status` names its largest hosts."
            )
        count = restrictions.cap(opened, name, most)
        limit = opened.facts().limit_of(name)
        said = f"The census {opened.name} requests at most {limit:,} URLs from {name}."
        said += f" {queued_again(opened, count)}" if count else ""
    print(json.dumps({"host": name, "cap": limit, "queued": count}) if as_json else said)
