"""Finding the transactions of a host or an address, in a table that is in order of time.

An ordinary index would have every write touch a page for each host and address. This one is only appended to. Once
enough transactions have gathered, they become a *segment*: a row for each host and each address, with the *ticks* of
the clock in which it was asked. A search reads one range of each segment, then the transactions of those ticks, and
then sifts those that no segment has yet. In a file that was written without segments, that is all of them.
"""

from collections.abc import Iterator
from typing import Any, Final

from netcensus.storage.sqlite import UNMERGED, Database, item, to_json
from netcensus.storage.store.sought import LAST, Sought
from netcensus.tables import TRANSACTIONS

SEGMENT_ROWS: Final = 50_000
_TICKS: Final = 64  # In a second. A power of two, so that no time is rounded into the wrong tick.

# Every transaction that started before this is in a segment, or in `late_transactions`.
_INDEXED_UNTIL: Final = "coalesce((SELECT until FROM segments ORDER BY id DESC LIMIT 1), 0)"

SCHEMA: Final = (
    "CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY, until REAL NOT NULL)",
    # A host is spelt backwards, which keeps a domain's together. Ticks are a JSON array, counted back from `until`.
    """CREATE TABLE IF NOT EXISTS segment_ticks (
        segment INTEGER, kind TEXT, name TEXT, ticks TEXT, PRIMARY KEY (segment, kind, name)) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS late_transactions (started_at REAL, host TEXT, address TEXT)",
    f"""CREATE TRIGGER IF NOT EXISTS transaction_late AFTER INSERT ON transactions
        WHEN new.started_at < {_INDEXED_UNTIL}
        BEGIN INSERT INTO late_transactions VALUES (new.started_at, new.host, new.address); END""",
)
TABLES: Final = ("segments", "segment_ticks", "late_transactions")


def _tick(time: str) -> str:
    return f"CAST({time} * {_TICKS} AS INTEGER)"


_NEXT_UNTIL: Final = f"""
    SELECT coalesce(
        (SELECT started_at FROM transactions WHERE started_at >= {_INDEXED_UNTIL}
         ORDER BY started_at LIMIT 1 OFFSET :rows),
        (SELECT {_INDEXED_UNTIL} FROM late_transactions LIMIT 1 OFFSET :rows))"""
_TICKS_BY_NAME: Final = f"""
    SELECT json_group_object(name, '[' || ticks || ']') FROM (
        SELECT name, group_concat({_tick(":until")} - {_tick("started_at")}) AS ticks
        FROM (SELECT {{0}} AS name, started_at FROM transactions
              WHERE started_at >= {_INDEXED_UNTIL} AND started_at < :until
              UNION ALL SELECT {{0}}, started_at FROM late_transactions)
        WHERE name IS NOT NULL GROUP BY name)"""
_ADD_TICKS: Final = """
    INSERT INTO segment_ticks
    SELECT (SELECT coalesce(max(id), 0) + 1 FROM segments), :kind, key, value FROM json_each(:ticks)"""

_COLUMNS: Final = ", ".join(f'"{column.name}"' for column in TRANSACTIONS)
_IN_SEGMENTS: Final = f"""
    SELECT {_COLUMNS} FROM (
        SELECT DISTINCT tick FROM (
            SELECT {_tick("until")} - back.value AS tick
            FROM segments CROSS JOIN json_each(:spans) AS given
            CROSS JOIN segment_ticks
                ON segment = segments.id AND kind = :kind AND name BETWEEN {item(0)} AND {item(1)}
            CROSS JOIN json_each(ticks) AS back
            UNION ALL SELECT {_tick("started_at")} FROM late_transactions WHERE {{0}})
        WHERE tick + 1 > :since * {_TICKS} AND tick < :until * {_TICKS} ORDER BY tick {UNMERGED})
    CROSS JOIN transactions ON started_at >= tick / {_TICKS}.0 AND started_at < (tick + 1) / {_TICKS}.0
    WHERE {{0}} AND +started_at >= :since AND +started_at < min(:until, {_INDEXED_UNTIL})"""
_AFTER_SEGMENTS: Final = f"""
    SELECT {_COLUMNS} FROM transactions
    WHERE started_at >= max(:since, {_INDEXED_UNTIL}) AND started_at < :until AND {{0}} ORDER BY started_at"""


class Indexer:
    """It makes one segment at a time, so that no write waits long, and ten times as fast as they are needed."""

    def __init__(self, database: Database) -> None:
        self._database, self._written = database, 0

    def expect(self, transactions: int) -> None:
        """To be called before writing so many."""
        self._written += transactions
        if self._written * 10 >= SEGMENT_ROWS:
            self.add_segment()
            self._written = 0

    def add_segment(self) -> bool:
        """False if too few transactions have gathered."""
        database = self._database
        with database.transaction():
            if (until := database.value(_NEXT_UNTIL, rows=SEGMENT_ROWS)) is None:
                return False
            for kind in ("address", "host"):
                ticks = database.json(_TICKS_BY_NAME.format(kind), until=until)
                if kind == "host":
                    ticks = dict(sorted((host[::-1], its) for host, its in ticks.items()))
                database.run(_ADD_TICKS, kind=kind, ticks=to_json(ticks))
            database.run("INSERT INTO segments (until) VALUES (:until)", until=until)
            database.run("DELETE FROM late_transactions")
        return True


def find(reader: Database, sought: Sought, since: float, until: float, size: int) -> Iterator[list[tuple[Any, ...]]]:
    """In order of time, and perhaps with some that `sought` does not cover. The connection is left in a transaction."""
    column, name, suffix = sought.column, sought.name, sought.suffix
    # The same choice twice: as ranges of names in a segment, and as a test of a transaction.
    spans = list(sought.spans)
    tests = [f"{column} = :name", *(f"{column} BETWEEN '{first}' AND '{last}'" for first, last in spans)]
    spans.append((name[::-1], name[::-1]) if column == "host" else (name, name))
    if suffix:
        spans.append((suffix[::-1], suffix[::-1] + LAST))
        tests.append(f"substr(host, -{len(suffix)}) = :suffix")
    parameters = {"kind": column, "name": name, "suffix": suffix, "spans": to_json(spans)}
    reader.run("BEGIN")  # So that both parts see the same segments.
    for query in (_IN_SEGMENTS, _AFTER_SEGMENTS):
        yield from reader.batches(query.format(f"({' OR '.join(tests)})"), size, since=since, until=until, **parameters)
