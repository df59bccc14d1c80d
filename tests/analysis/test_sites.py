"""The metrics of sites, against the generated web's contents and against snapshots of what that web lacks."""

import hashlib
import math
from collections import Counter, defaultdict
from ipaddress import ip_address

import pyarrow.parquet as pq
import pytest

from netcensus.analysis.census import Census
from netcensus.analysis.providers import keep
from netcensus.demo.expected import home_page, unique, visits
from netcensus.errors import UsageError
from tests.analysis.snapshots import page, url, write_snapshot


@pytest.fixture(scope="module")
def census(demo_census):
    with Census(demo_census.snapshot) as opened:
        yield opened


@pytest.fixture(scope="module")
def held(demo_census):
    """The true resources of each site."""
    resources = defaultdict(list)
    for visit in visits(demo_census.web).values():
        if visit.resource:
            resources[visit.host].append(visit.resource)
    return dict(resources)


def counts(census, metric, column="count"):
    return {row["label"]: row[column] for row in census.rows(metric)}


def by_host(census, column):
    return {row["host"]: row[column] for row in census.sql("FROM site_profiles").to_dict("records")}


def kind(site):
    return site.kind if site.kind in ("parked", "default", "empty") else "real"


def percentile(values, rank):
    return sorted(values)[math.ceil(len(values) * rank / 100) - 1]


def assert_percentiles(census, metric, true):
    assert counts(census, metric, "denominator") == {label: len(values) for label, values in true.items()}
    for rank in (10, 25, 50, 75, 90, 99):
        expected = {label: percentile(values, rank) for label, values in true.items()}
        assert counts(census, metric, f"p{rank}") == pytest.approx(expected)


def test_sites_by_kind_and_protocol(census, demo_census, held):
    sites = [demo_census.web.sites[host] for host in held]
    homes = {home_page(site).content for site in sites}
    domains = {site.domain for site in sites}
    assert counts(census, "site_counts") == {"sites": len(sites), "distinct": len(homes), "domains": len(domains)}
    kinds = {site.host: kind(site) for site in sites}
    assert by_host(census, "kind") == kinds
    assert counts(census, "site_kind_shares") == Counter(kinds.values())
    secure = sum(site.scheme == "https" for site in sites)
    assert counts(census, "https_sites") == {"faulty": secure, "http": len(sites) - secure}
    assert counts(census, "tls_faults") == {"self_signed": secure, "wrong_host": secure}
    assert counts(census, "ip_versions") == {"ipv4": len(sites)}
    assert counts(census, "site_limits") == Counter("unseen" if site.unseen else "whole" for site in sites)
    names = {(True, True): "both", (True, False): "title", (False, True): "description", (False, False): "neither"}
    heads = [home_page(site).page for site in sites if kinds[site.host] == "real"]
    assert counts(census, "site_descriptions") == Counter(names[bool(h.title), bool(h.description)] for h in heads)


def test_access_methods_and_replication(census, demo_census, held):
    everything = [resource for resources in held.values() for resource in resources if not resource.is_variant]
    distinct = unique(everything)
    sizes = {scheme: [r.size for r in distinct if r.url.startswith(f"{scheme}:")] for scheme in ("http", "https")}
    assert counts(census, "access_methods") == {scheme: len(group) for scheme, group in sizes.items()}
    assert counts(census, "access_methods", "bytes") == {scheme: sum(group) for scheme, group in sizes.items()}
    on_sites = sum(len(unique(resources)) for resources in held.values())
    assert counts(census, "replication") == {
        "original": len(distinct),
        "within": len(everything) - on_sites,
        "between": on_sites - len(distinct),
        "unknown": 0,
    }
    (mirror,) = (site for site in demo_census.web.sites.values() if site.kind == "mirror")
    (row,) = census.rows("mirrors")
    assert (row["label"], row["original"]) == (mirror.host, mirror.original)
    assert row["count"] == len({r.content for r in held[mirror.host]})


def test_percentiles_of_real_sites(census, demo_census, held):
    true, visited = defaultdict(list), visits(demo_census.web).values()
    unasked = ("robots_excluded", "skipped")
    for host, resources in held.items():
        if kind(site := demo_census.web.sites[host]) == "real" and not site.original:
            pages = [resource.page for resource in unique(resources) if resource.page]
            outcomes = [visit.outcome for visit in visited if visit.host == host and visit.outcome not in unasked]
            true["resources"].append(len(resources))
            true["pages"].append(len(pages))
            true["bytes"].append(sum(resource.size for resource in unique(resources)))
            paths = [r.url.rstrip("/") for r in resources if r.page and not r.is_variant]
            true["depth"].append(max(path.count("/") - 2 for path in paths))
            true["described_share"].append(sum(bool(head.description) for head in pages) / len(pages))
            true["reliability"].append(1 - outcomes.count("http_error") / len(outcomes))
    assert_percentiles(census, "site_percentiles", true)


def test_access_by_site_domain_and_provider(census, demo_census, held):
    web = demo_census.web

    def provider(host):
        offset = int(min(map(ip_address, web.sites[host].addresses))) - int(web.network[0])
        quarter = 4 * offset // web.network.num_addresses
        return {1: "AS64497 Nuvem Exemplo", 2: "AS64498 Cabo Exemplo"}.get(quarter, "AS64496 Rede Exemplo")

    assert counts(census, "provider_shares") == Counter(map(provider, held))
    requests = pq.read_table(demo_census.snapshot / "transactions.parquet").to_pylist()
    medians, shares = {}, {}
    for level, key in {"site": str, "domain": lambda host: web.sites[host].domain, "provider": provider}.items():
        times = defaultdict(list)
        for request in requests:
            if request["host"] in held:
                times[key(request["host"])].append(1000 * request["seconds"])
        true = {name: percentile(group, 50) for name, group in times.items()}
        assert counts(census, f"access_by_{level}", "milliseconds") == pytest.approx(true)
        medians[f"{level}s"], shares[f"{level}s"] = list(true.values()), [1] * len(true)
    assert_percentiles(census, "access_percentiles", medians)
    assert_percentiles(census, "availability_percentiles", shares)


def test_placeholders_and_their_lookalikes(tmp_path):
    titles = {
        "default": ["Welcome to nginx!", "IIS Windows Server", "Web Server's Default Page", "Apache Tomcat/9.0.1"],
        "parked": ["loja.pt is for sale", "Este domínio encontra-se registado", "Parked Domain name on a DNS system"],
        "empty": ["Site em construção", "Coming Soon", "Account Suspended", "Index of /"],
        "real": ["Casas à venda", "Especialistas em construção civil", "Domínio do Vale", "How it works", None],
    }
    cases = {f"{kind}{n}.pt": (kind, title) for kind in titles for n, title in enumerate(titles[kind])}
    rows = [page(f"{host}/", host, size=900, title=title) for host, (_, title) in cases.items()]
    rows += [page(f"big.pt/{path}", f"big{path}", title="Coming soon") for path in ("", *"abcde")]
    with Census(write_snapshot(tmp_path / "s", rows)) as census:
        assert by_host(census, "kind") == {host: kind for host, (kind, _) in cases.items()} | {"big.pt": "real"}


def test_aliases_limits_and_longest_prefix(tmp_path):
    rows = [page("a.pt/", "a"), page("a.pt/deep", "deep"), url("a.pt/more", "limit")]
    for host, target in {"b.pt": "a.pt/", "c.pt": "a.pt/deep", "d.pt": "d.pt/"}.items():
        rows += [url(f"{host}/", "redirect", redirect_to=f"http://{target}"), page(f"{host}/own", host)]
    addresses = {"a.pt": ["192.0.2.200", "2001:db8::1"], "b.pt": ["192.0.2.9"], "c.pt": ["2001:db8:1::5"]}
    hosts = [{"host": host, "addresses": known} for host, known in (addresses | {"d.pt": ["203.0.113.1"]}).items()]
    hosts[1]["dns_status"] = "no_answer"
    snapshot = write_snapshot(tmp_path / "s[1]", rows, hosts)
    routes = tmp_path / "routes.csv"
    routes.write_text("prefix;asn\n192.0.2.8/29;64497\n192.0.2.0/24;64496\n2001:db8::/32;64498\n2001:db8:1::/48;64499")
    keep(routes, snapshot, pytest.fail)
    with Census(snapshot) as census:
        assert by_host(census, "alias_of") == {"a.pt": None, "b.pt": "a.pt", "c.pt": None, "d.pt": None}
        assert by_host(census, "provider") == {"a.pt": "AS64496", "b.pt": "AS64497", "c.pt": "AS64499", "d.pt": None}
        assert counts(census, "site_limits") == {"whole": 3, "limited": 1}
        assert counts(census, "ip_versions") == {"ipv4": 1, "both": 1, "ipv6": 1, None: 1}
        assert by_host(census, "has_ipv6") == {"a.pt": True, "b.pt": None, "c.pt": True, "d.pt": False}
        assert census.manifest["providers"]["sha256"] == hashlib.sha256(routes.read_bytes()).hexdigest()
    routes.write_text("192.0.2.0/24\n")
    with pytest.raises(UsageError, match="no AS numbers"):
        keep(routes, snapshot, pytest.fail)
