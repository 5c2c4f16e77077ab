"""Link each equation of a law to that law's entry, and find the symbols that it shows."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import sympy
from docutils import nodes
from sphinx.application import Sphinx

from prometheus_model.core.latex import as_written
from prometheus_model.core.law import Law
from prometheus_model.core.variable import Variable
from prometheus_model.models import laws
from prometheus_model.report.glossary import symbols_of

_LAWS_PAGE = "book/laws"
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_LETTER = re.compile(
    r"(?:\\Delta ?)?"
    rf"(?:\\(?:mathrm|text|hat|bar|begin|end|operatorname){_GROUP}|\\[A-Za-z]+|[A-Za-z])"
    rf"(?:_(?:\\mathrm{_GROUP}|{_GROUP}|\\[A-Za-z]+|.))?(?:\^(?:\*|\{{\*\}}))?"
)
_NOT_SYMBOLS = re.compile(r"\[3pt\]|\be(?=\^)")  # a gap between lines, and the exponential
_RELATION = re.compile(r"&?=|\\approx|\\le\b")


def _compact(tex: str) -> str:
    return re.sub(r"\\(begin|end)\{aligned\}|\\[,;]|\s", "", tex)


@cache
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


def _letters(tex: str) -> list[str]:
    """The symbols in some TeX, each with its subscript, however its braces were written."""
    found = _LETTER.findall(_NOT_SYMBOLS.sub("", tex))
    return [re.sub(r"\\mathrm|[{}\s]", "", letter) for letter in found]


def symbols_in(equation: str, law: Law, others: Sequence[Law]) -> list[Variable]:
    """The symbols that an equation shows: its law's, and any that the other laws agree on."""
    shown = f" {' '.join(_letters(equation))} "

    def is_shown(variable: Variable) -> bool:
        return f" {' '.join(_letters(variable.tex))} " in shown

    own = list(filter(is_shown, symbols_of(law)))
    meanings: dict[str, dict[str, Variable]] = {}
    for variable in (v for other in others for v in symbols_of(other) if is_shown(v)):
        meanings.setdefault(variable.tex, {})[variable.meaning] = variable
    unexplained = (x for tex, x in meanings.items() if tex not in {v.tex for v in own})
    return own + [v for found in unexplained if len(found) == 1 for v in found.values()]


def named_laws(app: Sphinx, page: str) -> list[Law]:
    """The laws that a page's source names. A letter seldom has two meanings among them."""
    names = set(re.findall(r"\blaws\.(\w+)", Path(app.env.doc2path(page)).read_text("utf-8")))
    return [law for name, law in laws.items() if name in names]


def link_to_laws(app: Sphinx, doctree: nodes.document) -> None:
    """Put a link under each displayed equation that states a law which the page's source names."""
    page = app.env.docname
    equations = list(doctree.findall(nodes.math_block))
    if not equations or page == _LAWS_PAGE or _LAWS_PAGE not in app.env.found_docs:
        return
    named = named_laws(app, page)
    for equation in equations:
        if law := law_of(equation.astext(), named):
            address = f"{app.builder.get_relative_uri(page, _LAWS_PAGE)}#law-{law.name}"
            link = nodes.reference("", f"Law: {law.name}", refuri=address, internal=True)
            line = nodes.paragraph("", "", link, classes=["pm-law-link"])
            equation.parent.insert(equation.parent.index(equation) + 1, line)
