"""From what a page asked for and showed to its row."""

from typing import Final, NamedTuple

from netcensus.content.unseen.bot_checks import bot_check
from netcensus.country.words import Phrases
from netcensus.model.urls import normalize
from netcensus.modes.render.comparison import View, as_response, needs_scripts, plain_view, view_of
from netcensus.modes.render.load import Load
from netcensus.modes.render.routes import is_same_page, page_url
from netcensus.modes.render.tab import Sight
from netcensus.tables import Row

_FEW_WORDS: Final = 120  # A page with no more is only the frame around its bot check.


class Measured(NamedTuple):
    row: Row  # Columns of `rendered_pages`, but for those that need the census.
    plain: View
    rendered: View
    landed_at: str


def measure(load: Load, sight: Sight, statements: Phrases) -> Measured | Row:
    """Or the row of a page that cannot be measured, because the robot was not shown what a visitor is."""
    (url, dom), *frames = sight.documents
    shown = as_response(dom)
    if evidence := bot_check(url, shown):
        return {"outcome": "blocked", "reason": f"bot_check_{evidence}"}
    plain, rendered = _without_scripts(load, statements), view_of(url, shown, statements)
    for frame_url, frame_dom in frames:
        rendered.add_frame(view_of(frame_url, as_response(frame_dom), statements))
        if (source := normalize(frame_url)) in plain.resources and source in load.frames:
            plain.add_frame(plain_view(source, load.frames[source], statements))
    rendered.resources |= load.asked_for
    rendered.nofollow |= plain.nofollow
    needs = needs_scripts(plain, rendered)
    if load.checked_frame and rendered.words.total() <= _FEW_WORDS:
        return load.checked_frame
    if plain.is_shell and not needs and load.lack:
        return load.lack
    row = {
        "needs_scripts": needs,
        "plain_words": plain.words.total(),
        "words": rendered.words.total(),
        "plain_links": len(plain.links),
        "links": len(rendered.links),
        "plain_resources": len(plain.resources),
        "resources": len(rendered.resources),
        "requests": load.requests,
        "refused_requests": load.refused,
        "bytes": load.bytes,
        "third_parties": sorted(load.third_parties),
        "cookies": sight.cookies,
        "accessibility_faults": None if sight.faults is None else sorted(sight.faults),
        "wcag_criteria": None if sight.criteria is None else sorted(sight.criteria, key=_in_order),
        "has_accessibility_statement": rendered.has_statement,
    }
    return Measured(row, plain, rendered, page_url(url, url) or load.url)


def _without_scripts(load: Load, statements: Phrases) -> View:
    """The last document of the load that the plain crawl can reach: it follows a redirect that is spelt out."""
    (url, result), *later = load.documents
    view = plain_view(url, result, statements)
    for next_url, next_result in later:
        if not (view.redirects or next_url in view.links or is_same_page(url, next_url)):
            view.is_shell = view.is_shell or view.words.total() <= _FEW_WORDS
            break
        url, view = next_url, plain_view(next_url, next_result, statements)
    return view


def _in_order(criterion: str) -> list[int]:
    return [int(part) for part in criterion.split(".")]
