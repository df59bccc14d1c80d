"""A polite crawl of many generated hosts, against the least time that its delays allow: python -m benchmarks.wide"""

import sys
import tempfile
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from benchmarks.crawls import crawl_command, listed, timed
from netcensus.demo import generate, serve
from netcensus.demo.expected import visits

WIDE_SITES, DELAY, IP_DELAY, LATENCY = 600, 0.2, 0.01, 0.05


def floor_of(web):
    """The least time that the delays allow for the URLs of the busiest host, or of the busiest address."""
    by_host = Counter(visit.host for visit in visits(web).values() if visit.outcome in ("ok", "redirect", "http_error"))
    by_address = Counter()
    for host, urls in by_host.items():
        if len(addresses := web.sites[host].addresses) == 1:
            by_address[addresses] += urls + 1  # With robots.txt.
    return max(max(by_host.values()) * (DELAY + LATENCY) + LATENCY, (max(by_address.values()) - 1) * IP_DELAY)


def main(folder):
    web = generate(sites=WIDE_SITES, pages=2)
    floor, expected = floor_of(web), {url for url, visit in visits(web).items() if visit.resource}
    print(f"{len(expected):,} resources on {len(web.sites)} generated hosts, {DELAY} s between requests", flush=True)
    with serve(web, latency=LATENCY) as served:
        seeds = listed(folder / "wide.txt", web.seeds)
        done = timed(
            crawl_command(seeds, served.settings | {"CENSUS_DELAY": DELAY, "CENSUS_IP_DELAY": IP_DELAY}), folder
        )
    if missed := expected - {request.url for request in served.requests if request.status == 200}:
        sys.exit(f"The polite crawl missed {len(missed):,} resources")
    starts = defaultdict(list)
    for request in served.requests:
        starts[request.url.split("/")[2]].append(request.at)
    rest = min(later - earlier for moments in starts.values() for earlier, later in pairwise(moments)) - LATENCY
    print(f"Polite crawl: {done.seconds / floor:.2f} times its floor of {floor:.0f} s. Shortest rest {rest:.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
