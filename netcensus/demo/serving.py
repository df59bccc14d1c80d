"""Serve a generated web on loopback, from a thread, without root."""

import asyncio
import errno
import resource
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Final
from weakref import WeakSet

import uvloop

from netcensus.demo.dns_server import NameServer
from netcensus.demo.http_server import HttpConnection, LoggedRequest
from netcensus.demo.model import Scheme, Web
from netcensus.errors import UsageError
from netcensus.fetch.throwaway import Authority

_PORT_ATTEMPTS: Final = 20
_SPARE_FILES: Final = 900  # For connections.


@dataclass(frozen=True)
class Served:
    web: Web
    http_port: int
    https_port: int
    dns_port: int
    requests: list[LoggedRequest]
    acts: list[str]  # The URL of each request that did something, with or without the log.
    authority: str  # In PEM, the issuer of the new sites' certificates.

    @property
    def settings(self) -> dict[str, str]:
        """What seeding and a crawl need in order to reach this web, and nothing else, at full speed."""
        return {
            "CENSUS_PORTS": f"80={self.http_port},443={self.https_port}",
            "CENSUS_NAMESERVERS": f"127.0.0.1:{self.dns_port}",
            "CENSUS_ALLOW_NETWORKS": str(self.web.network),
            "CENSUS_CONTACT": "https://example.org/netcensus-demo",
            "CENSUS_DELAY": "0",
            "CENSUS_IP_DELAY": "0",
            "CENSUS_DNS_RATE": "0",
            "CENSUS_RETRY_DELAY": "0.05",
        }


@contextmanager
def serve(web: Web, *, latency: float = 0, log: bool = True) -> Iterator[Served]:
    """Each response waits `latency` seconds. A long benchmark turns `log` off, or `requests` keeps growing."""
    _allow_open_files(2 * len(web.machines) + _SPARE_FILES)
    with ExitStack() as stack:
        http = _reserve_port(list(web.machines), stack)
        https = _reserve_port(list(web.machines), stack)
        names = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        names.bind(("127.0.0.1", 0))
        authority = Authority()
        served = Served(web, _port(http[0]), _port(https[0]), _port(names), [], [], authority.pem)
        tls = authority.context(web.new_sites)
        servers = _Servers(web, latency, served.requests if log else None, served.acts)

        loop = uvloop.new_event_loop()
        stack.callback(loop.close)
        thread = threading.Thread(target=loop.run_forever, name="generated-web", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        stack.callback(lambda: asyncio.run_coroutine_threadsafe(servers.stop(), loop).result())
        asyncio.run_coroutine_threadsafe(servers.start(http, https, names, tls), loop).result()
        yield served


class _Servers:
    def __init__(self, web: Web, latency: float, log: list[LoggedRequest] | None, acts: list[str]) -> None:
        self.web = web
        self.latency = latency
        self.log = log
        self.acts = acts
        self.listeners: list[asyncio.Server | asyncio.BaseTransport] = []
        self.connections: WeakSet[HttpConnection] = WeakSet()

    async def start(
        self, http: list[socket.socket], https: list[socket.socket], names: socket.socket, tls: ssl.SSLContext
    ) -> None:
        loop = asyncio.get_running_loop()
        # A socket that is bound but not listening refuses connections, and keeps other programs off its port.
        for machine, plain, secure in zip(self.web.machines.values(), http, https, strict=True):
            if machine.server:
                self.listeners.append(await loop.create_server(partial(self._connection, "http"), sock=plain))
            if machine.https:
                self.listeners.append(
                    await loop.create_server(partial(self._connection, "https"), sock=secure, ssl=tls)
                )
        transport, _ = await loop.create_datagram_endpoint(partial(NameServer, self.web), sock=names)
        self.listeners.append(transport)

    async def stop(self) -> None:
        for listener in self.listeners:
            listener.close()
        for connection in list(self.connections):
            connection.abort()
        await asyncio.sleep(0)  # The loop closes the sockets on its next turn.

    def _connection(self, scheme: Scheme) -> HttpConnection:
        connection = HttpConnection(self.web, scheme, self.latency, self.log, self.acts)
        self.connections.add(connection)
        return connection


def _reserve_port(addresses: list[str], stack: ExitStack) -> list[socket.socket]:
    """One socket an address, all on the same free port."""
    for _ in range(_PORT_ATTEMPTS):
        with ExitStack() as attempt:
            sockets: list[socket.socket] = []
            try:
                for address in addresses:
                    bound = attempt.enter_context(socket.socket())
                    bound.bind((address, _port(sockets[0]) if sockets else 0))
                    sockets.append(bound)
            except OSError as error:
                if error.errno == errno.EADDRINUSE:
                    continue
                if error.errno == errno.EADDRNOTAVAIL:
                    raise UsageError(
                        f"The generated web needs loopback addresses such as {address}, which this system lacks "
                        "(macOS has only 127.0.0.1): run it on Linux, for instance in a container."
                    ) from error
                raise
            stack.enter_context(attempt.pop_all())
            return sockets
    raise UsageError("No port is free on all the addresses of the generated web: stop other demos and try again.")


def _allow_open_files(needed: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < needed:
        if hard != resource.RLIM_INFINITY and hard < needed:
            raise UsageError(f"This web needs about {needed} open files: raise `ulimit -n`, or generate fewer sites.")
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))


def _port(bound: socket.socket) -> int:
    return int(bound.getsockname()[1])
