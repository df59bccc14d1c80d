"""A small census with what visitors ask about: broken links, a mirror, accents, redirects, limits and an opt-out."""

from netcensus.analysis.site.app import create_app
from netcensus.analysis.site.database import SiteDatabase
from netcensus.analysis.site.sandbox import Limits
from netcensus.rules.opt_outs import parse_target
from netcensus.snapshot.withheld import Withheld
from tests.analysis.snapshots import page, url, write_snapshot
from tests.support.sites import prepare

ACCENTED, SHY = "www.câmara-évora.pt", "tímido.pt"
CODED, SHY_CODED = (name.encode("idna").decode() for name in (ACCENTED, SHY))
JOURNAL, MIRROR = "www.jornal-do-norte.pt", "a-mirror.pt"
PATIENT = Limits(seconds=300)  # One query may make sixty tables on a busy machine. The limit has its own test.


def moved(place, target):
    return url(place, "redirect", status=301, redirect_to=f"http://{target}")


def link(source, target, kind="navigation"):
    return {"source": f"http://{source}", "target": f"http://{target}", "kind": kind}


RESOURCES = [
    *(page(f"{host}/{path}", f"j{path}", year=2000) for host in (JOURNAL, MIRROR) for path in ("", "1", "2")),
    page(f"{JOURNAL}/print", "print", view_kind="tool"),
    url(f"{JOURNAL}/style.css", mime="text/css", digest="css", size=50),
    url(f"{JOURNAL}/lost", "http_error", status=404),
    url(f"{JOURNAL}/back.png", "http_error", status=410),
    url(f"{JOURNAL}/busy", "http_error", status=503),
    moved(f"{JOURNAL}/moved", f"{JOURNAL}/lost"),
    moved("jornal-do-norte.pt/", f"{JOURNAL}/"),
    moved("antigo.pt/", "antigo.pt/novo"),
    moved("antigo.pt/novo", f"{CODED}/"),
    url("extinto.pt/", "network_error", error="dns", dns_status="nxdomain"),
    url("lento.pt/", "network_error", error="timeout"),
    page(f"{CODED}/", "c", size=1234),
    page(f"{CODED}/not%C3%ADcias", "n"),
    url(f"{CODED}/film", mime="video/mp4"),
    page("capped.pt/", "capped"),
    url("capped.pt/more", "limit"),
    page(f"{SHY_CODED}/", "shy"),
    url(f"{SHY_CODED}/lost", "http_error", status=404),
    moved("para-ele.pt/", f"{SHY_CODED}/"),
]
LINKS = [
    *(link(f"{JOURNAL}/", f"{JOURNAL}/{path}") for path in ("1", "lost", "moved", "busy")),
    *(link(f"{host}/1", "extinto.pt/") for host in (JOURNAL, MIRROR)),
    link(f"{JOURNAL}/style.css", f"{JOURNAL}/back.png", "embed"),
    link(f"{JOURNAL}/print", f"{JOURNAL}/lost"),
    link(f"{CODED}/", f"{JOURNAL}/"),
    link("capped.pt/", f"{JOURNAL}/2"),
    # More links than the original gets, but from one host.
    *(link(f"{JOURNAL}/{path}", f"{MIRROR}/") for path in ("", "1", "2")),
    link("capped.pt/", f"{SHY_CODED}/lost"),
    link(f"{SHY_CODED}/", "extinto.pt/"),
]
HOSTS = [
    {"host": host, "domain": host.removeprefix("www.")} for host in (JOURNAL, MIRROR, CODED, SHY_CODED, "capped.pt")
]


def visited_site(folder, opted_out=()):
    withheld = Withheld(frozenset(parse_target(name).key for name in opted_out))
    snapshot = write_snapshot(folder / "snapshot", RESOURCES, HOSTS, LINKS)
    return create_app(SiteDatabase(prepare(snapshot, withheld=withheld)), PATIENT, withheld=withheld).test_client()
