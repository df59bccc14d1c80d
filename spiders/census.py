"""The census: every in-scope URL that can be reached from the seeds."""

from netcensus.crawl.spider import FrontierSpider


class CensusSpider(FrontierSpider):
    """scrapy crawl census [-a seeds=FILE] [-a workspace=DIR] [-a census=NAME] [-a since=CENSUS] [-s NAME=VALUE]..."""

    name = "census"
