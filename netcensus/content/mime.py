"""The declared type of a response, by the Fetch standard's "extract a MIME type"."""

import re
from functools import lru_cache
from typing import Final

PAGE_TYPES: Final = frozenset({"text/html", "application/xhtml+xml"})

_MAX_HEADER_LENGTH: Final = 4_096
_TOKEN: Final = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"
_SPACE: Final = " \t\r\n"
_VALUE: Final = re.compile(r'(?:[^",]|"(?:[^"\\]|\\.?)*"?)+', re.DOTALL)
_ESSENCE: Final = re.compile(rf"({_TOKEN}/{_TOKEN})[{_SPACE}]*(?=;|\Z)")
_PARAMETER: Final = re.compile(rf';[{_SPACE}]*([^;=]*)(?:=(?:"((?:[^"\\]|\\.?)*)"?[^;]*|([^;]*)))?', re.DOTALL)
_ESCAPE: Final = re.compile(r"\\(.)", re.DOTALL)


def media_type(values: list[str] | None) -> tuple[str | None, str | None]:
    """The lower-case `type/subtype` and the charset parameter, as written, of the Content-Type headers."""
    return _extract(", ".join(values)[:_MAX_HEADER_LENGTH]) if values else (None, None)


@lru_cache(maxsize=1_024)
def _extract(header: str) -> tuple[str | None, str | None]:
    essence = charset = None
    for value in _VALUE.findall(header):
        value = value.strip(_SPACE)
        found = _ESSENCE.match(value)
        if found is None or found[1] == "*/*":
            continue
        declared = found[1].lower()
        charset = _charset(value[found.end() :]) or (charset if declared == essence else None)
        essence = declared
    return essence, charset


def _charset(parameters: str) -> str | None:
    for name, quoted, bare in _PARAMETER.findall(parameters):
        if name.lower() == "charset" and (value := _ESCAPE.sub(r"\1", quoted) or bare.rstrip(_SPACE)):
            return value
    return None
