import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from netcensus.analysis.census import Census
from netcensus.analysis.summary import summary_json
from netcensus.errors import UsageError
from tests.analysis.snapshots import HOSTS, RESOURCES, page, write_snapshot


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return write_snapshot(tmp_path_factory.mktemp("metrics") / "it's [a] census*", RESOURCES, HOSTS)


@pytest.fixture(scope="module")
def census(snapshot):
    with Census(snapshot) as census:
        yield census


def column(census, metric, name="count"):
    return {row["label"]: row[name] for row in census.rows(metric)}


def test_summary_counts_the_surface_and_lets_the_earliest_copy_stand_for_its_group(census):
    summary = json.loads(summary_json(census))
    features = summary.pop("html_features")
    assert {name: count for name, count in features.items() if count} == {"title": 3, "forms": 1, "version": 1}
    del summary["findings"], summary["trust"]  # See test_findings.py.
    assert summary == {
        "totals": {
            "discovered": 14,
            "resources": 10,
            "unique_resources": 7,
            "html_pages": 4,
            "bytes": 1407,
            "sites": 3,
            "distinct_sites": 3,
            "machines": 2,
        },
        "copies": {"same_digest": 2, "same_headers": 1},
        "variants": {},
        "unique_bounds": {
            "lower": {"count": 6, "bytes": 1407},
            "estimate": {"count": 7, "bytes": 1407},
            "upper": {"count": 8, "bytes": 2407},
        },
        "date_sources": {"last_modified": 3, "undated": 4},
        "outcomes": {"ok": 10, "redirect": 1, "http_error": 1, "robots_excluded": 1, "network_error": 1},
        "by_type": {
            "text": {"count": 4, "bytes": 400},
            "image": {"count": 1, "bytes": 1000},
            "video": {"count": 1, "bytes": 0},
            "other": {"count": 1, "bytes": 7},
        },
        "by_year": {
            "1998": {"count": 2, "bytes": 1100},
            "2001": {"count": 1, "bytes": 100},
            "undated": {"count": 4, "bytes": 207},
        },
        "names_per_address": {"1": 1, "2-5": 1},
        "server_software": {"Apache": 2, "unknown": 1},
        "broken_links": {},
        "errors": {"dns": 1},
        "unseen_sites": {"robots": 1},
        "exclusions": {"robots_txt": 1},
    }


def test_what_is_not_known_is_counted_beside_the_totals(census):
    (totals,) = census.rows("totals")
    assert (totals["unknown_sizes"], totals["without_digest"], totals["unread_copies"]) == (1, 3, 1)
    assert (totals["ipv4_machines"], totals["ipv6_machines"], totals["domains"]) == (1, 1, 3)
    assert column(census, "types", "bytes")["video"] is None


def test_a_feature_is_given_over_pages_and_as_the_mean_of_sites(census):
    assert column(census, "html_features", "share")["title"] == 0.75
    assert column(census, "html_features", "site_mean_share")["title"] == 0.5


@pytest.mark.parametrize(
    ("metric", "counts"),
    [
        ("host_responses", {"site": 3, "excludes": 1, "no_name": 1}),
        ("http_errors", {"404": 1}),
        ("date_classes", {"valid": 3, "missing": 4}),
        ("media_types", {"text/html": 4, "image/gif": 1, "video/mp4": 1, None: 1}),
    ],
)
def test_counts_denominators_and_shares(census, metric, counts):
    whole = sum(counts.values())
    assert column(census, metric) == counts
    assert set(column(census, metric, "denominator").values()) == {whole}
    assert column(census, metric, "share") == {label: count / whole for label, count in counts.items()}


def test_names_per_address_at_the_edges_of_each_class(tmp_path):
    sizes = (1, 2, 5, 6, 10, 11, 50, 51, 100, 101, 1000, 1001)
    hosts = [{"host": f"{n}.{size}.pt", "addresses": [f"2001:db8::{size}"]} for size in sizes for n in range(size)]
    with Census(write_snapshot(tmp_path / "s", [page(f"{host['host']}/", "same") for host in hosts], hosts)) as census:
        counts = column(census, "names_per_address")
    assert counts == {"1": 1, "2-5": 2, "6-10": 2, "11-50": 2, "51-100": 2, "101-1000": 2, ">1000": 1}


def test_threads_share_a_census_for_their_own_sql(snapshot):
    statement = "SELECT count(*) AS n FROM pages WHERE host = $host"
    with Census(snapshot) as census, ThreadPoolExecutor(3) as pool:
        counts = pool.map(lambda host: census.sql(statement, {"host": host})["n"][0], ["a.pt", "b.pt", "c.pt"])
        assert list(counts) == [3, 1, 0]


def test_an_unknown_metric_is_told_the_known_ones(census):
    with pytest.raises(UsageError, match="server_software"):
        census.metric("servers")
