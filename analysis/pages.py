"""Render the templates for one census in one language. It writes no files, so a server can use it as well."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from netcensus.tables import Row

from . import charts
from .census import Census
from .figures import make_figure
from .language import Language
from .privacy import hide_contacts


@dataclass(frozen=True)
class Chapter:
    name: str
    body: Markup
    finding: Markup


class Pages:
    """`root` is what links to `data/` and `queries/` start with. `metrics` gathers those that the pages have used."""

    def __init__(self, census: Census, language: Language, root: str = "") -> None:
        self._census = census
        self.metrics: set[str] = set()
        self.environment = Environment(
            loader=PackageLoader("netcensus.analysis"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.environment.filters.update(language.formats)
        self.environment.globals.update(
            manifest=census.manifest,
            language=language,
            root=root,
            t=language.text,
            metric=self._rows,
            make_figure=partial(make_figure, language),
            geometry=charts,
        )

    def render(self, template: str, **values: Any) -> str:
        return self.environment.get_template(template).render(values)

    def chapters(self) -> list[Chapter]:
        """Every `chapters/NN-NAME.html`, in the order of NN. One that sets `finding` gets it on the first screen."""
        chapters = []
        for path in self.environment.list_templates(filter_func=lambda path: path.startswith("chapters/")):
            module = self.environment.get_template(path).make_module()
            name = PurePosixPath(path).stem.partition("-")[2]
            chapters.append(Chapter(name, Markup(module), Markup(getattr(module, "finding", "")).strip()))
        return chapters

    def _rows(self, metric: str) -> list[Row]:
        self.metrics.add(metric)
        return [{name: hide_contacts(cell) for name, cell in row.items()} for row in self._census.rows(metric)]
