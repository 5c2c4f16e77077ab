"""Nodes as JSON, and their laws as JavaScript."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_model.charts.fields import page_field
from prometheus_model.core import emit
from prometheus_model.core.figure import Figure
from prometheus_model.core.functions import FUNCTIONS
from prometheus_model.core.graph import Computed, Given, Node
from prometheus_model.core.latex import letters_of
from prometheus_model.core.law import Law
from prometheus_model.core.variable import Constant, Variable
from prometheus_model.data.citing import label, sources
from prometheus_model.models import laws
from prometheus_model.planner.explanations import shown_unit

# The notation that a formula may use with no symbol for it.
_NOTATION = {
    "W_0": "W₀ is Lambert’s function, which undoes x eˣ.",
    "Bin": "Bin(n, p) is the number of events in n trials of chance p.",
    "lceil": "⌈x⌉ rounds up.",
    "lfloor": "⌊x⌋ rounds down.",
}


def figure_origin(figure: Figure) -> dict[str, str]:
    """A figure's mark, what it is, and the place in the book that says more."""
    links = {
        "published": f"ledger.html#{figure.id}",
        "outside": f"bibliography.html#{figure.source}",
        "assumed": f"assumptions.html#{figure.id}",
    }
    source = f" ({label(figure.source)})" if figure.source in sources() else ""
    return {"kind": figure.kind, "note": figure.statement + source, "link": links[figure.kind]}


def given_node(name: str, given: Given) -> dict[str, Any]:
    """An input as JSON. One that nobody gave has no value."""
    node = {"unit": shown_unit(name, given.variable)}
    if math.isnan(given.value):
        return node
    origin = {"kind": given.kind, "note": given.note}
    origin = figure_origin(given.figure) if given.figure else origin
    return node | {"value": given.value, "origin": origin}


def _described(law: Law) -> dict[str, Any]:
    """What the page shows of a law, and what it needs to check the law's inputs."""
    letters = letters_of(law.steps)
    constants = sorted({c for _, formula in law.steps for c in formula.atoms(Constant)}, key=str)

    def symbol(variable: Variable) -> dict[str, str | None]:
        """An input that only a condition takes has no letter."""
        return {"name": variable.name, "tex": letters.get(variable), "meaning": variable.meaning}

    return {
        "name": law.name if laws.get(law.name) is law else None,
        "tex": law.latex,
        "inputs": [symbol(v) | page_field(v) for v in law.inputs],
        "steps": [symbol(v) | {"unit": shown_unit(v.name, v)} for v, _ in law.steps],
        "constants": [symbol(c) | {"text": c.text} for c in constants],
        "notation": " ".join(note for tex, note in _NOTATION.items() if tex in law.latex),
        "requires": [reason for _, reason in law.requires],
        "valid": [reason for _, reason in law.valid],
    }


def _function(law: Law) -> str:
    """A function of a law's inputs that gives each step, and whether each condition is met."""
    names = {variable: f"x{i}" for i, variable in enumerate([*law.inputs, *dict(law.steps)])}
    inputs, steps = (", ".join(map(names.__getitem__, x)) for x in (law.inputs, dict(law.steps)))
    body = "".join(
        f"const {names[v]} = {emit.source(formula, names)}; " for v, formula in law.steps
    )
    requires, valid = (
        ", ".join(emit.source(test, names) for test, _ in tests)
        for tests in (law.requires, law.valid)
    )
    found = f"steps: [{steps}], requires: [{requires}], valid: [{valid}]"
    return f"({inputs}) => {{ {body}return {{ {found} }}; }}"


def _entry(node: Computed) -> str:
    """A node's law or its arithmetic as an entry of `LAWS`. Arithmetic has no conditions."""
    if node.law:
        return f"{{ ...{json.dumps(_described(node.law))}, compute: {_function(node.law)} }}"
    inputs = [{"name": name, "range": {}} for name in node.operands]
    described = {"inputs": inputs, "formula": node.description}
    found = f"steps: [{node.description}], requires: [], valid: []"
    compute = f"({', '.join(node.operands)}) => ({{ {found} }})"
    return f"{{ ...{json.dumps(described)}, requires: [], valid: [], compute: {compute} }}"


def _functions_in(source: str) -> Iterator[str]:
    """A definition of each function that some source calls. Vega's own are those of `Math`."""
    for name, forms in {f.__name__: x for f, x in FUNCTIONS.items()}.items():
        if forms.vega and f"{name}(" in source:
            body = forms.vega.format("x", all="x, ...rest")
            body = re.sub(r"\b([a-z]+(?=\()|LN\d+)", r"Math.\1", body)
            yield f"const {name} = (x, ...rest) => {body};"


class Program:
    """Turns nodes into JSON, and collects the laws and the arithmetic that they use."""

    def __init__(self) -> None:
        self._entries: dict[Law | str, tuple[int, str]] = {}  # each one's place and source

    def node(self, name: str, node: Node) -> dict[str, Any]:
        if isinstance(node, Given):
            return given_node(name, node)
        if not node.operands or node.conditions:
            raise ValueError(f"the page cannot compute {name}, which is not a plain formula")
        if (formula := node.law or node.description) not in self._entries:
            self._entries[formula] = len(self._entries), _entry(node)
        number, _ = self._entries[formula]
        return {"unit": shown_unit(name, node.variable), "law": number, "needs": node.needs}

    def nodes(self, nodes: Mapping[str, Node]) -> dict[str, Any]:
        return {name: self.node(name, node) for name, node in nodes.items()}

    def source(self) -> str:
        """JavaScript that defines `LAWS`."""
        listed = ",\n".join(source for _, source in self._entries.values())
        functions = "\n".join(["const { pow, sqrt } = Math;", *_functions_in(listed)])
        return f"const LAWS = (function () {{\n{functions}\nreturn [\n{listed}];\n}})();"
