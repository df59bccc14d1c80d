"""Judge whose fault a failure is: the site's, or that of our own network or resolver.

A failure is the site's once something of the same kind, begun after it, has worked. It is ours when the
canaries, unrelated hosts that worked a moment ago, all fail too. Nothing here sends or waits.

No two canaries share a registered domain or an address, and a pause needs at least two. So hosts that never answered,
or one provider among several, cannot pause a crawl. Each round of a pause also lets one ordinary request through, in
case the canaries have really died. A new census has none: if several domains have failed and none has answered, it
stops and makes their URLs pending again. With only one or two domains, it first looks up an invented name, which no
cache can hold.

Some cases cannot be told. An outage that is over before the check can cost a URL one of its retries. A resolver that
answers for the canaries from its cache, and fails other names, passes for sound. A side census cannot tell an outage at
its start unless its source has two sites or more to lend as canaries.
"""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Final, Literal, NamedTuple

from netcensus.model.fetching import FetchResult

OUTAGE_NOTE: Final = "outage"  # The kind of the store's notes that hold `cause`, `started_at` and `ended_at`.
FEWEST_CANARIES: Final = 2
MOST_CANARIES: Final = 12

# What has to be seen working: a name resolved, a connection made, a response begun, a body read to its end.
Proof = Literal["name", "connection", "response", "body"]
_IMPLIES: Final[dict[Proof, tuple[Proof, ...]]] = {
    "name": ("name",),
    "connection": ("connection",),
    "response": ("connection", "response"),
    "body": ("connection", "response", "body"),
}


def proof_needed(result: FetchResult) -> Proof:
    """What would show that a failed fetch was not our fault."""
    if result.status is not None:
        return "body"
    return "connection" if result.error in ("refused", "no_route", "socket") else "response"


class Canary(NamedTuple):
    host: str
    domain: str
    address: str
    origin: str = ""
    rest: float = 0.0  # Its Crawl-delay.

    def is_related(self, other: "Canary") -> bool:
        return self.domain == other.domain or self.address == other.address

    @property
    def neighbourhood(self) -> list[str]:
        """The first two groups of the address, which one provider's servers tend to share."""
        return self.address.replace(":", ".").split(".")[:2]

    def pack(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def unpack(cls, packed: bytes) -> "Canary":
        return cls(*json.loads(packed))


class CanarySet:
    """A few canaries, no two of which share a registered domain or an address. The next to be asked is first."""

    def __init__(self) -> None:
        self.canaries: list[Canary] = []

    def enlist(self, new: Canary) -> None:
        related = [canary for canary in self.canaries if canary.is_related(new)]
        if len(related) > 1:
            return  # It would cost two canaries to gain one.
        if not related and len(self.canaries) >= MOST_CANARIES:
            neighbours = [canary for canary in self.canaries if canary.neighbourhood == new.neighbourhood]
            related = (neighbours or self.canaries)[:1]
        self.canaries = [*(canary for canary in self.canaries if canary not in related), new]

    def fill(self, candidates: Iterable[Canary]) -> None:
        """Give the free seats to those who are related to nobody here."""
        for candidate in candidates:
            if len(self.canaries) < MOST_CANARIES and not any(map(candidate.is_related, self.canaries)):
                self.canaries.append(candidate)

    def dismiss(self, host: str) -> None:
        self.canaries = [canary for canary in self.canaries if canary.host != host]

    def asked(self, canary: Canary) -> None:
        if canary in self.canaries:
            self.canaries.remove(canary)
            self.canaries.append(canary)


class Evidence:
    """When each thing was last seen working, and what has failed since."""

    def __init__(self, tries: int) -> None:
        """A host is given up after so many `tries`."""
        self._tries = tries
        self._proven: dict[Proof, float] = dict.fromkeys(_IMPLIES, float("-inf"))
        self._surprises: dict[str, Proof] = {}  # By URL.
        self._silences: Counter[str] = Counter()  # By host.

    def prove(self, proof: Proof, began: float) -> None:
        for implied in _IMPLIES[proof]:
            self._proven[implied] = max(began, self._proven[implied])
        if (self._surprises or self._silences) and proof in ("response", "body"):
            self._silences.clear()
            self._surprises = {url: need for url, need in self._surprises.items() if need not in _IMPLIES[proof]}

    def proven_since(self, proof: Proof, moment: float) -> bool:
        return self._proven[proof] >= moment

    def doubt(self, need: Proof, host: str, url: str, *, had_answered: bool) -> None:
        """Note a failure that a bare connection cannot explain, for it may have come after connecting."""
        if self.is_grave:
            return
        if had_answered:
            self._surprises[url] = need
        if need == "response":
            self._silences[host] += 1

    @property
    def is_grave(self) -> bool:
        """Worth a request to a canary: while nothing worked, two URLs of live hosts failed, or a host's every try."""
        return len(self._surprises) > 1 or self._tries in self._silences.values()

    def drop_doubts(self) -> None:
        self._surprises.clear()
        self._silences.clear()
