"""The links of a generated web, worked out in plain Python from its model."""

from collections import Counter, defaultdict
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from netcensus.demo.expected import unique, visits


class Reference(NamedTuple):
    source: str
    end: str
    embedded: bool
    state: str | None  # None for other schemes.

    @property
    def is_link(self):
        return self.state is not None and not self.embedded

    @property
    def internal(self):
        return host(self.source) == host(self.end)


def host(url):
    return urlsplit(url).hostname


def targets(resource):
    """Each distinct target, and whether it is embedded. One that is both framed and linked is."""
    embedded = {link.target for link in resource.links if link.tag not in ("a", "canonical", "feed", "hidden")}
    return {link.target: link.target in embedded for link in resource.links}


class TrueLinks:
    def __init__(self, web):
        self.visits = visits(web)
        self.resources = {url: visit.resource for url, visit in self.visits.items() if visit.resource}
        self.unique = {resource.url for resource in unique(self.resources.values())}
        self.hosts = sorted({host(url) for url in self.resources})
        self.made = {
            url: [
                Reference(url, self._end(target), embedded, self._state(web, self._end(target)))
                for target, embedded in targets(resource).items()
                if not resource.is_variant
            ]
            for url, resource in self.resources.items()
        }
        self.mirrors = {name for name, site in web.sites.items() if site.kind == "mirror"}
        first = {}
        for url in sorted(self.resources, key=lambda url: (host(url) in self.mirrors, url not in self.unique, url)):
            if not self.resources[url].is_variant:
                first.setdefault(self.resources[url].content, url)
        self.references = [reference for url in first.values() for reference in self.made[url]]
        self.links = [reference for reference in self.references if reference.is_link]
        self.pages = self._pages()
        self.unique_pages = {url: page for url, page in self.pages.items() if not page["is_copy"]}
        self.sites = self._sites()

    def _end(self, url):
        while url in self.visits and self.visits[url].redirect_to:
            url = self.visits[url].redirect_to
        return url

    def _state(self, web, url):
        if not url.startswith("http"):
            return None
        visit = self.visits.get(url)
        if visit is None or visit.outcome in ("robots_excluded", "skipped"):
            return "unchecked"
        if visit.resource:
            return "working"
        return "broken" if visit.outcome == "http_error" or web.sites[visit.host].kind == "nxdomain" else "unreachable"

    def _reached(self, site):
        waiting = [self._end(f"{scheme}://{site}/") for scheme in ("http", "https")]
        reached = set()
        while waiting:
            url = waiting.pop()
            if url not in reached and host(url) == site and url in self.resources and self.resources[url].page:
                reached.add(url)
                waiting += [reference.end for reference in self.made[url]]
        return reached

    def _pages(self):
        reached = {site: self._reached(site) for site in self.hosts}
        originals = {(self.resources[url].content, host(url).removeprefix("www.")): url for url in self.unique}
        own_copies = {
            url: original
            for url, resource in self.resources.items()
            if (original := originals.get((resource.content, host(url).removeprefix("www.")), url)) != url
            and not resource.is_variant
        }
        for url, original in own_copies.items():
            if url in reached[host(url)] and reached[host(original)]:
                reached[host(original)].add(original)
        arriving = defaultdict(list)
        within = [each for url, made in self.made.items() for each in made if each.internal and url not in own_copies]
        for link in [*within, *(link for link in self.links if not link.internal)]:
            if link.is_link and link.source != (end := own_copies.get(link.end, link.end)):
                arriving[end].append(link)
        pages = {}
        for url, resource in self.resources.items():
            if resource.page and not resource.is_variant:
                made = self.made[url]
                embeds = {each.end: each.state for each in made if each.embedded and each.state and each.end != url}
                pages[url] = {
                    "host": host(url),
                    "title": resource.page.title,
                    "is_copy": url not in self.unique,
                    "size": resource.size,
                    "weight": resource.size + sum(self.resources[end].size for end in embeds if end in self.resources),
                    "embeds": len(embeds),
                    "unsized_embeds": sum(state in ("unchecked", "unreachable") for state in embeds.values()),
                    "links_in": len(arriving[url]),
                    "external_links_in": sum(not link.internal for link in arriving[url]),
                    "links_out": sum(each.is_link for each in made),
                    "internal": sum(each.is_link and each.internal for each in made),
                    "external": sum(each.is_link and not each.internal for each in made),
                    "broken": sum(each.state == "broken" for each in made),
                    "independent": url not in reached[host(url)] if reached[host(url)] else None,
                }
        return pages

    def _sites(self):
        made = Counter(host(link.source) for link in self.links)
        crossing = [(host(link.source), host(link.end)) for link in self.links if not link.internal]
        leaving, arriving = Counter(pair[0] for pair in crossing), Counter(pair[1] for pair in crossing)
        broken = Counter(host(each.source) for each in self.references if each.state == "broken")
        pairs = set(crossing)
        # PageRank as the solution of its equations, not by iteration.
        count = len(self.hosts)
        moves = np.array([[(source, target) in pairs for source in self.hosts] for target in self.hosts], float)
        moves[:, moves.sum(axis=0) == 0] = 1
        ranks = np.linalg.solve(np.eye(count) - 0.85 * moves / moves.sum(axis=0), np.full(count, 0.15 / count))
        sites = {}
        for site, rank in zip(self.hosts, ranks, strict=True):
            known = [
                p["independent"] for p in self.pages.values() if p["host"] == site and p["independent"] is not None
            ]
            sites[site] = {
                "links": made[site],
                "links_in": arriving[site],
                "links_out": leaving[site],
                "referring_sites": sum(target == site for _, target in pairs),
                "local_share": 1 - leaving[site] / made[site] if made[site] else None,
                "broken": broken[site],
                "independent_pages": sum(known) if known else None,
                "pagerank": round(float(rank), 10),
            }
        return sites
