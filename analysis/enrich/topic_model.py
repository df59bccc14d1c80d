"""A trained classifier, and its file: gzipped JSON of words and numbers, so that loading one runs no code."""

import gzip
import json
import re
import zlib
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import Annotated, Final, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, model_validator

from netcensus.errors import UsageError
from netcensus.files.drafts import replacing
from netcensus.model.urls import host_of
from netcensus.snapshot.columnar import writing_to

from .characters import folded_words
from .page import Page

FORMAT: Final = 1  # It also stands for the way that `terms_of` reads a page.
SUFFIX: Final = ".json.gz"

_LARGEST_FILE: Final = 200_000_000  # Bytes, unpacked.
_TEXT: Final = 20_000  # Characters of a page that are read.
_TITLE_WEIGHT: Final = 3
_NAME: Final = re.compile(r"[^\W_][\w-]{0,59}")
_LONGEST_TERM: Final = 30  # Letters. A longer run is cut into several terms.
_TERM: Final = re.compile(rf"\S{{2,{_LONGEST_TERM}}}")

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Weight = Annotated[float, Field(gt=-1e6, lt=1e6)]
Grouping = Literal["site", "page"]


def terms_of(page: Page) -> list[str]:
    return _terms(page.title[:300]) * _TITLE_WEIGHT + _terms(page.text[:_TEXT])


def _terms(text: str) -> list[str]:
    words = [word for word in folded_words(text, digits=False) if len(word) > 1]
    return _TERM.findall(" ".join(words)) if max(map(len, words), default=0) > _LONGEST_TERM else words


def printable(text: str) -> str:
    """On one line, with nothing that a terminal would obey."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


class Example(NamedTuple):
    url: str
    label: str
    terms: list[str]

    @property
    def site(self) -> str:
        return host_of(self.url).removeprefix("www.")


class LabelScore(BaseModel):
    label: Annotated[str, Field(min_length=1)]
    examples: Count
    precision: Share | None  # None if it was never predicted.
    recall: Share


class Validation(BaseModel):
    examples: Count
    sites: Count
    folds: Count
    grouped_by: Grouping
    accuracy: Share
    baseline: Share


class Model(BaseModel):
    """Multinomial logistic regression on the tf-idf of words. `weights` has a row for each label."""

    format: int = FORMAT
    census: str
    validation: Validation
    labels: Annotated[list[LabelScore], Field(min_length=2)]
    terms: list[str]
    rarities: list[Annotated[Weight, Field(ge=1)]]
    weights: list[list[Weight]]
    intercepts: list[Weight]

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        widths = {len(self.terms), len(self.rarities), *map(len, self.weights)}
        if len(widths) > 1 or not len(self.labels) == len(self.weights) == len(self.intercepts):
            raise ValueError("its lists differ in length")
        return self

    @cached_property
    def _arrays(self) -> tuple[dict[str, int], NDArray[np.float64], NDArray[np.float64]]:
        places = {term: at for at, term in enumerate(self.terms)}
        return places, np.array(self.rarities), np.array(self.weights).T.copy()

    def chances(self, terms: list[str]) -> NDArray[np.float64] | None:
        """The probability of each label, or None for a page with no word that the model knows."""
        places, rarities, weights = self._arrays
        found = np.fromiter(map(places.get, terms, repeat(-1)), np.int32, len(terms))
        known, counts = np.unique(found[found >= 0], return_counts=True)
        if not len(known):
            return None
        values = (1 + np.log(counts)) * rarities[known]
        scores = (values / np.linalg.norm(values)) @ weights.take(known, axis=0) + self.intercepts
        odds: NDArray[np.float64] = np.exp(scores - scores.max())
        return odds / float(odds.sum())


class ModelStore:
    """The models of a workspace, by name."""

    def __init__(self, workspace: Path) -> None:
        self.folder = workspace / "models"

    def names(self) -> list[str]:
        stems = (path.name.removesuffix(SUFFIX) for path in self.folder.glob(f"*{SUFFIX}"))
        return sorted(filter(_NAME.fullmatch, stems))

    def path(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise UsageError(f"{name!r} cannot name a model. Use up to 60 letters, digits and hyphens.")
        return self.folder / f"{name}{SUFFIX}"

    def save(self, name: str, model: Model) -> None:
        with writing_to(self.folder), replacing(self.path(name)) as file:
            file.write(gzip.compress(model.model_dump_json().encode(), compresslevel=6, mtime=0))

    def load(self, name: str) -> Model:
        path = self.path(name)
        try:
            with gzip.open(path) as file:
                content = json.loads(file.read(_LARGEST_FILE))
            if content["format"] > FORMAT:
                raise UsageError(f"The model {path} was written by a newer NetCensus. Upgrade to use it.")
            return Model.model_validate(content)
        except PermissionError:
            raise UsageError(f"Cannot read the model {path}. Check its permissions.") from None
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, RecursionError):
            raise UsageError(
                f"The model {path} is damaged. Train it again, or run `netcensus models --remove {name}`."
            ) from None

    def remove(self, name: str) -> None:
        if name not in (names := self.names()):
            raise UsageError(f"There is no model named {name!r}. The workspace has: {', '.join(names) or 'none'}.")
        self.path(name).unlink()
