"""The `netcensus` command. Each subcommand imports what it needs only when it runs."""

import sys
from typing import Annotated

import typer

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

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo.demo,
    seeds.seeds,
    crawl.crawl,
    status.status,
    crawl.close,
    survey.survey,
    enrich.enrich,
    export.export,
    train.train,
    models.models,
    report.report,
    compare.compare,
    simulate.simulate,
    serve.serve,
    watch.watch,
    watch.watched,
    coverage.coverage,
    walk.walk,
    render.render,
    national.national,
    focused.focused,
    personal.personal,
    show.show,
    search.search,
    retry.retry,
    traps.traps,
    skipped.skipped,
    deny.deny,
    cap.cap,
    forms.forms,
    form_focused.form_focused,
    hidden.hidden,
    copy.copy,
    requests.requests,
    opt_out.opt_out,
    webmasters.webmasters,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def netcensus(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Take the census of a country's web. Try `netcensus demo` first."""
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
