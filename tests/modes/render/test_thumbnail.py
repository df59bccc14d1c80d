"""No contact is left in a thumbnail. Here contacts are red, and all other text is blue."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from tests.support.census import CensusRunner
from tests.support.rendering import render, table
from tests.support.web import ScriptedWeb, reply

pytestmark = pytest.mark.slow

RED = "color: red; font: bold 70px sans-serif; margin: 0; border: 0"
RESTORE = """new MutationObserver(() => { if (!c.textContent.includes('@')) c.textContent = 'ana@example.org' })
    .observe(c, {characterData: true, subtree: true});
setInterval(() => c.textContent = 'ana@example.org', 1);
o.attachShadow({mode: 'open'}).innerHTML = 'rui@example.org'"""


def home(body):
    return reply(f'<title>Casa</title><p style="{RED}; color: blue">Bem-vindos em 2024</p>{body}')


SITES = {
    "text.pt": {
        "/": home(
            f"""<p style="{RED}">Tel. <b>912</b> 345 <i>678</i></p><p id=c style="{RED}">ana@example.org</p>
            <div id=o style="{RED}"></div><input value="eva@example.org" style="{RED}; transition: all 9s">
            <iframe src="/frame" width=900></iframe><script>{RESTORE}</script>"""
        ),
        "/frame": reply(f'<p style="{RED}">+351 212 345 678</p>'),
    },
    "closed.pt": {
        "/": home("<p id=c></p><script>c.attachShadow({mode: 'closed'}).append('ana@' + 'example.org')</script>")
    },
    "none.pt": {"/": home(f'<p style="{RED}">Sem contactos</p>')},
}


@pytest.fixture(scope="module")
def census(tmp_path_factory):
    with ScriptedWeb() as web, CensusRunner(web, tmp_path_factory.mktemp("census")) as census:
        for host, pages in SITES.items():
            web.site(host, pages)
        census.crawl([f"http://{host}/" for host in SITES])
        render(census, "--thumbnails")
        yield census


def colours(jpeg):
    red, _, blue = np.asarray(Image.open(io.BytesIO(base64.b64decode(jpeg))), int).T
    return {name for name, lead in (("red", red - blue), ("blue", blue - red)) if (lead > 100).any()}


def test_contacts_are_blanked_and_a_page_where_they_cannot_be_is_not_pictured(census):
    pictures = {row["host"]: colours(row["jpeg"]) for row in table(census, "rendered_thumbnails")}
    assert pictures == {"text.pt": {"blue"}, "none.pt": {"red", "blue"}}
    assert {row["outcome"] for row in table(census, "rendered_pages")} == {"ok"}
