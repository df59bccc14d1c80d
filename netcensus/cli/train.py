"""`netcensus train`."""

from pathlib import Path
from typing import Annotated

import typer

from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_census
from netcensus.storage.workspace import DEFAULT_WORKSPACE


def train(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The model's name. It replaces one of that name.")],
    labels: Annotated[list[Path], typer.Argument(metavar="LABELS.csv...", help="With the columns url and label.")],
    offer: Annotated[int, typer.Option(min=0, metavar="N", help="How many pages to offer for labelling.")] = 50,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For those pages. By default, NAME-next.csv beside the labels.")
    ] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Train a classifier of pages from URLs and labels, print its accuracy, and offer pages to label next."""
    from netcensus.analysis.enrich.topic_commands import train_model

    with open_census(workspace, census, settings) as opened:
        train_model(opened, name, labels, offer, out)
