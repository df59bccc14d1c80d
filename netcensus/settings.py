"""Scrapy's settings for the project. Those of NetCensus itself are in `netcensus.config`."""

BOT_NAME = "netcensus"
SPIDER_MODULES = ["netcensus.spiders"]
COMMANDS_MODULE = "netcensus.commands"

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

SCHEDULER = "netcensus.crawl.scheduler.Scheduler"
DOWNLOADER = "netcensus.crawl.shortcuts.Downloader"
DOWNLOAD_HANDLERS = {
    "http": "netcensus.crawl.handler.Handler",
    "https": "netcensus.crawl.handler.Handler",
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}

# Policies decide before a `Request` exists, so that a URL which must wait or be refused takes no download slot.
# Each hook runs in this order, and the first decision stands. See `netcensus.crawl.policy`.
CRAWL_POLICIES_BASE = {
    "netcensus.middlewares.opt_outs.OptedOut": 10,
    "netcensus.middlewares.denials.Denied": 15,
    "netcensus.middlewares.bad_ports.BadPorts": 18,
    "netcensus.middlewares.outages.Outages": 150,
    "netcensus.middlewares.politeness.Politeness": 200,
    "netcensus.middlewares.shared_servers.SharedServers": 210,
    "netcensus.middlewares.revisits.Recall": 240,
    "netcensus.middlewares.traps.Traps": 250,
    "netcensus.middlewares.runs.Runs": 252,
    "netcensus.middlewares.placeholders.Placeholders": 255,
    "netcensus.middlewares.soft_404.Soft404": 260,
    "netcensus.middlewares.sitemaps.Sitemaps": 290,
    "netcensus.middlewares.addresses.Addresses": 300,
    "netcensus.middlewares.bare_seeds.BareSeeds": 400,
    "netcensus.middlewares.robots.Robots": 600,
    "netcensus.middlewares.bot_checks.BotChecks": 640,
    "netcensus.middlewares.unresponsive.Unresponsive": 650,
    "netcensus.middlewares.acts.Acts": 680,
    "netcensus.middlewares.variants.Variants": 690,
    "netcensus.middlewares.crawl_delay.LongCrawlDelay": 695,
    "netcensus.middlewares.host_limit.HostLimit": 700,
    "netcensus.middlewares.cookies.Cookies": 800,
    "netcensus.middlewares.session_ids.SessionIds": 810,
    "netcensus.middlewares.head.Head": 900,
    "netcensus.middlewares.traps.FileSamples": 950,
    "netcensus.middlewares.revisits.Conditions": 970,
    "netcensus.middlewares.forms.Forms": 980,
    "netcensus.middlewares.retries.Retries": 1000,
    "netcensus.middlewares.servers.Servers": 1100,
}
CRAWL_POLICIES: dict[str, int | None] = {}

# The policies do the work of Scrapy's own middlewares. Those that a user adds run as usual.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
# In the base list, so that setting ITEM_PIPELINES adds to it.
ITEM_PIPELINES_BASE = {"netcensus.pipelines.archive.Archive": 0, "netcensus.pipelines.records.Records": 100}
# Neither the telnet console nor remote control: a crawl listens on no port.
EXTENSIONS_BASE = {
    "netcensus.crawl.stats.CrawlStats": 0,
    "scrapy.extensions.logstats.LogStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

CONCURRENT_ITEMS = 1  # A response gives one item.
WARN_ON_GENERATOR_RETURN_VALUE = False
LOG_LEVEL = "WARNING"
