"""The process that runs one visitor's query: a request as JSON on stdin, the answer as JSON on stdout.

It imports nothing of the project, so that it starts quickly.
"""

import json
import re
import resource
import signal
import sys
from typing import Any, Final

import duckdb

NUMBERS: Final = {"tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal"}
NUMBERS_UNSIGNED: Final = {"utinyint", "usmallint", "uinteger", "ubigint", "uhugeint"}
# For the interpreter and the threads' stacks, beside what the query may use.
OVERHEAD: Final = 500_000_000
MISSING: Final = re.compile(r'with name "?(\w+)"? does not exist')


def locked(database: str, memory: int) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        database,
        read_only=True,
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": f"{memory}B",
            "temp_directory": "",
            "threads": 2,
        },
    )
    connection.execute(
        """SET TimeZone = 'UTC';
        SET python_enable_replacements = false;
        SET enable_progress_bar = false;
        SET enable_external_access = false;
        SET disabled_filesystems = 'LocalFileSystem';
        SET lock_configuration = true"""
    )
    return connection


def without_ending(sql: str) -> str:
    """Less the closing semicolons and any comments after them, so that it can stand inside another query."""
    text = sql.encode()
    for start, _ in reversed(duckdb.tokenize(sql)):
        if text[start : start + 1] == b";":
            text = text[:start]
        elif not text[start:].startswith((b"--", b"/*")):
            break
    return text.decode()


def defined(connection: duckdb.DuckDBPyConnection, sql: str, definitions: dict[str, str]) -> duckdb.DuckDBPyRelation:
    """Bind a statement, after making each derived table that it turns out to need."""
    while True:
        try:
            return connection.sql(sql)
        except duckdb.CatalogException as error:
            missing = MISSING.search(str(error))
            if not missing or missing[1].lower() not in definitions:
                raise
        defined(connection, definitions.pop(missing[1].lower()), definitions)


def answer(
    connection: duckdb.DuckDBPyConnection, sql: str, definitions: dict[str, str], rows: int, size: int
) -> dict[str, Any]:
    statements = connection.extract_statements(sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        return {"refusal": "not_select"}
    result = defined(connection, without_ending(statements[0].query), definitions)
    cells = [
        f"#{place}" if kind.id in NUMBERS | NUMBERS_UNSIGNED else f"#{place}::VARCHAR"
        for place, kind in enumerate(result.types, 1)
    ]
    found = result.limit(rows + 1).project(", ".join(cells)).fetchall()
    if sum(len(str(cell)) + 1 for row in found for cell in row) > size:
        return {"refusal": "size"}
    return {"columns": result.columns, "rows": found[:rows], "cut": len(found) > rows}


def main() -> None:
    request = json.load(sys.stdin)
    # The server kills this process on time. The alarm does so if the server is gone.
    signal.alarm(int(request["seconds"]) + 5)
    # DuckDB's own limit leaves out strings and lists under construction, and results.
    resource.setrlimit(resource.RLIMIT_DATA, (request["memory"] + OVERHEAD,) * 2)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    connection = locked(request["database"], request["memory"])
    try:
        reply = answer(connection, request["sql"], request["definitions"], request["rows"], request["size"])
    except (duckdb.OutOfMemoryException, MemoryError):
        reply = {"refusal": "memory"}
    except duckdb.PermissionException:
        reply = {"refusal": "outside"}
    except duckdb.Error as error:
        reply = {"refusal": "mistake", "detail": str(error)[:2000]}
    json.dump(reply, sys.stdout, default=float)


if __name__ == "__main__":
    main()
