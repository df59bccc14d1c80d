"""Whether a page is an application's shell: a frame that shows next to nothing until its scripts fill it."""

import re
from typing import Final

from netcensus.content.page import ParsedPage

_MOST_WORDS: Final = 60  # A menu and a footer around the empty place.
_NOTICE_WORDS: Final = 8  # "Loading, please wait."
_MOST_MOUNTS: Final = 20
_MOUNTS: Final = (
    ":is([id=app i],[id=root i],#app-root,#react-root,#__next,#__nuxt,#___gatsby,#q-app,#svelte,#swagger-ui,"
    "[data-app],[ng-view],[ui-view],app-root,app,router-view,redoc)"
)
_CONTENT: Final = "img,iframe,frame,video,audio,object,embed,input,textarea"
_PROGRAM: Final = re.compile(rb"<script\b[^<>]{0,500}\b(?:src\s*=|type\s*=\s*[\"']?module)", re.IGNORECASE)
_WRITES: Final = re.compile(rb"innerHTML|document\.write|createElement\(.(?!script)|\.mount\(|\.render\(")
_ADDRESS_OF_A_TAG: Final = re.compile(r"analytics|googletagmanager|gtag|matomo|piwik|plausible|beacon|/cdn-cgi/")


def is_shell(page: ParsedPage, body: bytes) -> bool:
    """A short page with a picture and a visit counter is none, and neither is one that only leads to another."""
    tree = page.tree
    if tree is None or not page.columns["has_scripts"]:
        return False
    if (words := page.words) > 3 * _MOST_WORDS:
        return False
    notices = " ".join(node.text(separator=" ") for node in tree.css("body noscript"))
    words -= len(notices.split())
    if words > _MOST_WORDS or not _has_program(page, body):
        return False
    for mount in tree.css(_MOUNTS)[:_MOST_MOUNTS]:
        if len(mount.text(separator=" ").split()) <= _NOTICE_WORDS and not mount.css_first("a[href],input,iframe"):
            return words <= _NOTICE_WORDS or not mount.css_first(_CONTENT)
    if words > _NOTICE_WORDS or any(role == "redirect" for _, role in page.references):
        return False
    if "javascript" in notices.lower():
        return True
    is_waiting = not words or re.search(r"loading|carrega|javascript", page.text, re.IGNORECASE) is not None
    return is_waiting and not (page.columns["has_frames"] or tree.css_first(f":is(a[href],{_CONTENT}):not(noscript *)"))


def _has_program(page: ParsedPage, body: bytes) -> bool:
    if _WRITES.search(body):
        return True
    counters = sum(role == "media" and bool(_ADDRESS_OF_A_TAG.search(address)) for address, role in page.references)
    return len(_PROGRAM.findall(body)) > counters or b"import(" in body
