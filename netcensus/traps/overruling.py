"""The traps of a census as the operator sees them, and the overruling of one."""

import time
from typing import Any, Final

from netcensus import lifecycle
from netcensus.entry import SUSPECT
from netcensus.errors import UsageError
from netcensus.traps.shapes import SUBDOMAINS, explain
from netcensus.workspace import Census

ALLOWED: Final = "allowed_traps"  # The fact that lists the overruled patterns.
_WORKERS_HEAR_WITHIN: Final = 2.0


def list_traps(census: Census) -> list[dict[str, Any]]:
    """One row for each pattern that has caught a URL, largest first."""
    traps: dict[str, dict[str, Any]] = {}
    for rows in census.store.scan("resources", {"outcome": ["trap"]}):
        for row in rows:
            pattern = row["trap"] or row["host"]
            if pattern not in traps:
                host = pattern.removeprefix(SUBDOMAINS) if pattern.startswith(SUBDOMAINS) else row["host"]
                reason = explain(pattern)
                traps[pattern] = {"host": host, "pattern": pattern, "reason": reason, "urls": 0, "example": row["url"]}
            traps[pattern]["urls"] += 1
    return sorted(traps.values(), key=lambda trap: (-trap["urls"], trap["pattern"]))


def allow(census: Census, pattern: str) -> int:
    """Stop applying a pattern, and queue the URLs that it caught. Return how many."""
    store, where = census.store, {"outcome": ["trap"], "trap": [pattern]}
    allowed = store.facts().get(ALLOWED, [])
    if pattern not in allowed:
        if not any(store.scan("resources", where)):
            raise UsageError(f"No trap has the pattern {pattern!r}. Copy one from `netcensus traps`, in quotes.")
        store.set_facts(**{ALLOWED: [*allowed, pattern]})
    if lifecycle.live_workers(census):
        time.sleep(_WORKERS_HEAR_WITHIN)  # Or they would catch again what is reopened.
    return lifecycle.reopen(census, where, clear_flags=SUSPECT)
