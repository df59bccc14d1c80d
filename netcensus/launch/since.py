"""Start a census from an earlier one: its settings, and the URLs that it found. See docs/guide/repeat.md.

So that dead URLs do not pile up, some come back only if a page still refers to them: traps, skipped URLs, those that
only `nofollow` pages led to, and those that were gone or forbidden in both of the last two censuses. An inherited URL
keeps its earlier depth.
"""

import time
from typing import Final

from netcensus.config import NOTES, Config, read_config
from netcensus.errors import UsageError
from netcensus.files.terminal import Say
from netcensus.launch import sampling
from netcensus.model.entry import AFTER_COOKIE, BARE, DOUBTS, MEDIA, SURFACE, Entry
from netcensus.model.facts import Facts
from netcensus.storage.store.base import NOFOLLOW, Batch
from netcensus.storage.workspace import Census, Workspace
from netcensus.tables import Row

_SAY_EVERY: Final = 5.0
_FORBIDDEN: Final = frozenset({"robots_excluded", "opted_out", "refused_address"})
_GONE: Final = frozenset({404, 410})


def earlier_of(census: Census) -> Census | None:
    facts = census.facts()
    if facts.since is None:
        return None
    earlier = census.workspace.find(facts.since)
    if earlier is None or facts.since_id not in (None, earlier.id):
        raise UsageError(
            f"The census {census.name} builds on {facts.since}, which is no longer here. "
            "Bring that one back, or start another with --census NAME."
        )
    return earlier


def choose(workspace: Workspace, name: str, facts: Facts) -> Census | None:
    """The census that `--since` names. None if `facts` are those of a census that has begun from it already."""
    if facts.since == name:
        return None
    earlier = workspace.census(name)
    earlier.facts().refuse_sample("--since")
    if not earlier.facts().is_finished:
        raise UsageError(f"The census {name} is not finished. Resume it, or end it with `netcensus close`.")
    if facts.name:
        raise UsageError(f"The census {facts.name} did not begin --since {name}. Give a new name with --census.")
    return earlier


def config_after(earlier: Census) -> Config:
    """What is not set anew stays as it was, so that the two can be compared."""
    kept = earlier.facts().settings | dict.fromkeys(NOTES)
    return read_config(kept | earlier.workspace.standing | earlier.workspace.given)


def first_facts(earlier: Census, *, has_seeds: bool) -> Facts:
    facts = earlier.facts()
    inheriting = {"by": earlier.workspace.place, "at": time.time(), "seeds": not has_seeds, "read": 0, "after": None}
    first = Facts(
        since=earlier.name,
        since_id=earlier.id,
        inheriting=inheriting,
        allowed_traps=facts.allowed_traps,
        denied=facts.denied,
        caps=facts.caps,
    )
    return first if has_seeds else first.merged(Facts(seeds=facts.seeds, seed_funnel=facts.seed_funnel))


def inherit(census: Census, config: Config, say: Say) -> None:
    """Queue what the earlier census found, from where the last try stopped. The given seeds are loaded first."""
    earlier, workspace = earlier_of(census), census.workspace
    if earlier is None or not (state := census.facts().inheriting):
        return
    if workspace.is_shared and state["by"] != workspace.place and time.time() - state["at"] < config.lease:
        say(f"The URLs of {earlier.name} are being loaded in {state['by']!r}")
        return
    if state.get("shared") != workspace.is_shared:  # A position means nothing to another kind of store.
        state |= {"shared": workspace.is_shared, "after": None, "read": 0}
    older = earlier.facts().since
    before_that = workspace.find(older) if older else None
    total = sum(earlier.store.counts().get(SURFACE, {}).values())
    say_at, is_crawled = time.monotonic() + _SAY_EVERY, sampling.host_filter(census.store)
    for after, dumped in earlier.store.dump("resources", state["after"]):
        rows = [row for row in dumped if row["stratum"] == SURFACE]
        wanted = [row for row in rows if row["host"] in config.in_scope and is_crawled(row["host"])]
        found = _worth_a_visit(wanted, before_that)
        seeds = [row for row in found if not row["depth"]]
        if state["seeds"]:
            batch = Batch(hosts=_origins(earlier, seeds))
            still_seeds = {row["url"] for row in seeds}
        else:
            batch, still_seeds = Batch(), _plain_forms_of_bare_seeds(census, seeds)
        batch.discovered = [_entry(row, is_seed=row["url"] in still_seeds) for row in found]
        census.frontier.add(census.store.write(batch), again=True)
        state |= {"by": workspace.place, "at": time.time(), "after": after, "read": state["read"] + len(rows)}
        census.update(Facts(inheriting=state))
        if time.monotonic() >= say_at:
            say(f"Read {state['read']:,} of the {total:,} URLs of {earlier.name}")
            say_at = time.monotonic() + _SAY_EVERY
    census.update(Facts(inheriting=None))
    say(f"Read the {total:,} URLs of {earlier.name}. Requests are conditional where they can be.")


def _worth_a_visit(rows: list[Row], before_that: Census | None) -> list[Row]:
    """The others come back only if a page still refers to them, or dead URLs would pile up from census to census."""
    rows = [row for row in rows if not row["depth"] or not _needs_a_link(row)]
    lost = [Entry(row["url"], row["host"]) for row in rows if row["depth"] and _is_lost(row)]
    older = before_that.store.rows(lost) if before_that and lost else []
    lost_twice = {row["url"] for row in older if row and _is_lost(row)}
    return [row for row in rows if row["url"] not in lost_twice]


def _needs_a_link(row: Row) -> bool:
    return row["outcome"] in ("trap", "skipped") or row.get("reason") == NOFOLLOW or bool(row.get("view_kind"))


def _is_lost(row: Row) -> bool:
    return row["outcome"] in _FORBIDDEN or row.get("status") in _GONE or row.get("dns_status") == "nxdomain"


def _entry(row: Row, *, is_seed: bool) -> Entry:
    flags = (row.get("flags") or 0) & (MEDIA | DOUBTS | AFTER_COOKIE)
    return Entry(row["url"], row["host"], 0 if is_seed else max(1, row["depth"]), flags, row.get("hops") or 0)


def _plain_forms_of_bare_seeds(census: Census, seeds: list[Row]) -> set[str]:
    """The HTTP URLs that bare seeds will fall back to, which must not be queued at another depth first."""
    plain = [row for row in seeds if row["url"].startswith("http:")]
    secure = census.store.rows([Entry(row["url"].replace("http:", "https:", 1), row["host"]) for row in plain])
    return {row["url"] for row, other in zip(plain, secure, strict=True) if other and other["flags"] & BARE}


def _origins(earlier: Census, seeds: list[Row]) -> list[Row]:
    batches = earlier.store.scan("hosts", {"host": {row["host"] for row in seeds}}) if seeds else ()
    return [{name: row[name] for name in ("host", "domain", "sources", "lists")} for rows in batches for row in rows]
