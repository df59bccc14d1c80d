"""What a Server header says of the software and the operating system. Nothing is guessed beyond it."""

import re
from typing import Final

_MAX_LENGTH: Final = 300
_PRODUCT: Final = re.compile(r"[\s\"']*([^\W_][\w.+!-]*)")
_SPELLINGS: Final = {
    name.lower(): name
    for name in ("Apache", "nginx", "LiteSpeed", "openresty", "cloudflare", "lighttpd", "Caddy", "Varnish", "Zope")
}
# Makers that put their name before each product's, as in `Microsoft-IIS` and `Netscape-Enterprise`.
_MAKERS: Final = {name.lower(): name for name in ("Microsoft", "Netscape", "Lotus", "Oracle")}
_SYSTEMS: Final = {
    system: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE)
    for system, words in {
        "Windows": r"win32|win64|windows|microsoft-(?:iis|httpapi|pws)",
        "Linux": r"linux|ubuntu|debian|raspbian|centos|red[ -]?hat|rhel|fedora|(?:open)?suse|almalinux|rocky"
        r"|cloudlinux|gentoo|mandrake|mandriva|alpine",
        "BSD": r"(?:free|open|net)bsd",
        "macOS": r"darwin|mac ?os(?: ?x)?",
        "Solaris": r"solaris|sunos",
        "Unix": r"unix|aix|hp-ux",  # Last: Apache says `(Unix)` on all of the above but Windows.
    }.items()
}


def describe(server: str | None) -> tuple[str | None, str | None]:
    """The first product and the family of operating system: `Apache/2.4 (Debian)` gives Apache and Linux."""
    header = (server or "")[:_MAX_LENGTH]
    system = next((system for system, words in _SYSTEMS.items() if words.search(header)), None)
    found = _PRODUCT.match(header)
    if found is None:
        return None, system
    product = found[1].lower()
    return _SPELLINGS.get(product) or _MAKERS.get(product.partition("-")[0]) or found[1], system
