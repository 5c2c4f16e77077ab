"""Formulas as Python or Vega source, with their operations in the order that they were written."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import numpy as np
import sympy

from .chunks import Evaluate
from .errors import InputError
from .functions import FUNCTIONS
from .latex import Named, is_reciprocal
from .variable import Constant, Variable

Step = tuple[Variable, sympy.Expr]  # a formula, after the variable that it computes

# What generated Python may call, on floats and on arrays.
SCALAR = {key.__name__: function.scalar for key, function in FUNCTIONS.items()}
SCALAR |= {"pow": math.pow, "sqrt": math.sqrt}
ARRAY = {key.__name__: function.array for key, function in FUNCTIONS.items()}
ARRAY |= {"pow": np.power, "sqrt": np.sqrt}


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


def as_vega(
    inputs: Mapping[Variable, str],
    steps: Sequence[Step],
    requires: Sequence[tuple[sympy.Basic, str]],
    refer: Callable[[str], str] = str,
) -> tuple[str, list[tuple[str, str]]]:
    """Vega source for the last step, which is NaN unless each condition is met, and for each
    condition with its reason. `refer` may swap a step's source for a name.
    """
    names = {variable: f"({text})" for variable, text in inputs.items()}
    for output, formula in steps:
        names[output] = refer(source(formula, names, vega=True))
    tests = [(source(condition, names, vega=True), why) for condition, why in requires]
    result, all_met = names[steps[-1][0]], " && ".join(test for test, _ in tests)
    return f"({all_met} ? {result} : NaN)" if tests else result, tests


def as_python(
    inputs: Sequence[Variable],
    steps: Sequence[Step],
    tests: Sequence[sympy.Basic],
    functions: Mapping[str, object],
) -> Evaluate:
    """A function of some inputs that gives the last step, and then whether each test passes."""
    names = {variable: f"x{i}" for i, variable in enumerate([*inputs, *dict(steps)])}
    lines = [f"def evaluate({', '.join(names[variable] for variable in inputs)}):"]
    lines += [f"    {names[output]} = {source(formula, names)}" for output, formula in steps]
    lines += [f"    return {', '.join(source(x, names) for x in (steps[-1][0], *tests))},"]
    namespace: dict[str, Any] = dict(functions)
    exec("\n".join(lines), namespace)  # only generated names, numbers and FUNCTIONS reach this
    return cast(Evaluate, namespace["evaluate"])
