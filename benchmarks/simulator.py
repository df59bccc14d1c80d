"""The simulator's forecasts beside real crawls and a naive estimate, and its speed beside the crawler's.

    python -m benchmarks.simulator [--only accuracy|speed] [--seeds 104 105 106] [--largest 240]

The webs are generated, and served on loopback by this process. Each is crawled once for its trace, and then with
other settings. A duration runs from the first request to the last response. The model was tuned on seeds below 100.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.crawls import crawl_command, listed, timed
from netcensus.analysis.simulation.forecast import forecast
from netcensus.analysis.simulation.scenario import Scenario, combinations
from netcensus.analysis.simulation.trace import read_trace
from netcensus.demo import bodies, generate, serve
from netcensus.snapshot.parquet import take
from netcensus.storage.workspace import Workspace
from tests.support.census import CensusRunner
from tests.support.web import ScriptedWeb, html, reply

SITES = 70
LARGEST_FILE = 30_000
RECORDED = {"CENSUS_DELAY": 0.1, "CENSUS_IP_DELAY": 0.02, "CENSUS_RETRY_DELAY": 0.3, "CONCURRENT_REQUESTS": 64}
CHANGES = {
    "the same again": {},
    "no rests": {"CENSUS_DELAY": 0, "CENSUS_IP_DELAY": 0},
    "host rest 0.3 s": {"CENSUS_DELAY": 0.3},
    "address rest 0.08 s": {"CENSUS_IP_DELAY": 0.08},
    "concurrency 4": {"CONCURRENT_REQUESTS": 4},
    "concurrency 8": {"CONCURRENT_REQUESTS": 8},
    "500 kB/s": {"CENSUS_BANDWIDTH": 500_000},
    "all at once": {
        "CENSUS_DELAY": 0.2,
        "CENSUS_IP_DELAY": 0.04,
        "CONCURRENT_REQUESTS": 6,
        "CENSUS_BANDWIDTH": 700_000,
    },
    "2 workers of 3": {"CONCURRENT_REQUESTS": 3, "workers": 2},
}


def hard_web(web, seed, largest):
    """Fill a ScriptedWeb, and return its seeds.

    Sizes, response times and addresses are skewed. The largest site is not the slowest, a third of the sites are found
    only by links, and some hide behind chains, sitemaps, Crawl-delay, 503s or failures.
    No two crawls get the same response times.
    """
    chance, jitter = random.Random(seed), random.Random()
    names = [f"site{number}.pt" for number in range(SITES)]
    sizes = [max(2, round(largest / (rank + 1) ** 0.7 * chance.uniform(0.8, 1.2))) for rank in range(SITES)]
    chance.shuffle(sizes)
    seeded = SITES * 2 // 3
    outward = {name: [] for name in names}
    for number in range(seeded, SITES):
        outward[names[chance.randrange(number)]].append(f"http://{names[number]}/")
    for name, size in zip(names, sizes, strict=True):
        latency = min(0.2, chance.lognormvariate(-3.0, 0.6))
        if size < largest * 8 / 60 and chance.random() < 0.08:
            latency = 0.6  # Slow enough to earn longer rests.
        pages = site_pages(chance, name, size, outward[name], is_small=size < largest / 4)
        shared = chance.random() < 0.6
        address = f"127.2.0.{min(int(chance.paretovariate(0.6)), 12)}" if shared else None
        web.site(name, {path: delayed(answer, latency, jitter) for path, answer in pages.items()}, address)
    web.dns.names["refused.pt"] = ["127.2.1.1"]
    return [f"http://{name}/" for name in [*names[:seeded], "refused.pt", "nowhere.pt"]]


def site_pages(chance, name, size, outward, *, is_small):
    paths = ["/", *(f"/p{number}" for number in range(1, size))]
    links, pages, robots = {path: [] for path in paths}, {}, "User-agent: *\n"
    shape = chance.choice(["tree", "tree", "chain", "sitemap"])
    for number, path in enumerate(paths[1:], 1):
        if shape != "sitemap":
            links[paths[number - 1 if shape == "chain" else chance.randrange(number)]].append(path)
        links[path] += ["/", chance.choice(paths[:number])]
    if shape == "sitemap":
        robots += f"Sitemap: http://{name}/map.xml\n"
        listed = "".join(f"<url><loc>http://{name}{path}</loc></url>" for path in paths)
        pages["/map.xml"] = reply(f"<urlset>{listed}</urlset>", mime="application/xml")
    if is_small and chance.random() < 0.12:
        robots += "Crawl-delay: 0.5\n"
    for url in outward:
        links[chance.choice(paths)].append(url)
    for number in range(size // 4):
        links[chance.choice(paths)].append(f"/{number}.png")
        pages[f"/{number}.png"] = reply(b"x" * 50_000, mime="image/png")
    if chance.random() < 0.1:
        links[chance.choice(paths)].append("/broken")
        pages["/broken"] = reply("Broken", 500)
    if chance.random() < 0.05:
        links["/"].append("/busy")
        pages["/busy"] = reply("Busy", 503, Retry_After=1)
    weight = chance.lognormvariate(9, 0.8)
    for path in paths:
        words = " ".join(f"w{chance.getrandbits(24):x}" for _ in range(40))
        padding = "x" * min(400_000, int(weight * chance.lognormvariate(0, 0.9)))
        pages[path] = html(f"{name}{path}", links[path], f"{words}<!--{padding}-->")
    return pages | {"/robots.txt": reply(robots, mime="text/plain")}


def delayed(answer, latency, jitter):
    async def respond(_):
        await asyncio.sleep(latency * jitter.lognormvariate(0, 0.25))
        return answer

    return respond


def crawl(runner, *arguments, **settings):
    """It may take longer than a test is allowed to."""
    process = runner.start(*arguments, **settings)
    _, said = process.communicate()
    assert not process.returncode, said


def trace_of(workspace, name=None):
    with Workspace(workspace) as opened:
        census = opened.census(name)
        return read_trace(take(census.store, census.folder / "snapshot"))


def naive(trace, scenario):
    """The longest of three sums: the largest site at the mean response time, the slots, and the bandwidth."""
    loads = trace.loads
    mean = loads["seconds"].sum() / loads["requests"].sum()
    return max(
        loads["requests"].max() * (scenario.delay + mean),
        loads["seconds"].sum() / scenario.concurrency / scenario.workers,
        loads["bytes"].sum() / scenario.bandwidth if scenario.bandwidth else 0,
    )


def accuracy(folder, seed, largest):
    """The errors of the simulator and of the naive estimate, for each change."""
    with ScriptedWeb() as web, CensusRunner(web, folder) as runner:
        seeds = hard_web(web, seed, largest)
        crawl(runner, seeds, "--census", "recorded", **RECORDED)
        trace = trace_of(runner.workspace, "recorded")
        print(f"Seed {seed}: {trace.totals.requests:,} requests, recorded in {trace.totals.seconds:.1f} s")
        print(f"{'':22}  Real  Simulated   Error   Naive   Error  Binds", flush=True)
        for number, (label, change) in enumerate(CHANGES.items()):
            settings = RECORDED | change
            workers = settings.pop("workers", 1)
            (scenario,) = combinations(settings, {"workers": [workers]})
            predicted, guess = forecast(trace, scenario), naive(trace, scenario)
            crawl(runner, seeds, "--census", f"real-{number}", "--workers", workers, **settings)
            rows = runner.table("transactions", f"real-{number}")
            real = max(row["started_at"] + row["seconds"] for row in rows) - min(row["started_at"] for row in rows)
            error, naive_error = predicted.seconds / real - 1, guess / real - 1
            figures = f"{real:6.1f}{predicted.seconds:11.1f}{error:+8.1%}{guess:8.1f}{naive_error:+8.1%}"
            print(f"{label:22}{figures}  {predicted.binds.limit}", flush=True)
            yield abs(error), abs(naive_error)


def plain_web(sites):
    """The HTTP sites of a generated web, with bodies that are small and made beforehand, so that serving is cheap."""
    web = generate(sites=sites, pages=60)
    machine = next(machine for machine in web.machines.values() if machine.server and machine.https)
    web.machines = {machine.address: replace(machine, https=False)}
    web.sites = {host: site for host, site in web.sites.items() if site.kind == "real" and site.scheme == "http"}
    for site in web.sites.values():
        site.addresses, site.seeded = (machine.address,), True
        for path, item in site.resources.items():
            body = b"".join(bodies.chunks(item, site.origin)) if item.page or item.links else None
            size = len(body) if body else item.size if item.fixed_body else min(item.size, LARGEST_FILE)
            site.resources[path] = replace(item, size=size, fixed_body=body or item.fixed_body)
    return web


def pace(folder):
    """Both are timed by CPU. The crawler gets the better of that and the clock, and is not charged its start."""
    web = plain_web(120)
    workspace = folder / "workspace"
    with serve(web) as served:
        command = [*crawl_command(listed(folder / "seeds.txt", web.seeds), served.settings), f"--workspace={workspace}"]
        # Run again, it finds the census finished, and so only starts.
        cpu = timed(command, folder).cpu_seconds - timed(command, folder).cpu_seconds
    began = time.process_time()
    trace = trace_of(workspace)
    requests = trace.totals.requests
    crawler = requests / min(cpu, trace.totals.seconds)
    print(f"The crawler: {requests:,} requests, {crawler:,.0f} a second")
    print(f"Taking the snapshot and reading its trace, once: {time.process_time() - began:.1f} s of CPU")
    for label, scenario in {
        "The same crawl": Scenario(delay=0, ip_delay=0),
        "Default rests": Scenario(),
        "Default rests, 10 times the sites, 4 workers, 1 MB/s": Scenario(scale=10, workers=4, bandwidth=1e6),
    }.items():
        rates = []
        for _ in range(3):
            began = time.process_time()
            rates.append(forecast(trace, scenario).replayed / (time.process_time() - began))
        rate = statistics.median(rates)
        print(f"{label}: {rate:,.0f} requests replayed a second, {rate / crawler:.0f} times the crawler")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=("accuracy", "speed"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[104, 105, 106])
    parser.add_argument("--largest", type=int, default=240, help="pages of the largest site")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only != "speed":
            runs = (accuracy(Path(scratch) / str(seed), seed, arguments.largest) for seed in arguments.seeds)
            errors = [pair for run in runs for pair in run]
            for name, own in zip(("Simulator", "Naive"), zip(*errors, strict=True), strict=True):
                within = f"{sum(error <= 0.15 for error in own)} of {len(own)} within 15%"
                print(f"{name}: {within}, median error {statistics.median(own):.1%}, worst {max(own):.1%}")
        if arguments.only != "accuracy":
            pace(Path(scratch))


if __name__ == "__main__":
    main()
