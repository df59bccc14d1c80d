"""One browser for all tests: the Chromium on PATH, else Debian's, unpacked once into `.servers/`."""

import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

from axe_playwright_python.sync_playwright import Axe
from filelock import FileLock
from playwright.sync_api import sync_playwright

from tests.support.programs import INSTALLED, debian_libraries, debian_prefix

NAMES = ("chromium", "chromium-browser", "google-chrome")
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE = 60_000  # Milliseconds. Tests share their cores.
FAMILIES = {
    "Sans": ("sans-serif", "sans", "system-ui", "Arial", "Helvetica"),
    "Serif": ("serif", "Times New Roman", "Times"),
    "Mono": ("monospace", "Courier New"),
}


def chromium_path(folder=INSTALLED):
    """A Chromium that runs with an empty environment."""
    if on_path := next(filter(None, map(shutil.which, NAMES)), None):
        return Path(on_path)
    advice = "The tests need Chromium, and none is on PATH. Install it with the system's package manager"
    if not shutil.which("apt-get"):
        raise RuntimeError(f"{advice}.")
    try:
        prefix = debian_prefix("chromium", "fonts-liberation", folder=folder)
    except subprocess.CalledProcessError as error:
        raise RuntimeError(f"{advice}: apt-get could not download Debian's.") from error
    if not (prefix / "usr/lib/chromium/chromium").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        raise RuntimeError(f"{advice}: this system's package `chromium` did not bring the program.")
    with FileLock(folder / "install.lock"):
        if not (prefix / "chromium").exists():
            _write_launcher(prefix)
    return prefix / "chromium"


def _write_launcher(prefix):
    """Debian's own launcher, and its settings for fonts, expect their files under `/`."""
    aliases = "".join(
        f"<alias><family>{family}</family><prefer><family>Liberation {name}</family></prefer></alias>"
        for name, families in FAMILIES.items()
        for family in families
    )
    root = escape(str(prefix))
    (prefix / "fonts.conf").write_text(
        f"<fontconfig><dir>{root}/usr/share/fonts</dir><dir>/usr/share/fonts</dir>"
        f"<cachedir>{root}/font-cache</cachedir>{aliases}</fontconfig>\n"
    )
    draft = prefix / "chromium.new"
    draft.write_text(
        "#!/bin/sh\n"
        f"export LD_LIBRARY_PATH={shlex.quote(debian_libraries(prefix))}\n"
        f"export FONTCONFIG_FILE={shlex.quote(str(prefix / 'fonts.conf'))}\n"
        f'exec {shlex.quote(str(prefix / "usr/lib/chromium/chromium"))} "$@"\n'
    )
    draft.chmod(0o755)
    draft.rename(prefix / "chromium")


@contextmanager
def open_browser():
    """A headless Chromium that reaches 127.0.0.1 and files alone.

    While it is open, Playwright runs an event loop in this thread and `asyncio.run` fails. So keep it to a test, or to
    a fixture of a module that needs no other loop, and never to the session.
    """
    program = chromium_path()
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[LOOPBACK_ONLY]) as browser,
    ):
        yield browser


@contextmanager
def open_page(address, width=1280, *, browser=None, **options):
    """The loaded page at a URL or a `Path`. `options` are those of Playwright's `new_context`, as `color_scheme`."""
    if browser is None:
        with open_browser() as own, open_page(address, width, browser=own, **options) as page:
            yield page
        return
    with browser.new_context(viewport={"width": width, "height": 900}, **options) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.goto(address.resolve().as_uri() if isinstance(address, os.PathLike) else address)
        yield page


def accessibility_faults(page):
    """What axe-core finds, as `{rule: [the HTML of each element that breaks it]}`."""
    violations = Axe().run(page).response["violations"]
    return {rule["id"]: [node["html"] for node in rule["nodes"]] for rule in violations}
