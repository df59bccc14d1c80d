"""Sites, and folders of sites, that are probably local copies of a foreign original. `mirror_rules.py` decides."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Final

from netcensus.model.urls import host_of
from netcensus.tables import Row

from .. import Analysis, Column, Page, Table
from ..mirror_rules import LEAST_PAGES, Folder, mirrors_among
from ..mirror_signs import domain_of, path_of, signs_of
from ..terms import define

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

DEEPEST: Final = 8  # Folders down at which a mirror may begin.
_LISTING: Final = re.compile(r"(?:index of|directory listing (?:for|of)) /", re.IGNORECASE)

_PLACES: Final = f"""
    CREATE MACRO folders_above(path) AS (
        list_transform(range(1, least(len(string_split(path, '/')), {DEEPEST + 2})),
            lambda depth: array_to_string(string_split(path, '/')[:depth], '/') || '/')
    );
    -- An original is foreign if it is neither in the census nor under the country's domain.
    CREATE TABLE signs AS
    FROM mirror_signs SEMI JOIN found USING (url)
    WHERE domain IS NULL OR (
        domain NOT IN (SELECT domain FROM hosts SEMI JOIN discovered USING (host) WHERE domain IS NOT NULL)
        AND NOT ends_with(domain, '.' || getvariable('country')));
    CREATE TABLE held AS
    SELECT host, url, digest, is_page, unnest(folders_above(regexp_extract(url, '^[^/]+//[^/]+([^?]*)', 1))) AS folder
    FROM found SEMI JOIN signs USING (host);
"""
# A sign counts for its folder and for each one between that and the page.
_FOLDERS: Final = f"""
    WITH spread AS (
        SELECT host, url, held.folder, kind, domain, original || held.folder[len(signs.folder) + 1:] AS original
        FROM signs JOIN held USING (host, url)
        WHERE held.folder = signs.folder OR (kind IN ('canonical', 'mark') AND starts_with(held.folder, signs.folder))
    ), votes AS (
        SELECT
            host, folder, domain, min(url) AS example,
            count(*) FILTER (kind = 'canonical') AS canonical, count(*) FILTER (kind = 'mark') AS mark,
            count(DISTINCT url) FILTER (kind IN ('canonical', 'mark')) AS pointing,
            count(*) FILTER (kind = 'statement') AS statement, count(*) FILTER (kind = 'links') AS links,
            count(*) FILTER (kind = 'name' AND domain IS NOT NULL) AS titled,
            arg_min(original, (kind IN ('links', 'name'), len(original), original)) AS original
        FROM spread GROUP BY host, folder, domain
        QUALIFY row_number() OVER (
            PARTITION BY host, folder ORDER BY pointing DESC, statement DESC, titled DESC, links DESC, domain
        ) = 1
    ), seen AS (
        SELECT
            host, held.folder, language, names_country, is_listing,
            coalesce(starts_with(held.folder, names.folder), false) AS named,
            path = held.folder AND url NOT IN (SELECT url FROM signs WHERE kind IN ('canonical', 'mark')) AS own_front
        FROM mirror_pages JOIN held USING (host, url)
        LEFT JOIN (SELECT url, folder FROM signs WHERE kind = 'name') AS names USING (url)
    ), tallies AS (
        SELECT
            host, folder, count(*) AS archived, count(*) FILTER (language IN getvariable('languages')) AS national,
            count(language) - national AS "foreign", count(*) FILTER (names_country) AS local,
            count(*) FILTER (is_listing) AS listings, count(*) FILTER (named) AS named, bool_or(own_front) AS own_front
        FROM seen GROUP BY host, folder
    ), commonest AS (
        SELECT host, folder, language FROM seen WHERE language IS NOT NULL GROUP BY host, folder, language
        QUALIFY row_number() OVER (PARTITION BY host, folder ORDER BY count(*) DESC, language) = 1
    )
    SELECT {", ".join(f'"{name}"' for name in Folder._fields)}
    FROM votes JOIN tallies USING (host, folder) LEFT JOIN commonest USING (host, folder)
    SEMI JOIN (
        SELECT host, folder FROM held WHERE is_page GROUP BY ALL HAVING count(*) >= {LEAST_PAGES}
    ) USING (host, folder)
    ORDER BY host, folder
"""
# An alias of a mirror is one too, or the pages that it stands for would stay in the count.
_WITH_ALIASES: Final = f"""
    WITH bodies AS (
        SELECT digest, folder, min(host) AS mirror
        FROM held JOIN judged USING (host, folder) WHERE is_page GROUP BY digest, folder
    ), alike AS (
        SELECT host, folder, min(mirror) AS mirror, min(url) AS example, count(*) AS shared
        FROM found JOIN bodies USING (digest)
        WHERE starts_with(regexp_extract(url, '^[^/]+//[^/]+(.*)', 1), folder)
        GROUP BY host, folder HAVING shared >= {LEAST_PAGES}
    ), aliases AS (
        SELECT alike.* FROM alike JOIN found USING (host)
        WHERE is_page AND starts_with(regexp_extract(url, '^[^/]+//[^/]+(.*)', 1), folder)
        GROUP BY ALL HAVING 2 * any_value(shared) >= count(*)
    ), together AS (
        FROM judged
        UNION ALL BY NAME
        SELECT aliases.host, aliases.folder, original, ['alias'] AS evidence, aliases.example, language
        FROM aliases JOIN judged ON (judged.host, judged.folder) = (mirror, aliases.folder)
        WHERE NOT EXISTS (
            FROM judged AS own WHERE own.host = aliases.host
                AND (starts_with(aliases.folder, own.folder) OR starts_with(own.folder, aliases.folder))
        )
    )
    FROM together AS inside
    WHERE NOT EXISTS (
        FROM together AS around
        WHERE around.host = inside.host AND around.folder <> inside.folder AND starts_with(inside.folder, around.folder)
    )
    ORDER BY host, folder
"""
_PAGE: Final = (Column("url", "text", "The page."), Column("host", "text", "Its site."))


class ForeignMirrors(Analysis):
    name = "foreign_mirrors"
    version = 2
    tables = {  # noqa: RUF012
        "foreign_mirrors": Table(
            "One row for each site or folder that is probably a copy of a foreign original. No two overlap.",
            (
                Column("host", "text", "The site."),
                Column("folder", "text", "The path that holds the mirror: `/` for the whole site."),
                Column("original", "text", "The address of the probable original, where a sign gives it."),
                Column(
                    "evidence",
                    "texts",
                    "`canonical`, `mark`, `statement`, `name`, `links`, `listings`, `language` or `alias`.",
                ),
                Column("example", "text", "A page that shows it."),
                Column("language", "text", "The commonest language of its archived pages."),
                Column("archived", "integer", "The archived pages that it was judged by."),
                Column("pointing", "integer", "Those with a canonical link to the original, or a copier's mark."),
            ),
        )
    }
    drafts = {  # noqa: RUF012
        "mirror_pages": Table(
            "Every archived page.",
            (
                *_PAGE,
                Column("path", "text", "Its path."),
                Column("language", "text", "Its language."),
                Column("names_country", "boolean", "Its text names the country of its domain."),
                Column("is_listing", "boolean", "It is a server's list of files."),
            ),
        ),
        "mirror_signs": Table(
            "The signs of a mirror on those pages.",
            (
                *_PAGE,
                Column("kind", "text", "The kind of sign."),
                Column("folder", "text", "The path that would hold the mirror."),
                Column("original", "text", "What it would be a copy of."),
                Column("domain", "text", "The registered domain of that."),
            ),
        ),
    }

    def read(self, page: Page) -> Iterable[tuple[str, Row]]:
        place = {"url": page.url, "host": page.host}
        facts = {
            "path": path_of(page.url),
            "language": page.language,
            "names_country": any(name in page.text for name in _country_names(page.host.rpartition(".")[2])),
            "is_listing": _LISTING.match(page.title) is not None,
        }
        yield "mirror_pages", place | facts
        for sign in signs_of(page):
            domain = sign.original and domain_of(host_of(sign.original))
            yield "mirror_signs", place | sign._asdict() | {"domain": domain}

    def finish(self, database: "duckdb.DuckDBPyConnection") -> Iterator[tuple[str, "pa.RecordBatchReader"]]:
        from netcensus.snapshot.columnar import to_arrow

        define(database, "found")
        _set_country(database)
        database.execute(_PLACES)
        columns = self.tables["foreign_mirrors"].columns
        database.from_arrow(to_arrow(columns, [])).create("judged")
        batches = database.sql(_FOLDERS).to_arrow_reader(10_000)
        mirrors = mirrors_among(Folder(**row) for batch in batches for row in batch.to_pylist())
        with database.cursor() as writer:
            while rows := [folder._asdict() | {"evidence": signs} for folder, signs in islice(mirrors, 10_000)]:
                writer.from_arrow(to_arrow(columns, rows)).insert_into("judged")
        yield "foreign_mirrors", database.sql(_WITH_ALIASES).to_arrow_reader()


def _set_country(database: "duckdb.DuckDBPyConnection") -> None:
    """That of the commonest top-level domain. Where it is no country's, the commonest language counts as national."""

    def commonest(value: str, table: str) -> str:
        query = f"SELECT {value} AS value FROM {table} WHERE value <> '' GROUP BY ALL ORDER BY count(*) DESC, value"
        return next((str(row[0]) for row in database.sql(query).limit(1).fetchall()), "")

    ending = commonest("string_split(host, '.')[-1]", "hosts")
    languages = _languages(ending)
    database.execute("SET VARIABLE country = ?", [ending if languages else ""])
    database.execute("SET VARIABLE languages = ?", [languages or [commonest("language", "mirror_pages")]])


def _territory(ending: str) -> str:
    return "GB" if ending == "uk" else ending.upper()


def _languages(ending: str) -> list[str]:
    from babel.languages import get_official_languages

    official = get_official_languages(_territory(ending), regional=True, de_facto=True)
    return [code.partition("_")[0] for code in official]


@lru_cache(maxsize=256)
def _country_names(ending: str) -> frozenset[str]:
    from babel import Locale, localedata

    codes = filter(localedata.exists, ["en", *_languages(ending)])
    return frozenset(filter(None, (Locale.parse(code).territories.get(_territory(ending)) for code in codes)))
