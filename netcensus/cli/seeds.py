"""`netcensus seeds`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from netcensus.cli.next_step import say_next
from netcensus.cli.options import CensusOption, SettingsOption, WorkspaceOption, open_workspace
from netcensus.files.domain_lists import domains_path
from netcensus.files.terminal import say
from netcensus.storage.workspace import DEFAULT_WORKSPACE, Workspace

Files = list[Path] | None
Texts = list[str] | None


def _option(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, **more)


def seeds(
    zone: Annotated[Files, _option("FILE", "A zone file.")] = None,
    axfr: Annotated[Texts, _option("ZONE@SERVER", "A zone to transfer.")] = None,
    tsig: Annotated[
        str | None, _option("KEY", "For transfers: [ALGORITHM:]NAME:SECRET, or a key file.", envvar="NETCENSUS_TSIG")
    ] = None,
    names: Annotated[Files, _option("FILE", "A list of names or URLs, plain or packed.")] = None,
    previous: Annotated[Texts, _option("CENSUS", "The hosts and addresses of an earlier census.")] = None,
    sweep: Annotated[Texts, _option("CIDR", "A range of addresses to walk.")] = None,
    prefixes: Annotated[Files, _option("FILE", "A delegation file or routing table, with ranges to walk.")] = None,
    country: Annotated[Texts, _option("CODE", "Only the prefixes of this country.")] = None,
    asn: Annotated[Texts, _option("NUMBER", "Only the prefixes of this autonomous system.")] = None,
    sample: Annotated[str | None, _option("N|SHARE", "Sweep a random sample: 5000, 0.01 or 1%.")] = None,
    random_seed: Annotated[int, _option("N", "The same number draws the same sample.")] = 1,
    sweep_rate: Annotated[float, _option("N", "Most addresses a second.", min=0.01)] = 100,
    labels: Annotated[Texts, _option("LIST|FILE", "Labels to try under each domain, such as loja,blog.")] = None,
    no_probe: Annotated[bool, typer.Option("--no-probe", help="Keep every name that resolves.")] = False,
    out: Annotated[Path | None, _option("FILE", "By default, seeds.csv in the workspace.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
    census: CensusOption = None,
    settings: SettingsOption = None,
) -> None:
    """Find the sites to start a census from, and check which of them serve the web. The same command resumes.

    Sources combine freely, and each may repeat. No census is changed.
    """
    from netcensus.seedgen.plan import SeedOptions, read_labels
    from netcensus.seedgen.run import make_seeds

    plan = SeedOptions(
        out=out or workspace / "seeds.csv",
        zones=zone or (),
        transfers=axfr or (),
        tsig=tsig,
        names=names or (),
        previous=previous or (),
        sweeps=sweep or (),
        prefixes=prefixes or (),
        countries=country or (),
        asns=asn or (),
        sample=sample,
        random_seed=random_seed,
        sweep_rate=sweep_rate,
        labels=read_labels(labels or ()),
        probe=not no_probe,
    )
    with open_workspace(workspace, settings) as opened:
        if make_seeds(plan, opened)["seeds"]:
            _name_next(opened, census, plan.out)


def _name_next(workspace: Workspace, name: str | None, seeds: Path) -> None:
    from netcensus.launch.preparing import DEFAULT_SEEDS, NO_CONTACT, new_name

    is_default = seeds.resolve() == (workspace.path / DEFAULT_SEEDS).resolve()
    census = workspace.find(name) if name else workspace.census() if workspace.main_censuses() else None
    if census and census.facts().is_finished:  # New seeds are for a new census.
        census, name = None, new_name(workspace)
    if not (census.config() if census else workspace.config).contact:
        say(f"To visit these sites, give {NO_CONTACT}.")
        say_next(workspace, "init", census=name)
    elif census:  # It has begun, with a survey or a crawl.
        say_next(workspace, "crawl", "--seeds", seeds, census=name)
    else:
        # The seeds alone would make every domain seem to have a site.
        lists = [] if is_default else [path for path in (domains_path(seeds), seeds) if path.exists()]
        say_next(workspace, "survey", *(word for path in lists for word in ("--names", path)), census=name)
