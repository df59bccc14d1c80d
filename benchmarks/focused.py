"""Relevant pages of a focused crawl and of plainer ones, on one budget: python -m benchmarks.focused

The focused crawl is the real command, over loopback sockets. The plainer ones are worked out over the same links, and
like it spend nothing on images. The method was tuned on generated webs with random seeds below 100, and on a third
of the manuals' subjects, which are left out here. The first ten of the rest were seen before its last change.

The published figures are of `--first 1100 --webs 3`, and of `--manuals FOLDER --skip 10 --subjects 8`.
"""

import argparse
import random
from pathlib import Path

from benchmarks import focused_manuals
from tests.support.focused_crawls import focused, plain, serve
from tests.support.focused_web import Web, generate
from tests.support.web import ScriptedWeb

_HEADINGS = ("Relevant", "Budget", "Breadth", "Anchors", "Examples", "Times", "Picked", "Right", "Keywords", "Times")


def compare(name: str, web: Web, server: ScriptedWeb, budget: int) -> list[int]:
    asked, judged = focused(web, server, budget, by_keywords=False)
    by_keywords = len(focused(web, server, budget, by_keywords=True)[0] & web.relevant)
    counts = [len(web.relevant), budget, plain(web, budget, []), plain(web, budget, web.keywords)]
    counts += [len(asked & web.relevant), len(judged), len(judged & web.relevant), by_keywords]
    _print_row(name, counts)
    return counts


def _print_row(name: str, counts: list[int]) -> None:
    times = [f"{counts[n] / counts[2]:.1f}" if counts[2] else "-" for n in (4, 7)]
    print(f"{name:<24}", *(f"{cell:>9}" for cell in (*counts[:5], times[0], *counts[5:], times[1])), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="random seed of the first generated web")
    parser.add_argument("--webs", type=int, default=5)
    parser.add_argument("--manuals", type=Path, help="use Debian's manuals, kept in this folder, and no generated web")
    parser.add_argument("--subjects", type=int, help="how many of the manuals' subjects, in a fixed random order")
    parser.add_argument("--skip", type=int, default=0, help="so many subjects first")
    options = parser.parse_args()
    print(f"{'':<24}", *(f"{heading:>9}" for heading in _HEADINGS))
    rows = []
    if options.manuals:
        with ScriptedWeb() as server:
            serve(focused_manuals.whole_web(options.manuals), server)
            subjects = list(focused_manuals.subjects(options.manuals).items())
            random.Random(0).shuffle(subjects)
            print(f"Subjects: {len(subjects)}")
            for name, web in subjects[options.skip :][: options.subjects]:
                rows.append(compare(name, web, server, focused_manuals.BUDGET))
    else:
        for seed in range(options.first, options.first + options.webs):
            with ScriptedWeb() as server:
                serve(web := generate(seed), server)
                rows.append(compare(f"{seed}: {len(web.pages):,} pages", web, server, 500))
    _print_row("All", [sum(column) for column in zip(*rows, strict=True)])


if __name__ == "__main__":
    main()
