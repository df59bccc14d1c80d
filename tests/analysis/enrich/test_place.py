"""Pages and sites are placed by what they say, and not by what only looks like a place."""

import pytest

from netcensus.analysis.enrich.analyses.place import PlaceAnalysis
from netcensus.analysis.enrich.place_evidence import Placer, decide
from netcensus.analysis.language import Language
from netcensus.analysis.pages import Pages
from netcensus.country import BUILT_IN, load_country
from tests.analysis.enrich.pages import page_of
from tests.analysis.enrich.support import enriched

PORTUGAL = load_country()
NAMES = {region.code: region.name for region in PORTUGAL.regions}
LONG = "<p>" + "Este texto fala de muitas coisas e de lugar nenhum. " * 20
ADDRESS = "<footer>Rua de Lisboa, 12, 4700-320 Braga. Tel. 253 614 987</footer>"
GALICIA = """
code = "ES"
name = "España"
domains = ["es"]
[postal]
pattern = '(?P<area>[0-9]{2})([0-9]{3})'
[[regions]]
code = "ES-PO"
name = "Pontevedra"
postal_areas = ["36"]
municipalities = ["Vigo"]
"""


def placed(html):
    verdict = decide(Placer(PORTUGAL).evidence(page_of(html)))
    return NAMES.get(verdict.region, verdict.verdict)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (ADDRESS, "Braga"),
        ("<p>Hotel em Évora", "Évora"),
        ("<p>HOTEL EM EVORA", "Évora"),
        ("<p>Vila Real de Santo António", "Faro"),
        ("<p>Montemor-o-Novo", "Évora"),
        ("<p>Porto de Mós", "Leiria"),
        ("<p>Restaurante no Porto", "Porto"),
        ("<p>Bem-vindo ao concelho de Cuba", "Beja"),
        ("<p>Apartado 7, 5400 Chaves", "Vila Real"),
        ("<p>Rua Direita, em Viseu", "Viseu"),
        ('<a href="tel:%2B351291614987">Ligue</a>', "Madeira"),
        ("<title>Visitar Tavira</title>" + LONG, "Faro"),
        (LONG + "<p>Passei por Tavira.", "none"),
        ("<p>Tel. 21 361 49 87", "none"),
        ("<p>Tel. 21 361 49 87" + LONG + "<p>Almada", "Setúbal"),
        ("<p>Tel. 255 614 987", "Porto"),
        ("<p>Tel. 255 614 987<p>Cinfães", "Viseu"),
        ("<p>Município de Lagoa", "none"),
        ("<p>Município de Lagoa<p>Tel. 296 614 987", "Açores"),
        ("<p>4700-320 Braga<p>8000-100 Faro", "several"),
        ("<select>" + "".join(f"<option>{name}" for _, (name, _) in PORTUGAL.places.items()) + "</select>", "none"),
        ("<select>" + "".join(f"<option>{name}" for name in NAMES.values()) + "</select>" + ADDRESS, "Braga"),
    ],
    ids=lambda value: value[:50],
)
def test_a_page_is_placed(html, expected):
    assert placed(html) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Chaves e fechaduras. Tomar nota. Guarda o ficheiro.",
        "Teófilo Braga e Camilo Castelo Branco",
        "Abílio Guimarães",
        "Maria de Bragança",
        "Av. Cidade de Coimbra, 3",
        "rua de Aveiro",
        "Provámos vinho do Porto",
        "Vivo em Porto Alegre",
        "Férias em Cuba",
        "Prefeitura de Santarém (PA)",
        "Móveis em Madeira",
        "Entrou na Guarda Nacional Republicana",
        "O Tratado de Lisboa",
        "Telemóvel: 912 614 987",
        "<code>TZ=Lisbon</code>",
    ],
)
def test_what_only_looks_like_a_place_is_none(text):
    assert placed(f"<title>{text}</title><p>{text}" if "<" not in text else text) == "none"


def test_every_municipality_is_found_by_its_council():
    shared = {"Lagoa", "Calheta"}
    for region in PORTUGAL.regions:
        for name in region.municipalities:
            assert placed(f"<p>Câmara Municipal de {name}") == ("none" if name in shared else region.name), name


WEB = [
    page_of("<p>Bem-vindo", "http://shop.pt/"),
    page_of(ADDRESS, "http://shop.pt/contactos.html"),
    page_of("<title>Feira em Évora</title><p>Fomos a Évora.", "http://shop.pt/blog/feira"),
    *(page_of(f"<p>Artigo {n}<p>8000-100 Faro", f"http://footer.pt/artigo/{n}") for n in range(3)),
    page_of("<p>Diário", "http://blog.pt/"),
    page_of("<p>Um dia em Sintra", "http://blog.pt/2020/um-dia"),
    page_of("<p>4700-320 Braga<p>8000-100 Faro", "http://chain.pt/"),
]


@pytest.mark.slow
def test_sites_are_placed_and_the_evidence_is_kept_without_numbers(tmp_path):
    with enriched(tmp_path, WEB, [PlaceAnalysis]) as census:
        sites = census.sql("SELECT host, coalesce(region_name, verdict) FROM site_places").to_numpy().tolist()
        assert dict(sites) == {"shop.pt": "Braga", "footer.pt": "Faro", "blog.pt": "none", "chain.pt": "several"}
        kept = census.sql("SELECT kind, value, region FROM page_place_evidence WHERE url LIKE '%contactos%' ORDER BY 1")
        assert kept.to_numpy().tolist() == [["phone_prefix", "253", "PT-03"], ["postal_code", "4700-320", "PT-03"]]
        assert not any("614 987" in census.table(table).to_csv() for table in PlaceAnalysis.tables)
        shares = census.rows("site_place_shares")
        assert len(shares) == 21
        assert {row["label"]: row["share"] for row in shares if row["count"]} == {
            "Braga": 0.25,
            "Faro": 0.25,
            "unplaced": 0.5,
        }
        chapter = Pages(census, Language("en")).render("chapters/54-place.html")
        assert "A district or region is recognised for 50.0% of sites, and none for 50.0%." in chapter
        for lang in ("en", "pt"):
            chapter = Pages(census, Language(lang)).render("chapters/54-place.html")
            assert chapter.count('<g class="shade-5"') == 2
            assert chapter.count('<g class="shade-0"') == 18


def test_one_name_does_not_place_a_site_against_its_telephone(tmp_path):
    homes = {
        "own-prefix.pt": "<title>Doces de Tavira</title><p>Tavira<p>Tel. 253 614 987",
        "shared-prefix.pt": "<p>Fomos a Tavira.<p>Tel. 21 361 49 87",
        "no-prefix.pt": "<p>Fomos a Tavira.",
        "two-names.pt": "<p>Estamos em Tavira e em Loulé.<p>Tel. 21 361 49 87",
    }
    with enriched(
        tmp_path, [page_of(html, f"http://{host}/") for host, html in homes.items()], [PlaceAnalysis]
    ) as census:
        verdicts = dict(census.sql("SELECT host, coalesce(region_name, verdict) FROM site_places").to_numpy())
    assert [verdicts[host] for host in homes] == ["several", "several", "Faro", "Faro"]


def test_pages_are_weighted_by_their_chance_of_being_archived(tmp_path):
    pages = [page_of(ADDRESS, "http://a.pt/"), page_of("<p>8000-100 Faro", "http://a.pt/x", probability=0.25)]
    pages.append(page_of("<p>Bom dia", "http://a.pt/y", probability=0.2))
    with enriched(tmp_path, pages, [PlaceAnalysis]) as census:
        shares = {row["label"]: row["share"] for row in census.rows("page_place_shares")}
    assert shares == {"Faro": 0.4, "Braga": 0.1, "unplaced": 0.5}


@pytest.mark.slow
def test_a_census_in_which_nothing_is_placed_says_so(tmp_path):
    with enriched(tmp_path, [page_of("<p>Bom dia", "http://a.pt/")], [PlaceAnalysis]) as census:
        chapter = Pages(census, Language("en")).render("chapters/54-place.html")
    assert "No site could be placed." in chapter
    assert "No place recognised" in chapter


def places_in(tmp_path, scope, *pages):
    place = PlaceAnalysis(tmp_path, tmp_path)
    place.config = place.config.model_copy(update={"scope": scope})
    with enriched(tmp_path, pages, [place]) as census:
        return dict(census.table("page_places", ["host", "region"]).to_numpy()), census.table("enrichment")["reason"][0]


def test_another_scope_is_not_placed_in_portugal(tmp_path):
    places, reason = places_in(tmp_path, "es", page_of(ADDRESS, "http://a.es/"))
    assert places == {}
    assert "no country file for the scope es" in reason


@pytest.mark.slow
def test_the_report_says_that_there_is_no_country_file(tmp_path):
    (tmp_path / "netcensus.toml").write_text('CENSUS_SCOPE = "es"')
    with enriched(tmp_path, [page_of(ADDRESS, "http://a.es/")], [PlaceAnalysis]) as census:
        assert "were not placed" in Pages(census, Language("en")).render("chapters/54-place.html")


def test_only_the_portuguese_part_of_a_wider_scope_is_placed(tmp_path):
    places, _ = places_in(tmp_path, "es,up.pt", page_of(ADDRESS, "http://a.es/"), page_of(ADDRESS, "http://up.pt/"))
    assert places == {"up.pt": "PT-03"}


def test_another_country_gives_its_own_file(tmp_path):
    (tmp_path / "es.toml").write_text(GALICIA)
    (tmp_path / "netcensus.toml").write_text('CENSUS_COUNTRY_FILE = "es.toml"')
    assert places_in(tmp_path, "es", page_of("<p>36201 Vigo" + ADDRESS, "http://a.es/"))[0] == {"a.es": "ES-PO"}


def test_the_built_in_file_can_be_chosen_and_a_bad_one_is_told(tmp_path, monkeypatch):
    monkeypatch.setenv("CENSUS_COUNTRY_FILE", str(BUILT_IN))
    assert places_in(tmp_path / "1", "a.com", page_of(ADDRESS, "http://a.com/"))[0] == {"a.com": "PT-03"}
    monkeypatch.setenv("CENSUS_COUNTRY_FILE", "absent.toml")
    assert "Cannot read the country file absent.toml" in places_in(tmp_path / "2", "pt", page_of(ADDRESS))[1]
