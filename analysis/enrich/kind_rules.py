"""Give a page its kind by the rules of kinds.toml, whose head says how they are written and how they add up."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any, Final, Literal, NamedTuple

from pydantic import BaseModel

from netcensus.content.page import read_page
from netcensus.content.unseen.placeholder_marks import PATTERNS
from netcensus.content.unseen.shells import is_shell
from netcensus.model.urls import target_of

from .characters import folded, folded_words
from .page import Page

OTHER: Final = "other"
LEAST_POINTS: Final = 3
RULES_FILE: Final = files("netcensus.analysis.enrich") / "kinds.toml"

_HEAD, _FOOT = 6_000, 2_000  # Menus and footers tell a kind better than the middle of a long text.
_LONGEST_CUE: Final = 20_000
_LONGEST_SHELL: Final = 1_000  # Characters of text. A longer page is not parsed again to ask.
# Not parsed as JSON, because much JSON-LD is invalid or cut short.
_JSON_TYPE: Final = re.compile(r'"@type"\s{0,20}:\s{0,20}("[^"]{1,80}"|\[[^\]]{1,300}\])')

Place = Literal["host", "path", "title", "text", "generator", "types", "links", "assets", "traits"]


class KindVerdict(NamedTuple):
    kind: str
    points: int
    rules: list[str]  # Those that fired for the kind, the strongest first.


class Rule(BaseModel, extra="forbid"):
    kind: str
    name: str
    points: int
    place: Place
    words: str = ""
    pattern: re.Pattern[str] | None = None
    least: int = 1
    shorter: int | None = None

    @property
    def phrases(self) -> set[tuple[str, ...]]:
        return {tuple(folded_words(phrase)) for phrase in self.words.split(",")} - {()}


@cache
def rules() -> list[Rule]:
    return [
        Rule(kind=kind, name=name, place=rule.pop("in"), **_with_marks(rule))
        for kind, named in tomllib.loads(RULES_FILE.read_text("utf-8")).items()
        for name, rule in named.items()
    ]


def _with_marks(rule: dict[str, Any]) -> dict[str, Any]:
    if "marks" in rule:
        rule["pattern"] = PATTERNS[rule.pop("marks")]
    return rule


@cache
def _phrases() -> dict[Place, dict[str, list[tuple[str, int]]]]:
    """For each place, the phrases under their longest word, each with the number of its rule."""
    index: dict[Place, dict[str, list[tuple[str, int]]]] = {}
    for number, rule in enumerate(rules()):
        for words in rule.phrases:
            index.setdefault(rule.place, {}).setdefault(max(words, key=len), []).append((_spaced(words), number))
    return index


def judge(page: Page) -> KindVerdict:
    cues = {place: text[:_LONGEST_CUE] for place, text in _cues(page) if text}
    found: Counter[int] = Counter()
    for place, phrases in _phrases().items():
        if place in cues and (keys := phrases.keys() & (words := folded_words(cues[place]))):
            spaced = _spaced(words)
            found.update(number for key in keys for phrase, number in phrases[key] if phrase in spaced)
    cues = {place: folded(text) for place, text in cues.items()}
    fired, length = [], len(page.text)
    for number, rule in enumerate(rules()):
        if rule.shorter and length >= rule.shorter:
            continue
        if rule.pattern and rule.pattern.search(cue := cues.get(rule.place, "")):
            found[number] = len({match[0] for match in rule.pattern.finditer(cue)})
        if found.get(number, 0) >= rule.least:
            fired.append(rule)
    points: Counter[str] = Counter()
    for rule in fired:
        points[rule.kind] += rule.points
    kind, most = max(points.items(), key=lambda item: item[1], default=(OTHER, 0))
    if most < LEAST_POINTS:
        return KindVerdict(OTHER, 0, [])
    strongest = sorted((rule for rule in fired if rule.kind == kind), key=lambda rule: -rule.points)
    return KindVerdict(kind, most, [f"{kind}.{rule.name}" for rule in strongest])


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _cues(page: Page) -> Iterator[tuple[Place, str]]:
    def values(selector: str, attribute: str) -> list[str]:
        return [node.attrs.get(attribute) or "" for node in page.tree.css(selector)]

    text = page.text
    types = [f"og:{name}" for name in values('meta[property="og:type" i], meta[name="og:type" i]', "content")]
    types += values("[itemtype]", "itemtype") + values("[typeof]", "typeof")
    for script in page.tree.css('script[type="application/ld+json" i]'):
        types += _JSON_TYPE.findall(script.text())
    buttons = values("input[type=submit], input[type=button]", "value") + values("input[type=image]", "alt")
    yield "host", page.host
    yield "path", target_of(page.url)
    yield "title", page.title
    yield "text", " ".join([text[:_HEAD] + text[_HEAD:][-_FOOT:], *buttons[:50]])
    yield "generator", " ".join(values("meta[name=generator i]", "content"))
    yield "types", " ".join(dict.fromkeys(types))
    yield "links", " ".join(values("a[href]", "href"))
    yield "assets", " ".join(values("script[src], iframe[src], frame[src]", "src") + values("link[href]", "href"))
    yield "traits", " ".join(_traits(page))


def _traits(page: Page) -> Iterator[str]:
    if page.tree.css_first("input[type=password i]"):
        yield "password"
    may_be_shell = len(page.text) < _LONGEST_SHELL and page.tree.css_first("script")
    if may_be_shell and is_shell(read_page(page.html), page.archived.body):
        yield "shell"
