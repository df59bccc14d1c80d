"""`netcensus deny`."""

import json
from typing import Annotated

import typer

from netcensus.census import restrictions
from netcensus.cli.options import CensusOption, JsonOption, SettingsOption, WorkspaceOption, open_census
from netcensus.cli.overruling import ListOption, RemoveOption, queued_again
from netcensus.errors import UsageError
from netcensus.rules.denials import parse_pattern
from netcensus.storage.workspace import DEFAULT_WORKSPACE


def deny(
    pattern: Annotated[str | None, typer.Argument(metavar="PATTERN", help="Such as 'www.example.pt/agenda/*'.")] = None,
    listing: ListOption = False,
    remove: RemoveOption = False,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Keep a census from the URLs that match a pattern, also while it runs. They become `skipped`."""
    if listing == (pattern is not None) or (listing and remove):
        raise UsageError("Give either a pattern, such as 'www.example.pt/agenda/*', or --list.")
    with open_census(workspace, census, settings) as opened:
        result: object
        if pattern is None:
            result = denied = opened.facts().denied
            said = "\n".join([f"Patterns denied in the census {opened.name}: {len(denied):,}.", *denied])
        elif remove:
            count = restrictions.undeny(opened, pattern := parse_pattern(pattern))
            result = {"pattern": pattern, "queued": count}
            said = f"{pattern} is no longer denied. {queued_again(opened, count)}"
        else:
            count = restrictions.deny(opened, pattern := parse_pattern(pattern))
            result = {"pattern": pattern, "skipped": count}
            said = f"Denied {pattern} in the census {opened.name}. URLs skipped so far: {count:,}."
    print(json.dumps(result) if as_json else said)
