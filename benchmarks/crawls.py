"""Timed runs of a crawler, for the benchmarks that start one."""

import os
import resource
import subprocess
import sys
import time
from typing import NamedTuple

from netcensus.config import LOCAL


class Timing(NamedTuple):
    seconds: float  # From launch to exit.
    cpu_seconds: float


def timed(command, folder, proxy=None):
    """`folder` should be empty, so that Scrapy finds no project in it."""
    ignored = (*LOCAL, "SCRAPY_SETTINGS_MODULE")
    environment = {k: v for k, v in os.environ.items() if k not in ignored and not k.lower().endswith("_proxy")}
    environment |= {"http_proxy": proxy} if proxy else {}
    cpu, began = children_cpu(), time.monotonic()
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    return Timing(time.monotonic() - began, children_cpu() - cpu)


def children_cpu():
    """Of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def listed(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return str(path)


def crawl_command(seeds, settings, workers=1):
    options = [f"-s{name}={value}" for name, value in settings.items()]
    return [sys.executable, "-m", "netcensus", "crawl", "--seeds", seeds, "--workers", str(workers), *options]
