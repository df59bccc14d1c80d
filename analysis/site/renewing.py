"""Move a running site on to a newer file. No page is served from one that was prepared for other opt-outs."""

import atexit
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Final
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import duckdb
from werkzeug.wrappers import Response

from netcensus.files.terminal import say

from ..language import LOCALES, Language

PATIENCE: Final = 60.0  # Seconds after a change in which requests wait for the new file. Later ones are refused.
_PREPARING: Final = "preparing"  # The name of the threads that do so.


class Renewing:
    """A WSGI application. `build` makes the site for today's opt-outs, and `opt_outs` reads their keys."""

    def __init__(
        self, build: Callable[[], WSGIApplication], opt_outs: Callable[[], frozenset[str]], patience: float = PATIENCE
    ) -> None:
        self._build, self._opt_outs, self._patience = build, opt_outs, patience
        self._built = (opt_outs(), build())
        self._lock = threading.Lock()
        self._waited: threading.Event | None = None  # While a site is being built.

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return (self._current() or _unavailable())(environ, start_response)

    def _current(self) -> WSGIApplication | None:
        try:
            wanted = self._opt_outs()
        except Exception as error:  # Whatever the cause, unknown opt-outs must not be taken for none.
            say(f"The site is closed while the opt-outs cannot be read: {error}")
            return None
        with self._lock:
            keys, site = self._built
            if keys == wanted:
                return site
            if not (waited := self._waited):
                waited = self._waited = threading.Event()
                threading.Thread(target=self._renew, args=(waited,), name=_PREPARING, daemon=True).start()
        waited.wait()
        keys, site = self._built
        return site if keys >= wanted else None

    def _renew(self, waited: threading.Event) -> None:
        timer = threading.Timer(self._patience, waited.set)
        timer.daemon = True
        timer.start()
        try:
            while (keys := self._opt_outs()) != self._built[0]:
                say("The opt-outs have changed, so the site is prepared again.")
                self._built = (keys, self._build())
        except Exception as error:  # The next request tries again.
            say(f"The site is closed, since it could not be prepared again: {error}")
        finally:
            timer.cancel()
            with self._lock:
                self._waited = None
            waited.set()


class Staged:
    """A WSGI application, which is the latest of `sites`. All but the first are made in the background."""

    def __init__(self, sites: Iterator[WSGIApplication]) -> None:
        self._site = next(sites)
        threading.Thread(target=self._go_on, args=(sites,), name=_PREPARING, daemon=True).start()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._site(environ, start_response)

    def _go_on(self, sites: Iterator[WSGIApplication]) -> None:
        try:
            for site in sites:
                self._site = site
                say("The query page is ready.")
        except duckdb.InterruptException:
            pass  # The opt-outs have changed, or the command is ending.
        except Exception as error:
            say(f"The query page stays closed until the next start. {error}")


def exit_if_preparing() -> None:
    """Python's own exit would end such a thread inside DuckDB, which aborts. The next start carries its file on."""
    if any(thread.name == _PREPARING for thread in threading.enumerate()):
        atexit._run_exitfuncs()  # They remove its scratch files.
        os._exit(0)


def _unavailable() -> Response:
    text = "".join(Language(lang).text("site.refusals.renewing") + "\n" for lang in LOCALES)
    return Response(text, 503, {"Retry-After": "60"}, mimetype="text/plain")
