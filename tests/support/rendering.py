"""Run `netcensus render` on a census of a ScriptedWeb."""

import pyarrow.parquet as pq

from tests.support.browser import chromium_path
from tests.support.web import reply

WORDS = " ".join(f"palavra{number}" for number in range(150))
SHELL = '<!DOCTYPE html><html lang="pt"><title>App</title><div id="app"></div><script src="/app.js"></script>'


def page(markup, script="", **options):
    """A plain page with enough text, and a script."""
    head = '<!DOCTYPE html><html lang="pt"><title>Página</title>'
    return reply(f"{head}<main><p>{WORDS}</p></main>{markup}<script>{script}</script>", **options)


def script(code, **options):
    return reply(code, mime="text/javascript", **options)


def start(census, *args, **settings):
    return census.launch("render", *args, **{"CENSUS_CHROMIUM": chromium_path(), "CENSUS_BROWSERS": 2} | settings)


def render(census, *args, expect=0, **settings):
    return start(census, *args, **settings).finish(expect, timeout=600)


def table(census, name):
    with census.open() as opened:
        return pq.read_table(opened.folder / "tables" / f"{name}.parquet").to_pylist()


def by_host(census):
    return {row["host"]: row for row in table(census, "rendered_pages") if row["is_home"]}
