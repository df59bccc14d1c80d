"""A name server on a free loopback port."""

import ipaddress
import socket
import threading
from typing import NamedTuple

import dns.exception
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset


class Query(NamedTuple):
    name: str
    type: str


def record_type(value):
    try:
        return "A" if ipaddress.ip_address(value).version == 4 else "AAAA"
    except ValueError:
        return "CNAME"


class NameServer:
    """Use it in a `with` block. Everything may be changed while it runs.

    `names` maps a name, or a wildcard such as `*.example.pt`, to its addresses, or to one name that it is an alias of.
    An empty list is a name without an address. PTR queries are answered from the same table.

    `fault` spoils every answer: "servfail", "refused", "nxdomain", "silence" or "garbage".
    `faults` does so for one name, or for one (name, type).
    """

    def __init__(self, names=None):
        self.names: dict[str, list[str]] = dict(names or {})
        self.queries: list[Query] = []
        self.fault = None
        self.faults = {}
        self.ttl = 300
        self.follows_aliases = True

    def __enter__(self):
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.endpoint = self._socket.getsockname()
        self.port = self.endpoint[1]
        self.address = f"127.0.0.1:{self.port}"
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping = True
        self._socket.sendto(b"wake up", self.endpoint)
        self._thread.join()
        self._socket.close()

    def _serve(self):
        while not self._stopping:
            packet, client = self._socket.recvfrom(4096)
            try:
                query = dns.message.from_wire(packet)
            except dns.exception.DNSException:
                continue
            if answer := self._answer(query):
                self._socket.sendto(answer, client)

    def _answer(self, query):
        question = query.question[0]
        name, kind = question.name.to_text(omit_final_dot=True).lower(), dns.rdatatype.to_text(question.rdtype)
        self.queries.append(Query(name, kind))
        fault = self.faults.get((name, kind)) or self.faults.get(name) or self.fault
        if fault == "silence":
            return None
        if fault == "garbage":
            return query.id.to_bytes(2) + b"\xff" * 20
        response = dns.message.make_response(query, recursion_available=True)
        if fault:
            response.set_rcode(dns.rcode.from_text(fault))
        elif kind == "PTR":
            self._add_pointers(response, name)
        else:
            self._add_addresses(response, name, kind)
        return response.to_wire(max_size=65535)

    def _add_addresses(self, response, name, kind):
        seen = set()
        while name not in seen:
            seen.add(name)
            values = self._look_up(name)
            if values is None:
                response.set_rcode(dns.rcode.NXDOMAIN)
            elif values and record_type(values[0]) == "CNAME":
                self._add(response, name, "CNAME", [f"{values[0]}."])
                if self.follows_aliases:
                    name = values[0]
            elif addresses := [value for value in values if record_type(value) == kind]:
                self._add(response, name, kind, addresses)

    def _add_pointers(self, response, name):
        hosts = [
            f"{host}."
            for host, values in list(self.names.items())
            for value in values
            if "*" not in host and record_type(value) != "CNAME" and ipaddress.ip_address(value).reverse_pointer == name
        ]
        if hosts:
            self._add(response, name, "PTR", hosts)
        else:
            response.set_rcode(dns.rcode.NXDOMAIN)

    def _add(self, response, name, kind, values):
        response.answer.append(dns.rrset.from_text_list(f"{name}.", self.ttl, "IN", kind, values))

    def _look_up(self, name):
        return next((self.names[pattern] for pattern in patterns(name) if pattern in self.names), None)


def patterns(name):
    """The name, then each wildcard that covers it, the closest first."""
    labels = name.split(".")
    return [name, *(".".join(["*", *labels[start:]]) for start in range(1, len(labels) + 1))]
