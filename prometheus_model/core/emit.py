"""A formula as Python or Vega source, with its operations in the order that they were written."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import sympy

from .errors import InputError
from .functions import FUNCTIONS
from .latex import Named, is_reciprocal
from .variable import Constant, Variable

_SCALAR = {key.__name__: function.scalar for key, function in FUNCTIONS.items()}
_ARRAY = {key.__name__: function.array for key, function in FUNCTIONS.items()}
_NAMESPACES: dict[str, dict[str, Any]] = {
    "scalar": _SCALAR | {"pow": math.pow, "sqrt": math.sqrt},
    "array": _ARRAY | {"pow": np.power, "sqrt": np.sqrt},
}


def source(expression: sympy.Basic, names: Mapping[Variable, str], vega: bool = False) -> str:
    def emit(node: Any) -> str:
        if isinstance(node, Constant):
            return repr(float(node.value))
        if isinstance(node, Named):
            return emit(node.args[0])
        if node.is_Symbol:
            return names[node]
        if node.is_Atom:
            return f"({float(node)!r})"
        if node.is_Mul:
            first, *rest = node.args
            factors = (f" / {emit(f.base)}" if is_reciprocal(f) else f" * {emit(f)}" for f in rest)
            return f"({emit(first)}{''.join(factors)})"
        parts = [emit(argument) for argument in node.args]
        if node.is_Add or node.is_Relational:
            return "(" + f" {'+' if node.is_Add else node.rel_op} ".join(parts) + ")"
        if node.is_Pow:
            return f"sqrt({parts[0]})" if node.exp == sympy.S.Half else f"pow({', '.join(parts)})"
        if not vega:
            return f"{node.func.__name__}({', '.join(parts)})"
        if template := FUNCTIONS[node.func].vega:
            return template.format(*parts, all=", ".join(parts))
        raise InputError(f"Vega cannot compute {node.func.__name__}")

    return emit(expression)


def vega_steps(
    inputs: Mapping[Variable, str],
    steps: Sequence[tuple[Variable, sympy.Expr]],
    conditions: Sequence[sympy.Basic],
    refer: Callable[[str], str] = str,
) -> str:
    """The last step, or NaN where a condition fails. `refer` may swap each step for a name."""
    names = {variable: f"({text})" for variable, text in inputs.items()}
    for output, formula in steps:
        result = names[output] = refer(source(formula, names, vega=True))
    tests = " && ".join(source(condition, names, vega=True) for condition in conditions)
    return f"({tests} ? {result} : NaN)" if tests else result


def compile_steps(
    inputs: Sequence[Variable],
    steps: Sequence[tuple[Variable, sympy.Expr]],
    results: Sequence[sympy.Basic],
    kind: Literal["scalar", "array"],
) -> Callable[..., tuple[Any, ...]]:
    """A function of `inputs` that works through the steps and returns `results`."""
    names = {variable: f"x{i}" for i, variable in enumerate([*inputs, *dict(steps)])}
    lines = [f"def evaluate({', '.join(names[variable] for variable in inputs)}):"]
    lines += [f"    {names[output]} = {source(formula, names)}" for output, formula in steps]
    lines += [f"    return {', '.join(source(result, names) for result in results)},"]
    namespace = dict(_NAMESPACES[kind])
    exec("\n".join(lines), namespace)  # only generated names, numbers and FUNCTIONS reach this
    function: Callable[..., tuple[Any, ...]] = namespace["evaluate"]
    return function
