"""Learn which of a host's URLs only show its pages another way, mark those that were fetched, and skip the rest.

Only a URL that every link has doubted is ever skipped. `netcensus.rules.variants` has the method.
"""

from typing import Final

from netcensus.content.marks import parts_of
from netcensus.content.page import ParsedPage
from netcensus.content.reading import Reading
from netcensus.crawl.earlier import PAST
from netcensus.crawl.host import Host
from netcensus.crawl.policy import Decision, Policy, Record, Settle, Visit
from netcensus.model.entry import ACTION, AUXILIARY, BAIT, MEDIA, VIEW, Entry
from netcensus.model.fetching import NOT_MODIFIED
from netcensus.model.urls import resolve, target_of
from netcensus.rules.traps.shapes import is_furniture, is_plain_document
from netcensus.rules.variants import novelty
from netcensus.rules.variants.acts import act_of
from netcensus.rules.variants.patterns import Form, is_step, list_of
from netcensus.rules.variants.site import ALTERNATE, NOFOLLOW, UNREAD, Site
from netcensus.rules.variants.verdict import Case, kind_of_file, kind_of_page
from netcensus.storage.store.base import VARIANT

_FORBIDDEN: Final = frozenset({401, 403})
_MOST_ALTERNATES: Final = 20


class Variants(Policy):
    def admit(self, visit: Visit) -> Decision | None:
        entry = visit.entry
        if not self._is_view(entry) or visit.host.is_probe(entry):
            return None
        site = _site(visit.host)
        form = site.form(entry.url)
        pattern = entry.host + form.pattern
        if self.worker.facts.allows(pattern, entry.url) or _was_counted(visit) or not site.skips(entry.url, form):
            visit.host.admit_as_probe(entry)
            return None
        return Settle({"outcome": "skipped", "reason": VARIANT, "pattern": pattern})

    def inspect(self, visit: Visit, record: Record, reading: Reading | None) -> None:
        entry, row = visit.entry, record.row
        if entry.stratum in AUXILIARY or entry.flags & MEDIA or entry.body:
            return
        site, is_view = _site(visit.host), self._is_view(entry)
        if reading and reading.page:
            self._page(visit, record, reading, reading.page, is_view=is_view)
        elif row.get("status") == NOT_MODIFIED and row["outcome"] == "ok":
            self._carried(visit, record, site)
        elif is_view:
            self._other(visit, record, site.form(entry.url))

    def save(self, host: Host) -> None:
        if site := host.scratch.get("variants"):
            host.memory["variants"] = site.pack()

    def _page(self, visit: Visit, record: Record, reading: Reading, page: ParsedPage, *, is_view: bool) -> None:
        entry, row, site = visit.entry, record.row, _site(visit.host)
        site.is_indexed |= not row["noindex"]
        links, verbs = _own_links(record), len(site.verbs)
        site.learn_verbs(entry.url, links)
        if len(site.verbs) > verbs:
            visit.host.save_soon()  # After a crash, the pages that taught it are not read again.
        is_disowned = (row["noindex"] and site.is_indexed) or _names_another(entry.url, row["canonical"])
        case = Case(site.form(entry.url), is_view, is_disowned)
        views = {url: view for url in links if (view := self._view_form(site, record, url, is_doubted=case.is_doubted))}
        if not (views or is_view or case.is_open):
            return  # Most pages of static sites end here, at little cost.
        leads = self._leads(site, record, views) | _embeds_something_new(site, reading)
        self._judge(visit, record, page, case, leads=leads and not case.form.is_old_version)
        site.learn_place(entry.url)
        for url in views.keys() & record.doubts.keys():
            site.keys.learn(NOFOLLOW + url)
        for reference in page.alternates[:_MOST_ALTERNATES]:
            site.keys.learn(f"{ALTERNATE}{resolve(entry.url, reference)}")
        record.doubts = dict.fromkeys(views, VIEW) | record.doubts
        record.found = [each._replace(flags=each.flags | VIEW) if each.url in views else each for each in record.found]

    def _carried(self, visit: Visit, record: Record, site: Site) -> None:
        """A 304 has no text, so the views that its page links to have nothing to be compared with."""
        row, links = record.row, _own_links(record)
        site.is_indexed |= row.get("noindex") is False
        site.learn_verbs(visit.entry.url, links)
        for url in record.doubts.keys() & links:
            site.keys.learn(UNREAD + url)
        if row.get("pattern"):
            self._account(visit, record, site.form(visit.entry.url), row.get("view_kind"))

    def _judge(self, visit: Visit, record: Record, page: ParsedPage, case: Case, *, leads: bool) -> None:
        url, site, form = visit.entry.url, _site(visit.host), case.form
        whole_list, is_paged = list_of(url)
        is_further_page = is_paged and whole_list in site.keys
        # Where a view came before its page, both are left to the view `variants`, which prefers the plainer URL.
        is_repeated = not site.keys.learn(f"{url.partition('?')[0]} {record.row['text_digest']}")
        is_original = is_repeated and "?" not in url and not case.is_doubted
        is_judged = case.is_open and visit.entry.depth > 0 and not (is_further_page or is_original)
        # The title of a search repeats what was sought.
        sought = (
            " ".join(value for _, value in parts_of(url).pairs) if record.row["noindex"] and site.is_indexed else ""
        )
        news = novelty.learn(site.keys, page, is_doubted=is_judged and case.is_doubted, echoes=sought.split())
        site.titles += news.has_new_title
        kind = kind_of_page(case, news, leads=leads, titles_tell=site.titles_tell) if is_judged else None
        if case.is_view and not kind and (url not in site.keys or UNREAD + url in site.keys):
            # The page that linked to it is out of memory or was not read, so it would look new in any case.
            kind, leads = _kind_before(visit, record, site, form), False
        if not (kind or is_paged):
            site.keys.learn(whole_list)
        if is_judged or case.is_view:
            # Another folder with nothing else against it may be an edition that differs anywhere. It is never cut.
            leads = leads or not (form.has_query or case.is_doubted)
            self._account(visit, record, form, kind, leads=leads, is_doubted=case.is_doubted)

    def _view_form(self, site: Site, record: Record, url: str, *, is_doubted: bool) -> Form | None:
        """The form of a link's target, if it may be a view of this page or of another."""
        if not ("?" in url or site.verbs or url in record.doubts) or url == record.row["canonical"]:
            return None
        form, source = site.form(url), record.entry.url
        if form.mark or form.has_verb or record.doubts.get(url) == VIEW:
            return form
        if not form.has_query:
            return None
        if is_step(source, url) and not is_doubted:
            # Skipping one step of a run would lose all the rest, so only the rule for traps may end it.
            return form if (self.worker.buffer.recent.doubts(url) or 0) & VIEW else None
        path = url.partition("?")[0]
        return form if is_doubted or path == source.partition("?")[0] or path in site.keys else None

    def _leads(self, site: Site, record: Record, views: dict[str, Form]) -> bool:
        """Learn the page's links, and say whether one is new and likely to be worth a visit."""
        known = self.worker.buffer.recent.doubts
        new = [each for each in record.found if site.keys.learn(each.url) and known(each.url) is None]
        return record.follow and any(
            site.groups[views[each.url].pattern].is_fruitful if each.url in views else _is_worthwhile(each)
            for each in new
        )

    def _other(self, visit: Visit, record: Record, form: Form) -> None:
        """A view that is no page."""
        row, site = record.row, _site(visit.host)
        if row["outcome"] == "ok":
            site.learn_place(visit.entry.url)
            is_alternate = ALTERNATE + visit.entry.url in site.keys
            self._account(visit, record, form, kind_of_file(form, row.get("mime") or "", is_alternate=is_alternate))
        elif row["outcome"] == "redirect":
            target = row["redirect_to"]
            if ALTERNATE + visit.entry.url in site.keys:
                site.keys.learn(ALTERNATE + target)
            is_known = target in site.keys or self.worker.buffer.recent.doubts(target) is not None
            self._account(visit, record, form, "same_page" if is_known or form.mark or act_of(target) else None)
        elif row.get("status") in _FORBIDDEN and form.has_verb:
            self._account(visit, record, form, "tool")

    def _account(
        self,
        visit: Visit,
        record: Record,
        form: Form,
        kind: str | None,
        *,
        leads: bool = False,
        is_doubted: bool = True,
    ) -> None:
        site, pattern = _site(visit.host), visit.host.name + form.pattern
        record.row.update(pattern=pattern, view_kind=kind if record.row["outcome"] == "ok" else None)
        if kind and not leads:
            site.waste(visit.entry.url, form, kind, is_doubted=is_doubted)
        elif site.groups.credit(form.pattern, is_fruit=not kind):
            self.worker.buffer.reopen_all(visit.host.name, "skipped", pattern, VIEW)

    def _is_view(self, entry: Entry) -> bool:
        return bool(self.worker.buffer.recent.doubts_of(entry) & VIEW)


def _site(host: Host) -> Site:
    if "variants" not in host.scratch:
        host.scratch["variants"] = Site(host.memory.pop("variants", None))
    site: Site = host.scratch["variants"]
    return site


def _own_links(record: Record) -> list[str]:
    """The links within the host that no other page has vouched for."""
    host = record.entry.host
    urls = {each.url for each in record.found if each.host == host and not each.flags & (MEDIA | BAIT | ACTION)}
    return [url for url, kind in record.links if kind == "navigation" and url in urls] if urls else []


def _names_another(url: str, canonical: str | None) -> bool:
    """A canonical address at another scheme or name is the same page's."""
    return canonical is not None and target_of(canonical) != target_of(url)


def _is_worthwhile(entry: Entry) -> bool:
    url = entry.url
    is_part_of_template = url.partition("?")[0].endswith((".css", ".js"))
    return not (entry.flags & (VIEW | BAIT | ACTION) or is_part_of_template or is_furniture(url) or act_of(url))


def _embeds_something_new(site: Site, reading: Reading) -> bool:
    """A picture or a film may be all that a page has, and be kept outside the scope."""
    embedded = (url for url, kind in reading.links if kind == "embed")
    worthy = (url for url in embedded if is_plain_document(url) or (url not in reading.media and "/embed/" in url))
    return sum(site.keys.learn(f"embed {url}") for url in worthy) > 0


def _was_counted(visit: Visit) -> bool:
    past = visit.marks.get(PAST)
    return bool(past and past.row["outcome"] == "ok" and "pattern" in past.row and "view_kind" not in past.row)


def _kind_before(visit: Visit, record: Record, site: Site, form: Form) -> str | None:
    """What the earlier census made of the URL, else what this one makes of its group."""
    group, past = site.groups[form.pattern], visit.marks.get(PAST)
    if past and past.row["outcome"] == "ok":
        kind: str | None = past.row.get("view_kind")
        return kind if kind == "tool" or past.row.get("text_digest") == record.row["text_digest"] else None
    was_skipped = past and past.row.get("reason") == VARIANT
    is_like = group.is_closed and site.is_like_its_group(visit.entry.url, form)
    return form.mark or group.kind if was_skipped or is_like else None
