"""Keep the robot out of private networks: an address must be globally routable unicast, or be allowed by name.

`193.136.0.1` passes. `10.0.0.1`, `fe80::1` and `224.0.0.1` do not, nor does `::ffff:10.0.0.1`, which wraps the first.
"""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Final

_GLOBAL_UNICAST: Final = IPv6Network("2000::/3")

# Special-purpose ranges that `is_global` lets through in some versions of Python.
_SPECIAL: Final = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20")))

# Mapped, translated, compatible and NAT64 addresses, which end in the IPv4 address that they stand for.
_WRAPPERS: Final = tuple(map(IPv6Network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")))
_ISATAP_MARKS: Final = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


class AddressGuard:
    def __init__(self, allowed: Sequence[IPv4Network | IPv6Network]) -> None:
        self._allowed = tuple(allowed)

    def permits(self, address: str) -> bool:
        try:
            return self._permits(ip_address(address))
        except ValueError:
            return False

    def _permits(self, address: IPv4Address | IPv6Address) -> bool:
        if any(address in network for network in self._allowed):
            return True
        if isinstance(address, IPv6Address):
            tail = IPv4Address(address.packed[-4:])
            if any(address in network for network in _WRAPPERS):
                return self._permits(tail)
            if address.sixtofour:
                return self._permits(address.sixtofour)
            if address.teredo:
                return all(map(self._permits, address.teredo))
            if address.packed[8:12] in _ISATAP_MARKS and not self._permits(tail):
                return False
            if address.scope_id or address not in _GLOBAL_UNICAST:
                return False
        return address.is_global and not address.is_multicast and not any(address in network for network in _SPECIAL)
