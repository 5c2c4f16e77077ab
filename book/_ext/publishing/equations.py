"""Link each equation of a law in a chapter to that law's entry."""

import re
from collections.abc import Sequence
from pathlib import Path

import sympy
from docutils import nodes
from sphinx.application import Sphinx

from prometheus_model.core.latex import as_written
from prometheus_model.core.law import Law
from prometheus_model.models import laws

_LAWS_PAGE = "book/laws"
_RELATION = re.compile(r"&?=|\\approx|\\le\b")


def _compact(tex: str) -> str:
    return re.sub(r"\\(begin|end)\{aligned\}|\\[,;]|\s", "", tex)


def _formulas(law: Law) -> set[str]:
    """A law's right side as it was written, and as SymPy prints it at the end of a derivation."""
    printed = sympy.latex(law.expression, ln_notation=True)
    return {_compact(as_written(law.steps[-1][1])), _compact(printed)}


def law_of(equation: str, candidates: Sequence[Law]) -> Law | None:
    """The one law that has both the equation's symbol and its formula, or failing that, either."""
    left, *rights = map(_compact, _RELATION.split(equation.rpartition(r"\\[3pt]")[2]))
    by_symbol = {law for law in candidates if _compact(law.output.tex) == left}
    by_formula = {law for law in candidates if _formulas(law).intersection(rights)}
    found = by_symbol & by_formula or by_symbol or by_formula
    return found.pop() if len(found) == 1 else None


def link_to_laws(app: Sphinx, doctree: nodes.document) -> None:
    """Put a link under each displayed equation that states a law which the page's source names."""
    page = app.env.docname
    equations = list(doctree.findall(nodes.math_block))
    if not equations or page == _LAWS_PAGE or _LAWS_PAGE not in app.env.found_docs:
        return
    # Across the library a letter has many meanings, but in one chapter it seldom has two.
    names = set(re.findall(r"\blaws\.(\w+)", Path(app.env.doc2path(page)).read_text("utf-8")))
    named = [law for name, law in laws.items() if name in names]
    for equation in equations:
        if law := law_of(equation.astext(), named):
            address = f"{app.builder.get_relative_uri(page, _LAWS_PAGE)}#law-{law.name}"
            link = nodes.reference("", f"Law: {law.name}", refuri=address, internal=True)
            line = nodes.paragraph("", "", link, classes=["pm-law-link"])
            equation.parent.insert(equation.parent.index(equation) + 1, line)
