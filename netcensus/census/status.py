"""Where a census stands, also while it is being crawled."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any, Final

from netcensus.census import lifecycle
from netcensus.census.progress import totals, tried
from netcensus.model.entry import SURFACE
from netcensus.model.host_memory import MEMORY_NOTE, unpack_memory
from netcensus.rules.sample import SAMPLE
from netcensus.storage.workspace import Census

_SHOWN: Final = 10
_OF_A_SAMPLE: Final = ("share", "seed", "domains", "drawn", "stratified_by")


def status(census: Census, own_budget: tuple[int, str] | None = None) -> dict[str, Any]:
    """`own_budget` is that of a side census which has one: how many URLs, and in what order."""
    facts, workers, strata = census.facts(), lifecycle.live_workers(census), census.store.counts()
    # A mode with a stratum of its own may have a sample in `surface` too.
    outcomes = dict(totals({name: strata.get(name, {}) for name in (SURFACE, facts.stratum)}))
    ending, going = "closed" if facts.is_closed else "finished", "running" if workers else "stopped"
    hosts = _longest_hosts(census)
    most, order = own_budget or (facts.url_budget, facts.settings.get("CENSUS_ORDER"))
    return {
        "census": census.name,
        "scope": facts.settings["CENSUS_SCOPE"],
        "state": ending if facts.is_finished else going,
        "started_at": iso_time(facts.started_at),
        "finished_at": iso_time(facts.finished_at),
        "closed_reason": facts.closed_reason,
        "seeds": facts.seeds,
        **({SAMPLE: {name: facts.sample[name] for name in _OF_A_SAMPLE}} if facts.sample else {}),
        **({"budget": {"urls": most, "order": order, "spent": tried(strata)}} if most else {}),
        "discovered": sum(outcomes.values()),
        "outcomes": outcomes,
        "exclusions": _exclusions(census, facts.stratum, outcomes.get("robots_excluded", 0)),
        "strata": strata,
        "workers": [{"id": worker, **about} for worker, about in sorted(workers.items())],
        "longest_hosts": hosts,
        "longest_addresses": _longest_addresses(census, hosts),
    }


def _exclusions(census: Census, stratum: str, excluded: int) -> dict[str, int]:
    """A crawl may move on between the two counts, and the parts must still add up."""
    unfollowed = min(excluded, census.store.unfollowed(stratum)) if excluded else 0
    return {"robots_txt": excluded - unfollowed, "nofollow": unfollowed}


def iso_time(seconds: float | None) -> str | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _longest_hosts(census: Census) -> list[dict[str, Any]]:
    """`seconds_left` is the least that the rests allow for what is queued now."""
    delay, queues = census.config().delay, census.frontier.longest(_SHOWN)
    memories = {} if census.facts().is_sealed else census.store.notes(MEMORY_NOTE, [queue.host for queue in queues])
    rests = {name: max(delay, unpack_memory(memories.get(name)).get("crawl_delay", 0)) for name, _ in queues}
    return [{"host": name, "queued": size, "seconds_left": round(size * rests[name])} for name, size in queues]


def _longest_addresses(census: Census, longest_hosts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of all names that are resolved, since thousands with one URL each can outlast any site."""
    config, known = census.config(), {host["host"]: host["seconds_left"] for host in longest_hosts}
    hosts, queued, slowest = Counter[str](), Counter[str](), Counter[str]()
    for queues in census.frontier.queues():
        sizes = dict(queues)
        for row in (row for part in census.store.scan("hosts", {"host": list(sizes)}) for row in part):
            if row["addresses"]:
                address, size = row["addresses"][0], sizes[row["host"]]
                hosts[address] += 1
                queued[address] += size
                slowest[address] = max(slowest[address], known.get(row["host"], round(size * config.delay)))
    return [
        {
            "address": address,
            "hosts": hosts[address],
            "queued": size,
            "seconds_left": max(round(size * config.ip_delay), slowest[address]),
        }
        for address, size in queued.most_common(_SHOWN)
    ]
