"""What the report tells of how a census was taken: its manifest and the funnel of its seeds."""

import json
from typing import Any, Final

from netcensus import budget
from netcensus.config import NOTES
from netcensus.model.facts import Facts
from netcensus.tables import Row

from .estimates import design

FACTS: Final = ("name", "version", "started_at", "finished_at", "closed_reason", "seeds", "counts", "hash", "providers")
# Named one by one: the others may tell of the operator's own network.
SETTINGS: Final = (
    "CENSUS_SCOPE",
    *NOTES,
    "CENSUS_BODIES",
    "CENSUS_DELAY",
    "CENSUS_IP_DELAY",
    "CENSUS_RETRY_DELAY",
    "CENSUS_BANDWIDTH",
    "CENSUS_MAX_PER_HOST",
    "DOWNLOAD_TIMEOUT",
    "CONCURRENT_REQUESTS",
)
STAGES: Final = ("read", "in_scope", "candidates", "resolving", "serving", "only")


def published(manifest: dict[str, Any], known_hosts: int | None) -> dict[str, Any]:
    edited = manifest.get("seed_funnel", {}).get("edited")
    facts, sample = Facts.given(**manifest), design(manifest)
    # A sample's sites are no share of all hosts.
    all_hosts = None if sample else known_hosts or manifest.get("seed_funnel", {}).get("hosts_with_addresses")
    settings = (*SETTINGS, *(budget.SETTINGS if facts.url_budget else ()))
    return {
        **({"budget_reached": True} if facts.budget_reached else {}),
        **({"sample": sample} if sample else {}),
        **{name: manifest.get(name) for name in FACTS},
        "settings": {name: manifest["settings"][name] for name in settings if name in manifest["settings"]},
        "seed_funnel": funnel(manifest),
        "seeds_after_editing": None if edited is None else sum(edited.values()),
        "known_hosts": all_hosts,
        "known_hosts_given": known_hosts is not None,
    }


def manifest_json(facts: dict[str, Any]) -> str:
    return json.dumps(facts, indent=2, ensure_ascii=False, sort_keys=True) + "\n"


def funnel(manifest: dict[str, Any]) -> list[Row]:
    """A row for each kind of source, then `total`. Why a source failed is left out, since it may name a server."""
    recorded = manifest.get("seed_funnel", {})
    if "total" not in recorded:
        return []
    return [
        {
            "label": source,
            **{stage: counts.get(stage) for stage in STAGES},
            "failed": bool(counts.get("failed")),
            "probed": bool(recorded.get("probed")),
        }
        for source, counts in [*sorted(recorded.get("sources", {}).items()), ("total", recorded["total"])]
    ]
