"""The words and number formats of one language.

`locales/LANG/NAME.toml` holds the texts whose keys start with `NAME.`. A text takes values as `{count:number}`,
`{share:percent}`, `{bytes:volume}`, `{started_at:date}`, `{started_at:moment}`, `{code:language}` or
`{count:site|sites}`. A number that is a bound or an estimate (marks.py) says so, in words or by a sign.
"""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from functools import wraps
from importlib.resources import files
from string import Formatter
from typing import Any, Final

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_compact_decimal, format_decimal, format_percent

from netcensus.errors import UsageError

from .marks import Mark, mark_of, plain

LOCALES: Final = {"en": "en_GB", "pt": "pt_PT"}
BYTE_UNITS: Final = ("B", "kB", "MB", "GB", "TB", "PB")
LEAST_SHARE: Final = 0.001
SIGNS: Final = {"lower": "≥", "upper": "≤", "estimate": "≈"}

_Format = Callable[["Language", Any], str]


def _signed(write: _Format) -> _Format:
    @wraps(write)
    def with_sign(language: "Language", value: Any) -> str:
        text, mark = _written(lambda number: write(language, number), value)
        return f"{SIGNS[mark]}\N{NO-BREAK SPACE}{text}" if mark else text

    return with_sign


def _written(write: Callable[[Any], str], value: Any) -> tuple[str, Mark | None]:
    """The text of a number, and the mark that it still needs."""
    text, mark = write(plain(value)), mark_of(value)
    if mark and text[0] in "<>":  # A share next to none or to all, which has a sign already.
        return (write(round(value)), mark) if (text[0], mark) in (("<", "lower"), (">", "upper")) else (text, None)
    return text, mark


class Language(Formatter):
    def __init__(self, code: str) -> None:
        if code not in LOCALES:
            raise UsageError(f"There is no report in the language {code!r}. Choose {' or '.join(LOCALES)}.")
        self.locale = Locale.parse(LOCALES[code])
        self.tag = LOCALES[code].replace("_", "-")
        self.texts: dict[str, str] = {}
        for path in (files("netcensus.analysis") / "locales" / code).iterdir():
            if path.name.endswith(".toml"):
                self.texts.update(_flatten(path.name.removesuffix(".toml"), tomllib.loads(path.read_text("utf-8"))))
        for key, english in Locale("en").languages.items():
            name = self.locale.languages.get(key, english)
            self.texts.setdefault(f"languages.{key}", name[0].upper() + name[1:])
        self.formats: dict[str, Callable[[Any], str]] = {
            "number": self.number,
            "rate": self.rate,
            "compact": self.compact,
            "percent": self.percent,
            "volume": self.volume,
            "date": self.date,
            "moment": self.moment,
            "language": self.language,
            "note": self.note,
        }

    def text(self, key: str, /, **values: object) -> str:
        """Plain text, never markup: a template escapes it along with the values in it."""
        text = self.format(self.texts[key], **values)
        opens_with_mark = text.startswith(tuple(self.texts[f"common.marks.{mark}"] + " " for mark in SIGNS))
        return text[0].upper() + text[1:] if opens_with_mark and self.texts[key][0] == "{" else text

    def format_field(self, value: Any, format_spec: str) -> str:
        if "|" in format_spec:
            one, other = format_spec.split("|")
            return one if value == 1 else other
        if not format_spec:
            return str(value)
        text, mark = _written(self.formats[format_spec], value)
        return f"{self.texts[f'common.marks.{mark}']} {text}" if mark else text

    def note(self, settings: Mapping[str, Any]) -> str:
        """The operator's note: the one for this language, or else the general one."""
        return str(settings.get(f"CENSUS_NOTE_{self.locale.language.upper()}") or settings.get("CENSUS_NOTE") or "")

    def language(self, code: str) -> str:
        """As it is written within a sentence."""
        return str(self.locale.languages.get(code, code))

    @_signed
    def number(self, value: float | None) -> str:
        return self.texts["common.unknown"] if value is None else format_decimal(value, locale=self.locale)

    @_signed
    def rate(self, value: float | None) -> str:
        """Three significant digits, or all the whole ones."""
        if value is None or value >= 100:
            return self.number(value and round(value))
        return format_decimal(float(f"{value:.3g}"), locale=self.locale, decimal_quantization=False)

    @_signed
    def compact(self, value: float) -> str:
        """Short enough for an axis."""
        if value < 10_000:
            return self.rate(value)
        return format_compact_decimal(value, locale=self.locale, fraction_digits=1)

    @_signed
    def percent(self, share: float | None) -> str:
        """A few is never rounded to none, nor most to all."""
        if share is None:
            return self.texts["common.unknown"]
        if 0 < share < LEAST_SHARE:
            return "<" + self.percent(LEAST_SHARE)
        if 1 - LEAST_SHARE < share < 1:
            return ">" + self.percent(1 - LEAST_SHARE)
        return format_percent(share, "0%" if share in (0, 1) else "0.0%", locale=self.locale)

    @_signed
    def volume(self, size: float | None) -> str:
        """In powers of ten, to three significant digits."""
        if size is None:
            return self.texts["common.unknown"]
        rounded = float(f"{size:.3g}")
        power = sum(rounded >= 1000**step for step in range(1, len(BYTE_UNITS)))
        return f"{self.number(rounded / 1000**power)}\N{NO-BREAK SPACE}{BYTE_UNITS[power]}"

    def date(self, seconds: float | None) -> str:
        if seconds is None:
            return self.texts["common.unknown"]
        return format_date(datetime.fromtimestamp(seconds, UTC), "long", locale=self.locale)

    def moment(self, seconds: float | None) -> str:
        if seconds is None:
            return self.texts["common.unknown"]
        return f"{self.date(seconds)}, {datetime.fromtimestamp(seconds, UTC):%H:%M} UTC"


def _flatten(prefix: str, table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(f"{prefix}.{key}", value)
        else:
            yield f"{prefix}.{key}", value
