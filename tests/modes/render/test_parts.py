"""The parts of `netcensus render` that need no browser."""

import asyncio
import base64
import sys

import pytest

from netcensus.config import read_config
from netcensus.country import load_country
from netcensus.errors import UsageError
from netcensus.model.fetching import FetchResult
from netcensus.modes.render.comparison import as_response, needs_scripts, view_of
from netcensus.modes.render.draw import draw
from netcensus.modes.render.installation import find_chromium
from netcensus.modes.render.proxy import USER, Proxy
from netcensus.modes.render.routes import page_url

HOME = "http://a.pt/"
NAMES = load_country().sites.accessibility_pages
TEXT = "palavra " * 200
SHELL = '<div id="app">A carregar</div><script src="/a.js"></script>'


def view(markup):
    return view_of(HOME, as_response(markup), NAMES)


def links(count, suffix=""):
    return "".join(f'<a href="/{number}{suffix}">ver</a>' for number in range(count))


@pytest.mark.parametrize(
    ("reference", "page"),
    [
        ("#/loja", "#/loja"),
        ("#!loja", "#!loja"),
        ("/x#!/loja?p=2", "x#!/loja?p=2"),
        ("#/loja?id=7", "#/loja?id=7"),
        ("#/loja?id=precos", "#/loja"),
        ("#/loja#precos", "#/loja"),
        ("#/?id=titulo", ""),
        ("#/", ""),
        ("#!", ""),
        ("#top", ""),
    ],
)
def test_a_route_is_a_page_and_an_anchor_is_none(reference, page):
    assert page_url(HOME, reference) == HOME + page


@pytest.mark.parametrize(
    ("plain", "rendered", "needs"),
    [
        (SHELL, '<div id="app"><h1>Loja</h1> Tudo para a casa</div>', True),
        (SHELL, SHELL, False),
        (SHELL, f'{SHELL}<div class="cookie-bar">Usamos cookies. {TEXT}<a href="/p">Política</a></div>', False),
        (SHELL, f'<div id="app">{TEXT}<button>Ver</button><a href="/c">Cookies</a></div>', True),
        ("<h1>Café</h1>", f'<h1>Café</h1><div role="dialog">Consentimento {TEXT}{links(30)}</div>', False),
        ("<h1>Café</h1>", f"<h1>Café</h1>{links(8)}", False),
        ("<h1>Café</h1>", f"<h1>Café</h1><p>{TEXT}", True),
        (f"<p>{TEXT}", f"<p>{TEXT}{links(40)}", True),
        (f"<p>{TEXT}{links(40)}", f"<p>{TEXT}{links(40, '?from=home')}", False),
        (f"<p>{TEXT}", f"<p>{TEXT}<noscript>{TEXT}{TEXT}</noscript><template>{TEXT}{TEXT}</template>", False),
    ],
    ids=lambda value: str(len(value) if isinstance(value, str) else value),
)
def test_a_page_needs_scripts_for_its_content_and_not_for_a_banner_or_a_menu(plain, rendered, needs):
    assert needs_scripts(view(plain), view(rendered)) is needs


@pytest.mark.parametrize(
    ("anchor", "is_statement"),
    [
        ('<a href="/acessibilidade/">Ver</a>', True),
        ('<a href="/p/7">Declaração de Acessibilidade</a>', True),
        ('<a href="/en/accessibility-statement.html">Read</a>', True),
        ('<a href="#/p"><img alt="Acessibilidade"></a>', True),
        ('<a href="/noticias/acessibilidade-nos-transportes">Acessibilidade nos transportes</a>', False),
        ('<a href="#menu">Acessibilidade</a>', False),
        ('<a href="https://b.com/accessibility">B</a>', False),
    ],
)
def test_links_to_an_accessibility_statement(anchor, is_statement):
    assert view(anchor).has_statement is is_statement


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ('<title>B</title><p>Fotografia<img src="/1.jpg"><img src="//ads.com/7"><script src="/b.js"></script>', True),
        ('<p>Fotografia<img src="/2.jpg">', False),
        ('<p>Desenho<img src="/1.jpg">', False),
    ],
)
def test_routes_differ_by_their_text_and_their_own_pictures(other, is_same):
    assert (view('<p>Fotografia<img src="/1.jpg">').digest == view(other).digest) is is_same


def test_the_draw_follows_the_seed_and_not_the_order():
    urls = [f"http://s{number}.pt/" for number in range(100)]
    assert draw(urls, 10, 1) == draw(reversed(urls), 20, 1)[:10] != draw(urls, 10, 2)


def test_without_the_extra_one_line_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(UsageError, match=r"install its extra \(pip install 'netcensus\[render\]'\)\.$"):
        find_chromium(read_config({"CENSUS_CHROMIUM": sys.executable}))


def test_a_proxy_serves_only_who_has_its_own_password():
    asked = []

    async def answer(request):
        asked.append(request.url)
        return FetchResult(0, status=200)

    async def status(proxy, line, password):
        reader, writer = await asyncio.open_connection("127.0.0.1", proxy.port)
        credentials = base64.b64encode(f"{USER}:{password}".encode()).decode()
        writer.write(f"{line} HTTP/1.1\r\nProxy-Authorization: Basic {credentials}\r\n\r\n".encode())
        code = int((await reader.readline()).split()[1])
        writer.close()
        return code

    async def statuses():
        async with Proxy(answer) as own, Proxy(answer) as other:
            tries = [(f"GET {HOME}", other.password), ("CONNECT a.pt:443", ""), (f"GET {HOME}own", own.password)]
            return [await status(own, *each) for each in tries]

    assert asyncio.run(statuses()) == [407, 407, 200]
    assert asked == [f"{HOME}own"]
