"""The survey on the site: a domain's checklist, the list of domains, and opt-outs."""

from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parsel import Selector

from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.analysis.site.listings import CHOICES
from netcensus.snapshot.columnar import arrow_schema
from netcensus.snapshot.withheld import Withheld
from tests.analysis.snapshots import HOSTS, RESOURCES, write_snapshot
from tests.support.sites import prepare

pytestmark = pytest.mark.slow

DAY = datetime(2025, 3, 4, tzinfo=UTC)
SOUND = {
    "use": "active",
    "https": "valid",
    "tls_version": "1.3",
    "http_versions": ["1.1", "2"],
    "ipv6": "serves",
    **dict.fromkeys(("forces_https", "has_hsts", "has_security_txt", "has_caa"), True),
    "dnssec": "signed",
    "spf": "valid",
    "dmarc": "reject",
    "certificate_expires": DAY,
}
FAULTY = {"https": "faulty", "tls_fault": "expired", "dnssec": "broken", "has_caa": False, "dmarc": "none", "spf": None}
# Each has opted out in another way.
SHY = {
    "shy-name.pt": {"use": "no_web"},
    "shy-www.pt": {"host": "shy-www.pt"},
    "shy-ip.pt": {"address": "192.0.2.77"},
}
DOMAINS = {
    "a.pt": SOUND | FAULTY | {"technologies": ["WordPress"], "dns_operator": "<b>Host</b>"},
    "sound.pt": SOUND | {"nameservers": ["ns.shy-name.pt", "ns.sound.pt"], "dns_operator": "shy-name.pt"},
    "mail.pt": {"use": "no_web", "https": "none", "spf": "valid", "dmarc": "missing"},
    "moved.pt": {"use": "redirect", "redirects_to": "sound.pt"},
    "to-shy.pt": {"use": "redirect", "redirects_to": "shy-name.pt"},
    "gone.pt": {"use": "no_dns"},
    "waiting.pt": {"use": "unknown", "surveyed_at": None},
} | {name: SOUND | row for name, row in SHY.items()}


def serve(folder, *crawl):
    snapshot = write_snapshot(folder / "snapshot", *crawl, **({} if crawl else {"finished_at": None}))
    tables = {
        "domains": [{"domain": name, "surveyed_at": DAY} | row for name, row in DOMAINS.items()],
        "domain_technologies": [
            {"domain": name, "technology": "WordPress", "category": "cms", "version": "6.4"} for name in ("a.pt", *SHY)
        ],
        "domain_groups": [{"domain": name, "grouping": "sector", "label": "Ensino"} for name in ("a.pt", *SHY)],
    }
    for name, rows in tables.items():
        pq.write_table(pa.Table.from_pylist(rows, arrow_schema(name)), snapshot / f"{name}.parquet")
    withheld = Withheld(frozenset({"*.shy-name.pt", "www.shy-www.pt", "192.0.2.77"}))
    return create_app(SiteDatabase(prepare(snapshot, withheld=withheld)), withheld=withheld).test_client()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return serve(tmp_path_factory.mktemp("site"), RESOURCES, HOSTS)


def read(site, path):
    response = site.get(path)
    assert response.status_code == 200, path
    page = Selector(response.text)
    assert not {"None", "nan"} & set(page.css("main dd ::text, main td ::text, header ::text").getall()), path
    return page


def words(part):
    return " ".join(" ".join(part.css("::text").getall()).split())


def states(page):
    return {item.attrib["id"].removeprefix("standard-"): item.attrib["class"] for item in page.css("#checklist li")}


def listed(page):
    return page.css("tbody th bdi::text").getall()


def test_the_checklist_has_every_standard_of_the_view(site):
    header = site.get("/en/query.csv?sql=FROM domain_standards LIMIT 0").data.decode("utf-8-sig").strip()
    standards = set(header.split(",")) - {"domain", "standards_kept", "standards_known"}
    assert states(read(site, "/en/domain/sound.pt")) == dict.fromkeys(standards, "kept")


def test_an_owner_reads_what_is_missing_and_what_to_do(site):
    page = read(site, "/en/domain/a.pt")
    not_kept = {name: state for name, state in states(page).items() if state != "kept"}
    assert not_kept.items() >= {"https": "missing", "dnssec": "missing", "caa": "missing", "spf": "unknown"}.items()
    assert "faulty (Expired)" in words(page.css("#standard-https"))
    assert "signatures are broken" in words(page.css("#standard-dnssec"))
    assert "Add a CAA record" in words(page.css("#standard-caa"))
    assert "stops no forged mail" in words(page.css("#standard-dmarc"))
    assert not page.css("#standard-spf p")
    assert f"keeps {11 - len(not_kept)} of the 10 standards" in words(page.css("#checklist"))
    assert "WordPress 6.4" in words(page.css("#technologies"))
    assert "<b>Host</b>" in words(page.css("#survey")) and "4 March 2025" in words(page.css("#survey"))
    assert listed(page) == ["a.pt"]


def test_a_domain_that_the_survey_has_not_reached_misses_nothing(site):
    page = read(site, "/en/domain/waiting.pt")
    assert set(states(page).values()) == {"unknown"} and not page.css("#count-standards")
    assert "has not reached 1 domain." in words(page.css(".caution"))


def test_a_domain_is_not_held_to_what_does_not_apply(site):
    mail = read(site, "/en/domain/mail.pt")
    assert states(mail) == {"dnssec": "unknown", "caa": "unknown", "spf": "kept", "dmarc": "missing"}
    assert "_dmarc.mail.pt" in words(mail) and "The crawl has no site" in words(mail)
    assert not states(read(site, "/en/domain/gone.pt"))
    assert not read(site, "/en/domain/b.pt").css("#checklist, #survey")  # It was crawled, and not surveyed.


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_every_domain_is_listed_and_has_a_page(site, lang):
    names = listed(read(site, f"/{lang}/domains"))
    assert set(names) == {*DOMAINS, "b.pt", "c.pt"} - set(SHY)
    for name in names:
        read(site, f"/{lang}/domain/{name}")
    options = read(site, f"/{lang}/domains").css("[name=use] option::text").getall()
    assert len(options) == len(CHOICES["use"]) + 1 and not set(options) & set(CHOICES["use"])


def test_domains_are_ranked_by_the_checklist_and_filtered_by_use(site):
    assert listed(read(site, "/en/domains?sort=standards_kept"))[:3] == ["sound.pt", "a.pt", "mail.pt"]
    # One of which nothing is known is not the worst.
    assert listed(read(site, "/en/domains?sort=standards_kept&order=asc"))[:3] == ["mail.pt", "a.pt", "sound.pt"]
    assert listed(read(site, "/en/domains?use=redirect")) == ["moved.pt", "to-shy.pt"]
    assert site.get("/en/domains?use=other").status_code == 400


def test_links_lead_to_the_checklist_and_to_where_a_domain_redirects(site):
    assert read(site, "/en/site/a.pt").css("#checklist a::attr(href)").get() == "/en/domain/a.pt#checklist"
    assert not read(site, "/en/site/b.pt").css("#checklist")
    assert read(site, "/en/domain/moved.pt").css('#survey a[href="/en/domain/sound.pt"]')
    assert not read(site, "/en/domain/to-shy.pt").css('#survey a[href*="/domain/"]')


def test_the_analysts_own_groups_cannot_be_queried(site):
    assert "domain_groups" not in read(site, "/en/query").css(".entry > a code::text").getall()
    assert site.get("/en/query.csv?sql=FROM domain_groups").status_code == 400


def test_a_domain_that_has_opted_out_is_in_no_table(site):
    for table in ("domains", "domain_technologies", "domain_standards", "domain_rankings"):
        assert table in read(site, "/en/query").css(".entry > a code::text").getall()
        rows = site.get(f"/en/query.csv?sql=FROM {table}").text
        assert "a.pt" in rows and not [name for name in SHY if name in rows], table
    assert {site.get(f"/en/domain/{name}").status_code for name in SHY} == {404}


def test_a_census_with_only_a_survey_is_served(tmp_path):
    site = serve(tmp_path)
    for path in ("", "sites", "pages", "query", "domain/a.pt"):
        read(site, f"/pt/{path}")
    page = read(site, "/en/domains")
    assert listed(page)[:2] == ["sound.pt", "a.pt"]
    assert "no crawl" in words(page.css(".caution")) and "Resources" not in words(page.css("thead"))
