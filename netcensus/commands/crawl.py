"""`scrapy crawl`: the same crawl as `netcensus crawl`, with the same messages and exit statuses."""

import argparse
from pathlib import Path

from scrapy.commands import BaseRunSpiderCommand
from scrapy.spiderloader import get_spider_loader

from netcensus.crawl import process
from netcensus.errors import UsageError, exit_status
from netcensus.workspace import DEFAULT_WORKSPACE, Workspace, parse_settings

_ARGUMENTS = ("seeds", "workspace", "census", "since")


class Command(BaseRunSpiderCommand):
    requires_project = True
    requires_crawler_process = False  # It is made once the census's own settings are known.

    def syntax(self) -> str:
        return "census [-a seeds=FILE] [-a workspace=DIR] [-a census=NAME] [-a since=CENSUS] [-s NAME=VALUE]"

    def short_desc(self) -> str:
        return "Take a census, or resume one"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        self.exitcode = exit_status(lambda: self._crawl(args, opts))

    def _crawl(self, args: list[str], opts: argparse.Namespace) -> int:
        assert self.settings is not None
        loader, given = get_spider_loader(self.settings), opts.spargs
        # The spider of a side census has a command of its own.
        spiders = [name for name in loader.list() if not hasattr(loader.load(name), "kind")]
        if len(args) != 1 or args[0] not in spiders:
            raise UsageError(f"Name one spider: scrapy crawl {' or '.join(spiders)}.")
        if unknown := [name for name in given if name not in _ARGUMENTS]:
            raise UsageError(f"There is no argument -a {unknown[0]}. Choose from: {', '.join(_ARGUMENTS)}.")
        workspace = Workspace(Path(given.get("workspace", DEFAULT_WORKSPACE)), parse_settings(opts.set))
        seeds = Path(given["seeds"]) if "seeds" in given else None
        return process.crawl(workspace, given.get("census"), seeds, self.settings, args[0], since=given.get("since"))
