"""A figure's table as CSV, and for one that SQL cannot compute, the program that prints it."""

import sys
from typing import Final

import pandas as pd

from netcensus.files.spreadsheet import as_text
from netcensus.rules.contacts import hide_contacts
from netcensus.tables import Row

_PROGRAM: Final = """\
# Run this with the Python of NetCensus in the folder of the census's snapshot. It prints the table.
{imports}
from netcensus.analysis.downloads import print_csv

print_csv({expression})
"""
_IMPORTS: Final = {
    "Census": "from netcensus.analysis.census import Census",
    "series": "from netcensus.analysis import series  # It reads the earlier censuses' snapshots too.",
}


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """With a byte order mark, by which spreadsheets know UTF-8, and with no cell that they would run."""
    cells = {name: [as_text(hide_contacts(cell)) for cell in frame[name]] for name in frame.columns}
    return pd.DataFrame(cells, dtype=object).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def print_csv(rows: list[Row]) -> None:
    sys.stdout.buffer.write(csv_bytes(pd.DataFrame(rows, dtype=object)))


def program_files(name: str, rows: list[Row], expression: str) -> dict[str, bytes]:
    """By path, the table and its program. `expression` gives the rows, and starts with a name of `_IMPORTS`."""
    imports = next(line for start, line in _IMPORTS.items() if expression.startswith(start))
    return {
        f"data/{name}.csv": csv_bytes(pd.DataFrame(rows, dtype=object)),
        f"queries/{name}.py": _PROGRAM.format(imports=imports, expression=expression).encode(),
    }
