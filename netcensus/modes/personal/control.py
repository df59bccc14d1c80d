"""The control page: one that the account sees otherwise than a stranger, and so tells whether a session lives.

A site may end a session silently, and go on answering with its public pages. So the control page is asked for again
after each answer, and if it comes as a stranger gets it, that answer is discarded. Basic and Digest have no session,
and need no check. While every page looks the same to a stranger, none is counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from netcensus.content.reading import read
from netcensus.model.fetching import FetchResult

Features = frozenset[int | str]

_LEAST_OWN: Final = 0.25  # A page changes while it is crawled, as an inbox does.
_MOST_PUBLIC: Final = 0.5


def features_of(url: str, result: FetchResult) -> Features:
    """Its runs of words and its links."""
    reading = read(url, result)
    return frozenset([*reading.shingles.tolist(), *(target for target, _ in reading.links)])


@dataclass
class Control:
    url: str
    own: Features  # What only the account is shown.
    public: Features  # What only strangers are shown.

    @classmethod
    def between(cls, url: str, ours: Sequence[Features], theirs: Sequence[Features]) -> "Control | None":
        """What differs between two answers to the same visitor, such as an advertisement, tells nothing.

        Nor does what only strangers see: any cookie may put away a banner.
        """
        own = ours[0].intersection(*ours).difference(*theirs)
        public = theirs[0].intersection(*theirs).difference(*ours)
        return cls(url, own, public) if own else None

    def shows_session(self, features: Features) -> bool:
        kept = self.own & features
        if len(kept) < _LEAST_OWN * len(self.own) or len(self.public & features) > _MOST_PUBLIC * len(self.public):
            return False
        self.own = kept
        return True
