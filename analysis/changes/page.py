"""Write a comparison: one page in the report's look, changes.json, and each figure's table and query."""

from functools import partial
from pathlib import Path

from babel.numbers import format_decimal

from netcensus.files.terminal import say
from netcensus.snapshot.withheld import Withheld

from ..census import Census
from ..downloads import csv_bytes
from ..language import Language
from ..pages import Pages
from ..report import write_files
from . import pair
from .comparison import CHANGES, compare


def write_comparison(earlier: Path, later: Path, out: Path, lang: str = "en", withheld: Withheld | None = None) -> Path:
    """Return the path of `index.html`. Progress and warnings go to the terminal."""
    language = Language(lang)
    write_files(out, {})
    withheld = Withheld.around(later) if withheld is None else withheld
    comparison = compare(earlier, later, say, withheld)
    with Census(later, withheld=withheld) as census:
        page = Pages(census, language).render(
            "changes.html", comparison=comparison, changes=CHANGES, signed=partial(_signed, language)
        )
    contents = {"changes.json": comparison.to_json().encode()}
    for name, table in comparison.tables.items():
        contents[f"data/{name}.csv"] = csv_bytes(table)
        contents[f"queries/{name}.sql"] = pair.script(name, comparison.earlier, comparison.later).encode()
    write_files(out, contents | {"index.html": page.encode()})
    english = Language("en")
    for warning in comparison.warnings:
        say("Warning: " + english.text(f"changes.warnings.{warning['kind']}", **warning))
    return out / "index.html"


def _signed(language: Language, value: float | None, unit: str = "%") -> str:
    """A growth as a percentage, or with no unit a number of points. A small shift is not rounded to none."""
    if not value:
        return "\N{EN DASH}" if value is None else "0"
    size = abs(value) * (100 if unit else 1)
    pattern = "@" if size < 0.1 else "#,##0" if size >= 100 else "#,##0.0"
    return ("+" if value > 0 else "\N{MINUS SIGN}") + format_decimal(size, pattern, locale=language.locale) + unit
