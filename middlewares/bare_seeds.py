"""A seed without a scheme means HTTPS, and HTTP where HTTPS does not answer.

A plain no from the HTTPS port is believed at once. Silence may pass, so it is retried first. The journal
puts the HTTP form in the place of a bare seed that ends as a network error.
"""

from typing import Final

from netcensus.crawl.policy import Decision, Policy, Settle, Visit
from netcensus.entry import BARE
from netcensus.fetch.exchange import Exchange

_PLAIN_NO: Final = frozenset({"refused", "tls"})


class BareSeeds(Policy):
    def review(self, visit: Visit, exchange: Exchange) -> Decision | None:
        if visit.entry.flags & BARE and exchange.status is None and exchange.error in _PLAIN_NO:
            return Settle({"outcome": "network_error", "error": exchange.error})
        return None
