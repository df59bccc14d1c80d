"""The only way out of the browser: a proxy on loopback, for one page and with that page's own password.

It opens no tunnel. It ends TLS itself, so each request is seen whole, and is answered by a function that may refuse it.
"""

import asyncio
import base64
import contextlib
import re
import secrets
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Final, NamedTuple, Self

from netcensus.fetch.throwaway import self_signed_context
from netcensus.model.fetching import FetchResult

USER: Final = "page"

# The browser then submits no form, opens no window or dialog and saves no file, in any frame and whatever scripts try.
_SANDBOX: Final = "Content-Security-Policy: sandbox allow-scripts allow-same-origin; form-action 'none'"
# They describe a connection or a coding that ends here, or would have the browser send reports or passwords.
_NOT_PASSED_ON: Final = re.compile(
    r"connection|keep-alive|content-length|content-encoding|transfer-encoding|trailer|upgrade|proxy-.*"
    r"|alt-svc|nel|report-to|reporting-endpoints|www-authenticate|(?:accept|critical)-ch"
)
_TOKEN: Final = re.compile(r"[\w-]+", re.ASCII)
_CONTROL: Final = re.compile(r"[\0\r\n]")
_NO_MORE: Final = "Connection: close\r\nContent-Length: 0\r\n\r\n"
_WHO_ASKS: Final = f'HTTP/1.1 407 -\r\nProxy-Authenticate: Basic realm="page"\r\n{_NO_MORE}'.encode()
_REFUSED: Final = f"HTTP/1.1 403 -\r\n{_SANDBOX}\r\n{_NO_MORE}".encode()
_tls: Final = cache(self_signed_context)


class Asked(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]  # By lower-case name.
    is_top: bool = False  # It is for the document of the top frame.


class Proxy:
    """`answer` gives None to refuse. A request's body is never read, so it can never be sent on."""

    def __init__(self, answer: Callable[[Asked], Awaitable[FetchResult | None]]) -> None:
        self._answer = answer
        self.password = secrets.token_hex(16)
        self._credentials = b"Basic " + base64.b64encode(f"{USER}:{self.password}".encode())
        self._conversations: dict[asyncio.Task[None], asyncio.StreamWriter] = {}

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for task, writer in self._conversations.items():
            writer.transport.abort()
            task.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.ensure_future(self._converse(reader, writer))
        self._conversations[task] = writer
        task.add_done_callback(self._conversations.pop)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        origin = ""  # Of a tunnel.
        left = (OSError, ValueError, RuntimeError, asyncio.IncompleteReadError, asyncio.LimitOverrunError)
        with contextlib.suppress(*left), contextlib.closing(writer):
            while True:
                method, target, headers = _parse(await reader.readuntil(b"\r\n\r\n"))
                given = headers.get("proxy-authorization", "").encode("latin-1")
                if not origin and not secrets.compare_digest(given, self._credentials):
                    writer.write(_WHO_ASKS)
                    return
                if method == "CONNECT" and not origin:
                    writer.write(b"HTTP/1.1 200 Go on\r\n\r\n")
                    if target.endswith(":80"):  # A plain WebSocket, which is read to be counted.
                        origin = f"http://{target.removesuffix(':80')}"
                    else:
                        origin = f"https://{target.removesuffix(':443')}"
                        await writer.start_tls(_tls())
                    continue
                result = await self._answer(Asked(method, origin + target, headers))
                if result is None or result.status is None or result.status < 200 or result.status == 407:
                    writer.write(_REFUSED)
                    return
                writer.writelines([_head(result), b"" if method == "HEAD" else result.body])
                await writer.drain()
                if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
                    return


def _parse(head: bytes) -> tuple[str, str, dict[str, str]]:
    first, *lines = head[:-4].decode("latin-1").split("\r\n")
    method, target, _ = first.split(" ")
    fields = (line.partition(":") for line in lines)
    return method, target, {name.lower(): value.strip() for name, _, value in fields}


def _head(result: FetchResult) -> bytes:
    fields = [
        f"{name}: {_CONTROL.sub(' ', value)}"
        for name, values in result.headers.items()
        if _TOKEN.fullmatch(name) and not _NOT_PASSED_ON.fullmatch(name)
        for value in values
    ]
    lines = [f"HTTP/1.1 {result.status} -", _SANDBOX, f"Content-Length: {len(result.body)}", *fields, "\r\n"]
    return "\r\n".join(lines).encode("latin-1", errors="replace")
