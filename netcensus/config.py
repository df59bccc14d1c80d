"""The settings of NetCensus: their defaults, their limits, and which of them a census remembers."""

import difflib
import ipaddress
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Final, Literal, NamedTuple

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


def _setting(default: Any, meaning: str, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


class Config(BaseModel):
    """Each field is the setting named by its alias. The reference and `netcensus init` quote the meanings."""

    model_config = ConfigDict(alias_generator=lambda name: f"CENSUS_{name.upper()}", frozen=True, allow_inf_nan=False)

    contact: Annotated[Annotated[str, Field(pattern=r"^[ -~]*[@.][ -~]*$")] | None, _MAY_BE_BLANK] = _setting(
        None,
        "The URL or e-mail address that tells webmasters who is visiting. It goes in the User-Agent, after "
        f"`{PRODUCT_TOKEN}`. No site is visited without it.",
    )
    scope: Listed = _setting("pt", "The domains to count, with commas between, and all names under them.", min_length=1)
    bodies: Annotated[Literal["text", "all"], _ANY_CASE] = _setting(
        "text", "`text` downloads HTML, CSS and sitemaps, and measures the rest with HEAD. `all` downloads everything."
    )
    archive: float = _setting(
        0.05, "The share of pages kept whole, besides home pages, for `enrich` to read. 0 keeps none.", ge=0, le=1
    )
    delay: Seconds = _setting(2, "Least seconds from the end of one response to the next request, on one host.")
    ip_delay: Seconds = _setting(0.25, "Least seconds between the starts of two requests to one IP address.")
    retry_delay: Seconds = _setting(
        60, "Seconds before the first of three retries. Each later one waits three times as long."
    )
    bandwidth: Annotated[Annotated[float, Field(ge=1000)] | None, _MAY_BE_BLANK] = _setting(
        None, "Most bytes a second over all workers, averaged over a few seconds."
    )
    max_per_host: int = _setting(
        250_000, "Most URLs requested from one host. The rest are `limit`, and raising it reopens them.", ge=1
    )
    budget: Annotated[Annotated[int, Field(ge=1, le=10**15)] | None, _MAY_BE_BLANK] = _setting(
        None, "Most URLs that the census tries. The rest are `limit`, and raising it carries on."
    )
    order: Annotated[Literal["breadth", "links"], _ANY_CASE] = _setting(
        "breadth", "How a budget is spent: `breadth` first, or `links` for the most linked URLs first."
    )
    timeout: float = _setting(
        60, "Most seconds for one request and its response.", gt=0, le=86_400, alias="DOWNLOAD_TIMEOUT"
    )
    concurrency: int = _setting(
        256, "Most requests under way in one worker.", ge=1, le=100_000, alias="CONCURRENT_REQUESTS"
    )
    nameservers: Listed = _setting(
        "", "The resolvers to ask in place of the system's: `ADDRESS[:PORT]`, with commas between."
    )
    dns_rate: float = _setting(
        300, "Most DNS queries a second of `seeds`, and of all workers of `survey` together. 0 means no limit.", ge=0
    )
    allow_networks: Listed = _setting(
        "", "Networks that may be crawled although they are not public, such as `10.0.0.0/8`, with commas between."
    )
    ports: Listed = _setting(
        "", "For a test web without root: `80=8080,443=8443` connects to those ports, and URLs stay as they are."
    )
    note: Text = _setting(None, "A sentence that the report shows at its top.")
    note_pt: Text = _setting(None, "That sentence in Portuguese.")
    mongo_url: Text = _setting(
        None,
        "Keeps the records in MongoDB in place of SQLite: `mongodb://HOST/DATABASE`.",
        alias="MONGO_URL",
        repr=False,
    )
    redis_url: Text = _setting(
        None,
        "Keeps the queues in Redis, so that several machines can crawl: `redis://HOST/0`. It needs `MONGO_URL`.",
        alias="REDIS_URL",
        repr=False,
    )
    lease: float = _setting(
        120,
        "Seconds after which a silent worker's hosts go to another. Those of a dead process in the same workspace "
        "go at once.",
        ge=1,
        le=86_400,
    )
    # Held as (K - 1, N).
    shard: tuple[int, int] | None = _setting(None, "`K/N`, such as `2/3`: crawl only share K of N of the hosts.")
    country_file: Text = _setting(
        None, "The country's data file, with its places, numbers and languages. A scope under `pt` has Portugal's."
    )
    address_countries: Text = _setting(
        None, "A delegation file, or a table of `prefix` and `country`, by which `enrich` places generic domains."
    )
    host_addresses: Text = _setting(
        None, "A table of `host` and `address`, for linked hosts that the census did not resolve."
    )
    fingerprints: Text = _setting(None, "A file or folder of webappanalyzer's fingerprints, for `survey`.")
    chromium: Text = _setting(None, "The path of the browser, in place of the Chromium on `PATH`.")
    browsers: int = _setting(
        4, "Most pages that one worker of `render` loads at once, each in a browser of its own.", ge=1, le=256
    )
    page_seconds: float = _setting(30, "Most seconds for one page in a browser.", ge=1, le=3600)
    page_memory: int = _setting(1500, "Most megabytes for one page in a browser.", ge=300)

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


# Where pydantic's own words would not say what to give.
_REMEDIES: Final = {
    "CENSUS_CONTACT": "give a URL or an e-mail address, in ASCII and on one line",
    "CENSUS_SCOPE": "give at least one domain, such as pt or example.pt",
}


class Setting(NamedTuple):
    name: str
    default: str | float | None
    meaning: str


SETTINGS: Final = tuple(
    Setting(field.alias or name, None if field.default == "" else field.default, field.description or "")
    for name, field in Config.model_fields.items()
)
NAMES: Final = tuple(setting.name for setting in SETTINGS)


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
