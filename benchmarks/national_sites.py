"""Precision and recall of `netcensus national` on generated webs: python -m benchmarks.national_sites

Each web is served on loopback and crawled by the real commands. The points were chosen on random seeds below 2000.

Every site is a candidate, so recall leaves out those that nothing leads to. Doubtful sites count as rejected.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.census import CensusRunner
from tests.support.national_searches import NAIVE, search
from tests.support.national_web import KINDS, Site, generate
from tests.support.web import ScriptedWeb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=2000, help="random seed of the first web")
    parser.add_argument("--webs", type=int, default=3)
    parser.add_argument("--sites", type=int, default=600)
    options = parser.parse_args()
    judged: list[tuple[Site, str]] = []
    requests = 0
    for seed in range(options.first, options.first + options.webs):
        world = generate(seed, options.sites)
        with TemporaryDirectory() as folder, ScriptedWeb() as web, CensusRunner(web, Path(folder)) as census:
            rows = search(world, web, census, "--look-only")
            requests += sum(not hit.host.endswith(".pt") for hit in web.hits)
        own = [(site, rows[site.name]["verdict"]) for site in world.sites]
        print(f"Generated web {seed}: {_figures([(site, verdict == 'accepted') for site, verdict in own])}", flush=True)
        judged += own
    print(f"\n{len(judged):,} sites, {requests / len(judged):.1f} requests each")
    for name, taken in (("doubtful as rejected", {"accepted"}), ("doubtful as accepted", {"accepted", "doubtful"})):
        print(f"{name:<32}{_figures([(site, verdict in taken) for site, verdict in judged])}")
    for name, method in NAIVE.items():
        print(f"{name:<32}{_figures([(site, method(site)) for site, _ in judged])}")
    counts = Counter((site.kind, verdict) for site, verdict in judged)
    verdicts = sorted({verdict for _, verdict in judged})
    print(f"\n{'':<36}" + "".join(f"{verdict:>10}" for verdict in verdicts))
    for kind in KINDS:
        print(f"{kind:<36}" + "".join(f"{counts[kind, verdict]:>10}" for verdict in verdicts))


def _figures(taken: list[tuple[Site, bool]]) -> str:
    right = sum(site.is_national and chosen for site, chosen in taken)
    chosen, national = sum(chosen for _, chosen in taken), sum(site.is_national for site, _ in taken)
    return f"precision {right / chosen:.1%} ({right:,} of {chosen:,}), recall {right / national:.1%} (of {national:,})"


if __name__ == "__main__":
    main()
