"""`netcensus demo`: take the census of a generated web, and hold it against that web's true figures."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Final

import typer

from netcensus.cli.options import Language, SettingsOption
from netcensus.config import LOCAL
from netcensus.errors import UsageError
from netcensus.workspace import parse_settings

_NOTES: Final = {
    "pt": "Esta web foi gerada para demonstração. Os sítios são inventados e os números não são os de Portugal.",
    "en": "This web was generated for a demonstration. Its sites are invented, and the figures are not Portugal's.",
}
# An invented name may also be a real one. These settings keep the crawl on loopback.
_FIXED_SETTINGS: Final = ("CENSUS_NAMESERVERS", "CENSUS_PORTS", "CENSUS_ALLOW_NETWORKS")
_SWEEP_RATE: Final = "5000"
_SECONDS_TO_STOP: Final = 15


def demo(
    out: Annotated[Path, typer.Option(help="Folder for the workspace and the report.")] = Path("census-demo"),
    seed: Annotated[int, typer.Option(help="Each number generates another web.")] = 1,
    sites: Annotated[int, typer.Option(help="How many sites to generate.")] = 40,
    lang: Annotated[Language, typer.Option(case_sensitive=False, help="Language of the report.")] = Language.EN,
    settings: SettingsOption = None,
) -> None:
    """Take the census of a small generated web on this machine, and check it against the true figures."""
    from rich.console import Console

    from netcensus.demo import comparison, generate, serve, truth
    from netcensus.demo.expected import true_sources
    from netcensus.demo.sources import providers_file, sources

    console = Console(highlight=False, soft_wrap=True)
    chosen = {"CENSUS_NOTE": _NOTES[lang]} | parse_settings(settings or ())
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
    with serve(web, log=False) as served:
        console.print(f"Serving a generated web of {sites} sites on {web.network}. No request leaves this machine.")
        given = ["--zone", str(zone), "--names", str(names), "--sweep", str(web.network), "--sweep-rate", _SWEEP_RATE]
        _run("seeds", [*census, *given, "--out", str(seeds)], served.settings | chosen)
        _run("crawl", [*census, "--seeds", str(seeds)], served.settings | chosen)
    _run("report", [*census, "--out", str(report), "--lang", lang.value, "--providers", str(providers)], chosen)

    summary = json.loads((report / "summary.json").read_text(encoding="utf-8"))
    true = truth(web, "all" if chosen.get("CENSUS_BODIES", "").strip().lower() == "all" else "text")
    counted = summary | {"sources": _hosts_by_source(out / "workspace" / "censuses" / name / "snapshot")}
    figures = comparison.compare(counted, true | {"sources": true_sources(web, known)})
    wrong = sum(figure.differs for figure in figures)
    console.print(comparison.table(figures))
    if wrong:
        console.print(f"{wrong} of {len(figures)} figures differ from the true ones.", style="red")
    else:
        console.print(f"All {len(figures)} figures match, those by year and HTML feature included.", style="green")
    typer.echo(f"Open the report: {report / 'index.html'}")
    if wrong:
        raise typer.Exit(1)


def _hosts_by_source(snapshot: Path) -> Counter[str]:
    from pyarrow import parquet

    hosts = parquet.read_table(snapshot / "hosts.parquet", columns=["sources"]).to_pylist()
    return Counter(source for host in hosts for source in host["sources"])


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write in {path.parent} ({error.strerror}): give --out another folder.") from error


def _run(command: str, options: list[str], settings: dict[str, str]) -> None:
    """Run a command as a user would. If it fails it has said why, and the demo ends with its status."""
    arguments = [sys.executable, "-m", "netcensus", command, *options]
    for name, value in settings.items():
        arguments += ["-s", f"{name}={value}"]
    # Invented sites do not belong in the database of a real census, unless it is given with -s.
    environment = {name: value for name, value in os.environ.items() if name not in LOCAL}
    # In a session of its own, the command gets one signal from here and not a second one from the terminal.
    with subprocess.Popen(arguments, stdin=subprocess.DEVNULL, env=environment, start_new_session=True) as process:
        try:
            status = process.wait()
        except KeyboardInterrupt:
            process.terminate()
            try:
                process.wait(_SECONDS_TO_STOP)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                process.kill()
            raise KeyboardInterrupt from None
    if status:
        raise typer.Exit(max(status, 1))
