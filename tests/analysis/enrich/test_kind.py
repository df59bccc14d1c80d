import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcensus.analysis.enrich.kind_rules import judge, rules
from netcensus.analysis.language import LOCALES, Language
from netcensus.analysis.pages import Pages
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.support import enriched

SHOP = "<title>Azeite</title><button>Adicionar ao carrinho</button>"
FOR_SALE = "<title>Olá</title><p>Este domínio está à venda."
PLAIN = "<title>Olá</title><p>Bom dia."
SHELL = "<div id=app></div><script type=module src=/assets/index.js></script>"
FORUM = "<title>Motas</title><meta name=generator content='phpBB 3'>"


@pytest.mark.parametrize(
    ("html", "url", "rule"),
    [
        (SHOP, "http://a.pt/", "shop.buy"),
        ("<input type=submit value='ADD TO CART'>", "http://a.pt/", "shop.buy"),
        ("<div itemtype='https://schema.org/Product'>", "http://a.pt/", "shop.schema"),
        ("<meta property=og:type content=product>", "http://a.pt/", "shop.schema"),
        ('<script type="application/ld+json">{"@type": ["Thing", "NewsArticle"],', "http://a.pt/", "news.schema"),
        ("<title>CAMARA MUNICIPAL de Beja</title>", "http://a.pt/", "institutional.title"),
        (PLAIN, "http://www.cm-beja.pt/", "institutional.address"),
        (PLAIN, "http://www.uc.pt/~ana/", "personal.path"),
        (PLAIN, "http://ana.blogs.sapo.pt/", "blog.address"),
        ("<p>A minha página pessoal. Sobre mim", "http://a.pt/", "personal.welcome"),
        (FORUM, "http://a.pt/", "forum.generator"),
        ("<meta name=GENERATOR content='mkdocs-1.5'>", "http://a.pt/", "documentation.generator"),
        ("<p>Peça um orçamento. Obras, Lda.", "http://a.pt/", "company.offer"),
        (FOR_SALE, "http://a.pt/", "parked.offer"),
        ("<meta name=generator content='MediaWiki 1.39'><title>Museu</title>", "http://www.uc.pt/", "wiki.generator"),
        (
            "<a href='?action=edit'>Editar</a> <a href='/RecentChanges'>Mudanças recentes</a> Ver histórico",
            "http://a.pt/",
            "wiki.links",
        ),
        ("<title>Index of /~ana/loja</title>", "http://www.uc.pt/~ana/loja/", "listing.title"),
        ("<title>files.a.pt - /pub/</title>", "http://files.a.pt/pub/", "listing.title"),
        ("<meta name=generator content='cgit v1.2.3'><pre>Add to cart</pre>", "http://a.pt/", "code.generator"),
        ("<link rel=stylesheet href=static/gitweb.css>", "http://a.pt/", "code.software"),
        (SHELL, "http://a.pt/", "application.shell"),
        (SHELL + "<meta property=og:type content=product>", "http://a.pt/", "shop.schema"),
        ("<title>Roundcube Webmail</title><input type=password>", "http://a.pt/", "application.password"),
    ],
)
def test_a_page_keeps_the_rule_that_gave_its_kind(html, url, rule):
    verdict = judge(page_of(html, url))
    assert (verdict.kind, verdict.rules[0]) == (rule.partition(".")[0], rule)


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<title>Fórum do Mar</title>",
        "<p>Notícias, blogues, fóruns e lojas",
        "<script>say('add to cart')</script>",
        "<p>Add to cartography",
        "<title>Index of species</title>",
        "<title>Entrar</title><input type=password>",
        "<title>Como instalar MediaWiki, cgit e Grafana</title><a href=https://pt.wikipedia.org/wiki/Git>Git</a>",
        "<div id=app><a href=/a>Bom dia</a></div><script src=app.js></script>",
        "<meta name=generator content=WordPress><p>O clube. Artigos recentes, Arquivo, Continuar a ler",
        FOR_SALE + " E o artigo continua." * 200,
    ],
)
def test_weak_or_misleading_signs_give_no_kind(html):
    assert judge(page_of(html)) == ("other", 0, [])


def test_every_rule_can_fire_and_every_kind_has_a_name():
    for rule in rules():
        assert bool(rule.pattern) != bool(rule.words), rule
        assert rule.pattern or len(rule.phrases) >= rule.least
    for code in LOCALES:
        assert {f"kinds.labels.{rule.kind}" for rule in rules()} <= set(Language(code).texts)


PIECES = ["<meta name=generator content>", "<a href>", "<p itemtype>", "<frameset>", '"@type":[', "<title>", "\0", "ﷺ"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "<script type=application/ld+json>", SHOP]) | st.text(max_size=5)))
def test_any_markup_gets_a_verdict(pieces):
    verdict = judge(page_of("".join(pieces)))
    assert (verdict.kind == "other") == (not verdict.rules)


@pytest.mark.slow
def test_a_site_is_a_placeholder_or_else_like_its_home_page_or_else_like_most_of_its_pages(tmp_path):
    pages = [
        page_of(SHOP, "http://oil.pt/"),
        *(page_of(FORUM, f"http://oil.pt/{number}") for number in range(2)),
        page_of(PLAIN, "http://talk.pt/"),
        page_of(FORUM, "http://talk.pt/1", probability=0.1),
        page_of(PLAIN, "http://half.pt/"),
        page_of(SHOP, "http://half.pt/1"),
        page_of("<title>Welcome to nginx!</title>" + SHOP, "http://new.pt/"),
        page_of(FOR_SALE, "http://small.pt/"),
        *(page_of(FOR_SALE, f"http://large.pt/{'1' * number}") for number in range(6)),
    ]
    with enriched(tmp_path, pages, ["kind"]) as census:
        sites = census.sql("SELECT host, purpose, coalesce(rules, '') FROM purpose_profiles").to_numpy()
        shares = {row["label"]: row["count"] for row in census.rows("page_kind_shares")}
        chapter = Pages(census, Language("en")).render("chapters/55-kinds.html")
    assert "No kind is recognised for about 8.3% of pages. Those recognised as pages of shops are" in chapter
    assert "No kind is recognised for 33.3% of sites. Those recognised as shops are" in chapter
    assert {host: tuple(rest) for host, *rest in sites} == {
        "oil.pt": ("shop", "shop.buy"),
        "talk.pt": ("forum", "forum.generator"),
        "half.pt": ("other", ""),
        "new.pt": ("default", ""),
        "small.pt": ("parked_by_text", "parked.offer"),
        "large.pt": ("other", ""),
    }
    assert shares == {"forum": 12, "placeholder": 1, "parked_by_text": 7, "shop": 2, "other": 2, "home": 6}
