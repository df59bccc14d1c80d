"""Memory and open sockets of one worker, over a long crawl of ever new hosts.

    python -m benchmarks.soak [--minutes 20] [--chains 48]

The web is generated and endless. Each site has a domain and a loopback address of its own, and links to the next in
its chain, to dead hosts, to forbidden paths and to foreign names. The default delays set the pace. It needs Linux 5.7.
"""

import argparse
import asyncio
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from ipaddress import IPv4Network
from pathlib import Path

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
import psutil
import uvloop

from netcensus.config import LOCAL
from netcensus.fetch.throwaway import self_signed_context

NETWORK = IPv4Network("127.128.0.0/9")
KINDS = ("site", "reset", "silent")  # A host of any other kind is not in the DNS.
# Neither costs a request, and they fill the caches of URLs early in the run.
FORBIDDEN_LINKS = 24
FOREIGN_LINKS = 12
SAMPLE_EVERY = 2
MOST_GROWTH = {"MB": 1.05, "sockets": 1.25, "files": 1.25}  # From the third quarter of the run to the last.


def home_of(n):
    return f"{'https' if n % 3 == 0 else 'http'}://site-{n}.pt/"


def page(n, chains):
    links = [home_of(n + chains), f"http://gone-{n}.pt/", f"http://lost-{n}.pt/", f"http://lapsed-{n}.pt/"]
    links += [f"http://{kind}-{n}.pt/" for kind, one_in in (("reset", 11), ("silent", 101)) if n % one_in == 0]
    links += [f"/private-{n}/{k}" for k in range(FORBIDDEN_LINKS)]
    links += [f"http://foreign-{n}-{k}.example/" for k in range(FOREIGN_LINKS)]
    return f"<!doctype html><title>Site {n}</title>" + "".join(f'<p><a href="{url}">{url}</a>' for url in links)


class Names(asyncio.DatagramProtocol):
    def __init__(self, counts):
        self.counts = counts

    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, client):
        query = dns.message.from_wire(data)
        response, question = dns.message.make_response(query, recursion_available=True), query.question[0]
        kind, _, n = question.name.to_text().removesuffix(".pt.").partition("-")
        self.counts["hosts"] += question.rdtype == dns.rdatatype.A
        if kind not in KINDS or not n.isdecimal():
            response.set_rcode(dns.rcode.NXDOMAIN)
        elif question.rdtype == dns.rdatatype.A:
            address = NETWORK[1 + int(n) * len(KINDS) + KINDS.index(kind)]
            response.answer.append(dns.rrset.from_text(question.name, 3600, "IN", "A", str(address)))
        self.transport.sendto(response.to_wire(), client)


class Sites(asyncio.Protocol):
    """Never closes a sound connection, so that the crawler has to."""

    def __init__(self, counts, chains):
        self.counts, self.chains, self.received = counts, chains, b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        if not self.received.endswith(b"\r\n\r\n"):
            return
        head, self.received = self.received.decode().lower(), b""
        self.counts["requests"] += 1
        method, path, _ = head.split(" ", 2)
        kind, _, n = head.partition("\r\nhost: ")[2].partition(".")[0].partition("-")
        if kind == "reset":
            self.transport.abort()
        elif kind == "site":
            bodies = {"/": page(int(n), self.chains), "/robots.txt": f"User-agent: *\nDisallow: /private-{n}/\n"}
            body = bodies.get(path, "")
            reply = (
                f"HTTP/1.1 {'200 OK' if body else '404 Not Found'}\r\nServer: server-{n}\r\nSet-Cookie: visit={n}\r\n"
                f"Content-Type: text/{'html' if path == '/' else 'plain'}\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            self.transport.write((reply + (body if method == "get" else "")).encode())


def on_all_of_loopback():
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
    listener.bind(("", 0))
    return listener


async def start_web(counts, chains):
    """Return the settings that reach it, and nothing else."""
    loop, plain, secure = asyncio.get_running_loop(), on_all_of_loopback(), on_all_of_loopback()
    await loop.create_server(lambda: Sites(counts, chains), sock=plain)
    await loop.create_server(lambda: Sites(counts, chains), sock=secure, ssl=self_signed_context())
    names, _ = await loop.create_datagram_endpoint(lambda: Names(counts), local_addr=("127.0.0.1", 0))
    return {
        "CENSUS_PORTS": f"80={plain.getsockname()[1]},443={secure.getsockname()[1]}",
        "CENSUS_NAMESERVERS": f"127.0.0.1:{names.get_extra_info('sockname')[1]}",
        "CENSUS_ALLOW_NETWORKS": str(NETWORK),
        "CENSUS_CONTACT": "https://example.org/netcensus-benchmark",
    }


def sample(worker):
    return {"MB": worker.memory_info().rss / 1e6, "sockets": len(worker.net_connections()), "files": worker.num_fds()}


def mean(samples, name):
    return statistics.fmean(sample[name] for sample in samples)


async def soak(folder, minutes, chains):
    counts, samples = Counter(), []
    settings = await start_web(counts, chains)
    (folder / "seeds.txt").write_text("\n".join(map(home_of, range(chains))))
    command = [sys.executable, "-m", "netcensus", "crawl", "--workspace", folder, "--seeds", folder / "seeds.txt"]
    options = [f"-s{name}={value}" for name, value in settings.items()]
    print("Minute   Hosts Requests     MB Sockets  Files", flush=True)
    with (folder / "log").open("w") as log, subprocess.Popen([*command, *options], stdout=log, stderr=log) as crawl:
        try:
            worker, began = psutil.Process(crawl.pid), time.monotonic()
            for minute in range(1, minutes + 1):
                first = len(samples)
                while time.monotonic() < began + 60 * minute:
                    await asyncio.sleep(SAMPLE_EVERY)
                    if crawl.poll() is not None:
                        sys.exit(f"The crawl ended early:\n{(folder / 'log').read_text()}")
                    samples.append(sample(worker) | counts)
                means = " ".join(f"{mean(samples[first:], name):6.1f}" for name in MOST_GROWTH)
                print(f"{minute:6} {counts['hosts']:7,} {counts['requests']:8,} {means}", flush=True)
        finally:
            crawl.kill()
    return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--chains", type=int, default=48)
    arguments = parser.parse_args()
    for name in LOCAL:
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        samples = uvloop.run(soak(Path(scratch), arguments.minutes, arguments.chains))
    quarter = len(samples) // 4
    third, last = samples[-2 * quarter : -quarter], samples[-quarter:]
    for name in MOST_GROWTH:
        print(f"{name}: {mean(third, name):.1f} in the third quarter, {mean(last, name):.1f} in the last")
    flat = all(mean(last, name) <= most * mean(third, name) for name, most in MOST_GROWTH.items())
    requests = [part[-1].get("requests", 0) - part[0].get("requests", 0) for part in (third, last)]
    stalled = requests[1] <= requests[0] / 2  # An idle worker is flat too.
    print("The crawl stalled" if stalled else "Flat" if flat else "Not flat")
    return int(stalled or not flat)


if __name__ == "__main__":
    sys.exit(main())
