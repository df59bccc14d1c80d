"""Take the census of a generated web with the commands that a user would run, and hold it against the true figures."""

import csv
import json
import os
import shlex
import signal
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Final

from rich.console import Console

from netcensus.config import BACK_ENDS, LOCAL, read_config
from netcensus.demo import Served, changes, comparison, generate, serve, surveyed, truth
from netcensus.demo.expected import true_sources
from netcensus.demo.labels import labels_file
from netcensus.demo.sources import other_crawl_file, providers_file, sources
from netcensus.errors import UsageError
from netcensus.model.facts import Facts
from netcensus.storage.workspace import Workspace
from netcensus.tables import Row

_NOTES: Final = {
    "CENSUS_NOTE_PT": "Esta web foi gerada para demonstração. Os sítios são inventados e os números não são os "
    "de Portugal.",
    "CENSUS_NOTE": "This web was generated for a demonstration. Its sites are invented, and the figures are not "
    "Portugal's.",
}
# An invented name may also be a real one. These settings keep the crawl on loopback.
_FIXED_SETTINGS: Final = ("CENSUS_NAMESERVERS", "CENSUS_PORTS", "CENSUS_ALLOW_NETWORKS")
_ARCHIVED_SHARE: Final = "0.5"  # Enough of a small web to show each analysis, and still a sample.
_SWEEP_RATE: Final = "5000"
_SECONDS_TO_STOP: Final = 15


class CommandError(Exception):
    """A command failed, and has said why."""

    def __init__(self, status: int) -> None:
        self.status = status


def run_demo(out: Path, seed: int, sites: int, lang: str, settings: dict[str, str], *, again: bool) -> bool:
    """Return whether every figure was true and every analysis ran."""
    console = Console(highlight=False, soft_wrap=True)
    chosen = ({} if "CENSUS_NOTE" in settings else _NOTES) | {"CENSUS_ARCHIVE": _ARCHIVED_SHARE} | settings
    archived_share = read_config(chosen).archive
    for fixed in _FIXED_SETTINGS:
        if fixed in chosen:
            raise UsageError(f"The demo sets {fixed} itself, to stay on this machine: leave it out.")
    name = f"demo-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    out = out.absolute()
    census = ["--workspace", str(out / "workspace"), "--census", name]
    zone, names, seeds = (out / name / file for file in ("pt.zone", "names.txt", "seeds.csv"))
    report = out / "report"

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    web = generate(seed=seed, sites=sites)
    known = sources(web)
    _write(zone, known.zone_file())
    _write(names, known.names_file())
    providers = out / name / "providers.csv"
    _write(providers, providers_file(web))
    other_crawl = out / name / "other-crawl.txt"
    _write(other_crawl, other_crawl_file(web))
    groups = out / name / "groups.csv"
    _write(groups, surveyed.groups_file(web))
    with serve(web, log=False) as served:
        console.print(f"Serving a generated web on {web.network}. No request leaves this machine.")
        given = ["--zone", str(zone), "--names", str(names), "--sweep", str(web.network), "--sweep-rate", _SWEEP_RATE]
        _run("seeds", [*census, *given, "--out", str(seeds)], served.settings | chosen)
        _run("crawl", [*census, "--seeds", str(seeds)], served.settings | chosen)
        _survey(served, out / name, census, chosen)
    _name_series(out / "workspace", name, name, chosen)
    if archived_share:
        labels = out / name / "topics.csv"
        _write(labels, labels_file(web, archived_share))
        _train(labels, census, chosen)
    # Only the last census's report stays, so only that census is enriched.
    enriched = again or not archived_share or _enrich(census, chosen)
    back_ends: dict[str, str] = {name: chosen[name] for name in BACK_ENDS if name in chosen}
    reporting = ["--out", str(report), "--lang", lang, "--providers", str(providers)]
    registered = {site.domain for site in web.sites.values() if site.kind != "nxdomain"}
    reporting += ["--known-domains", str(len(registered)), "--known-names", str(other_crawl), "--groups", str(groups)]
    _run("report", [*census, *reporting], back_ends)

    summary = json.loads((report / "summary.json").read_text(encoding="utf-8"))
    true = truth(web, "all" if chosen.get("CENSUS_BODIES", "").strip().lower() == "all" else "text")
    true |= surveyed.survey_figures(surveyed.true_domains(web))
    snapshot = out / "workspace" / "censuses" / name / "snapshot"
    counted = summary | {"sources": _hosts_by_source(snapshot)} | surveyed.survey_figures(_table(snapshot, "domains"))
    counted["domain_use"] = summary.get("domain_use", {})  # As the report has it.
    figures = comparison.compare(counted, true | {"sources": true_sources(web, known)}, len(served.acts))
    wrong = sum(figure.differs for figure in figures)
    console.print(comparison.table(figures))
    if wrong:
        console.print(f"{wrong} of {len(figures)} figures differ from the true ones.", style="red")
    else:
        console.print(
            f"All {len(figures)} figures match, those by year, HTML feature and standard included.", style="green"
        )
    if again:
        second = ["--workspace", str(out / "workspace"), "--census", f"{name}-again"]
        changed = changes.later(web)
        with serve(changed, log=False) as served:
            console.print("Time passes: pages change, go and appear, sites are born and die. Counting again.")
            _run("crawl", [*second, "--seeds", str(seeds), "--since", name], served.settings | chosen)
            _survey(served, out / name, second, chosen)
        _name_series(out / "workspace", f"{name}-again", name, chosen)
        enriched = not archived_share or _enrich(second, chosen)
        _run("report", [*second, *reporting], back_ends)
        _run("compare", [*second, "--with", name, "--out", str(out / "changes"), "--lang", lang], chosen)
        found = changes.counted_changes(json.loads((out / "changes" / "changes.json").read_text(encoding="utf-8")))
        figures = comparison.compare_changes(found, changes.true_changes(web, changed, _seed_urls(seeds)))
        console.print(comparison.changes_table(figures))
        if differing := sum(figure.differs for figure in figures):
            console.print(f"{differing} of {len(figures)} changes differ from the true ones.", style="red")
        else:
            console.print(f"All {len(figures)} figures of change match.", style="green")
        wrong += differing
        _echo(f"Open the comparison: {out / 'changes' / 'index.html'}")
    _echo(f"Open the report: {report / 'index.html'}")
    return not wrong and enriched


def _echo(line: str) -> None:
    print(line, flush=True)  # Before whatever the next command prints.


def _survey(served: Served, folder: Path, census: list[str], settings: dict[str, str]) -> None:
    domains, authority = folder / "domains.txt", folder / "authority.pem"
    _write(domains, surveyed.domains_file(served.web))
    _write(authority, served.authority)
    _run("survey", [*census, "--names", str(domains)], served.settings | settings, SSL_CERT_FILE=str(authority))


def _train(labels: Path, census: list[str], settings: dict[str, str]) -> None:
    options = ["topics", str(labels), "--out", str(labels.with_name("topics-next.csv")), *census]
    _echo(f"Training a classifier on generated labels: netcensus train {shlex.join(options)}")
    if _status("train", options, settings):
        _echo("The demo goes on without it.")  # A very small archive has too few examples.


def _enrich(census: list[str], settings: dict[str, str]) -> bool:
    """An analysis that fails has said why, and the report still shows the others. A missing one is no failure."""
    return _status("enrich", census, settings) == 0


def _name_series(workspace: Path, census: str, series: str, chosen: dict[str, str]) -> None:
    """Each run may generate another web, so its trends leave out the censuses of other runs."""
    with Workspace(workspace, dict.fromkeys(BACK_ENDS, "none") | chosen) as opened:
        opened.census(census).update(Facts(series=series))


def _seed_urls(seeds: Path) -> list[str]:
    with seeds.open(encoding="utf-8-sig", newline="") as file:
        return [row["url"] for row in csv.DictReader(file)]


def _hosts_by_source(snapshot: Path) -> Counter[str]:
    return Counter(source for host in _table(snapshot, "hosts") for source in host["sources"])


def _table(snapshot: Path, name: str) -> list[Row]:
    from pyarrow import parquet

    rows: list[Row] = parquet.read_table(snapshot / f"{name}.parquet").to_pylist()
    return rows


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write in {path.parent} ({error.strerror}): give --out another folder.") from error


def _run(command: str, options: list[str], settings: dict[str, str], **variables: str) -> None:
    """Run a command as a user would. If it fails it has said why, and the demo ends with its status."""
    if status := _status(command, options, settings, **variables):
        raise CommandError(max(status, 1))


def _status(command: str, options: list[str], settings: dict[str, str], **variables: str) -> int:
    arguments = [sys.executable, "-m", "netcensus", command, *options]
    for name, value in settings.items():
        arguments += ["-s", f"{name}={value}"]
    # Invented sites do not belong in the database of a real census, unless it is given with -s.
    environment = {name: value for name, value in os.environ.items() if name not in LOCAL} | variables
    environment["NETCENSUS_DEMO"] = "1"  # So that no command names the next.
    # In a session of its own, the command gets one signal from here and not a second one from the terminal.
    with subprocess.Popen(arguments, stdin=subprocess.DEVNULL, env=environment, start_new_session=True) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.terminate()
            try:
                process.wait(_SECONDS_TO_STOP)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                process.kill()
            raise KeyboardInterrupt from None
