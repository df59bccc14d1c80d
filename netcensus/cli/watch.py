"""`netcensus watch` and `netcensus watched`."""

import json
import sys
import time
from functools import partial
from typing import Annotated, Any, Final

import typer

from netcensus.census.progress import duration
from netcensus.census.request_log import iso
from netcensus.cli.options import (
    CensusOption,
    JsonOption,
    SettingsOption,
    WorkersOption,
    WorkspaceOption,
    open_workspace,
)
from netcensus.cli.tables import print_table
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.model.urls import normalize
from netcensus.rules.change.names import Revisit
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Census

NameOption = Annotated[str | None, typer.Option("--name", metavar="NAME", help="Of the watch. By default, the latest.")]

_GROUPS_SHOWN: Final = 20
_DAY: Final = 86_400
_CHANGED: Final = {True: "changed", False: "same", None: ""}


def watch(
    budget: Annotated[int | None, typer.Option(min=1, max=10**10, metavar="N", help="Requests a day.")] = None,
    policy: Annotated[Revisit | None, typer.Option(case_sensitive=False, help="At first, freshness.")] = None,
    site: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this name and all under it.")] = None,
    name: NameOption = None,
    workers: WorkersOption = 1,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Revisit a census's pages until stopped, and learn how fast they change. The same command resumes."""
    from netcensus.modes.watch import launch, planner

    opened = open_workspace(workspace, settings)
    prepared = partial(launch.prepare, opened, name, census, site or (), budget, policy)
    _, status = launch.MODE.run(opened, prepared, workers, planner.Planner)
    ending = "Run the same command to resume" if status else "No page is left to watch"
    say(f"Stopped. {ending}. For results: netcensus watched")
    raise typer.Exit(status)


def watched(
    url: Annotated[str | None, typer.Argument(metavar="[URL]", help="Show the history of this page.")] = None,
    copy: Annotated[bool, typer.Option("--copy", help="Print the page's latest copy instead.")] = False,
    as_json: JsonOption = False,
    name: NameOption = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Show a watch's rates of change, freshness and age, or what it has of one page."""
    from netcensus.modes.watch import launch
    from netcensus.modes.watch.summary import summarise

    if copy and not url:
        raise UsageError("--copy needs the URL of a page.")
    with open_workspace(workspace, settings) as opened:
        found = launch.existing(opened, name, census)
        if url and copy:
            _print_copy(found, url)
            return
        result = _page(found, url) if url else summarise(found, time.time())
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        (_print_page if url else _print_summary)(result)


def _page(found: Census, written: str) -> dict[str, Any]:
    from netcensus.modes.watch import history

    url = normalize(written.strip()) or written
    if not (page := history.load(found.store, [url]).get(url)):
        raise _unknown(found, written)
    visits = [seen._asdict() | {"at": iso(seen.at)} for seen in history.visits(found.store, url, page)]
    return {"url": url, "changes_a_day": page.rate, "due_at": iso(page.due_at), "visits": visits}


def _print_copy(found: Census, url: str) -> None:
    from netcensus.modes.watch import history

    if (body := history.load_copy(found.store, normalize(url.strip()) or url)) is None:
        raise _unknown(found, url)
    if sys.stdout.isatty():  # A page must not steer the terminal.
        print("".join(c if c.isprintable() or c in "\n\t" else " " for c in body.decode(errors="replace")))
    else:
        sys.stdout.buffer.write(body)


def _unknown(found: Census, url: str) -> UsageError:
    return UsageError(f"The watch {found.name} has no page {url!r} yet. Give the whole URL, with http:// or https://.")


def _print_page(page: dict[str, Any]) -> None:
    rate = page["changes_a_day"]
    learnt = f"about {duration(_DAY / rate)} between changes" if rate else "no rate yet"
    print(f"{page['url']}: {learnt}. Next visit {page['due_at']}.")
    rows = ((v["at"], v["result"], _CHANGED[v["bytes_changed"]], _CHANGED[v["text_changed"]]) for v in page["visits"])
    print_table(("Visit", "Result", "Bytes", "Text"), rows, numbers_from=4)


def _print_summary(now: dict[str, Any]) -> None:
    print(f"Watch {now['watch']}: policy {now['policy']}, {now['budget']:,} requests a day.")
    print(f"{now['pages']:,} pages, {now['pages_visited']:,} visited, {now['pages_with_rate']:,} with a rate.")
    print(f"{now['revisits']:,} revisits: {now['byte_changes']:,} changes of bytes, {now['text_changes']:,} of text.")
    estimates = [(label, now[key]) for label, key in (("Now", "now"), ("In the long run", "planned")) if now[key]]
    print_table(
        ("Estimated, if changes are Poisson", "Freshness", "Age"),
        ((label, f"{e['freshness']:.1%}", duration(e["age_days"] * _DAY)) for label, e in estimates),
    )
    print_table(
        ("Largest groups", "Pages", "Revisits", "Changes", "Time between changes"),
        (
            (g["group"], g["pages"], g["revisits"], g["text_changes"], _between(g))
            for g in now["groups"][:_GROUPS_SHOWN]
        ),
    )


def _between(group: dict[str, Any]) -> str:
    if not (rate := group["changes_a_day"]):
        return "unknown" if rate is None else "no change seen"
    return duration(_DAY / rate) + (" or less" if group["lower_bound"] else "")
