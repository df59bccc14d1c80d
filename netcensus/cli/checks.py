"""What a long crawl needs of its machine. Only the configured resolvers and back ends are contacted."""

import asyncio
import secrets
import shutil
from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

from netcensus.config import Config
from netcensus.crawl.sockets import share_sockets
from netcensus.errors import StorageError, UsageError
from netcensus.fetch.resolver import Resolver, query_timeout
from netcensus.fetch.routes import lacks_ipv6_for
from netcensus.modes.render.installation import find_chromium
from netcensus.storage.workspace import Workspace

_ELSEWHERE: Final = "2001:db8::1"  # Kept for documentation, so only a default route leads to it.
_LEAST_DISK: Final = 10**9
_DISK_FOR_A_COUNTRY: Final = 50 * 10**9
_OTHER_RESOLVER: Final = "Name another in CENSUS_NAMESERVERS, or run one here (apt install unbound)."


class Finding(NamedTuple):
    """A `fault` would stop or spoil a census. With a `warning`, one can be taken."""

    subject: str
    state: Literal["ok", "warning", "fault"]
    text: str  # With the remedy, unless all is well.


def check_machine(workspace: Workspace) -> Iterator[Finding]:
    config = workspace.config
    servers: list[tuple[str, int] | None] = [*config.nameserver_addresses]
    for server in servers or [None]:
        yield asyncio.run(_resolver(config, server))
    yield _ipv6()
    yield _open_files(config)
    yield _disk(workspace)
    yield _dictionaries()
    yield _browser(config)
    yield from _back_ends(workspace)


async def _resolver(config: Config, server: tuple[str, int] | None) -> Finding:
    """No cache holds an invented name, so an answer shows that the resolver reaches the registry."""
    which = f"{server[0]}, port {server[1]}," if server else "The system's resolver"
    try:
        resolver = Resolver([server] if server else (), timeout=query_timeout(config))
    except UsageError as error:
        return Finding("Resolver", "fault", str(error))
    domain = min(config.in_scope.domains)
    # Under `invalid` nothing can exist, while a registry may have a wildcard.
    names = (f"nc-{secrets.token_hex(6)}.{domain.rpartition('.')[2]}", f"nc-{secrets.token_hex(6)}.invalid", domain)
    invented, impossible, own = await asyncio.gather(*map(resolver.resolve, names))
    if invented.status == "no_answer":
        return Finding("Resolver", "fault", f"{which} gives no answer. Check the network. {_OTHER_RESOLVER}")
    if impossible.addresses:
        return Finding("Resolver", "fault", f"{which} gives addresses to names that do not exist. {_OTHER_RESOLVER}")
    if own.status == "nxdomain":
        return Finding("Resolver", "warning", f"{which} says that {domain} does not exist. Check CENSUS_SCOPE.")
    return Finding("Resolver", "ok", f"{which} answers.")


def _ipv6() -> Finding:
    if lacks_ipv6_for(_ELSEWHERE):
        lost = "Sites that have only IPv6 will be missed, and the survey cannot tell who serves it."
        return Finding("IPv6", "warning", f"There is no route. {lost} Ask for IPv6 on this machine's network.")
    return Finding("IPv6", "ok", "There is a route.")


def _open_files(config: Config) -> Finding:
    allowed, wanted = share_sockets(config.concurrency).requests, config.concurrency
    if allowed < wanted:
        remedy = "Raise the hard limit (ulimit -Hn): `nofile` in /etc/security/limits.conf, or systemd's LimitNOFILE."
        return Finding("Open files", "warning", f"Enough for only {allowed:,} of {wanted:,} requests at once. {remedy}")
    return Finding("Open files", "ok", f"Enough for {wanted:,} requests at once.")


def _disk(workspace: Workspace) -> Finding:
    free = shutil.disk_usage(workspace.path).free
    said, remedy = f"{free / 10**9:,.1f} GB are free.", "Free some, or give a --workspace on a larger disk."
    if free < _LEAST_DISK:
        return Finding("Disk", "fault", f"Only {said} {remedy}")
    if free < _DISK_FOR_A_COUNTRY:
        return Finding("Disk", "warning", f"{said} A million URLs take a few GB, so a country may need more. {remedy}")
    return Finding("Disk", "ok", f"{said} A million URLs take a few GB.")


def _dictionaries() -> Finding:
    from netcensus.analysis.enrich.dictionaries import absent_packages

    if packages := " ".join(absent_packages()):
        remedy = f"Install them (apt install {packages}), or name their folder in DICPATH."
        return Finding("Dictionaries", "warning", f"`enrich` lacks some to check spelling. {remedy}")
    return Finding("Dictionaries", "ok", "`enrich` can check spelling.")


def _browser(config: Config) -> Finding:
    try:
        return Finding("Browser", "ok", f"`render` will use {find_chromium(config)}.")
    except UsageError as error:
        return Finding("Browser", "warning", f"`render` cannot run. {error}")


def _back_ends(workspace: Workspace) -> Iterator[Finding]:
    try:
        count = len(workspace.main_censuses())
        yield Finding("Records", "ok", f"{workspace.catalog.description}. Censuses so far: {count:,}.")
    except (UsageError, StorageError) as error:
        yield Finding("Records", "fault", str(error))
    if workspace.config.redis_url:
        try:
            _ = workspace.redis
            yield Finding("Queues", "ok", "Redis answers.")
        except UsageError as error:
            yield Finding("Queues", "fault", str(error))
