"""A sample of pages in a browser, and the sites that need one."""

from typing import ClassVar

from netcensus.crawl.spider import SideSpider

# These judge a page by its markup, which is the same for every route of an application. The browser keeps the cookies.
_OFF = (
    "revisits.Recall traps.Traps runs.Runs placeholders.Placeholders soft_404.Soft404 sitemaps.Sitemaps "
    "variants.Variants cookies.Cookies session_ids.SessionIds head.Head traps.FileSamples revisits.Conditions"
)


class RenderSpider(SideSpider):
    """scrapy crawl render [-a census=NAME] [-a homes=N] [-a pages=N] [-a random_seed=N] [-a name=NAME]"""

    name = "render"
    policies: ClassVar[dict[str, int | None]] = {
        **{f"netcensus.middlewares.{policy}": None for policy in _OFF.split()},
        "netcensus.middlewares.modes.render.InOrder": 20,
        "netcensus.middlewares.modes.render.Loading": 25,
        "netcensus.middlewares.modes.render.Findings": 1200,
    }
