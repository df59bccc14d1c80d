"""The `netcensus` command. Each subcommand imports what it needs only when it runs."""

import sys
from collections.abc import Callable
from typing import Annotated, Any, Final

import typer
from typer.core import TyperGroup

from netcensus import __version__
from netcensus.cli import (
    cap,
    compare,
    copy,
    coverage,
    crawl,
    demo,
    deny,
    enrich,
    export,
    focused,
    form_focused,
    forms,
    hidden,
    init,
    models,
    national,
    opt_out,
    personal,
    render,
    report,
    requests,
    retry,
    search,
    seeds,
    serve,
    show,
    simulate,
    skipped,
    status,
    survey,
    train,
    traps,
    walk,
    watch,
    webmasters,
)
from netcensus.errors import UsageError, exit_status

# The commands by task, each with its line in the help. Its docstring says more, in its own help and the reference.
TASKS: Final[dict[str, dict[Any, str]]] = {
    "Take a census, in this order": {
        init.init: "Write netcensus.toml, and check this machine.",
        seeds.seeds: "Find the sites to start from.",
        survey.survey: "Find how each registered domain is used (optional).",
        crawl.crawl: "Visit and count every resource of those sites.",
        enrich.enrich: "Analyse the text of the archived pages (optional).",
        render.render: "Load a sample of pages in a browser (optional).",
        report.report: "Write the report.",
    },
    "Try it first": {demo.demo: "Take the census of a small generated web, offline."},
    "Use the results": {
        serve.serve: "Serve the statistics site, with rankings and SQL.",
        compare.compare: "Write what changed since an earlier census.",
        export.export: "Write the tables as Parquet, CSV or JSON Lines.",
        search.search: "Search the text of the archived pages.",
        show.show: "Print one archived page.",
        train.train: "Train a classifier of pages from your labels.",
        models.models: "List or remove the trained classifiers.",
    },
    "Steer a crawl": {
        status.status: "Show how far the crawl has come.",
        retry.retry: "Queue failed URLs again.",
        traps.traps: "List or overrule the endless sites that were cut short.",
        skipped.skipped: "List or overrule the URLs that were not requested.",
        deny.deny: "Keep the crawl from URLs that match a pattern.",
        cap.cap: "Limit the URLs requested from one host.",
        crawl.close: "End a census where it stands.",
        copy.copy: "Copy a census to MongoDB or SQLite.",
    },
    "Answer webmasters": {
        webmasters.webmasters: "Write the page that explains the robot.",
        requests.requests: "Show what was requested from a site, and how fast.",
        opt_out.opt_out: "Leave a site or network alone, in every census.",
    },
    "Check a census, and plan the next": {
        coverage.coverage: "Measure coverage by a sample of the registry.",
        walk.walk: "Bound coverage by a random walk.",
        simulate.simulate: "Forecast a crawl's time and cost with other settings.",
    },
    "Follow how pages change": {
        watch.watch: "Keep revisiting pages, to learn how fast they change.",
        watch.watched: "Print what `watch` has learnt. Requests nothing.",
    },
    "Crawl beyond the census": {
        national.national: "Crawl the country's sites under other domains.",
        focused.focused: "Crawl for pages on one subject.",
        personal.personal: "Crawl the pages behind your own accounts.",
    },
    "Reach what is behind search forms, in this order": {
        form_focused.form_focused: "Crawl for more search forms. Submits none.",
        forms.forms: "List the forms found, and approve some. Requests nothing.",
        hidden.hidden: "Submit the approved forms, and fetch their results.",
    },
}


def name_of(command: Callable[..., None]) -> str:
    return command.__name__.replace("_", "-")


class _ByTask(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come first, and their lines are never cut."""
        width = max(map(len, self.commands))
        for task, lines in TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(name_of(command).ljust(width), line) for command, line in lines.items()])
        with formatter.section("Options"):
            formatter.write_dl([option.get_help_record(ctx) for option in self.get_params(ctx)])


app = typer.Typer(cls=_ByTask, pretty_exceptions_enable=False, rich_markup_mode=None)
for lines in TASKS.values():
    for command, line in lines.items():
        app.command(name_of(command), short_help=line)(command)


@app.callback(invoke_without_command=True)
def netcensus(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Take the census of a country's web. `netcensus COMMAND --help` says more."""
    if version or context.invoked_subcommand is None:
        print(f"NetCensus {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    sys.exit(exit_status(run))


def run(arguments: list[str] | None = None) -> int:
    try:
        return int(app(arguments, prog_name="netcensus", standalone_mode=False) or 0)
    except typer.Abort:
        raise KeyboardInterrupt from None
    except typer.TyperException as error:
        raise UsageError(f"{' '.join(error.format_message().split())} See --help.") from None
