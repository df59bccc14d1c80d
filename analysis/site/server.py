"""Serve the site of a snapshot with waitress."""

import ipaddress
import logging
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Lock

from flask import Flask
from waitress.server import create_server

from netcensus.errors import UsageError
from netcensus.rules.opt_outs import SHARED_KIND
from netcensus.snapshot.withheld import Withheld
from netcensus.storage.workspace import Workspace

from ..series import Point
from .app import create_app
from .database import SiteDatabase
from .prepare import stages
from .renewing import Renewing, Staged, exit_if_preparing


def serve(
    snapshot: Callable[[], tuple[Path, list[Point], Withheld]], workspace: Workspace, host: str, port: int
) -> None:
    """Run until interrupted. The port comes first, so that one in use is refused before minutes of preparation."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port) as listener, workspace:
        address, port = listener.getsockname()[:2]
        private = ipaddress.ip_address(address).is_loopback
        census, reading = "", Lock()

        def sites() -> Iterator[Flask]:
            nonlocal census
            folder, earlier, withheld = snapshot()
            names = {"localhost", address, host.lower()} if private else ()
            for database in map(SiteDatabase, stages(folder, earlier, withheld)):
                census = database.manifest["name"]
                yield create_app(database, names=names, withheld=withheld)

        def opt_outs() -> frozenset[str]:
            with reading:
                return frozenset(workspace.catalog.shared(SHARED_KIND))

        app = Renewing(lambda: Staged(sites()), opt_outs)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = create_server(app, sockets=[listener], threads=6, ident="NetCensus", max_request_body_size=65_536)
        shown = f"[{address}]" if ":" in address else address
        print(f"The census {census} is at http://{shown}:{port}/ (Ctrl-C stops it)", flush=True)
        server.run()
    exit_if_preparing()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", str(error)).partition(" (while")[0]
        raise UsageError(f"Cannot serve on {host!r}, port {port}: {cause}. Choose another --port or --host.") from error
