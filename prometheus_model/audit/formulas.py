"""Formulas over figure ids, constants and laws. They are interpreted, never run as code."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import ArrayLike

from ..core.dimensions import common
from ..core.errors import InputError, ValidityWarning, unknown
from ..core.figure import Figure
from ..core.functions import FUNCTIONS
from ..core.law import Law
from ..core.special import Special
from ..core.text.press import read_claim
from ..core.text.units import DIMENSIONLESS, Dimension, describe
from ..core.variable import Constant
from ..models import laws, symbols

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_POWER = 10**6

_CONSTANTS = {
    name: (float(v.value), v.unit.dimension)
    for name, v in symbols.items()
    if isinstance(v, Constant)
}
_CONSTANTS["pi"] = (math.pi, DIMENSIONLESS)
_FUNCTIONS = {
    f.__name__.lower(): rule for f, rule in FUNCTIONS.items() if not issubclass(f, Special)
}
_FUNCTIONS |= {"ceil": _FUNCTIONS["ceiling"], "ln": _FUNCTIONS["log"]}
_OPERATORS = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide}
_QUOTE = re.compile("['\"‘’“”]")
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**"})


class _Term(NamedTuple):
    dimension: Dimension
    evaluate: Callable[[Mapping[str, Any], bool], Any]  # from values by id; True checks ranges
    is_constant: bool = False


@dataclass(frozen=True)
class Formula:
    text: str
    inputs: tuple[Figure, ...]
    _term: _Term
    is_model: bool = False  # it calls a law that is more than arithmetic

    @property
    def dimension(self) -> Dimension:
        return self._term.dimension

    def at_face(self) -> float:
        with np.errstate(all="ignore"):
            value = float(
                self._term.evaluate({f.id: np.float64(f.value) for f in self.inputs}, True)
            )
        if not math.isfinite(value):
            raise InputError(
                "the formula has no finite value; look for a zero divisor or a huge power"
            )
        return value

    def evaluate(self, *values: ArrayLike) -> ArrayLike:
        """The result for arrays in the order of `inputs`, with NaN where they are impossible."""
        by_id = {figure.id: x for figure, x in zip(self.inputs, values, strict=True)}
        return np.asarray(self._term.evaluate(by_id, False))


def _is_model(law: Law) -> bool:
    """Whether a law is fitted, or takes more than sums, products and rounding."""
    parts = [part for _, step in law.steps for part in step.atoms(sympy.Function, sympy.Pow)]
    return law.kind == "fitted" or not all(
        part.exp.is_Integer if part.is_Pow else part.func in (sympy.ceiling, sympy.floor)
        for part in parts
    )


def _constant(value: float, dimension: Dimension) -> _Term:
    return _Term(dimension, lambda values, strict: np.float64(value), is_constant=True)


def _quantity(text: str) -> _Term:
    printed = read_claim(text)
    if not (printed.step or printed.unit.logarithmic) or printed.is_bound:
        raise InputError(f"{text!r} is a range, and one value is needed; give it a row of its own")
    return _constant(printed.face, printed.unit.dimension)


def _apply(function: Callable[..., Any], dimension: Dimension, terms: list[_Term]) -> _Term:
    def evaluate(values: Mapping[str, Any], strict: bool) -> Any:
        return function(*[term.evaluate(values, strict) for term in terms])

    return _Term(dimension, evaluate, all(term.is_constant for term in terms))


def _power(base: _Term, exponent: _Term) -> _Term:
    common([DIMENSIONLESS, exponent.dimension], "an exponent")
    with np.errstate(all="ignore"):
        power = float(exponent.evaluate({}, True)) if exponent.is_constant else None
    if power is not None and not abs(power) <= MAX_POWER:
        raise InputError(f"a power may be at most {MAX_POWER:,}")
    if not base.dimension:
        return _apply(np.power, DIMENSIONLESS, [base, exponent])
    if power is None:
        raise InputError(f"{describe(base.dimension)} can only be raised to a fixed power")
    dimension = (
        base.dimension ** Fraction(power).limit_denominator(1000) if power else DIMENSIONLESS
    )
    return _apply(np.power, dimension, [base, exponent])


def _call_law(law: Law, positional: list[_Term], named: list[tuple[str, _Term]]) -> _Term:
    if len(positional) > len(law.inputs):
        raise InputError(f"too many inputs for {law!r}")
    pairs = [(v.name, term) for v, term in zip(law.inputs, positional, strict=False)] + named
    if len(dict(pairs)) < len(pairs):
        raise InputError(f"an input of {law!r} is given twice")
    terms = {
        name: term if isinstance(term, _Term) else _constant(term, law.input(name).unit.dimension)
        for name, term in law.match(dict(pairs)).items()
    }
    for variable in law.inputs:
        if (found := terms[variable.name].dimension) != variable.unit.dimension:
            wanted = describe(variable.unit.dimension)
            raise InputError(
                f"{variable.name} of {law.name} must be {wanted}, not {describe(found)}"
            )

    def evaluate(values: Mapping[str, Any], strict: bool) -> Any:
        inputs = {v: terms[v.name].evaluate(values, strict) for v in law.inputs}
        if strict:  # the face value of "tens of thousands" is no whole number
            law(**{v.name: np.round(x) if v.range.whole else x for v, x in inputs.items()})
        return law.where_allowed(*inputs.values())

    return _Term(law.output.unit.dimension, evaluate)


class _Parser:
    def __init__(self, figures: Mapping[str, Figure], laws: Mapping[str, Law]) -> None:
        self.figures, self.laws = figures, laws
        self.used: dict[str, Figure] = {}
        self.is_model = False

    def term(self, node: ast.expr, depth: int = 0) -> _Term:
        if depth > MAX_DEPTH:
            raise InputError(f"the formula is nested more than {MAX_DEPTH} deep")
        match node:
            case ast.Constant(value=str() | int() | float() as value):
                return _quantity(str(value))
            case ast.Name(id=name):
                return self.name(name[1:])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as op, operand=operand):
                inner = self.term(operand, depth + 1)
                return (
                    _apply(np.negative, inner.dimension, [inner])
                    if isinstance(op, ast.USub)
                    else inner
                )
            case ast.BinOp(op=op) if type(op) in (*_OPERATORS, ast.Pow):
                left, right = self.term(node.left, depth + 1), self.term(node.right, depth + 1)
                if isinstance(op, ast.Pow):
                    return _power(left, right)
                if isinstance(op, ast.Add | ast.Sub):
                    dimension = common([left.dimension, right.dimension], "a sum")
                else:
                    dimension = left.dimension * right.dimension ** (
                        -1 if isinstance(op, ast.Div) else 1
                    )
                return _apply(_OPERATORS[type(op)], dimension, [left, right])
            case ast.Call(func=ast.Name(id=name)) if all(word.arg for word in node.keywords):
                terms = [self.term(argument, depth + 1) for argument in node.args]
                named = [
                    (str(word.arg)[1:], self.term(word.value, depth + 1)) for word in node.keywords
                ]
                return self.call(name[1:].lower(), terms, named)
            case ast.Tuple():
                raise InputError("write a formula's numbers with a decimal dot and no commas")
        raise InputError("a formula may hold only numbers, ids, laws, functions and + - * / ^")

    def name(self, name: str) -> _Term:
        if name in self.figures:
            figure = self.figures[name]
            self.used[figure.id] = figure
            return _Term(figure.printed.unit.dimension, lambda values, strict: values[figure.id])
        if name.lower() in _CONSTANTS:
            return _constant(*_CONSTANTS[name.lower()])
        raise unknown("id", name, [*self.figures, *_CONSTANTS])

    def call(self, name: str, terms: list[_Term], named: list[tuple[str, _Term]]) -> _Term:
        if name in self.laws:
            self.is_model |= _is_model(self.laws[name])
            return _call_law(self.laws[name], terms, named)
        if name not in (*_FUNCTIONS, "sqrt"):
            raise unknown("law or function", name, [*self.laws, *_FUNCTIONS, "sqrt"])
        if named or not terms or (len(terms) > 1 and name not in ("min", "max")):
            raise InputError(f"{name} takes one value" + " or more" * (name in ("min", "max")))
        if name == "sqrt":
            return _power(terms[0], _constant(0.5, DIMENSIONLESS))
        function, dimensions = _FUNCTIONS[name], [term.dimension for term in terms]
        dimension = common(dimensions + [DIMENSIONLESS] * (not function.keeps_dimension), name)
        return _apply(function.array, dimension, terms)


def _doubt_comma(digits: str, text: str) -> None:
    """In a list of values, 1,500 would pass for two numbers."""
    if ",0" in digits:
        raise InputError(
            f"write a formula's numbers with a decimal dot and no commas, unlike {digits}"
        )
    if re.search(r"\b(min|max) ?\(", text, re.IGNORECASE):
        message = f"{digits} in a formula is read as two numbers; if it is one, drop the comma"
        warnings.warn(message, ValidityWarning, stacklevel=2)


def _as_python(text: str) -> str:
    """Python's grammar, with a `_` before each name so that none is a keyword."""
    pieces = _QUOTE.split(" ".join(text.split()).removeprefix("=").strip())
    if len(pieces) % 2 == 0 or "#" in text:
        raise SyntaxError
    for i, piece in enumerate(pieces):
        if i % 2:
            pieces[i] = repr(piece)
        else:
            piece = re.sub(r"(?<![\w.])[^\W\d]\w*", r"_\g<0>", piece.translate(_SIGNS))
            pieces[i] = re.sub(r"(?<![\w.])[\d.]+ ?%", r"'\g<0>'", piece)
    return " ".join(pieces).strip()


def read_formula(
    text: str, figures: Mapping[str, Figure], laws: Mapping[str, Law] = laws
) -> Formula:
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula may have at most {MAX_LENGTH:,} characters")
    unquoted = " ".join(_QUOTE.split(text)[::2])
    if grouped := re.search(r"(?<![\w.])\d{1,3},\d{3}(?![\w.])", unquoted):
        _doubt_comma(grouped[0], text)
    try:
        tree = ast.parse(_as_python(text), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"cannot read the formula {text[:80]!r}; check its brackets, and put quotes round "
            "a number that has a unit, as in '24 h'"
        ) from None
    parser = _Parser(figures, laws)
    term = parser.term(tree.body)
    return Formula(text, tuple(parser.used.values()), term, parser.is_model)
