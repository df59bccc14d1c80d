"""Print a report to PDF, with the numbers of pages in its contents.

Chromium lacks CSS's `target-counter`, so no style can tell on which page a chapter begins. The report is printed, the
PDF is asked where each link leads, and the report is printed again with those numbers.
"""

import io
import os
from pathlib import Path
from typing import Final

from playwright.sync_api import Error, Page, sync_playwright
from pypdf import PdfReader

from netcensus.errors import UsageError

_MOST_PASSES: Final = 4
_NUMBER_CONTENTS: Final = """pages => document.querySelectorAll(".outline a").forEach(link => {
    const page = pages[link.getAttribute("href").slice(1)];
    if (page) link.dataset.page = page;
})"""


def pdf_bytes(index: Path, chromium: str) -> bytes:
    """`chromium` is the browser's path. It is given no network, and needs none."""
    try:
        with (
            sync_playwright() as playwright,
            playwright.chromium.launch(
                executable_path=chromium,
                args=["--host-resolver-rules=MAP * ~NOTFOUND"],
                chromium_sandbox=os.geteuid() != 0,  # Chromium refuses it to root.
            ) as browser,
        ):
            page = browser.new_page(offline=True)
            page.set_default_timeout(0)
            # Not by its address, or links in the PDF would tell the path of the operator's folder.
            page.set_content(index.read_text("utf-8"))
            return _numbered(page)
    except Error as error:
        cause = error.message.partition("\n")[0].rstrip(".")
        raise UsageError(f"Chromium ({chromium}) could not print the PDF: {cause}. The rest is in {index}") from None


def _numbered(page: Page) -> bytes:
    shown: dict[str, int] = {}
    for _ in range(_MOST_PASSES):
        printed = page.pdf(format="A4", print_background=True, tagged=True, outline=True)
        if (found := anchor_pages(printed)) == shown:
            return printed
        page.evaluate(_NUMBER_CONTENTS, shown := found)
    raise Error("its pages move each time that they are numbered")


def anchor_pages(pdf: bytes) -> dict[str, int]:
    """The page, from 1, of each anchor that a link leads to."""
    reader = PdfReader(io.BytesIO(pdf))
    pages = {name: reader.get_destination_page_number(place) for name, place in reader.named_destinations.items()}
    return {name.removeprefix("/"): page + 1 for name, page in pages.items() if page is not None}
