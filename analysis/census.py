"""An open snapshot: its manifest, its metrics and SQL over its tables. The report and analysts both start here."""

import glob
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Final, Literal, Self, cast

import duckdb
import pandas as pd
import pyarrow as pa

from netcensus.errors import UsageError
from netcensus.files.drafts import Scratch
from netcensus.snapshot.withheld import Withheld
from netcensus.tables import Row

from . import estimates, providers, snapshot_files, sql, stored
from .graphs import COMPUTED
from .privacy import public_row

MOST_ROWS: Final = 5_000_000  # That `table` gives unasked: some gigabytes of `resources`.


class Census:
    """Use it in a `with` block, which removes its scratch files. Threads may share one."""

    def __init__(self, snapshot: Path | str, *, memory_limit: str = "2GB", withheld: Withheld | None = None) -> None:
        """`withheld` is by default that of the workspace which holds the snapshot."""
        self._withheld = withheld
        folder = Path(snapshot).resolve()
        if not re.fullmatch(r"\d+(\.\d+)? ?[KMGT]i?B", str(memory_limit), re.IGNORECASE):
            raise UsageError(f"The memory limit {memory_limit!r} is not a size. Write it as '500MB' or '4GB'.")
        self.manifest: dict[str, Any] = snapshot_files.read_manifest(folder) | providers.manifest_entry(folder)
        self._folder = folder
        with ExitStack() as opened:
            # A database file, so that derived tables and spills go to disk and not against the memory limit.
            database = duckdb.connect(
                opened.enter_context(Scratch()) / "scratch.duckdb",
                config={
                    "autoinstall_known_extensions": False,
                    "memory_limit": memory_limit,
                    "preserve_insertion_order": False,
                    # Each thread needs memory of its own: many would exhaust the limit on a large machine.
                    "threads": min(os.cpu_count() or 1, 4),
                },
            )
            self._database = opened.enter_context(database)
            database.execute("SET GLOBAL TimeZone = 'UTC'")
            database.execute("SET VARIABLE providers_file = ?", [glob.escape(str(providers.location(folder)))])
            database.execute("SET VARIABLE manifest = ?", [json.dumps(self.manifest)])
            self._meanings = {name: table.meaning for name, table in stored.tables_in(folder).items()}
            snapshot_files.create_views(database, folder)
            self._opened = opened.pop_all()
        self._defined: set[str] = set()
        self._defining = Lock()
        self._metrics: dict[str, pd.DataFrame] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._opened.__exit__(*failure)

    def close(self) -> None:
        self._opened.close()

    def tables(self) -> pd.DataFrame:
        """The `name` and `description` of every stored and derived table."""
        return pd.DataFrame((self._meanings | _descriptions("views")).items(), columns=["name", "description"])

    def table(self, name: str, columns: Sequence[str] | None = None, *, limit: int | None = None) -> pd.DataFrame:
        """A stored or derived table, in no fixed order. One of over five million rows needs a `limit`."""
        sql.known("table", name, [*self._meanings, *sql.statements("views")])
        present = list(self.sql(f"FROM {name} LIMIT 0").columns)
        wanted = [columns] if isinstance(columns, str) else columns or present
        chosen = ", ".join(f'"{sql.known("column", column, present)}"' for column in wanted)
        if limit is None and (count := self.sql(f"SELECT count(*) AS count FROM {name}")["count"][0]) > MOST_ROWS:
            raise UsageError(f"{name} has {count:,} rows. Filter or sum it up with sql(), or give a limit.")
        return self._frame(f"SELECT {chosen} FROM {name} LIMIT $limit", {"limit": limit})

    def metrics(self) -> pd.DataFrame:
        """The `name` and `description` of every metric."""
        return pd.DataFrame(_descriptions("queries").items(), columns=["name", "description"])

    def metric(self, name: str) -> pd.DataFrame:
        """The result of `queries/NAME.sql`, computed once."""
        if name not in self._metrics:
            statement = sql.query(name)
            self._define(sql.relations(statement))
            self._metrics[name] = self._frame(statement)
        return self._metrics[name].copy()

    @cached_property
    def sample(self) -> dict[str, Any] | None:
        """For a census by sample, its draw, and as `rows` its estimates for the whole. Otherwise None."""
        return estimates.estimates(self)

    @cached_property
    def survey(self) -> Row | None:
        """For a census with a survey, the row of `survey_totals`. Otherwise None."""
        return self.rows("survey_totals")[0] if self._has_rows("domains") else None

    @cached_property
    def is_survey_only(self) -> bool:
        """It has a survey, and not one URL."""
        return self.survey is not None and not self._has_rows("resources")

    @cached_property
    def has_groups(self) -> bool:
        return self._has_rows("domain_groups")

    def rows(self, name: str) -> list[Row]:
        """A metric as plain dicts, with None for what is unknown."""
        return cast(list[Row], self.metric(name).to_dict("records"))

    def public_rows(self, name: str) -> list[Row]:
        """The same as they may be published: with `[hidden]` for contacts, and for sites that have opted out."""
        return [public_row(row, self.withheld) for row in self.rows(name)]

    @cached_property
    def withheld(self) -> Withheld:
        """With each registered domain whose sites, or whose surveyed site, have opted out."""
        withheld = Withheld.around(self._folder) if self._withheld is None else self._withheld
        if not withheld:
            return withheld
        domains = self.sql("SELECT domain, list(host) AS hosts FROM sites WHERE domain IS NOT NULL GROUP BY domain")
        pairs = zip(domains["domain"], domains["hosts"], strict=True)
        crawled = [domain for domain, hosts in pairs if all(map(withheld.covers, hosts))]
        served = self.sql(
            "SELECT domain, 'www.' || domain, coalesce(host, ''), coalesce(address, '') FROM domains"
        ).to_numpy()
        surveyed = [domain for domain, *names in served if any(withheld.covers(name) for name in names if name)]
        return withheld.with_hosts([*crawled, *surveyed])

    def sql(self, statement: str, parameters: Mapping[str, object] | None = None) -> pd.DataFrame:
        """Run trusted SQL over the tables and views. `$name` stands for a parameter."""
        self._define(re.findall(r"\w+", statement.lower()))
        return self._frame(statement, parameters)

    def search(
        self, words: str, *, limit: int = 10, site: str | None = None, language: str | None = None
    ) -> pd.DataFrame:
        """The archived pages that have all the words, the best first: see docs/guide/enrich.md."""
        from .search.index import COLUMNS, Index

        results = Index.beside(self._folder, self._withheld).search(words, limit=limit, site=site, language=language)
        return pd.DataFrame([hit.row() for hit in results.hits], columns=list(COLUMNS))

    def _has_rows(self, table: str) -> bool:
        return not self._frame(f"SELECT 1 FROM {table} LIMIT 1").empty

    def _define(self, names: Iterable[str]) -> None:
        """Create views on first use, because some of them are tables that take a pass over the census."""
        with self._defining:
            for name in sql.views_behind(names):
                if name not in self._defined:
                    if name in COMPUTED:
                        COMPUTED[name](self._database)
                    else:
                        self._database.execute(sql.definitions()[name])
                    self._defined.add(name)

    def _frame(self, statement: str, parameters: Mapping[str, object] | None = None) -> pd.DataFrame:
        with self._database.cursor() as cursor:
            table = cursor.sql(statement, params=parameters).to_arrow_table()
        for index, field in enumerate(table.schema):
            # Sums of integers arrive as decimals, and stay so only if absurd declared sizes overflow 64 bits.
            if field.type == pa.decimal128(38, 0):
                with suppress(pa.ArrowInvalid):
                    table = table.set_column(index, field.name, table.column(index).cast(pa.int64()))
        return cast(pd.DataFrame, table.to_pandas(types_mapper=pd.ArrowDtype))


def _descriptions(folder: Literal["queries", "views"]) -> dict[str, str]:
    return {name: sql.description(statement) for name, statement in sql.statements(folder).items()}
