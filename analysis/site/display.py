"""How a column and its values read in one language."""

import re
from typing import Any, Final

from babel.numbers import format_decimal

from ..language import Language
from ..names import readable

VOLUME: Final = re.compile(r"(\w+_)?(bytes|size|weight)")
SHARE: Final = re.compile(r"(\w+_)?(share|reliability|availability)")
PLAIN: Final = ("year", "status", "asn")
# The texts that name the values of a column.
LABELS: Final = {
    "outcome": "ledger.outcomes.labels",
    "type": "content.types.labels",
    "verdict": "site.verdicts",
    "kind": "sites.kinds.labels",
    "unseen": "sites.unseen.labels",
    "use": "use.labels",
    "error": "ledger.errors.labels",
    "dns_status": "site.dns",
    "cause": "site.causes",
}


def heading(language: Language, column: str) -> str:
    return language.texts.get(f"site.columns.{column}", column.replace("_", " ").capitalize())


def cell(language: Language, column: str, value: Any) -> str:
    """The end of a column's name chooses the format of its numbers."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return language.text("site.yes" if value else "site.no")
    if isinstance(value, list):
        return ", ".join(str(readable(item)) for item in value)
    if column == "tls_faults":
        return ", ".join(language.texts.get(f"web.faults.labels.{code}", code) for code in value.split(";"))
    if column in LABELS:
        return language.texts.get(f"{LABELS[column]}.{value}", str(value))
    if isinstance(value, str) or column in PLAIN or not hasattr(value, "real"):
        return str(readable(value))
    if column == "pagerank":
        return format_decimal(value, "@@@", locale=language.locale)
    if VOLUME.fullmatch(column):
        return language.volume(value)
    if SHARE.fullmatch(column):
        return language.percent(value)
    if "seconds" in column or column.startswith("access_time"):
        return f"{language.number(round(value * 1000, 1))}\N{NO-BREAK SPACE}ms"
    return language.number(value)
