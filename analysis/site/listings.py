"""The lists of the site, and a visitor's choice of their rows. Names in SQL come from here, never from a request."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final, get_args

from netcensus.tables import OUTCOMES, NetworkError, Row

from .bounds import EVIDENCE
from .database import SiteDatabase
from .finding import Finder, folded_sql, host_name, sought
from .parameters import given_among
from .refusal import Refusal

PAGE_ROWS: Final = 50
# The most rows that paging reaches and that a CSV file holds.
MOST_ROWS: Final = 100_000
CHOICES: Final = {
    "type": ("text", "application", "image", "audio", "video", "other"),
    "outcome": OUTCOMES,
    "error": get_args(NetworkError),
    "cause": ("404", "410", "nxdomain"),
    "use": (
        "active",
        "redirect",
        "parked",
        "default",
        "empty",
        "error",
        "blocked",
        "excluded",
        "no_web",
        "no_dns",
        "unknown",
    ),
}
FILTER_COLUMNS: Final = {"type": "type_group", "year": "coalesce(year::VARCHAR, 'undated')"}
QUALITY: Final = "quality_"
NUMBER_TYPE: Final = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DOUBLE|FLOAT|DECIMAL\(.*\)")


@dataclass(frozen=True)
class Listing:
    """`shown` starts with the column that names a row. Every number in `table` can be sorted by as well.

    `unique` is the condition for the rows that the report counts. `details` are told within the cells of `shown`.
    """

    table: str
    shown: tuple[str, ...]
    sort: str
    searched: tuple[str, ...]
    filters: tuple[str, ...] = ()
    unique: str | None = None
    details: tuple[str, ...] = ()


LISTINGS: Final = {
    "sites": Listing(
        "site_rankings",
        ("host", "resources", "pages", "bytes", "links_in", "links_out", "pagerank", "quality_score"),
        sort="resources",
        searched=("host", "title", "description"),
        filters=("kind", "domain", "provider"),
        unique="alias_of IS NULL",
        details=("title", "alias_of"),
    ),
    "domains": Listing(
        "domain_rankings",
        ("domain", "use", "standards_kept", "standards_known", "sites", "resources", "pages", "bytes"),
        sort="resources",
        searched=("domain",),
        filters=("use",),
    ),
    "providers": Listing(
        "provider_profiles",
        ("provider", "provider_name", "sites", "resources", "pages", "bytes"),
        "sites",
        ("provider", "provider_name"),
    ),
    "pages": Listing(
        "page_profiles",
        ("url", "size", "weight", "embeds", "links_in", "links_out", "broken"),
        sort="links_in",
        searched=("url", "title"),
        filters=("host",),
        unique="NOT is_copy",
        details=("host", "title"),
    ),
    "resources": Listing(
        "discovered",
        ("url", "outcome", "status", "mime", "size", "year", "verdict"),
        sort="size",
        searched=("url",),
        filters=("type", "year", "outcome", "error", "host"),
        unique="verdict = 'unique'",
        details=("host", "type_group", "error", "dns_status", "redirect_to", "reason", "title"),
    ),
    "broken-links": Listing(
        "broken_links",
        ("source", "target", "cause"),
        sort="source",
        searched=("source", "target"),
        filters=("cause", "host"),
        unique="NOT is_copy",
        details=("host", "ends_at", "is_embedded", "is_copy"),
    ),
}
FILTERS: Final = {"unique", *(name for listing in LISTINGS.values() for name in listing.filters)}
NAMING: Final = ("host", "domain", "provider", "url", "source", "target")  # The columns that tell rows apart.


class Selection:
    """The rows of a listing that the parameters of a request ask for."""

    def __init__(self, database: SiteDatabase, finder: Finder, name: str, parameters: Mapping[str, str]) -> None:
        self._database = database
        self._finder = finder
        self.name = name
        self.listing = listing = LISTINGS[name]
        self.types = database.tables[listing.table]
        self.numbers = [column for column, kind in self.types.items() if NUMBER_TYPE.fullmatch(kind)]
        shown = [column for column in listing.shown if column in self.types]
        self.sortable = list(dict.fromkeys([*shown, *self.numbers]))
        self.filters = [name for name in listing.filters if name in self.types or name in FILTER_COLUMNS]
        known = ["q", *self.filters, *(["unique"] if listing.unique else []), "sort", "order", "page"]
        self.given = given_among(known, parameters, elsewhere=FILTERS)
        self._check()
        # The domains of a census with only a survey have no sizes.
        self.sort = self.given.get("sort", listing.sort if listing.sort in self.types else "standards_kept")
        self.order = self.given.get("order", self.first_order(self.sort))
        self.page = int(self.given.get("page", 1))
        if self.sort.startswith(QUALITY):  # The score is shown with its parts.
            shown = [shown[0], *(column for column in self.numbers if column.startswith(QUALITY))]
        self.columns = list(dict.fromkeys([*shown, self.sort]))
        self._where, self._values = self._conditions()
        self.total: int = database.rows(f"SELECT count(*) AS n {self._where}", **self._values)[0]["n"]
        self.last_page = max(1, -(-min(self.total, MOST_ROWS) // PAGE_ROWS))
        if self.page > self.last_page:
            raise Refusal(404, "page", last=self.last_page)
        self.offset = (self.page - 1) * PAGE_ROWS

    def first_order(self, column: str) -> str:
        return "desc" if column in self.numbers else "asc"

    def rows(self, most: int = PAGE_ROWS) -> list[Row]:
        columns = dict.fromkeys(
            [*self.columns, *self.listing.details, *(name for name in EVIDENCE if name in self.types)]
        )
        return self._select(list(columns), most, self.offset)

    def download(self) -> tuple[list[str], list[Row]]:
        """Every column, except among URLs, which have too many to sort in memory."""
        brief = [*self.columns, *(name for name in self.listing.details if name != "title")]
        columns = brief if self.name == "resources" else list(self.types)
        return columns, self._select(columns, MOST_ROWS, 0)

    def _select(self, columns: list[str], most: int, offset: int) -> list[Row]:
        names = ", ".join(f'"{column}"' for column in columns)
        order = (
            f'"{self.sort}" {self.order} NULLS LAST, {", ".join(name for name in self.listing.shown if name in NAMING)}'
        )
        statement = f"SELECT {names} {self._where} ORDER BY {order} LIMIT {most} OFFSET {offset}"
        return self._database.rows(statement, **self._values)

    def _check(self) -> None:
        choices = {**CHOICES, "sort": self.sortable, "order": ("asc", "desc"), "unique": ("yes",)}
        for name, value in self.given.items():
            if name in choices and value not in choices[name]:
                raise Refusal(400, "choice", name=name, value=value, choices=", ".join(choices[name]))
            if name == "year" and not re.fullmatch("[0-9]{4}|undated", value):
                raise Refusal(400, "year", value=value)

    def _conditions(self) -> tuple[str, dict[str, object]]:
        values: dict[str, object] = {name: self.given[name] for name in self.filters if name in self.given}
        conditions = [f"{FILTER_COLUMNS.get(name, name)} = ${name}" for name in values if name != "host"]
        if "domain" in values:
            values["domain"] = self._finder.domain(self.given["domain"]) or self.given["domain"]
        if "host" in values:  # A name that is no site stands for the one that it leads to as well.
            values["host"] = name = host_name(self.given["host"])
            values["site"] = self._finder.site(name) or name
            conditions.append("host IN ($host, $site)")
        if "year" in values:
            conditions.append("outcome = 'ok'")  # Only a resource can be undated.
        if "unique" in self.given and self.listing.unique:
            conditions.append(self.listing.unique)
        if words := self.given.get("q"):
            conditions.append(f"({' OR '.join(self._searches(words, values))})")
        return f"FROM {self.listing.table} WHERE {' AND '.join(conditions) or 'true'}", values

    def _searches(self, words: str, values: dict[str, object]) -> Iterator[str]:
        """The conditions of which a row must meet one. Their parameters are added to `values`."""
        values["part"] = part = sought(words)
        name, slash, path = part.partition("/")
        coded = self._finder.coded_with(name, at_end=bool(slash)) if name else []
        for column in self.listing.searched:
            if column in ("host", "domain"):
                whole = self._finder.site(words) if column == "host" else self._finder.domain(words)
                values |= {"part": name or part, "names": [*coded, whole or host_name(words)]}
                yield f"contains({folded_sql(column)}, $part) OR {column} IN (SELECT unnest($names::TEXT[]))"
            elif column in NAMING:
                yield f"contains({folded_sql(column)}, $part)"
                if coded:
                    values |= {"names": coded, "path": slash + path}
                    yield f"""CASE WHEN contains({column}, 'xn--') THEN contains({folded_sql(column)}, $path)
                        AND list_contains($names, split_part(split_part({column}, '/', 3), ':', 1)) END"""
            else:
                values["q"] = words
                yield f"contains(lower(strip_accents({column})), lower(strip_accents($q)))"
