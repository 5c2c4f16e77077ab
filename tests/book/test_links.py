"""Links between notebooks, which must land in JupyterLab as well as on the site."""

import re
from pathlib import Path

import nbformat

from publishing.links import link_to_sections

BOOK = Path(__file__).parents[2] / "book"
PAGES = {
    path.stem: "\n".join(cell.source for cell in nbformat.read(path, 4).cells)
    for path in BOOK.glob("*.ipynb")
}


def test_a_link_to_a_section_spells_it_as_jupyter_does():
    texts = PAGES | {"glossary": (BOOK / "glossary.md").read_text("utf-8")}
    links = [
        (target or name, anchor)
        for name, text in texts.items()
        for target, anchor in re.findall(r"\]\((?:([\w-]+)\.ipynb)?#([^\s)]+)\)", text)
    ]
    assert len(links) > 250
    for page, anchor in links:
        headings = [text.replace(" ", "-") for text in re.findall("^#+ (.*)", PAGES[page], re.M)]
        is_row = page in ("ledger", "assumptions", "laws") and "_" in anchor
        assert is_row or anchor in headings, (page, anchor)


def test_the_site_respells_them_and_leaves_other_anchors():
    source = ["[a](x.ipynb#Was-Ariel-right?) [b](#A,-b) [c](x.ipynb#law-a_b) [d](https://x#Top)"]
    link_to_sections(None, "page", source)
    assert re.findall(r"#(.*?)\)", source[0]) == ["was-ariel-right", "a-b", "law-a_b", "Top"]
