"""What `netcensus survey` costs for generated domains, and from that how long a country takes at the default pace.

    python -m benchmarks.survey [--domains 20000] [--pace 0]

With `--pace 0` nothing waits. With `--pace 1` the delays and the DNS rate are the defaults, and with `--pace 0.1` they
are ten times quicker: that shows how near a survey comes to the least time that its pace allows. Needs Linux.

The shares of uses are assumed, and a real country's differ. Allow 1.5 seconds for each HTTPS site on its busiest
address, and half a second for each name that is parked there.
"""

import argparse
import contextlib
import ctypes
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow.parquet

from benchmarks import survey_web
from benchmarks.survey_web import KINDS, domain_numbered
from netcensus.config import LOCAL, Config
from netcensus.model.urls import host_of
from netcensus.storage.workspace import Workspace
from tests.support.servers import free_port
from tests.support.tls import certify

COUNTRY = 500_000
DELAY, IP_DELAY, DNS_RATE = (Config.model_fields[name].default for name in ("delay", "ip_delay", "dns_rate"))


class Counts(ctypes.Structure):
    """What the servers have been asked."""

    _fields_ = [(name, ctypes.c_long) for name in ("queries", "requests")]


@contextlib.contextmanager
def served(folder):
    """The servers run in a process of their own, whose CPU is not counted."""
    forking, authority = multiprocessing.get_context("fork"), certify("Generated authority", authority=True)
    (folder / "authority.pem").write_bytes(authority.pem)
    counts, ready, port, tls_port = forking.RawValue(Counts), forking.Event(), free_port(), free_port()
    with socket.socket(type=socket.SOCK_DGRAM) as name_server:
        name_server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        name_server.bind(("127.0.0.1", 0))
        arguments = name_server, port, tls_port, authority, counts, ready
        server = forking.Process(target=survey_web.serve, args=arguments, daemon=True)
        server.start()
        try:
            if not ready.wait(60):
                sys.exit("The servers did not start.")
            settings = {
                "CENSUS_CONTACT": "https://census.example/robot",
                "CENSUS_NAMESERVERS": f"127.0.0.1:{name_server.getsockname()[1]}",
                "CENSUS_ALLOW_NETWORKS": "127.0.0.0/8",
                "CENSUS_PORTS": f"80={port},443={tls_port}",
            }
            yield settings, counts
        finally:
            server.kill()


def megabytes(pid):
    """Resident, with all its descendants."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
    except OSError:  # It has just ended.
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(megabytes, children))


def survey(folder, settings):
    """Seconds, CPU seconds, and the megabytes in use four times a second, for the whole command."""
    environment = {name: value for name, value in os.environ.items() if name not in LOCAL}
    environment["SSL_CERT_FILE"] = str(folder / "authority.pem")
    command = [sys.executable, "-m", "netcensus", "survey", "--names", "names.txt", "--workspace", "workspace"]
    command += ["--census", "generated", *(f"-s{name}={value}" for name, value in settings.items())]
    before, began, memory = os.times(), time.monotonic(), []
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as process,
    ):
        while process.poll() is None:
            memory.append(megabytes(process.pid))
            if len(memory) % 120 == 0:
                print(f"After {time.monotonic() - began:.0f} s: {memory[-1]:.0f} MB", flush=True)
            time.sleep(0.25)
    if process.returncode:
        sys.exit(f"The survey failed:\n{(folder / 'log').read_text()}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.monotonic() - began, cpu, memory


def number_of(host):
    return int(host.removeprefix("www.").removeprefix("d").partition(".")[0])


def check(census, domains):
    """Speed counts only if every domain was read rightly."""
    (table,) = census.folder.rglob("domains.parquet")
    rows = pyarrow.parquet.read_table(table, columns=["domain", "use", "dnssec", "https"]).to_pylist()
    wrong = Counter()
    for row in rows:
        kind, _, is_signed = domain_numbered(number_of(row.pop("domain")))
        wanted = {"use": KINDS[kind][1], "dnssec": None if kind == "lapsed" else "signed" if is_signed else "unsigned"}
        wanted |= {"https site": {"https": "valid"}, "http site": {"https": "none"}}.get(kind, {})
        if not wanted.items() <= row.items():
            wrong[f"{kind}: {row}"] += 1
    if wrong or len(rows) != domains:
        sys.exit(f"{len(rows):,} rows for {domains:,} domains. Wrong: {dict(wrong)}")


def requests_by_address(survey_census, domains):
    """From the survey's own log, which has refused connections and bare handshakes too. They wait their turn alike."""
    by_address, by_domain, by_kind = Counter(), Counter(), defaultdict(list)
    for rows in survey_census.store.scan("transactions"):
        by_address.update(row["address"] for row in rows if row["address"])
        by_domain.update(number_of(host_of(row["url"])) for row in rows if row["address"])
    for number in range(domains):
        by_kind[domain_numbered(number).kind].append(by_domain[number])
    print(f"{'':24}Domains  Requests each  At most")
    for kind in filter(by_kind.get, KINDS):
        each = by_kind[kind]
        print(f"{kind:24}{len(each):7,}{sum(each) / len(each):15.2f}{max(each):9}")
    return by_address


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--domains", type=int, default=20_000)
    parser.add_argument("--pace", type=float, default=0)
    arguments = parser.parse_args()
    domains, pace = arguments.domains, arguments.pace
    print(f"{domains:,} generated domains. {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as scratch, served(folder := Path(scratch)) as (settings, counts):
        (folder / "names.txt").write_text("".join(f"d{number}.pt\n" for number in range(domains)))
        settings |= {"CENSUS_DELAY": DELAY * pace, "CENSUS_IP_DELAY": IP_DELAY * pace}
        seconds, cpu, memory = survey(folder, settings | {"CENSUS_DNS_RATE": pace and DNS_RATE / pace})
        print(f"{seconds:.0f} s, {cpu:.1f} s of CPU: {domains / cpu:.0f} domains a CPU second")
        tenths = (memory[len(memory) * n // 10 : len(memory) * (n + 1) // 10] for n in range(10))
        print("Most memory in each tenth of the time, MB:", *(f"{max(tenth, default=0):.0f}" for tenth in tenths))
        with Workspace(folder / "workspace") as workspace:
            by_address = requests_by_address(workspace.census("survey-generated"), domains)
            ((busiest, most),) = by_address.most_common(1)
            print(f"A domain: {counts.queries / domains:.2f} DNS queries, {by_address.total() / domains:.2f} requests")
            print(f"The servers answered {counts.requests / domains:.2f} a domain by HTTP")
            print(f"The busiest address, {busiest}, had {most / by_address.total():.0%} of the requests")
            limits = {"the busiest address": most * IP_DELAY, "the DNS rate": counts.queries / DNS_RATE}
            if pace:
                floor = max(limits.values()) * pace
                print(f"The run took {seconds / floor:.2f} times the {floor:.0f} s that its pace allows")
            for limit, least in (limits | {"one core": cpu}).items():
                print(f"{COUNTRY:,} such domains by {limit}: {least * COUNTRY / domains / 3600:.1f} hours")
            check(workspace.census("generated"), domains)


if __name__ == "__main__":
    main()
