"""`netcensus traps`."""

import json
from typing import Annotated

import typer

from netcensus.cli.options import CensusOption, JsonOption, SettingsOption, WorkspaceOption, open_census
from netcensus.cli.tables import print_table
from netcensus.traps import overruling
from netcensus.workspace import DEFAULT_WORKSPACE


def traps(
    allow: Annotated[str | None, typer.Option(metavar="PATTERN", help="Overrule this trap and queue its URLs.")] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """List the crawler traps that were found, or overrule one."""
    with open_census(workspace, census, settings) as opened:
        if allow is not None:
            count = overruling.allow(opened, allow.strip())
            said = f"Overruled. URLs queued again: {count:,}. If no crawl is running, start `netcensus crawl`."
            print(json.dumps({"pattern": allow.strip(), "queued": count}) if as_json else said)
            return
        found = overruling.list_traps(opened)
        allowed = opened.store.facts().get(overruling.ALLOWED, [])
    if as_json:
        print(json.dumps(found, indent=2))
        return
    print(f"Traps: {len(found):,}." + (" Overrule one with --allow 'PATTERN'." if found else ""))
    rows = ((trap["host"], trap["pattern"], trap["reason"], trap["urls"]) for trap in found)
    print_table(("Host", "Pattern", "Reason", "URLs"), rows, numbers_from=3)
    print_table(("Overruled",), ((pattern,) for pattern in allowed))
