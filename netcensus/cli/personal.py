"""`netcensus personal`, which `scrapy crawl personal` runs too."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

import typer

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
from netcensus.modes.personal import ACCOUNTS, NOT_ALLOWED, UNCONFIRMED
from netcensus.modes.personal.stops import ADVICE
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Census, Workspace

if TYPE_CHECKING:
    from netcensus.modes.personal.accounts import Account
    from netcensus.modes.personal.waiting import Shape

DEFAULT_ACCOUNTS: Final = "accounts.toml"
_FOUND: Final = ("pages", "resources", "new")
_MOST_SHAPES: Final = 50  # Of one account, after a run.
_MOST_TEXTS: Final = 5
_WIDEST_SHAPE: Final = 50


def personal(
    accounts: Annotated[
        Path | None, typer.Option(metavar="FILE", help=f"By default, {DEFAULT_ACCOUNTS} in the workspace.")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Of the crawl. By default, personal-CENSUS.")
    ] = None,
    try_again: Annotated[bool, typer.Option("--try-again", help="Try credentials that were refused before.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="Print each URL and its outcome, and crawl nothing.")] = False,
    shapes: Annotated[
        bool, typer.Option("--shapes", help="Print every shape of link that is not allowed yet, and crawl nothing.")
    ] = False,
    workers: WorkersOption = 1,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Count the pages behind your own accounts. It follows only the links that you allow. The same command resumes.

    It exits with 1 if an account stopped, or was shown only what strangers see.
    """
    from netcensus.modes.personal import launch
    from netcensus.modes.personal.accounts import read_accounts
    from netcensus.modes.personal.waiting import waiting_shapes

    with open_workspace(workspace, settings) as opened:
        if listing:
            _list(_begun(opened, name, census), as_json)
            return
        if shapes:
            _list_shapes(waiting_shapes(_begun(opened, name, census)), as_json)
            return
        file = accounts or workspace / DEFAULT_ACCOUNTS
        if not (accounts or file.exists()):
            raise UsageError(f"A personal crawl needs a file of accounts (--accounts FILE, or {file}).")
    own = read_accounts(file)
    trusted = Workspace(workspace, opened.given | {ACCOUNTS: own})
    name, status = launch.MODE.run(
        trusted, partial(launch.prepare, trusted, own, name, census, try_again=try_again), workers
    )
    with opened.again() as fresh:
        _, source, again = launch.MODE.locate(fresh, name, None)
        assert again
        counts, waiting = launch.publish(again, source), waiting_shapes(again)
    results = [_result(account, counts.get(account.origin, Counter()), source is not None) for account in own]
    if as_json:
        print(json.dumps({"crawl": name, "census": source and source.name, "accounts": results}, indent=2))
    else:
        _print(results)
        for account in own:
            _print_shapes(f"[{account.name}]", waiting.get(account.origin, []), _MOST_SHAPES)
    for account, result in zip(own, results, strict=True):
        if reason := result["stopped"]:
            say(f"The account {account.name!r} stopped: {ADVICE[str(reason)]}")
        elif counts.get(account.origin, Counter())[UNCONFIRMED]:
            status = status or 1
            say(
                f"The account {account.name!r} was shown only what strangers see, and that is not counted. "
                "Check its password or cookies, or name a page for members in `start`."
            )
    if held := sum(counts.get(account.origin, Counter())[NOT_ALLOWED] for account in own):
        say(
            f"Links not followed: {held:,}. Copy into `allow` in {file} the shapes that only show something, "
            "and run the same command to go on. --shapes lists them all."
        )
    if status or any(result["stopped"] for result in results):
        say("Run the same command to resume.")
        raise typer.Exit(status or 1)
    if not held:
        say(f"The personal crawl {name} is finished. To count afresh, give a new --name.")


def _result(account: "Account", counts: Counter[str], compared: bool) -> dict[str, object]:
    return {
        "account": account.name,
        "pages": counts["pages"],
        "resources": counts["resources"],
        "new": counts["new"] if compared else None,
        "others": {reason: count for reason, count in counts.most_common() if reason not in _FOUND},
        "stopped": next((reason for reason in ADVICE if counts[reason]), None),
    }


def _print(results: list[dict[str, object]]) -> None:
    print_table(
        ("Account", "Pages", "Resources", "Not in the census"),
        ([result[key] for key in ("account", *_FOUND)] for result in results),
    )
    others = [
        (result["account"], *pair)
        for result in results
        if isinstance(own := result["others"], dict)
        for pair in own.items()
    ]
    print_table(("Account", "Other URLs, by reason", "URLs"), others, numbers_from=2)


def _print_shapes(owner: str, shapes: list["Shape"], most: int | None = None) -> None:
    """Each line can be pasted into the list `allow` as it is."""
    if not shapes:
        return
    print(f"\nShapes of link that {owner} does not allow yet:")
    quoted = [json.dumps(shape.shape) + "," for shape in shapes[:most]]
    width = min(max(map(len, quoted)), _WIDEST_SHAPE)
    for line, shape in zip(quoted, shapes, strict=False):
        texts = [text for text, _ in shape.texts.most_common()]
        if len(texts) > _MOST_TEXTS:  # The odd one out is likeliest to be last.
            texts[_MOST_TEXTS - 1 : -1] = [f"({len(texts) - _MOST_TEXTS:,} other texts)"]
        said = " | ".join(text if text.isprintable() else ascii(text) for text in texts)
        count = f"{shape.urls:,} URL{'s' * (shape.urls != 1)}{', new' * shape.is_new}"
        print(f"  {line.ljust(width)}  # {count}: {said}")
    if len(shapes) > len(quoted):
        print(f"  # and {len(shapes) - len(quoted):,} more")


def _list_shapes(waiting: dict[str, list["Shape"]], as_json: bool) -> None:
    if not waiting:
        say("No link waits to be allowed.")
    for origin, shapes in waiting.items():
        if not as_json:
            _print_shapes(f"the account at {origin}", shapes)
            continue
        for shape in shapes:
            about = {"shape": shape.shape, "urls": shape.urls, "new": shape.is_new, "texts": list(shape.texts)}
            print(json.dumps({"site": origin, **about}))


def _begun(workspace: Workspace, name: str | None, census: str | None) -> Census:
    from netcensus.modes.personal import launch

    name, _, crawl = launch.MODE.locate(workspace, name, census)
    if crawl is None:
        raise UsageError(f"There is no personal crawl named {name}. Start it with `netcensus personal`.")
    return crawl


def _list(crawl: Census, as_json: bool) -> None:
    from netcensus.modes.personal import launch

    for rows in launch.rows_of(crawl):
        for row in rows:
            if as_json:
                print(json.dumps({key: row[key] for key in ("url", "outcome", "reason", "status")}))
            else:
                print(row["outcome"], row["reason"] or row["status"] or row["error"] or "", row["url"], sep="\t")
