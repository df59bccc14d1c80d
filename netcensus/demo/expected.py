"""The true figures of a generated web, worked out from its model with none of the crawler's or the report's code."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Final, Literal
from urllib.parse import urlsplit

from netcensus.demo.markup import furniture
from netcensus.demo.model import Resource, Site, Web
from netcensus.demo.sources import Sources

Bodies = Literal["text", "all"]

_LARGEST_BODY_READ: Final = 32_000_000
_TYPE_GROUPS: Final = ("text", "application", "image", "audio", "video")
_NAME_BINS: Final = {1: "1", 5: "2-5", 10: "6-10", 50: "11-50", 100: "51-100", 1000: "101-1000"}


@dataclass(frozen=True, slots=True)
class ExpectedVisit:
    """What a complete census finds at one URL."""

    host: str
    outcome: str
    resource: Resource | None = None
    redirect_to: str | None = None
    error: str | None = None


def visits(web: Web, seeds: Iterable[str] | None = None) -> dict[str, ExpectedVisit]:
    """Every in-scope URL that the seeds lead to: by default, the web's own."""
    found: dict[str, ExpectedVisit] = {}
    hosts: set[str] = set()
    waiting = deque(web.seeds if seeds is None else seeds)
    while waiting:
        url = waiting.popleft()
        if url in found or (visit := _visit(web, url)) is None:
            continue
        found[url] = visit
        if visit.host not in hosts:
            hosts.add(visit.host)
            waiting.extend(web.sites[visit.host].sitemap)
        if visit.redirect_to:
            waiting.append(visit.redirect_to)
        if visit.resource:
            waiting.extend(link.target for link in visit.resource.links)
    return found


def date_of(resource: Resource) -> datetime | None:
    """Its valid Last-Modified, else the date that it states or shows."""
    if resource.modified or not resource.page:
        return resource.modified
    shown = re.search(r'<time datetime="(.+?)"', furniture(resource, resource.page))
    return datetime.fromisoformat(shown[1]).replace(tzinfo=UTC) if shown else resource.page.stated


def home_page(site: Site) -> Resource:
    return site.resources[site.redirects.get("/", "/").removeprefix(site.origin)]


def unique(resources: Iterable[Resource], bodies: Bodies = "text") -> list[Resource]:
    """One resource for each body. One that is not downloaded is known as a copy only under the same file name."""
    groups: defaultdict[tuple[int, str], list[Resource]] = defaultdict(list)
    for resource in resources:
        if resource.is_variant:
            continue
        wanted = bodies == "all" or resource.mime in ("text/html", "text/css")
        is_read = wanted and resource.size <= _LARGEST_BODY_READ
        groups[resource.content, "" if is_read else resource.url.rpartition("/")[2]].append(resource)
    return [min(group, key=lambda copy: (not date_of(copy), date_of(copy), copy.url)) for group in groups.values()]


def truth(web: Web, bodies: Bodies = "text") -> dict[str, dict[str, Any]]:
    """What `summary.json` must say after a complete census with that value of CENSUS_BODIES."""
    found = visits(web).values()
    resources = [visit.resource for visit in found if visit.resource]
    distinct = unique(resources, bodies)
    sites = [web.sites[host] for host in {visit.host for visit in found if visit.resource}]
    names_at = Counter(address for site in sites for address in site.addresses)
    return {
        "totals": {
            "discovered": len(found),
            "resources": len(resources),
            "unique_resources": len(distinct),
            "html_pages": sum(resource.page is not None for resource in distinct),
            "bytes": sum(resource.size for resource in distinct),
            "sites": len(sites),
            "distinct_sites": len({home_page(site).content for site in sites}),
            "machines": len(names_at),
        },
        "outcomes": _tally(visit.outcome for visit in found),
        "by_type": _volumes(distinct, _type_group),
        "by_year": _volumes(distinct, _year),
        "html_features": _tally(feature for resource in distinct for feature in resource.features),
        "names_per_address": _tally(map(_name_bin, names_at.values())),
        "server_software": _tally(site.server.software for site in sites if site.server),
        "unseen_sites": _tally(cause for host in {visit.host for visit in found} if (cause := web.sites[host].unseen)),
        "errors": _tally(visit.error for visit in found if visit.error),
    }


def true_sources(web: Web, known: Sources) -> dict[str, int]:
    """How many hosts of a complete census each source must be credited with. A dead name is never a seed."""
    zone, listed = set(known.zone), {web.sites[host].domain for host in known.names}
    credits = []
    for host in {visit.host for visit in visits(web).values()}:
        site = web.sites[host]
        knows = {"zone": site.domain in zone, "names": site.domain in listed, "sweep": host in known.swept}
        credits += [source for source in knows if knows[source] and site.server] or ["link"]
    return _tally(credits)


def _visit(web: Web, url: str) -> ExpectedVisit | None:
    scheme, host, path, query, _ = urlsplit(url)
    path += f"?{query}" if query else ""
    site = web.sites.get(host)
    if site is None:
        return None  # Every name in scope is in the model, the dead ones too.
    if site.server is None:
        return ExpectedVisit(host, "network_error", error="refused" if site.addresses else "dns")
    # An alias redirects its robots.txt too, and so has the rules of the site that it stands for.
    if path.startswith(web.sites[site.original or host].disallowed):
        return ExpectedVisit(host, "robots_excluded")
    if target := web.redirect(site, scheme, path):
        return ExpectedVisit(host, "redirect", redirect_to=target)
    if path in site.acting:
        return ExpectedVisit(host, "skipped")
    if site.unseen == "bot_check":
        return ExpectedVisit(host, "blocked")
    resource = site.resources.get(path)
    return ExpectedVisit(host, "ok" if resource else "http_error", resource)


def _tally(keys: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(keys).items()))


def _volumes(resources: list[Resource], key: Callable[[Resource], str]) -> dict[str, dict[str, int]]:
    sizes: defaultdict[str, list[int]] = defaultdict(list)
    for resource in resources:
        sizes[key(resource)].append(resource.size)
    return {name: {"count": len(group), "bytes": sum(group)} for name, group in sorted(sizes.items())}


def _type_group(resource: Resource) -> str:
    group = resource.mime.partition("/")[0]
    return group if group in _TYPE_GROUPS else "other"


def _year(resource: Resource) -> str:
    return str(date.year) if (date := date_of(resource)) else "undated"


def _name_bin(names: int) -> str:
    return next((label for most, label in _NAME_BINS.items() if names <= most), ">1000")
