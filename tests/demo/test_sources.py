import dns.zone
import pytest

from netcensus.demo import generate
from netcensus.demo.expected import true_sources
from netcensus.demo.sources import sources


def knowing(web):
    """The sources that know each site."""
    known = sources(web)
    listed = {web.sites[host].domain for host in known.names}
    return {
        host: ("zone",) * (site.domain in known.zone)
        + ("names",) * (site.domain in listed)
        + ("sweep",) * (host in known.swept)
        for host, site in web.sites.items()
    }


def test_each_source_alone_knows_some_sites_and_some_names_have_no_web():
    web = generate()
    known = knowing(web)
    assert {known[host] for host, site in web.sites.items() if site.resources} >= {
        ("zone",),
        ("names",),
        ("sweep",),
        (),
    }
    assert {site.kind for host, site in web.sites.items() if known[host]} >= {"refused", "nxdomain"}
    assert set(true_sources(web, sources(web))) == {"zone", "names", "sweep", "link"}


@pytest.mark.parametrize("sites", [8, 13, 40, 200])
def test_the_sources_know_every_seeded_site(sites):
    web = generate(seed=sites, sites=sites, pages=2)
    known = knowing(web)
    assert all(known[host] for host, site in web.sites.items() if site.seeded)


def test_the_zone_file_is_a_valid_zone():
    known = sources(generate(sites=12, pages=2))
    zone = dns.zone.from_text(known.zone_file(), relativize=False)
    assert {name.to_text(omit_final_dot=True) for name in zone} == {"pt", *known.zone}
