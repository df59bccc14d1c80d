"""Values from the web, made safe for any back end."""

import math
import re
from typing import Any, Final

from netcensus.tables import Row

# UTF-8 has no lone surrogates, and much software takes a NUL for the end of a text.
_UNSTORABLE: Final = re.compile("[\x00\ud800-\udfff]")


def clean(value: Any) -> Any:
    """A character that cannot be stored becomes U+FFFD. A number that cannot be stored becomes unknown."""
    if isinstance(value, str):
        return value if value.isascii() and "\0" not in value else _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [clean(item) for item in value]
    return value


def clean_row(row: Row) -> Row:
    return {name: value and clean(value) for name, value in row.items()}
