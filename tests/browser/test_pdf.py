"""The printed report, cut to a few pages of the site so that it is quick."""

import shutil
from io import BytesIO

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from make_pdf import add_to_site, make_pdf
from one_page import one_page

KEPT = ("#", "index.html", "calculator.html", "mtbi.html", "bibliography.html")


@pytest.fixture(scope="module")
def short_site(html, tmp_path_factory):
    site = shutil.copytree(html, tmp_path_factory.mktemp("pdf") / "html")
    first = site / "book" / "index.html"
    soup = BeautifulSoup(first.read_bytes(), "html.parser")
    for link in soup.select(".bd-docs-nav a"):
        if link["href"] not in KEPT:
            link.extract()
    first.write_text(str(soup), encoding="utf-8")
    return site


@pytest.fixture(scope="module")
def pdf(short_site):
    return PdfReader(BytesIO(make_pdf(short_site)))


@pytest.fixture(scope="module")
def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in pdf.pages]


def test_the_contents_link_to_each_chapter_and_give_its_page(pdf, pages):
    title = "MTBI: the time between interruptions"
    number = pdf.get_destination_page_number(pdf.named_destinations["/book-mtbi"]) + 1
    assert "/book-mtbi" in [link.get_object()["/Dest"] for link in pdf.pages[1]["/Annots"]]
    assert f"{title} {number}" in pages[1]
    assert pages[number - 1].startswith(f"{number} {title}")  # the footer is drawn first


def test_answers_are_shown_and_plotting_code_is_not(pages):
    text = " ".join(pages)
    assert "you cannot yet tell" in text
    assert "plots." not in text
    assert "%%prose" not in text
    assert "Run this page" not in text
    assert "Reading a plan" not in text


def test_each_bookmark_is_its_heading(pdf, short_site):
    def titles(outline):
        for item in outline:
            yield from titles(item) if isinstance(item, list) else [item.title]

    headings = BeautifulSoup(one_page(short_site), "html.parser").select("h1, h2, h3")
    assert list(titles(pdf.outline)) == [heading.text for heading in headings]


def test_the_site_links_to_the_pdf_once_there_is_one(short_site, tmp_path):
    def links():
        soup = BeautifulSoup((tmp_path / "docs/index.html").read_bytes(), "html.parser")
        return {a["href"] for a in soup.select(".pm-pdf a:not(template a)")}

    shutil.copytree(short_site / "docs", tmp_path / "docs")
    assert bool(links()) == (short_site / "prometheus-derived.pdf").exists()
    add_to_site(b"printed", tmp_path)
    assert links() == {"../prometheus-derived.pdf"}
    assert (tmp_path / "prometheus-derived.pdf").read_bytes() == b"printed"


def test_charts_and_maths_are_drawn(pdf, pages, html):
    text = " ".join(pages)
    soup = BeautifulSoup((html / "book" / "mtbi.html").read_bytes(), "html.parser")
    titles = [title.get_text() for title in soup.select(".role-axis-title text")]
    assert titles
    assert [title for title in titles if title not in text] == []
    assert "\\" not in text
    fonts = (font for page in pdf.pages for font in page["/Resources"]["/Font"].values())
    described = (font for font in fonts if "/FontDescriptor" in font.get_object())
    assert any(
        "MathJax_Math" in str(font.get_object()["/FontDescriptor"]["/FontName"])
        for font in described
    )


def test_no_link_leads_to_a_local_file(pdf):
    links = (link.get_object() for page in pdf.pages for link in page.get("/Annots", []))
    assert all(link["/A"]["/URI"].startswith("http") for link in links if "/A" in link)
