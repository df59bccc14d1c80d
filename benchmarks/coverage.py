"""How often the 95% intervals of the chapter on coverage hold the truth, on generated webs.

    python -m benchmarks.coverage [--trials 200] [--first-seed 1000] [CASE…]

Each trial writes a snapshot and asks it for the report's own metric. The methods were tuned on seeds below 1000.
"""

import argparse
import math
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.coverage_web import Design, Source, write_census
from netcensus.analysis import open_census
from netcensus.seedgen.sources.sweep import Sweep

Z = 1.96
RANGES = [IPv4Network("127.90.0.0/17"), IPv4Network("127.91.0.0/18")]  # Only counted: nothing is sent to them.
SWEPT = 2000


def leaning(lean: float) -> dict[str, Source]:
    return {"ranking": Source(-0.8, lean), "crawl": Source(-0.4, lean), "archive": Source(-1.2, lean)}


def mixed(lean: float) -> dict[str, Source]:
    """Two lists that favour popular sites, one that does not, an extract, and one that is largely a copy."""
    return {
        "ranking": Source(-0.8, lean),
        "crawl": Source(-0.4, lean),
        "certificates": Source(-1.2),
        "extract": Source(-20, copies="crawl", copied_share=0.5),
        "reseller": Source(-2.5, lean, copies="ranking", copied_share=0.8),
    }


WEBS = {
    "mixed": Design(mixed(1)),
    "mixed-very-skewed": Design(mixed(2.5), skew=2.5),
    "all-lean": Design(leaning(0.4)),
    "all-lean-very-skewed": Design(leaning(2), skew=2.5),
    "two-lists-hidden-lean": Design({"ranking": Source(-0.8, 1), "crawl": Source(-0.4, 1)}, size_tells=0),
    "two-lists-part-copied": Design({"one": Source(-0.8), "other": Source(-1.5, copies="one", copied_share=0.3)}),
}
SWEEPS = {"sweep": 0.03, "sweep-few-servers": 0.0015}  # The share of addresses with a server.


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Trial(NamedTuple):
    truth: int
    ours: Interval | None  # None if every pair of lists was refused.
    naive: Interval
    warned: bool = False


def recapture_trial(folder: Path, design: Design, seed: int) -> Trial:
    """The naive method is Chapman's formula on the two longest lists, give or take 1.96 standard errors."""
    truth = write_census(folder, design, seed)
    with open_census(folder) as census:
        pairs = census.rows("recapture")
    best, longest = pairs[0], max(pairs, key=lambda pair: pair["on_first"] + pair["on_second"])
    ours = None if best["refusal"] else Interval(best["estimate"], best["low"], best["high"])
    return Trial(truth, ours, around(longest["chapman"], longest["chapman_error"]), bool(best["warning"]))


def sweep_trial(folder: Path, density: float, seed: int) -> Trial:
    """Servers crowd into a few blocks of 256. The naive interval is the share, give or take 1.96 standard errors."""
    rng = np.random.default_rng(seed)
    addresses = [address for network in RANGES for address in range(int(network[0]), int(network[-1]) + 1)]
    crowding = np.repeat(rng.gamma(0.2, size=len(addresses) // 256), 256)
    serving = np.compress(rng.random(len(addresses)) < density * crowding / crowding.mean(), addresses)
    servers = {str(IPv4Address(int(address))) for address in serving}
    sweep = Sweep(RANGES, str(SWEPT), seed)
    found = sum(address in servers for address in sweep)
    counts = {"addresses_in_ranges": sweep.total, "addresses_swept": sweep.size, "web_servers": found}
    write_census(folder, Design(domains=50), seed, seed_funnel={"probed": True, "sweep": counts})
    with open_census(folder) as census:
        (row,) = census.rows("swept_servers")
    share = found / SWEPT
    naive = around(sweep.total * share, sweep.total * math.sqrt(share * (1 - share) / SWEPT))
    return Trial(len(servers), Interval(row["estimate"], row["low"], row["high"]), naive)


def around(estimate: float, error: float) -> Interval:
    return Interval(estimate, estimate - Z * error, estimate + Z * error)


def score(results: list[tuple[int, Interval | None]]) -> str:
    """A trial without an estimate counts as one that missed the truth."""
    given = [(truth, interval) for truth, interval in results if interval]
    if not given:
        return "no estimate"
    held = sum(interval.low <= truth <= interval.high for truth, interval in given) / len(results)
    error = median(interval.estimate / truth - 1 for truth, interval in given)
    width = median((interval.high - interval.low) / truth for truth, interval in given)
    return f"holds {held:6.1%}, median error {error:+6.1%}, width {width:6.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join([*WEBS, *SWEEPS]))
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    if unknown := set(options.cases) - {*WEBS, *SWEEPS}:
        parser.error(f"there is no case named {min(unknown)}")
    seeds = range(options.first_seed, options.first_seed + options.trials)
    for case in options.cases or [*WEBS, *SWEEPS]:
        run, design = (recapture_trial, WEBS[case]) if case in WEBS else (sweep_trial, SWEEPS[case])
        with TemporaryDirectory() as folder:
            trials = [run(Path(folder), design, seed) for seed in seeds]
        refused, warned = sum(not trial.ours for trial in trials), sum(trial.warned for trial in trials)
        print(f"{case}: {len(trials)} trials, {refused} without an estimate, {warned} with a warning")
        print(f"  ours   {score([(trial.truth, trial.ours) for trial in trials])}")
        print(f"  naive  {score([(trial.truth, trial.naive) for trial in trials])}", flush=True)


if __name__ == "__main__":
    main()
