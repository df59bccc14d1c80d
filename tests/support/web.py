"""A small web on loopback, whose servers send exactly the bytes that a test scripts.

with ScriptedWeb() as web:
    base = web.site("www.example.pt", {"/": html("Home", ["/a"]), "/a": reply("gone", 410)})
    ...  # Crawl `base + "/"`, with `web.dns.address` as the name server.
    assert "/a" in [hit.target for hit in web.hits]
"""

import asyncio
import inspect
import ipaddress
import itertools
import re
import socket
import threading
import time
from collections.abc import AsyncIterable, Mapping
from dataclasses import dataclass
from html import escape
from http.client import responses
from urllib.parse import urlsplit

from tests.support.dns import NameServer, patterns
from tests.support.tls import default_context

HANG_UP = object()  # As a chunk: drop the connection at once, with no TLS farewell.


def reply(body=b"", status=200, mime="text/html; charset=utf-8", **headers):
    """`Last_Modified="..."` sends Last-Modified. None leaves a header out, and a list repeats it."""
    body = body.encode() if isinstance(body, str) else body
    fields = {"Content-Type": mime, "Content-Length": len(body)}
    fields |= {name.replace("_", "-").title(): value for name, value in headers.items()}
    lines = [f"HTTP/1.1 {status} {responses.get(status, 'Unknown')}"]
    for name, value in fields.items():
        lines += [f"{name}: {each}" for each in (value if isinstance(value, list) else [value]) if each is not None]
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body


def html(title, links=(), text="", **options):
    """A whole response that holds a page. `text` is markup, and `options` are those of `reply`."""
    anchors = "".join(f'<a href="{escape(link)}">link</a>\n' for link in links)
    head = f"<!DOCTYPE html>\n<html><head><title>{escape(title)}</title></head>"
    return reply(f"{head}<body><p>{text}</p>\n{anchors}</body></html>", **options)


NOT_FOUND = reply("Not found", 404, "text/plain")


@dataclass
class Hit:
    host: str  # Without the port.
    address: str
    method: str
    target: str
    headers: dict[str, str]  # By lower-case name.
    start: float  # By time.monotonic().
    end: float | None = None  # When the last chunk was handed over.
    body: bytes = b""
    scheme: str = "http"
    connection: int = 0  # Equal for requests that shared one.


class ScriptedWeb:
    """Listens on `port` and `tls_port` at each address that a site has, and at any given here.

    An answer is bytes, an iterable of chunks (plain or async), or a function or coroutine of the Hit that gives either.
    Bytes lose their body when the method is HEAD, but chunks are always sent as they are. The connection stays open
    if the answer begins with an HTTP/1.1 head that frames its body and has no `Connection: close`.
    Functions run in the server's thread, so a slow one should be a coroutine. What they raise is raised on exit.
    """

    def __init__(self, addresses=(), *, tls=None):
        self.hits: list[Hit] = []
        self.dns = NameServer()
        self._tls = tls or default_context()
        self._addresses = set(addresses)
        self._spare_addresses = map(str, ipaddress.ip_network("127.1.0.0/16").hosts())
        self._sites = {}
        self._servers = {}
        self._conversations = {}
        self._connection_numbers = itertools.count(1)
        self._failures = []
        self._is_up = False

    def __enter__(self):
        self._reservations = [_reserve_port(), _reserve_port()]
        self.port, self.tls_port = (reservation.getsockname()[1] for reservation in self._reservations)
        self.dns.__enter__()
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.up()
        return self

    def __exit__(self, *_):
        self.down()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self.dns.__exit__()
        for reservation in self._reservations:
            reservation.close()
        if self._failures:
            raise self._failures[0]

    @property
    def open_connections(self):
        return len(self._conversations)

    def site(self, host, pages, address=None):
        """Serve a host or wildcard, by default at an address of its own. Return `http://HOST:PORT`.

        `pages` is one answer for every target, or a dict of answers by target, where others get a 404.
        """
        address = address or (self.address_of(host) if host in self._sites else next(self._spare_addresses))
        if not ipaddress.ip_address(address).is_loopback:
            raise ValueError(f"{address} is not a loopback address")
        self._sites[host] = pages
        self._addresses.add(address)
        self._run(self._listen())
        self.dns.names[host] = [address]
        return f"http://{host}:{self.port}"

    def address_of(self, host):
        return self.dns.names[host][0]

    def down(self):
        """Refuse new connections and drop the open ones. The name server has faults of its own."""
        self._is_up = False
        self._run(self._stop_listening())

    def up(self):
        self._is_up = True
        self._run(self._listen())

    def _run(self, coroutine):
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        if threading.current_thread() is not self._thread:  # A page's function cannot wait for its own thread.
            future.result()

    async def _listen(self):
        for address in list(self._addresses):
            for port, tls in ((self.port, None), (self.tls_port, self._tls)):
                if self._is_up and (address, port) not in self._servers:
                    server = await asyncio.start_server(self._accept, address, port, ssl=tls, backlog=1024)
                    self._servers[address, port] = server

    async def _stop_listening(self):
        while self._servers:
            self._servers.popitem()[1].close()
        conversations = dict(self._conversations)
        for task, writer in conversations.items():
            writer.transport.abort()
            task.cancel()
        await asyncio.gather(*conversations, return_exceptions=True)

    def _accept(self, reader, writer):
        if not self._is_up:
            writer.transport.abort()
            return
        task = self._loop.create_task(self._converse(reader, writer))
        self._conversations[task] = writer
        task.add_done_callback(self._conversations.pop)

    async def _converse(self, reader, writer):
        connection = next(self._connection_numbers)
        try:
            while True:
                hit = await _read_request(reader, writer, connection)
                self.hits.append(hit)
                try:
                    stays_open = await _send(await self._answer(hit), hit, writer)
                finally:
                    hit.end = hit.end or time.monotonic()
                if not stays_open or hit.headers.get("connection") == "close":
                    break
        except (OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            pass  # The client left.
        except Exception as failure:
            self._failures.append(failure)
        finally:
            writer.close()

    async def _answer(self, hit):
        answer = next((self._sites[name] for name in patterns(hit.host) if name in self._sites), NOT_FOUND)
        if isinstance(answer, Mapping):
            answer = answer.get(hit.target, NOT_FOUND)
        if callable(answer):
            answer = answer(hit)
        return await answer if inspect.isawaitable(answer) else answer


def _reserve_port():
    """Bound but not listening, so that the port stays ours while the web is down."""
    reservation = socket.socket()
    reservation.bind(("127.0.0.1", 0))
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return reservation


async def _read_request(reader, writer, connection):
    request_line, *lines = (await reader.readuntil(b"\r\n\r\n"))[:-4].decode("latin-1").split("\r\n")
    method, target, _ = request_line.split(" ")
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    host = urlsplit(f"//{headers.get('host', '')}").hostname or ""
    hit = Hit(host, writer.get_extra_info("sockname")[0], method, target, headers, time.monotonic())
    hit.scheme = "https" if writer.get_extra_info("ssl_object") else "http"
    hit.connection = connection
    hit.body = await reader.readexactly(int(headers.get("content-length", 0)))
    return hit


async def _send(answer, hit, writer):
    """Return whether the connection stays open."""
    if isinstance(answer, bytes):
        head = _head_of(answer)
        hit.end = time.monotonic()
        writer.write(head if hit.method == "HEAD" else answer)
        await writer.drain()
        return _keeps_alive(head)
    head = None
    async for chunk in answer if isinstance(answer, AsyncIterable) else _one_by_one(answer):
        if chunk is HANG_UP:
            writer.transport.abort()
            return False
        head = head or _head_of(chunk)
        writer.write(chunk)
        await writer.drain()
    return _keeps_alive(head or b"")


async def _one_by_one(chunks):
    for chunk in chunks:
        yield chunk
        await asyncio.sleep(0)  # An endless answer must not starve the other sites.


def _head_of(response):
    end = re.search(rb"\n\r?\n", response)
    return response[: end.end()] if end else response


def _keeps_alive(head):
    head = head.lower()
    framed = b"\ncontent-length:" in head or b"\ntransfer-encoding: chunked" in head
    return head.startswith(b"http/1.1") and framed and b"\nconnection: close" not in head
