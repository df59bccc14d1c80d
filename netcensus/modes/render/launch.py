"""Start or resume the loading of a sample, and give its results to the census."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Final

import pyarrow as pa

from netcensus.census.lifecycle import CLOSED
from netcensus.errors import UsageError
from netcensus.files.terminal import say
from netcensus.launch.mode import Mode, check_same, refuse_closed
from netcensus.modes.render import MEASURES, RENDERED, THUMBNAIL, TIMEOUT, RenderFacts, draw
from netcensus.modes.render.installation import find_chromium
from netcensus.modes.render.statement import statement_names
from netcensus.snapshot import extra_tables, strata
from netcensus.snapshot.columnar import arrow_schema
from netcensus.storage.store.base import Batch
from netcensus.storage.workspace import Census, Workspace
from netcensus.tables import Row

MODE: Final = Mode("render", "browser crawl", RENDERED)
_BATCH: Final = 1000

# A census's home pages and, if they are asked for, its other pages.
Frames = Callable[[Census, bool], tuple[list[str], list[str]]]


def prepare(workspace: Workspace, name: str | None, census: str | None, given: RenderFacts, frames: Frames) -> Census:
    """The side census, with its frontier ready unless it is finished."""
    _, source, side = target = MODE.locate(workspace, name, census)
    assert source
    refuse_closed(side)
    check_same(side, given, "other options")
    if side and side.facts().is_finished:
        return side
    find_chromium((side or source).config())
    statement_names(side or source)  # A fault in the country's file shows now.
    if not (side and (sample := draw.kept(side))):
        sample = _sample(source, RenderFacts.of(side.facts()) if side else given, frames)
        side = MODE.create(workspace, target, given)
        draw.keep(side, sample)
    MODE.prepare(side, lambda: ([page.entry for page in part] for part in _in_batches(sample)))
    homes = sum(page.is_home for page in sample)
    say(f"To load in the browser: {homes:,} home pages and {len(sample) - homes:,} other pages of {source.name}")
    return side


def publish(side: Census) -> list[Row]:
    """Replace the source's tables. Return the rows of `rendered_pages`."""
    source = side.workspace.census(side.facts().source)
    pages = list(_pages(side))
    homes = {page["url"]: page["host"] for page in pages if page["is_home"] and page["outcome"] == "ok"}
    pictures = side.store.notes(THUMBNAIL)
    thumbnails = [{"host": host, "jpeg": pictures[url].decode()} for url, host in homes.items() if url in pictures]
    with strata.locked(source):
        for table, rows in (("rendered_pages", pages), ("rendered_thumbnails", thumbnails)):
            extra_tables.replace(source.folder, table, [pa.Table.from_pylist(rows, arrow_schema(table))])
    _note_repeats(side)
    strata.publish(source)
    return pages


def pages_behind(side: Census) -> int:
    """How many distinct pages the crawl of the sites that need scripts has found, as of the last `publish`."""
    return side.store.counts().get(RENDERED, {}).get("ok", 0) - len(side.store.notes(strata.UNCOUNTED))


def _note_repeats(side: Census) -> None:
    """Of a host's routes that show the same, such as all that say "not found", the nearest to its home page counts."""
    same: defaultdict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for rows in side.store.scan("resources", {"stratum": [RENDERED], "outcome": ["ok"]}):
        for row in rows:
            same[row["host"], row["text_digest"] or row["url"]].append((row["depth"], row["url"]))
    repeats = {url for routes in same.values() for _, url in sorted(routes)[1:]}
    if changed := repeats ^ side.store.notes(strata.UNCOUNTED).keys():
        side.store.write(Batch(notes={(strata.UNCOUNTED, url): b"1" if url in repeats else None for url in changed}))


def _sample(source: Census, options: RenderFacts, frames: Frames) -> list[draw.Drawn]:
    facts = source.facts()
    facts.refuse_sample("a browser crawl")
    if not facts.is_finished:
        raise UsageError(f"The census {source.name} is not finished. Let the crawl end, or run `netcensus close`.")
    say(f"Drawing pages of {source.name}")
    homes, others = frames(source, options.pages > 0)
    sample = [
        draw.Drawn(url, is_home, len(frame))
        for is_home, frame, size in ((True, homes, options.homes), (False, others, options.pages))
        for url in draw.draw(frame, size, options.random_seed)
    ]
    if not sample:
        raise UsageError(f"The census {source.name} has no home page to load. Draw other pages with --pages.")
    return sample


def _pages(side: Census) -> Iterator[Row]:
    """All that follows the first page without an outcome is pending too, or quick pages would outweigh slow ones."""
    is_cut = False
    for part in _in_batches(draw.kept(side)):
        measures = side.store.notes(MEASURES, [page.url for page in part])
        for page, row in zip(part, side.store.rows([page.entry for page in part]), strict=True):
            about = page._asdict() | {"host": page.entry.host}
            is_cut = is_cut or not row or row["outcome"] == "pending" or row["reason"] == CLOSED
            if is_cut or not row:
                yield about | {"outcome": "pending"}
            elif row["outcome"] == "ok":
                yield about | {"outcome": "ok"} | json.loads(measures[page.url])
            else:
                outcome = TIMEOUT if row["reason"] == TIMEOUT else row["outcome"]
                yield about | {"outcome": outcome, "reason": row["reason"] or row["error"]}


def _in_batches(sample: list[draw.Drawn]) -> Iterator[list[draw.Drawn]]:
    return (sample[start : start + _BATCH] for start in range(0, len(sample), _BATCH))
