"""What an opt-out keeps out of all that is served or published. The store, snapshots and archive are not changed.

A row about such a site is left out. In any other row, a cell that names it reads `[hidden]`, and so do the title and
description, which may be the site's own, as on an alias or a copy.
"""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Final, Self

import pyarrow as pa
import pyarrow.compute as pc

from netcensus.model.facts import Facts
from netcensus.rules.contacts import HIDDEN
from netcensus.rules.opt_outs import SHARED_KIND, OptOuts, target_of_key
from netcensus.storage.store.base import Catalog
from netcensus.storage.workspace import Workspace
from netcensus.tables import Row

OWNERS: Final = ("host", "url", "source", "site")  # The first that a table has says which site a row is about.
QUOTES: Final = ("title", "description")
EVIDENCE: Final = "evidence"  # Our own sentences, any word of which may name a site.
SHARED_NAME: Final = "domain"  # Other sites may have it too, so it names one only in a table with no owner.
WITHOUT_WWW: Final = ("site", SHARED_NAME)  # Owners that stand for the name with `www` too.

SOLE_DOMAIN: Final = "sole_domain"  # Of a group of one, whose `label` then names the site as well.
SERVER_LISTS: Final = ("nameservers", "mail_servers")
THIRD_PARTY: Final = "third_party"  # A registered domain, which stands for the name with `www` too.
THIRD_PARTIES: Final = "third_parties"

# Of a name alone, a name with a path, or a URL. Python and RE2 both read it.
_HOST: Final = r"^(?:[a-z]+://)?(?P<host>\[[0-9a-f:.]+\]|[a-z0-9_-]+(?:\.[a-z0-9_-]+)+)\.?(?:[:/?#]|$)"


def owner_among(columns: Collection[str]) -> str | None:
    return next((name for name in (*OWNERS, SHARED_NAME) if name in columns), None)


def _with_items(part: pa.Table, column: str, change: Callable[[str], str]) -> pa.Table:
    index = part.column_names.index(column)
    cells = [items and list(map(change, items)) for items in part[index].to_pylist()]
    return part.set_column(index, part.field(index), pa.array(cells, part.field(index).type))


@dataclass(frozen=True)
class Withheld:
    """`keys` are the opt-outs, and `hosts` are further names that they cover, such as those at an opted-out address."""

    keys: frozenset[str] = frozenset()
    hosts: frozenset[str] = frozenset()

    @classmethod
    def of(cls, catalog: Catalog) -> Self:
        """A host that any census saw at an opted-out address is withheld from all of them."""
        keys = frozenset(catalog.shared(SHARED_KIND))
        hosts: set[str] = set()
        if any(target_of_key(key).network for key in keys):
            covers = OptOuts(keys).covers_address
            for store in filter(None, (catalog.open(Facts.of(facts).name) for facts in catalog.censuses())):
                try:
                    for rows in store.scan("hosts"):
                        hosts.update(row["host"] for row in rows if any(map(covers, row.get("addresses") or ())))
                finally:
                    store.close()
        return cls(keys, frozenset(hosts))

    @classmethod
    def around(cls, path: Path) -> Self:
        """That of the workspace which holds this file or folder of a census. Outside one, there are no opt-outs."""
        for folder in path.resolve().parents:
            if folder.name == "censuses":
                with Workspace(folder.parent) as workspace:
                    return cls.of(workspace.catalog)
        return cls()

    def __bool__(self) -> bool:
        return bool(self.keys)

    def with_hosts(self, hosts: Iterable[str]) -> Self:
        return replace(self, hosts=self.hosts.union(hosts))

    def covers(self, host: str) -> bool:
        if host in self.hosts or self._opt_outs.covers_host(host):
            return True
        if host[-1:].isdigit() or ":" in host:
            with suppress(ValueError):
                return self._opt_outs.covers_address(host.strip("[]"))
        return False

    def named_in(self, cell: object) -> bool:
        found = re.match(_HOST, cell) if isinstance(cell, str) else None
        return found is not None and self.covers(found["host"])

    def named_in_each(self, cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        hosts = pc.struct_field(pc.extract_regex(cells, _HOST), "host")
        covered = [host for host in pc.unique(hosts).to_pylist() if host and self.covers(host)]
        return pc.is_in(hosts, pa.array(covered, hosts.type))

    def anonymous(self, row: Row) -> Row:
        """For a figure's table, whose ranks and sums would be false without the row."""
        if not self:
            return row
        named = [name for name, cell in row.items() if self.named_in(cell)]
        if row.get(THIRD_PARTY) and self._covers_party(row[THIRD_PARTY]):
            named.append(THIRD_PARTY)
        if not named:
            return row
        if SOLE_DOMAIN in named:
            named.append("label")
        return row | {name: HIDDEN for name in (*named, *QUOTES) if row.get(name) is not None}

    def removed_from(self, part: pa.Table) -> pa.Table:
        """A seed that was never requested stays: it is the operator's own, and shows that the opt-out was obeyed."""
        if self and {SHARED_NAME, "use_reason", "host", "address", *SERVER_LISTS} <= set(part.column_names):
            part = self._removed_from_survey(part)
        texts = [field.name for field in part.schema if field.type == pa.string()]
        owner = owner_among(texts)
        texts = [name for name in texts if name != SHARED_NAME or name == owner]
        if not (self and texts):
            return part
        named = {name: self.named_in_each(part[name]) for name in texts}
        dropped = None
        if owner:
            dropped = named[owner]
            if owner in WITHOUT_WWW:
                dropped = pc.or_(dropped, self.named_in_each(pc.binary_join_element_wise("www.", part[owner], "")))
            if {"outcome", "depth"} <= set(part.column_names):
                seed = pc.and_(pc.equal(part["outcome"], "opted_out"), pc.equal(part["depth"], 0)).fill_null(False)
                named = {name: pc.and_not(cells, seed) for name, cells in named.items()}
                dropped = named[owner]
        anywhere = reduce(pc.or_, named.values())
        for name in texts:
            hidden = pc.and_(anywhere, part[name].is_valid()) if name in QUOTES else named[name]
            index = part.column_names.index(name)
            part = part.set_column(index, part.field(index), pc.if_else(hidden, HIDDEN, part[name]))
        if EVIDENCE in part.column_names:
            part = self._hidden_in_lists(part, EVIDENCE)
        if THIRD_PARTIES in part.column_names:
            part = _with_items(part, THIRD_PARTIES, lambda party: HIDDEN if self._covers_party(party) else party)
        return part if dropped is None else part.filter(pc.invert(dropped))

    def for_thumbnails(self, rendered_pages: pa.Table) -> Self:
        """With the sites whose picture may show one that has opted out, in a frame or after a redirect."""
        return self.with_hosts(
            page["host"]
            for page in rendered_pages.select(["host", "url", THIRD_PARTIES]).to_pylist()
            if self.named_in(page["url"]) or any(map(self._covers_party, page[THIRD_PARTIES] or ()))
        )

    def _covers_party(self, domain: str) -> bool:
        return self.covers(domain) or self.covers(f"www.{domain}")

    def _removed_from_survey(self, part: pa.Table) -> pa.Table:
        """Its rows are about a domain, which may have no `host`. As with seeds, one that was never requested stays."""
        bare = part[SHARED_NAME]
        with_www = pc.binary_join_element_wise("www.", bare, "")  # The bare name may only have redirected there.
        named = reduce(pc.or_, map(self.named_in_each, (bare, with_www, part["host"], part["address"])))
        unasked = pc.and_(pc.equal(part["use_reason"], "opted_out"), part["address"].is_null()).fill_null(False)
        index = part.column_names.index("host")
        part = part.set_column(index, part.field(index), pc.if_else(named, None, part["host"]))
        part = part.filter(pc.or_(pc.invert(named), unasked))
        return reduce(self._hidden_in_lists, SERVER_LISTS, part)

    def _hidden_in_lists(self, part: pa.Table, column: str) -> pa.Table:
        return _with_items(part, column, self._without_names)

    def _without_names(self, line: str) -> str:
        return " ".join(HIDDEN if self.named_in(word) else word for word in line.split(" "))

    @cached_property
    def _opt_outs(self) -> OptOuts:
        return OptOuts(self.keys)
