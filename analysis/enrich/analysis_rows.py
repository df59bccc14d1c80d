"""What one analysis makes of some pages. A page that it cannot analyse is counted, and leaves no rows."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa

from netcensus.snapshot.columnar import schema_of, to_arrow
from netcensus.tables import Row

from .base import Analysis
from .page import Page
from .registry import ARCHIVED_PAGES


class ArchivedPages(Analysis):
    """Runs with every analysis, to say which pages they were given."""

    name = "archived_pages"
    tables = {"archived_pages": ARCHIVED_PAGES}  # noqa: RUF012 - a ClassVar of its base.

    def read(self, page: Page) -> Iterator[tuple[str, Row]]:
        yield "archived_pages", {"url": page.url, "host": page.host, "probability": page.archived.probability}


class AnalysisRows:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._declared = {**analysis.tables, **analysis.drafts}
        self._names = {name: {column.name for column in table.columns} for name, table in self._declared.items()}
        self._types = {name: pa.struct(schema_of(table.columns)) for name, table in self._declared.items()}
        self._dated = {name for name, kind in self._types.items() if any(pa.types.is_temporal(f.type) for f in kind)}
        self._parts: defaultdict[str, list[pa.StructArray]] = defaultdict(list)

    def add(self, page: Page) -> None:
        """All of the page's rows, or none if it raises."""
        rows: defaultdict[str, list[Row]] = defaultdict(list)
        for name, row in self.analysis.read(page):
            rows[name].append(row)
        parts = {name: self._checked(name, rows[name]) for name in rows}
        for name, part in parts.items():
            self._parts[name].append(part)

    def tables(self) -> dict[str, pa.Table]:
        return {name: pa.Table.from_struct_array(pa.concat_arrays(parts)) for name, parts in self._parts.items()}

    def _checked(self, name: str, rows: list[Row]) -> pa.StructArray:
        """One array, which is far cheaper to make than a table."""
        if name not in self._declared:
            raise LookupError(f"{name!r} is not among its tables or drafts")
        if unknown := rows[0].keys() - self._names[name]:
            raise LookupError(f"{name} has no column {min(unknown)!r}")
        if name in self._dated:  # Seconds must be converted.
            return to_arrow(self._declared[name].columns, rows).to_struct_array().combine_chunks()
        return pa.array(rows, self._types[name])
