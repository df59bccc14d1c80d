"""A watch: a side census whose pages stay pending, and are visited again and again. See docs/guide/watch.md.

`WriteBuffer.revisit` turns each outcome into a deferral, and histories and copies are notes of the store. The plan is a
few numbers among the facts, from which any worker times a page by its rate alone. It allows for rates that are wrong,
and gives every page some visits so that they can be corrected. Manners come before the budget: the pages of a host that
cannot take its planned visits all wait longer.
"""

from typing import Any

from netcensus.model.facts import Facts


class WatchFacts(Facts):
    sites: list[str] = []  # If there are any, only these are watched.
    budget: int = 0  # Requests a day.
    policy: str = ""
    plan: list[Any] = []  # The fields of a `Plan`.
    plan_until: float = 0.0
