"""Join the pages of the built site into one HTML document, with a cover and contents."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit

from bs4 import BeautifulSoup, Tag

FIRST_PAGE = "book/index.html"
PLANNER = "book/calculator.html"  # it is nothing without its boxes
_LEFT_OUT = ".pm-code, .headerlink, .toctree-wrapper, .pm-launch, .pm-link, form, template"


def _read(path: Path) -> BeautifulSoup:
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def _target(page: str, anchor: str = "") -> str:
    """An id that is unique in the whole book."""
    return page.removesuffix(".html").replace("/", "-") + (f"--{anchor}" if anchor else "")


def _entries(first: BeautifulSoup) -> Iterator[tuple[str, str]]:
    """The sidebar's titles in order, each with its page, or with none if it names a part."""
    for entry in first.select(".bd-docs-nav .caption-text, .bd-docs-nav a"):
        page = urljoin(FIRST_PAGE, str(entry["href"])) if entry.name == "a" else ""
        if page != PLANNER:
            yield entry.get_text().strip(), urldefrag(page).url


def _chapter(site: Path, page: str, pages: list[str]) -> Tag:
    (article,) = _read(site / page).select("article.bd-article")
    for element in article.select(_LEFT_OUT):
        element.extract()
    for details in article.select("details"):
        details["open"] = ""
    for element in article.select("[id]"):
        element["id"] = _target(page, str(element["id"]))
    for link in article.select("a[href]"):
        address = urlsplit(urljoin(page, str(link["href"])))
        if address.path in pages and not address.scheme:
            link["href"] = "#" + _target(address.path, address.fragment)
        elif not address.scheme:
            link.unwrap()  # a download or the planner, which only the site can offer
    article["id"] = _target(page)
    return article


def one_page(site: Path) -> str:
    first = _read(site / FIRST_PAGE)
    entries = list(_entries(first))
    pages = [page for _, page in entries if page]
    title = escape(entries[0][0])
    contents = "".join(
        f'<a href="#{_target(page)}">{escape(text)}</a>' if page else f"<p>{escape(text)}</p>"
        for text, page in entries
    )
    sheets = [
        urljoin((site / FIRST_PAGE).as_uri(), str(sheet["href"]))
        for sheet in first.select("link[rel=stylesheet]")
    ]
    sheets.append(Path(__file__).with_name("print.css").resolve().as_uri())
    credits = "".join(map(str, first.select(".component-author, .extra_footer")))
    static = (site / "_static").as_uri()
    return f"""<!DOCTYPE html>
<html lang="en" data-theme="light"><meta charset="utf-8"><title>{title}</title>
{"".join(f'<link rel="stylesheet" href="{sheet}">' for sheet in sheets)}
<script>
  MathJax = {{options: {{processHtmlClass: "math|output_area", enableAssistiveMml: false}}}};
</script>
<script defer src="{static}/mathjax/tex-chtml.js"></script>
<script defer src="{static}/charts.js"></script>
<body><main class="bd-content">
<div class="pm-cover"><p class="pm-title">{title}</p>{credits}
<p>Calculators are shown at their starting settings.
The code and the cluster planner are on the site.</p></div>
<nav class="pm-contents"><h1>Contents</h1>{contents}</nav>
{"".join(str(_chapter(site, page, pages)) for page in pages)}
</main></body></html>"""
