"""`netcensus copy`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Final

import typer

from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_census
from netcensus.cli.progress import row_counter
from netcensus.errors import UsageError
from netcensus.storage.store.base import Catalog
from netcensus.storage.store.sqlite import SqliteCatalog
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Workspace

_BESIDE_THE_STORE: Final = ("archive", "tables", "search.sqlite", "personal.key")


def copy(
    to: Annotated[str, typer.Option(metavar="URL|DIR", help="A mongodb:// URL, or a workspace folder for SQLite.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Copy a stopped census, with the opt-outs, to MongoDB or to SQLite. The same command resumes.

    The original is in MongoDB if MONGO_URL is set, and otherwise in the workspace. An unfinished crawl can go on
    from the copy. No census is overwritten. The archive, the analyses' tables and the search index are not copied.
    """
    from netcensus.census import copying

    to = to.strip()
    is_url = "://" in to or to.lower().startswith("mongodb:")
    if not to or (not is_url and "@" in to and ":" in to):
        raise UsageError("--to is no URL and no folder. Give mongodb://HOST/DATABASE or the folder of a workspace.")
    with (
        open_census(workspace, census, settings) as opened,
        closing(_mongo(to) if is_url else _sqlite(Path(to).expanduser())) as destination,
        row_counter() as progress,
    ):
        rows = copying.copy(opened, destination, progress)
        urls = sum(sum(outcomes.values()) for outcomes in opened.store.counts().values())
        print(
            f"Copied the census {opened.name} to {destination.description}: "
            f"{urls:,} URLs, {rows['transactions']:,} requests, {rows['hosts']:,} hosts."
        )
        print(
            "To use the copy, "
            + ("set MONGO_URL to that URL." if is_url else f"give --workspace {to}, without MONGO_URL.")
        )
        if left := [name for name in _BESIDE_THE_STORE if (opened.folder / name).exists()]:
            print(
                f"Files are not copied: {', '.join(left)} in {opened.folder}. For another workspace to have the "
                f"archived pages, the results of analyses and search, put those in its censuses/{opened.name}."
            )


def _mongo(url: str) -> Catalog:
    from netcensus.storage.store.mongo import MongoCatalog

    return MongoCatalog(url)


def _sqlite(folder: Path) -> Catalog:
    try:
        with Workspace(folder) as workspace:
            workspace.make_writable()
    except UsageError as error:
        raise UsageError(str(error).replace("--workspace", "--to")) from None
    return SqliteCatalog(folder)
