"""Weigh a candidate's evidence. Each kind gives points once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final, Literal, NamedTuple

from netcensus.country import Country
from netcensus.country.domain_countries import domain_country
from netcensus.modes.national.candidates import Candidate
from netcensus.modes.national.evidence import ABOUT, CONTACT, FOOTER, FRONT, LEGAL, OTHER, PageEvidence
from netcensus.modes.national.variety import variety_of

Verdict = Literal["accepted", "doubtful", "rejected", "platform", "moved", "unseen"]

ACCEPTED_FROM: Final = 5
DOUBTFUL_FROM: Final = 3
_CONFLICT_FROM: Final = 9  # So many points in favour are worth a person's look, whatever stands against them.
_LISTING_FROM: Final = 5  # Postal codes or telephones on one page.
_ONE_OWNER: Final = {"postal": 1, "phone": 3}
_MANY_EDITIONS: Final = 6
_MANY_LINKS: Final = 3
# These tell what a site is about, and a guide to the country has them all. Together they give no more than this.
_SUBJECT: Final = ("links_out", "mentions", "places")
_MOST_FOR_SUBJECT: Final = 3
_MOST_FOR_GUIDE: Final = 2  # For a site with telephones or addresses in its text.
# Where a site says who runs it, and where it says how to reach it or any of its branches.
_IMPRINT: Final = (FOOTER, LEGAL)
_OWN: Final = (*_IMPRINT, CONTACT, ABOUT)
_FOREIGN: Final = ("foreign_phone", "foreign_mark")


class Sign(NamedTuple):
    kind: str
    points: int
    text: str


def verdict_of(signs: Sequence[Sign]) -> Verdict:
    score = sum(sign.points for sign in signs)
    if score >= ACCEPTED_FROM:
        return "accepted"
    in_favour = sum(sign.points for sign in signs if sign.points > 0)
    return "doubtful" if score >= DOUBTFUL_FROM or in_favour >= _CONFLICT_FROM else "rejected"


def signs_of(
    site: str, candidate: Candidate, pages: Sequence[PageEvidence], hosted: bool, country: Country
) -> list[Sign]:
    found: dict[str, Counter[str]] = {}  # By kind, the most on one page in each place.
    for page in pages:
        for place, counts in page.counts.items():
            for kind, count in counts.items():
                found[kind] = found.get(kind, Counter()) | Counter({place: count})
    signs = [*_contacts(found), *_abroad(found), *_words(pages, found), *_links(candidate, pages)]
    if hosted:
        signs.append(Sign("address", 2, "address in the country's prefixes"))
    if (code := domain_country(site)) and code != country.code:
        signs.append(Sign("foreign_domain", -4, f"domain of {code}"))
    if (editions := max((page.editions for page in pages), default=0)) >= _MANY_EDITIONS:
        signs.append(Sign("editions", -6, f"{editions} editions for other languages or countries"))
    if any(sign.kind == "foreign_places" for sign in signs):  # Other countries' numbers may look the same.
        signs = [sign._replace(points=0) if sign.kind in ("tax", "local_phone") else sign for sign in signs]
    signs.sort(key=lambda sign: -sign.points)
    room = _MOST_FOR_GUIDE if _place(found, ["phone", "postal"], (FRONT, OTHER)) else _MOST_FOR_SUBJECT
    for index, sign in enumerate(signs):
        if sign.kind in _SUBJECT:
            signs[index] = sign._replace(points=min(sign.points, room))
            room -= signs[index].points
    return sorted(signs, key=lambda sign: -sign.points)


def _place(found: dict[str, Counter[str]], kinds: Sequence[str], places: Sequence[str]) -> str | None:
    return next((place for place in places for kind in kinds if place in found.get(kind, ())), None)


def _where(place: str) -> str:
    return "in the footer" if place == FOOTER else f"on the {place} page"


def _contacts(found: dict[str, Counter[str]]) -> Iterator[Sign]:
    # Beside offices abroad, an address on the page of contacts may be a branch's.
    is_branch = bool(_place(found, _FOREIGN, _OWN))
    for kind, name in (("phone", "telephone"), ("postal", "postal code")):
        if place := _place(found, [kind], _OWN):
            yield Sign(kind, 3 - (is_branch and place not in _IMPRINT), f"{name} {_where(place)}")
        elif found.get(kind, {}).keys() == {FRONT} and found[kind][FRONT] <= _ONE_OWNER[kind] and not is_branch:
            yield Sign(kind, 2, f"{name} {_where(FRONT)}")  # A site of one page has its contacts there.
        elif kind in found and max(found[kind].values()) < _LISTING_FROM:
            yield Sign("mentions", 1, f"{name} in the text")
    if place := _place(found, ["tax"], (*_OWN, FRONT)):
        # Other countries' numbers have the same length, and some pass the check.
        is_backed = _place(found, ["phone", "postal"], [place, FOOTER] if is_branch else (*_OWN, place))
        points = 4 if is_backed and (place in _IMPRINT or not is_branch) else 2
        yield Sign("tax", points, f"valid tax number {_where(place)}")
    if not _place(found, ["phone"], _OWN) and (place := _place(found, ["local_phone"], _OWN)):
        yield Sign("local_phone", 1, f"telephone without a calling code {_where(place)}")


def _abroad(found: dict[str, Counter[str]]) -> Iterator[Sign]:
    # Terms name foreign suppliers and a firm has branches, so its own imprint outweighs them.
    is_ours = _place(found, ["phone", "postal"], [FOOTER]) or (
        _place(found, ["tax"], _IMPRINT) and _place(found, ["phone", "postal"], _OWN)
    )
    for kind, name in zip(_FOREIGN, ("telephone", "registry, company or currency"), strict=True):
        if place := _place(found, [kind], _OWN):
            yield Sign(kind, -1 if is_ours else -4 if place == FOOTER else -3, f"foreign {name} {_where(place)}")


def _words(pages: Sequence[PageEvidence], found: dict[str, Counter[str]]) -> Iterator[Sign]:
    ours, theirs = _union(page.ours for page in pages), _union(page.theirs for page in pages)
    variety = variety_of(ours, theirs)
    is_settled = _place(found, ["phone", "postal"], _IMPRINT)  # Immigrants run sites too.
    if variety == "ours":
        yield Sign("language", 3, f"the country's language: {_some(ours)}")
    elif variety == "theirs":
        yield Sign(
            "other_variety", -5 if len(theirs) > 1 and not is_settled else -2, f"another variety of it: {_some(theirs)}"
        )
    elif any(page.in_language for page in pages):
        yield Sign("language", 1, "the language, of no clear variety")
    places, foreign = _union(page.places for page in pages), _union(page.foreign_places for page in pages)
    abroad = _some([name.title() for name in foreign])
    if len(places) > len(foreign):
        yield Sign("places", 1 if foreign else 2, f"places: {_some(places)}")
    if _place(found, ["phone", "postal"], _OWN):
        return
    if place := _place(found, ["foreign_place"], (FOOTER, CONTACT)):
        yield Sign("foreign_places", -3, f"a place abroad {_where(place)}: {abroad}")
    elif len(foreign) > len(places):
        yield Sign("foreign_places", -min(2, len(foreign) - len(places)), f"places abroad: {abroad}")


def _links(candidate: Candidate, pages: Sequence[PageEvidence]) -> Iterator[Sign]:
    if candidate.aliases:
        yield Sign("alias", 3, f"home pages in the scope that redirect to it: {candidate.aliases:,}")
    if candidate.linking >= _MANY_LINKS:
        yield Sign("links_in", 1, f"linked from {candidate.linking:,} domains in the scope")
    inside, foreign = _union(page.scope_links for page in pages), _union(page.foreign_links for page in pages)
    if len(inside) > len(foreign):
        yield Sign("links_out", 1 if foreign else 3, f"domains in the scope that it links to: {len(inside)}")
    elif len(foreign) > len(inside):
        yield Sign("foreign_links", -1 if inside else -2, f"other countries' domains that it links to: {len(foreign)}")


def _union(lists: Iterator[list[str]]) -> list[str]:
    return sorted(set().union(*lists))


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
