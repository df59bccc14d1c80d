"""`netcensus init`."""

import json
import os
import re
import shutil
import textwrap
from pathlib import Path
from typing import Final

import typer

from netcensus.cli.next_step import say_next
from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_workspace
from netcensus.config import BACK_ENDS, DEFINING, NAMES, SETTINGS
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.model.scope import domain_of
from netcensus.storage.workspace import DEFAULT_WORKSPACE, SETTINGS_FILE, Workspace

_OPENING: Final = """\
# The settings of every census in this workspace. To change one, remove the #
# before its name. `-s NAME=VALUE` on the command line overrides this file.
"""
_NAMES_FILE: Final = "names.txt"


def init(
    workspace: WorkspaceOption = DEFAULT_WORKSPACE, census: CensusOption = None, settings: SettingsOption = None
) -> None:
    """Write a commented netcensus.toml with the settings that you give, unless there is one. Then check this machine.

    It checks the resolver, IPv6, open files, disk, dictionaries, browser and back ends, and gives a remedy for what
    is lacking. No site is contacted. It exits with 1 if a fault would spoil a census.
    """
    from netcensus.cli.checks import check_machine

    opened, file = open_workspace(workspace, settings), workspace / SETTINGS_FILE
    opened.make_writable()
    if _create(file, _settings_file(opened), private=not opened.given.keys().isdisjoint(BACK_ENDS)):
        print(f"Wrote {file}.")
        later = Workspace(workspace)  # The file holds the options now.
    else:
        print(f"Kept {file} as it is.")
        later = opened
        if opened.given:
            print(f"To keep {', '.join(opened.given)} for later commands, edit that file.")
    print()
    has_fault = False
    with opened:
        for finding in check_machine(opened):
            has_fault |= finding.state == "fault"
            _print_finding(*finding)
    if not opened.config.contact:
        _print_finding("Contact", "to do", f"Tell webmasters who is visiting: set CENSUS_CONTACT in {file}.")
    print(flush=True)
    if has_fault or not opened.config.contact:
        say_next(later, "init", census=census, label="Mend that, and check again")
        raise typer.Exit(has_fault)
    _name_seeds(later, census)


def _settings_file(workspace: Workspace) -> str:
    """A default stays a comment, or it would override what each census remembers."""
    given, checked = workspace.given, workspace.config.model_dump(by_alias=True)
    parts = [_OPENING]
    for name, default, meaning in SETTINGS:
        about = meaning + " It cannot change once a census has begun." * (name in DEFINING)
        if name in given:
            line = _line(name, checked[name] if isinstance(checked[name], int | float) else given[name])
        else:
            line = "# " + _line(name, "" if default is None else default)
        parts.append(textwrap.fill(about, 79, initial_indent="# ", subsequent_indent="# ") + "\n" + line)
    return "\n".join(parts + [_line(name, value) for name, value in given.items() if name not in NAMES])


def _line(name: str, value: object) -> str:
    key = name if re.fullmatch(r"[A-Z0-9_]+", name) else _toml(name)
    return f"{key} = {_toml(value)}\n"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f").removesuffix(".0")


def _create(file: Path, text: str, *, private: bool = False) -> bool:
    """False if it exists. A file that may hold a password is for its owner alone."""
    try:
        data = text.encode()
    except UnicodeEncodeError:
        raise UsageError("A setting is not UTF-8 text. Leave it out, and write it in the file afterwards.") from None
    try:
        descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
    except FileExistsError:
        return False
    try:
        with os.fdopen(descriptor, "wb") as created:
            created.write(data)
    except OSError:
        file.unlink()  # Half a file would be kept for ever.
        raise
    return True


def _print_finding(subject: str, state: str, text: str) -> None:
    start, width = f"{subject:<14}{state:<9}", max(60, shutil.get_terminal_size().columns - 1)
    lines = textwrap.wrap(text, width - len(start), break_long_words=False, break_on_hyphens=False)
    print(start + f"\n{' ' * len(start)}".join(lines), flush=True)


def _name_seeds(workspace: Workspace, census: str | None) -> None:
    """Domains of one's own are a list of names already. A whole registry needs sources that only the operator has."""
    domains, names = sorted(workspace.config.in_scope.domains), workspace.path / _NAMES_FILE
    if all(map(domain_of, domains)):
        listed = "".join(f"{domain}\n" for domain in domains)
        if _create(names, f"# The names to start from, one a line. Add any others that you know.\n{listed}"):
            say(f"Wrote {names}, with the names to start from.")
    if names.is_file():
        say_next(workspace, "seeds", "--names", names, census=census)
    else:
        say(f"A census of {', '.join(domains)} needs a source: a zone file, lists of names or address ranges.")
        say_next(workspace, "seeds", "--zone", "FILE", census=census, label="With a zone file")
        say_next(workspace, "seeds", "--help", census=census)
