"""`scrapy crawl`: the same crawl as `netcensus crawl`, with the same messages and exit statuses."""

import argparse
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import typer
from scrapy.commands import BaseRunSpiderCommand
from scrapy.spiderloader import get_spider_loader

from netcensus import cli
from netcensus.cli.next_step import after_crawl
from netcensus.crawl.spider import SideSpider
from netcensus.errors import UsageError, exit_status
from netcensus.launch import process, sampling
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Workspace, parse_settings

_ARGUMENTS = ("seeds", "workspace", "census", "since", "sample", "sample_seed")
_YES, _NO = ("1", "yes", "true"), ("0", "no", "false")


class Command(BaseRunSpiderCommand):
    requires_project = True
    requires_crawler_process = False  # It is made once the census's own settings are known.

    def syntax(self) -> str:
        return (
            "census [-a seeds=FILE] [-a workspace=DIR] [-a census=NAME] [-a since=CENSUS] "
            "[-a sample=SHARE] [-a sample_seed=N] [-s NAME=VALUE]"
        )

    def short_desc(self) -> str:
        return "Take a census, or resume one"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        self.exitcode = exit_status(lambda: self._crawl(args, opts))

    def _crawl(self, args: list[str], opts: argparse.Namespace) -> int:
        assert self.settings is not None
        loader, given = get_spider_loader(self.settings), opts.spargs
        side = [name for name in loader.list() if issubclass(loader.load(name), SideSpider)]
        spiders = [name for name in loader.list() if name not in side]
        if len(args) == 1 and args[0] in side and args[0] in _commands():  # A mode is run by its own command.
            logging = {"LOG_FILE": opts.logfile, "LOG_LEVEL": opts.loglevel}
            settings = [*opts.set, *(f"{name}={value}" for name, value in logging.items() if value)]
            return _run_command(args[0], given, settings)
        if len(args) != 1 or args[0] not in spiders:
            commands = [name for name in _commands() if name in side]
            raise UsageError(f"Name one spider: scrapy crawl {', '.join(spiders + commands)}.")
        if unknown := [name for name in given if name not in _ARGUMENTS]:
            raise UsageError(f"There is no argument -a {unknown[0]}. Choose from: {', '.join(_ARGUMENTS)}.")
        workspace = Workspace(Path(given.get("workspace", DEFAULT_WORKSPACE)), parse_settings(opts.set))
        seeds = Path(given["seeds"]) if "seeds" in given else None
        since, sample = given.get("since"), sampling.read_options(given.get("sample"), given.get("sample_seed"))
        name, then = given.get("census"), partial(after_crawl, named="census" in given)
        return process.crawl(workspace, name, seeds, self.settings, args[0], since=since, sample=sample, then=then)


def _commands() -> Mapping[str, Any]:
    return typer.main.get_group(cli.app).commands


def _run_command(name: str, given: dict[str, str], settings: list[str]) -> int:
    """Run `netcensus NAME`, with each `-a some_option=VALUE` as its `--some-option`."""
    parameters = {
        parameter.opts[-1].lstrip("-").replace("-", "_"): parameter
        for parameter in _commands()[name].params
        if parameter.name != "settings"
    }
    options, positional = [f"--set={setting}" for setting in settings], []
    for key, value in given.items():
        if not (parameter := parameters.get(key.replace("-", "_"))):
            raise UsageError(f"There is no argument -a {key}. Choose from: {', '.join(parameters)}.")
        if not parameter.opts[-1].startswith("-"):
            positional.append(value)
        elif not getattr(parameter, "is_flag", False):
            options.append(f"{parameter.opts[-1]}={value}")
        elif value.lower() not in _YES + _NO:
            raise UsageError(f"-a {key} takes yes or no.")
        elif value.lower() in _YES:
            options.append(parameter.opts[-1])
    return cli.run([name, *options, "--", *positional])
