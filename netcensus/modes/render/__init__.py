"""Pages as a browser shows them. See docs/guide/render.md.

The side census holds the sample in the stratum `surface`, and the pages behind scripts in the stratum RENDERED.

Pages are loaded nearly in the order of the draw. If a run stops early, every row from the first unfinished page on is
pending, so that the others are still a random sample.

The browser can resolve only the name of a proxy on loopback, and sends no UDP. The proxy ends TLS, and sends each
request through the crawl's own resolver and client. What a page takes from another host is one visit, which waits once
for that address's turn. Such a host is not leased, so another crawl may be visiting it too.

The DOM comes from the browser itself, and axe-core runs in an isolated world. So neither a page's
Content-Security-Policy nor its changes to JavaScript's objects affect them.
"""

from typing import Final

from netcensus.model.facts import Facts

RENDERED: Final = "rendered"
TIMEOUT: Final = "timeout"  # The reason of a `limit` row. In `rendered_pages` it is an outcome.
# Kinds of note, by URL.
MEASURES: Final = "measures"
THUMBNAIL: Final = "thumbnail"


class RenderFacts(Facts):
    homes: int = 3000
    pages: int = 0
    random_seed: int = 0
    site_budget: int = 100
    thumbnails: bool = False
