"""Chromium, shut in. Each browser loads one page at a time, so its memory, a hang and a crash are that page's."""

import asyncio
import contextlib
import os
import tempfile
from collections.abc import AsyncIterator
from typing import Final

import psutil
from playwright import async_api as playwright

from netcensus.errors import StorageError

# The browser can resolve this name and nothing else, not even an IP address.
PROXY_HOST: Final = "proxy.netcensus.invalid"
NO_BYPASS: Final = "<-loopback>"  # By default, loopback addresses go past a proxy.

# This list replaces Playwright's own.
_FEATURES_OFF: Final = (
    # They make or change requests unasked.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,Translate,"
    "AimEnabled,PreconnectToSearch,LensOverlay,AutofillServerCommunication,WebRtcHideLocalIpsWithMdns,"
    # Playwright depends on their absence.
    "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,"
    "DestroyProfileOnBrowserClose,PaintHolding,"
    # They would start processes for every page, to draw a toolbar or to stand by.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,"
    "SpareRendererForSitePerProcess"
)
_FLAGS: Final = (
    f"--disable-features={_FEATURES_OFF}",
    f"--host-resolver-rules=MAP {PROXY_HOST} 127.0.0.1, MAP * ~NOTFOUND",
    "--ignore-certificate-errors",  # It meets no certificate but the proxy's.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-domain-reliability",
    "--no-pings",
    "--deny-permission-prompts",
    "--autoplay-policy=user-gesture-required",
    "--disable-gpu",
)
_PASSED_ON: Final = ("PATH", "LANG", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE")
_PAGES_IN_A_LIFE: Final = 200  # What a browser leaks goes with it.
_SECONDS_TO_START: Final = 180
_SECONDS_TO_CLOSE: Final = 10


class CannotBrowse(StorageError):
    """The browser does not start. Like any fault of ours, it stops the crawl and costs no row."""


class Browser:
    def __init__(self, chromium: playwright.Browser, process: psutil.Process) -> None:
        self.chromium, self.process = chromium, process
        self.pages = 0
        self.is_sound = True

    def memory(self) -> int:
        """Bytes that its processes do not share."""
        total = 0
        for process in self._processes():
            with contextlib.suppress(psutil.Error):
                info = process.memory_info()
                total += info.rss - getattr(info, "shared", 0)
        return total

    def kill(self) -> None:
        self.is_sound = False
        for process in self._processes():
            with contextlib.suppress(psutil.Error):
                process.kill()

    def _processes(self) -> list[psutil.Process]:
        try:
            return [self.process, *self.process.children(recursive=True)]
        except psutil.Error:
            return []


class Browsers:
    """At most `most`, each started when it is first needed."""

    def __init__(self, path: str, most: int) -> None:
        self._path = path
        self._places = asyncio.Semaphore(most)
        self._starting = asyncio.Lock()
        self._idle: list[Browser] = []
        self._driver: playwright.Playwright | None = None
        self._home = tempfile.TemporaryDirectory(prefix="netcensus-", ignore_cleanup_errors=True)

    @contextlib.asynccontextmanager
    async def one(self) -> AsyncIterator[Browser]:
        async with self._places:
            self._idle = [browser for browser in self._idle if browser.chromium.is_connected()]
            browser = self._idle.pop() if self._idle else await self._start()
            try:
                yield browser
            finally:
                browser.pages += 1
                if browser.is_sound and browser.pages < _PAGES_IN_A_LIFE:
                    self._idle.append(browser)
                else:
                    browser.kill()

    async def close(self) -> None:
        """The driver takes its browsers and their profiles with it, as it does if this process is killed."""
        with self._home, contextlib.suppress(Exception):
            if self._driver:
                await asyncio.wait_for(self._driver.stop(), _SECONDS_TO_CLOSE)

    async def _start(self) -> Browser:
        passed_on = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        try:
            async with self._starting, asyncio.timeout(_SECONDS_TO_START):
                self._driver = self._driver or await playwright.async_playwright().start()
                chromium = await self._driver.chromium.launch(
                    executable_path=self._path,
                    args=_FLAGS,
                    env={**passed_on, "HOME": self._home.name, "TMPDIR": self._home.name},
                    chromium_sandbox=os.geteuid() != 0,  # Chromium refuses it to root.
                    # What the browser does outside a page goes to a name that it cannot resolve.
                    proxy={"server": "http://nowhere.invalid:1", "bypass": NO_BYPASS},
                    handle_sigint=False,
                    handle_sigterm=False,
                    handle_sighup=False,
                    timeout=0,
                )
                session = await chromium.new_browser_cdp_session()
                processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
                return Browser(chromium, psutil.Process(next(p["id"] for p in processes if p["type"] == "browser")))
        except Exception as error:
            cause = str(error).partition("\n")[0].rstrip(".") or "it does not answer"
            if "sandbox" in str(error).lower().replace("--no-sandbox", ""):
                cause = "its sandbox does not work here. Install chromium-sandbox, or allow user namespaces"
            raise CannotBrowse(
                f"Chromium ({self._path}) does not start: {cause}. Mend that and run the same command: nothing is lost."
            ) from None
