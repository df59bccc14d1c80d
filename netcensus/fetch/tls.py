"""Shake hands with any server, however old or badly certified."""

import functools
import ssl
import sys
import warnings
from datetime import UTC, datetime
from typing import Final

_OLD_PROTOCOLS: Final = frozenset({"SSLv3", "TLSv1", "TLSv1.1"})
_OP_LEGACY_SERVER_CONNECT: Final = 0x4  # `ssl` names it from Python 3.12.


@functools.cache
def tolerant_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.options |= _OP_LEGACY_SERVER_CONNECT
    context.set_ciphers("ALL:!aNULL:!eNULL:!PSK:!SRP:@SECLEVEL=0")
    context.set_alpn_protocols(["http/1.1"])
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        context.minimum_version = ssl.TLSVersion.TLSv1
    return context


def handshake_fault(session: ssl.SSLObject, host: str) -> str | None:
    """What a browser would hold against this handshake, joined by `;`."""
    from netcensus.fetch.certificates import chain_faults  # Slow to import, and plain HTTP never needs it.

    faults = chain_faults(_peer_chain(session), host, datetime.now(UTC))
    if session.version() in _OLD_PROTOCOLS:
        faults.append("old_protocol")
    return ";".join(faults) or None


def _peer_chain(session: ssl.SSLObject) -> tuple[bytes, ...]:
    if sys.version_info >= (3, 13):
        return tuple(session.get_unverified_chain())
    chain = session._sslobj.get_unverified_chain() or ()  # type: ignore[attr-defined]
    return tuple(ssl.PEM_cert_to_DER_cert(certificate.public_bytes()) for certificate in chain)
