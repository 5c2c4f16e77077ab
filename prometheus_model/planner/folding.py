"""Part of a plan folded into one law, so that the browser can run it too."""

from collections.abc import Mapping
from typing import Any

import sympy

from ..core.errors import InputError
from ..core.graph import Given, Node, upstream
from ..core.law import Law
from ..core.variable import Variable


def _renamed(variable: Variable, name: str) -> Variable:
    return Variable(name, variable.tex, variable.unit.text, variable.meaning, variable.range)


def as_law(nodes: Mapping[str, Node], result: str) -> Law:
    """Its inputs are the plan's, by the same names, with the plan's values as defaults."""
    symbols = {name: _renamed(nodes[name].variable, name) for name in upstream(nodes, result)}
    steps: list[tuple[Variable, Any]] = []
    requires, defaults = [], {}
    for name, symbol in symbols.items():
        if isinstance(node := nodes[name], Given):
            defaults[name] = float(node.value)
            continue
        if (law := node.law) is None:
            raise InputError(f"{name} has no closed form")
        swap = {output: _renamed(output, f"{name}_{output.name}") for output, _ in law.steps}
        swap |= {v: symbols[need] for v, need in zip(law.inputs, node.needs, strict=True)}
        swap[law.output] = symbol
        with sympy.evaluate(False):
            steps += [(swap[output], formula.xreplace(swap)) for output, formula in law.steps]
            requires += [(test.xreplace(swap), reason) for test, reason in law.requires]
    inputs = tuple(symbols[name] for name in defaults)
    return Law(tuple(steps), inputs, "Where its parts do.", "A plan", tuple(requires), (), defaults)
