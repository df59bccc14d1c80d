"""Write the static report of a snapshot: one page, summary.json, and each figure's table and query."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from netcensus.errors import UsageError
from netcensus.snapshot.withheld import Withheld

from . import sql
from .census import Census
from .downloads import csv_bytes
from .language import Language
from .pages import Pages
from .privacy import public_frame
from .series import Point
from .summary import summary_json


def write_report(
    snapshot: Path,
    out: Path,
    lang: str = "en",
    *,
    earlier: Sequence[Point] = (),
    progress: Callable[[str], None] | None = None,
    withheld: Withheld | None = None,
    notes: Mapping[str, str | None] | None = None,
) -> Path:
    """Return the path of `index.html`. `notes` replace the census's own, by setting."""
    language = Language(lang)
    # Before the queries, so that a bad folder is refused at once and not after minutes of work.
    write_files(out, {})
    with Census(snapshot, withheld=withheld) as census:
        census.manifest["settings"] |= notes or {}
        pages = Pages(census, language, earlier=earlier, progress=progress)
        contents = report_files(census, pages)
    write_files(out, contents)
    return out / "index.html"


def report_files(census: Census, pages: Pages) -> dict[str, bytes]:
    """Every file of the report, by path."""
    page = pages.render("report.html", chapters=pages.chapters())
    contents = {"summary.json": summary_json(census).encode(), **pages.companions()}
    for metric in sorted(pages.metrics):
        contents[f"data/{metric}.csv"] = csv_bytes(public_frame(census.metric(metric), census.withheld))
        contents[f"queries/{metric}.sql"] = sql.script(metric).encode()
    return contents | {"index.html": page.encode()}


def write_files(out: Path, contents: dict[str, bytes]) -> None:
    try:
        for folder in ("data", "queries"):
            (out / folder).mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            (out / name).write_bytes(content)
    except OSError as error:
        raise UsageError(f"Cannot write the report in {out}: {error.strerror}. Choose another folder.") from error
