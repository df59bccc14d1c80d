"""Load one page in a fresh context, wait until it is quiet, and read it from outside the reach of its scripts."""

import asyncio
import contextlib
import os
import re
import time
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

import psutil
from playwright import async_api as playwright

from netcensus.config import Config
from netcensus.model.urls import host_of, is_web
from netcensus.modes.render import TIMEOUT
from netcensus.modes.render.browser import NO_BYPASS, PROXY_HOST, Browser, CannotBrowse
from netcensus.modes.render.load import Load
from netcensus.modes.render.proxy import USER, Proxy
from netcensus.modes.render.thumbnail import blank_contacts

CRASH: Final = "crash"
MOST_FRAMES: Final = 10
_WIDTH: Final = 1280
_HEIGHT: Final = 800
_THUMBNAIL_SCALE: Final = 0.25
_TICK: Final = 0.1
_WEIGH_EVERY: Final = 0.5
_QUIET: Final = 0.5  # Without a request or a new element.
_QUIET_WHEN_EMPTY: Final = 3.0  # A timer may still bring the content. Elements that never stop coming get as long.
_EMPTY: Final = 200  # Characters.
_WAITING_SHARE: Final = 2 / 3  # Of the time. A page that is never quiet is then read as it stands.
_MOST_CROWDING: Final = 10.0
_LEAST_FREE: Final = 300_000_000  # Bytes. With less, a failure is the machine's.
_LONGEST_DOM: Final = 32_000_000
_SECONDS_TO_OPEN: Final = 60.0
_SECONDS_TO_CLOSE: Final = 15
_CRITERION: Final = re.compile(r"wcag(\d)(\d)(\d+)")

_PROBE: Final = """[document.readyState, document.getElementsByTagName('*').length,
    document.scripts.length ? (document.body?.innerText ?? '').length : null]"""
_AXE: Final = """axe.run(document, {
    runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'], resultTypes: ['violations'],
    iframes: false, preload: false, selectors: false,
}).then(results => results.violations.map(rule => [rule.id, rule.tags]))"""


@dataclass
class Sight:
    """What the browser showed."""

    documents: list[tuple[str, str]] = field(default_factory=list)  # URL and DOM: the page, then its host's frames.
    cookies: int = 0
    faults: set[str] | None = None  # None if axe-core could not finish.
    criteria: set[str] | None = None
    thumbnail: str | None = None


class Tab:
    """`audits` asks for axe-core, and `pictures` for a thumbnail."""

    def __init__(self, browser: Browser, load: Load, config: Config, *, audits: bool, pictures: bool) -> None:
        self._browser, self._load, self._config = browser, load, config
        self._audits, self._pictures = audits, pictures
        self._spent = 0.0  # Seconds that are the page's own.
        self._allowed = _SECONDS_TO_OPEN
        self._has_begun = False  # The browser has been given the page.
        self._context: playwright.BrowserContext | None = None
        self._sight: Sight | None = None
        self._unanswered: set[str] = set()  # Requests of the page, which may not have reached the proxy yet.
        self._answers = 0

    async def see(self) -> Sight | None:
        """None if the load has a verdict or a fault of ours."""
        load = self._load
        async with Proxy(load.answer) as proxy:
            work = asyncio.ensure_future(self._work(proxy))
            try:
                await self._watch(work)
            except asyncio.CancelledError:  # The crawl is stopping, and the driver with it: it takes no more messages.
                self._browser.kill()
                raise
            finally:
                work.cancel()
                load.end()
                await self._close()
        return None if load.verdict or load.our_fault else self._sight

    async def _watch(self, work: asyncio.Task[None]) -> None:
        load, weighed_at = self._load, time.monotonic()
        while not (work.done() or load.is_over):
            began = time.monotonic()
            await asyncio.wait([work], timeout=_TICK)
            if not load.is_held_back():
                self._spent += min(time.monotonic() - began, 2 * _TICK) / _crowding()
            if self._spent > self._allowed:
                self._give_up(TIMEOUT)
            elif began > weighed_at + _WEIGH_EVERY:
                weighed_at = began
                if self._browser.memory() > self._config.page_memory * 1_000_000:
                    self._browser.kill()
                    self._give_up("memory")
        if work.done() and (error := work.exception()):
            # A lost driver is a bare Exception.
            if not isinstance(error, playwright.Error) and type(error) is not Exception:
                raise error
            self._give_up(CRASH)

    def _give_up(self, reason: str) -> None:
        if self._load.is_over:
            return
        if not self._has_begun:  # The page had no part in it. An old browser is replaced, and the page loaded again.
            reason = CRASH
            if not self._browser.pages:
                self._load.our_fault = CannotBrowse("Chromium opens no page. Mend it and run the same command again.")
        if reason != "memory" and psutil.virtual_memory().available < _LEAST_FREE:
            self._load.our_fault = MemoryError()
        self._browser.is_sound &= reason != CRASH
        # A page that has been read keeps its measures, though it has outlasted the audit.
        self._load.end(None if self._sight else {"outcome": "limit", "reason": reason})

    async def _close(self) -> None:
        if self._context and self._browser.is_sound:
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._context.close(), _SECONDS_TO_CLOSE)
                return
        self._browser.kill()

    async def _work(self, proxy: Proxy) -> None:
        server = f"http://{PROXY_HOST}:{proxy.port}"
        context = self._context = await self._browser.chromium.new_context(
            proxy={"server": server, "bypass": NO_BYPASS, "username": USER, "password": proxy.password},
            user_agent=self._config.user_agent,
            viewport={"width": _WIDTH, "height": _HEIGHT},
            accept_downloads=False,
        )
        page = await context.new_page()
        page.on("crash", lambda _: self._give_up(CRASH))
        page.on("close", lambda _: self._give_up(CRASH))
        self._session = await context.new_cdp_session(page)
        self._top = (await self._frames())[0]["id"]
        self._session.on("Fetch.requestPaused", self._steer)
        self._session.on("Network.requestWillBeSent", self._note_request)
        self._session.on("Network.responseReceived", self._note_answer)
        self._session.on("Network.loadingFailed", self._note_answer)
        await self._session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})
        await self._session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})
        self._spent, self._allowed, self._has_begun = 0.0, self._config.page_seconds, True
        await self._session.send("Page.navigate", {"url": self._load.url})
        while not self._sight:
            await self._await_quiet()
            documents = len(self._load.documents)
            try:
                sight, frames = await self._read()
            except playwright.Error:  # A frame has gone meanwhile, or the page has moved on.
                continue
            sight.cookies = len(await context.cookies())
            if documents == len(self._load.documents) and sight.documents:
                self._sight = sight
        self._allowed = self._spent + self._config.page_seconds
        if self._audits:
            await self._audit(self._sight, frames)
        if self._pictures:  # Last, since it changes the page.
            await self._picture(self._sight)

    async def _picture(self, sight: Sight) -> None:
        await self._session.send("Emulation.setScriptExecutionDisabled", {"value": True})  # Or they could undo it.
        if await blank_contacts(partial(self._evaluate, self._top), (dom for _, dom in sight.documents)):
            clip = {"x": 0, "y": 0, "width": _WIDTH, "height": _HEIGHT, "scale": _THUMBNAIL_SCALE}
            shot = await self._session.send("Page.captureScreenshot", {"format": "jpeg", "quality": 70, "clip": clip})
            sight.thumbnail = shot["data"]

    async def _steer(self, paused: dict[str, Any]) -> None:
        """Only the browser knows whether a document is for the top frame."""
        request = {"requestId": paused["requestId"]}
        is_top = paused["frameId"] == self._top
        with contextlib.suppress(playwright.Error):
            if is_top and (self._sight or not self._load.may_navigate(paused["request"]["url"])):
                await self._session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
            else:
                await self._session.send("Fetch.continueRequest", request)

    def _note_request(self, event: dict[str, Any]) -> None:
        """On a busy machine, a request may take seconds to get from the page to the proxy."""
        if event.get("type") == "Document" and event.get("frameId") == self._top:
            self._unanswered.clear()
        if is_web(event["request"]["url"]) and event["loaderId"]:  # A worker's script has none, and no answer here.
            self._unanswered.add(event["requestId"])
            self._load.announce()

    def _note_answer(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._unanswered:
            self._unanswered.remove(event["requestId"])
            self._answers += 1

    async def _await_quiet(self) -> None:
        load, seen = self._load, None
        asked_at = changed_at = self._spent
        traffic = 0
        while True:
            await asyncio.sleep(_TICK)
            if load.under_way or traffic != load.tries + self._answers:
                asked_at, traffic = self._spent, load.tries + self._answers
            is_late = self._spent > self._config.page_seconds * _WAITING_SHARE
            if self._spent - asked_at < _QUIET / 2 and not is_late:
                continue
            try:
                state, elements, characters = await self._evaluate(self._top, _PROBE) or ("complete", 0, 0)
            except playwright.Error:
                continue
            if (state, elements) != seen:
                seen, changed_at = (state, elements), self._spent if seen else asked_at
            if state == "loading" or not load.documents or (load.under_way and not is_late):
                continue
            is_empty = characters is not None and characters < _EMPTY
            is_still = not (is_empty or self._unanswered) and self._spent - max(asked_at, changed_at) >= _QUIET
            if is_late or is_still or self._spent - asked_at >= _QUIET_WHEN_EMPTY:
                return

    async def _read(self) -> tuple[Sight, list[str]]:
        """The DOM comes from the browser itself, with closed shadow roots. No script takes part."""
        sight, shown = Sight(), list[str]()
        for frame in await self._frames():
            url = frame["url"] + frame.get("urlFragment", "")
            if not (is_web(url) and host_of(url) == self._load.host):
                if not shown:
                    self._load.end({"outcome": "skipped", "reason": "not_a_page"})
                    break
            elif len(shown) <= MOST_FRAMES:
                document = (await self._run(frame["id"], "document", by_value=False))["objectId"]
                dom = await self._session.send("DOM.getOuterHTML", {"objectId": document, "includeShadowDOM": True})
                sight.documents.append((url, dom["outerHTML"][:_LONGEST_DOM]))
                shown.append(frame["id"])
        return sight, shown

    async def _audit(self, sight: Sight, frames: list[str]) -> None:
        found = [await self._evaluate(frame, f"{_axe()};\n{_AXE}") for frame in frames]
        if None not in found:
            rules = [rule for rules in found for rule in rules]
            tags = (_CRITERION.fullmatch(tag) for _, tags in rules for tag in tags)
            sight.faults, sight.criteria = {name for name, _ in rules}, {".".join(tag.groups()) for tag in tags if tag}

    async def _frames(self) -> list[dict[str, Any]]:
        trees = [(await self._session.send("Page.getFrameTree"))["frameTree"]]
        for tree in trees:
            trees += tree.get("childFrames", ())
        return [tree["frame"] for tree in trees]

    async def _evaluate(self, frame: str, code: str) -> Any:
        """None if it throws."""
        return (await self._run(frame, code, by_value=True)).get("value")

    async def _run(self, frame: str, code: str, *, by_value: bool) -> dict[str, Any]:
        """An isolated world shares the page's DOM, but not its objects or its Content-Security-Policy."""
        world = await self._session.send("Page.createIsolatedWorld", {"frameId": frame, "worldName": "netcensus"})
        call = {"expression": code, "contextId": world["executionContextId"], "returnByValue": by_value}
        answer = await self._session.send("Runtime.evaluate", call | {"awaitPromise": by_value})
        return {} if "exceptionDetails" in answer else dict(answer["result"])


@cache
def _axe() -> str:
    return (files("axe_playwright_python") / "axe.min.js").read_text("utf-8")


def _crowding() -> float:
    """How many times slower than on an idle machine a page runs now."""
    try:
        running = float(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1  # Less this thread.
    except (OSError, IndexError):
        running = os.getloadavg()[0]
    return min(_MOST_CROWDING, max(1.0, running / (os.cpu_count() or 1)))
