"""Put the code that a chapter hides under the site's one switch, and not in a fold a cell."""

from docutils import nodes
from sphinx.application import Sphinx


def mark_code(app: Sphinx, doctree: nodes.document) -> None:
    """Give a class to what MyST-NB would fold: a cell's input, or all of a cell that is hidden."""
    for cell in doctree.findall(nodes.container):
        if mode := cell.attributes.pop("hide_mode", None):
            is_all_hidden = mode == "all" or len(cell.children) == 1
            (cell if is_all_hidden else cell[0])["classes"].append("pm-code")
