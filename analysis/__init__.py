"""From a snapshot to figures and pages. `open_census` is the way in from Python: see docs/guide/python.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from netcensus.errors import UsageError

if TYPE_CHECKING:
    from .census import Census

__all__ = ["UsageError", "open_census"]


def open_census(
    place: Path | str | None = None,
    name: str | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    memory_limit: str = "2GB",
) -> "Census":
    """Open a snapshot's folder, or the census `name` of a workspace: by default, the latest in `census-data`.

    A workspace's snapshot is first brought up to date. `settings` are those of `-s`, such as `MONGO_URL`.
    """
    from netcensus.snapshot.parquet import take
    from netcensus.snapshot.withheld import Withheld
    from netcensus.storage.workspace import DEFAULT_WORKSPACE, Workspace

    from .census import Census
    from .snapshot_files import read_manifest

    folder = Path(place or DEFAULT_WORKSPACE).expanduser()
    withheld = None
    if (folder / "census.json").is_file():
        if name is not None and name != (held := read_manifest(folder).get("name")):
            raise UsageError(f"{folder} is a snapshot of {held}, not of {name}. Give the workspace, or no name.")
    elif (folder / "resources.parquet").is_file():
        raise UsageError(f"{folder} has tables but no census.json. Give a workspace or a snapshot, not an export.")
    elif folder.absolute().parent.name == "censuses":
        raise UsageError(f"{folder} is inside a workspace. Give {folder.absolute().parents[1]} and the census's name.")
    else:
        with Workspace(folder, settings) as workspace:
            census = workspace.census(name)
            folder = take(census.store, census.folder / "snapshot")
            withheld = Withheld.of(workspace.catalog)
    return Census(folder, memory_limit=memory_limit, withheld=withheld)
