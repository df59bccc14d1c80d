"""Run a crawl to its end: one worker in this process, or several in processes of their own."""

import asyncio
import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Final

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings, default_settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from netcensus import budget
from netcensus.budget.feed import BudgetFeed
from netcensus.budget.scheduler import BudgetScheduler
from netcensus.census import background
from netcensus.census.progress import Progress, summary_line
from netcensus.crawl import silence
from netcensus.crawl.feed import Feed
from netcensus.crawl.policy import Policy
from netcensus.crawl.shortcuts import Signals
from netcensus.crawl.sockets import share_sockets
from netcensus.crawl.spider import FrontierSpider
from netcensus.crawl.sync_loop import SyncLoop
from netcensus.crawl.worker import FAILED, FINISHED, Worker
from netcensus.errors import StorageError, UsageError
from netcensus.fetch.authorities import check_authorities
from netcensus.files.terminal import say
from netcensus.launch import budgeting, preparing, redis_settings, sampling
from netcensus.model.facts import Facts
from netcensus.shortage import named_shortage
from netcensus.storage.workspace import Census, Workspace

INTERRUPTED: Final = "interrupted"
_EXIT_CODES: Final = {FINISHED: 0, INTERRUPTED: 130}
_STOP_SIGNALS: Final = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SAME_KEYPRESS: Final = 1.0  # A terminal and a parent process both pass on one Ctrl-C.
_SECONDS_TO_STOP: Final = 6  # Where a server may keep a stopping worker waiting.

Alongside = contextlib.AbstractContextManager[object]


def project_settings() -> Settings:
    settings = Settings()
    settings.setmodule("netcensus.settings", priority="project")
    return settings


def crawl(
    workspace: Workspace,
    name: str | None,
    seeds: Path | None,
    settings: Settings,
    spider: str,
    workers: int = 1,
    since: str | None = None,
    sample: sampling.SampleOptions | None = None,
    *,
    then: Callable[[Census], None],
) -> int:
    """Return the exit status, which is 0 only for a finished census. `then` is called with that one."""
    with workspace:
        check_scrapy_settings(settings, workspace)
        if not (census := preparing.prepare(workspace, name, seeds, say, since, sample)):
            then(workspace.census(name))
            return 0
        name, has_budget = census.name, census.facts().url_budget is not None

    @contextlib.contextmanager
    def alongside() -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            stack.enter_context(Progress(workspace, name))
            if has_budget:
                stack.enter_context(background.running(BudgetScheduler, workspace, name))
            yield

    try:
        status = run(workspace, name, settings, spider, workers, alongside())
    except silence.NothingAnswers:
        with workspace.again() as fresh:
            silence.take_back(fresh.census(name))
        raise
    with contextlib.suppress(StorageError, UsageError), workspace.again() as fresh:
        census = fresh.census(name)
        facts = census.facts()
        if facts.is_closed:
            say(f"The census {name} was closed while it was being crawled.")
        else:
            advice = " Run the same command to resume." if status else ""
            say(f"{'Stopped' if status else 'Finished'}: {summary_line(census.store.counts())}.{advice}")
            if not status and facts.budget_reached:
                say(budgeting.advice(facts))
        if not status:
            then(census)
    return status


def run(workspace: Workspace, name: str, settings: Settings, spider: str, workers: int, progress: Alongside) -> int:
    """Run the workers of a census that is prepared. `workspace` is closed, and `progress` is entered meanwhile."""

    def work() -> int:
        return _work(workspace.again(), name, settings, spider)

    handlers = {number: signal.getsignal(number) for number in _STOP_SIGNALS}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background task stops the command with it.
    if workers > 1:
        status = _supervise(work, workers, progress, shared=workspace.is_shared)
    else:
        with progress:
            status = work()
    if not status:  # What the command does next can be interrupted too.
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return status


def check_scrapy_settings(settings: Settings, workspace: Workspace) -> None:
    """Scrapy would show a mistake in these as a traceback, and only once the census had been made."""
    trial = settings.copy()
    trial.setdict(workspace.standing | workspace.given, priority="cmdline")
    level = str(trial["LOG_LEVEL"])
    if level not in ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"):
        raise UsageError(f"LOG_LEVEL cannot be {level!r}: choose DEBUG, INFO, WARNING, ERROR or CRITICAL.")
    for name in workspace.standing | workspace.given:
        default = getattr(default_settings, name, None)
        try:
            if isinstance(default, int | float):
                (trial.getbool if isinstance(default, bool) else trial.getfloat)(name)
        except (ValueError, TypeError):
            raise UsageError(f"{name} cannot be {trial[name]!r}: give a value such as {default}.") from None
    redis_settings.check(trial, workspace)
    check_authorities()
    if log := trial["LOG_FILE"]:
        workspace.make_writable()  # The log may be meant for a workspace that is new.
        try:
            Path(str(log)).open("a").close()
        except OSError as error:
            raise UsageError(f"LOG_FILE cannot be {log!r}: {error.strerror}. Choose another place.") from None
    for name in ("CRAWL_POLICIES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS"):
        try:
            for component in build_component_list(trial.getdict(name)):
                load_object(component)
        except (ValueError, TypeError, ImportError, NameError) as error:
            raise UsageError(f'{name} cannot be loaded: {error}. Write it as {{"module.Class": 500}}.') from None


def _work(workspace: Workspace, name: str, settings: Settings, spider: str) -> int:
    with workspace:
        census = workspace.census(name)
        config = census.config()
        settings = settings.copy()
        settings.setdict(workspace.standing | workspace.given, priority="cmdline")
        if (requests := share_sockets(config.concurrency).requests) < config.concurrency:
            say(f"The limit on open files allows only {requests} requests at once. For more, raise ulimit -n.")
        settings.setdict({"CONCURRENT_REQUESTS": requests, "DOWNLOAD_TIMEOUT": config.timeout}, "cmdline")
        settings.setdict({"MONGO_URL": None, "REDIS_URL": None}, "cmdline")  # Scrapy may log its settings.
        redis_settings.adapt(settings, workspace)
        process = AsyncCrawlerProcess(settings)
        for client in ("pymongo", "redis"):  # They would log every command with all its rows.
            logging.getLogger(client).setLevel(logging.WARNING)
        # Scrapy filters only in its handler, after making two debugging records for each response.
        logging.getLogger("scrapy").setLevel(settings["LOG_LEVEL"])
        spider_class = process.spider_loader.load(spider)
        assert issubclass(spider_class, FrontierSpider)
        census = spider_class.view_of(census)
        worker = Worker(census, config, _policies(settings, spider_class, census.facts()))
        _stop_on_signals(worker)
        crawler = process.create_crawler(spider_class)
        crawler.signals = Signals(crawler)
        process.crawl(crawler, worker=worker, sync_loop=SyncLoop(worker, _feeds(census)))
        _stop_on_logged_shortage(worker)
        _tune_process()
        process.start(install_signal_handlers=False)
    if worker.failure:
        raise worker.failure
    return _EXIT_CODES.get(worker.stop_reason or "", 1)


def _policies(settings: Settings, spider: type[FrontierSpider], facts: Facts) -> list[type[Policy]]:
    base = settings["CRAWL_POLICIES_BASE"]
    base.update(spider.policy_changes())
    if facts.sample:
        base.update(sampling.POLICY)
    if facts.url_budget:
        base.update(budget.POLICY)
    return [load_object(policy) for policy in build_component_list(settings.getwithbase("CRAWL_POLICIES"))]


def _feeds(census: Census) -> list[Feed]:
    feeds: list[Feed] = []
    if census.workspace.config.redis_url:
        from netcensus.launch.start_urls import StartUrls

        feeds.append(StartUrls(census))
    if census.facts().url_budget:
        feeds.append(BudgetFeed(census))
    return feeds


def _stop_on_logged_shortage(worker: Worker) -> None:
    """Scrapy and the event loop log what a callback raises and go on, which would leave its URL half handled."""

    def is_other_news(record: logging.LogRecord) -> bool:
        if shortage := named_shortage(record.exc_info[1] if record.exc_info else None):
            worker.stop(FAILED, shortage)
        return not shortage

    for name in ("asyncio", "scrapy.core.engine", "scrapy.core.scraper"):
        logging.getLogger(name).addFilter(is_other_news)


def _tune_process() -> None:
    # The back-end client's thread needs the interpreter for a moment after each statement.
    sys.setswitchinterval(0.001)
    # What has been imported lives for ever, and a request leaves few cycles.
    gc.freeze()
    gc.set_threshold(20_000, 10, 20)


def _on_stop_signals(handler: Callable[[int, FrameType | None], None]) -> None:
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, handler)


def _stop_on_signals(worker: Worker) -> None:
    loop, first = asyncio.get_event_loop(), []

    def stop(*_: object) -> None:
        first.append(time.monotonic())
        if first[-1] - first[0] > _SAME_KEYPRESS:
            os._exit(_EXIT_CODES[INTERRUPTED])  # As safe as kill -9: a little is repeated, and nothing lost.
        if worker.census.workspace.is_shared:
            _exit_within(_SECONDS_TO_STOP)
        if not loop.is_closed():
            loop.call_soon_threadsafe(worker.stop, INTERRUPTED)

    _on_stop_signals(stop)


def _exit_within(seconds: int) -> None:
    """A call to a stalled server cannot be interrupted, and Python would wait for its thread before it exits."""

    def leave(*_: object) -> None:
        with contextlib.suppress(OSError):
            os.write(2, b"Stopped without waiting for MongoDB or Redis. Nothing is lost: the same command resumes.\n")
        os._exit(_EXIT_CODES[INTERRUPTED])

    signal.signal(signal.SIGALRM, leave)
    signal.alarm(signal.alarm(0) or seconds)


def _supervise(work: Callable[[], int], workers: int, progress: Alongside, *, shared: bool) -> int:
    """Fork the workers, which so share what is imported. No connection is open meanwhile."""
    forking = multiprocessing.get_context("fork")
    failures: multiprocessing.SimpleQueue[Exception] = forking.SimpleQueue()

    def child() -> None:
        threading.Thread(target=_stop_without_parent, args=(os.getppid(),), daemon=True).start()
        try:
            sys.exit(work())
        except (StorageError, UsageError, OSError, MemoryError) as error:
            failures.put(error)
            sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(_EXIT_CODES[INTERRUPTED])

    children = [forking.Process(target=child) for _ in range(workers)]
    for process in children:
        process.start()

    def pass_on(*_: object) -> None:
        for process in children:
            process.terminate()
        if shared:
            _exit_within(_SECONDS_TO_STOP + 1)

    _on_stop_signals(pass_on)
    with progress:
        for process in children:
            process.join()
    statuses = {process.exitcode for process in children}
    if 0 in statuses:
        return 0  # It found the census finished, so the others' hosts were taken over.
    if not failures.empty():
        raise failures.get()
    return _EXIT_CODES[INTERRUPTED] if _EXIT_CODES[INTERRUPTED] in statuses else 1


def _stop_without_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
