"""Which transactions went to a target, in terms that an index can use."""

from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network
from itertools import takewhile
from typing import Final

from netcensus.rules.opt_outs import OptOuts, Target

LAST: Final = "\U0010ffff"  # Sorts after any character of a name.
_MAPPED: Final = "::ffff:"  # How an IPv4 address starts when it is written as IPv6.


class Sought:
    """`covers` judges a value of `column`. One that passes is `name`, ends with `suffix` or lies in one of `spans`."""

    def __init__(self, target: Target) -> None:
        wanted, network = OptOuts([target.key]), target.network
        self.column = "host" if network is None else "address"
        self.name = target.name if network is None else str(network.network_address)
        self.suffix = f".{target.name}" if target.with_names_under else None
        self.spans = [] if network is None else [(prefix, prefix + LAST) for prefix in _prefixes(network)]
        self.covers = lru_cache(4096)(wanted.covers_host if network is None else wanted.covers_address)


def _prefixes(network: IPv4Network | IPv6Network) -> list[str]:
    first = network.network_address
    if first.version == 4:
        octets = str(first).split(".")[: network.prefixlen // 8]
        return [_MAPPED] if len(octets) == 4 else [_MAPPED, "".join(f"{octet}." for octet in octets)]
    # Groups of zeros may be left out of the text.
    groups = [int(group, 16) for group in first.exploded.split(":")[: min(7, network.prefixlen // 16)]]
    return ["".join(f"{group:x}:" for group in takewhile(bool, groups))]
