"""How each command of the main job ends: with the next one, written so that it works when pasted."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Final

from netcensus.config import BACK_ENDS, LOCAL
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Census, Workspace

_SCRIPTED: Final = "NETCENSUS_DEMO"  # The demo runs the next command itself.


def say_next(workspace: Workspace, *words: object, census: str | None = None, label: str = "Next") -> None:
    """For a workspace that remembers nothing yet, so that every setting is given again."""
    _say(label, workspace, words, census, list(workspace.given))


def say_next_of(census: Census, *words: object, named: bool, label: str = "Next") -> None:
    """`named` tells whether --census was given. It is also needed where the census is not the latest."""
    workspace = census.workspace
    is_latest = [facts.name for facts in workspace.main_censuses()[-1:]] == [census.name]
    # A share is one machine's part of one crawl.
    unremembered = BACK_ENDS if words[0] in ("report", "serve", "compare") else set(LOCAL) - {"CENSUS_SHARD"}
    settings = [name for name in workspace.given if name in unremembered]
    _say(label, workspace, words, census.name if named or not is_latest else None, settings)


def after_crawl(census: Census, *, named: bool) -> None:
    if census.config().archive and _has_resources(census):
        say_next_of(census, "enrich", named=named)
    else:
        after_enrich(census, named=named)


def after_enrich(census: Census, *, named: bool) -> None:
    from netcensus.modes.render.installation import find_chromium

    facts, command = census.facts(), "report"
    if facts.is_finished and not (facts.is_side or facts.sample) and _has_resources(census):
        try:
            find_chromium(census.config())
            command = "render"
        except UsageError as lacking:
            if _SCRIPTED not in os.environ:
                say(f"`render` is optional, and cannot run yet. {lacking}")
    say_next_of(census, command, named=named)


def after_report(census: Census, *, named: bool) -> None:
    whole = [facts.name for facts in census.workspace.main_censuses() if facts.is_finished and not facts.sample]
    if census.name in whole[1:]:
        earlier = whole[whole.index(census.name) - 1]
        say_next_of(census, "compare", "--with", earlier, named=named, label="To see what changed")
    say_next_of(census, "serve", named=named)


def _has_resources(census: Census) -> bool:
    return any(outcomes.get("ok") for outcomes in census.store.counts().values())


def _say(label: str, workspace: Workspace, words: tuple[object, ...], census: str | None, settings: list[str]) -> None:
    if _SCRIPTED in os.environ:
        return
    line = [*_program(), *map(str, words)]
    if workspace.path != DEFAULT_WORKSPACE:
        line += ["--workspace", str(workspace.path)]
    if census:
        line += ["--census", census]
    given = "".join(f" -s {_setting(name, str(workspace.given[name]))}" for name in settings)
    print(end="", flush=True)  # So that this line comes last.
    say(f"{label}: {shlex.join(line)}{given}")


def _setting(name: str, value: str) -> str:
    if name in BACK_ENDS and ("@" in value or "=" in value):
        # It may hold a password. The shell refuses the line while the variable is unset.
        return f'{name}="${{{name}:?export it, or put it in netcensus.toml}}"'
    return shlex.quote(f"{name}={value}")


def _program() -> list[str]:
    """Its bare name only if the shell would find this installation by it."""
    is_script = Path(sys.argv[0]).name == "netcensus"
    script = Path(sys.argv[0]) if is_script else Path(sysconfig.get_path("scripts"), "netcensus")
    if (found := shutil.which("netcensus")) and Path(found).resolve() == script.resolve():
        return ["netcensus"]
    return [sys.argv[0]] if is_script else [sys.executable, "-m", "netcensus"]
