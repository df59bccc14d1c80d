"""Make, once for a snapshot, the DuckDB file that the site reads.

Visitors' SQL sees the whole file, so it holds no contact, and nothing of a site that has opted out. Rows are sorted by
host or domain, so that a page reads only its own.
"""

import fcntl
import hashlib
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Final

import duckdb
import pyarrow as pa

from netcensus.config import NOTES
from netcensus.errors import StorageError
from netcensus.files.terminal import say
from netcensus.rules import contacts
from netcensus.snapshot.columnar import writing_to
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

ANALYSIS: Final = Path(__file__).parent.parent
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


def prepare(snapshot: Path, earlier: Sequence[Point] = (), withheld: Withheld | None = None) -> Path:
    """The path of the file, in the folder `site` beside the snapshot's. An interrupted one is carried on."""
    snapshot = snapshot.resolve()
    withheld = Withheld.around(snapshot) if withheld is None else withheld
    folder = (snapshot.parent if snapshot.name.startswith(".version-") else snapshot).parent / "site"
    path = folder / f"site-{_key(snapshot, earlier, withheld)}.duckdb"
    if path.exists():
        return path
    with writing_to(folder), (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():  # Another process may have made it while this one waited.
            for stale in folder.glob("site-*"):
                if stale.is_file() and not stale.name.startswith(path.stem):
                    stale.unlink()
            draft = path.with_suffix(".draft")
            try:
                with _Source(snapshot, withheld=withheld) as source:
                    source.copy_to(draft, earlier)
            except duckdb.IOException as error:
                cause = str(error).splitlines()[0]
                raise StorageError(f"Cannot prepare the site: {cause}. Free some disk space and try again.") from error
            draft.replace(path)
    return path


def _key(snapshot: Path, earlier: Sequence[Point], withheld: Withheld) -> str:
    """The snapshot's hash, and one of all else that shapes the file: earlier censuses, opt-outs, providers and code."""
    manifest = (snapshot / "census.json").read_bytes()
    rest = hashlib.sha256(manifest + json.dumps([earlier, sorted(withheld.keys), sorted(withheld.hosts)]).encode())
    for providers in (folder / "providers.parquet" for folder in (snapshot, *snapshot.parents[:2])):
        if providers.is_file():
            rest.update(providers.read_bytes())
    for path in [*sorted(ANALYSIS.rglob("*")), Path(contacts.__file__)]:
        if path.suffix in (".py", ".sql", ".html", ".css", ".js", ".toml", ".json"):
            rest.update(path.read_bytes())
    return f"{json.loads(manifest)['hash'][:16]}-{rest.hexdigest()[:8]}"


class _Source(Census):
    def copy_to(self, draft: Path, earlier: Sequence[Point]) -> None:
        database = self._database
        define_cleaning(database)
        define_withholding(database, self.withheld)
        quoted = str(draft).replace("'", "''")
        database.execute(f"ATTACH '{quoted}' AS prepared (STORAGE_VERSION 'latest')")
        database.execute("CREATE SCHEMA IF NOT EXISTS prepared.site")
        made = database.sql("SELECT table_name FROM duckdb_tables() WHERE database_name = 'prepared'").fetchall()
        profiles = [name for name in sql.statements("views") if name.endswith("_profiles")]
        others = [name for name in self._meanings if name not in (*TABLES, *surveyed.TABLES, *catalogue.PRIVATE)]
        filled = [name for name in others if database.sql(f"FROM {name} LIMIT 1").fetchall()]
        for name in others:
            if name not in filled and (name,) not in made:
                self._copy(name, f"SELECT * FROM {name}")
        # A query cannot make these, since it cannot read the manifest.
        facts = [name for name, text in sql.statements("views").items() if "manifest_fact" in sql.relations(text)]
        steps = [*TABLES, *filled, *profiles, "broken_links", *facts, *surveyed.TABLES, "report"]
        began = time.monotonic()
        for number, step in enumerate(steps, 1):
            if (step,) not in made:
                say(f"Preparing the site, {number} of {len(steps)}: {step} ({time.monotonic() - began:.0f} s so far)")
                if step == "report":
                    self._write_report(earlier)
                elif step in surveyed.TABLES and self.withheld:
                    self._copy(step, surveyed.without_opted_out(step))
                else:
                    self._copy(step, STATEMENTS.get(step, f"SELECT * FROM {step}"))
        database.execute("CREATE OR REPLACE TABLE prepared.site.manifest AS SELECT ? AS content", [self._facts()])
        database.execute("DETACH prepared")
        with duckdb.connect(draft) as prepared:
            if not prepared.sql("FROM site_quality_profiles LIMIT 1").fetchall():
                profiles.remove("site_quality_profiles")  # The lists then have no columns for it.
            joined = " LEFT JOIN ".join(
                name if name == "site_profiles" else f"{name} USING (host)"
                for name in ["site_profiles", *(n for n in profiles if n.startswith("site_") and n != "site_profiles")]
            )
            prepared.execute(f"CREATE OR REPLACE TABLE site_rankings AS FROM (FROM {joined}) ORDER BY host")
            surveyed.rank_domains(prepared)
            for name, statement in VIEWS.items():
                prepared.execute(f"CREATE OR REPLACE VIEW {name} AS {statement}")

    def _copy(self, table: str, statement: str) -> None:
        self._define(sql.relations(statement))
        rows = self._database.sql(statement)
        columns = ", ".join(map(cleaned_column, rows.columns, map(str, rows.types)))
        if self.withheld:
            statement = without_withheld(statement, dict(zip(rows.columns, map(str, rows.types), strict=True)))
        order = "ORDER BY host" if "host" in rows.columns and table != "transactions" else ""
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

    def _facts(self) -> str:
        """Only what the pages show: the manifest also has the operator's settings."""
        facts = {name: self.manifest.get(name) for name in ("name", "hash", "finished_at", "counts")}
        facts["meanings"] = self._meanings
        facts["partial"] = bool(self.sample) or is_partial(self)
        facts["survey_only"] = self.is_survey_only
        facts["not_surveyed"] = int(self.survey["not_reached"]) if self.survey else 0
        if self.sample:
            facts["sample"] = {name: self.sample[name] for name in ("domains", "drawn")}
            facts["limited"] = int(self.rows("totals")[0]["limited"])
        return json.dumps(facts | {"settings": {name: self.manifest["settings"].get(name) for name in NOTES}})
