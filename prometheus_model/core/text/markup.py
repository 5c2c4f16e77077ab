"""Tables as HTML, for the book, a notebook and a report."""

from collections.abc import Iterable, Sequence
from html import escape

# CSS classes. A notebook would otherwise set the text between two prices as mathematics.
NOT_MATHS = "tex2jax_ignore mathjax_ignore"
ALIGN_LEFT = ' style="text-align: left"'  # a notebook aligns cells to the right


def as_target(anchor: str) -> str:
    """The attributes by which a link finds an element. JupyterLab looks only for the second."""
    return f'id="{anchor}" data-jupyter-id="{anchor}"'


def row(cells: Iterable[str], tag: str = "td", attributes: str = "") -> str:
    """A table's row, from cells that are HTML already."""
    return "<tr>" + "".join(f"<{tag}{attributes}>{cell}</{tag}>" for cell in cells) + "</tr>"


def html_table(
    header: Sequence[str], body: Iterable[str], style: str = "pm-stated", attributes: str = ""
) -> str:
    """A table that scrolls sideways, from headings as text, rows as HTML and CSS classes."""
    head = row(map(escape, header), "th", attributes)
    html = "\n".join([f'<table class="pm-table {style}"><thead>{head}</thead>', *body, "</table>"])
    return f'<div class="pm-scroll" tabindex="0">{html}</div>'


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table from rows of text. A row of one cell is a heading."""
    as_heading = "th", f' colspan="{len(header)}"{ALIGN_LEFT}'
    body = (row(map(escape, x), *(as_heading if len(x) == 1 else ("td", ALIGN_LEFT))) for x in rows)
    return html_table(header, body, attributes=ALIGN_LEFT)
