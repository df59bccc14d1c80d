"""The Jinja environment that the report and the site share."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from .language import Language
from .names import readable


def environment_for(language: Language) -> Environment:
    loader = PackageLoader("netcensus.analysis")
    made = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    made.filters.update(language.formats, readable=readable)
    return made
