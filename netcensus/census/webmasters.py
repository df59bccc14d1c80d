"""The page that tells webmasters who is visiting, how gently, and how to stop it."""

import re
from importlib.resources import files
from typing import Final

from jinja2 import Environment, StrictUndefined

from netcensus.config import PRODUCT_TOKEN, Config
from netcensus.errors import UsageError

_EMAIL: Final = re.compile(r"[^\s@/:]+@[^\s@/:]+\.[^\s@/:]+")


def contact_email(config: Config, given: str | None) -> str | None:
    """The address given, or else the census's contact if that is one."""
    address = (given or config.contact or "").strip().removeprefix("mailto:")
    if _EMAIL.fullmatch(address):
        return address
    if given:
        raise UsageError(f"{given!r} is not an e-mail address. Write it like --email census@example.pt.")
    return None


def render(config: Config, operator: str | None, email: str | None) -> str:
    if not config.contact:
        raise UsageError("The page shows the robot's contact, and none is set. Put CENSUS_CONTACT in netcensus.toml.")
    source = files("netcensus.census").joinpath("webmasters.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    return template.render(config=config, token=PRODUCT_TOKEN, operator=operator, email=email)
