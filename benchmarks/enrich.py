"""The speed of each analysis on real pages, and the memory of `netcensus enrich` as the archive grows.

python -m benchmarks.enrich FOLDER [--sample N] [--sizes N ...] [--workers N]

FOLDER holds Debian's manuals, which are fetched if need be (see manuals.py). Speed is in processor time, on a seeded
sample of their pages. Memory is that of the real command, on a census whose archive repeats those pages on generated
hosts. Each repeat has a few words of its own, so that the vocabulary grows as it would on the web.
"""

import argparse
import random
import string
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from benchmarks.manuals import html_files
from netcensus.analysis.enrich import Page, registry
from netcensus.analysis.enrich.analysis_rows import AnalysisRows
from netcensus.analysis.enrich.reading import batches
from netcensus.analysis.enrich.topic_model import Example, ModelStore, terms_of
from netcensus.analysis.enrich.topic_training import train
from netcensus.model.entry import Entry
from netcensus.model.fetching import FetchResult
from netcensus.storage.archive.reader import ArchivedPage
from netcensus.storage.archive.writer import Capture, Writer
from netcensus.storage.store.base import Batch
from netcensus.storage.workspace import Workspace

HEADERS = {"content-type": ["text/html; charset=utf-8"]}
PAGES_A_HOST = 50
EXAMPLES = 200
WARM_UP = 30  # Pages that load the models and dictionaries, and are not timed.
SHARED = {"(parsing and text)": lambda page: page.text, "(detecting the language)": lambda page: page.language}


def page_of(number: int, path: Path) -> Page:
    return Page(ArchivedPage(_url(number), 200, HEADERS, path.read_bytes(), "utf-8", 1.0, truncated=False))


def speeds(paths: Sequence[Path], workspace: Path) -> None:
    # Without a model, `topic` would do nothing. The labels are arbitrary, since only its time is measured.
    pages = (page_of(number, path) for number, path in enumerate(paths[:EXAMPLES]))
    examples = [Example(page.url, f"label {number % 5}", terms_of(page)) for number, page in enumerate(pages)]
    ModelStore(workspace).save("timed", train(examples, "benchmark"))
    steps: dict[str, Callable[[Page], object]] = dict(SHARED)
    for name, kind in registry.built_in().items():
        analysis = kind(workspace, workspace)
        if lack := analysis.missing():
            print(f"{name} is left out: {lack}")
        elif registry.overrides(analysis, "read"):
            steps[name] = lambda page, analysis=analysis: AnalysisRows(analysis).add(page)
    seconds = dict.fromkeys(steps, 0.0)
    for part, counts in ((paths[:WARM_UP], False), (paths[WARM_UP:], True)):
        for batch in batches(page_of(number, path) for number, path in enumerate(part)):
            for name, step in steps.items():
                began = time.process_time()
                for page in batch:
                    step(page)
                seconds[name] += (time.process_time() - began) * counts
    timed = paths[WARM_UP:]
    print(f"{len(timed):,} pages of {sum(path.stat().st_size for path in timed) / len(timed) / 1000:.0f} kB on average")
    print("Steps in brackets are done once for all analyses.\n\n| Step | Pages a second a core |\n|---|--:|")
    for name, spent in (seconds | {"All together": sum(seconds.values())}).items():
        print(f"| {name} | {len(timed) / spent:,.0f} |")


def write_census(workspace: Path, paths: Sequence[Path], size: int) -> None:
    chance = random.Random(size)
    with Workspace(workspace) as opened:
        census = opened.create("manuals", {"settings": {"CENSUS_ARCHIVE": 1, "CENSUS_SCOPE": "pt"}})
        writer = Writer(census)
        for start in range(0, size, PAGES_A_HOST):
            batch, captures = Batch(), []
            for number in range(start, min(start + PAGES_A_HOST, size)):
                words = " ".join("".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(5))
                body = paths[number % len(paths)].read_bytes() + f"<p>{words}".encode()
                entry = Entry(_url(number), _url(number).split("/")[2])
                result = FetchResult(time.time(), status=200, headers=HEADERS, body=body, body_state="whole")
                row = {"outcome": "ok", "status": 200, "mime": "text/html", "size": len(body), "has_title": True}
                row |= {"digest": xxh3_128_hexdigest(body), "text_fingerprint": xxh3_64_hexdigest(body)}
                captures.append(Capture(entry.url, result, True, "utf-8", 1.0))
                batch.discovered.append(entry)
                batch.settled.append((entry, row | {"date_class": "missing"}))
            batch.hosts.append({"host": entry.host, "domain": entry.host.removeprefix("www.")})
            batch.notes.update(writer.write(captures))
            census.store.write(batch)
        writer.close()
        census.store.set_facts(finished_at=time.time())


def measure(workspace: Path, size: int, workers: int) -> None:
    command = [sys.executable, "-m", "netcensus", "enrich", "--workspace", str(workspace), "--workers", str(workers)]
    began, main, worker, together = time.monotonic(), 0, 0, 0
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        while process.poll() is None:
            with suppress(OSError, StopIteration):  # A process has just ended.
                family = [process.pid, *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
                peaks = [_megabytes(pid, "VmHWM") for pid in family]
                main, worker = max(main, peaks[0]), max([worker, *peaks[1:]])
                together = max(together, sum(_megabytes(pid, "VmRSS") for pid in family))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"The command ended with {process.returncode}.")
    seconds = time.monotonic() - began
    print(
        f"| {size:,} | {seconds:,.0f} | {size / seconds / workers:,.0f} | {worker:,} | {main:,} | {together:,} |",
        flush=True,
    )


def _megabytes(pid: int | str, field: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith(field)).split()[1]) * 1024 // 10**6


def _url(number: int) -> str:
    host, page = divmod(number, PAGES_A_HOST)
    return f"https://www.site{host}.pt/{f'page{page}.html' if page else ''}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=1000, help="Pages to time each analysis on. 0 skips that.")
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000], help="Pages of each archive.")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    paths = html_files(options.folder)
    random.Random(1).shuffle(paths)
    if options.sample:
        with TemporaryDirectory() as scratch:
            speeds(paths[: WARM_UP + options.sample], Path(scratch))
    print(f"\n{len(paths):,} distinct pages, {options.workers} workers. Peak resident memory, in MB.\n")
    print("| Pages | Seconds | Pages a second a worker | A worker | Main process | All at once |\n" + "|--:" * 6 + "|")
    for size in options.sizes:
        with TemporaryDirectory() as scratch:
            write_census(Path(scratch), paths, size)
            measure(Path(scratch), size, options.workers)


if __name__ == "__main__":
    main()
