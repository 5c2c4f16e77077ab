"""A law as Python or Vega source, with its operations in the order that they were written."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
import sympy

from .chunks import Evaluate
from .errors import InputError
from .functions import FUNCTIONS
from .latex import Named, is_reciprocal
from .variable import Constant, Variable

if TYPE_CHECKING:
    from .law import Law

_SCALAR = {key.__name__: function.scalar for key, function in FUNCTIONS.items()}
_SCALAR |= {"pow": math.pow, "sqrt": math.sqrt}
_ARRAY = {key.__name__: function.array for key, function in FUNCTIONS.items()}
_ARRAY |= {"pow": np.power, "sqrt": np.sqrt}


def source(node: sympy.Basic, names: Mapping[Variable, str], vega: bool = False) -> str:
    """A formula as one expression in Python or Vega. `names` has the source of each variable."""
    if isinstance(node, Constant):
        return repr(float(node.value))
    if isinstance(node, Named):
        return source(node.args[0], names, vega)
    if node.is_Atom:
        return names[node] if node.is_Symbol else f"({float(node)!r})"
    if node.is_Mul:
        text = source(node.args[0], names, vega)
        for factor in node.args[1:]:
            sign, operand = ("/", factor.base) if is_reciprocal(factor) else ("*", factor)
            text += f" {sign} {source(operand, names, vega)}"
        return f"({text})"
    return _operation(node, [source(argument, names, vega) for argument in node.args], vega)


def _operation(node: sympy.Basic, parts: list[str], vega: bool) -> str:
    """A sum, a comparison, a power or a call, from the source of its arguments."""
    if node.is_Add or node.is_Relational:
        return "(" + f" {'+' if node.is_Add else node.rel_op} ".join(parts) + ")"
    if node.is_Pow:
        return f"sqrt({parts[0]})" if node.exp == sympy.S.Half else f"pow({', '.join(parts)})"
    if not vega:
        return f"{node.func.__name__}({', '.join(parts)})"
    if template := FUNCTIONS[node.func].vega:
        return template.format(*parts, all=", ".join(parts))
    raise InputError(f"Vega cannot compute {node.func.__name__}")


def as_vega(law: "Law", inputs: dict[str, str], refer: Callable[[str], str] = str) -> str:
    """A law's result, or NaN where it is not allowed. `refer` may swap each step for a name."""
    inputs = law.match(inputs)
    names = {variable: f"({inputs[variable.name]})" for variable in law.inputs}
    for output, formula in law.steps:
        names[output] = refer(source(formula, names, vega=True))
    tests = " && ".join(source(condition, names, vega=True) for condition, _ in law.requires)
    return f"({tests} ? {names[law.output]} : NaN)" if tests else names[law.output]


def as_python(law: "Law", kind: Literal["scalar", "array"]) -> Evaluate:
    """A function of a law's inputs that gives its result, then whether each condition is met."""
    names = {variable: f"x{i}" for i, variable in enumerate([*law.inputs, *dict(law.steps)])}
    results = [law.output, *(condition for condition, _ in law.requires + law.valid)]
    lines = [f"def evaluate({', '.join(names[variable] for variable in law.inputs)}):"]
    lines += [f"    {names[output]} = {source(formula, names)}" for output, formula in law.steps]
    lines += [f"    return {', '.join(source(result, names) for result in results)},"]
    namespace = dict(_SCALAR if kind == "scalar" else _ARRAY)
    exec("\n".join(lines), namespace)  # only generated names, numbers and FUNCTIONS reach this
    return namespace["evaluate"]
