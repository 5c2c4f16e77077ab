"""Chapters link to one another's notebooks, as Jupyter needs. Make those links work on the site."""

import re

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx import addnodes
from sphinx.application import Sphinx

# The anchors of these pages are in HTML that a cell wrote, where MyST does not look for them.
_REFERENCE_PAGES = re.compile(r"book/(ledger|assumptions|laws|bibliography)")
_NOTEBOOK_LINK = re.compile(r'(?<=href=")([\w-]+)\.ipynb(?=[#"])')
_SECTION = re.compile(r"(?:(?<=\.ipynb#)|(?<=\]\(#))[^\s)\\\"]+")
_HELD_FILE = re.compile(r'href="data:[^"]*" download="(ledger\.\w+)"')


def link_to_sections(app: Sphinx, page: str, source: list[str]) -> None:
    """Respell each link to a section. Jupyter keeps a heading's case and marks, and MyST not."""
    source[0] = _SECTION.sub(lambda anchor: default_slugify(anchor[0]), source[0])


def link_to_rows(app: Sphinx, doctree: nodes.document) -> None:
    """Resolve each link to a row of a reference page, whose anchor MyST would not find."""
    for link in list(doctree.findall(addnodes.pending_xref)):
        page, anchor = link["reftarget"], link.get("reftargetid")
        if anchor and _REFERENCE_PAGES.fullmatch(page):
            address = f"{app.builder.get_relative_uri(app.env.docname, page)}#{anchor}"
            resolved = nodes.reference("", "", *link.children, refuri=address, internal=True)
            link.replace_self(resolved)


def link_to_pages(html: str) -> str:
    """Point each link to a notebook at that notebook's page, and each download at the site's."""
    html = _NOTEBOOK_LINK.sub(r"\1.html", html)
    return _HELD_FILE.sub(r'href="../_static/\1" download', html)
