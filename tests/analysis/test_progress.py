"""A generated web has no clock, so pace is held against the demo's own log and against a crawl of known times."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from netcensus.analysis.census import Census
from netcensus.snapshot.columnar import arrow_schema
from tests.analysis.snapshots import page, url, write_snapshot

DAY = 86_400


def at(days):
    return datetime(2001, 7, 15, tzinfo=UTC) + timedelta(days=days)


def test_rate_and_bandwidth_of_the_demo(demo_census):
    with Census(demo_census.snapshot) as census:
        steps = census.rows("progress")
    width = steps[0]["step_seconds"]
    requests, received = Counter(), Counter()
    for row in pq.read_table(demo_census.snapshot / "transactions.parquet").to_pylist():
        step = f"{datetime.fromtimestamp(row['started_at'].timestamp() // width * width, UTC):%F %T}"
        requests[step] += 1
        received[step] += row["bytes"] or 0
    assert sum(step["requests"] for step in steps) == requests.total() > 0
    for step in steps:
        assert step["requests_per_second"] == pytest.approx(requests[step["label"]] / width)
        assert step["megabits_per_second"] == pytest.approx(received[step["label"]] * 8 / 1e6 / width)


def test_a_long_crawl_goes_by_day_and_shows_its_idle_days(tmp_path):
    resources = [
        page("a.pt/", "home", discovered_at=at(0.5), settled_at=at(0.5)),
        page("a.pt/copy", "home", discovered_at=at(0.5), settled_at=at(1)),
        url("a.pt/lost", "http_error", status=404, discovered_at=at(1), settled_at=at(1.999)),
        url("b.pt/", "network_error", error="dns", discovered_at=at(1), settled_at=at(3.5)),
        page("a.pt/last", "last", discovered_at=at(3.5), settled_at=at(4.5)),
    ]
    snapshot = write_snapshot(tmp_path / "snapshot", resources)
    log = [{"host": "a.pt", "started_at": at(day), "bytes": 10_800_000_000} for day in (0.5, 1, 1.999, 4.5)]
    pq.write_table(pa.Table.from_pylist(log, arrow_schema("transactions")), snapshot / "transactions.parquet")
    with Census(snapshot) as census:
        steps, errors = census.rows("progress"), census.rows("progress_errors")
        pace = census.rows("beside_2001_pace")
    columns = ("discovered", "downloaded", "unique_resources", "requests", "megabits_per_second")
    assert {step["label"][8:10]: tuple(step[name] for name in columns) for step in steps} == {
        "15": (2, 1, 1, 1, 1),
        "16": (4, 2, 1, 2, 2),
        "17": (4, 2, 1, 0, 0),
        "18": (5, 2, 1, 0, 0),
        "19": (5, 3, 2, 1, 1),
    }
    assert [(row["label"][8:10], row["kind"], row["count"]) for row in errors] == [("16", "http", 1), ("18", "dns", 1)]
    assert {row["label"]: row["now"] for row in pace} == pytest.approx(
        {"days": 4, "seeds": 3, "downloads": 3 / (4 * DAY), "megabits": 1}
    )
