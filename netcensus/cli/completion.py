"""What the shell offers for an option's value. Nothing here waits for a server, or writes."""

from pathlib import Path

import typer

from netcensus.config import SETTINGS
from netcensus.storage.workspace import DEFAULT_WORKSPACE


def census_names(context: typer.Context) -> list[str]:
    workspace = Path(context.params.get("workspace") or DEFAULT_WORKSPACE)
    try:
        return sorted(path.name for path in (workspace.expanduser() / "censuses").iterdir() if path.is_dir())
    except (OSError, RuntimeError):
        return []


def setting_names(incomplete: str) -> list[str]:
    found = [setting for setting in SETTINGS if setting.name.startswith(incomplete)]
    names = [f"{setting.name}=" for setting in found]
    # After a sole match the shell would add a space. With the default beside it, it stops at the equals sign.
    return [*names, f"{names[0]}{found[0].default or 'none'}"] if len(found) == 1 else names
