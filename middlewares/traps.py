"""End endless sites: stop taking a barren page's word for URLs of a kind that keeps bringing nothing new.

`netcensus.rules.traps` has the method.
"""

from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Final

from netcensus.content.reading import Reading, probably_text
from netcensus.crawl.host import Host
from netcensus.crawl.measure import MOST_HOPS
from netcensus.crawl.policy import Decision, Policy, PolicyContext, Record, Settle, Visit
from netcensus.model.entry import AUXILIARY, MEDIA, SUSPECT, Entry
from netcensus.model.fetching import NOT_MODIFIED, Headers
from netcensus.model.scope import registered_domain
from netcensus.rules.traps.novelty import Knowledge, PageSignature, Yield
from netcensus.rules.traps.shape_stats import DOMAIN_PATIENCE, ShapeStats
from netcensus.rules.traps.shapes import REDIRECTS, SUBDOMAINS, WHOLE_HOST, is_furniture, is_plain_document, shape_of
from netcensus.storage.store.base import BARREN

from .head import is_success

NEW_WORDS: Final = "new_words"  # The visit's mark that says how many words its page added to the host.
_SAMPLE: Final = "sample_file"

_SLIGHT_COST: Final = 0.1  # Of a page that may have brought something, where a barren one costs 1.
_REDIRECT_COST: Final = 0.5
_YOUNG_HOST: Final = 8  # Pages.
_MOST_REFERRALS: Final = 50_000
_MOST_DOMAINS: Final = 1000
_LARGEST_SAMPLE: Final = 1 << 20
_NOT_DOCUMENTS: Final = ("calendar", "rss", "atom", "/xml", "json", "script", "font")


@dataclass(slots=True)
class _Domain:
    knowledge: Knowledge = field(default_factory=Knowledge)
    streak: int = 0


class Traps(Policy):
    def __init__(self, worker: PolicyContext) -> None:
        super().__init__(worker)
        self._domains: OrderedDict[str, _Domain] = OrderedDict()
        # By the hash of a URL, the host and shape of the barren page that led to it. They share in its fruit.
        self._referrers: OrderedDict[int, tuple[str, str]] = OrderedDict()

    def admit(self, visit: Visit) -> Decision | None:
        entry = visit.entry
        if entry.hops > MOST_HOPS and not self._is_allowed(pattern := REDIRECTS + entry.host):
            return Settle({"outcome": "trap", "reason": "redirects", "trap": pattern})
        if self._is_suspect(entry) and (caught := self._verdict(visit)):
            return Settle({"outcome": "trap", "reason": BARREN, "trap": caught})
        return None

    def inspect(self, visit: Visit, record: Record, reading: Reading | None) -> None:
        entry = visit.entry
        if entry.stratum in AUXILIARY or not visit.result:
            return
        stats, suspect = shape_stats_of(visit.host), self._is_suspect(entry)
        if record.row["outcome"] == "ok" and record.row["status"] == NOT_MODIFIED:
            self._carried(stats, record, suspect=suspect)
        elif reading and (reading.is_page or reading.links):
            page = PageSignature(entry.url, reading.shingles, visit.result.body if reading.is_page else b"")
            self._page(visit, record, page, suspect=suspect)
        elif reading and _is_new_document(stats, record):
            stats.add_original(entry.url)
            self._credit_referrer(entry)
        elif record.row["outcome"] == "redirect":
            self._redirect(stats, record, suspect=suspect)
        elif not suspect:
            stats.add_original(entry.url)
        elif not (reading and is_plain_document(entry.url)) and not stats.is_copy(entry.url):
            stats.charge(None, 1)

    def save(self, host: Host) -> None:
        if stats := host.scratch.get("traps"):
            host.memory["traps"] = stats.pack()

    def _verdict(self, visit: Visit) -> str | None:
        entry, stats = visit.entry, shape_stats_of(visit.host)
        if not stats.pages:
            name = registered_domain(entry.host)
            exhausted = name in self._domains and self._domain(name).streak >= DOMAIN_PATIENCE
            if exhausted and entry.host not in (name, f"www.{name}") and not self._is_allowed(SUBDOMAINS + name):
                return SUBDOMAINS + name
        shape = shape_of(entry.url)
        is_file = bool(entry.flags & MEDIA) or probably_text(entry.url) is False
        if is_file and (referrer := self._referrers.get(hash(entry.url))) and (theirs := self._held(referrer[0])):
            visit.marks[_SAMPLE] = theirs.is_doubtful(referrer[1])
        exhausted_shape = stats.verdict(shape, is_file=is_file)
        if not exhausted_shape or self._is_allowed(entry.host + shape) or self._is_allowed(entry.host + WHOLE_HOST):
            return None
        return None if stats.is_copy(entry.url) else entry.host + exhausted_shape

    def _page(self, visit: Visit, record: Record, page: PageSignature, *, suspect: bool) -> None:
        entry, stats, shape = visit.entry, shape_stats_of(visit.host), shape_of(page.url)
        yielded, words = stats.knowledge.learn(page)
        visit.marks[NEW_WORDS] = words
        stats.pages += 1
        fruitful = yielded is Yield.FRUITFUL or not entry.depth
        if fruitful or (words and not suspect):
            stats.add_original(page.url)
        if fruitful:
            stats.credit(shape, unexpected=suspect)
            self._credit_referrer(entry)
        else:
            self._distrust(record, shape)
            # Learnt in any case, so that the pictures of a template are not new on the next page.
            new_files = [url for url, _ in record.links if is_plain_document(url) and stats.knowledge.keys.learn(url)]
            if suspect and not stats.is_copy(page.url):
                slight = yielded is Yield.SLIGHT or (new_files and page.body)
                stats.charge(shape, _SLIGHT_COST if slight else 1)
                record.row["barren_in"] = entry.host + shape
        self._compare_with_domain(visit, record, page, suspect=suspect)

    def _carried(self, stats: ShapeStats, record: Record, *, suspect: bool) -> None:
        """An unchanged page counts as it did before. A barren one costs nothing, for its traps are known."""
        stats.pages += bool(record.links)
        if not record.row.get("barren_in"):
            stats.add_original(record.entry.url)
            if record.links:
                stats.credit(shape_of(record.entry.url), unexpected=suspect)

    def _compare_with_domain(self, visit: Visit, record: Record, page: PageSignature, *, suspect: bool) -> None:
        """Every page is new to a new host, so links between subdomains are judged by what the domain has shown."""
        host, pages = visit.host, shape_stats_of(visit.host).pages
        if pages == 1 and suspect:
            host.memory["on_trial"] = True
        on_trial = pages <= _YOUNG_HOST and "on_trial" in host.memory
        others = {found.host for found in record.found} - {host.name}
        if not (on_trial or others):
            return
        name = registered_domain(host.name)
        siblings = {other for other in others if other.endswith(f".{name}")}
        if not (siblings or (on_trial and host.name != name)):
            return
        domain = self._domain(name)
        if domain.knowledge.learn(page)[0] is Yield.FRUITFUL or not visit.entry.depth:
            if on_trial:
                domain.streak = 0
            return
        record.found = [_suspected(found) if found.host in siblings else found for found in record.found]
        if on_trial:
            domain.streak += pages == 1
            record.row["barren_in"] = SUBDOMAINS + name

    def _redirect(self, stats: ShapeStats, record: Record, *, suspect: bool) -> None:
        url = record.entry.url
        if not suspect:
            stats.add_original(url)
            record.found = [found._replace(flags=found.flags & ~SUSPECT) for found in record.found]
            return
        if not stats.is_copy(url):
            stats.charge(None, _REDIRECT_COST)
        if referrer := self._referrers.pop(hash(url), None):
            self._referrers[hash(record.row["redirect_to"])] = referrer

    def _distrust(self, record: Record, shape: str) -> None:
        record.found = list(map(_suspected, record.found))
        referrer = record.entry.host, shape
        for found in record.found:
            self._referrers[hash(found.url)] = referrer
        while len(self._referrers) > _MOST_REFERRALS:
            self._referrers.popitem(last=False)

    def _credit_referrer(self, entry: Entry) -> None:
        if (referrer := self._referrers.pop(hash(entry.url), None)) and (stats := self._held(referrer[0])):
            stats.credit(referrer[1], unexpected=True)

    def _held(self, name: str) -> ShapeStats | None:
        host = self.worker.hosts.get(name)
        return shape_stats_of(host) if host else None

    def _domain(self, name: str) -> _Domain:
        self._domains[name] = domain = self._domains.pop(name, None) or _Domain()
        if len(self._domains) > _MOST_DOMAINS:
            self._domains.popitem(last=False)
        return domain

    def _is_suspect(self, entry: Entry) -> bool:
        return bool(self.worker.buffer.recent.doubts_of(entry) & SUSPECT)

    def _is_allowed(self, pattern: str) -> bool:
        return self.worker.facts.allows(pattern)


class FileSamples(Policy):
    """Before a gallery is given up, download its files: HEAD cannot tell apart those of one size."""

    def admit(self, visit: Visit) -> None:
        if visit.marks.get(_SAMPLE) and visit.method == "HEAD":
            visit.method = "GET"
            visit.wants_body = lambda status, headers: is_success(status, headers) and _is_small(headers)


def _is_small(headers: Headers) -> bool:
    length = next(iter(headers.get("content-length", ())), "")
    return length.isdecimal() and len(length) < 10 and int(length) <= _LARGEST_SAMPLE


def shape_stats_of(host: Host) -> ShapeStats:
    if "traps" not in host.scratch:
        host.scratch["traps"] = ShapeStats(host.memory.pop("traps", None))
    stats: ShapeStats = host.scratch["traps"]
    return stats


def _suspected(entry: Entry) -> Entry:
    return entry._replace(flags=entry.flags | SUSPECT)


def _is_new_document(stats: ShapeStats, record: Record) -> bool:
    """Feeds, scripts and counters are made afresh for every page of a trap, and so prove nothing."""
    row = record.row
    mime = row.get("mime") or ""
    if mime == "text/css" or any(kind in mime for kind in _NOT_DOCUMENTS) or is_furniture(record.entry.url):
        return False
    return stats.knowledge.keys.learn(f"={row.get('digest') or (mime, row.get('size'))}")
