"""What a store promises, whichever server or file is behind it.

The store is the truth about a census: every discovered URL has one row in it, and the frontier can be
rebuilt from its pending rows. Every write can be repeated without harm, and the first outcome that a row
gets stands until the row is reopened, so a crashed or a late worker cannot spoil it.

Calls block. An object may be used from any thread, one call at a time. Faults are raised as
`StorageError`, or as `StorageAway` where the call may succeed later.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Protocol

from netcensus.model.entry import ACTION, BAIT, SUSPECT, VIEW, Entry
from netcensus.rules.opt_outs import Target
from netcensus.tables import Outcome, Row

# Format 2 only adds to format 1: outcomes, columns, flags and initials of links. A crawl raises a census to it.
FORMAT_VERSION: Final = 2

NOFOLLOW: Final = "nofollow"  # A row settled for this reason is reopened by any discovery of its URL.
# A page whose links are not followed has a note of that kind too.
BARREN: Final = "barren"
VARIANT: Final = "variant"
HIDDEN_LINK: Final = "hidden_link"
ACTION_LINK: Final = "action_link"
# A row settled for one of these reasons is reopened by a discovery that lacks the reason's doubt.
DOUBT_OF: Final = {BARREN: SUSPECT, VARIANT: VIEW, HIDDEN_LINK: BAIT, ACTION_LINK: ACTION}

# The reason of a `limit` row that waits for its share of a budget.
OVER_BUDGET: Final = "budget"

# The source of a host that no seed named.
LINK: Final = "link"

# What a row of `resources` holds besides the columns of RESOURCES.
PRIVATE: Final = ("flags", "hops", "band", "body", "rules", "links")
# The key of the fact that marks a copy which is not whole yet.
COPYING: Final = "copying"


@dataclass
class Batch:
    """What a worker learnt since its last write. `Store.write` applies the parts in this order."""

    # Become pending rows, unless they have a row. A pending row loses the DOUBTS that a discovery lacks.
    discovered: list[Entry] = field(default_factory=list)
    # Targets of `nofollow` pages. Become `robots_excluded` for the reason NOFOLLOW, unless they have a row.
    unfollowed: list[Entry] = field(default_factory=list)
    # The `stated_date` of rows that exist and have none, from sitemaps. It outlasts an outcome that states no date.
    dated: list[tuple[Entry, int]] = field(default_factory=list)
    # Columns of RESOURCES for rows that are pending. Two more are private: "links" (`links.pack`) and
    # "rules" (the text of a robots.txt). `url`, `host`, `depth`, `stratum` and `attempts` come from the entry.
    settled: list[tuple[Entry, Row]] = field(default_factory=list)
    # Pending rows that will be tried again: their `attempts` rise to the entry's.
    retried: list[Entry] = field(default_factory=list)
    # Pending rows to delete: the HTTPS form of a bare seed that only HTTP answered.
    withdrawn: list[Entry] = field(default_factory=list)
    # Rows of TRANSACTIONS. `host`, `started_at` and `url` identify one.
    transactions: list[Row] = field(default_factory=list)
    # Rows of HOSTS. The columns given replace those stored, and the others stay.
    # A new row that is given no `sources` has [LINK].
    hosts: list[Row] = field(default_factory=list)
    # Opaque values by (kind, name), such as what the robot remembers of a host. None deletes one.
    notes: dict[tuple[str, str], bytes | None] = field(default_factory=dict)
    # Before all else, these become `limit` for the reason OVER_BUDGET, unless they have a row.
    # Such a row loses DOUBTS as a pending one does.
    held: list[Entry] = field(default_factory=list)


class Store(Protocol):
    """The records of one census."""

    def facts(self) -> dict[str, Any]:
        """As JSON values by key. `Census.facts` gives them with their types."""

    def set_facts(self, **facts: Any) -> None:
        """Replace the given facts, which are JSON values. None removes one."""

    def write(self, batch: Batch) -> list[Entry]:
        """Make the batch durable. Return those of `discovered` whose rows are pending afterwards, as stored."""

    def rows(self, entries: Sequence[Entry]) -> list[Row | None]:
        """The row of each entry, private columns included."""

    def notes(self, kind: str, names: Collection[str] | None = None) -> dict[str, bytes]:
        """The notes of a kind: all of them, or those of `names` that exist."""

    def counts(self) -> dict[str, dict[str, int]]:
        """Rows by stratum and outcome, without zeros or auxiliary requests. The time does not grow with the census."""

    def unfollowed(self, stratum: str) -> int:
        """How many of a stratum's `robots_excluded` rows have the reason NOFOLLOW."""

    def pending(self) -> Iterator[list[Entry]]:
        """Every pending row, a bounded batch at a time. Other calls may be made between batches."""

    def settle_pending(self, outcome: Outcome, reason: str) -> int:
        """Give every pending row this outcome. Return how many there were, auxiliary requests apart."""

    def reopen(self, where: Mapping[str, Collection[Any]], set_flags: int = 0, clear_flags: int = 0) -> int:
        """Make pending again the settled rows whose every named column has one of the given values.

        They lose their measurements and attempts. Return how many there were, auxiliary requests apart.
        """

    def release(self, entries: Sequence[Entry]) -> list[Entry]:
        """Make pending those of the entries whose rows have the reason OVER_BUDGET. Return them, as stored."""

    def scan(self, table: str, where: Mapping[str, Collection[Any]] | None = None) -> Iterator[list[Row]]:
        """The rows of `resources` (with "links", without auxiliary requests), `transactions` or `hosts`, in batches.

        Every column is present in each row. A crawl may be running meanwhile.
        Transactions come in order of `started_at`.
        """

    def requests(self, target: Target, since: float, until: float) -> Iterator[list[Row]]:
        """The transactions with a host, domain or network that started from `since` and before `until`, in order."""

    def dump(self, table: str, after: Any = None) -> Iterator[tuple[Any, list[Row]]]:
        """All that is stored in one of those tables, or in `notes` (`kind`, `name`, `value`), for a copy.

        Auxiliary requests and private columns are included. Each batch comes with a JSON value to go on `after`.
        """

    def load(self, table: str, rows: Sequence[Row]) -> None:
        """Store a batch of any store's `dump` as it is."""

    def erase(self) -> None:
        """Remove everything but the facts. Nobody else may be writing."""

    def close(self) -> None: ...


class Catalog(Protocol):
    """The censuses of a workspace or database, and what they have in common."""

    description: str  # For people, such as "SQLite in census-data". It holds no password.

    def censuses(self) -> list[dict[str, Any]]:
        """The facts of each census, oldest first."""

    def open(self, name: str) -> Store | None:
        """None if there is no such census. A newer format is refused with a `UsageError`."""

    def create(self, name: str, facts: Mapping[str, Any]) -> Store:
        """Start a census with `facts`, plus `name`, a random `id`, `format` and `started_at` where not given.

        If another process was first, open the one that it made.
        """

    def shared(self, kind: str) -> dict[str, Any]:
        """JSON values by name that hold for every census, such as opt-outs."""

    def share(self, kind: str, name: str, value: Any) -> None:
        """Set one of those values. None removes it."""

    def close(self) -> None: ...
