"""The tables of a census: every column once, with its type and meaning.

Stores, snapshots and exports are all made from these lists, so a new column is one line here.
A row is a dict. An unknown value is None or absent, never 0 or "".
"""

from typing import Any, Final, Literal, NamedTuple, get_args

Row = dict[str, Any]

Outcome = Literal[
    "ok",
    "redirect",
    "http_error",
    "network_error",
    "blocked",
    "robots_excluded",
    "skipped",
    "trap",
    "limit",
    "refused_address",
    "opted_out",
    "pending",
]
OUTCOMES: Final[tuple[Outcome, ...]] = get_args(Outcome)
NetworkError = Literal["dns", "refused", "no_route", "timeout", "tls", "interrupted", "read", "socket"]
DnsStatus = Literal["nxdomain", "no_address", "no_answer"]
DateClass = Literal["valid", "missing", "unparseable", "generated", "future", "implausible"]


class Column(NamedTuple):
    """In a row, a `date` is whole seconds since 1970, a `time` is seconds with a fraction, `texts` is a list."""

    name: str
    type: Literal["text", "integer", "real", "boolean", "date", "time", "texts"]
    meaning: str


RESOURCES: Final = (
    Column("url", "text", "The WHATWG serialisation, less fragment, credentials and session ids."),
    Column("host", "text", "The host name, in lower case and punycode, without a port."),
    Column("depth", "integer", "Links from a seed, on the path by which it was first found."),
    Column("stratum", "text", "`surface` for the plain crawl. A side census has its own, such as `focused`."),
    Column("outcome", "text", "What became of the URL. Every discovered URL has exactly one."),
    Column("reason", "text", "Which rule gave the outcome, where a plain response did not."),
    Column("status", "integer", "The HTTP status of the deciding response."),
    Column("method", "text", "The method of the deciding request."),
    Column("redirect_to", "text", "Where a redirect leads, in the form of `url`."),
    Column("error", "text", "The kind of a `network_error`."),
    Column("dns_status", "text", "For the error `dns`: `nxdomain`, `no_address` or `no_answer`."),
    Column("attempts", "integer", "Tries that failed before the deciding one."),
    Column("discovered_at", "time", "When the URL was first seeded or referenced."),
    Column("settled_at", "time", "When it got its outcome."),
    Column("mime", "text", "The declared `type/subtype`, in lower case."),
    Column("charset", "text", "The WHATWG name of the encoding that the body was read in, in lower case."),
    Column("size", "integer", "Bytes of the whole body, without content coding."),
    Column("digest", "text", "XXH3-128 of the whole decoded body, in hexadecimal, where all of it was read."),
    Column("etag", "text", "The ETag header, as sent."),
    Column("text_fingerprint", "text", "A 64-bit similarity hash of a page's visible text, in hexadecimal."),
    Column("text_digest", "text", "A hash of a page's title and visible text, less clocks, counters and tokens."),
    Column("words", "integer", "How many words a page shows without scripts."),
    Column("last_modified", "date", "The Last-Modified date, where `date_class` is `valid`."),
    Column("last_modified_header", "text", "The Last-Modified header, as sent."),
    Column("date_class", "text", "`valid`, `missing`, `unparseable`, `generated`, `future` or `implausible`."),
    Column("stated_date", "date", "When a page or its sitemap says that it was last changed, or else published."),
    Column("canonical", "text", "The URL that a page or its headers name as the canonical one."),
    Column("noindex", "boolean", "A page or its headers ask robots not to index it."),
    Column("nofollow", "boolean", "A page or its headers ask robots not to follow its links."),
    Column("tls_fault", "text", "What was wrong with the certificate or the TLS version."),
    Column("trap", "text", "For the outcome `trap`, the pattern that caught the URL."),
    Column("barren_in", "text", "The pattern that a page counted against, for bringing nothing new."),
    Column("pattern", "text", "The pattern of views that the URL has, or the operator's that kept it unrequested."),
    Column("view_kind", "text", "The kind of variant that the crawl took it for. The view `variants` has the verdict."),
    Column("placeholder", "text", "`default`, `parked` or `empty`, where a home page or sample post is one."),
    Column("is_shell", "boolean", "The page shows next to nothing until its scripts fill it."),
    Column("soft_404", "boolean", "The page answered with success for something that does not exist."),
    Column("title", "text", "The first HTML `title`, with its white space collapsed."),
    Column("html_version", "text", "The version that the doctype states, such as `5` or `4.01`."),
    Column("generator", "text", "The content of the page's generator meta tag."),
    Column("description", "text", "The content of the page's description meta tag."),
    Column("has_title", "boolean", "The page has a title that is not blank."),
    Column("has_author", "boolean", "The page has an author meta tag that is not blank."),
    Column("has_description", "boolean", "The page has a description meta tag that is not blank."),
    Column("has_generator", "boolean", "The page has a generator meta tag that is not blank."),
    Column("has_forms", "boolean", "The page has a `form`."),
    Column("has_login", "boolean", "The page has a password field."),
    Column("has_applets", "boolean", "The page has an `applet`."),
    Column("has_scripts", "boolean", "The page has a `script`."),
    Column("has_tables", "boolean", "The page has a `table`."),
    Column("has_frames", "boolean", "The page has a `frame` or an `iframe`."),
    Column("has_images", "boolean", "The page has an `img`."),
    Column("forms", "texts", "The signatures of the page's forms, as in the table `forms`."),
)

LINKS: Final = (
    Column("source", "text", "The URL that refers."),
    Column("target", "text", "The URL referred to, in or out of scope, of any scheme."),
    Column("kind", "text", "`navigation`, `embed` or `redirect`."),
)

TRANSACTIONS: Final = (
    Column("url", "text", "The URL requested."),
    Column("host", "text", "Its host name."),
    Column("method", "text", "The HTTP method."),
    Column("status", "integer", "The HTTP status, if one arrived."),
    Column("error", "text", "The kind of network error, if there was one."),
    Column("address", "text", "The IP address connected to."),
    Column("started_at", "time", "When the request began."),
    Column("seconds", "real", "How long it took, to the end of the response, less the crawler's own delays."),
    Column("bytes", "integer", "Bytes received, with headers and before any decoding."),
)

HOSTS: Final = (
    Column("host", "text", "The host name."),
    Column("domain", "text", "Its registered domain, by the Public Suffix List."),
    Column("addresses", "texts", "The IP addresses that the name resolved to."),
    Column(
        "dns_status",
        "text",
        "Why it lacks some or all addresses: `nxdomain`, `no_address` or `no_answer`.",
    ),
    Column("server", "text", "The Server header, as sent."),
    Column("software", "text", "The first product of that header, such as `Apache`, `nginx` or `Microsoft`."),
    Column("os", "text", "The operating system, where that header tells."),
    Column("http_version", "text", "The version that it answered in: `1.0` or `1.1`."),
    Column("sources", "texts", "The kinds of source that gave it, such as `zone`; `link` if only links led to it."),
    Column("lists", "texts", "Those sources one by one, such as `names:tranco.zip`."),
    Column("crawl_delay", "real", "Seconds of Crawl-delay that its robots.txt last asked for."),
    Column("sample_stratum", "integer", "In a sample, the stratum that its domain was drawn from, from 1."),
)

DOMAINS: Final = (
    Column("domain", "text", "A registered domain. The web columns are of `host`."),
    Column("surveyed_at", "date", "When it was surveyed."),
    Column(
        "use",
        "text",
        "`active`, `redirect`, `parked`, `default`, `empty`, `error`, `blocked`, `excluded`, `no_web`, `no_dns` or "
        "`unknown`.",
    ),
    Column("use_reason", "text", "Which rule gave that use, where a plain page did not."),
    Column("host", "text", "The bare name, or `www.` where only that serves."),
    Column("address", "text", "The address that answered."),
    Column("status", "integer", "Of its home page, after redirects within the domain."),
    Column("redirects_to", "text", "For `redirect`, the other registered domain."),
    Column("page_digest", "text", "A hash of the home page's text without the domain's own name."),
    Column("https", "text", "`valid`, `faulty` or `none`."),
    Column("tls_fault", "text", "As in `resources`."),
    Column("forces_https", "boolean", "HTTP redirects to HTTPS."),
    Column("has_hsts", "boolean", "HTTPS sends Strict-Transport-Security, with an age above zero."),
    Column("tls_version", "text", "The version that it agreed to, such as `1.3`."),
    Column("certificate_issuer", "text", "The organisation that issued its certificate."),
    Column("certificate_expires", "date", "When its certificate expires."),
    Column("http_versions", "texts", "Of `1.0`, `1.1`, `2` (by ALPN) and `3` (as advertised), sorted."),
    Column("security_headers", "texts", "Those of the usual security headers that its home page sends, in lower case."),
    Column("has_security_txt", "boolean", "It has an unexpired security.txt with a contact. A catch-all page is none."),
    Column("excludes_ai_crawlers", "boolean", "Its robots.txt has a rule against a well-known AI crawler by name."),
    Column("ipv6", "text", "`serves`, `unreachable` or `no_address`. Null if it has one and this machine has no IPv6."),
    Column(
        "dnssec", "text", "`signed`, `broken` (a DS that matches no key which signs the zone's keys) or `unsigned`."
    ),
    Column("nameservers", "texts", "Its name servers, sorted."),
    Column("dns_operator", "text", "Who runs most of them: a known operator, or else their registered domain."),
    Column("mail_servers", "texts", "Its mail servers, sorted. A null MX, or none, gives an empty list."),
    Column("mail_operator", "text", "Who runs the preferred one: a known operator, or else its registered domain."),
    Column("takes_mail", "boolean", "It names a mail server, which is not connected to."),
    Column("spf", "text", "`valid`, `invalid` or `missing`."),
    Column("dmarc", "text", "`none`, `quarantine`, `reject`, `invalid` or `missing`."),
    Column("has_caa", "boolean", "It has a CAA record of its own."),
    Column("technologies", "texts", "The names of those that were recognised on its home page, sorted."),
    Column("cms", "text", "The content management system among them."),
    Column("cms_version", "text", "Its version, if it tells."),
)

TABLES: Final = {"resources": RESOURCES, "links": LINKS, "transactions": TRANSACTIONS, "hosts": HOSTS}
# Optional tables, which are kept beside the store and not in it: see `extra_tables.py`.
EXTRA_TABLES: Final[dict[str, tuple[Column, ...]]] = {
    "domains": DOMAINS,
    "domain_technologies": (
        Column("domain", "text", "As in `domains`."),
        Column("technology", "text", "A name in its `technologies`."),
        Column("category", "text", "`cms`, `shop`, `framework`, `cdn`, `analytics`, `consent` or `other`."),
        Column("version", "text", "If it tells."),
    ),
    "domain_groups": (
        Column("domain", "text", "A registered domain in the analyst's table."),
        Column("grouping", "text", "The name of one of that table's columns, such as `sector`."),
        Column("label", "text", "The domain's value in that column."),
    ),
    "walk_pages": (
        Column("url", "text", "A page that the walk visited."),
        Column("title", "text", "As in `resources`."),
        Column("digest", "text", "As in `resources`."),
        Column("text_digest", "text", "As in `resources`."),
        Column("canonical", "text", "As in `resources`."),
        Column("weight", "real", "The inverse of its chance of a visit, given the visits to pages that link to it."),
        Column("walk", "text", "The name of the walk."),
        Column("restarts", "integer", "How many times it began at a seed."),
        Column("own_seeds", "boolean", "It was given seeds, and did not take those of the census."),
        Column("capped", "integer", "URLs that a limit kept it from."),
        Column("walked_on", "text", "The day on which it ended."),
    ),
    "stratum_resources": (
        Column("stratum", "text", "`national`, `focused`, `hidden`, `personal` or `rendered`."),
        Column("crawl", "text", "The name of the side census that gathered it."),
        Column("finished", "boolean", "That side census had run to its end."),
        Column("url", "text", "As in `resources`. Null in the stratum `personal`."),
        Column("host", "text", "Its host name. In the stratum `personal`, an alias."),
        Column("outcome", "text", "What became of it."),
        Column("mime", "text", "The declared `type/subtype`."),
        Column("size", "integer", "Bytes of the whole body."),
        Column("is_new", "boolean", "It is a resource, and the plain crawl does not have it."),
    ),
    "forms": (
        Column("signature", "text", "A digest of its origin, action, method, and the names and types of its fields."),
        Column("host", "text", "The host whose pages have it."),
        Column("class", "text", "`search`, `login`, `contact`, `purchase` or `other`."),
        Column("method", "text", "`GET` or `POST`."),
        Column("action", "text", "Where it is sent, without a query. Null if that is whichever page has it."),
        Column("page", "text", "The first page that it was met on."),
        Column("pages", "integer", "Pages that have it, with copies."),
        Column("fields", "texts", "The names of its fields that are not hidden."),
    ),
    "focused_harvest": (
        Column("crawl", "text", "The name of the focused crawl."),
        Column("keywords", "text", "The keywords that it was given, with commas between."),
        Column("examples", "integer", "How many example pages it was given."),
        Column("budget", "integer", "How many URLs it may request."),
        Column("first", "integer", "The number of this stretch's first request, from 1."),
        Column("last", "integer", "The number of its last."),
        Column("relevant", "integer", "Requests of the stretch that gave a page which the classifier picked."),
    ),
    "focused_pages": (
        Column("crawl", "text", "The name of the focused crawl."),
        Column("url", "text", "A page that it fetched."),
        Column("title", "text", "The page's title."),
        Column("relevance", "real", "The classifier's score, from 0 to 1. From 0.5 it picks a page."),
        Column("is_example", "boolean", "The page was given as an example."),
        Column("hub_score", "real", "For the 100 best hubs, the distiller's score."),
        Column("relevant_links", "integer", "For those hubs, the picked pages that they link to, menus apart."),
        Column("fetched_links", "integer", "For those hubs, the fetched pages that they link to, menus apart."),
    ),
    "focused_samples": (
        Column("crawl", "text", "The name of the focused crawl."),
        Column("pages", "integer", "The pages that it fetched, the examples apart."),
        Column("labelled", "integer", "How many of them were drawn at random and labelled."),
        Column("relevant", "integer", "Those that the analyst labelled relevant."),
        Column("low", "real", "The lower end of the exact 95% interval for the relevant share of all its pages."),
        Column("high", "real", "The upper end."),
    ),
    "hidden_forms": (
        Column("crawl", "text", "The name of the side census that submitted it."),
        Column("form", "text", "The form's signature."),
        Column("host", "text", "The host of its action."),
        Column("target", "text", "Its action, less tokens."),
        Column("method", "text", "`GET` or `POST`. Null if its page was never read."),
        Column("submissions", "integer", "Times that it was sent. A further page of results is no submission."),
        Column("empty", "integer", "Submissions recognised as having found nothing."),
        Column("failed", "integer", "Submissions that got an error or no answer."),
        Column("further_pages", "integer", "Result pages after the first of each submission."),
        Column("requests", "integer", "URLs requested for it: its page, submissions, result pages and records."),
        Column("listed", "integer", "Distinct pages and files that its results listed, by whatever links."),
        Column("new_resources", "integer", "Resources found through it that the plain crawl does not have."),
        Column("ended", "text", "Why its work ended, such as `budget` or `no_results`, or else `unfinished`."),
    ),
    "hidden_growth": (
        Column("crawl", "text", "The name of the side census."),
        Column("form", "text", "The form's signature."),
        Column("submissions", "integer", "Its submissions so far."),
        Column("new_resources", "integer", "The new resources that those had found."),
    ),
    "national_sites": (
        Column("site", "text", "A host name without `www`, which stands for the names under it too, or an address."),
        Column("verdict", "text", "`accepted`, `doubtful`, `rejected`, `platform`, `moved` or `unseen`."),
        Column("by_operator", "boolean", "The operator gave that verdict."),
        Column("score", "integer", "The points of its evidence, if a page was read."),
        Column("origins", "texts", "How it came up: `sweep`, `seeds`, `redirect`, `links`, `list` or `operator`."),
        Column("pages", "integer", "Pages that were read to judge it."),
        Column("kinds", "texts", "The kinds of evidence found, such as `tax` or `foreign_phone`."),
        Column("evidence", "texts", "The same in words, with points. It holds no telephone or tax number."),
    ),
    "outside_counts": (
        Column("kind", "text", "`domains` or `hosts`."),
        Column("total", "integer", "How many there are in the scope."),
    ),
    "outside_names": (
        Column("list", "text", "The name of the list's file."),
        Column("host", "text", "A host name in scope. It may repeat."),
    ),
    "rendered_pages": (
        Column("url", "text", "A page of the sample, as in `resources`."),
        Column("host", "text", "Its host name."),
        Column("is_home", "boolean", "It is its site's home page."),
        Column("population", "integer", "How many home pages, or other pages, it was drawn from at random."),
        Column("outcome", "text", "`ok`, `timeout`, or as in `resources`. Only `ok` has the measures below."),
        Column("reason", "text", "Which rule or limit gave the outcome. Null for `ok`."),
        Column("needs_scripts", "boolean", "Most of its text or of its links come from scripts."),
        Column("plain_words", "integer", "Words of its text without scripts."),
        Column("words", "integer", "Words of its text with scripts."),
        Column("plain_links", "integer", "Distinct pages that it links to without scripts."),
        Column("links", "integer", "Distinct pages that it links to with scripts."),
        Column("missed_links", "integer", "Of those, the ones in scope that the plain crawl never discovered."),
        Column("plain_resources", "integer", "Distinct resources that its markup embeds without scripts."),
        Column("resources", "integer", "Distinct resources that it embeds or asks for with scripts."),
        Column("missed_resources", "integer", "Of those, the ones in scope that the plain crawl never discovered."),
        Column("requests", "integer", "Requests that were made to load it, its own included."),
        Column("refused_requests", "integer", "Further requests that it tried, and the robot's rules forbade."),
        Column("bytes", "integer", "Bytes received to load it, before decoding."),
        Column("third_parties", "texts", "The other registered domains that it asked for."),
        Column("cookies", "integer", "Cookies that were set before any consent."),
        Column("accessibility_faults", "texts", "The ids of the rules of axe-core that it breaks."),
        Column("wcag_criteria", "texts", "The WCAG success criteria of those rules, such as `1.1.1`."),
        Column("has_accessibility_statement", "boolean", "It links to an accessibility statement."),
    ),
    "rendered_thumbnails": (
        Column("host", "text", "A site whose home page was loaded in the browser."),
        Column("jpeg", "text", "A small picture of that page's first screen, in Base64."),
    ),
    "registry_sample": (
        Column("list", "text", "The name of the sample's file."),
        Column("checked_on", "text", "The day that the check began."),
        Column("domain", "text", "A registered domain in scope."),
        Column("verdict", "text", "`live` if its home page gave a resource, `no_site`, or `unknown` after a failure."),
        Column("in_census", "boolean", "The census had a site in it on that day."),
    ),
}

# What each table holds, the extra ones included.
MEANINGS: Final = {
    "resources": "One row for each discovered URL, whatever became of it.",
    "links": "One row for each reference from a URL to another: a link, an embedded object or a redirect.",
    "transactions": "One row for each HTTP request, with retries and robots.txt.",
    "hosts": "One row a host name, whether or not it serves a site.",
    "domains": "One row for each registered domain of the census's survey. A lookup that failed leaves null.",
    "domain_technologies": "One row for each technology that the survey recognised on a domain's home page.",
    "domain_groups": "The table given to `netcensus report` as `--groups`, with one row for each of its cells.",
    "walk_pages": "One row for each page of the census's latest random walk, less soft 404s and known variants.",
    "stratum_resources": "One row for each URL of a crawl beyond the plain one. No other figure counts them.",
    "forms": "One row for each distinct form that the crawl met, up to a limit for each host.",
    "focused_harvest": "One row for each tenth of the requests of each focused crawl.",
    "focused_pages": "One row for each page that a focused crawl fetched.",
    "focused_samples": "One row for each focused crawl whose sample of pages the analyst has labelled.",
    "hidden_forms": "One row for each approved form that `netcensus hidden` took up.",
    "hidden_growth": "Up to ten points on each of those forms' curve of new resources.",
    "national_sites": "One row for each site outside the scope that was a candidate for `netcensus national`.",
    "outside_counts": "The counts given to `netcensus report` as `--known-domains` and `--known-hosts`.",
    "outside_names": "The lists given to `netcensus report` as `--known-names`.",
    "rendered_pages": "One row for each page that `netcensus render` drew to load in a browser.",
    "rendered_thumbnails": "One row for each home page that `netcensus render --thumbnails` pictured.",
    "registry_sample": "One row for each domain of the sample that was last given to `netcensus coverage`.",
}
