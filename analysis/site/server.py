"""Serve the site of a snapshot with waitress."""

import ipaddress
import logging
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from waitress.server import create_server

from netcensus.errors import UsageError

from ..series import Point
from .app import create_app
from .database import Database
from .prepare import prepare


def serve(snapshot: Callable[[], tuple[Path, list[Point]]], host: str, port: int) -> None:
    """Run until interrupted. The port comes first, so that one in use is refused before minutes of preparation."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port) as listener, closing(Database(prepare(*snapshot()))) as database:
        address, port = listener.getsockname()[:2]
        private = ipaddress.ip_address(address).is_loopback
        app = create_app(database, names={"localhost", address, host.lower()} if private else ())
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(app, sockets=[listener], threads=6, ident="NetCensus", max_request_body_size=65_536)
        shown = f"[{address}]" if ":" in address else address
        print(f"The census {database.manifest['name']} is at http://{shown}:{port}/ (Ctrl-C stops it)", flush=True)
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", str(error)).partition(" (while")[0]
        raise UsageError(f"Cannot serve on {host!r}, port {port}: {cause}. Choose another --port or --host.") from error
