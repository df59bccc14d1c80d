"""The settings of NetCensus: their defaults, their limits, and which of them a census remembers."""

import difflib
import ipaddress
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from netcensus import __version__
from netcensus.errors import UsageError
from netcensus.model.entry import BUCKETS
from netcensus.model.scope import Scope

PRODUCT_TOKEN: Final = "NetCensus"

NOTES: Final = ("CENSUS_NOTE", "CENSUS_NOTE_PT")
# A census with other values of these would be another census.
DEFINING: Final = ("CENSUS_SCOPE", "CENSUS_BODIES", "CENSUS_ARCHIVE")
_FILES: Final = ("CENSUS_COUNTRY_FILE", "CENSUS_ADDRESS_COUNTRIES", "CENSUS_HOST_ADDRESSES", "CENSUS_FINGERPRINTS")
BACK_ENDS: Final = ("MONGO_URL", "REDIS_URL")
# These belong to one machine, or may hold a password, so no census keeps them.
LOCAL: Final = (*BACK_ENDS, "CENSUS_SHARD", "CENSUS_CHROMIUM", "CENSUS_BROWSERS", *_FILES)
# In a cluster each machine has its own. Those that the census began with serve a machine that gives none.
PER_MACHINE: Final = ("CENSUS_CONTACT", "CENSUS_NAMESERVERS", "CENSUS_DNS_RATE", "CONCURRENT_REQUESTS")
# Limits that hold for a cluster only if all its running workers have the same.
AGREED: Final = ("CENSUS_DELAY", "CENSUS_IP_DELAY", "CENSUS_BANDWIDTH", "CENSUS_MAX_PER_HOST", "CENSUS_ALLOW_NETWORKS")


def _comma_separated(value: Any) -> Any:
    parts = value if isinstance(value, list) else str(value).replace(";", ",").replace(",", " ").split()
    return ",".join(str(part).strip() for part in parts)


def _blank_is_none(value: Any) -> Any:
    return None if str(value).strip().lower() in ("", "none") else value


_MAY_BE_BLANK: Final = BeforeValidator(_blank_is_none)
_ANY_CASE: Final = BeforeValidator(lambda value: str(value).strip().lower())
Text = Annotated[str | None, _MAY_BE_BLANK]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
Listed = Annotated[str, BeforeValidator(_comma_separated)]


class Config(BaseModel):
    """Each field is the setting named by its alias. A `description` says what to give in place of a bad value."""

    model_config = ConfigDict(alias_generator=lambda name: f"CENSUS_{name.upper()}", frozen=True, allow_inf_nan=False)

    contact: Annotated[Annotated[str, Field(pattern=r"^[ -~]*[@.][ -~]*$")] | None, _MAY_BE_BLANK] = Field(
        None, description="give a URL or an e-mail address, in ASCII and on one line"
    )
    note: Text = None
    note_pt: Text = None
    scope: Listed = Field("pt", min_length=1, description="give at least one domain, such as pt or example.pt")
    bodies: Annotated[Literal["text", "all"], _ANY_CASE] = "text"
    archive: float = Field(0.05, ge=0, le=1)
    delay: Seconds = 2
    ip_delay: Seconds = 0.25
    retry_delay: Seconds = 60
    bandwidth: Annotated[Annotated[float, Field(ge=1000)] | None, _MAY_BE_BLANK] = None
    max_per_host: int = Field(250_000, ge=1)
    budget: Annotated[Annotated[int, Field(ge=1, le=10**15)] | None, _MAY_BE_BLANK] = None
    order: Annotated[Literal["breadth", "links"], _ANY_CASE] = "breadth"
    nameservers: Listed = ""
    dns_rate: float = Field(300, ge=0)
    allow_networks: Listed = ""
    ports: Listed = ""
    lease: float = Field(120, ge=1, le=86_400)
    shard: tuple[int, int] | None = None  # Written K/N, from 1, and held as (K - 1, N).
    country_file: Text = None
    address_countries: Text = None
    host_addresses: Text = None
    fingerprints: Text = None
    chromium: Text = None
    browsers: int = Field(4, ge=1, le=256)
    page_seconds: float = Field(30, ge=1, le=3600)
    page_memory: int = Field(1500, ge=300)  # Megabytes.
    timeout: float = Field(60, gt=0, le=86_400, alias="DOWNLOAD_TIMEOUT")
    concurrency: int = Field(256, ge=1, le=100_000, alias="CONCURRENT_REQUESTS")
    mongo_url: Text = Field(None, alias="MONGO_URL", repr=False)
    redis_url: Text = Field(None, alias="REDIS_URL", repr=False)

    @field_validator("budget", mode="before")
    @classmethod
    def _without_thousands_separators(cls, value: Any) -> Any:
        """Otherwise 100.000 would be a hundred."""
        is_grouped = isinstance(value, str) and re.fullmatch(r"\d{1,3}([,.\s]\d{3})+", value.strip())
        return re.sub(r"\D", "", value) if is_grouped else value

    @field_validator("shard", mode="before")
    @classmethod
    def _one_of_several(cls, value: Any) -> tuple[int, int] | None:
        if _blank_is_none(value) is None:
            return None
        k, _, n = (part.strip() for part in str(value).partition("/"))
        if not (k.isdecimal() and n.isdecimal() and 1 <= int(k) <= int(n) <= BUCKETS):
            raise ValueError(f"write K/N, such as 2/3, with K from 1 to N and N at most {BUCKETS}")
        return int(k) - 1, int(n)

    @field_validator("scope")
    @classmethod
    def _sorted_domains(cls, scope: str) -> str:
        return ",".join(sorted(Scope(scope.split(",")).domains))

    @field_validator("nameservers", "allow_networks", "ports")
    @classmethod
    def _every_item_parses(cls, listed: str, info: Any) -> str:
        parse = {"nameservers": _nameserver, "allow_networks": _network, "ports": _port_pair}[info.field_name]
        for item in _items(listed):
            parse(item)
        return listed

    @cached_property
    def in_scope(self) -> Scope:
        return Scope(_items(self.scope))

    @property
    def nameserver_addresses(self) -> list[tuple[str, int]]:
        return [_nameserver(item) for item in _items(self.nameservers)]

    @property
    def allowed_networks(self) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
        return [_network(item) for item in _items(self.allow_networks)]

    @property
    def port_map(self) -> dict[int, int]:
        return dict(map(_port_pair, _items(self.ports)))

    @property
    def user_agent(self) -> str:
        return f"{PRODUCT_TOKEN}/{__version__} (+{self.contact})"

    def remembered(self) -> dict[str, Any]:
        """The settings as a census keeps them."""
        return {name: value for name, value in self.model_dump(by_alias=True).items() if name not in LOCAL}


NAMES: Final = tuple(field.alias or name for name, field in Config.model_fields.items())
_REMEDIES: Final = {field.alias: field.description for field in Config.model_fields.values()}


def read_config(settings: Mapping[str, Any]) -> Config:
    """Check `settings`, which may hold Scrapy's own as well."""
    for name in settings:
        # Without its prefix, a setting would pass for one of Scrapy's and do nothing.
        if (name.upper().startswith("CENSUS") and name not in NAMES) or f"CENSUS_{name}" in NAMES:
            closest = difflib.get_close_matches(name.upper(), NAMES, n=1, cutoff=0)[0]
            raise UsageError(f"There is no setting {name}. Did you mean {closest}?")
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[0]
        name, why = str(fault["loc"][0]), fault["msg"].removeprefix("Value error, ")
        if fault["type"] != "value_error":
            why = _REMEDIES.get(name) or why
        value = "that" if name in LOCAL else repr(settings[name])
        raise UsageError(f"{name} cannot be {value}: {why[0].lower()}{why[1:]}.") from None


def _items(listed: str) -> list[str]:
    return listed.split(",") if listed else []


def _network(item: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    return ipaddress.ip_network(item, strict=False)


def _nameserver(item: str) -> tuple[str, int]:
    """ADDRESS or ADDRESS:PORT, with an IPv6 address in brackets where a port follows."""
    has_port = "]:" in item or item.count(":") == 1
    address, port = item.rsplit(":", 1) if has_port else (item, "53")
    return str(ipaddress.ip_address(address.strip("[]"))), _port(port)


def _port_pair(item: str) -> tuple[int, int]:
    if "=" not in item:
        raise ValueError("write pairs such as 80=8080")
    written, used = item.split("=", 1)
    return _port(written), _port(used)


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 65_536):
        raise ValueError(f"{text!r} is not a port number")
    return int(text)
