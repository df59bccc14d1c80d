"""A large census is served from a brief file while the whole one is being made."""

import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urljoin, urlsplit

import duckdb
import pytest
from parsel import Selector
from werkzeug.test import Client

from netcensus.analysis.site import prepare
from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.copying import SHOWN
from netcensus.analysis.site.database import SiteDatabase
from netcensus.analysis.site.prepare import stages
from netcensus.analysis.site.renewing import Staged
from netcensus.rules.opt_outs import parse_target
from netcensus.snapshot.withheld import Withheld
from tests.analysis.site.visited import HOSTS, LINKS, PATIENT, RESOURCES, SHY, SHY_CODED
from tests.analysis.snapshots import page, write_snapshot
from tests.support.census import wait_until

pytestmark = pytest.mark.slow

WITHHELD = Withheld(frozenset([parse_target(SHY).key]))
COUNT = "/en/query.csv?sql=SELECT count(*) > 0 AS some_links FROM links"


@pytest.fixture
def snapshot(tmp_path):
    contact = page("capped.pt/us", "us", title="Write to silva@example.pt")
    return write_snapshot(tmp_path / "snapshot", [*RESOURCES, contact], HOSTS, LINKS)


def site_of(path):
    return create_app(SiteDatabase(path), PATIENT, withheld=WITHHELD)


def test_every_page_but_the_query_page_is_the_same_from_both_files(snapshot):
    brief, whole = (site_of(path).test_client() for path in stages(snapshot, withheld=WITHHELD, large=1))
    waiting, kinds = ["/en/", "/en/resources?q=capped&year=2000&type=text&unique=yes"], Counter()
    seen = set(waiting)
    while waiting:
        address = waiting.pop(0)
        expected, got = whole.get(address), brief.get(address)
        assert (got.status_code, got.text) == (expected.status_code, expected.text), address
        assert "silva" not in got.text and SHY_CODED not in got.text, address
        for link in Selector(got.text).css("a::attr(href)").getall() if got.mimetype == "text/html" else ():
            target = urlsplit(urljoin(address, link))._replace(fragment="")
            kind = target.path, *re.findall(r"(\w+)=", target.query)
            is_wanted = target.path.startswith("/en/") and not re.match("/en/(quer|data/)", target.path)
            if is_wanted and target.geturl() not in seen and kinds[kind] < 2:
                kinds[kind] += 1
                seen.add(target.geturl())
                waiting.append(target.geturl())
    assert {"/en/resources", "/en/resources.csv", "/en/site/capped.pt", "/en/broken-links"} <= {k[0] for k in kinds}
    assert [brief.get(address).status_code for address in ("/en/query", COUNT)] == [503, 503]
    assert whole.get(COUNT).text.split()[1:] == ["true"]


def test_the_site_moves_on_to_the_whole_file(snapshot):
    may_go_on = threading.Event()

    def sites():
        for path in stages(snapshot, withheld=WITHHELD, large=1):
            yield site_of(path)
            may_go_on.wait()

    client = Client(Staged(sites()))
    assert [client.get(address).status_code for address in ("/en/resources", COUNT)] == [200, 503]
    may_go_on.set()
    wait_until(lambda: client.get(COUNT).status_code == 200)
    assert [path.suffix for path in (snapshot.parent / "site").glob("site-*")] == [".duckdb"]


def test_a_start_after_an_interruption_has_the_brief_file_already(snapshot, capsys):
    first = stages(snapshot, withheld=WITHHELD, large=1)
    brief = next(first)
    with duckdb.connect(brief, read_only=True) as opened:
        assert tuple(opened.table("resources").columns) == SHOWN
    first.close()
    capsys.readouterr()
    second = stages(snapshot, withheld=WITHHELD, large=1)
    assert next(second) == brief
    assert "Preparing" not in capsys.readouterr().err
    assert [path.suffix for path in second] == [".duckdb"]


def test_a_second_server_is_given_the_brief_file_while_the_first_works(snapshot):
    with closing(stages(snapshot, withheld=WITHHELD, large=1)) as first:
        assert next(first) == next(stages(snapshot, withheld=WITHHELD, large=1))


def test_a_new_opt_out_does_not_wait_for_the_file_that_it_outdates(snapshot):
    outdated = stages(snapshot, withheld=Withheld(), large=1)
    next(outdated)
    with ThreadPoolExecutor() as pool, closing(outdated):
        renewed = pool.submit(list, stages(snapshot, withheld=WITHHELD, large=1))
        wait_until(lambda: prepare._under_way[snapshot.parent / "site"]._is_abandoned)
        with pytest.raises(duckdb.InterruptException):
            next(outdated)
    assert list((snapshot.parent / "site").glob("site-*")) == renewed.result()[1:]


def test_a_small_census_has_only_the_whole_file(snapshot):
    assert [path.suffix for path in stages(snapshot)] == [".duckdb"]
