"""Keep a unit on the line of its number, and a full stop on the line of its formula."""

import re

from docutils import nodes
from sphinx.application import Sphinx

_BEFORE_A_UNIT = re.compile(
    r"(?:(?<=\d)|^) "  # a text starts with its space if the number before it is marked
    r"(?=([mµnk]?m|[mµ]?s|[mkMGT]?Wh?|[kMGTP][bB]|[TPE]FLOPS|dBm?|Hz|J|K|L)\b)"
)
_FORMULA_AND_MARK = re.compile(r'<span class="math [^>]*>[^<]*</span>[.,;:?)]+')


def bind_units(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Put a non-breaking space between each number and its unit in a page's paragraphs."""
    for node in doctree.findall(nodes.TextElement):
        if type(node) in (nodes.paragraph, nodes.strong, nodes.reference, nodes.inline):
            for index, child in enumerate(node.children):
                if isinstance(child, nodes.Text):
                    node[index] = nodes.Text(_BEFORE_A_UNIT.sub("\u00a0", child))


def bind_marks(html: str) -> str:
    """Wrap each formula together with the punctuation that follows it."""
    return _FORMULA_AND_MARK.sub(r'<span class="pm-unbroken">\g<0></span>', html)
