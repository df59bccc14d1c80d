"""Text from the web stays text when a CSV file is opened in a spreadsheet."""

import re
from typing import Final, TypeVar

T = TypeVar("T")

# Spreadsheets skip blanks before a formula, and some take the full-width signs too.
# The pattern means the same to Python and to Arrow, which guards whole columns with it.
FORMULA_START: Final = "^(?:[\t\r\n]|[\x00-\x20\xa0\u3000\ufeff]*[-=+@＝＋－＠])"
TEXT_MARK: Final = "'"

_formula = re.compile(FORMULA_START).match


def as_text(value: T) -> T | str:
    """Put an apostrophe before a string that would be read as a formula. Numbers and None pass as they are."""
    return TEXT_MARK + value if isinstance(value, str) and _formula(value) else value
