"""The addresses of a sweep: all those of some ranges, or a seeded random sample."""

import bisect
import hashlib
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from ipaddress import IPv4Network, IPv6Network, collapse_addresses, ip_network
from typing import Final

from netcensus.errors import UsageError

Network = IPv4Network | IPv6Network

MAX_ADDRESSES: Final = 2**24
# In a wider IPv6 prefix, neither a walk nor a sample would meet a server.
SHORTEST_IPV6_PREFIX: Final = 112

_COUNT: Final = re.compile(r"[1-9]\d{0,2}(?:[,_ ]\d{3})+|\d{1,20}")


def is_walkable(network: Network) -> bool:
    return network.version == 4 or network.prefixlen >= SHORTEST_IPV6_PREFIX


def parse_range(text: str) -> Network:
    try:
        network = ip_network(text, strict=False)
    except ValueError:
        raise UsageError(f"{text!r} is not a range of addresses. Write it like --sweep 192.0.2.0/24.") from None
    if not is_walkable(network):
        raise UsageError(
            f"{network} is too large to walk: it has {network.num_addresses:,} addresses. "
            f"Give an IPv6 prefix of /{SHORTEST_IPV6_PREFIX} or longer, or find its hosts by name."
        )
    return network


def sample_size(sample: str, total: int) -> int:
    """`sample` is a number of addresses, or a share such as `0.01` or `1%`."""
    text = sample.strip()
    if _COUNT.fullmatch(text) and (count := int(re.sub(r"\D", "", text))):
        return min(count, total)
    try:
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share <= 1:
        raise UsageError(f"--sample cannot be {sample!r}. Give a number of addresses, or a share such as 0.01 or 1%.")
    return min(total, max(1, round(share * total)))


class Sweep:
    """Addresses come in a shuffled order, so that no network gets them in a burst. A sample is its beginning."""

    def __init__(self, networks: Sequence[Network], sample: str | None, random_seed: int) -> None:
        self._networks: list[Network] = [
            *collapse_addresses(network for network in networks if isinstance(network, IPv4Network)),
            *collapse_addresses(network for network in networks if isinstance(network, IPv6Network)),
        ]
        self._starts = [0, *itertools.accumulate(network.num_addresses for network in self._networks)]
        self.total, self.random_seed = self._starts[-1], random_seed
        self.size = self.total if sample is None else sample_size(sample, self.total)
        if self.size > MAX_ADDRESSES:
            raise UsageError(
                f"A sweep of {self.size:,} addresses is too large to walk: the limit is {MAX_ADDRESSES:,}. "
                "Give smaller ranges, or draw from them with --sample."
            )

    def __iter__(self) -> Iterator[str]:
        for index in itertools.islice(_shuffled(self.total, self.random_seed), self.size):
            place = bisect.bisect_right(self._starts, index) - 1
            yield str(self._networks[place][index - self._starts[place]])


def _shuffled(total: int, seed: int) -> Iterable[int]:
    """The numbers below `total`, permuted by a Feistel network, which needs no memory of those given."""
    half = (total.bit_length() + 1) // 2
    mask = (1 << half) - 1
    for number in range(1 << 2 * half):
        left, right = number >> half, number & mask
        for step in range(6):
            mixed = hashlib.blake2s(b"%d %d %d" % (seed, step, right), digest_size=8).digest()
            left, right = right, left ^ (int.from_bytes(mixed) & mask)
        if (index := left << half | right) < total:
            yield index
