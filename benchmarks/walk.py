"""The bias of the plain and the corrected walk, on generated webs: python -m benchmarks.walk

It runs the product's own steps and estimator over the graphs of `walk_web`. The method was chosen on the webs with
random seeds below 100, and the figures come from others.
"""

import argparse
from collections import Counter, defaultdict
from functools import cache
from statistics import fmean

from benchmarks.walk_web import CENSUS_CAP, Web, generate
from netcensus.walk.estimate import Trait, shares, traits_of, weights_of
from netcensus.walk.steps import Moves, Walk, moves_from, starts_of

HELD = ("coverage", "held")
METHODS = {"plain": "plain_share", "corrected": "share"}


class Trial:
    """A web, its capped census, and the true shares among all that its seeds lead to."""

    def __init__(self, web: Web, cap: int = CENSUS_CAP) -> None:
        self.web, census = web, web.crawl(cap)
        self.traits = {url: traits_of(web.rows[url], census.get(url)) for url in web.crawl()}
        counts = Counter(trait for traits in self.traits.values() for trait in traits)
        self.truth = {(topic, label): count / counts[topic, ""] for (topic, label), count in counts.items() if label}
        self.moves = cache(self._moves)

    def _moves(self, url: str) -> Moves:
        return moves_from(self.web.links[url])

    def walk(self, restarts: int, random_seed: int) -> Walk:
        walk = Walk(starts_of(self.web.seeds, restarts, random_seed), random_seed)
        while walk.waiting:
            for url in list(walk.waiting):
                walk.arrive(url, self.moves(url))
        return walk

    def estimates(self, walk: Walk) -> dict[Trait, dict]:
        weights = weights_of(walk, set(self.web.seeds), ((url, self.moves(url)) for url in walk.visits))
        rows = shares(walk, weights, {url: self.traits[url] for url in walk.visits})
        return {(row["topic"], row["label"]): row for row in rows}


def measure(trial: Trial, restarts: int, walks: int) -> dict[str, float]:
    """A share's bias is its mean error over the walks. The figures are means over types, features and years."""
    made = [trial.walk(restarts, random_seed) for random_seed in range(walks)]
    results = [trial.estimates(walk) for walk in made]
    compared = [trait for trait in trial.truth if trait[0] != "coverage"]
    figures = {"URLs visited": fmean(len(walk.visits) for walk in made) / len(trial.traits)}
    for method, column in METHODS.items():
        errors = [[each.get(trait, {}).get(column, 0) - trial.truth[trait] for each in results] for trait in compared]
        figures[f"bias, {method}"] = fmean(abs(fmean(some)) for some in errors)
        figures[f"error of one walk, {method}"] = fmean(abs(error) for some in errors for error in some)
        figures[f"coverage, {method}"] = fmean(each[HELD][column] for each in results)
    figures["coverage, true"] = trial.truth[HELD]
    for name, traits in (("shares", compared), ("coverage", [HELD])):
        figures[f"intervals that hold the true {name}"] = fmean(
            trait in each and each[trait]["low"] <= trial.truth[trait] <= each[trait]["high"]
            for each in results
            for trait in traits
        )
    figures["bias, corrected over plain"] = figures["bias, corrected"] / figures["bias, plain"]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="random seed of the first web")
    parser.add_argument("--webs", type=int, default=10)
    parser.add_argument("--walks", type=int, default=5, help="on each web")
    parser.add_argument("--sites", type=int, default=1000)
    parser.add_argument("--restarts", type=int, nargs="+", default=[200, 2000, 20_000])
    options = parser.parse_args()
    by_size: defaultdict[int, list[dict[str, float]]] = defaultdict(list)
    for seed in range(options.first, options.first + options.webs):
        trial = Trial(generate(seed, options.sites))
        print(f"Generated web {seed}: {len(trial.traits):,} URLs from {len(trial.web.seeds):,} seeds", flush=True)
        for restarts in options.restarts:
            by_size[restarts].append(measure(trial, restarts, options.walks))
    for restarts, webs in by_size.items():
        print(f"\n{f'{restarts:,} restarts':<42}{'mean':>8}{'least':>8}{'most':>8}")
        for name in webs[0]:
            values = [figures[name] for figures in webs]
            print(f"{name:<42}{fmean(values):8.1%}{min(values):8.1%}{max(values):8.1%}")


if __name__ == "__main__":
    main()
