"""What a visitor's query may name: the tables of the prepared file, and the derived tables and metrics of the analysis.

A metric that the report shows has the report's rows. What else the file lacks is made by the query that names it, from
the file's own rows. So it costs nothing to prepare, and can hold nothing that the file withholds.
"""

import re
import tomllib
from collections.abc import Collection
from importlib.resources import files
from typing import Final, NamedTuple

from .. import sql, stored
from .database import SiteDatabase

# The operator's own lists, which may not be theirs to publish.
PRIVATE: Final = ("domain_groups", "outside_names", "registry_sample", "provider_ranges")
FIRST: Final = ("site_rankings", "domain_rankings", "unique_resources", "resources", "page_profiles", "broken_links")
_REPORTED: Final = 'SELECT unnest(listed) FROM (SELECT unnest("{}") AS listed FROM site.metrics)'
_ADDED: Final = {
    "type_group": "`text`, `application`, `image`, `audio`, `video` or `other`.",
    "is_page": "It is HTML.",
    "dated_at": "The valid Last-Modified, else the date that the page or its sitemap states.",
    "year": "The year of `dated_at`.",
    "verdict": "`unique`, `copy` or `variant`.",
    "verdict_reason": "Why it is a copy or a variant.",
    "counted_as": "The resource that stands for a copy or a variant.",
    "is_copy": "Another resource with the same body stands for it.",
}
# Tables that have the columns of others.
_COLUMNS_OF: Final = {
    "site_rankings": ("site_profiles", "site_link_profiles", "site_quality_profiles"),
    "domain_rankings": ("domains", "domain_standards"),
    "sites": ("hosts",),
    **dict.fromkeys(("discovered", "found", "unique_resources", "pages"), ("resources",)),
}


class Entry(NamedTuple):
    name: str
    description: str
    columns: list[tuple[str, str, str]]  # Name, type and meaning. Not known until a derived table is made.


class Catalogue:
    def __init__(self, database: SiteDatabase) -> None:
        held, views, metrics = database.tables, sql.statements("views"), sql.statements("queries")
        derived = {name: text for name, text in sql.definitions().items() if name not in held}
        reported = {row["column_name"] for row in database.rows("DESCRIBE site.metrics")}
        named = {
            name: f'CREATE VIEW "{name}" AS\n{_REPORTED.format(name) if name in reported else text}'
            for name, text in metrics.items()
            if name not in (*held, *derived, *PRIVATE)
        }
        self.private = _built_on(PRIVATE, derived | named)
        self.definitions = {
            name: re.sub(r"^CREATE ", "CREATE TEMP ", text, flags=re.MULTILINE)
            for name, text in (derived | named).items()
            if name not in self.private
        }
        about = database.manifest["meanings"] | {name: sql.description(views[name]) for name in views}
        meanings = _column_meanings()

        def entry(name: str) -> Entry:
            known = {
                key: text for table in _COLUMNS_OF.get(name, (name,)) for key, text in meanings.get(table, {}).items()
            }
            columns = [(column, kind.lower(), known.get(column, "")) for column, kind in held[name].items()]
            return Entry(name, about.get(name, ""), columns)

        self.groups = {
            "first": [entry(name) for name in FIRST],
            "held": [entry(name) for name in held if name not in FIRST],
            "derived": [Entry(name, about[name], []) for name in views if name in self.definitions],
            "metrics": [Entry(name, sql.description(metrics[name]), []) for name in named if name in self.definitions],
        }


def _built_on(tables: Collection[str], statements: dict[str, str]) -> list[str]:
    """Those tables, and whatever reads them."""
    found, reads = set(tables), {name: set(sql.relations(text)) for name, text in statements.items()}
    while more := {name for name in reads.keys() - found if reads[name] & found}:
        found |= more
    return sorted(found)


def _column_meanings() -> dict[str, dict[str, str]]:
    meanings = {
        name: {column.name: column.meaning for column in table.columns} for name, table in stored.known_tables().items()
    }
    meanings["resources"] |= _ADDED
    return meanings | tomllib.loads((files("netcensus.analysis") / "columns.toml").read_text("utf-8"))
