"""Apply `hide_contacts` to whole columns. Python is slow, so DuckDB first picks the texts that could change."""

from typing import Final

import duckdb
import pyarrow as pa

from ..privacy import hide_contacts

# Wider than what is hidden: any sign of an address, any scheme but a leading http, any seven digits close together.
ADDRESS: Final = r"(?i)@|%(25)*40|[\[(]at[\])]"
SCHEME: Final = r"(?i)\pL%(25)*3A|[^ps\PL]:|[^t]p:|[^p]s:|[^t]ps:"
NUMBER: Final = r"(?i)(\p{Nd}([-.+()]|%[0-9a-f]{2})*){7}"


def define_cleaning(connection: duckdb.DuckDBPyConnection) -> None:
    def hide(texts: pa.Array) -> pa.Array:
        return pa.array([hide_contacts(text) for text in texts.to_pylist()], pa.string())

    connection.create_function("hide_contacts", hide, ["VARCHAR"], "VARCHAR", type="arrow")  # type: ignore[call-overload]
    connection.execute(
        f"""CREATE MACRO cleaned(text) AS CASE
            WHEN regexp_matches(text, '{ADDRESS}|{SCHEME}')
                OR (contains(text, ':') AND regexp_matches(text, '{NUMBER}'))
            THEN hide_contacts(text)
            ELSE text
        END"""
    )


def cleaned_column(name: str, kind: str) -> str:
    """The SQL for a column without contacts."""
    column = f'"{name}"'
    if kind == "VARCHAR":
        return f"cleaned({column}) AS {column}"
    if kind == "VARCHAR[]":
        return f"list_transform({column}, lambda item: cleaned(item)) AS {column}"
    return f"cleaned({column}::VARCHAR) AS {column}" if "VARCHAR" in kind else column
