"""Whether a page links to an accessibility statement. The country's file has its names."""

from typing import Final
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from netcensus.country import country_for
from netcensus.country.words import Phrases, words_of
from netcensus.files.named_files import named_file
from netcensus.model.scope import registered_domain
from netcensus.model.urls import host_of, is_web, target_of
from netcensus.modes.render.routes import page_url
from netcensus.storage.workspace import Census

_WITHOUT_COUNTRY: Final = ["accessibility", "accessibility statement"]
_LONGEST_NAME: Final = 200


def statement_names(census: Census) -> Phrases:
    config = census.config()
    country = country_for(config.in_scope, named_file(census.workspace.path, config.country_file))
    names = country.sites.accessibility_pages if country else None
    return names if names and names.all else Phrases(_WITHOUT_COUNTRY)


def links_to_statement(tree: LexborHTMLParser, base: str, names: Phrases) -> bool:
    """A name must be all that a link says, or the last step of a path on the site: a headline about ramps is none."""
    domain = registered_domain(host_of(base))
    for anchor in tree.css("a[href]"):
        href = anchor.attributes.get("href") or ""
        url = page_url(base, href)
        if not url or not is_web(url) or (href.startswith("#") and "#" not in url):  # Such as a button for large type.
            continue
        labels = [anchor.text(separator=" "), anchor.attributes.get("aria-label"), anchor.attributes.get("title")]
        labels += [image.attributes.get("alt") for image in anchor.css("img")]
        if registered_domain(host_of(url)) == domain:
            step = target_of(url).partition("?")[0].rstrip("/").rpartition("/")[2]
            labels.append(unquote(step).partition(".")[0].replace("_", " "))
        if any(words_of(label.strip()[:_LONGEST_NAME]) in names for label in labels if label):
            return True
    return False
