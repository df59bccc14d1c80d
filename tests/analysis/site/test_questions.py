"""What a webmaster, a reader and an analyst come to the site for."""

import csv
import io
import re
from pathlib import Path

import pytest
from parsel import Selector

from netcensus.analysis.site.catalogue import PRIVATE
from tests.analysis.site.visited import ACCENTED, CODED, JOURNAL, MIRROR, SHY, SHY_CODED, visited_site

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return visited_site(tmp_path_factory.mktemp("visited"))


def read(site, path, **parameters):
    response = site.get(path, query_string=parameters or None, follow_redirects=True)
    assert response.status_code == 200, path
    return Selector(response.text)


def words(part):
    return " ".join("".join(part.css("::text").getall()).split())


def table(site, path, delimiter=",", **parameters):
    response = site.get(path, query_string=parameters or None)
    assert response.status_code == 200, words(Selector(response.text).css("[role=alert]"))
    return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig")), delimiter=delimiter))


def listed(site, path, **parameters):
    return read(site, path, **parameters).css("tbody th > a bdi::text").getall()


def total(site, path, **parameters):
    return int(words(read(site, path, **parameters).css("#total")).split()[0])


def test_a_webmaster_gets_each_broken_link_with_its_cause(site):
    home = f"http://{JOURNAL}/"
    rows = table(site, "/en/broken-links.csv", host="jornal-do-norte.pt")
    assert [(row["source"], row["target"], row["cause"], row["ends_at"]) for row in rows] == [
        (home, f"{home}lost", "404", ""),
        (home, f"{home}moved", "404", f"{home}lost"),
        (f"{home}1", "http://extinto.pt/", "nxdomain", ""),
        (f"{home}style.css", f"{home}back.png", "410", ""),
    ]
    profile = read(site, f"/en/site/{JOURNAL}")
    assert "have at least 4 broken links" in words(profile.css("#broken-links"))
    assert "Broken links≥ 4" in words(profile.css("#facts"))
    assert "leave out the 1 that is in copies" in words(read(site, f"/en/site/{MIRROR}").css("#broken-links"))


def test_lists_of_unique_rows_agree_with_the_report(site):
    [totals] = table(site, "/en/data/totals.csv")
    for name, column in {"resources": "unique_resources", "pages": "html_pages", "sites": "distinct_sites"}.items():
        assert total(site, f"/en/{name}") > total(site, f"/en/{name}", unique="yes") == int(totals[column])
    for name, metric in {"type": "types", "year": "years"}.items():
        rows = table(site, f"/en/data/{metric}.csv")
        assert len(rows) > 1
        for row in rows:
            assert total(site, "/en/resources", unique="yes", **{name: row["label"]}) == int(row["count"])
    states = {row["label"]: int(row["count"]) for row in table(site, "/en/data/link_states.csv")}
    assert total(site, "/en/broken-links") > total(site, "/en/broken-links", unique="yes") == states["broken"]


def test_a_list_says_which_error_and_where_a_redirect_leads(site):
    text = words(read(site, "/en/resources").css("tbody"))
    assert all(part in text for part in ("Timed out", "The name does not exist", f"Redirects to http://{ACCENTED}/"))
    assert [(row["url"], row["error"]) for row in table(site, "/en/resources.csv?error=timeout")] == [
        ("http://lento.pt/", "timeout")
    ]
    assert table(site, "/en/resources.csv?q=norte.pt/moved")[0]["redirect_to"] == f"http://{JOURNAL}/lost"


@pytest.mark.parametrize(
    "typed", ["evora", "CÂMARA", "camaraevora", "câmara évora", "https://câmara-évora.pt/", CODED, "antigo.pt"]
)
def test_a_site_is_found_however_it_is_typed(site, typed):
    assert listed(site, "/en/sites", q=typed) == [ACCENTED]


def test_domains_and_urls_are_found_so_too(site):
    assert listed(site, "/en/sites", q="jornaldonorte") == [JOURNAL]
    assert listed(site, "/en/sites", q="www.capped.pt") == ["capped.pt"]
    assert listed(site, "/en/domains", q="www.camara") == ["câmara-évora.pt"]
    for typed in ("noticias", "Notícias", "not%C3%ADcias", "camara-evora.pt/notí", f"http://{ACCENTED}/notícias"):
        assert listed(site, "/en/resources", q=typed) == [f"http://{ACCENTED}/notícias"], typed
    assert len(listed(site, "/en/pages", q="évora")) == 2
    assert not listed(site, "/en/sites", q="---")


@pytest.mark.parametrize("typed", [ACCENTED, "câmara-évora.pt", "camaraevora.pt", "antigo.pt"])
def test_another_name_leads_to_the_profile(site, typed):
    profile = read(site, f"/en/site/{typed}")
    assert words(profile.css("h1")) == ACCENTED
    assert (typed in words(profile.css("#asked"))) == (typed != ACCENTED)
    assert not read(site, f"/en/site/{CODED}", asked="capped.pt").css("#asked")


def test_the_site_that_more_hosts_link_to_is_the_original_and_keeps_its_sections(site):
    original, mirror = (read(site, f"/en/site/{host}") for host in (JOURNAL, MIRROR))
    assert mirror.css("#original a::attr(href)").get() == f"/en/site/{JOURNAL}"
    assert not original.css("#original") and MIRROR in words(original.css("#aliases"))
    # The dates are equal, so the least URL is counted, and that is the mirror's.
    assert {row["host"] for row in table(site, "/en/pages.csv?unique=yes")} & {JOURNAL, MIRROR} == {MIRROR}
    assert f"Of its 3 pages, 3 are also on {MIRROR}" in words(original.css("#shared"))
    assert words(original.css("#change-ages")) == words(mirror.css("#change-ages")) != ""
    assert [(row["label"], row["original"]) for row in table(site, "/en/data/mirrors.csv")] == [(MIRROR, JOURNAL)]


def test_the_report_has_readable_names_that_lead_to_their_sites(site):
    report = read(site, "/en/")
    assert "xn--" not in words(report.css("body"))
    assert {ACCENTED, f"http://{ACCENTED}/"} <= set(report.css(f'a[href="/en/site/{CODED}"] bdi::text').getall())
    assert report.css('[id="web.mirrors"] .sentence a::attr(href)').getall() == [
        f"/en/site/{host}" for host in (MIRROR, JOURNAL)
    ]
    assert not report.css("a a")
    assert CODED in site.get("/en/data/top_sites_by_size.csv").text


def test_lower_bounds_are_marked(site):
    def marked(host):
        counts = read(site, f"/en/site/{host}").css(".key-figures div")
        return {count.attrib["id"].removeprefix("count-") for count in counts if "≥" in words(count)}

    # Any site may be referred to by the pages that a limit left unvisited.
    own = [marked(host) ^ {"referring_sites"} for host in ("capped.pt", CODED, JOURNAL)]
    assert own == [{"resources", "pages", "bytes"}, {"bytes"}, set()]
    for name in ("sites", "domains"):
        page = read(site, f"/en/{name}", q="capped")
        assert words(page.css("td.sorted")) == "≥ 1" and page.css(".legend")
        assert words(read(site, f"/en/{name}", q="jornal").css("td.sorted")) == "5"


def test_the_portuguese_csv_is_for_a_spreadsheet_and_the_plain_one_for_programs(site):
    [plain], [local] = table(site, "/en/sites.csv?q=evora"), table(site, "/pt/sites.csv?q=evora", ";")
    assert (plain["host"], local["host"]) == (CODED, ACCENTED)
    assert "." in plain["pagerank"] and local["pagerank"] == plain["pagerank"].replace(".", ",")
    assert table(site, "/pt/sites.csv?q=evora&format=plain") == [plain]
    assert table(site, "/pt/query.csv", ";", sql="SELECT -1.5 AS n, '4.01' AS v") == [{"n": "-1,5", "v": "4.01"}]
    shares = [row["share"].replace(".", ",") for row in table(site, "/en/data/types.csv")]
    assert [row["share"] for row in table(site, "/pt/data/types.csv", ";")] == shares


def test_a_shared_link_opens(site):
    for path in ("", "sites", "sites.csv", "search", "query", f"site/{JOURNAL}", "broken-links"):
        assert site.get(f"/en/{path}?fbclid=a&utm_source=b&si=c&ref=d&s=09&source=e").status_code == 200, path
    assert "fbclid" not in read(site, "/en/sites?fbclid=a").css("main").get()


@pytest.mark.parametrize("ending", ["; -- é; o fim", ";\n/* a */ ;", " -- fim"])
def test_a_comment_may_end_a_query(site, ending):
    assert table(site, "/en/query.csv", sql=f"SELECT 'ação;' AS word{ending}") == [{"word": "ação;"}]


def test_the_query_page_describes_all_that_the_dictionary_names(site):
    dictionary = (Path(__file__).parents[3] / "docs/reference/data-dictionary.md").read_text()
    stored, _, derived = dictionary.partition("## Other derived tables")
    names = {*re.findall(r"^### (\w+)", stored, re.MULTILINE), *re.findall(r"^\| `(\w+)`", derived, re.MULTILINE)}
    page = read(site, "/en/query")
    described = {words(entry.xpath("a")): words(entry.css("p")) for entry in page.css(".entry")}
    private = set(page.css("#private code::text").getall())
    assert len(names) > 200 and names <= described.keys() | private and all(described.values())
    assert set(PRIVATE) <= private and len(private) < 20
    # All at once, for a query takes a process.
    made = [name for name in described if name not in page.css(".entry:has(details) > a code::text").getall()]
    for start in range(0, len(made), 60):
        counts = " UNION ALL ".join(f'SELECT count(*) FROM "{name}"' for name in made[start : start + 60])
        assert len(table(site, "/en/query.csv", sql=counts)) == len(made[start : start + 60])


def test_metrics_and_the_tables_that_a_query_makes_agree_with_the_report(site):
    states = table(site, "/en/data/link_states.csv")
    assert table(site, "/en/query.csv", sql="FROM link_states") == states
    counted = table(site, "/en/query.csv", sql="SELECT state, count(*) AS n FROM link_edges GROUP BY state")
    assert {row["state"]: row["n"] for row in counted} == {row["label"]: row["count"] for row in states}


def test_the_examples_run(site):
    examples = read(site, "/en/query").css("#examples a::attr(href)").getall()
    assert len(examples) > 2 and all(read(site, example).css(".result") for example in examples)


def test_an_opted_out_name_is_withheld_in_every_form(tmp_path):
    site = visited_site(tmp_path, [SHY_CODED])
    lists = [name + end for name in ("sites", "domains", "resources", "broken-links") for end in ("", ".csv")]
    for path in ("", "site/capped.pt", "site/para-ele.pt", "data/top_sites_by_size.csv", *lists):
        text = site.get(f"/pt/{path}", follow_redirects=True).text
        assert SHY not in text and SHY_CODED not in text, path
    for typed in (SHY, "timido.pt", SHY_CODED):
        assert site.get(f"/en/site/{typed}").status_code == site.get(f"/en/domain/{typed}").status_code == 404
        assert not any(total(site, f"/en/{name}", q=typed) for name in lists[::2])
    for name in ("top_sites_by_size", "site_names", "site_homes", "site_precedence", "broken_links"):
        rows = table(site, "/en/query.csv", sql=f"FROM {name}")
        assert rows and SHY_CODED not in str(rows), name
    assert [row["target"] for row in table(site, "/en/broken-links.csv?host=capped.pt")] == ["[hidden]"]
