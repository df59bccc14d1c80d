"""Match the operator's fingerprints. RE2 takes time in proportion to the text, so no pattern can hang on a page.

RE2 has no lookaround and no back references, so such patterns are left out, with one warning. Unlike our own rules,
fingerprints may match text and links, and their categories are wider: one library from a public CDN counts as `cdn`.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import thread_time
from typing import Any, Final, NamedTuple

import re2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from netcensus.content.encoding import decode, detect_charset
from netcensus.content.mime import media_type
from netcensus.content.page import ParsedPage
from netcensus.content.parsing import parse
from netcensus.model.fetching import FetchResult
from netcensus.model.urls import resolve
from netcensus.modes.survey.evidence import LONGEST_VALUE, MOST_ELEMENTS, Place, cookies_in
from netcensus.modes.survey.fingerprint_files import ElementTests, Fingerprint, read_collection, refuse

logger = logging.getLogger(__name__)

SURE: Final = 100  # The confidence that a technology's matches must add up to.
MOST_SECONDS: Final = 1.0  # Of CPU time for one page, looked at between patterns.

_LONGEST_SOURCE: Final = 300_000
_LARGEST_PROGRAM: Final = 5_000  # Instructions of RE2. At worst, each is run for every byte.
_PER_FILTER: Final = 250  # RE2 limits the memory of one.
_ESCAPE: Final = re.compile(r"\\u([0-9a-fA-F]{4})|\\.|\[\^\]")
_GROUP: Final = re.compile(r"\\(\d)")
_CHOICE: Final = re.compile(r"\\(\d)\?([^:]*+):(.*)")
_VERSION: Final = re.compile(r"\w[\w .+-]{0,29}")
_SELECTOR: Final = re.compile(r"(?:\[[^\]]*+\]|\([^)]*+\)|[^,])++")
_BRACKETS: Final = re.compile(r"\[[^\]]*+\]")
_WORD: Final = re.compile(r"[\w.-]{3,}+(?=['\"/?\]])|[\w-]{3,}+", re.ASCII)
_COSTLY: Final = re.compile(r"[~:]|(?:[>+][^>+]*+){8}|[^\s>+]\s++[^\s>+].*?(?<![\s>+])\s++[^\s>+]")
_OPTIONS: Final = re2.Options()
_OPTIONS.case_sensitive, _OPTIONS.log_errors, _OPTIONS.max_mem = False, False, 2 << 20


class Pattern(NamedTuple):
    technology: str
    expression: Any
    confidence: int
    version: str  # A template, such as `\1`.


class ElementRule(NamedTuple):
    selector: str
    attribute: str | None  # None stands for the element's text.
    pattern: Pattern


class Index:
    """Tells which of many expressions may match a text, from one search for the words that each needs."""

    def __init__(self, expressions: list[bytes]) -> None:
        self._filters = {start: re2.Filter() for start in range(0, len(expressions), _PER_FILTER)}
        for start, words in self._filters.items():
            for expression in expressions[start : start + _PER_FILTER]:
                words.Add(expression, _OPTIONS)
            words.Compile()

    def candidates(self, text: bytes) -> list[int]:
        return [start + n for start, words in self._filters.items() for n in words.Match(text, potential=True) or ()]


class Fingerprints:
    def __init__(self, path: Path) -> None:
        self.collection = read_collection(path)
        self.left_out: list[tuple[str, str]] = []  # Technologies, each with a pattern or a selector.
        self._patterns: dict[Place, list[Pattern]] = defaultdict(list)
        self._elements: list[ElementRule] = []
        for name, fingerprint in self.collection.fingerprints.items():
            for place, written in _patterns_of(fingerprint):
                if pattern := self._compiled(name, written):
                    self._patterns[place].append(pattern)
            for selectors, tests in fingerprint.dom.items():
                self._add_elements(name, selectors, tests)
        example = "{1!r} of {0!r}".format(*self.left_out[0]) if self.left_out else ""
        if not self._patterns and not self._elements:
            refuse(f"{path} has no fingerprint that a survey can use{example and f': {example} is not supported'}.")
        if example:
            logger.warning(
                "%d patterns in %s are left out, as invalid or not sure to end soon. The first is %s.",
                *(len(self.left_out), path, example),
            )
        self._indexes = {
            place: Index([pattern.expression.pattern for pattern in patterns])
            for place, patterns in self._patterns.items()
            if not place[1]
        }
        self._element_index = Index([_word_needed(rule.selector) for rule in self._elements])
        self._cookie_starts = [name for kind, name in self._patterns if kind == "cookies" and name.endswith("*")]

    def detect(self, url: str, result: FetchResult, page: ParsedPage | None, known: set[str]) -> dict[str, str | None]:
        """Names and versions, with those already `known` unless a fingerprint excludes them."""
        confidences: dict[str, int] = defaultdict(int, dict.fromkeys(known, SURE))
        versions: dict[str, str] = {}
        counted: set[int] = set()
        deadline = thread_time() + MOST_SECONDS
        for pattern, texts in self._trials(url, result, page):
            for text in texts:
                if thread_time() > deadline:
                    break
                if match := pattern.expression.search(text):
                    confidences[pattern.technology] += 0 if id(pattern) in counted else pattern.confidence
                    counted.add(id(pattern))
                    version = _version(pattern.version, match)
                    versions[pattern.technology] = max(versions.get(pattern.technology, ""), version, key=len)
            if thread_time() > deadline:
                logger.warning("The fingerprints took too long on %s, and not all of them were tried.", url)
                break
        found = self._related(confidences, versions, known)
        return {name: versions.get(name) or None for name in found}

    def _related(self, confidences: dict[str, int], versions: dict[str, str], known: set[str]) -> set[str]:
        """Apply `requires` and `implies` until they add nothing, and then `excludes`."""
        fingerprints = self.collection.fingerprints
        excluded: set[str] = set()
        while True:
            found: set[str] = set()
            sums = defaultdict(int, confidences)
            while new := [
                name
                for name in sums.keys() - found - excluded
                if sums[name] >= SURE and (name in known or self._has_required(name, found))
            ]:
                found.update(new)
                for name in sorted(fingerprints.keys() & new):
                    for implied, confidence, version in map(_tagged, fingerprints[name].implies):
                        sums[implied] += confidence
                        versions[implied] = versions.get(implied) or _version(version, None)
            # One at a time, so that of two which exclude each other the better attested stays.
            excluding = sorted(fingerprints.keys() & found, key=lambda name: (name not in known, -sums[name], name))
            rivals = (_tagged(rival)[0] for name in excluding for rival in fingerprints[name].excludes)
            if (rival := next((rival for rival in rivals if rival in found), None)) is None:
                return found
            excluded.add(rival)

    def _has_required(self, name: str, found: set[str]) -> bool:
        fingerprint = self.collection.fingerprints.get(name)
        if fingerprint is None or not (fingerprint.requires or fingerprint.requires_category):
            return True
        categories = set(map(self.collection.category_name, fingerprint.requires_category))
        return any(
            other in fingerprint.requires or categories & self.collection.categories_of(other) for other in found
        )

    def _trials(self, url: str, result: FetchResult, page: ParsedPage | None) -> Iterator[tuple[Pattern, list[bytes]]]:
        """Each pattern that may match, with the texts to try it on."""
        places: dict[Place, list[str]] = defaultdict(list, {("url", ""): [url]})
        places.update({("headers", name): values for name, values in result.headers.items()})
        for name, value in cookies_in(result)[:MOST_ELEMENTS]:
            for key in (name.lower(), *(key for key in self._cookie_starts if name.lower().startswith(key[:-1]))):
                places["cookies", key].append(value)
        tree = None
        if page is not None:
            body = result.body[:_LONGEST_SOURCE]
            source = decode(body, detect_charset(body, media_type(result.headers.get("content-type"))[1], url))
            tree = parse(source)  # The page's own has lost its scripts.
            places["html", ""], places["text", ""] = [source], [page.text[:_LONGEST_SOURCE]]
            _add_places_of(tree, url, places)
        for place, values in places.items():
            if patterns := self._patterns.get(place):
                for text in map(_utf8, values[:MOST_ELEMENTS]):
                    numbers = self._indexes[place].candidates(text) if not place[1] else range(len(patterns))
                    yield from ((patterns[number], [text]) for number in numbers)
                    if not numbers:
                        yield patterns[0], []  # Lets the caller look at the time.
        if tree is not None:
            for number in self._element_index.candidates(_utf8(source)):
                selector, attribute, pattern = self._elements[number]
                nodes = tree.css(selector)[:MOST_ELEMENTS]
                if not pattern.expression.pattern and attribute is None:
                    values = [""] * len(nodes[:1])
                elif attribute is None:
                    values = [node.text() for node in nodes[:10]]
                else:
                    values = [node.attributes[attribute] or "" for node in nodes if attribute in node.attributes]
                yield pattern, list(map(_utf8, values))

    def _compiled(self, name: str, written: str) -> Pattern | None:
        text, confidence, version = _tagged(written)
        try:
            expression = re2.compile(_utf8(_ESCAPE.sub(_in_re2_syntax, text)), _OPTIONS)
            if expression.programsize <= _LARGEST_PROGRAM:
                return Pattern(name, expression, confidence, version)
        except re2.error:
            pass
        self.left_out.append((name, text))
        return None

    def _add_elements(self, name: str, selectors: str, tests: ElementTests) -> None:
        written: list[tuple[str | None, str]] = [(None, pattern) for pattern in (*tests.exists, *tests.text)]
        written += [(key.lower(), pattern) for key, patterns in tests.attributes.items() for pattern in patterns]
        patterns = [(attribute, pattern) for attribute, text in written if (pattern := self._compiled(name, text))]
        for selector in map(str.strip, _SELECTOR.findall(selectors) if patterns else ()):
            if _is_affordable(selector):
                self._elements += [ElementRule(selector, attribute, pattern) for attribute, pattern in patterns]
            else:
                self.left_out.append((name, selector))


def _patterns_of(fingerprint: Fingerprint) -> Iterator[tuple[Place, str]]:
    for kind in ("headers", "cookies", "meta"):
        for name, patterns in getattr(fingerprint, kind).items():
            yield from (((kind, name.lower()), pattern) for pattern in patterns)
    for kind in ("url", "html", "text", "css", "scripts", "script_src"):
        yield from (((kind, ""), pattern) for pattern in getattr(fingerprint, kind))
    yield from ((("script_src", ""), pattern) for pattern in fingerprint.script)


def _add_places_of(tree: LexborHTMLParser, url: str, places: dict[Place, list[str]]) -> None:
    for node in tree.css("meta,script,style"):
        attributes = node.attributes
        if node.tag == "meta":
            if name := attributes.get("name") or attributes.get("property"):
                places["meta", name.lower()].append(attributes.get("content") or "")
        elif source := attributes.get("src"):
            places["script_src", ""].append(resolve(url, source[:LONGEST_VALUE]) or "")
        else:
            places["css" if node.tag == "style" else "scripts", ""].append(node.text())


def _tagged(written: str) -> tuple[str, int, str]:
    """A pattern or a name, and the confidence and version that follow it after `\\;`."""
    text, *rest = written.split("\\;")
    tags = dict(tag.partition(":")[::2] for tag in rest)
    confidence = tags.get("confidence", "").strip()[:3]
    return text, int(confidence) if confidence.isdecimal() else SURE, tags.get("version", "")


def _version(template: str, match: Any) -> str:
    """Empty unless it looks like a version, since the page chooses it."""
    groups = [(group or b"").decode(errors="replace") for group in ((match[0], *match.groups()) if match else ())]
    groups += [""] * 10
    if choice := _CHOICE.search(template):
        template = template[: choice.start()] + choice[2 if groups[int(choice[1])] else 3]
    version = _GROUP.sub(lambda reference: groups[int(reference[1])], template).strip(" .")
    return version if _VERSION.fullmatch(version) else ""


def _in_re2_syntax(escape: re.Match[str]) -> str:
    return rf"\x{{{escape[1]}}}" if escape[1] else r"[\s\S]" if escape[0] == "[^]" else escape[0]


def _is_affordable(selector: str) -> bool:
    """A pseudo-class, `~` or a second step to any descendant can multiply the time by the size of the page."""
    if len(selector) > LONGEST_VALUE or _COSTLY.search(_BRACKETS.sub("x", " ".join(selector.split()))):
        return False
    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, ValueError):
        return False
    return True


def _word_needed(selector: str) -> bytes:
    """An expression that the source of a page must match for the selector to find anything."""
    words = [word for word in _WORD.findall(selector) if word.lower() not in ("html", "head", "body", "tbody")]
    return _utf8("" if "\\" in selector else re.escape(max(words, key=len, default="")))


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")
