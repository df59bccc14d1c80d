"""The layout of the frontier's file.

Nothing is found by comparing every row with the clock. An entry's `due` and a queue's `wake` are 0 once
their time is known to have come, so an index holds those that are ready together and in order, and the
rest by time.

In a large file, a write costs what its distinct pages cost, and each tree that it reaches at random adds a page for
each host. So one tree tells both whether a URL is seen and where it is queued, and a queue that is awake is in one
index by size. Entries are appended. Kept by queue, they take fewer pages to read but more to write.
"""

from typing import Final

from xxhash import xxh3_64_digest

from netcensus.files.terminal import say
from netcensus.storage.sqlite import Database

VERSION: Final = 3

# Which of the ready hosts go first. An index is made from it, so a change needs a new VERSION.
HOST_ORDER: Final = "size DESC"

# The `pause` of a queue whose host is leased or waits in a line. It lasts until another replaces it.
WHILE_HELD: Final = 1e18

FIRST_DUE: Final = "coalesce((SELECT min(due) FROM entries WHERE queue = queues.id), 0)"

_LONG_UPGRADE: Final = 1_000_000  # Entries.

_QUEUES_LINE: Final = f"CREATE INDEX queues_line ON queues (census, line, {HOST_ORDER}) WHERE line IS NOT NULL"
_QUEUES_ASLEEP: Final = "CREATE INDEX queues_asleep ON queues (census, size) WHERE size > 0 AND wake > 0"
# New entries come in thousands, so `add` counts them a queue at a time, without a trigger.
_ENTRY_DONE: Final = f"""
    CREATE TRIGGER entry_done AFTER DELETE ON entries BEGIN
        UPDATE urls SET entry = NULL WHERE queue = old.queue AND key = old.key;
        UPDATE queues SET size = size - 1, wake = max(pause, {FIRST_DUE}) WHERE id = old.queue;
    END"""

SCHEMA: Final = (
    "CREATE TABLE generations (census TEXT PRIMARY KEY, generation INTEGER NOT NULL)",
    # `wake` is the later of `pause` and the first entry's `due`. An empty queue stays, for `urls` to refer to.
    # `line` is the address that the host waits for.
    """CREATE TABLE queues (
        id INTEGER PRIMARY KEY, census BLOB NOT NULL, host TEXT NOT NULL, bucket INTEGER NOT NULL,
        size INTEGER NOT NULL DEFAULT 0, pause REAL NOT NULL DEFAULT 0, wake REAL NOT NULL DEFAULT 0, line TEXT)""",
    "CREATE UNIQUE INDEX queues_identity ON queues (census, host)",
    f"CREATE INDEX queues_turn ON queues (census, wake, {HOST_ORDER}, bucket) WHERE size > 0",
    _QUEUES_ASLEEP,
    _QUEUES_LINE,
    # Ids rise, so entries of one band and depth leave in the order they came.
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY, queue INTEGER NOT NULL, key INTEGER NOT NULL, due REAL NOT NULL DEFAULT 0,
        url TEXT, depth INTEGER, flags INTEGER, hops INTEGER, attempts INTEGER, band INTEGER,
        stratum TEXT, body TEXT)""",
    "CREATE INDEX entries_turn ON entries (queue, due, band, depth)",
    """CREATE TABLE urls (
        queue INTEGER, key INTEGER, seen INTEGER NOT NULL DEFAULT 1, entry INTEGER, PRIMARY KEY (queue, key)
    ) WITHOUT ROWID""",
    _ENTRY_DONE,
    f"""CREATE TRIGGER entry_deferred AFTER UPDATE OF due ON entries WHEN new.due > 0 BEGIN
        UPDATE queues SET wake = max(pause, {FIRST_DUE}) WHERE id = new.queue; END""",
    # The tables below span all censuses.
    "CREATE TABLE workers (id TEXT PRIMARY KEY, census BLOB, seconds REAL, deadline REAL, about TEXT)",
    # Only hosts that are held, resting, or left by an evicted worker.
    """CREATE TABLE hosts (
        host TEXT PRIMARY KEY, worker TEXT, rested_at REAL NOT NULL DEFAULT 0, inherited INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID""",
    "CREATE INDEX hosts_held ON hosts (worker) WHERE worker IS NOT NULL",
    "CREATE INDEX hosts_resting ON hosts (rested_at) WHERE worker IS NULL AND NOT inherited",
    "CREATE TABLE bookings (name TEXT PRIMARY KEY, ends_at REAL NOT NULL) WITHOUT ROWID",
    "CREATE INDEX bookings_end ON bookings (ends_at)",
)

_TO_FORMAT_2: Final = ("ALTER TABLE queues ADD COLUMN line TEXT", _QUEUES_LINE)
_TO_FORMAT_3: Final = (
    "ALTER TABLE seen RENAME TO urls",
    "ALTER TABLE urls ADD COLUMN seen INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE urls ADD COLUMN entry INTEGER",
    """INSERT INTO urls SELECT queue, key, 0, id FROM entries WHERE true ORDER BY queue, key
       ON CONFLICT (queue, key) DO UPDATE SET entry = excluded.entry""",
    "DROP INDEX entries_identity",
    "DROP TRIGGER entry_done",
    _ENTRY_DONE,
    "DROP INDEX queues_size",
    _QUEUES_ASLEEP,
)


def tag_of(census_id: str) -> bytes:
    """What stands for a census in `queues` and `workers`. The id itself would be most of each index."""
    return xxh3_64_digest(census_id.encode())[:6]


def install(database: Database) -> None:
    """Lay out a new file, or bring an older one to this format in one transaction."""
    database.install(SCHEMA, VERSION)
    if database.value("PRAGMA user_version") == VERSION:
        return
    database.run("PRAGMA temp_store = FILE")  # What undoes a statement is as large as the table that it changes.
    with database.transaction():
        if (found := database.value("PRAGMA user_version")) < VERSION:  # Another process may have come first.
            _upgrade(database, found)
    database.run("PRAGMA temp_store = MEMORY")


def _upgrade(database: Database, found: int) -> None:
    if database.value("SELECT total(size) FROM queues") > _LONG_UPGRADE:
        say(f"Bringing {database.path} to the new format. It is done once, and may take a few minutes.")
    for statement in (*(_TO_FORMAT_2 if found < 2 else ()), *_TO_FORMAT_3, f"PRAGMA user_version = {VERSION}"):
        database.run(statement)
    for table in ("queues", "workers"):
        for census in database.json(f"SELECT json_group_array(DISTINCT census) FROM {table}"):
            database.run(f"UPDATE {table} SET census = :tag WHERE census = :census", census=census, tag=tag_of(census))
