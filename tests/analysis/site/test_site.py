"""The site of a small snapshot: lists, refusals, privacy and the limits of a query."""

import html
import re
import socket

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from netcensus.analysis import providers
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.analysis.site.refusal import Refusal
from netcensus.analysis.site.sandbox import Limits, Sandbox
from netcensus.snapshot.columnar import arrow_schema
from tests.analysis.snapshots import HOSTS, RESOURCES, page, url, write_snapshot
from tests.support.sites import prepare

pytestmark = pytest.mark.slow

LISTS = [name + end for name in ("sites", "domains", "providers", "pages", "resources") for end in ("", ".csv")]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    odd = [
        page("c.pt/", "odd", title="=1+1<script>"),
        url("c.pt/?email=ana@example.org", "redirect", redirect_to="tel:5550100"),
        url("c.pt/call/912345678", "http_error"),
        page("b.pt/safe", "safe", url="https://b.pt/safe", tls_fault="expired;wrong_host"),
        *(page(f"b.pt/{number}", f"b{number}", size=1000 + number) for number in range(60)),
    ]
    links = [
        {"source": "http://a.pt/", "target": "mailto:ana@example.org", "kind": "navigation"},
        {"source": "http://a.pt/", "target": "tel:5550100", "kind": "navigation"},
        {"source": "http://c.pt/call/912345678", "target": "http://a.pt/", "kind": "navigation"},
    ]
    folder = tmp_path_factory.mktemp("site")
    snapshot = write_snapshot(folder / "snapshot", RESOURCES + odd, HOSTS)
    pq.write_table(pa.Table.from_pylist(links, arrow_schema("links")), snapshot / "links.parquet")
    (folder / "routes.csv").write_text("prefix,asn,name\n192.0.2.0/24,64500,Rede Exemplo\n")
    providers.keep(folder / "routes.csv", snapshot, on_bad=pytest.fail)
    return SiteDatabase(prepare(snapshot))


@pytest.fixture(scope="module")
def client(database):
    return create_app(database, names={"localhost"}).test_client()


def listed(response):
    """What names each row of a page's rankings."""
    return re.findall(r'<th scope="row"><a href="[^"]*"><bdi>(.*?)</bdi>', response.text)


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_every_page_answers(client, lang):
    for path in ("", "query", "site/A.PT", "site/dead.pt", "domain/a.pt", *LISTS):
        response = client.get(f"/{lang}/{path}")
        assert response.status_code == 200, path
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_an_empty_census_has_empty_lists(tmp_path):
    client = create_app(SiteDatabase(prepare(write_snapshot(tmp_path / "snapshot")))).test_client()
    for path in ("", "query", *LISTS):
        response = client.get(f"/en/{path}")
        assert response.status_code == 200, path
        assert len(response.text.splitlines()) == 1 if path.endswith(".csv") else not listed(response), path
    assert client.get("/en/site/a.pt").status_code == 404


def test_a_provider_has_its_sites(client):
    assert listed(client.get("/en/providers?q=exemplo")) == ["AS64500"]
    profile = client.get("/en/provider/AS64500")
    assert "Rede Exemplo" in profile.text
    assert listed(profile) == ["b.pt", "a.pt", "c.pt"]
    assert 'href="/en/provider/AS64500"' in client.get("/en/site/a.pt").text


def test_a_second_page_carries_on_from_the_first(client):
    first = client.get("/en/resources?host=b.pt")
    onward = re.search(r'href="([^"]*page=2[^"]*)"', first.text)[1]
    second = client.get(html.unescape(onward))
    by_size = [*(f"http://b.pt/{number}" for number in range(59, -1, -1)), "http://b.pt/original", "https://b.pt/safe"]
    assert (listed(first), listed(second)) == (by_size[:50], by_size[50:])
    assert '<td class="place">51</td>' in second.text
    assert "page=3" not in second.text


def test_tls_faults_are_worded(client):
    assert "Expired, For another name" in client.get("/en/site/b.pt").text
    assert "wrong_host" not in client.get("/pt/site/b.pt").text


def test_filters_combine(client):
    lines = client.get("/en/resources.csv?type=image&year=1998&outcome=ok").text.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["http://a.pt/logo", "http://c.pt/logo"]


def test_text_stays_text(client):
    assert "=1+1&lt;script&gt;" in client.get("/en/site/c.pt").text
    assert ",'=1+1<script>" in client.get("/en/pages.csv").text


def test_bad_requests_are_refused(client):
    for query in ("sort=x;", "order=up", "page=0", "year=99", "type=x", "hots=a.pt", "use=active", "unique=no"):
        assert client.get(f"/en/resources?{query}").status_code == 400
    for path in ("/en/sites?page=9", "/en/site/no.pt", "/fr/", "/en/nothing"):
        assert client.get(path).status_code == 404
    assert client.post("/en/query").status_code == 405
    assert client.get("/en/", headers={"Host": "other.example"}).status_code == 400


def test_a_query_sees_no_contact(client):
    text = client.get("/en/query.csv?sql=FROM resources").text
    assert text.count("[hidden]") == 3
    assert not any(contact in text for contact in ("ana@", "5550100", "912345678"))


def test_a_query_cannot_take_a_contact_from_links_in_pieces(client):
    sql = "SELECT source, replace(target, ':', ' ') FROM links ORDER BY ALL"
    assert client.get("/en/query.csv", query_string={"sql": sql}).text.splitlines()[1:] == [
        "http://a.pt/,mailto [hidden]",
        "http://a.pt/,tel [hidden]",
        "http://c.pt/call/[hidden],http //a.pt/",
    ]


@pytest.mark.parametrize("sql", ["FROM '{}'", "FROM read_text('{}')"])
def test_a_query_reaches_no_server(database, sql):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/rows.csv"
        with pytest.raises(Refusal) as refused:
            Sandbox(database.path, Limits(seconds=30)).run(sql.format(address))
        assert refused.value.reason == "outside"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):  # No connection waits.
            server.accept()


def test_rows_are_cut(database):
    assert Sandbox(database.path, Limits(rows=2)).run("FROM range(9)") == (["range"], [[0], [1]], True)


@pytest.mark.parametrize(
    ("sql", "seconds", "reasons"),
    [
        ("FROM read_text('{own}')", 30, {"outside"}),
        ("FROM read_blob('{database}')", 30, {"outside"}),
        ("FROM read_parquet('{database.parent.parent}/snapshot/links.parquet')", 30, {"outside"}),
        ("SELECT 1; SET enable_external_access = true", 30, {"not_select"}),
        ("SELECT nothing", 30, {"mistake"}),
        ("SELECT sum(hash(range)) FROM range(1000000000000)", 1, {"time"}),
        ("SELECT len(repeat('x', 2000000000 + range)) FROM range(2)", 30, {"memory", "stopped"}),
    ],
)
def test_a_query_keeps_to_its_limits(database, sql, seconds, reasons):
    with pytest.raises(Refusal) as refused:
        Sandbox(database.path, Limits(seconds=seconds)).run(sql.format(own=__file__, database=database.path))
    assert refused.value.reason in reasons
