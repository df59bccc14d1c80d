"""Apply `hide_contacts` to whole columns. Python is slow, so DuckDB first picks the texts that could change."""

from functools import lru_cache
from typing import Final

import duckdb
import pyarrow as pa

from ..privacy import SUSPECT, SUSPECT_ADDRESS, hide_contacts

# Pages repeat their contacts, so Python remembers the latest ones.
REMEMBERED: Final = 20_000


def define_cleaning(connection: duckdb.DuckDBPyConnection) -> None:
    """Define `cleaned(text)`, and `suspect(text)` for whether it has to ask Python."""
    hidden = lru_cache(REMEMBERED)(hide_contacts)

    def hide(texts: pa.Array) -> pa.Array:
        return pa.array([hidden(text) for text in texts.to_pylist()], pa.string())

    connection.create_function("hide_contacts", hide, ["VARCHAR"], "VARCHAR", type="arrow")  # type: ignore[call-overload]
    connection.execute(
        f"""CREATE MACRO suspect(text) AS CASE
            WHEN contains(text, ':') THEN regexp_matches(text, '{SUSPECT}')
            ELSE regexp_matches(text, '{SUSPECT_ADDRESS}')
        END;
        CREATE MACRO cleaned(text) AS CASE WHEN suspect(text) THEN hide_contacts(text) ELSE text END"""
    )


def cleaned_column(name: str, kind: str) -> str:
    """The SQL for a column without contacts."""
    column = f'"{name}"'
    if kind == "VARCHAR":
        return f"cleaned({column}) AS {column}"
    if kind == "VARCHAR[]":
        return f"list_transform({column}, lambda item: cleaned(item)) AS {column}"
    return f"cleaned({column}::VARCHAR) AS {column}" if "VARCHAR" in kind else column
