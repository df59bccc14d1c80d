"""The reference, made from the commands' help and the settings' meanings. `make reference` writes it."""

import sys
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, Final

import typer

from netcensus.cli import TASKS, app, name_of
from netcensus.config import AGREED, DEFINING, LOCAL, PER_MACHINE, SETTINGS
from netcensus.files.markdown import markdown_table

_SHARED: Final = ("workspace", "census", "settings", "workers", "as_json")
_COMMANDS: Final = """\
# Commands

<!-- Written by `make reference` from the help in netcensus/cli/. -->

Every command takes the first three of these options, but `demo` takes only [settings](settings.md). The others say
where they take `--workers` and `--json`. Below, `…` marks what may repeat.

{shared}
A command that crawls beside a census, such as `watch`, `focused` or `hidden`, keeps its results under a name of its
own. `--census` is still the census that it goes with, and `--name` tells two such crawls apart.

`netcensus --install-completion` makes your shell complete commands, options, censuses and settings.

From the checkout, `scrapy crawl census -a seeds=FILE` is `crawl` with one worker. The other crawls keep their names,
as in `scrapy crawl walk`, and each `--some-option` becomes `-a some_option=VALUE`.

| Exit status | Meaning |
|---|---|
| 0 | Done. For `crawl`, the census is finished. |
| 1 | Failed or stopped early, as on a full disk. Nothing is lost, and the same command goes on. |
| 2 | A mistake in the command, a setting or a file. One line says which. |
| 130 | Stopped by Ctrl-C or SIGTERM. |
"""
_SETTINGS: Final = """\
# Settings

<!-- Written by `make reference` from netcensus/config.py. -->

Give a setting as `-s NAME=VALUE`, or in the workspace's `netcensus.toml`, which [`init`](commands.md#init) writes.

```toml
CENSUS_CONTACT = "https://example.pt/robot"
CENSUS_DELAY = 5
```

A census remembers its settings, so resuming needs none of them again. From weakest to strongest: what the census last
ran with, `netcensus.toml`, earlier `-s` options of its crawls, today's `-s` options.

{table}
- **Fixed**: it cannot change once the census has begun.
- **Local**: no census remembers it. It is also read from the environment, which overrides `netcensus.toml`.
- **Agreed**: all running workers of a cluster must have the same.
- **Per machine**: each machine of a cluster may have its own.

## Scrapy's settings

`LOG_LEVEL` (here `WARNING`), `LOG_FILE`, `LOGSTATS_INTERVAL`, `STATS_CLASS`, `CLOSESPIDER_*` and the lists of
components keep their meaning. So do scrapy-redis's `REDIS_START_URLS_KEY` and `STATS_KEY` in a cluster. Scrapy's delay,
retry, redirect, cookie and robots settings have no effect.

## Environment

| Variable | Names |
|---|---|
| `DICPATH` | The folders of the Hunspell dictionaries, in place of the usual ones. |
| `SSL_CERT_FILE` | A PEM file of the authorities to trust, in place of Mozilla's. |
| `NETCENSUS_TSIG` | The key of `seeds --tsig`, to keep it off the command line. |
"""
_KINDS: Final = {"Fixed": DEFINING, "Local": LOCAL, "Agreed": AGREED, "Per machine": PER_MACHINE}


def commands_page() -> str:
    commands: dict[str, Any] = dict(typer.main.get_group(app).commands)
    usual = {option.name: option for option in commands["walk"].params}
    shared = [_row(usual[name]) for name in _SHARED]
    parts = [_COMMANDS.format(shared=markdown_table(("Option", "Meaning"), shared))]
    for task, lines in TASKS.items():
        parts.append(f"## {task}\n")
        for name in map(name_of, lines):
            parts += _command(name, commands[name], shared)
    return "\n".join(parts)


def settings_page() -> str:
    rows = (
        (
            f"`{name}`",
            "none" if default is None else f"`{default}`",
            meaning + "".join(f" **{kind}.**" for kind, names in _KINDS.items() if name in names),
        )
        for name, default, meaning in SETTINGS
    )
    return _SETTINGS.format(table=markdown_table(("Name", "Default", "Meaning"), rows))


def _command(name: str, command: Any, shared: list[tuple[str, str]]) -> Iterator[str]:
    rows = [_row(parameter) for parameter in command.params]
    also = " and ".join(row[0] for row in shared[3:] if row in rows)
    yield f"### {name}\n\n{' '.join(command.help.split())}{f' It takes {also}.' if also else ''}\n"
    if own := [row for row in rows if row not in shared]:
        yield markdown_table(("Option", "Meaning"), own)


def _row(parameter: Any) -> tuple[str, str]:
    is_option = parameter.param_type_name == "option"
    words = [" / ".join([*parameter.opts, *parameter.secondary_opts])] if is_option else []
    choices = [f"`{choice}`" for choice in _choices(parameter)]
    if not (is_option and parameter.is_flag):
        words.append(parameter.metavar or (parameter.opts[0].lstrip("-").upper() if choices else "N"))
    # A bar would end the cell, and its escape is not read inside code.
    written = " ".join(words).replace("|", " or ").replace("...", "").replace("…", "")
    repeats = "…" if parameter.multiple or parameter.nargs == -1 else ""
    meaning = [(parameter.help or "").replace(" It may repeat.", "")]
    if choices:
        meaning.append(f"One of {', '.join(choices)}.")
    if default := parameter.default:
        meaning.append(f"By default, `{default.value if isinstance(default, Enum) else default}`.")
    return f"`{written}{repeats}`", " ".join(meaning).strip()


def _choices(parameter: Any) -> list[str]:
    return [str(getattr(choice, "value", choice)) for choice in parameter.type_descriptor.choices or ()]


def write(folder: Path) -> None:
    from netcensus.analysis.dictionary import markdown as dictionary_page

    for file, page in (("commands", commands_page), ("settings", settings_page), ("data-dictionary", dictionary_page)):
        (folder / f"{file}.md").write_text(page(), "utf-8")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
