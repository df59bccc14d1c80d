"""The parameters of a request that a page knows, checked."""

import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import Final

from .refusal import Refusal

LONGEST_TEXT: Final = 300


def given_among(known: Sequence[str], parameters: Mapping[str, str], elsewhere: Collection[str] = ()) -> dict[str, str]:
    """Shared links gather parameters of any name, such as `fbclid`, so unknown ones are ignored.

    But a misspelt one, or one that only applies `elsewhere`, is refused: its author expects rows to be left out.
    """
    given = {name: value.strip() for name, value in parameters.items() if value.strip()}
    for name, value in given.items():
        if name not in known:
            if name in elsewhere or get_close_matches(name.lower(), known, cutoff=0.75):
                raise Refusal(400, "parameter", name=name, choices=", ".join(known))
        elif len(value) > LONGEST_TEXT:
            raise Refusal(400, "long", name=name, most=LONGEST_TEXT)
        elif name == "page" and not re.fullmatch("[1-9][0-9]{0,8}", value):
            raise Refusal(400, "page_number", value=value)
    return {name: value for name, value in given.items() if name in known}
