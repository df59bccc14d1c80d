"""Take contacts, and sites that have opted out, from whole tables.

Python is slow, so DuckDB first picks the texts that could change.
"""

from functools import lru_cache
from typing import Final

import duckdb
import pyarrow as pa

from netcensus.rules.contacts import HIDDEN, SUSPECT_TEXT, SUSPECT_URL, URL_CHARACTERS, hide_contacts
from netcensus.snapshot.withheld import QUOTES, SHARED_NAME, WITHOUT_WWW, Withheld, owner_among

# Pages repeat their contacts, so Python remembers the latest ones.
REMEMBERED: Final = 20_000
# Made here and not by a page. Rows are joined by them, and one may be all digits.
HASHES: Final = ("digest", "text_digest", "text_fingerprint", "page_digest", "forms", "form", "signature", "jpeg")


def define_cleaning(connection: duckdb.DuckDBPyConnection) -> None:
    """Define `cleaned(text)`, and `suspect(text)` for whether it has to ask Python."""
    hidden = lru_cache(REMEMBERED)(hide_contacts)

    def hide(texts: pa.Array) -> pa.Array:
        return pa.array([hidden(text) for text in texts.to_pylist()], pa.string())

    connection.create_function("hide_contacts", hide, ["VARCHAR"], "VARCHAR", type="arrow")  # type: ignore[call-overload]
    connection.execute(
        f"""CREATE MACRO suspect(text) AS CASE
            WHEN text IS NULL THEN false
            WHEN NOT (starts_with(text, 'https://') OR starts_with(text, 'http://'))
            THEN regexp_matches(text, '{SUSPECT_TEXT}')
            -- One pass clears nearly every URL, and there may be hundreds of millions.
            WHEN NOT regexp_matches(text, '[^{URL_CHARACTERS}]|{SUSPECT_URL}') THEN false
            WHEN regexp_matches(text, '[^{URL_CHARACTERS}]') THEN regexp_matches(text, '{SUSPECT_TEXT}')
            ELSE true
        END;
        CREATE MACRO cleaned(text) AS CASE WHEN suspect(text) THEN hide_contacts(text) ELSE text END"""
    )


def define_withholding(connection: duckdb.DuckDBPyConnection, withheld: Withheld) -> None:
    """Define `withheld(text)`, for whether it names a site that has opted out."""

    def named(texts: pa.Array) -> pa.Array:
        return withheld.named_in_each(texts)

    connection.create_function("names_withheld", named, ["VARCHAR"], "BOOLEAN", type="arrow")  # type: ignore[call-overload]
    connection.execute(
        "CREATE MACRO withheld(text) AS CASE WHEN regexp_matches(text, '[.:]') THEN names_withheld(text) ELSE false END"
    )


def without_withheld(statement: str, types: dict[str, str]) -> str:
    """The SQL for the rows of `statement` that `netcensus.snapshot.withheld` lets through."""
    texts = [name for name, kind in types.items() if kind == "VARCHAR" and name not in (SHARED_NAME, *HASHES)]
    named = {name: f'withheld(given."{name}")' for name in texts}
    anywhere = " OR ".join(named.values())
    tests = named | {name: f'given."{name}" IS NOT NULL AND ({anywhere})' for name in QUOTES if name in named}
    cells = {name: f"""if({test}, '{HIDDEN}', given."{name}")""" for name, test in tests.items()}
    words = f"list_transform(split(line, ' '), lambda word: if(withheld(word), '{HIDDEN}', word))"
    for name in (name for name, kind in types.items() if kind == "VARCHAR[]" and name not in HASHES):
        cells[name] = f"""list_transform(given."{name}", lambda line: array_to_string({words}, ' '))"""
    columns = ", ".join(f'{cells[name]} AS "{name}"' if name in cells else f'given."{name}"' for name in types)
    owner = owner_among([name for name, kind in types.items() if kind == "VARCHAR"])
    kept = f'NOT withheld(given."{owner}")' if owner else "true"
    if owner in WITHOUT_WWW:
        kept += f""" AND NOT withheld('www.' || given."{owner}")"""
    if owner == SHARED_NAME:  # Here its sites are known, if it has any.
        domains = f"given.{owner} IN (SELECT {owner} FROM sites"
        kept = f"if({domains}), {domains} WHERE NOT withheld(host)), {kept})"
    return f"SELECT {columns} FROM ({statement}) AS given WHERE {kept}"


def cleaned_column(name: str, kind: str) -> str:
    """The SQL for a column without contacts."""
    column = f'"{name}"'
    if name in HASHES:
        return column
    if kind == "VARCHAR":
        return f"cleaned({column}) AS {column}"
    if kind == "VARCHAR[]":
        return f"list_transform({column}, lambda item: cleaned(item)) AS {column}"
    return f"cleaned({column}::VARCHAR) AS {column}" if "VARCHAR" in kind else column
