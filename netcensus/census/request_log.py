"""What the robot asked of a host or a network, when, and how fast."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from typing import Any, Final

from netcensus.errors import UsageError
from netcensus.rules.opt_outs import OptOuts, Target
from netcensus.storage.workspace import Census
from netcensus.tables import Row

LATEST: Final = 20
_LONGEST_DATE: Final = len("2026-01-31")
_SERVER_LOG_TIME: Final = "%d/%b/%Y:%H:%M:%S %z"


def parse_moment(text: str, *, is_end: bool = False) -> float:
    """ISO 8601, in UTC unless it says otherwise, or a server log's time. A bare date as an end includes its day."""
    text = text.strip().strip("[]")
    try:
        moment = datetime.strptime(text, _SERVER_LOG_TIME) if "/" in text else datetime.fromisoformat(text.upper())
        if is_end:
            moment += timedelta(days=1) if len(text) <= _LONGEST_DATE else timedelta(seconds=1)
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a time. Write it year first: 2026-01-31 or 2026-01-31T14:30.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def hosts_of(census: Census, target: Target) -> set[str]:
    """The hosts that a target means in a census. Under a domain or in a network, those that it has resolved."""
    hosts = {target.name} if target.name else set()
    if target.name and not target.with_names_under:
        return hosts
    wanted = OptOuts([target.key])
    for batch in census.store.scan("hosts"):
        for row in batch:
            if wanted.covers_host(row["host"]) or any(map(wanted.covers_address, row["addresses"] or ())):
                hosts.add(row["host"])
    return hosts


def requests_to(
    target: Target, censuses: Sequence[Census], since: float, until: float, progress: Callable[[str, int], None]
) -> Iterator[Row]:
    """The transactions with a target, oldest first, each with the name of its `census`."""
    streams = [_requests_in(census, target, since, until, progress) for census in censuses]
    return heapq.merge(*streams, key=itemgetter("started_at"))


def summarise(requests: Iterable[Row]) -> dict[str, Any]:
    """The figures of requests that come oldest first. A rest runs from a response's end to the same host's next."""
    count = size = peak = 0
    first = None
    statuses: Counter[str] = Counter()
    rests: Counter[float] = Counter()  # Rounded to three digits, so that there are few kinds.
    ended: dict[str, float] = {}
    minute: deque[float] = deque()
    latest: deque[Row] = deque(maxlen=LATEST)
    for row in requests:
        start = row["started_at"]
        count, size, first = count + 1, size + (row["bytes"] or 0), first or iso(start)
        statuses[str(row["status"] or row["error"] or "handshake")] += 1
        if row["host"] in ended:
            rests[float(f"{round(max(0.0, start - ended[row['host']]), 3):.3g}")] += 1
        ended[row["host"]] = start + (row["seconds"] or 0)
        minute.append(start)
        while minute[0] <= start - 60:
            minute.popleft()
        peak = max(peak, len(minute))
        latest.append(row)
    return {
        "count": count,
        "hosts": len(ended),
        "first": first,
        "last": iso(latest[-1]["started_at"]) if latest else None,
        "bytes": size,
        "shortest_rest": min(rests, default=None),
        "typical_rest": _median(rests),
        "peak_per_minute": peak,
        "statuses": dict(statuses.most_common()),
        "requests": list(latest),
    }


def _median(counts: Counter[float]) -> float | None:
    left = counts.total() / 2
    for value in sorted(counts):
        if (left := left - counts[value]) <= 0:
            return value
    return None


def _requests_in(
    census: Census, target: Target, since: float, until: float, progress: Callable[[str, int], None]
) -> Iterator[Row]:
    name, read = census.name, 0
    for batch in census.store.requests(target, since, until):
        progress(f"the requests of {name}", read := read + len(batch))
        for row in batch:
            row["census"] = name
        yield from batch
