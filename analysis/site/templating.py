"""The site's templates in one language, with the report's styles, charts and number formats."""

import re
from functools import partial
from importlib.resources import files
from typing import Any, Final
from urllib.parse import quote, urlencode

from markupsafe import Markup

from .. import charts
from ..environment import environment_for
from ..figures import make_figure
from ..language import LOCALES, Language
from . import display
from .bounds import Bounds
from .database import SiteDatabase
from .downloads import usual_format
from .finding import Finder
from .listings import CHOICES, LISTINGS, MOST_ROWS, Selection

SECTION_HEADING: Final = re.compile(r'<(?:section|figure)[^>]* id="([^"]+)"[^>]*>\s*<h2[^>]*>([^<]*)')
SCRIPT: Final = Markup((files("netcensus.analysis") / "templates/site/site.js").read_text("utf-8"))


class Templates:
    def __init__(self, database: SiteDatabase, finder: Finder, lang: str) -> None:
        self._lang = lang
        self.language = language = Language(lang)
        self._environment = environment_for(language)
        self._environment.globals.update(
            manifest=database.manifest,
            tables=database.tables,
            ask=database.ask,
            select=lambda name, **given: Selection(database, finder, name, given),
            language=language,
            lang=lang,
            languages=list(LOCALES),
            t=language.text,
            heading=partial(display.heading, language),
            cell=partial(display.cell, language),
            bounds=Bounds(database),
            usual_format=usual_format(language),
            headings=lambda body: [(Markup(anchor), Markup(title)) for anchor, title in SECTION_HEADING.findall(body)],
            script=SCRIPT,
            make_figure=partial(make_figure, language),
            geometry=charts,
            link=self.link,
            listings=LISTINGS,
            choices=CHOICES,
            most_rows=MOST_ROWS,
        )

    def render(self, template: str, /, **values: Any) -> str:
        return self._environment.get_template(f"site/{template}.html").render(values)

    def sections(self, kind: str) -> list[str]:
        """Every `site/sections/KIND/NN-NAME.html`, in the order of NN."""
        return self._environment.list_templates(filter_func=lambda path: path.startswith(f"site/sections/{kind}/"))

    def link(self, *path: str, **parameters: object) -> str:
        query = urlencode({name: value for name, value in parameters.items() if value is not None})
        return f"/{self._lang}/{'/'.join(quote(part, safe='') for part in path)}{'?' if query else ''}{query}"
