"""Servers that really ask for a password."""

from urllib.parse import quote

import pymongo
import pytest

from tests.support.growing import GrowingSites
from tests.support.servers import MongoServer, RedisServer

SECRET = "hunter2secret"  # Survives any encoding of the password.
PASSWORD = f"p@:/?#%+ ç&{SECRET}"
ENCODED = quote(PASSWORD, safe="")


@pytest.fixture(scope="module")
def urls(tmp_path_factory):
    """Gives both URLs with a password as it is typed."""
    folder = tmp_path_factory.mktemp("locked")
    with (
        MongoServer(folder / "mongo", "--auth") as mongo,
        RedisServer(folder / "redis", "--requirepass", PASSWORD) as redis,
    ):
        with pymongo.MongoClient(mongo.url()) as client:
            client.admin.command("createUser", "admin", pwd="admin", roles=["root"])
        with pymongo.MongoClient(mongo.url("admin"), username="admin", password="admin") as client:
            client.netcensus.command("createUser", "census", pwd=PASSWORD, roles=["readWrite"])
        yield lambda typed=ENCODED: {
            "MONGO_URL": mongo.url().replace("://", f"://census:{typed}@"),
            "REDIS_URL": redis.url().replace("://", f"://:{typed}@"),
        }


def test_a_crawl_goes_on_in_a_cluster_whose_password_reaches_no_log_record_or_report(web, census, machine, urls):
    sites = GrowingSites(web)
    crawl = census.start(sites.seeds, CENSUS_DELAY=0.05)
    sites.advance()
    crawl.terminate()
    crawl.finish(130)
    assert "pending" in census.outcomes().values()

    results = [census.run("copy", "--to", urls()["MONGO_URL"])]
    member = machine("member", **urls())
    crawl = member.start(None, "--workers", 2, LOG_LEVEL="DEBUG", LOG_FILE="crawl.log")
    sites.advance()
    sites.growing = False
    results += [crawl.finish(), member.run("status"), member.run("report", "--out", "report")]
    results += [member.run("export", "--format", "jsonl", "--out", "tables"), member.run("copy", "--to", "back")]
    assert member.outcomes() == sites.all_ok()
    assert sites.repeats() <= len(sites.hosts)
    assert sum(hit.target == "/robots.txt" for hit in web.hits) == len(sites.hosts)

    assert "RedisScheduler" in (member.folder / "crawl.log").read_text()
    assert not [result for result in results if SECRET in result.stdout + result.stderr]
    assert not [path for path in member.folder.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize("setting", ["MONGO_URL", "REDIS_URL"])
@pytest.mark.parametrize("typed", [SECRET, PASSWORD], ids=["wrong", "unencoded"])
def test_a_wrong_password_gets_one_line(machine, urls, setting, typed):
    wrong = machine("wrong", **urls() | {setting: urls(typed)[setting]})
    result = wrong.crawl(["http://www.example.pt/"], "--census", "refused", expect=2)
    (line,) = result.stderr.splitlines()
    assert setting.removesuffix("_URL") in line.upper()
    assert "password" in line
    assert SECRET not in line + result.stdout
