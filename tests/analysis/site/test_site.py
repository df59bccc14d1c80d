"""The site of a small snapshot: lists, refusals, privacy and the limits of a query."""

import pytest

from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import Database
from netcensus.analysis.site.prepare import prepare
from netcensus.analysis.site.refusal import Refusal
from netcensus.analysis.site.sandbox import Limits, Sandbox
from tests.analysis.snapshots import HOSTS, RESOURCES, page, url, write_snapshot


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    odd = [
        page("c.pt/", "odd", title="=1+1<script>"),
        url("c.pt/?email=ana@example.org", "redirect", redirect_to="tel:5550100"),
        url("c.pt/call/912345678", "http_error"),
    ]
    return Database(prepare(write_snapshot(tmp_path_factory.mktemp("site") / "snapshot", RESOURCES + odd, HOSTS)))


@pytest.fixture(scope="module")
def client(database):
    return create_app(database, names={"localhost"}).test_client()


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_every_page_answers(client, lang):
    lists = ("sites", "domains", "providers", "pages", "resources")
    for path in ("", "query", "site/A.PT", "site/dead.pt", "domain/a.pt", *lists, *(f"{name}.csv" for name in lists)):
        response = client.get(f"/{lang}/{path}")
        assert response.status_code == 200, path
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_filters_combine(client):
    lines = client.get("/en/resources.csv?type=image&year=1998&outcome=ok").text.splitlines()
    assert [line.split(",")[0] for line in lines[1:]] == ["http://a.pt/logo", "http://c.pt/logo"]


def test_text_stays_text(client):
    assert "=1+1&lt;script&gt;" in client.get("/en/site/c.pt").text
    assert ",'=1+1<script>" in client.get("/en/pages.csv").text


def test_bad_requests_are_refused(client):
    for query in ("sort=x;", "order=up", "page=0", "year=99", "type=x", "colour=red"):
        assert client.get(f"/en/resources?{query}").status_code == 400
    for path in ("/en/sites?page=9", "/en/site/no.pt", "/fr/", "/en/nothing"):
        assert client.get(path).status_code == 404
    assert client.post("/en/query").status_code == 405
    assert client.get("/en/", headers={"Host": "other.example"}).status_code == 400


def test_a_query_sees_no_contact(client):
    text = client.get("/en/query.csv?sql=FROM resources").text
    assert text.count("[hidden]") == 3
    assert not any(contact in text for contact in ("ana@", "5550100", "912345678"))


def test_rows_are_cut(database):
    assert Sandbox(database.path, Limits(rows=2)).run("FROM range(9)") == (["range"], [[0], [1]], True)


@pytest.mark.parametrize(
    ("sql", "seconds", "reasons"),
    [
        ("FROM read_text('{own}')", 30, {"outside"}),
        ("FROM read_blob('{database}')", 30, {"outside"}),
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
