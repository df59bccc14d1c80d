"""Cases of a comparison that the demo's web lacks, on snapshots that can be checked by eye."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from netcensus.analysis.changes.page import _signed, write_comparison
from netcensus.analysis.language import Language
from netcensus.snapshot.columnar import arrow_schema
from tests.analysis.snapshots import MANIFEST, page, url, write_snapshot

pytestmark = pytest.mark.slow

CHAIN = [f"a.pt/chain/{number}" for number in range(14)]
HOSTILE = "=<script>x</script>"


def image(place, size=10, year=2001, **columns):
    return url(place, mime="image/gif", size=size, year=year, **columns)


# The class that each URL must get, with its rows before and now.
CASES = [
    ("unchanged digest", page("a.pt/", "home", year=2001, depth=0), page("a.pt/", "home", year=2005, depth=0)),
    ("changed text", page("a.pt/edited", "old", text_digest="old"), page("a.pt/edited", "new", text_digest="new")),
    ("unchanged size_and_date", image("a.pt/same"), image("a.pt/same", digest="read-now")),
    ("changed size_and_date", image("a.pt/redated"), image("a.pt/redated", year=2002)),
    ("changed size_or_date", image("a.pt/grown", year=None), image("a.pt/grown", 11)),
    ("unchanged not_modified", image("a.pt/confirmed"), image("a.pt/confirmed", year=2002, status=304)),
    ("unknown unmeasured", url("a.pt/stream"), url("a.pt/stream")),
    ("gone not_found", image("a.pt/410"), url("a.pt/410", "http_error", status=410)),
    ("unknown failed", image("a.pt/500"), url("a.pt/500", "http_error", status=500)),
    ("unknown excluded", image("a.pt/shut"), url("a.pt/shut", "robots_excluded")),
    ("unknown redirected", image("a.pt/moved"), url("a.pt/moved", "redirect")),
    ("unknown not_visited", image("a.pt/forgotten"), page("a.pt/forgotten", "deep", stratum="forms")),
    ("gone no_name", image("dead.pt/"), url("dead.pt/", "network_error", dns_status="nxdomain")),
    ("gone no_name", image("dead.pt/never-asked"), None),
    ("unknown failed", image("mute.pt/"), url("mute.pt/", "network_error", dns_status="no_answer")),
    ("new absent", url("a.pt/mended", "http_error", status=404), image("a.pt/mended")),
    ("new unobserved", url("a.pt/was-down", "http_error", status=503), image("a.pt/was-down")),
    ("new absent", url("born.pt/", "network_error", dns_status="nxdomain"), image("born.pt/")),
    ("new unobserved", None, page("0-mirror.pt/", "still", year=1999)),
    ("unchanged digest", page("still.pt/", "still", has_forms=True), page("still.pt/", "still", has_forms=True)),
]


def snapshots(folder, before, now, hosts=(), **later):
    old = write_snapshot(folder / "earlier", before, [{"host": "a.pt", "software": "Apache"}], name="old")
    return old, write_snapshot(folder / "later", now, hosts, **{"started_at": MANIFEST["finished_at"], **later})


def changes(folder, pair, lang="en"):
    write_comparison(*pair, folder / "out", lang)
    return json.loads((folder / "out/changes.json").read_text())


def table(folder, name):
    return list(csv.DictReader((folder / f"out/data/{name}.csv").read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    rows = [[case[side] for case in CASES if case[side]] for side in (1, 2)]
    hosts = [{"host": "a.pt", "software": HOSTILE}, {"host": "dead.pt", "dns_status": "nxdomain"}]
    return folder, changes(folder, snapshots(folder, *rows, hosts, since="old"))


def test_each_url_gets_its_class(compared):
    folder, found = compared
    rows = table(folder, "resource_changes")
    counted = [f"{row['change']} {row['detail']}" for row in rows for _ in range(int(row["count"]))]
    assert counted == sorted(case[0] for case in CASES)
    assert found["resources"] == {
        "new": 4,
        "gone": 3,
        "changed": 3,
        "unchanged": 4,
        "unknown": 6,
        "new_absent": 2,
        "new_unobserved": 2,
    }
    assert found["warnings"] == []


def printed(digest, bits, **columns):
    """A page of an older census, whose fingerprint has so many bits set."""
    return page("a.pt/", digest, text_fingerprint=f"{2**bits - 1 << 64 - bits:016x}", **columns)


def said(text, **columns):
    return page("a.pt/", f"{text}{columns}", text_digest=text, **columns)


# Each on a host of its own: the classes that it must get, with its rows before and now.
PAIRS = [
    (["unchanged text"], [said("same", size=1)], [said("same", size=2)]),
    (["changed digest"], [image("a.pt/", digest="old")], [image("a.pt/", digest="new")]),
    (["changed digest"], [said("page")], [image("a.pt/", digest="file")]),
    (["unknown blocked"], [said("open")], [url("a.pt/", "blocked", status=404)]),
    (["unknown skipped"], [said("open")], [url("a.pt/", "skipped")]),
    (["unchanged digest"], [printed("same", 0)], [printed("same", 0, text_digest="now")]),
    (["unknown no_text"], [printed("old", 0)], [printed("price", 0, text_digest="now", words=500)]),
    (["unknown no_text"], [printed("old", 0)], [printed("clock", 14, text_digest="now", words=40)]),
    (["changed fingerprint"], [printed("old", 0)], [printed("new", 14, text_digest="now", words=500)]),
    ([], [said("lost", soft_404=True)], []),
    ([], [], [said("lost", soft_404=True)]),
    ([], [said("lost", soft_404=True)], [said("lost too", soft_404=True)]),
    ([], [said("doubtful")], [said("doubtful", soft_404=True)]),
    (["unknown failed"], [said("there")], [said("lost", soft_404=True)]),
    (["new unobserved"], [said("lost", soft_404=True)], [said("there")]),
    (
        ["unchanged size_and_date"],
        [image("a.pt/a.gif?v=1")],
        [image("a.pt/a.gif?v=2"), url("a.pt/a.gif?v=1", "http_error", status=404)],
    ),
    (["changed size_and_date"], [image("a.pt/a.gif")], [image("a.pt/a.gif?17", 11), image("a.pt/a.gif?v=3", 11)]),
    (["unchanged size_and_date"], [image("a.pt/t.php?id=a&1767225600")], [image("a.pt/t.php?id=a&1767229999")]),
    (["new unobserved", "unknown not_visited"], [image("a.pt/show?v=1")], [image("a.pt/show?v=2")]),
]


def test_pages_go_by_their_text_and_variants_and_cache_busters_count_for_nothing(tmp_path):
    def moved(row, host):
        own = {name: host + row[name] for name in ("digest", "text_digest") if row.get(name)}
        return row | own | {"host": host, "url": row["url"].replace("a.pt", host)}

    rows = [[moved(row, f"h{n}.pt") for n, case in enumerate(PAIRS) for row in case[side]] for side in (1, 2)]
    found = changes(tmp_path, snapshots(tmp_path, *rows))
    counted = [
        f"{row['change']} {row['detail']}"
        for row in table(tmp_path, "resource_changes")
        for _ in range(int(row["count"]))
    ]
    assert counted == sorted(name for case in PAIRS for name in case[0])
    assert found["growth"]["resources"] == 2


def test_a_304_says_nothing_of_a_census_that_the_crawl_did_not_begin_from(tmp_path):
    before = [url("a.pt/stream"), image("a.pt/grown")]
    now = [url("a.pt/stream", status=304), image("a.pt/grown", 11, status=304)]
    assert changes(tmp_path, snapshots(tmp_path, before, now, since="between"))["only_through_earlier"] is None
    classes = [(row["change"], row["detail"]) for row in table(tmp_path, "resource_changes")]
    assert classes == [("changed", "size_and_date"), ("unknown", "unmeasured")]


@pytest.mark.parametrize(("growth", "shown"), [(0.0003, "+0,03%"), (0.125, "+12,5%"), (1, "+100%"), (0, "0")])
def test_a_growth_is_short_and_never_rounded_to_none(growth, shown):
    assert _signed(Language("pt"), growth) == shown


def test_each_site_gets_its_class(compared):
    assert {
        row["host"]: f"{row['change']} {row['detail']}".strip() for row in table(compared[0], "sites_by_change")
    } == {
        "a.pt": "changed",
        "still.pt": "unchanged",
        "dead.pt": "gone",
        "mute.pt": "unknown",
        "born.pt": "new absent",
        "0-mirror.pt": "new unobserved",
    }


def test_a_newly_found_mirror_moves_nothing_on_the_sites_in_both(compared):
    forms = {
        basis: next((row["before"], row["now"]) for row in rows if row["label"] == "forms")
        for basis, rows in compared[1]["html_features"].items()
    }
    assert forms == {"overall": (1, 0), "sites_in_both": (1, 1)}


def test_a_name_from_the_web_stays_text(compared):
    assert "<script>" not in (compared[0] / "out/index.html").read_text()
    assert not any(row["label"].startswith("=") for row in table(compared[0], "server_software"))


def test_pages_that_only_link_to_each_other_are_apart_and_a_long_chain_is_not(tmp_path):
    rows = [page(place, place, depth=2) for place in (*CHAIN, "a.pt/x", "a.pt/y")]
    rows += [page("a.pt/", "home", depth=0), page("a.pt/in-sitemap", "listed", depth=1)]
    pair = snapshots(tmp_path, rows, rows, since="old")
    kept = [*zip(["a.pt/", *CHAIN], CHAIN, strict=False), ("a.pt/x", "a.pt/y"), ("a.pt/y", "a.pt/x")]
    for snapshot, links in zip(pair, ([*kept, ("a.pt/", "a.pt/x")], kept), strict=True):
        edges = [{"source": f"http://{a}", "target": f"http://{b}", "kind": "navigation"} for a, b in links]
        pq.write_table(pa.Table.from_pylist(edges, arrow_schema("links")), snapshot / "links.parquet")
    assert changes(tmp_path, pair)["only_through_earlier"] == {"urls": 2, "resources": 2}


def test_empty_censuses_that_differ_in_everything_are_compared_with_warnings(tmp_path, capsys):
    settings = {"CENSUS_SCOPE": "es", "CENSUS_BODIES": "all", "CENSUS_DELAY": 9}
    found = changes(tmp_path, snapshots(tmp_path, [], [], started_at=1, finished_at=None, settings=settings), "pt")
    assert [warning["kind"] for warning in found["warnings"]] == ["reversed", "scope", "setting", "unfinished"]
    assert not any(found["resources"].values())
    assert capsys.readouterr().err.count("Warning: ") == (tmp_path / "out/index.html").read_text().count("Aviso.") == 4


def test_a_sample_is_not_compared_as_if_it_were_whole(tmp_path):
    sample = {"share": 0.1, "seed": 1, "domains": 10, "drawn": 1, "stratified_by": None, "strata": []}
    found = changes(tmp_path, (write_snapshot(tmp_path / "old", sample=sample), write_snapshot(tmp_path / "new")))
    assert [warning["kind"] for warning in found["warnings"]] == ["sample"]
