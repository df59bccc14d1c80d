"""Copy a census's tables to the site's file.

Visitors' SQL sees the whole file, so it holds no contact, and nothing of a site that has opted out. Rows are sorted by
host or domain, so that a page reads only its own.
"""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

import duckdb
import pyarrow as pa

from netcensus.config import NOTES
from netcensus.files.terminal import say
from netcensus.rules import contacts
from netcensus.snapshot.withheld import Withheld
from netcensus.tables import TABLES

from .. import sql
from ..bounds import is_partial
from ..census import Census
from ..language import LOCALES, Language
from ..pages import Pages
from ..report import report_files
from ..series import Point
from . import catalogue, rendered, surveyed
from .cleaning import cleaned_column, define_cleaning, define_withholding, without_withheld

LARGE_TABLES: Final = ("resources", "links", "transactions")
# Of those tables, pages read only these columns of `resources`. All its numbers are here, for a list sorts by any.
SHOWN: Final = (
    *("url", "host", "depth", "stratum", "outcome", "reason", "status", "redirect_to", "error", "dns_status"),
    *("attempts", "mime", "size", "words", "title", "type_group", "is_page", "year"),
    *("verdict", "verdict_reason", "counted_as"),
)
RESOURCES: Final = """
    SELECT
        found.*, year(dated_at) AS year, coalesce(verdict, 'unique') AS verdict, set_aside.reason AS verdict_reason,
        counted_as, verdict IS NOT DISTINCT FROM 'copy' AS is_copy
    FROM found LEFT JOIN set_aside USING (url)
    UNION ALL BY NAME
    SELECT * FROM resources WHERE outcome != 'ok' OR stratum != 'surface'
"""
# A site whose home page redirects has the title and description of the site that it leads to.
SITE_PROFILES: Final = f"""
    SELECT site_profiles.* REPLACE (
        if(borrowed AND title IS NOT NULL, '{contacts.HIDDEN}', title) AS title,
        if(borrowed AND description IS NOT NULL, '{contacts.HIDDEN}', description) AS description
    )
    FROM site_profiles LEFT JOIN (SELECT host, withheld(served_by) AS borrowed FROM site_homes) USING (host)
"""
STATEMENTS: Final = {"resources": RESOURCES, "site_profiles": SITE_PROFILES} | rendered.STATEMENTS
VIEWS: Final = {
    "discovered": "FROM resources WHERE stratum = 'surface'",
    "found": "FROM discovered WHERE outcome = 'ok'",
    "verdicts": "SELECT url, host, verdict, verdict_reason AS reason, counted_as FROM found",
    "unique_resources": "FROM found WHERE verdict = 'unique'",
    "pages": "FROM unique_resources WHERE is_page",
    "copies": "SELECT url, verdict_reason AS reason, counted_as AS copy_of FROM found WHERE verdict = 'copy'",
    "variants": "SELECT url, verdict_reason AS reason, counted_as AS variant_of FROM found WHERE verdict = 'variant'",
    "sites": "SELECT * FROM (SELECT host FROM site_profiles) LEFT JOIN hosts USING (host)",
    "site_aliases": "SELECT host, alias_of FROM site_profiles WHERE alias_of IS NOT NULL",
    "site_kinds": "SELECT host, kind FROM site_profiles",
    "site_providers": "SELECT host, provider, provider_name FROM site_profiles WHERE provider IS NOT NULL",
}


class Source(Census):
    def __init__(self, snapshot: Path, *, withheld: Withheld) -> None:
        super().__init__(snapshot, withheld=withheld)
        self._began = time.monotonic()
        self._is_abandoned = False
        self.urls = int(self.sql("SELECT count(*) AS urls FROM resources")["urls"][0])

    def abandon(self) -> None:
        """From another thread. The copying ends with an InterruptException."""
        self._is_abandoned = True
        with suppress(duckdb.ConnectionException):  # It has just ended.
            self._database.interrupt()

    def copy_results(self, draft: Path, earlier: Sequence[Point]) -> None:
        """All but the large tables."""
        database = self._database
        define_cleaning(database)
        define_withholding(database, self.withheld)
        with self._attached(draft) as made:
            database.execute("CREATE SCHEMA IF NOT EXISTS prepared.site")
            others = [name for name in self._meanings if name not in (*TABLES, *surveyed.TABLES, *catalogue.PRIVATE)]
            filled = [name for name in others if database.sql(f"FROM {name} LIMIT 1").fetchall()]
            for name in others:
                if name not in filled and name not in made:
                    self._copy(name, f"SELECT * FROM {name}")
            # A query cannot make these, since it cannot read the manifest.
            facts = [name for name, text in sql.statements("views").items() if "manifest_fact" in sql.relations(text)]
            steps = ["hosts", *filled, *_profiles(), "broken_links", *facts, *surveyed.TABLES, "report"]
            for step in self._left("the site", steps, made):
                if step == "report":
                    self._write_report(earlier)
                elif step in surveyed.TABLES and self.withheld:
                    self._copy(step, surveyed.without_opted_out(step))
                else:
                    self._copy(step, STATEMENTS.get(step, f"SELECT * FROM {step}"))

    def copy_rows(self, draft: Path, *, is_brief: bool) -> None:
        """The large tables, which complete a file. A brief one gets only what pages read."""
        purpose, tables = ("the lists", LARGE_TABLES[:1]) if is_brief else ("the query page", LARGE_TABLES)
        with self._attached(draft) as made:
            for table in self._left(purpose, tables, made):
                self._copy(table, STATEMENTS.get(table, f"SELECT * FROM {table}"), SHOWN if is_brief else None)
            facts = self._facts(is_brief=is_brief)
            self._database.execute("CREATE OR REPLACE TABLE prepared.site.manifest AS SELECT ? AS content", [facts])
        with duckdb.connect(draft) as prepared:
            profiles = [name for name in _profiles() if name.startswith("site_") and name != "site_profiles"]
            if not prepared.sql("FROM site_quality_profiles LIMIT 1").fetchall():
                profiles.remove("site_quality_profiles")  # The lists then have no columns for it.
            joined = "".join(f" LEFT JOIN {name} USING (host)" for name in profiles)
            prepared.execute(
                f"CREATE OR REPLACE TABLE site_rankings AS FROM (FROM site_profiles{joined}) ORDER BY host"
            )
            surveyed.rank_domains(prepared)
            for name, statement in VIEWS.items():
                prepared.execute(f"CREATE OR REPLACE VIEW {name} AS {statement}")

    @contextmanager
    def _attached(self, draft: Path) -> Iterator[set[str]]:
        """As `prepared`. Gives the tables that it has already."""
        quoted = str(draft).replace("'", "''")
        self._database.execute(f"ATTACH '{quoted}' AS prepared (STORAGE_VERSION 'latest')")
        made = self._database.sql("SELECT table_name FROM duckdb_tables() WHERE database_name = 'prepared'")
        yield {name for (name,) in made.fetchall()}
        self._database.execute("DETACH prepared")

    def _left(self, purpose: str, steps: Sequence[str], made: Collection[str]) -> Iterator[str]:
        for number, step in enumerate(steps, 1):
            if self._is_abandoned:
                raise duckdb.InterruptException
            if step not in made:
                seconds = time.monotonic() - self._began
                say(f"Preparing {purpose}, {number} of {len(steps)}: {step} ({seconds:.0f} s so far)")
                yield step

    def _copy(self, table: str, statement: str, only: Sequence[str] | None = None) -> None:
        self._define(sql.relations(statement))
        rows = self._database.sql(statement)
        types = dict(zip(rows.columns, map(str, rows.types), strict=True))
        columns = ", ".join(cleaned_column(name, types[name]) for name in only or types)
        if self.withheld:
            statement = without_withheld(statement, types)
        order = "ORDER BY host" if "host" in types and table != "transactions" else ""
        if table in surveyed.TABLES:
            order = "ORDER BY domain"
        self._database.execute(f"CREATE TABLE prepared.{table} AS SELECT {columns} FROM ({statement}) {order}")

    def _write_report(self, earlier: Sequence[Point]) -> None:
        pages = {lang: Pages(self, Language(lang), earlier=earlier) for lang in LOCALES}
        files = [(lang, *file) for lang in LOCALES for file in report_files(self, pages[lang]).items()]
        self._write_metrics(sorted(pages["en"].metrics))
        self._database.execute(
            "CREATE TABLE prepared.site.report AS SELECT unnest(?) AS lang, unnest(?) AS path, unnest(?) AS content",
            [list(column) for column in zip(*files, strict=True)],
        )

    def _write_metrics(self, names: list[str]) -> None:
        """As one row, with the report's rows of each metric in a column."""
        columns = {}
        for name in names:
            schema = pa.Schema.from_pandas(self.metric(name), preserve_index=False)
            columns[name] = pa.array([self.public_rows(name)], pa.list_(pa.struct(schema)))
        self._database.register("report_metrics", pa.table(columns))
        self._database.execute("CREATE OR REPLACE TABLE prepared.site.metrics AS FROM report_metrics")

    def _facts(self, *, is_brief: bool) -> str:
        """Only what the pages show: the manifest also has the operator's settings."""
        facts = {name: self.manifest.get(name) for name in ("name", "hash", "finished_at", "counts")}
        facts["is_brief"] = is_brief
        facts["meanings"] = self._meanings
        facts["partial"] = bool(self.sample) or is_partial(self)
        facts["survey_only"] = self.is_survey_only
        facts["not_surveyed"] = int(self.survey["not_reached"]) if self.survey else 0
        if self.sample:
            facts["sample"] = {name: self.sample[name] for name in ("domains", "drawn")}
            facts["limited"] = int(self.rows("totals")[0]["limited"])
        return json.dumps(facts | {"settings": {name: self.manifest["settings"].get(name) for name in NOTES}})


def _profiles() -> list[str]:
    return [name for name in sql.statements("views") if name.endswith("_profiles")]
