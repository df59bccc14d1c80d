"""Start or resume a watch."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from netcensus.census.progress import totals
from netcensus.content.mime import PAGE_TYPES
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.launch.mode import Mode, SideCensus, check_same, source_census
from netcensus.model.entry import BARE, SURFACE, Entry
from netcensus.model.scope import Scope, host_name
from netcensus.model.urls import host_of, is_web, normalize
from netcensus.modes.watch import WatchFacts
from netcensus.modes.watch.planner import replan
from netcensus.rules.change.names import Revisit
from netcensus.storage.workspace import Census, Workspace

MODE: Final = Mode("watch", "watch", needs_source=False)


def prepare(
    workspace: Workspace,
    name: str | None,
    source: str | None,
    sites: Sequence[str],
    budget: int | None,
    policy: Revisit | None,
) -> Census:
    """The watch, with its frontier and its plan ready. What is not given stays as it was."""
    hosts = sorted(set(map(_host, sites)))
    _, origin, watch = target = _locate(workspace, name, source)
    check_same(watch, WatchFacts.given(sites=hosts or None), "other sites")
    if not watch:
        if not budget:
            raise UsageError("A new watch needs a budget of requests a day, such as --budget 10000.")
        if not hosts:
            origin = source_census(workspace, source)  # Without sites, it needs one.
        scope = (origin.config() if origin else workspace.config).in_scope
        if outside := [host for host in hosts if host not in scope]:
            raise UsageError(f"{outside[0]} is outside the scope {','.join(scope.domains)}. Choose a site within it.")
        watch = MODE.create(
            workspace, target, WatchFacts(sites=hosts, budget=budget, policy=policy or Revisit.FRESHNESS)
        )
    MODE.prepare(watch, partial(_pages, watch))
    facts = WatchFacts.of(watch.facts())
    wanted = WatchFacts(budget=budget or facts.budget, policy=policy or facts.policy)
    if not facts.plan or (wanted.budget, wanted.policy) != (facts.budget, facts.policy):
        watch.update(wanted)
        replan(watch)
    pages = totals(watch.store.counts())["pending"]
    say(f"Watching {pages:,} pages with {wanted.budget:,} requests a day, policy {wanted.policy}")
    return watch


def _locate(workspace: Workspace, name: str | None, census: str | None) -> SideCensus:
    """Without a name, the latest watch, or the latest of that census. The workspace's first is called `watch`."""
    name, census = MODE.names(workspace, name, census)
    if not name:
        latest = MODE.find(workspace, source=source_census(workspace, census) if census else None)
        name = latest.name if latest else None if MODE.find(workspace) else MODE.name
    return MODE.locate(workspace, name, census)


def existing(workspace: Workspace, name: str | None, census: str | None) -> Census:
    if watch := _locate(workspace, name, census).crawl:
        return watch
    named = f" named {name}" if name else f" of the census {census}" if census else ""
    raise UsageError(f"There is no watch{named} ({workspace.catalog.description}). Start one with `netcensus watch`.")


def _host(site: str) -> str:
    url = normalize(site.strip()) if "://" in site else None
    if host := host_name(host_of(url) if url and is_web(url) else site.strip().rstrip("/")):
        return host
    raise UsageError(f"{site!r} is no site. Give a name such as www.example.pt.")


def _pages(watch: Census) -> Iterator[list[Entry]]:
    """The pages that the census found, and the home page of each chosen site in which it found none."""
    facts = WatchFacts.of(watch.facts())
    unseen, chosen = set(facts.sites), Scope(facts.sites) if facts.sites else None
    if facts.source:
        where = {"outcome": ["ok"], "stratum": [SURFACE], "mime": sorted(PAGE_TYPES)}
        for rows in watch.workspace.census(facts.source).store.scan("resources", where):
            pages = [row for row in rows if not row["soft_404"] and (chosen is None or row["host"] in chosen)]
            for host in {row["host"] for row in pages}:
                unseen = {site for site in unseen if not f".{host}".endswith(f".{site}")}
            yield [Entry(row["url"], row["host"], row["depth"]) for row in pages]
    yield [Entry(f"https://{site}/", site, flags=BARE) for site in sorted(unseen)]
