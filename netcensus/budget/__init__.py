"""A census with a budget of URLs, spent in a chosen order. See docs/guide/smaller.md.

Every URL that is found waits as a `limit` row, and the workers leave word of it and of the links to it (`link_events`).
One command keeps the waiting URLs in order (`ranking`), and makes the best pending as the budget allows (`scheduler`).
Only an entry that the scheduler has queued is in RELEASED_BAND, and no other is requested.

In the order `links`, one other site outweighs any menu, and a site counts once however many of its pages link. A site
is a registered domain, so that subdomains cannot vote for each other. Embeds and the links of `nofollow` pages do not
count, so images come last. A slow host that does answer holds up the others, which makes a budget slower to spend than
a plain crawl of as many URLs.

The rows never exceed the budget, but a server may see a few more URLs. One that was requested gives its share back if
it is excluded before its retry, or is reopened and then ranks below another.
"""

from typing import Any, Final

from netcensus.census.progress import tried
from netcensus.model.entry import NORMAL_BAND
from netcensus.model.facts import Facts

POLICY: Final = {"netcensus.middlewares.budget.Budget": 20}
SETTINGS: Final = ("CENSUS_BUDGET", "CENSUS_ORDER")
RELEASED_BAND: Final = NORMAL_BAND - 1

Counts = dict[str, dict[str, int]]


def spent(counts: Counts) -> int:
    """URLs tried or about to be. One that a rule excludes gives its share back."""
    return tried(counts) + sum(outcomes.get("pending", 0) for outcomes in counts.values())


def standing(facts: Facts, counts: Counts) -> list[Any]:
    return [facts.url_budget, counts]


def may_end(facts: Facts, counts: Counts) -> bool:
    return facts.budget_last_word == standing(facts, counts)
