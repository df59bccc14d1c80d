"""The form of a country's data file, which `pt.toml` explains, and the look-ups made from it."""

import importlib
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from netcensus.model.scope import Scope

from .words import Phrases, Words, words_of


def _phrases(listed: Any) -> Phrases:
    if not (isinstance(listed, list) and all(isinstance(phrase, str) for phrase in listed)):
        raise ValueError('write a list of texts, such as ["one", "two"]')
    return Phrases(listed)


Listed = Annotated[Phrases, BeforeValidator(_phrases), Field(default_factory=list, validate_default=True)]
Digits = Annotated[str, Field(pattern=r"^[0-9]+$")]
Area = Annotated[str, Field(pattern=r"^([0-9A-Z]+|[0-9]{1,6}-[0-9]{1,6})$")]
Cell = Annotated[int, Field(ge=1, le=40)]


class Regions(NamedTuple):
    """The codes of the regions that something may belong to."""

    main: tuple[str, ...] = ()
    minor: tuple[str, ...] = ()  # They hold so little of it that only other evidence can point to them.

    @property
    def all(self) -> tuple[str, ...]:
        return self.main + self.minor


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True, coerce_numbers_to_str=True)


class Region(_Section):
    code: str = Field(min_length=1)
    name: str = Field(min_length=1)
    tile: tuple[Cell, Cell] | None = None
    postal_areas: list[Area] = []
    minor_postal_areas: list[Area] = []
    phone_prefixes: list[Digits] = []
    minor_phone_prefixes: list[Digits] = []
    municipalities: list[str] = []
    other_names: list[str] = []

    @field_validator("postal_areas", "minor_postal_areas")
    @classmethod
    def _ranges_ascend(cls, areas: list[str]) -> list[str]:
        for area in areas:
            if not _expanded([area]):
                raise ValueError(f"the range {area} ends before it begins")
        return areas


class Numbers(_Section):
    other_labels: Listed
    units: Listed


class Postal(_Section):
    pattern: re.Pattern[str]
    labels: Listed

    @field_validator("pattern")
    @classmethod
    def _stands_alone(cls, pattern: re.Pattern[str]) -> re.Pattern[str]:
        if "area" not in pattern.groupindex:
            raise ValueError("it needs a group (?P<area>…) around the part that the regions list")
        try:
            return re.compile(rf"(?<![\w/+=#])(?<![0-9][.,])(?<!\w-)(?:{pattern.pattern})(?![\w/]|[-.,][0-9])")
        except re.error:
            raise ValueError("write flags for a part of it, as in (?i:…)") from None


class Telephone(_Section):
    calling_code: Digits
    digits: int = Field(ge=4, le=14)
    unplaced_prefixes: list[Digits] = []
    labels: Listed


class Tax(_Section):
    pattern: re.Pattern[str]
    check: str = Field(pattern=r"^[a-z_]+\.[a-z_0-9]+$")
    labels: Listed

    @field_validator("check")
    @classmethod
    def _is_known(cls, check: str) -> str:
        try:
            importlib.import_module(f"stdnum.{check}")
        except ImportError:
            raise ValueError("name a module of python-stdnum, such as pt.nif") from None
        return check

    def is_valid(self, number: str) -> bool:
        return bool(importlib.import_module(f"stdnum.{self.check}").is_valid(number))


Spelt = Annotated[frozenset[str], AfterValidator(lambda words: frozenset(word.lower() for word in words))]


class Marks(_Section):
    words: Spelt = frozenset()
    patterns: dict[str, re.Pattern[str]] = {}


class Language(_Section):
    common: Spelt = Field(min_length=3)
    ours: Marks = Marks()
    theirs: Marks = Marks()


class Sites(_Section):
    legal_pages: Listed
    contact_pages: Listed
    accessibility_pages: Listed
    footers: list[Annotated[str, Field(pattern=r"^[\w-]+$")]] = []
    foreign_marks: Listed
    foreign_places: Listed
    platforms: list[str] = []
    tenant_platforms: list[str] = []


class Names(_Section):
    doubtful: Listed
    very_doubtful: Listed
    surnames: Listed
    locatives: Listed
    authorities: Listed
    connectors: Listed
    streets: Listed
    persons: Listed
    not_places: Listed
    abroad: re.Pattern[str] | None = None


class Country(_Section):
    code: str = Field(pattern=r"^[A-Z]{2}$")
    name: str
    domains: list[str] = Field(min_length=1)
    contact_paths: list[str] = []
    numbers: Numbers = Field(default_factory=lambda: Numbers.model_validate({}))
    postal: Postal | None = None
    phone: Telephone | None = None
    names: Names = Field(default_factory=lambda: Names.model_validate({}))
    tax: Tax | None = None
    language: Language | None = None
    sites: Sites = Field(default_factory=lambda: Sites.model_validate({}))
    regions: list[Region] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        Scope(self.domains)
        for field in ("code", "name", "tile"):
            for value, count in Counter(getattr(region, field) for region in self.regions).items():
                if value and count > 1:
                    raise ValueError(f"two regions have the {field} {value}")
        return self

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.domains)

    @cached_property
    def postal_areas(self) -> dict[str, Regions]:
        return self._index(lambda region: (_expanded(region.postal_areas), _expanded(region.minor_postal_areas)))

    @cached_property
    def phone_prefixes(self) -> dict[str, Regions]:
        unplaced = dict.fromkeys(self.phone.unplaced_prefixes if self.phone else (), Regions())
        return unplaced | self._index(lambda region: (region.phone_prefixes, region.minor_phone_prefixes))

    @cached_property
    def places(self) -> dict[Words, tuple[str, Regions]]:
        """Each name as it is spelt, and where it is, by its words."""
        index = self._index(lambda region: ([region.name, *region.municipalities, *region.other_names], ()))
        return {words_of(name): (name, regions) for name, regions in index.items() if words_of(name)}

    @cached_property
    def place_names(self) -> Phrases:
        return Phrases([name for name, _ in self.places.values()])

    def _index(self, keys_of: Callable[[Region], tuple[Iterable[str], Iterable[str]]]) -> dict[str, Regions]:
        index: dict[str, Regions] = {}
        for region in self.regions:
            main, minor = map(set, keys_of(region))
            for key in sorted(main | minor):
                known = index.get(key, Regions())
                index[key] = (
                    Regions((*known.main, region.code), known.minor)
                    if key in main
                    else Regions(known.main, (*known.minor, region.code))
                )
        return index


def _expanded(areas: list[str]) -> list[str]:
    expanded = []
    for area in areas:
        first, _, last = area.partition("-")
        expanded += [str(n).zfill(len(first)) for n in range(int(first), int(last) + 1)] if last else [area]
    return expanded
