"""Render the templates for one census in one language. It writes no files, so a server can use it as well."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup

from netcensus.tables import Row

from . import charts, outside, plots, series, sql, survey
from .bounds import bounded_rows, bounded_totals
from .census import Census
from .classes import Classes
from .compiled_templates import compiled_templates
from .downloads import program_files
from .environment import environment_for
from .figures import make_figure
from .findings import findings, home_language
from .language import Language
from .manifest import manifest_json, published
from .marks import marked
from .names import readable
from .outline import Chapter, arranged, figures_in
from .trust import trust


class Pages:
    """`root` is what links to `data/` and `queries/` start with. `metrics` gathers those that the pages have used."""

    def __init__(
        self,
        census: Census,
        language: Language,
        root: str = "",
        *,
        earlier: Sequence[series.Point] = (),
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self._progress = progress
        self._facts = published(census.manifest, outside.kept_count(census, "hosts"))
        self._programs: dict[str, bytes] = {}
        self._census = census
        self.metrics: set[str] = set()
        self.environment = environment_for(language)
        self.environment.bytecode_cache = compiled_templates(language.tag)
        self.environment.globals.update(
            manifest=census.manifest,
            sample=None if census.is_survey_only else census.sample,
            survey=census.survey,
            survey_only=census.is_survey_only,
            has_groups=census.has_groups,
            widest_gap=survey.widest_gap,
            language=language,
            root=root,
            t=language.text,
            metric=self._rows,
            bounded_totals=partial(bounded_totals, census),
            marked=marked,
            classes=Classes,
            findings=partial(findings, census),
            trust=partial(trust, census),
            home_language=partial(home_language, census),
            figures_in=figures_in,
            make_figure=partial(make_figure, language),
            geometry=charts,
            plots=plots,
            series=series,
            earlier=list(earlier),
            facts=self._facts,
            program=self._keep_program,
            templates_in=self._templates_in,
            of_2001=sql.of_2001(),
            applies_2001=self._facts["settings"]["CENSUS_SCOPE"].strip(". ") == "pt" and "sample" not in self._facts,
        )

    def render(self, template: str, **values: Any) -> str:
        return self.environment.get_template(template).render(values)

    def chapters(self) -> list[Chapter]:
        """Those that have something to show, in the order of outline.py."""
        paths = {PurePosixPath(path).stem.partition("-")[2]: path for path in self._templates_in("chapters")}
        chapters = (
            Chapter(name, part, Markup(self.render(paths[name])))
            for part, name in arranged(list(paths))
            if name in survey.CHAPTERS or not self._census.is_survey_only
        )
        return [chapter for chapter in chapters if chapter.body.strip()]

    def companions(self) -> dict[str, bytes]:
        """By path, what the chapters rendered so far link to, apart from their metrics' tables and queries."""
        methods = self.render("methods.html")
        manifest = manifest_json(self._facts)
        return self._programs | {"methods.html": methods.encode(), "manifest.json": manifest.encode()}

    def _templates_in(self, folder: str) -> list[str]:
        return self.environment.list_templates(filter_func=lambda path: path.startswith(f"{folder}/"))

    def _keep_program(self, name: str, rows: list[Row], expression: str) -> str:
        """For a table that is no metric. Returns what `frame` takes in place of a metric's name."""
        self._programs |= program_files(name, rows, expression)
        return f"{name}.py"

    def _rows(self, metric: str) -> list[Row]:
        if self._progress and metric not in self.metrics:
            self._progress(f"Computing table {len(self.metrics) + 1}: {metric}")
        self.metrics.add(metric)
        return [{name: readable(cell) for name, cell in row.items()} for row in bounded_rows(self._census, metric)]
