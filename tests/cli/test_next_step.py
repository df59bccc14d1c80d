"""Each command of the main job names the next, and a shell can run that line as it stands."""

import os
import shlex
import subprocess
import sys
import sysconfig

import pytest

from netcensus.cli.next_step import after_report, say_next
from netcensus.config import LOCAL
from netcensus.storage.workspace import Workspace
from tests.support.browser import chromium_path
from tests.support.commands import PATIENCE
from tests.support.rendering import page


@pytest.fixture
def paste(tmp_path):
    """Runs a line in bash, and returns the command that it names last."""
    env = {name: value for name, value in os.environ.items() if name not in LOCAL}
    env["PATH"] = f"{sysconfig.get_path('scripts')}:{env['PATH']}"

    def run(line):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, timeout=5 * PATIENCE, **output)
        last = done.stdout.splitlines()[-1]
        assert (done.returncode, last[:16]) == (0, "Next: netcensus "), done.stdout
        return last.removeprefix("Next: ")

    return run


@pytest.fixture
def settings(web, census):
    web.site("example.pt", {"/": page("")})
    given = census.settings | {"CENSUS_SCOPE": "example.pt"}
    return shlex.join(f"--set={name}={value}" for name, value in given.items())


def follow(paste, line, until):
    lines = [line]
    while lines[-1].split()[1] != until and len(lines) < 9:
        lines.append(paste(lines[-1]))
    return lines


@pytest.mark.slow
def test_from_init_to_serve_by_pasting(paste, settings, tmp_path):
    place = "--workspace 'os meus censos' --census ano-1"
    lines = follow(paste, f"netcensus init {place} {settings} -s CENSUS_CHROMIUM={chromium_path()}", "serve")
    steps = ["init", "seeds", "survey", "crawl", "enrich", "render", "report", "serve"]
    assert [line.split()[1] for line in lines] == steps
    assert lines[2:] == [f"netcensus {step} {place}" for step in steps[2:]]
    assert (tmp_path / "os meus censos/censuses/ano-1/report/index.html").exists()

    # The next year's seeds must not lead to the finished census.
    survey = paste("netcensus seeds --previous ano-1 --workspace 'os meus censos'")
    assert survey.startswith("netcensus survey --workspace 'os meus censos' --census 20")


@pytest.mark.slow
def test_without_init_the_settings_and_the_seed_file_are_handed_on(paste, settings, tmp_path):
    (tmp_path / "names.txt").write_text("example.pt\ngone.example.pt\n")
    lines = follow(paste, f"netcensus seeds --names names.txt --out mine.csv {settings}", "enrich")
    assert lines[1].startswith("netcensus survey --names mine.domains.txt --names mine.csv -s CENSUS_CONTACT=")
    assert lines[2:] == ["netcensus crawl --seeds mine.csv", "netcensus enrich"]


def test_an_older_census_is_named_and_a_later_one_is_offered_a_comparison(tmp_path, capsys):
    with Workspace(tmp_path) as workspace:
        old, new = (workspace.create(name, {"finished_at": 1.0}) for name in ("a", "b"))
        after_report(old, named=False)
        after_report(new, named=False)
    assert [line.partition("netcensus ")[2] for line in capsys.readouterr().err.splitlines()] == [
        f"serve --workspace {tmp_path} --census a",
        f"compare --with a --workspace {tmp_path}",
        f"serve --workspace {tmp_path}",
    ]


def test_a_program_that_is_not_on_the_path_is_named_as_it_was_called(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "argv", [".venv/bin/netcensus"])
    say_next(Workspace(), "crawl")
    assert capsys.readouterr().err == "Next: .venv/bin/netcensus crawl\n"
