import json

import pytest

from netcensus.analysis import series
from netcensus.analysis.census import Census
from netcensus.analysis.report import write_report
from netcensus.analysis.summary import summary_json
from tests.analysis.snapshots import HOSTS, MANIFEST, RESOURCES, page, write_snapshot


def fact(*strata):
    return {
        "share": 0.1,
        "seed": 0,
        "domains": sum(domains for domains, _ in strata),
        "drawn": sum(drawn for _, drawn in strata),
        "stratified_by": "before",
        "strata": [{"domains": domains, "drawn": n, "unknown": 0, "least": 1, "most": 9} for domains, n in strata],
    }


def test_estimates_that_can_be_checked_by_eye(tmp_path):
    """a.pt is certain. b.pt, c.pt and two dead domains stand for ten each."""
    hosts = [host | {"sample_stratum": number} for host, number in zip(HOSTS, (2, 1, 1), strict=False)]
    with Census(write_snapshot(tmp_path / "snapshot", RESOURCES, hosts, sample=fact((40, 4), (1, 1)))) as census:
        found = json.loads(summary_json(census))["sample"]["estimates"]
    estimates = {name: {label: row["estimate"] for label, row in rows.items()} for name, rows in found.items()}
    assert estimates["totals"] == {
        "resources": 28,
        "unique_resources": 27,
        "html_pages": 14,
        "bytes": 1407 + 10 * 1100,
        "sites": 21,
        "domains": 21,
    }
    assert estimates["by_year"] == {"1998": 21, "2001": 1, "2005": 1, "undated": 4}
    assert estimates["server_software"] == {"Apache": 11, "unknown": 10}
    assert found["html_features"]["title"]["share"] == round(3 / 14, 6)
    assert (
        found["totals"]["sites"]["counted"] <= found["totals"]["sites"]["low"] < 21 < found["totals"]["sites"]["high"]
    )


@pytest.mark.parametrize(("largest", "warned"), [(3, False), (300, True)])
def test_very_skewed_sizes_are_warned_of(tmp_path, largest, warned):
    sizes = {f"d{number}.pt": 2 if number else largest for number in range(40)}
    resources = [page(f"{name}/{number}", f"{name} {number}") for name, size in sizes.items() for number in range(size)]
    hosts = [{"host": name, "domain": name, "sample_stratum": 1, "software": "<b>old"} for name in sizes]
    snapshot = write_snapshot(tmp_path / "snapshot", resources, hosts, sample=fact((400, 40)))
    text = write_report(snapshot, tmp_path / "report").read_text()
    assert ("notice-skewed" in text) == warned
    assert "≈ 400" in text.partition("</header>")[0]
    assert "<b>old" not in text
    assert "not crawled to their end" not in text


def test_a_sample_that_has_found_nothing(tmp_path):
    snapshot = write_snapshot(tmp_path / "snapshot", sample=fact((40, 4)), finished_at=None)
    text = write_report(snapshot, tmp_path / "report", "pt").read_text()
    assert "notice-small_sample" in text
    assert "não foram percorridos até ao fim" in text


def test_a_sample_is_in_no_trend():
    earlier, later, sample = MANIFEST, MANIFEST | {"started_at": 2e9}, {"sample": fact((40, 4))}
    assert series.precedes(earlier, later)
    assert not series.precedes(earlier | sample, later)
    assert not series.precedes(earlier, later | sample)
