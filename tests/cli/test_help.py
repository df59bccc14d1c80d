"""The help, the reference that is made from it, and completion."""

import os
import pty
import re
import select
import subprocess
import sysconfig
from pathlib import Path

import pytest
import typer

from netcensus import cli
from netcensus.cli import reference
from netcensus.config import SETTINGS
from tests.support.commands import PATIENCE

COMMANDS = typer.main.get_group(cli.app).commands
REFERENCE = Path(__file__).parents[2] / "docs/reference"


def test_the_help_has_the_main_job_first_and_each_command_whole_on_one_line(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert cli.run(["--help"]) == 0
    text = capsys.readouterr().out
    listed = dict(re.findall(r"^  ([a-z][a-z-]+)  +([A-Z].*)$", text, re.MULTILINE))
    assert list(listed)[:7] == ["init", "seeds", "survey", "crawl", "enrich", "render", "report"]
    assert listed == {name: command.short_help for name, command in COMMANDS.items()}
    assert max(map(len, text.splitlines())) <= 80


def test_look_alike_commands_take_the_same_census_option():
    names = ("watch", "watched", "focused", "form-focused", "forms", "hidden", "crawl")
    options = [option for name in names for option in COMMANDS[name].params if "--census" in option.opts]
    assert len(options) == len(names)
    assert len({(*option.opts, option.help) for option in options}) == 1


@pytest.mark.parametrize(
    ("file", "page"), [("commands", reference.commands_page), ("settings", reference.settings_page)]
)
def test_the_reference_is_current(file, page):
    assert (REFERENCE / f"{file}.md").read_text("utf-8") == page(), "Run `make reference`."


def test_every_setting_and_option_has_a_meaning():
    assert [setting.name for setting in SETTINGS if not setting.meaning] == []
    assert [line for line in reference.commands_page().splitlines() if "|  |" in line] == []


@pytest.mark.slow
def test_bash_completes_commands_options_files_censuses_and_settings(tmp_path):
    for folder in ("census-data/censuses/2026-spring", "other/censuses/2025-autumn"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "my-seeds.txt").touch()
    completed = {
        "form-f\t": "form-focused",
        "crawl --works\tx": "crawl --workspace x",
        "crawl --seeds my\t": "crawl --seeds my-seeds.txt",
        "export --format par\t": "export --format parquet",
        "report --census 2\t": "report --census 2026-spring",
        "compare --workspace other --with 2\t": "compare --workspace other --with 2025-autumn",
        "crawl -s CENSUS_DEL\t5 --sin\t": "crawl -s CENSUS_DELAY=5 --since",
    }
    # Ctrl-A and `echo` show each line as it was completed, in place of running it.
    keys = "netcensus --install-completion; source ~/.bashrc\n"
    keys += "".join(f"netcensus {typed}\x01echo >>lines \n" for typed in completed) + "exit\n"
    env = os.environ | {"HOME": str(tmp_path), "PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
    env |= {"PS1": "ready> ", "TERM": "xterm", "INPUTRC": os.devnull}
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(["bash", "--norc", "-i"], cwd=tmp_path, env=env, start_new_session=True, **streams) as bash:
        try:
            for line in keys.splitlines(keepends=True):
                await_prompt(ours)
                os.write(ours, line.encode())
            bash.wait(PATIENCE)
        finally:
            bash.kill()
            os.close(ours)
            os.close(theirs)
    assert (tmp_path / "lines").read_text().splitlines() == [f"netcensus {line}" for line in completed.values()]


def await_prompt(terminal):
    shown = b""
    while not shown.endswith(b"ready> "):
        assert select.select([terminal], [], [], PATIENCE)[0], shown
        shown += os.read(terminal, 4096)
