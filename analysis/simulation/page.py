"""A simulation as a table on the terminal, and as a page in the report's look with its tables beside it."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Final

import pandas as pd
from rich import box
from rich.table import Table
from rich.text import Text

from netcensus.rules.sample import SAMPLE
from netcensus.tables import Row

from ..census import Census
from ..charts import axis_ticks
from ..downloads import csv_bytes
from ..language import Language
from ..pages import Pages
from ..plots import Plot
from ..report import write_files
from .forecast import Forecast
from .scenario import Scenario
from .search import MOST_WORKERS, DeadlineAnswer
from .trace import Trace

_STEPS: Final = 100  # Of a progress curve.
_MOST_CURVES: Final = 8
_AS_QUICK: Final = 1.01
_UNITS: Final = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))
_FIELDS: Final = tuple(name for name in Scenario._fields if name != "hosts_held")
# Bytes that MongoDB takes for a URL, a request and a link, with their indexes: see docs/methods/performance.md.
_STORED: Final = (259, 100, 27)


@dataclass(frozen=True)
class Simulation:
    trace: Trace
    forecasts: list[Forecast]
    answer: DeadlineAnswer | None
    store_bytes: int | None  # Of the recorded census, where it is a file.
    archive_bytes: int
    language: Language

    def storage(self, forecast: Forecast) -> int:
        totals = self.trace.totals
        rows = (totals.urls, totals.requests, totals.links)
        store = self.store_bytes or sum(count * size for count, size in zip(rows, _STORED, strict=True))
        return round((store + self.archive_bytes) * forecast.requests / totals.requests)

    def duration(self, seconds: float) -> str:
        unit, length = _unit(seconds)
        return self.language.text(f"simulation.units.{unit}", count=seconds / length).replace(" ", "\N{NO-BREAK SPACE}")

    @property
    def lead(self) -> Forecast:
        """The answer to a deadline, or else the quickest. More workers that gain next to nothing do not win."""
        if self.answer and self.answer.least:
            return self.answer.least
        soonest = min(each.seconds for each in self.forecasts)
        quickest = (each for each in self.forecasts if each.seconds <= soonest * _AS_QUICK)
        return min(quickest, key=lambda each: each.scenario.workers)

    @cached_property
    def varied(self) -> list[str]:
        scenarios = [forecast.scenario for forecast in self.forecasts]
        return [name for name in _FIELDS if len({getattr(scenario, name) for scenario in scenarios}) > 1]

    def label(self, forecast: Forecast) -> str:
        """What sets its scenario apart."""
        return self._settings(forecast.scenario, self.varied or ["workers"])

    @property
    def common(self) -> str:
        return self._settings(self.forecasts[0].scenario, [name for name in _FIELDS if name not in self.varied])

    def binds(self, forecast: Forecast) -> str:
        return self.language.text(f"simulation.limits.{forecast.binds.limit}", name=forecast.binds.name)

    @property
    def notices(self) -> list[str]:
        """Where the trace cannot say what was asked of it."""
        trace, settings = self.trace, self.trace.manifest.get("settings", {})
        highest_cap = max(forecast.scenario.max_per_host for forecast in self.forecasts)
        applies = {
            "unfinished": not trace.manifest.get("finished_at") or "closed_reason" in trace.manifest,
            "drawn": SAMPLE in trace.manifest,
            "sample": trace.is_sample,
            "throttled": settings.get("CENSUS_BANDWIDTH"),
            "capped": trace.totals.capped and highest_cap > settings.get("CENSUS_MAX_PER_HOST", math.inf),
        }
        values = {"replayed": len(trace.site), **trace.totals._asdict()}
        return [self.language.text(f"simulation.notices.{name}", **values) for name in applies if applies[name]]

    @property
    def verdict(self) -> str | None:
        if not (answer := self.answer):
            return None
        soonest, least = answer.ideal.time_to(answer.coverage), answer.least
        return self.language.text(
            f"simulation.verdicts.{answer.verdict}",
            coverage=answer.coverage,
            deadline=self.duration(answer.deadline),
            most=answer.most_by_deadline,
            ever=answer.ideal.coverage,
            workers=MOST_WORKERS,
            soonest=self.duration(soonest) if soonest < math.inf else "",
            binds=self.binds(answer.ideal),
            resources=least and self._settings(least.scenario, ["workers", "concurrency", "bandwidth"]),
            reached=least and self.duration(least.time_to(answer.coverage)),
            whole=least and self.duration(least.seconds),
        )

    @cached_property
    def time_axis(self) -> tuple[str, list[int], float]:
        """Its unit, its ticks, and its length in seconds."""
        longest = max(forecast.seconds for forecast in self.forecasts)
        unit, length = _unit(longest)
        ticks = axis_ticks(longest / length)
        return unit, ticks, ticks[-1] * length

    @cached_property
    def progress(self) -> list[Row]:
        moments = [self.time_axis[2] * step / _STEPS for step in range(1, _STEPS + 1)]
        return [
            {"scenario": number, "seconds": moment, "coverage": round(each.coverage * each.share_at(moment), 6)}
            for number, each in enumerate(self.forecasts, 1)
            for moment in moments
        ]

    @property
    def curves(self) -> Plot:
        numbers = range(1, min(len(self.forecasts), _MOST_CURVES) + 1)
        series = {str(n): [row["coverage"] for row in self.progress if row["scenario"] == n] for n in numbers}
        return Plot([self.duration(row["seconds"]) for row in self.progress[:_STEPS]], series, self.language.percent)

    def cells(self, forecast: Forecast) -> dict[str, str]:
        language = self.language
        return {
            "duration": self.duration(forecast.seconds),
            "requests": language.number(forecast.requests),
            "coverage": language.percent(forecast.coverage),
            "bytes": language.volume(forecast.bytes),
            "storage": language.volume(self.storage(forecast)),
        }

    def table(self) -> Table:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for name in ("scenario", *self.cells(self.forecasts[0]), "binds"):
            title = self.language.text(f"simulation.columns.{name}")
            if name in ("scenario", "binds"):
                table.add_column(title, overflow="fold")
            else:
                table.add_column(title, justify="right", no_wrap=True)
        for each in self.forecasts:
            table.add_row(*map(Text, (self.label(each), *self.cells(each).values(), self.binds(each))))
        return table

    def write(self, snapshot: Path, out: Path) -> Path:
        """Return the path of `index.html`."""
        with Census(snapshot) as census:
            page = Pages(census, self.language).render("simulation.html", simulation=self)
        scenarios = [self._row(number, forecast) for number, forecast in enumerate(self.forecasts, 1)]
        tables = {"scenarios": scenarios, "progress": self.progress}
        files = {f"data/{name}.csv": csv_bytes(pd.DataFrame(rows, dtype=object)) for name, rows in tables.items()}
        write_files(out, files | {"index.html": page.encode()})
        return out / "index.html"

    def _row(self, number: int, forecast: Forecast) -> Row:
        floors = {"floor_bandwidth": None} | {f"floor_{f.limit}": round(f.seconds, 3) for f in forecast.floors}
        return {
            "scenario": number,
            **{name: getattr(forecast.scenario, name) for name in _FIELDS},
            "seconds": round(forecast.seconds, 3),
            **{name: getattr(forecast, name) for name in ("requests", "resources", "coverage", "bytes")},
            "storage": self.storage(forecast),
            "binds": forecast.binds.limit,
            "binding_name": forecast.binds.name or None,
            **dict(sorted(floors.items())),
        }

    def _settings(self, scenario: Scenario, names: list[str]) -> str:
        values: dict[str, Any] = {name: getattr(scenario, name) for name in names}
        return "; ".join(
            self.language.text(f"simulation.{'unset' if value is None else 'settings'}.{name}", value=value)
            for name, value in values.items()
        )


def _unit(seconds: float) -> tuple[str, int]:
    return next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
