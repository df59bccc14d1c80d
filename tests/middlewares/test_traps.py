import json
import random
import re
import uuid

import pytest

from tests.support.web import html, reply

SITE = "http://www.example.pt"
MONTHS = ["janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "agosto", "setembro", "outubro"]


def prose(key, words=60):
    draw = random.Random(str(key))
    return " ".join("".join(draw.choices("abcdefghilmnoprstuv", k=6)) for _ in range(words))


def number(hit):
    return int(found[0]) if (found := re.search(r"\d+", hit.target)) else 0


def chain(text, last=10**9):
    def answer(hit):
        n = number(hit)
        if hit.target.endswith(".jpg"):
            return reply(f"{n:08}", mime="image/jpeg")
        if not hit.target.startswith("/ver") and hit.target != "/":
            return reply("same", mime="image/gif" if ".gif" in hit.target else "application/rss+xml")
        return html("Ver", [f"/ver?n={n + 1}"] * (n < last), f"{prose('menu')} {text(n)}")

    return answer


def noisy(n):
    days = " ".join(f"<td>{day} de {MONTHS[n % 10]} de {2000 + n // 10}" for day in range(1, 31))
    return f"{uuid.uuid4()} às 12:{n % 60:02}:{n % 59:02} pedido {uuid.uuid4().hex} visita {n * 7919} {days}"


def table(n):
    draw = random.Random(n)
    return "".join(f"<td>{draw.randrange(100)}" for _ in range(40))


def style_sheets(hit):
    if hit.target == "/":
        return html("Início", text='<link rel="stylesheet" href="/s1.css">')
    return reply(f'@import "/s{number(hit) + 1}.css";', mime="text/css")


def through_redirects(hit):
    if hit.target.startswith("/ir"):
        return reply(status=302, Location=f"/ver?n={number(hit)}")
    return html("Ver", [f"/ir?n={number(hit) + 1}"], prose("menu"))


def copies(hit):
    if hit.target == "/":
        return html("Línguas", [f"/doc/{language}/p0.html" for language in ("pt", "en", "fr", "de")], prose("home"))
    n = number(hit)
    return html("Manual", [f"p{child}.html" for child in (2 * n + 1, 2 * n + 2) if child < 250], prose(n))


ENDLESS = {
    "tokens, clocks and dates": chain(noisy),
    "an image and a feed a page": chain(lambda n: f'<img src="/i/{uuid.uuid4()}.gif"><a href="/feed?n={n}">rss</a>'),
    "new first segments": lambda hit: html(hit.target, [f"/{prose((hit.target, n), 1)}/" for n in "ab"], prose(0)),
    "style sheets": style_sheets,
    "redirects between pages": through_redirects,
}
HONEST = {
    "gallery": (chain(lambda n: f'<img src="/fotos/{n}.jpg">', 450), 902),
    "gallery with queries": (chain(lambda n: f'<img src="/foto?f={n}.jpg">', 450), 902),
    "tables": (chain(table, 400), 401),
    "short records": (chain(lambda n: prose(n, 4), 400), 401),
    "barren run": (chain(lambda n: "" if 10 < n < 170 else prose(n), 200), 201),
    "copies": (copies, 1001),
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_site_ends(web, census, kind):
    web.site("www.example.pt", ENDLESS[kind])
    census.crawl([f"{SITE}/"], CENSUS_MAX_PER_HOST=1000)
    assert "trap" in census.outcomes().values()
    assert len(web.hits) < 500


@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_site_is_whole(web, census, kind):
    answer, size = HONEST[kind]
    web.site("www.example.pt", answer)
    census.crawl([f"{SITE}/"])
    assert list(census.outcomes().values()) == ["ok"] * size


def test_parked_subdomains_end_and_a_blog_farm_is_whole(web, census):
    def parked(hit):
        return html(hit.host, [f"http://{prose((hit.host, n), 1)}.parked.pt/" for n in "ab"], prose("for sale"))

    def blog(hit):
        n = int(hit.host.partition(".")[0][1:])
        return html("Blog", [f"http://b{n + 1}.farm.pt/"] * (n < 149), f"{prose('menu')} {prose(n)}")

    web.site("*.parked.pt", parked)
    web.site("*.farm.pt", blog)
    census.crawl(["http://www.parked.pt/", "http://b0.farm.pt/"])
    assert [trap["pattern"] for trap in json.loads(census.run("traps", "--json").stdout)] == ["*.parked.pt"]
    assert census.outcomes()["http://b149.farm.pt/"] == "ok"


def test_a_trap_is_listed_and_overruled(web, census):
    web.site("www.example.pt", chain(lambda n: "", 450))
    census.crawl([f"{SITE}/"])
    [trap] = json.loads(census.run("traps", "--json").stdout)
    assert (trap["host"], trap["pattern"], trap["urls"]) == ("www.example.pt", "www.example.pt/ver?*", 1)
    assert trap["reason"] in census.run("traps").stdout
    assert sum(row["barren_in"] == trap["pattern"] for row in census.rows().values()) == 200
    assert "No trap has the pattern" in census.run("traps", "--allow", "/other", expect=2).stderr

    census.run("traps", "--allow", trap["pattern"])
    census.crawl()
    assert list(census.outcomes().values()) == ["ok"] * 451


def test_soft_404s_are_flagged(web, census):
    pages = {
        "/": html("Início", ["/gone", "/artigo"], prose("home")),
        "/gone": html("Página não encontrada | Loja"),
        "/artigo": html("404 Not Found", text=prose("article", 200)),
    }
    web.site("www.example.pt", pages)
    web.site("all.example.pt", html("Bem-vindo", ["/x"], prose("all")))
    census.crawl([f"{SITE}/", "http://all.example.pt/"])
    assert {url for url, row in census.rows().items() if row["soft_404"]} == {f"{SITE}/gone", "http://all.example.pt/x"}
