"""The base of every further kind of crawl, or *mode*.

A mode keeps what it gathers in a *side census*, which has its own store and queues, shares leases, rests and opt-outs
with every census, and is never taken for the latest one. The census that it goes with, its *source*, is only read.

A mode supplies its options as a subclass of `Facts`, its first entries, its policies in a `SideSpider`, and its
results. Its command gives `Mode.run` a function that calls `locate`, `create` and `prepare`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Final, NamedTuple

from netcensus import __version__
from netcensus.census import agreement, background, lifecycle
from netcensus.census.progress import Progress
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.launch import preparing, process
from netcensus.model.entry import SURFACE, Entry
from netcensus.model.facts import Facts
from netcensus.storage.sole_frontier import SoleFrontier, drop_if_stale
from netcensus.storage.store.base import Batch
from netcensus.storage.workspace import LONGEST_NAME, Census, Workspace

_SAY_EVERY: Final = 100_000


class SideCensus(NamedTuple):
    """Which side census a command is about."""

    name: str
    source: Census | None
    crawl: Census | None  # None until it has begun.


class Ending(NamedTuple):
    name: str  # Of the side census.
    status: int


@dataclass(frozen=True)
class Mode:
    name: str  # Of its spider and its command, and the start of its side censuses' names.
    kind: str  # As a side census stores it, and as messages call it.
    stratum: str = SURFACE  # With one of its own, its rows are reported beside the source's.
    needs_source: bool = True
    resumed_by: str = "netcensus {mode} --name {name}"

    def find(self, workspace: Workspace, name: str | None = None, source: Census | None = None) -> Census | None:
        """The side census of that name. Without a name, the latest, or the latest that goes with `source`."""
        if name is None:
            own = [facts for facts in workspace.censuses() if facts.kind == self.kind]
            names = [facts.name for facts in own if source is None or facts.source == source.name]
            return workspace.find(names[-1]) if names else None
        crawl = workspace.find(name)
        if crawl and crawl.facts().kind != self.kind:
            raise UsageError(f"{name} is a census, and no {self.kind}. Give another name.")
        return crawl

    def names(self, workspace: Workspace, name: str | None, census: str | None) -> tuple[str | None, str | None]:
        """--name and --census. The latter may also name the side census itself, as it does for `status`."""
        given = workspace.find(census) if census and name in (None, census) else None
        return (census, None) if given and given.facts().kind == self.kind else (name, census)

    def locate(self, workspace: Workspace, name: str | None, census: str | None) -> SideCensus:
        """From the options --name and --census. By default, the one named after the latest census."""
        name, census = self.names(workspace, name, census)
        crawl, source = self.find(workspace, name) if name else None, None
        if census or (not crawl and (self.needs_source or workspace.main_censuses())):
            source = source_census(workspace, census)
        name = name or (f"{self.name}-{source.name}"[:LONGEST_NAME] if source else self.name)
        if not (crawl := crawl or self.find(workspace, name)):
            return SideCensus(name, source, None)
        began_with = crawl.facts().source
        if source and source.name != began_with:
            raise UsageError(
                f"{name} did not begin with the census {source.name}. Leave --census out, or give a new --name."
            )
        return SideCensus(name, workspace.census(began_with) if self.needs_source else crawl.source(), crawl)

    def create(self, workspace: Workspace, target: SideCensus, options: Facts) -> Census:
        """It begins with the settings of its source. If it has begun already, it stays as it is."""
        if target.crawl:
            return target.crawl
        source = target.source
        config = source.config() if source else workspace.config
        if not config.contact:
            raise UsageError(f"A {self.kind} needs {preparing.NO_CONTACT}.")
        workspace.make_writable()
        first = Facts(kind=self.kind, settings=config.remembered(), version=__version__)
        if self.stratum != SURFACE:
            first = first.merged(Facts(stratum=self.stratum))
        if source:
            first = first.merged(Facts(source=source.name, options=source.facts().options))
        # With the options' defaults, which a later release may change.
        first = first.merged(Facts.of(options.model_dump(mode="json", exclude=set(Facts.model_fields))))
        return self.find(workspace, target.name) or workspace.create(target.name, first.stored())

    def prepare(self, crawl: Census, first_entries: Callable[[], Iterable[list[Entry]]] = list) -> None:
        """Check and remember the settings, and make the frontier ready. The entries are read until once in full."""
        facts, config = crawl.facts(), crawl.config()
        if facts.is_finished:
            raise UsageError(f"The {self.kind} {crawl.name} has ended. Start another under a new name.")
        SoleFrontier(crawl.workspace).check()
        preparing.adopt_settings(crawl, config)
        crawl.update(Facts(command=self.resumed_by.format(mode=self.name, name=crawl.name, source=facts.source)))
        drop_if_stale(crawl)
        title = self.kind.capitalize() if self.stratum == SURFACE else "Crawl"
        say(f"{title} {crawl.name}, scope {config.scope}, {crawl.workspace.description}")
        agreement.reconcile(crawl)
        lifecycle.refill(crawl)
        if facts.loaded is not None:
            return
        loaded = 0
        for batch in first_entries():
            crawl.frontier.add(crawl.store.write(Batch(discovered=batch)), again=True)
            if (loaded + len(batch)) // _SAY_EVERY > loaded // _SAY_EVERY:
                say(f"Loaded {loaded + len(batch):,} URLs")
            loaded += len(batch)
        crawl.update(Facts(loaded=loaded))

    def run(
        self,
        workspace: Workspace,
        prepared: Callable[[], Census],
        workers: int,
        task: Callable[[Census], background.BackgroundTask] | None = None,
    ) -> Ending:
        """Run workers on the side census that `prepared` gives, unless it is finished. The workspace is closed."""
        with workspace:
            settings = process.project_settings()
            process.check_scrapy_settings(settings, workspace)
            crawl = prepared()
            if crawl.facts().is_finished:
                return Ending(crawl.name, 0)
        alongside = background.running(task, workspace, crawl.name) if task else Progress(workspace, crawl.name)
        return Ending(crawl.name, process.run(workspace, crawl.name, settings, self.name, workers, alongside))


def source_census(workspace: Workspace, name: str | None) -> Census:
    source = workspace.census(name)
    if kind := source.facts().kind:
        raise UsageError(f"{source.name} is a side census ({kind}). Name a plain census with --census.")
    return source


def check_same(crawl: Census | None, given: Facts, what: str) -> None:
    """`given` has the options that make a side census the one that it is, and `what` names them."""
    kept = crawl.facts().stored() if crawl else {}
    if crawl and any(kept.get(key) != value for key, value in given.stored().items() if value is not None):
        raise UsageError(f"{crawl.name} began with {what}. Leave those options out to resume it, or give a new --name.")


def refuse_closed(crawl: Census | None) -> None:
    if crawl and crawl.facts().is_closed:
        raise UsageError(f"{crawl.name} was closed. Start another with --name.")
