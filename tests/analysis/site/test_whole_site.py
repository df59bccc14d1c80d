"""What must hold on every page and in every table of the site."""

import pytest
from parsel import Selector

from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from tests.analysis.snapshots import page, write_snapshot
from tests.analysis.test_link_cases import snapshot  # noqa: F401
from tests.support.sites import prepare

pytestmark = pytest.mark.slow

LISTS = ("sites", "domains", "providers", "pages", "resources")


def client(folder):
    return create_app(SiteDatabase(prepare(folder)), names={"localhost"}).test_client()


def test_a_census_of_one_page_has_a_site(tmp_path):
    site = client(write_snapshot(tmp_path / "snapshot", [page("a.pt/", "only")]))
    for path in ("", "query", *LISTS, "site/a.pt"):
        response = site.get(f"/pt/{path}")
        assert response.status_code == 200, path
        assert not {"None", "nan", "<NA>"} & set(" ".join(Selector(response.text).css("body ::text").getall()).split())


def test_no_table_or_page_shows_a_contact(snapshot):  # noqa: F811
    site = client(snapshot)
    every = "SELECT table_schema || '.' || table_name AS name FROM information_schema.tables"
    tables = site.get(f"/en/query.csv?sql={every}").text.split()[1:]
    assert {"main.links", "main.resources", "main.page_profiles"} <= set(tables)
    dumps = (f"query.csv?sql=FROM {table}" for table in tables)
    for path in ("", "site/a.pt", "site/b.pt", *LISTS, *(f"{name}.csv" for name in LISTS), *dumps):
        response = site.get(f"/en/{path}")
        assert response.status_code == 200, path
        assert "silva" not in response.text and "910000001" not in response.text, path
