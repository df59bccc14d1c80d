"""Resources a second on real sites, beside a stock Scrapy spider: python -m benchmarks.speed [--rounds N]

The sites are Debian's manuals, with pages from small to large and dense in links. They are downloaded once, and served
on loopback by nginx, which takes next to nothing of the cores. Each program is timed from launch to exit, and credited
with the distinct resources that the server sent it. NetCensus has its default settings, but for the delays, and for
CENSUS_BODIES=all, because the stock spider downloads everything too.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.crawls import children_cpu, crawl_command, listed, timed
from benchmarks.manuals import html_files
from tests.support.dns import NameServer
from tests.support.programs import INSTALLED, find_program
from tests.support.servers import Server

STOCK, ONE_WORKER = "Stock Scrapy", "NetCensus"
MANUALS = INSTALLED / "manuals"
# Each site's package, and its folder under usr/share/doc.
SITES = {
    "www.handbook.pt": ("debian-handbook", "debian-handbook/html/pt-BR"),
    "www.install.pt": ("installation-guide-amd64", "installation-guide-amd64/pt"),
    "www.apache.pt": ("apache2-doc", "apache2-doc/manual/en"),
    "www.django.pt": ("python-django-doc", "python-django-doc/html"),
    "www.git.pt": ("git-doc", "git-doc"),
    "www.sqlite.pt": ("sqlite3-doc", "sqlite3"),
    "www.cmake.pt": ("cmake-doc", "cmake-data/html"),
}
ADDRESSES = {host: f"127.0.1.{number}" for number, host in enumerate(SITES, 1)}


class Nginx(Server):
    ready = "OS: "

    @property
    def log(self):
        return self.folder / "access.log"

    def command(self):
        servers = "".join(
            f"server {{ listen {ADDRESSES[host]}:{self.port}; listen 127.0.0.1:{self.port}; server_name {host};"
            f" root {MANUALS / package}/usr/share/doc/{path}; }}"
            for host, (package, path) in SITES.items()
        )
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {self.folder};" for kind in kinds)
        (configuration := self.folder / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid {self.folder}/pid; error_log stderr notice; events {{}}
            http {{
                types {{ text/html html; text/css css; }} default_type application/octet-stream;
                log_format sent '$status $host$request_uri'; access_log {self.log} sent; log_not_found off;
                sendfile on; {scratch} {servers}
            }}""")
        return [find_program("nginx", "nginx"), "-e", "stderr", "-c", configuration]

    def take_sent(self):
        """The resources that it has sent since it was last asked."""
        lines = self.log.read_text().splitlines()
        self.log.write_text("")
        return {line for line in lines if line.startswith("200 ") and not line.endswith("/robots.txt")}


def race(folder, nginx, names, rounds):
    """By program, its resources a second in each round."""
    seeds = listed(folder / "seeds.txt", (f"http://{host}/" for host in SITES))
    settings = {
        "CENSUS_PORTS": f"80={nginx.port}",
        "CENSUS_NAMESERVERS": names.address,
        "CENSUS_ALLOW_NETWORKS": "127.0.1.0/24",
        "CENSUS_CONTACT": "https://example.org/benchmark",
        "CENSUS_BODIES": "all",
        "CENSUS_DELAY": 0,
        "CENSUS_IP_DELAY": 0,
    }
    spider = str(Path(__file__).with_name("stock_spider.py"))
    stock = [sys.executable, "-m", "scrapy", "runspider", spider, "-a", f"seeds={seeds}", "-O", "found.jsonl"]
    programs = {
        STOCK: (stock, f"http://127.0.0.1:{nginx.port}"),  # As its proxy, for it cannot be given a name server.
        ONE_WORKER: (crawl_command(seeds, settings), None),
        "  with two workers": (crawl_command(seeds, settings, workers=2), None),
    }
    rates = defaultdict(list)
    print(f"{'':20}Resources  A second  CPU ms each")
    for name, (command, proxy) in list(programs.items()) * rounds:
        timing = timed(command, tempfile.mkdtemp(dir=folder), proxy)
        if not (found := len(nginx.take_sent())):
            sys.exit(f"{name.strip()} found nothing")
        rates[name].append(rate := found / timing.seconds)
        print(f"{name:20}{found:9,}{rate:10,.0f}{1000 * timing.cpu_seconds / found:13.2f}", flush=True)
    return rates


def main(rounds):
    html_files(MANUALS, [package for package, _ in SITES.values()])
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    with (
        tempfile.TemporaryDirectory() as scratch,
        NameServer({host: [address] for host, address in ADDRESSES.items()}) as names,
    ):
        with Nginx(Path(scratch, "nginx")) as nginx:
            began = children_cpu()
            rates = race(Path(scratch), nginx, names, rounds)
            ended = children_cpu()
        print(f"The server took {(children_cpu() - ended) / (ended - began):.1%} as much CPU as the crawlers.")
    ratio = statistics.median(own / stock for own, stock in zip(rates[ONE_WORKER], rates[STOCK], strict=True))
    print(f"One worker: {statistics.median(rates[ONE_WORKER]):.0f} resources a second, {ratio:.1f} times stock Scrapy.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=1)
    main(parser.parse_args().rounds)
