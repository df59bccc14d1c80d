"""Pages as a browser shows them. See docs/render.md.

The side census holds the sample in the stratum `surface`, and the pages behind scripts in the stratum RENDERED.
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
