"""Which values of a profile or a list are lower bounds."""

from functools import cached_property
from typing import Any, Final

from netcensus.tables import Row

from ..marks import marked
from .database import SiteDatabase

# As in the report: some targets were not checked, and what a page loads by script has no known size.
ALWAYS: Final = ("broken", "weight")
# Counts that more of the same site could only raise, and those that more of any site could.
OWN: Final = ("resources", "unique_resources", "pages", "bytes", "depth", "https_resources", "links", "links_out")
SHARED: Final = ("sites", "links_in", "external_links_in", "referring_sites")
CUT_SHORT: Final = ("limited", "unfinished", "unseen")
EVIDENCE: Final = (*CUT_SHORT, "unknown_sizes")  # The columns that a row needs in order to be judged.


class Bounds:
    def __init__(self, database: SiteDatabase) -> None:
        self._database = database

    def value(self, column: str, row: Row) -> Any:
        """With its mark, which every number format shows."""
        return marked(row[column], "lower") if self.is_lower(column, row) else row[column]

    def is_lower(self, column: str, row: Row) -> bool:
        if row.get(column) is None:
            return False
        if column in SHARED:
            return bool(self._database.manifest["partial"])
        if column not in OWN:
            return column in ALWAYS
        is_sum_of_cut = "host" not in row and (row.get("domain") or row.get("provider")) in self._cut_short
        return bool(is_sum_of_cut or any(map(row.get, CUT_SHORT)) or (column == "bytes" and row.get("unknown_sizes")))

    @cached_property
    def _cut_short(self) -> set[str]:
        return {row["name"] for row in self._database.ask("cut_short")}
