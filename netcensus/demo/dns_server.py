"""Answer DNS for a generated web: A and PTR records, and NXDOMAIN for every other name."""

import asyncio
from typing import Any, Final, cast

import dns.exception
import dns.flags
import dns.message
import dns.rcode
import dns.rdatatype
import dns.reversename
import dns.rrset

from netcensus.demo.model import Web

_TTL: Final = 3600


class NameServer(asyncio.DatagramProtocol):
    def __init__(self, web: Web) -> None:
        self.records = {f"{name}.": (dns.rdatatype.A, addresses) for name, addresses in web.address_records().items()}
        for machine in web.machines.values():
            if machine.reverse_name:
                pointer = dns.reversename.from_address(machine.address).to_text()
                self.records[pointer] = (dns.rdatatype.PTR, (f"{machine.reverse_name}.",))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, addr: tuple[str | Any, int]) -> None:
        try:
            query = dns.message.from_wire(data)
            response = dns.message.make_response(query, recursion_available=True)
        except dns.exception.DNSException:
            return
        response.flags |= dns.flags.AA
        for question in query.question:
            record = self.records.get(question.name.to_text().lower())
            if record is None:
                response.set_rcode(dns.rcode.NXDOMAIN)
            elif record[0] == question.rdtype:
                response.answer.append(dns.rrset.from_text_list(question.name, _TTL, "IN", *record))
        self.transport.sendto(response.to_wire(), addr)
