"""One run of `netcensus demo`, which the tests of the analysis share. They only read it."""

import fcntl
import os
from pathlib import Path
from typing import NamedTuple

from netcensus.demo import Web, generate
from tests.support import commands
from tests.support.commands import PATIENCE


class DemoCensus(NamedTuple):
    web: Web  # Its true contents.
    workspace: Path
    snapshot: Path
    report: Path


def take_demo_census(tmp_path_factory):
    out = run_demo(tmp_path_factory, "demo-census")
    workspace = out / "workspace"
    return DemoCensus(generate(seed=1, sites=40), workspace, max(workspace.glob("censuses/*/snapshot")), out / "report")


def run_demo(tmp_path_factory, name, *options):
    """The folder of a demo that is run once. What it printed is in `NAME.done` beside it."""
    # Parallel test processes each have a folder inside that of the whole run.
    own = tmp_path_factory.getbasetemp()
    run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    out, done = run / name, run / f"{name}.done"
    with (run / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            done.write_text(commands.run("netcensus", "demo", *options, "--out", out, timeout=5 * PATIENCE).stdout)
    return out


def demo_again(tmp_path_factory):
    """The folder of `netcensus demo --again` for `generate(sites=12)`."""
    return run_demo(tmp_path_factory, "demo-again", "--again", "--sites", "12")
