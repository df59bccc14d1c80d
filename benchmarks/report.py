"""Time, peak memory and slowest steps of the report on a snapshot, such as one of `benchmarks.large_snapshot`.

python -m benchmarks.report SNAPSHOT [--out DIR] [--slowest N]
"""

import argparse
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from netcensus.analysis import sql
from netcensus.analysis.census import Census
from netcensus.analysis.report import write_report


def timing(seconds):
    """`Census.metric`, with each derived table timed apart from the first metric that needs it."""
    metric = Census.metric

    def timed(step, work, *arguments):
        began = time.monotonic()
        result = work(*arguments)
        seconds[step] += time.monotonic() - began
        return result

    def timed_metric(census, name):
        for view in sql.views_behind(sql.relations(sql.query(name))):
            timed(f"views/{view}", census._define, [view])
        return timed(f"queries/{name}", metric, census, name)

    return patch.object(Census, "metric", timed_metric)


def main(snapshot, out, slowest):
    seconds = Counter()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, timing(seconds):
        write_report(snapshot, out or Path(scratch))
    elapsed = time.monotonic() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Report: {elapsed:.0f} s ({time.process_time():.0f} s of CPU), peak memory {peak / 1e9:.2f} GB")
    for step, taken in seconds.most_common(slowest):
        print(f"{taken:8.1f} s  {step}")
    print(f"{elapsed - seconds.total():8.1f} s  outside the queries")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("snapshot", type=Path)
    parser.add_argument("--out", type=Path, help="keep the report in this folder")
    parser.add_argument("--slowest", type=int, default=15)
    main(**vars(parser.parse_args()))
