"""How often a sample's 95% intervals hold the truth: python -m benchmarks.sample [--trials N] [--first-seed N]

Each trial generates a web, draws from it and estimates with the product's own code. No request is made.
Two simpler intervals are set around the same estimates: one takes pages as independent, and one is the estimate
plus or minus 1.96 standard errors between domains.
"""

import argparse
from collections import defaultdict

import numpy as np

from benchmarks.sample_web import COLUMNS, SKEWS, generate
from netcensus.sample.design import draw
from netcensus.sample.estimate import VERY_SKEWED, Observed, concentration, estimate

TOTALS = ("sites", "resources", "pages", "bytes")
SHARES = {"images": "resources", "with_forms": "pages"}
WHOLES = [COLUMNS.index(SHARES.get(name, name)) for name in COLUMNS]
FIRST_SEED = 1_000_000  # The method was tuned on seeds below 1,000.
Z = 1.96


def trial(seed, domains, share, skew, *, stratified):
    """By (method, figure), whether the interval held the truth. Then what else the trial shows."""
    web = generate(seed, domains, skew)
    row_of = {name: row for row, name in enumerate(web.names)}
    drawn = draw(web.names, web.earlier if stratified else {}, share, seed)
    strata = [Observed(each.domains, web.values[[row_of[name] for name in each.drawn]]) for each in drawn]
    estimates, truths = estimate(strata, WHOLES), web.values.sum(axis=0)
    counted = sum(stratum.values.sum(axis=0) for stratum in strata)
    held = {}
    for name in (*TOTALS, *SHARES):
        column = COLUMNS.index(name)
        whole = WHOLES[column]
        if name in SHARES:
            ours, truth = estimates[column][1], truths[column] / truths[whole]
            by_page = np.sqrt(ours.estimate * (1 - ours.estimate) / counted[whole])
            residuals = [values[:, column] - ours.estimate * values[:, whole] for _, values in strata]
            by_domain = standard_error(strata, residuals) / estimates[whole][0].estimate
        else:
            ours, truth = estimates[column][0], truths[column]
            by_page = ours.estimate / np.sqrt(counted[0 if name == "bytes" else column])
            by_domain = standard_error(strata, [values[:, column] for _, values in strata])
        held["NetCensus", name] = ours.low <= truth <= ours.high
        held["± 1.96 errors", name] = abs(ours.estimate - truth) <= Z * by_domain
        held["Pages as independent", name] = abs(ours.estimate - truth) <= Z * by_page
    resources = estimates[0][0]
    return held, {
        "warned": concentration(strata, 0) >= VERY_SKEWED,
        "missed": not held["NetCensus", "resources"],
        "width": (resources.high - resources.low) / truths[0],
        "crawled": counted[0] / truths[0],
    }


def standard_error(strata, columns):
    return np.sqrt(
        sum(
            domains * (domains - len(column)) * column.var(ddof=1) / len(column)
            for (domains, _), column in zip(strata, columns, strict=True)
            if len(column) < domains
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--domains", type=int, default=20_000)
    parser.add_argument("--share", type=float, default=0.05)
    options = parser.parse_args()
    for skew in SKEWS:
        for stratified in (False, True):
            held, shown = defaultdict(list), defaultdict(list)
            for seed in range(options.first_seed, options.first_seed + options.trials):
                results = trial(seed, options.domains, options.share, skew, stratified=stratified)
                for kept, result in zip((held, shown), results, strict=True):
                    for key, value in result.items():
                        kept[key].append(value)
            print(f"\n{skew}, {'with' if stratified else 'no'} earlier census")
            print(f"{'':22}", *(f"{name:>10}" for name in (*TOTALS, *SHARES)))
            for method in dict.fromkeys(method for method, _ in held):
                print(f"{method:22}", *(f"{np.mean(held[method, name]):10.1%}" for name in (*TOTALS, *SHARES)))
            warned, missed = np.array(shown["warned"]), np.array(shown["missed"])
            print(
                f"Warned in {warned.mean():.1%} of trials, and in {(warned & missed).sum()} of the {missed.sum()} "
                f"that missed the resources. Medians: interval {np.median(shown['width']):.0%} of the resources wide, "
                f"{np.median(shown['crawled']):.0%} of them crawled."
            )


if __name__ == "__main__":
    main()
