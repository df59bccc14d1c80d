"""The pace of what workers share: IP addresses and bandwidth.

Both book time on the frontier's clock in batches, and keep to it locally. Times are monotonic seconds.
"""

from dataclasses import dataclass
from typing import Final

BANDWIDTH: Final = "bandwidth"  # The name under which it is booked. No address looks like it.

_SLACK: Final = 0.2  # A booking reaches the dispatcher a little after it begins.
_LONGEST_BOOKING: Final = 4.0  # Other workers wait this long at most for their turn on an address.
_BURST: Final = 0.2  # Seconds' worth of bytes that may run ahead of the cap.


@dataclass(slots=True)
class AddressTurn:
    """This worker's use of one address. Two starts, by any workers, are at least `gap` apart.

    Bookings do not overlap, and no request starts in the last `gap` of one.
    """

    gap: float
    opens: float = 0.0
    closes: float = float("-inf")
    last_start: float = float("-inf")

    def next_start(self, now: float) -> float | None:
        """When a request may start, or None if that needs a new booking."""
        start = max(now, self.opens, self.last_start + self.gap)
        return start if start + self.gap <= self.closes else None

    def span_for(self, hosts: int) -> float:
        return self.gap + _SLACK + min((hosts - 1) * self.gap * 1.1, _LONGEST_BOOKING)

    def booked(self, span: float, wait: float, asked_at: float, answered_at: float) -> None:
        # The frontier read its clock somewhere between the two moments. Keep what is ours in either case.
        self.opens, self.closes = answered_at + wait, asked_at + wait + span


class Bandwidth:
    """A cap on bytes a second. Bytes are paid for in time, and nothing is read or started while in debt."""

    def __init__(self, cap: float) -> None:
        self._cap = cap
        self._paid_at = 0.0
        self._unbooked = 0.0
        self.typical = cap / 20  # Bytes of a response, as a moving average.
        self.paused_at = float("-inf")

    def wait(self, now: float) -> float:
        return max(0.0, self._paid_at - now - _BURST)

    def spend(self, size: float, now: float) -> float:
        """Charge for bytes, or refund them, and return how long to pause."""
        seconds = size / self._cap
        self._paid_at = max(self._paid_at, now) + seconds
        self._unbooked += seconds
        if wait := self.wait(now):
            self.paused_at = now
        return wait

    def observe(self, size: int) -> None:
        self.typical += (size - self.typical) / 20

    def take_unbooked(self) -> float:
        seconds = max(0.0, self._unbooked)
        self._unbooked -= seconds
        return seconds

    def booked(self, span: float, wait: float, answered_at: float) -> None:
        """The wait holds what other workers have spent."""
        self._paid_at = max(self._paid_at, answered_at + wait + span - _BURST)
