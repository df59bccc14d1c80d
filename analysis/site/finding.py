"""Find sites and domains by what a visitor types: with or without accents, hyphens, `www.` or a scheme."""

import re
from functools import cached_property
from typing import Final
from urllib.parse import unquote

from ada_url import URL

from ..names import folded, readable
from .database import SiteDatabase

MOST_HOPS: Final = 10
_OPENING: Final = re.compile(r"^\s*(https?://)?(www\.(?=.))?", re.IGNORECASE)


def host_name(typed: str) -> str:
    """A name as the census writes it, from one that may have capitals or accents, or be a whole URL."""
    try:
        return URL(typed if "://" in typed else f"http://{typed}").hostname.removesuffix(".")
    except ValueError:
        return typed


def sought(typed: str) -> str:
    """What to look for in folded names and URLs."""
    return folded(unquote(_OPENING.sub("", typed))) or typed


def folded_sql(column: str) -> str:
    """As `folded`, of a column of names or URLs. They are ASCII, and few have anything to decode."""
    decoded = f"replace(strip_accents(coalesce(try(url_decode({column})), {column})), ' ', '')"
    return f"replace(lower(if(contains({column}, '%'), {decoded}, {column})), '-', '')"


class Finder:
    def __init__(self, database: SiteDatabase) -> None:
        self._database = database

    def site(self, typed: str) -> str | None:
        """The site of that name, else the one that its home page redirects to, else the one that is spelt like it."""
        name = host_name(typed)
        if self._has("site_rankings", "host", name):
            return name
        steps = self._database.ask("home_redirects", host=name)
        for _ in range(MOST_HOPS):
            if not steps:
                break
            target = steps[0]["redirect_to"]
            if self._has("site_rankings", "host", host := host_name(target)):
                return host
            steps = self._database.ask("redirect", host=host, url=target)
        twin = name.removeprefix("www.") if name.startswith("www.") else f"www.{name}"
        if self._has("site_rankings", "host", twin):
            return twin
        # A name that the crawl met is its own, however like another it is.
        return None if self._has("discovered", "host", name) else self._spelt_like("site_rankings", "host", name)

    def domain(self, typed: str) -> str | None:
        name = host_name(typed)
        return (
            name
            if self._has("domain_rankings", "domain", name)
            else self._spelt_like("domain_rankings", "domain", name)
        )

    def coded_with(self, part: str, *, at_end: bool = False) -> list[str]:
        """The names in punycode that have this folded part once they are decoded, which SQL cannot do."""
        return [name for name, text in self._coded.items() if (text.endswith(part) if at_end else part in text)]

    @cached_property
    def _coded(self) -> dict[str, str]:
        return {row["name"]: folded(readable(row["name"])) for row in self._database.ask("coded_names")}

    def _has(self, table: str, column: str, name: str) -> bool:
        return bool(self._database.rows(f"SELECT 1 FROM {table} WHERE {column} = $name LIMIT 1", name=name))

    def _spelt_like(self, table: str, column: str, name: str) -> str | None:
        """Only where there is no choice between two names."""
        bare = sought(readable(name))
        coded = [name for name in self.coded_with(bare) if self._coded[name].removeprefix("www.") == bare]
        rows = self._database.rows(
            f"""SELECT {column} AS name FROM {table}
            WHERE replace({column}, '-', '') IN ($bare, 'www.' || $bare) OR {column} IN (SELECT unnest($coded::TEXT[]))
            ORDER BY name DESC""",
            bare=bare,
            coded=coded,
        )
        return rows[0]["name"] if len({row["name"].removeprefix("www.") for row in rows}) == 1 else None
