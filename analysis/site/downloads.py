"""Rows as CSV: plain for programs, or as a spreadsheet in the reader's language expects them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Final

from babel.numbers import get_decimal_symbol

from netcensus.files.spreadsheet import as_text

from ..language import Language
from ..names import readable

FORMATS: Final = ("spreadsheet", "plain")
_NUMBER: Final = re.compile(r"(-?\d+(\.\d+)?(e[-+]?\d+)?)?")
_NAMING: Final = re.compile(r"(\w+_)?(label|version)")  # Columns in which `4.01` is a name.


def usual_format(language: Language) -> str:
    """A spreadsheet that writes a decimal comma cannot read the plain form."""
    return "plain" if get_decimal_symbol(language.locale) == "." else "spreadsheet"


def csv_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]], reader: Language | None = None) -> bytes:
    """For a `reader`, with their decimal sign, the separator that goes with it, and names as people write them."""
    point = get_decimal_symbol(reader.locale) if reader else "."

    def cell(value: object) -> object:
        if isinstance(value, list):
            value = ";".join(map(str, value))
        if reader and isinstance(value, float | Decimal):
            return str(value).replace(".", point)
        return as_text(readable(value) if reader else value)

    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if point == "," else ",")
    writer.writerow(map(as_text, columns))
    writer.writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def for_spreadsheet(plain: bytes, reader: Language) -> bytes:
    """One of the report's tables."""
    columns, *rows = list(csv.reader(io.StringIO(plain.decode("utf-8-sig"), newline=""))) or [[]]
    numeric = [
        not _NAMING.fullmatch(name) and all(_NUMBER.fullmatch(row[place]) for row in rows)
        for place, name in enumerate(columns)
    ]
    typed = (
        [Decimal(cell) if cell and is_number else cell for cell, is_number in zip(row, numeric, strict=True)]
        for row in rows
    )
    return csv_bytes(columns, typed, reader)
