"""Make, once for a snapshot, the DuckDB file that the site reads.

Half of that time goes to the links, requests and columns that only visitors' SQL reads. So a large census first gets a
*brief* file without them, from which every other page is served meanwhile.
"""

import fcntl
import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final
from weakref import WeakValueDictionary

import duckdb

from netcensus.errors import StorageError
from netcensus.rules import contacts
from netcensus.snapshot.columnar import writing_to
from netcensus.snapshot.withheld import Withheld

from ..series import Point
from .copying import Source

ANALYSIS: Final = Path(__file__).parent.parent
LARGE: Final = 500_000  # URLs. With fewer, the whole file takes only seconds longer than the brief one.

_under_way: Final[WeakValueDictionary[Path, Source]] = WeakValueDictionary()  # In this process, by folder.


def stages(
    snapshot: Path, earlier: Sequence[Point] = (), withheld: Withheld | None = None, *, large: int = LARGE
) -> Iterator[Path]:
    """Each file once it is ready, in the folder `site` beside the snapshot's. An interrupted one is carried on."""
    snapshot = snapshot.resolve()
    withheld = Withheld.around(snapshot) if withheld is None else withheld
    folder = (snapshot.parent if snapshot.name.startswith(".version-") else snapshot).parent / "site"
    path = folder / f"site-{_key(snapshot, earlier, withheld)}.duckdb"
    if outdated := _under_way.get(folder):  # It is for opt-outs that have changed since, and holds the lock.
        outdated.abandon()
    if (brief := path.with_suffix(".brief")).exists():
        yield brief
    if not path.exists():
        with writing_to(folder), (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():  # Another process may have made it while this one waited.
                for stale in folder.glob("site-*"):
                    if stale.is_file() and not stale.name.startswith(path.stem):
                        stale.unlink()
                try:
                    with Source(snapshot, withheld=withheld) as source:
                        _under_way[folder] = source
                        yield from _make(path, source, earlier, large)
                except duckdb.IOException as error:
                    cause = str(error).splitlines()[0]
                    message = f"Cannot prepare the site: {cause}. Free some disk space and try again."
                    raise StorageError(message) from error
    yield path


def _make(path: Path, source: Source, earlier: Sequence[Point], large: int) -> Iterator[Path]:
    draft, brief, brief_draft = map(path.with_suffix, (".draft", ".brief", ".brief-draft"))
    source.copy_results(draft, earlier)
    if source.urls >= large and not brief.exists():
        Path(f"{brief_draft}.wal").unlink(missing_ok=True)  # That of an interrupted one would be replayed.
        shutil.copy(draft, brief_draft)
        source.copy_rows(brief_draft, is_brief=True)
        yield brief_draft.replace(brief)
    source.copy_rows(draft, is_brief=False)
    brief.unlink(missing_ok=True)
    draft.replace(path)


def _key(snapshot: Path, earlier: Sequence[Point], withheld: Withheld) -> str:
    """The snapshot's hash, and one of all else that shapes the file: earlier censuses, opt-outs, providers and code."""
    manifest = (snapshot / "census.json").read_bytes()
    rest = hashlib.sha256(manifest + json.dumps([earlier, sorted(withheld.keys), sorted(withheld.hosts)]).encode())
    for providers in (folder / "providers.parquet" for folder in (snapshot, *snapshot.parents[:2])):
        if providers.is_file():
            rest.update(providers.read_bytes())
    for path in [*sorted(ANALYSIS.rglob("*")), Path(contacts.__file__)]:
        if path.suffix in (".py", ".sql", ".html", ".css", ".js", ".toml", ".json"):
            rest.update(path.read_bytes())
    return f"{json.loads(manifest)['hash'][:16]}-{rest.hexdigest()[:8]}"
