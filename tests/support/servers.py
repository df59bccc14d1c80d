"""Real MongoDB and Redis servers on loopback. `make servers` runs both until Ctrl-C."""

import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

from tests.support.programs import INSTALLED, find_program

START_SECONDS = 90


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """A server process that can be stopped, frozen, and started again on the same port and files."""

    def __init__(self, folder, *options, port=None):
        self.folder = folder
        self.options = options
        self.port = port
        self.process = None
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        chosen = self.port
        log = self.folder / "server.log"
        # Another process may take a free port before the server binds it.
        for _ in range(3):
            self.port = chosen or free_port()
            with log.open("w") as output:
                self.process = subprocess.Popen([*self.command(), *self.options], stdout=output, stderr=output)
            deadline = time.monotonic() + START_SECONDS
            while self.process.poll() is None and time.monotonic() < deadline:
                if self.ready in log.read_text(errors="replace"):
                    return
                time.sleep(0.02)
            self.kill()
        raise RuntimeError(f"The server did not start:\n{log.read_text()[-2000:]}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)


class MongoServer(Server):
    ready = "Waiting for connections"

    def command(self):
        return [
            find_program("mongod", "mongodb"),
            *("--bind_ip", "127.0.0.1", "--port", str(self.port), "--nounixsocket", "--dbpath", self.folder),
            *("--wiredTigerCacheSizeGB", "0.5", "--setParameter", "diagnosticDataCollectionEnabled=false"),
        ]

    def url(self, database="netcensus"):
        return f"mongodb://127.0.0.1:{self.port}/{database}"


class RedisServer(Server):
    """Saves nothing, so it comes back empty."""

    ready = "Ready to accept connections"

    def command(self):
        return [
            find_program("redis-server", "redis-server"),
            *("--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder, "--save", ""),
        ]

    def url(self, database=0):
        return f"redis://127.0.0.1:{self.port}/{database}"


def main():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    data = INSTALLED / "data"
    with suppress(KeyboardInterrupt), MongoServer(data / "mongo") as mongo, RedisServer(data / "redis") as redis:
        print(f"In another terminal:\n  export MONGO_URL={mongo.url()} REDIS_URL={redis.url()}")
        print(f"The records stay in {data}. Ctrl-C stops both servers.", flush=True)
        try:
            signal.pause()
        finally:
            mongo.stop()


if __name__ == "__main__":
    main()
