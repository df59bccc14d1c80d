"""The store on SQLite: a file for each census, and one for what the censuses of a workspace share."""

import json
import time
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Final

from netcensus.errors import UsageError
from netcensus.model.entry import AUXILIARY, Entry
from netcensus.rules.opt_outs import Target
from netcensus.storage.sqlite import Database, elements, entries_json, refuse_newer, to_json
from netcensus.storage.store import sqlite_copy, sqlite_requests, sqlite_schema, sqlite_write
from netcensus.storage.store.base import FORMAT_VERSION, NOFOLLOW, Batch
from netcensus.storage.store.clean import clean
from netcensus.storage.store.sought import Sought
from netcensus.storage.store.sqlite_schema import STORED
from netcensus.storage.store.sqlite_write import AS_ENTRY, IS_GIVEN, UNSETTLE
from netcensus.tables import RESOURCES, Column, Outcome, Row

BATCH_ROWS: Final = 5000

_NOT_AUXILIARY: Final = "stratum NOT IN ({})".format(", ".join(f"'{stratum}'" for stratum in sorted(AUXILIARY)))
_SHARED_SCHEMA: Final = ("CREATE TABLE shared (kind TEXT, name TEXT, value TEXT, PRIMARY KEY (kind, name))",)


class SqliteStore:
    """Implements `Store`."""

    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        with self.database.closed_on_failure():
            refuse_newer(path, _read_facts(self.database).get("format", FORMAT_VERSION), FORMAT_VERSION)
            sqlite_schema.install(self.database)
        self._indexer = sqlite_requests.Indexer(self.database)

    def begin(self, facts: Mapping[str, Any]) -> None:
        """Record the first facts, unless another process has."""
        with self.database.closed_on_failure(), self.database.transaction():
            if not self.facts():
                self._put_facts(facts)

    def facts(self) -> dict[str, Any]:
        return _read_facts(self.database)

    def set_facts(self, **facts: Any) -> None:
        with self.database.transaction():
            self._put_facts(facts)

    def write(self, batch: Batch) -> list[Entry]:
        self._indexer.expect(len(batch.transactions))
        return sqlite_write.write(self.database, batch)

    def rows(self, entries: Sequence[Entry]) -> list[Row | None]:
        private = ("flags", "hops", "band", "body", "rules")
        names = [*(column.name for column in RESOURCES), *private, "links"]
        found = self.database.json(
            f"""SELECT json_group_array(json((
                    SELECT json_array({", ".join(map(_as_json, RESOURCES))}, {", ".join(private)}, hex(links))
                    FROM resources WHERE {IS_GIVEN})))
                FROM {elements("entries")}""",
            entries=entries_json(entries),
        )
        rows = [dict(zip(names, values, strict=True)) if values else None for values in found]
        for row in _typed([row for row in rows if row], RESOURCES):
            row["links"] = bytes.fromhex(row["links"]) or None
        return rows

    def notes(self, kind: str, names: Collection[str] | None = None) -> dict[str, bytes]:
        if names is not None and not names:
            return {}
        named = "" if names is None else "AND name IN (SELECT value FROM json_each(:names))"
        found = self.database.json(
            f"SELECT json_group_object(name, hex(value)) FROM notes WHERE kind = :kind {named}",
            kind=kind,
            names=to_json(list(names or ())),
        )
        return {name: bytes.fromhex(value) for name, value in found.items()}

    def counts(self) -> dict[str, dict[str, int]]:
        counts: dict[str, dict[str, int]] = {}
        for stratum, outcome, count in self.database.json(
            f"SELECT json_group_array(json_array(stratum, outcome, n)) FROM counts WHERE n > 0 AND {_NOT_AUXILIARY}"
        ):
            counts.setdefault(stratum, {})[outcome] = count
        return counts

    def unfollowed(self, stratum: str) -> int:
        query = f"SELECT json_quote(count(*)) FROM resources WHERE reason = '{NOFOLLOW}' AND stratum = :stratum"
        return int(self.database.json(query, stratum=stratum))

    def pending(self) -> Iterator[list[Entry]]:
        for ids in self._ids("outcome = 'pending'", {}):
            if found := self.database.json(
                f"""SELECT json_group_array({AS_ENTRY}) FROM resources
                    WHERE id IN (SELECT value FROM json_each(:ids)) AND outcome = 'pending'""",
                ids=ids,
            ):
                yield list(map(Entry._make, found))

    def settle_pending(self, outcome: Outcome, reason: str) -> int:
        return self._update(
            "outcome = :outcome, reason = :reason, settled_at = :now",
            "outcome = 'pending'",
            {"outcome": outcome, "reason": reason, "now": time.time()},
        )

    def reopen(self, where: Mapping[str, Collection[Any]], set_flags: int = 0, clear_flags: int = 0) -> int:
        condition, parameters = _condition("resources", where)
        return self._update(
            f"{UNSETTLE}, attempts = 0, flags = (flags | :set_flags) & ~:clear_flags",
            f"outcome != 'pending' AND {condition}",
            {**parameters, "set_flags": set_flags, "clear_flags": clear_flags},
        )

    def release(self, entries: Sequence[Entry]) -> list[Entry]:
        return sqlite_write.release(self.database, entries)

    def scan(self, table: str, where: Mapping[str, Collection[Any]] | None = None) -> Iterator[list[Row]]:
        condition, parameters = _condition(table, where or {})
        names = [column.name for column in STORED[table]]
        if table == "resources":
            names.append("links")
            condition += f" AND {_NOT_AUXILIARY}"
        selected = ", ".join(f'"{name}"' for name in names)
        # A connection of its own sees the table as of one moment, and leaves the store free for other calls.
        with closing(Database(self.database.path)) as reader:
            for batch in reader.batches(f"SELECT {selected} FROM {table} WHERE {condition}", BATCH_ROWS, **parameters):
                yield _typed([dict(zip(names, values, strict=True)) for values in batch], STORED[table])

    def requests(self, target: Target, since: float, until: float) -> Iterator[list[Row]]:
        sought, names = Sought(target), [column.name for column in STORED["transactions"]]
        place = names.index(sought.column)
        with closing(Database(self.database.path)) as reader:
            for batch in sqlite_requests.find(reader, sought, since, until, BATCH_ROWS):
                yield [dict(zip(names, values, strict=True)) for values in batch if sought.covers(values[place])]

    def dump(self, table: str, after: Any = None) -> Iterator[tuple[Any, list[Row]]]:
        for last, rows in sqlite_copy.dump(self.database, table, after, BATCH_ROWS):
            yield last, _typed(rows, STORED.get(table, ()))

    def load(self, table: str, rows: Sequence[Row]) -> None:
        if table == "transactions":
            self._indexer.expect(len(rows))
        sqlite_copy.load(self.database, table, rows)

    def erase(self) -> None:
        sqlite_copy.erase(self.database)

    def close(self) -> None:
        self.database.close()

    def _put_facts(self, facts: Mapping[str, Any]) -> None:
        for name, value in facts.items():
            if value is None:
                self.database.run("DELETE FROM facts WHERE name = :name", name=name)
            else:
                self.database.run("REPLACE INTO facts VALUES (:name, :value)", name=name, value=json.dumps(value))

    def _ids(self, condition: str, parameters: Mapping[str, Any]) -> Iterator[str]:
        """The ids of the resources that meet a condition, in JSON arrays. No lock is held between them."""
        last = 0
        while ids := self.database.json(
            f"""SELECT json_group_array(id)
                FROM (SELECT id FROM resources WHERE id > :last AND {condition} ORDER BY id LIMIT {BATCH_ROWS})""",
            last=last,
            **parameters,
        ):
            last = max(ids)
            yield to_json(ids)

    def _update(self, assignments: str, condition: str, parameters: Mapping[str, Any]) -> int:
        """Change rows in short transactions, so that workers can write in between. Count all but auxiliary rows."""
        changed = 0
        chosen = f"id IN (SELECT value FROM json_each(:ids)) AND {condition}"
        update = f"UPDATE resources NOT INDEXED SET {assignments} WHERE {chosen}"
        for ids in self._ids(condition, parameters):
            with self.database.transaction():
                changed += self.database.run(f"{update} AND {_NOT_AUXILIARY}", ids=ids, **parameters)
                self.database.run(f"{update} AND NOT {_NOT_AUXILIARY}", ids=ids, **parameters)
        return changed


class SqliteCatalog:
    """Implements `Catalog`. Only `create` and `share` make files."""

    def __init__(self, workspace: Path) -> None:
        self.description = f"SQLite in {workspace}"
        self._workspace = workspace
        self._shared_path = workspace / "workspace.sqlite"
        self._shared: Database | None = None

    def censuses(self) -> list[dict[str, Any]]:
        found = [_facts_in(path) for path in self._workspace.glob("censuses/*/census.sqlite")]
        return sorted(filter(None, found), key=lambda facts: (facts["started_at"], facts["name"]))

    def open(self, name: str) -> SqliteStore | None:
        path = self._path(name)
        return SqliteStore(path) if path.exists() and _facts_in(path) else None

    def create(self, name: str, facts: Mapping[str, Any]) -> SqliteStore:
        store = SqliteStore(self._path(name))
        defaults = {"name": name, "id": uuid.uuid4().hex, "format": FORMAT_VERSION, "started_at": time.time()}
        store.begin(defaults | {fact: value for fact, value in facts.items() if value is not None})
        return store

    def shared(self, kind: str) -> dict[str, Any]:
        if not self._shared_path.exists():
            return {}
        sql = "SELECT json_group_object(name, json(value)) FROM shared WHERE kind = :kind"
        return dict(self._shared_database().json(sql, kind=kind))

    def share(self, kind: str, name: str, value: Any) -> None:
        database = self._shared_database()
        if value is None:
            database.run("DELETE FROM shared WHERE kind = :kind AND name = :name", kind=kind, name=name)
        else:
            sql = "REPLACE INTO shared VALUES (:kind, :name, :value)"
            database.run(sql, kind=kind, name=name, value=json.dumps(value))

    def close(self) -> None:
        if self._shared:
            self._shared.close()
            self._shared = None

    def _path(self, name: str) -> Path:
        if name in ("", "..") or Path(name).name != name:
            raise UsageError(f"{name!r} cannot name a census, because it cannot name a folder. Use letters and digits.")
        return self._workspace / "censuses" / name / "census.sqlite"

    def _shared_database(self) -> Database:
        if self._shared is None:
            database = Database(self._shared_path)
            with database.closed_on_failure():
                database.install(_SHARED_SCHEMA, FORMAT_VERSION)
            self._shared = database
        return self._shared


def _facts_in(path: Path) -> dict[str, Any]:
    with closing(Database(path)) as database:
        return _read_facts(database)


def _read_facts(database: Database) -> dict[str, Any]:
    """Empty for a file whose creation is under way, or was interrupted."""
    if not database.value("PRAGMA user_version"):
        return {}
    return dict(database.json("SELECT json_group_object(name, json(value)) FROM facts"))


def _condition(table: str, where: Mapping[str, Collection[Any]]) -> tuple[str, dict[str, str]]:
    if unknown := set(where) - {column.name for column in STORED[table]}:
        raise ValueError(f"{table} has no column {', '.join(sorted(unknown))}")
    tests = ["true"]
    for name, values in where.items():
        test = f'"{name}" IN (SELECT value FROM json_each(:any_{name}))'
        tests.append(f'({test} OR "{name}" IS NULL)' if None in list(values) else test)
    return " AND ".join(tests), {f"any_{name}": to_json(clean(list(values))) for name, values in where.items()}


def _as_json(column: Column) -> str:
    # SQLite's JSON rounds a real to 15 digits, and `quote` does not.
    return f'json(lower(quote("{column.name}")))' if column.type in ("real", "time") else f'"{column.name}"'


def _typed(rows: list[Row], columns: Sequence[Column]) -> list[Row]:
    """Give Python's types, in place, to the values that SQLite has no type for."""
    for name, kind, _ in columns:
        if kind in ("boolean", "texts"):
            for row in rows:
                if (value := row[name]) is not None:
                    row[name] = bool(value) if kind == "boolean" else json.loads(value)
    return rows
