"""What DNS says of a registered domain, in six queries, or seven if it is signed.

A lookup that failed leaves its columns out: they are unknown, and never "missing".

Queries set the flag "checking disabled". A validating resolver would otherwise fail for every name of a domain whose
signatures are broken.
"""

import asyncio
import secrets
import time
from typing import Final, NamedTuple

import dns.exception
import dns.name
from dns.rdatatype import RdataType

from netcensus.fetch.resolver import RecordSet, Resolver
from netcensus.modes.survey.dmarc import judge_dmarc
from netcensus.modes.survey.dnssec import judge_dnssec
from netcensus.modes.survey.operators import are_for_parking, dns_operator, is_server_name, mail_operator
from netcensus.modes.survey.spf import judge_spf
from netcensus.tables import Row

_MOST_SERVERS: Final = 50  # One answer can name thousands.


class DomainRecords(NamedTuple):
    exists: bool | None  # None where DNS gave no answer. A domain with a broken signature exists.
    columns: Row
    is_parked: bool  # By its name servers alone.
    is_whole: bool  # No lookup failed.


class RecordReader:
    def __init__(self, resolver: Resolver) -> None:
        self._ask = resolver.records

    async def read(self, domain: str) -> DomainRecords:
        try:
            name = dns.name.from_text(domain)
        except (dns.exception.DNSException, UnicodeError):
            return DomainRecords(False, {}, is_parked=False, is_whole=True)
        delegation = await self._ask(name, RdataType.NS)
        exists = await self._exists(name, delegation)
        if not exists:
            return DomainRecords(exists, {}, is_parked=False, is_whole=exists is not None)
        others = await asyncio.gather(
            self._dnssec(name), self._mail(name), self._spf(name), self._dmarc(name), self._caa(name)
        )
        parts = [_nameserver_columns(delegation), *others]
        columns = {column: value for part in parts if part for column, value in part.items()}
        return DomainRecords(True, columns, are_for_parking(columns.get("nameservers", ())), None not in parts)

    async def _exists(self, name: dns.name.Name, delegation: RecordSet | None) -> bool | None:
        if delegation is None:
            # Some servers answer for addresses alone. Where this fails too, five more queries would only wait.
            addresses = await self._ask(name, RdataType.A)
            return None if addresses is None else addresses.exists
        if not delegation.exists:
            return False
        if delegation.is_alias or delegation.zone not in (None, name):
            return await self._differs_from_wildcard(name)
        return True

    async def _differs_from_wildcard(self, name: dns.name.Name) -> bool | None:
        """Some registries answer for every name that nobody registered. Such a name has no zone of its own."""
        try:
            sibling = dns.name.from_text(f"nc-{secrets.token_hex(6)}", name.parent())
        except dns.exception.DNSException:
            return True
        invented = await self._ask(sibling, RdataType.A)
        if invented is None:
            return None
        if not invented.records:
            return True
        own = await self._ask(name, RdataType.A)
        return None if own is None else set(own.records).isdisjoint(invented.records)

    async def _dnssec(self, name: dns.name.Name) -> Row | None:
        signers = await self._ask(name, RdataType.DS)
        if signers is None:
            return None
        if not signers.records:
            return {"dnssec": "unsigned"}
        keys = await self._ask(name, RdataType.DNSKEY)
        if keys is None:
            return None
        verdict = judge_dnssec(name, signers.records, keys.records, keys.signatures, now=time.time())
        return {"dnssec": verdict} if verdict else {}

    async def _mail(self, name: dns.name.Name) -> Row | None:
        answer = await self._ask(name, RdataType.MX)
        if answer is None:
            return None
        ranked = sorted((mx.preference, _text(mx.exchange)) for mx in answer.records if mx.exchange != dns.name.root)
        servers = [server for _, server in ranked[:_MOST_SERVERS]]
        preferred = next(filter(is_server_name, servers), None)
        return {
            "mail_servers": sorted(set(servers)),
            "mail_operator": mail_operator(preferred) if preferred else None,
            "takes_mail": preferred is not None,
        }

    async def _spf(self, name: dns.name.Name) -> Row | None:
        answer = await self._ask(name, RdataType.TXT)
        return None if answer is None else {"spf": judge_spf(_texts(answer))}

    async def _dmarc(self, name: dns.name.Name) -> Row | None:
        try:
            policy_name = dns.name.from_text("_dmarc", name)
        except dns.name.NameTooLong:
            return {"dmarc": "missing"}
        answer = await self._ask(policy_name, RdataType.TXT)
        return None if answer is None else {"dmarc": judge_dmarc(_texts(answer))}

    async def _caa(self, name: dns.name.Name) -> Row | None:
        answer = await self._ask(name, RdataType.CAA)
        return None if answer is None else {"has_caa": bool(answer.records)}


def _nameserver_columns(answer: RecordSet | None) -> Row | None:
    if answer is None:
        return None
    if answer.is_alias:  # It hides the domain's own name servers.
        return {}
    servers = sorted({_text(ns.target) for ns in answer.records if ns.target != dns.name.root})[:_MOST_SERVERS]
    return {"nameservers": servers, "dns_operator": dns_operator(servers)}


def _text(name: dns.name.Name) -> str:
    """Printable ASCII: dnspython escapes every other byte."""
    return name.to_text(omit_final_dot=True).lower()


def _texts(answer: RecordSet) -> list[str]:
    """The strings of one TXT record are joined with nothing between them (RFC 7208, 3.3)."""
    return [b"".join(record.strings).decode("latin-1") for record in answer.records]
