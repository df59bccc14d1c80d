"""`netcensus webmasters`."""

from pathlib import Path
from typing import Annotated

import typer

from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_workspace
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.storage.workspace import DEFAULT_WORKSPACE


def webmasters(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, in the workspace.")] = None,
    operator: Annotated[str | None, typer.Option(metavar="NAME", help="Who runs the census.")] = None,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where webmasters may write.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="CENSUS", help="If the next crawl will start --since it.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Write the page for webmasters, in Portuguese and English, with the settings of the next crawl."""
    from netcensus.census.webmasters import contact_email, render
    from netcensus.launch.preparing import next_settings

    with open_workspace(workspace, settings) as opened:
        config, resumed = next_settings(opened, census, since)
        earlier = opened.main_censuses()[-1:] if not (resumed or since) else []
        inherited = {facts.name: next_settings(opened, None, facts.name)[0] for facts in earlier}
    email = contact_email(config, email)
    page, file = render(config, operator, email), out or workspace / "webmasters.html"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}. Give --out another file.") from None
    print(f"The page for webmasters is in {file}")
    print(f"It has the settings of {f'the census {resumed}' if resumed else 'a new census'}.")
    for name, other in inherited.items():
        if other.contact and render(other, operator, email) != page:
            say(f"A crawl --since {name} would inherit other settings. If the next is one, give --since here too.")
    if not email:
        say("The page gives webmasters no address to write to. Add one with --email before you publish it.")
