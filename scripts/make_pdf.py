"""Print the built site as one paginated report, put a copy in the site, and link each page to it.

Usage: python scripts/make_pdf.py _build/html REPORT.pdf
"""

import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Page
from pypdf import PdfReader, PdfWriter
from pypdf.generic import NameObject, TextStringObject

import chromium
from one_page import one_page

# A chart that is far from the screen is drawn only if it gets the focus.
CHARTS_ARE_LIVE = """[...document.querySelectorAll(".pm-chart")].every(
    chart => chart.dispatchEvent(new Event("focusin")) && chart.view)"""
_NUMBER_CONTENTS = """numbers => document.querySelectorAll(".pm-contents a").forEach(
    link => link.dataset.page = numbers[decodeURIComponent(link.hash.slice(1))])"""
_HEADINGS = """[...document.querySelectorAll("h1, h2, h3, h4, h5, h6")].map(h => h.innerText)"""
_WAITING_LINK = re.compile('<template class="pm-pdf">(.*?)</template>')


def _print(page: Page, final: bool = False) -> bytes:
    return page.pdf(prefer_css_page_size=True, print_background=True, outline=final, tagged=final)


def _page_numbers(pdf: bytes) -> dict[str, int]:
    """Where each target of a link fell. Chromium cannot work this out in CSS."""
    reader = PdfReader(BytesIO(pdf))
    return {
        name.lstrip("/"): (reader.get_destination_page_number(target) or 0) + 1
        for name, target in reader.named_destinations.items()
    }


def _bookmarks(parent: Any) -> Iterator[Any]:
    """Every bookmark under one, in the order of the text."""
    bookmark = parent.get("/First")
    while bookmark:
        yield (bookmark := bookmark.get_object())
        yield from _bookmarks(bookmark)
        bookmark = bookmark.get("/Next")


def _with_titles(pdf: bytes, headings: list[str]) -> bytes:
    """Name each bookmark after its heading. Chromium repeats a heading that starts a page."""
    writer, written = PdfWriter(clone_from=BytesIO(pdf)), BytesIO()
    for bookmark, heading in zip(_bookmarks(writer.get_outline_root()), headings, strict=True):
        bookmark[NameObject("/Title")] = TextStringObject(heading)
    writer.write(written)
    return written.getvalue()


def make_pdf(site: Path) -> bytes:
    with TemporaryDirectory() as folder, chromium.launch() as browser:
        source = Path(folder) / "book.html"
        source.write_text(one_page(site.resolve()), encoding="utf-8")
        page = browser.new_page(offline=True)
        page.set_default_timeout(300_000)
        page.emulate_media(media="print")
        page.goto(source.as_uri())
        page.evaluate("MathJax.startup.promise")
        page.wait_for_function(CHARTS_ARE_LIVE)
        page.evaluate(Path(__file__).with_name("print.js").read_text("utf-8"))
        page.evaluate(_NUMBER_CONTENTS, _page_numbers(_print(page)))
        return _with_titles(_print(page, final=True), page.evaluate(_HEADINGS))


def add_to_site(pdf: bytes, site: Path) -> None:
    """Put the PDF at the site's root, and show the link to it that each page holds ready."""
    (site / "prometheus-derived.pdf").write_bytes(pdf)
    for page in site.rglob("*.html"):
        page.write_text(_WAITING_LINK.sub(r"\1", page.read_text("utf-8")), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    html, report = map(Path, sys.argv[1:])
    if not (html / "index.html").exists():
        sys.exit(f"{html} holds no built site: run make book")
    if not chromium.find():
        sys.exit(chromium.MISSING)
    report.write_bytes(printed := make_pdf(html))
    add_to_site(printed, html)
    print(f"wrote {report}")
