"""What an operator could learn of a generated web before a crawl: a zone, a list of names and reverse names.

No source is complete. Together they know every seeded site that is alive, and links lead to the rest.
"""

from collections import Counter
from dataclasses import dataclass

from netcensus.demo.model import Web


@dataclass(frozen=True)
class Sources:
    zone: list[str]  # Registered domains.
    names: list[str]  # Host names.
    swept: set[str]  # The reverse names of web servers.

    def zone_file(self) -> str:
        head = [
            "; The invented domains of a generated web.",
            "$ORIGIN pt.",
            "$TTL 3600",
            "@ IN SOA ns.registo.example. dns.registo.example. (1 3600 600 86400 60)",
            "@ IN NS ns.registo.example.",
        ]
        delegations = [f"{domain.removesuffix('.pt')} IN NS ns.alojamento.example." for domain in self.zone]
        return "\n".join([*head, *delegations, ""])

    def names_file(self) -> str:
        return "\n".join(["# Invented names of a generated web.", *self.names, "www.estrangeiro.example", ""])


def providers_file(web: Web) -> str:
    """Invented providers, with AS numbers reserved for documentation. Two have a quarter of the first one's range."""
    quarters = list(web.network.subnets(2))
    routes = {web.network: "64496,Rede Exemplo", quarters[1]: "64497,Nuvem Exemplo", quarters[2]: "64498,Cabo Exemplo"}
    return "prefix,asn,name\n" + "".join(f"{prefix},{provider}\n" for prefix, provider in routes.items())


def other_crawl_file(web: Web) -> str:
    """The hosts of an invented other crawl: two in three of this web's, and two that have since gone."""
    hosts = [host for place, host in enumerate(web.sites) if place % 3]
    return "\n".join(["# Invented names of another crawl.", *hosts, "www.extinto-exemplo.pt", "antigo-exemplo.pt", ""])


def sources(web: Web) -> Sources:
    swept = {machine.reverse_name for machine in web.machines.values() if machine.server and machine.reverse_name}
    hosts_in = Counter(site.domain for site in web.sites.values())
    seeded = [site for site in web.sites.values() if site.seeded]
    # A reverse name tells of one host, so a domain with an alias needs another source.
    left_to_sweep = {*[site.host for site in seeded if site.host in swept and hosts_in[site.domain] == 1][::2]}
    listed = list({site.domain: site for site in seeded if site.host not in left_to_sweep}.values())
    return Sources(
        zone=sorted(site.domain for place, site in enumerate(listed) if place % 6 != 4),
        names=[site.host for site in listed[::2]],
        swept=swept,
    )
