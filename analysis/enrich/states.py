"""The table `enrichment`, which says what the results in a census's `tables` are and whether they still hold."""

import hashlib
import inspect
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from netcensus.model.entry import SURFACE
from netcensus.snapshot import extra_tables
from netcensus.snapshot.columnar import to_arrow, writing_to
from netcensus.storage.workspace import Census
from netcensus.tables import Row

from . import languages, registry
from .base import Analysis
from .finishing import write_table


def read_states(census: Census) -> dict[str, Row]:
    try:
        return {row["name"]: row for row in pq.ParquetFile(_path(census)).read().to_pylist()}
    except (FileNotFoundError, pa.ArrowInvalid):  # The next run writes it anew.
        return {}


def keep_state(census: Census, state: Row) -> None:
    states = read_states(census) | {state["name"]: state}
    rows = to_arrow(registry.ENRICHMENT.columns, [states[name] for name in sorted(states)])
    with writing_to(_path(census).parent):
        write_table(_path(census), registry.ENRICHMENT, [rows])


def resources_of(census: Census) -> int:
    """A crawl or a retry only adds to them, and every archived page is one."""
    return census.store.counts().get(SURFACE, {}).get("ok", 0)


def stale(census: Census) -> list[str]:
    """The analyses that ran on less of the census than there is now, or in another version."""
    done = [state for state in read_states(census).values() if state["state"] == "done"]
    versions = {name: kind.version for name, kind in registry.built_in().items()} if done else {}
    resources = resources_of(census)
    return [
        state["name"]
        for state in done
        if state.get("resources") != resources or state["version"] != versions.get(state["name"], state["version"])
    ]


def recipe_of(analysis: Analysis, census: Census) -> str:
    """A digest of what its rows for one page depend on. A user who edits an analysis need not raise its version."""
    own = analysis.name not in (*registry.built_in(), *registry.OWN_TABLES)
    source = Path(inspect.getfile(type(analysis))).read_bytes() if own else b""
    shapes = {
        name: [each[:2] for each in table.columns] for name, table in {**analysis.tables, **analysis.drafts}.items()
    }
    # Any analysis may ask for a page's language.
    return digest(census.id, analysis.version, analysis.inputs(), shapes, source, languages.detector())


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _path(census: Census) -> Path:
    return Path(census.folder, extra_tables.FOLDER, "enrichment.parquet")
