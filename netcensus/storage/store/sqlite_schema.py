"""The layout of a census file, made from the lists in `netcensus.tables`."""

from typing import Final

from netcensus.storage.sqlite import Database
from netcensus.storage.store import sqlite_requests
from netcensus.storage.store.base import FORMAT_VERSION, NOFOLLOW
from netcensus.tables import HOSTS, RESOURCES, TRANSACTIONS, Column

STORED: Final[dict[str, tuple[Column, ...]]] = {"resources": RESOURCES, "transactions": TRANSACTIONS, "hosts": HOSTS}

_TYPES: Final = {
    "text": "TEXT",
    "integer": "INTEGER",
    "real": "REAL",
    "boolean": "INTEGER",
    "date": "INTEGER",
    "time": "REAL",
    "texts": "TEXT",  # A JSON array.
}

_COUNT_IN: Final = """
    INSERT INTO counts VALUES (new.stratum, new.outcome, 1) ON CONFLICT (stratum, outcome) DO UPDATE SET n = n + 1;"""
_COUNT_OUT: Final = "UPDATE counts SET n = n - 1 WHERE stratum = old.stratum AND outcome = old.outcome;"


def install(database: Database) -> None:
    """Lay out a new file, or give an older one the columns and tables that it lacks."""
    database.install(_schema(), FORMAT_VERSION)
    if _missing_columns(database):
        with database.transaction():
            for table, column in _missing_columns(database):
                database.run(f"ALTER TABLE {table} ADD COLUMN {_declare(column)}")
    if not database.value("SELECT 1 FROM sqlite_master WHERE name = 'segments'"):
        with database.transaction():
            for statement in sqlite_requests.SCHEMA:
                database.run(statement)


def _schema() -> list[str]:
    columns = {table: ", ".join(map(_declare, listed)) for table, listed in STORED.items()}
    return [
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        # In order of discovery, so that new rows are appended, and a page's links lie together.
        f"""CREATE TABLE resources (
            id INTEGER PRIMARY KEY, key INTEGER NOT NULL, flags INTEGER, hops INTEGER, band INTEGER, body TEXT,
            {columns["resources"]}, rules TEXT, links BLOB)""",
        "CREATE UNIQUE INDEX resources_identity ON resources (host, key)",
        "CREATE INDEX resources_pending ON resources (id) WHERE outcome = 'pending'",
        f"CREATE INDEX resources_unfollowed ON resources (stratum) WHERE reason = '{NOFOLLOW}'",
        # In order of time and without another index, so that a write only appends. See `sqlite_requests`.
        f"CREATE TABLE transactions ({columns['transactions']}, PRIMARY KEY (started_at, host, url)) WITHOUT ROWID",
        f"CREATE TABLE hosts ({columns['hosts']}, PRIMARY KEY (host)) WITHOUT ROWID",
        "CREATE TABLE notes (kind TEXT, name TEXT, value BLOB, PRIMARY KEY (kind, name))",
        "CREATE TABLE counts (stratum TEXT, outcome TEXT, n INTEGER, PRIMARY KEY (stratum, outcome)) WITHOUT ROWID",
        f"CREATE TRIGGER count_new AFTER INSERT ON resources BEGIN {_COUNT_IN} END",
        f"CREATE TRIGGER count_changed AFTER UPDATE OF outcome ON resources BEGIN {_COUNT_OUT} {_COUNT_IN} END",
        f"CREATE TRIGGER count_deleted AFTER DELETE ON resources BEGIN {_COUNT_OUT} END",
        *sqlite_requests.SCHEMA,
    ]


def _declare(column: Column) -> str:
    return f'"{column.name}" {_TYPES[column.type]}'


def _missing_columns(database: Database) -> list[tuple[str, Column]]:
    missing = []
    for table, columns in STORED.items():
        present = database.json("SELECT json_group_array(name) FROM pragma_table_info(:table)", table=table)
        missing += [(table, column) for column in columns if column.name not in present]
    return missing
