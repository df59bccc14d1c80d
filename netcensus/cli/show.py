"""`netcensus show`."""

import re
import sys
from typing import Annotated, Final

import typer

from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_census
from netcensus.errors import UsageError
from netcensus.urls import is_web, normalize
from netcensus.workspace import DEFAULT_WORKSPACE

# What a terminal would obey: control characters but for tab and line feed, and those that reorder text.
_CONTROL: Final = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def show(
    url: Annotated[str, typer.Argument(metavar="URL", help="Without a scheme, HTTPS and then HTTP.")],
    headers: Annotated[bool, typer.Option("--headers", help="Print the status and headers first.")] = False,
    raw: Annotated[bool, typer.Option("--raw", help="Write the body's exact bytes, to a file or pipe.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Print a page from the archive."""
    from netcensus.archive.reader import find_page

    if raw and (headers or sys.stdout.isatty()):
        raise UsageError("--raw writes the body alone, and not to a terminal. Use it as in: show URL --raw > FILE.")
    written = [url] if re.match(r"\s*https?://", url, re.IGNORECASE) else [f"https://{url}", f"http://{url}"]
    if not (forms := [form for form in map(normalize, written) if form and is_web(form)]):
        raise UsageError(f"{url!r} is no URL. Write one such as https://www.example.pt/.")
    with open_census(workspace, census, settings) as opened:
        if not (page := next(filter(None, (find_page(opened, form) for form in forms)), None)):
            share = opened.config().archive
            kept = f"home pages and {share * 100:g}% of the pages that it downloaded" if share else "no pages"
            raise UsageError(
                f"{forms[0]} is not in the archive of {opened.name}, which keeps {kept}. "
                "Check the URL, or give another --census."
            )
    if raw:
        sys.stdout.buffer.write(page.body)
        return
    if headers:
        fields = [f"{name}: {value}" for name, values in page.headers.items() for value in values]
        _print("\n".join([f"HTTP {page.status}", *fields, ""]))
    if page.charset is None and b"\0" in page.body:
        print(f"{len(page.body):,} bytes that are not text. Save them with --raw > FILE.", file=sys.stderr)
    else:
        _print(page.text)
    if page.truncated:
        print("Only this much of the body was downloaded.", file=sys.stderr)


def _print(text: str) -> None:
    safe = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    sys.stdout.buffer.write(f"{safe}\n".encode(sys.stdout.encoding, "backslashreplace"))
