"""The CSV files of the demo's report, against its generated web worked out in plain Python."""

import csv
import json
import re
import shutil
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from statistics import mean

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parsel import Selector

from netcensus.analysis.report import write_report
from netcensus.demo.expected import truth, unique, visits
from tests.analysis.test_figures_of_2001 import system, year


@pytest.fixture(scope="module")
def distinct(demo_census):
    return unique(visit.resource for visit in visits(demo_census.web).values() if visit.resource)


@pytest.fixture(scope="module")
def sites(demo_census):
    web = demo_census.web
    return [web.sites[host] for host in {visit.host for visit in visits(web).values() if visit.resource}]


def table(report, name):
    with (report / f"data/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(report, name, heading):
    """Without the rows that are zero or blank."""
    return {row["label"]: float(row[heading]) for row in table(report, name) if float(row[heading] or 0)}


def shares(labels):
    counts = Counter(labels)
    return {label: count / counts.total() for label, count in counts.items()}


def kind(resource):
    group = resource.mime.partition("/")[0]
    return "other" if group == "font" else group


def version(resource):
    doctype = resource.page.doctype or ""
    return next((name for name in ("3.2", "4.01", "XHTML 1.0") if name in doctype), doctype and "5")


def generator(resource):
    return re.sub(r"[ /][\d.]+$", "", resource.page.generator or "")


@pytest.mark.parametrize(
    ("metric", "labels"),
    [
        ("html_versions", lambda page: {version(page)}),
        ("generators", lambda page: {generator(page)}),
        ("html_features", lambda page: page.features),
    ],
)
def test_markup_by_page_and_by_site(demo_census, distinct, metric, labels):
    by_site = defaultdict(list)
    for resource in distinct:
        if resource.page:
            by_site[resource.url.split("/")[2]].append(labels(resource))
    counts = Counter(label for pages in by_site.values() for page in pages for label in page)
    means = {
        label: mean(sum(label in page for page in pages) / len(pages) for pages in by_site.values()) for label in counts
    }
    assert column(demo_census.report, metric, "count") == counts
    assert column(demo_census.report, metric, "site_mean_share") == pytest.approx(means, abs=1e-8)


def test_type_by_year_in_number_and_volume(demo_census, distinct):
    sizes = defaultdict(list)
    for resource in distinct:
        sizes[year(resource), kind(resource)].append(resource.size)
    rows = table(demo_census.report, "types_by_year")
    assert {(row["label"], row["kind"]): (int(row["count"]), int(row["bytes"])) for row in rows} == {
        cell: (len(each), sum(each)) for cell, each in sizes.items()
    }


def test_every_percentile_of_size(demo_census, distinct):
    rows = table(demo_census.report, "resource_sizes")
    assert {row["label"] for row in rows} == set(map(kind, distinct))
    for row in rows:
        sizes = sorted(each.size for each in distinct if kind(each) == row["label"])
        for percent in (10, 25, 50, 75, 90, 99):
            least_rank = -(-len(sizes) * percent // 100)
            assert int(row[f"p{percent}"]) == sizes[least_rank - 1], (row["label"], percent)


def test_regroupings_on_the_definitions_of_2001(demo_census, distinct, sites):
    true = truth(demo_census.web)
    # No two variants have the same bytes, so the rule of 2001 counts them all.
    found = [visit.resource for visit in visits(demo_census.web).values() if visit.resource]
    hashed = [*distinct, *(each for each in found if each.is_variant)]
    pages = [each for each in hashed if each.page]
    features = Counter(feature for each in pages for feature in each.features)
    servers = {address: site.server for site in sites for address in site.addresses}.values()
    end = datetime.fromtimestamp(json.loads((demo_census.report / "manifest.json").read_text())["finished_at"], UTC)
    ends_of_classes = [end - timedelta(212 + 365.25 * years) for years in range(5)]
    ages, age_volume, volume = Counter(), Counter(), Counter()
    for each in hashed:
        age = str(sum(each.modified < limit for limit in ends_of_classes)) if each.modified else "undated"
        ages[age] += 1
        age_volume[age] += each.size
        volume[kind(each)] += each.size
    errors = {kind: count for kind, count in true["errors"].items() if kind not in ("dns", "tls", "timeout")}
    errors["robots_excluded"] = column(demo_census.report, "exclusions", "count")["robots_txt"]
    expected = {
        "types": shares(map(kind, hashed)),
        "volume": shares(volume),
        "ages": shares(ages),
        "age_volume": shares(age_volume),
        "errors": shares(errors),
        "features": {name: count / len(pages) for name, count in features.items()},
        "versions": shares({"": "none", "3.2": "3.2", "4.01": "4.0"}.get(version(page), "other") for page in pages),
        "names": shares(true["names_per_address"]),
        "systems": {"unknown": mean(not system(server) for server in servers)},
        "software": shares(
            server.software if server.software in ("Apache", "Microsoft", "Netscape") else "other" for server in servers
        ),
        "http": {"1.1": mean(server.http_version == "1.1" for server in servers)},
        "www": {"www": mean(site.host.startswith("www.") for site in sites)},
    }
    for name, now in expected.items():
        assert column(demo_census.report, f"beside_2001_{name}", "now") == pytest.approx(now), name
    totals = true["totals"] | {"ipv4_machines": len(servers)}
    totals |= {"unique_resources": len(hashed), "html_pages": len(pages), "bytes": volume.total()}
    del totals["machines"], totals["distinct_sites"]
    assert column(demo_census.report, "beside_2001_totals", "now") == totals


def test_the_funnel_ends_in_the_seeds_of_the_census(demo_census):
    web = demo_census.web
    seeds = json.loads((demo_census.report / "manifest.json").read_text())["seeds"]
    funnel = {row["label"]: row for row in table(demo_census.report, "seed_funnel")}
    assert funnel.keys() == {"zone", "names", "sweep", "total"}
    assert int(funnel["total"]["serving"]) == seeds["read"]
    assert int(funnel["sweep"]["read"]) == web.network.num_addresses
    assert set(column(demo_census.report, "web_servers", "denominator").values()) == {int(funnel["total"]["resolving"])}


def test_known_hosts_that_the_analyst_gives(demo_census, sites, tmp_path):
    snapshot = shutil.copytree(demo_census.snapshot, tmp_path / "snapshot", ignore=shutil.ignore_patterns(".*"))
    counts = pq.read_table(snapshot / "outside_counts.parquet")
    rows = [*counts.to_pylist(), {"kind": "hosts", "total": 1000}]
    pq.write_table(pa.Table.from_pylist(rows, counts.schema), snapshot / "outside_counts.parquet")
    index = write_report(snapshot, tmp_path)
    machines = len({address for site in sites for address in site.addresses})
    assert column(tmp_path, "web_servers", "share") == {"sites": len(sites) / 1000, "ipv4_machines": machines / 1000}
    assert column(tmp_path, "beside_2001_servers", "now") == {"servers": machines / 1000}
    assert "1,000" in Selector(index.read_text("utf-8")).css("[id='servers.known'] figcaption").get()
    # Another process wrote the demo's own report, so this also shows that a snapshot always gives the same bytes.
    tables = [{path.name: path.read_bytes() for path in out.glob("data/*")} for out in (tmp_path, demo_census.report)]
    assert {name for name, _ in tables[0].items() ^ tables[1].items()} == {
        "web_servers.csv",
        "beside_2001_servers.csv",
        "beside_outside_counts.csv",
    }
