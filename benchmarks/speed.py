"""Resources a second beside a stock Scrapy spider and wget2, and a polite wide crawl against its floor.

    python -m benchmarks.speed [--rounds 1] [--only speed|wide|archive] [--sites 120]

The webs are generated, and served on loopback by this process. Each program is timed from launch to exit, and
credited with the distinct resources that the server sent it.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from netcensus.config import LOCAL
from netcensus.demo import bodies, generate, serve
from netcensus.demo.expected import visits

STOCK = "Stock Scrapy"
LARGEST_FILE = 30_000  # So that the race is about requests, and not about copying bytes.
WIDE_SITES, DELAY, IP_DELAY, LATENCY = 600, 0.2, 0.01, 0.05


class Run(NamedTuple):
    found: set[str]
    seconds: float
    cpu_seconds: float

    @property
    def rate(self):
        return len(self.found) / self.seconds


def run(served, command, proxy=None):
    """The command is run in an empty folder, where Scrapy finds no project."""
    ignored = (*LOCAL, "SCRAPY_SETTINGS_MODULE")
    environment = {k: v for k, v in os.environ.items() if k not in ignored and not k.lower().endswith("_proxy")}
    environment |= {"http_proxy": proxy, "https_proxy": proxy} if proxy else {}
    served.requests.clear()
    with tempfile.TemporaryDirectory() as folder:
        cpu, began = children_cpu(), time.monotonic()
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        seconds = time.monotonic() - began
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr}")
    sent = {request.url for request in served.requests if request.status == 200}
    return Run(sent & resources_of(served.web), seconds, children_cpu() - cpu)


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def resources_of(web):
    return {item.url for site in web.sites.values() for item in site.resources.values()}


def listed(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return str(path)


def netcensus(served, seeds, workers=1, **settings):
    options = [f"-s{name}={value}" for name, value in (served.settings | settings).items()]
    return [sys.executable, "-m", "netcensus", "crawl", "--seeds", seeds, "--workers", str(workers), *options]


def plain_web(sites):
    """The HTTP sites of a generated web, on one machine, which the other programs can then use as their proxy."""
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
    return web, machine.address


def speed(folder, sites, rounds):
    web, address = plain_web(sites)
    seeds = listed(folder / "seeds.txt", web.seeds)
    expected = {url for url, visit in visits(web).items() if visit.resource}
    print(f"{len(expected):,} resources on {len(web.sites)} generated sites, without delays", flush=True)
    runs = defaultdict(list)
    with serve(web) as served:
        proxy, spider = f"http://{address}:{served.http_port}", str(Path(__file__).with_name("stock_spider.py"))
        stock = [sys.executable, "-m", "scrapy", "runspider", spider, "-a", f"seeds={seeds}", "-O", "found.jsonl"]
        programs = {
            STOCK: (stock, proxy),
            "NetCensus, 1 worker": (netcensus(served, seeds, 1, CENSUS_BODIES="all"), None),
            "NetCensus, 2 workers": (netcensus(served, seeds, 2, CENSUS_BODIES="all"), None),
        }
        if shutil.which("wget2"):
            urls = listed(folder / "urls.txt", sorted(expected))
            wget = ["wget2", "--quiet", f"--http-proxy={proxy}", "--max-threads=16", "-O", os.devnull, "-i", urls]
            programs["wget2, given the URLs"] = (wget, proxy)
        else:
            print("wget2 is not installed, so there is no ceiling for downloading alone")
        print(f"{'':24}Resources  A second  CPU ms each")
        for _ in range(rounds):
            for name, (command, through) in programs.items():
                runs[name].append(done := run(served, command, through))
                if not done.found or (name != STOCK and expected - done.found):  # It reads no sitemap or style sheet.
                    sys.exit(f"{name} missed {len(expected - done.found):,} resources")
                cpu = 1000 * done.cpu_seconds / len(done.found)
                print(f"{name:24}{len(done.found):9,}{done.rate:10,.0f}{cpu:13.2f}", flush=True)
    yardsticks = runs.pop(STOCK)
    for name, own in runs.items():
        ratio = statistics.median(done.rate / other.rate for done, other in zip(own, yardsticks, strict=True))
        print(f"{name}: {ratio:.1f} times stock Scrapy")


def archive(folder, sites, rounds):
    """The CPU that the default archive costs. The two crawls take turns at going first."""
    web, _ = plain_web(sites)
    seeds, ratios = listed(folder / "seeds.txt", web.seeds), []
    with serve(web) as served:
        commands = {"with": netcensus(served, seeds), "without": netcensus(served, seeds, CENSUS_ARCHIVE=0)}
        for turn in range(rounds):
            done = {name: run(served, commands[name]) for name in sorted(commands, reverse=bool(turn % 2))}
            kept, plain = done["with"].cpu_seconds, done["without"].cpu_seconds
            ratios.append(kept / plain)
            print(f"{len(done['with'].found):,} resources: {kept:.2f} s of CPU, {plain:.2f} s without", flush=True)
    print(f"The default archive: {statistics.median(ratios):.3f} times the CPU")


def floor_of(web):
    """The least time that the delays allow for the URLs of the busiest host, or of the busiest address."""
    by_host = Counter(visit.host for visit in visits(web).values() if visit.outcome in ("ok", "redirect", "http_error"))
    by_address = Counter()
    for host, urls in by_host.items():
        if len(addresses := web.sites[host].addresses) == 1:
            by_address[addresses] += urls + 1  # With robots.txt.
    return max(max(by_host.values()) * (DELAY + LATENCY) + LATENCY, (max(by_address.values()) - 1) * IP_DELAY)


def wide(folder):
    web = generate(sites=WIDE_SITES, pages=2)
    floor, expected = floor_of(web), {url for url, visit in visits(web).items() if visit.resource}
    print(f"{len(expected):,} resources on {len(web.sites)} generated hosts, {DELAY} s between requests", flush=True)
    with serve(web, latency=LATENCY) as served:
        seeds = listed(folder / "wide.txt", web.seeds)
        done = run(served, netcensus(served, seeds, CENSUS_DELAY=DELAY, CENSUS_IP_DELAY=IP_DELAY))
    if missed := expected - done.found:
        sys.exit(f"The polite crawl missed {len(missed):,} resources")
    starts = defaultdict(list)
    for request in served.requests:
        starts[request.url.split("/")[2]].append(request.at)
    rest = min(later - earlier for moments in starts.values() for earlier, later in pairwise(moments)) - LATENCY
    print(f"Polite crawl: {done.seconds / floor:.2f} times its floor of {floor:.0f} s. Shortest rest {rest:.3f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--only", choices=("speed", "wide", "archive"))
    parser.add_argument("--sites", type=int, default=120)
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.only == "archive":
            archive(Path(scratch), arguments.sites, arguments.rounds)
        if arguments.only in (None, "speed"):
            speed(Path(scratch), arguments.sites, arguments.rounds)
        if arguments.only in (None, "wide"):
            wide(Path(scratch))


if __name__ == "__main__":
    main()
