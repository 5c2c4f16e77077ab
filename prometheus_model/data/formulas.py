"""Formulas over figure ids, constants and laws. They are interpreted, never run as code."""

import ast
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
import sympy

from ..core.catalogue import Catalogue
from ..core.dimensions import common
from ..core.errors import InputError, blame, unknown, warn
from ..core.figure import Figure
from ..core.functions import ORDINARY
from ..core.intervals import Numbers
from ..core.law import Law
from ..core.text.hedges import StatedValue
from ..core.text.press import read_claim
from ..core.text.things import Things, multiplied, refuse_miscount, things_in
from ..core.text.units import DIMENSIONLESS, Dimension, currency_in, describe, read_unit
from ..core.variable import Constant
from ..models import symbols

MAX_LENGTH = 1000
MAX_DEPTH = 100
MAX_POWER = 10**6
MAX_TERMS = 2000  # once every derived row that it cites is written out

_CONSTANTS = {
    name: (float(v.value), v.unit.dimension)
    for name, v in symbols.items()
    if isinstance(v, Constant)
}
_CONSTANTS["pi"] = (math.pi, DIMENSIONLESS)
_FUNCTIONS = {function.__name__.lower(): rule for function, rule in ORDINARY.items()}
_FUNCTIONS |= {"ceil": _FUNCTIONS["ceiling"], "ln": _FUNCTIONS["log"]}
_OPERATORS = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide}
_TIMES = (read_unit("s").dimension, read_unit("/s").dimension)
_NO_COMMAS = "write a formula's numbers with a decimal dot and no commas"
_QUOTE = re.compile("['\"‘’“”]")
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**"})


class _Term(NamedTuple):
    """A part of a formula. `evaluate` takes values by id, and whether to check laws' inputs."""

    dimension: Dimension
    evaluate: Callable[[Mapping[str, Numbers], bool], Numbers]
    is_constant: bool = False
    things: Things = None


@dataclass(frozen=True)
class Formula:
    """A formula that has been read, with the figures that it takes as inputs."""

    text: str
    inputs: tuple[Figure, ...]
    is_monotone: bool  # and continuous, in each input while none is negative
    _term: _Term
    _derived: tuple[Figure, ...]  # the rows whose formulas are written into it
    _laws: Mapping[str, Law]  # those that it calls

    def __reduce__(self) -> tuple[object, ...]:
        figures = Catalogue("figure", {figure.id: figure for figure in self.inputs + self._derived})
        return _parse, (self.text, figures, self._laws)

    @cached_property
    def is_model(self) -> bool:
        """Whether it calls a law that is more than arithmetic."""
        return any(map(_is_model, self._laws.values()))

    @property
    def dimension(self) -> Dimension:
        return self._term.dimension

    @property
    def things(self) -> Things:
        return self._term.things

    def at_face(self) -> float:
        """The result in base units, with each input at its face value."""
        faces = {figure.id: np.float64(figure.value) for figure in self.inputs}
        with np.errstate(all="ignore"):
            value = float(self._term.evaluate(faces, True))
        if not math.isfinite(value):
            raise InputError(
                "the formula has no finite value; look for a zero divisor or a huge power"
            )
        return value

    def evaluate(self, *values: Numbers) -> Numbers:
        """The result for arrays in the order of `inputs`, with NaN where they are impossible."""
        by_id = {figure.id: x for figure, x in zip(self.inputs, values, strict=True)}
        return self._term.evaluate(by_id, False)


@cache
def _is_model(law: Law) -> bool:
    """Whether a law is fitted, or takes more than sums, products and rounding."""
    parts = [part for _, step in law.steps for part in step.atoms(sympy.Function, sympy.Pow)]
    return law.kind == "fitted" or not all(
        part.exp.is_Integer if part.is_Pow else isinstance(part, sympy.ceiling | sympy.floor)
        for part in parts
    )


@cache
def _is_monotone(law: Law) -> bool:
    """Whether a law only adds, multiplies and raises to powers, and names each input once."""
    (_, step), *later = law.steps
    parts = list(sympy.preorder_traversal(step))
    names = [part for part in parts if part.is_Symbol]
    return (
        not later
        and len(names) == len(set(names))
        and all(part.is_Atom or part.is_Add or part.is_Mul or part.is_Pow for part in parts)
        and not any(x.is_Number and x < 0 for part in parts if not part.is_Pow for x in part.args)
    )


def _constant(value: float, dimension: Dimension, things: Things = None) -> _Term:
    return _Term(dimension, lambda values, strict: np.float64(value), True, things)


def _things(printed: StatedValue) -> Things:
    """What a value's words count. Any that names nothing, unless a time, may convert things."""
    return things_in(printed.text) or ({} if printed.unit.dimension in _TIMES else None)


def _quantity(text: str) -> _Term:
    """The term for one number in a formula, such as `2` or `'24 h'`."""
    printed = read_claim(text)
    if printed.is_range or printed.is_bound or printed.hedge == "nearly":
        raise InputError(f"{text!r} is a range, and one value is needed; give it a row of its own")
    return _constant(printed.face, printed.unit.dimension, _things(printed))


def _apply(
    function: Callable[..., Numbers],
    dimension: Dimension,
    terms: list[_Term],
    things: Things = None,
) -> _Term:
    """The term that applies a function to the values of other terms."""

    def evaluate(values: Mapping[str, Numbers], strict: bool) -> Numbers:
        return function(*[term.evaluate(values, strict) for term in terms])

    return _Term(dimension, evaluate, all(term.is_constant for term in terms), things)


def _power(base: _Term, exponent: _Term) -> _Term:
    """The term for a power. A base that has a dimension needs a fixed exponent."""
    common([DIMENSIONLESS, exponent.dimension], "an exponent")
    with np.errstate(all="ignore"):
        power = float(exponent.evaluate({}, True)) if exponent.is_constant else None
    if power is not None and not abs(power) <= MAX_POWER:
        raise InputError(f"a power may be at most {MAX_POWER:,}")
    if not base.dimension:
        return _apply(np.power, DIMENSIONLESS, [base, exponent])
    if power is None:
        raise InputError(f"{describe(base.dimension)} can only be raised to a fixed power")
    fraction = Fraction(power).limit_denominator(1000)
    return _apply(np.power, base.dimension**fraction if power else DIMENSIONLESS, [base, exponent])


def _chain(first: _Term, later: Sequence[tuple[np.ufunc, _Term]]) -> _Term:
    """Terms joined from left to right by + - * and /."""
    dimension, things = first.dimension, first.things
    if later[0][0] is np.divide and first.is_constant and not (dimension or things):
        with np.errstate(all="ignore"):  # a reciprocal converts nothing
            things = {} if first.evaluate({}, False) == 1 else None
    for operator, term in later:
        if operator is np.multiply:
            dimension, things = dimension * term.dimension, multiplied(things, term.things)
        elif operator is np.divide:
            dimension, things = dimension / term.dimension, multiplied(things, term.things, -1)
        else:
            dimension = common([dimension, term.dimension], "a sum")
            refuse_miscount(term.things, things)
            things = things if things == term.things else None

    def fold(result: Numbers, *values: Numbers) -> Numbers:
        for (operator, _), value in zip(later, values, strict=True):
            result = operator(result, value)
        return result

    return _apply(fold, dimension, [first, *(term for _, term in later)], things)


def _call_law(law: Law, positional: list[_Term], named: list[tuple[str, _Term]]) -> _Term:
    """The term for a call of a law, once the dimension of each input is checked."""
    if len(positional) > len(law.inputs):
        raise InputError(f"too many inputs for {law!r}")
    pairs = [(v.name, term) for v, term in zip(law.inputs, positional, strict=False)] + named
    if len(dict(pairs)) < len(pairs):
        raise InputError(f"an input of {law!r} is given twice")
    given = law.match(dict(pairs))
    terms, currencies = {}, []
    for variable in law.inputs:
        term = given[variable.name]
        if isinstance(term, _Term):
            with blame(law.name):
                variable.must_fit(term.dimension, "its value")
                refuse_miscount(term.things, variable._things)
            if variable.range.is_money:
                currencies.append(currency_in(term.dimension))
        else:  # a default
            term = _constant(term, variable.unit.dimension)
        terms[variable] = term
    currency = common(currencies, law.name) if law.output.range.is_money else DIMENSIONLESS

    def evaluate(values: Mapping[str, Numbers], strict: bool) -> Numbers:
        inputs = {variable: term.evaluate(values, strict) for variable, term in terms.items()}
        if strict:  # the face value of "tens of thousands" is no whole number
            law(**{v.name: np.round(x) if v.range.whole else x for v, x in inputs.items()})
        return law.where_allowed(*inputs.values())

    return _Term(law.output.unit.dimension * currency, evaluate, False, law.output._things or None)


class _Parser:
    """Turns a syntax tree into terms, and notes the figures and laws that it meets."""

    def __init__(self, figures: Mapping[str, Figure], laws: Mapping[str, Law]) -> None:
        self.figures, self.laws = figures, laws
        self.used: dict[str, Figure] = {}
        self.called: dict[str, Law] = {}
        self.derived: dict[str, Figure] = {}
        self.is_monotone = True
        self._open: list[str] = []  # the derived rows that are being written out
        self._terms = 0
        self._signed = 0  # terms so far that can be negative

    def positive(self, node: ast.expr, depth: int) -> _Term:
        """The term for a divisor or a base, whose change of sign would be a pole or a turn."""
        before = self._signed
        term = self.term(node, depth)
        self.is_monotone &= self._signed == before
        return term

    def term(self, node: ast.expr, depth: int = 0) -> _Term:
        """The term for a node. Each name still has the `_` that `_as_python` put before it."""
        if depth > MAX_DEPTH:
            raise InputError(f"the formula is nested more than {MAX_DEPTH} deep")
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise InputError(f"with its derived rows, the formula has over {MAX_TERMS:,} terms")
        inner, positive = (partial(read, depth=depth + 1) for read in (self.term, self.positive))
        match node:
            case ast.Constant(value=int() | float() as number) if number < 1e100:
                return _constant(number, DIMENSIONLESS)
            case ast.Constant(value=str() | int() | float() as value):
                self._signed += bool(re.search("[-−]", str(value)))
                return _quantity(str(value))
            case ast.Name(id=name):
                return self.name(name[1:], depth)
            case ast.UnaryOp(op=ast.UAdd()):
                return inner(node.operand)
            case ast.UnaryOp(op=ast.USub()):
                self._signed += 1
                operand = inner(node.operand)
                return _apply(np.negative, operand.dimension, [operand])
            case ast.BinOp(op=ast.Pow()):
                return _power(positive(node.left), inner(node.right))
            case ast.BinOp() if type(node.op) in _OPERATORS:
                # Python nests a + b + c to the left, but its writer nested nothing.
                later = []
                while isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
                    later.append((_OPERATORS[type(node.op)], node.right))
                    self._signed += isinstance(node.op, ast.Sub)
                    node = node.left
                first = inner(node)
                steps = [(f, (positive if f is np.divide else inner)(x)) for f, x in later[::-1]]
                return _chain(first, steps)
            case ast.Call(func=ast.Name(id=name)) if all(word.arg for word in node.keywords):
                terms = [positive(argument) for argument in node.args]
                named = [(str(word.arg)[1:], positive(word.value)) for word in node.keywords]
                return self.call(name[1:].lower(), terms, named)
            case ast.Tuple():
                raise InputError(_NO_COMMAS)
        raise InputError("a formula may hold only numbers, ids, laws, functions and + - * / ^")

    def name(self, name: str, depth: int) -> _Term:
        """The term for a figure's id or a constant's name."""
        if name in self.figures:
            figure = self.figures[name]
            if figure.kind == "derived":
                return self.written_out(figure, depth)
            self.is_monotone &= figure.id not in self.used
            self.used[figure.id] = figure
            dimension, things = figure.printed.unit.dimension, _things(figure.printed)
            return _Term(dimension, lambda values, strict: values[figure.id], False, things)
        if name.lower() in _CONSTANTS:
            return _constant(*_CONSTANTS[name.lower()])
        raise unknown("id", name, [*self.figures, *_CONSTANTS])

    def written_out(self, figure: Figure, depth: int) -> _Term:
        """The term for a derived row: its own formula, so that its inputs become this one's."""
        if figure.id in self._open:
            raise InputError(f"this is a cycle: {' -> '.join([*self._open[-11:], figure.id])}")
        self.derived[figure.id] = figure
        self._open.append(figure.id)
        term = self.term(_syntax_tree(figure.formula), depth + 1)
        self._open.pop()
        return term._replace(things=things_in(figure.printed.unit.text) or term.things)

    def call(self, name: str, terms: list[_Term], named: list[tuple[str, _Term]]) -> _Term:
        """The term for a call of a law or a function."""
        if name in self.laws:
            self.called[name] = self.laws[name]
            self.is_monotone &= _is_monotone(self.laws[name])
            return _call_law(self.laws[name], terms, named)
        if name not in (*_FUNCTIONS, "sqrt"):
            raise unknown("law or function", name, [*self.laws, *_FUNCTIONS, "sqrt"])
        takes_many = name in ("min", "max")
        if named or not terms or (len(terms) > 1 and not takes_many):
            raise InputError(f"{name} takes one value{' or more' if takes_many else ''}")
        if name == "sqrt":
            return _power(terms[0], _constant(0.5, DIMENSIONLESS))
        self.is_monotone &= takes_many
        function, dimensions = _FUNCTIONS[name], [term.dimension for term in terms]
        if not function.keeps_dimension:
            dimensions.append(DIMENSIONLESS)
        things = terms[0].things if name in ("ceil", "ceiling", "floor") else None
        return _apply(function.array, common(dimensions, name), terms, things)


def _check_comma(digits: str, text: str) -> None:
    """Refuse or warn of a number such as 1,500, which would pass for a list of two."""
    if ",0" in digits:
        raise InputError(f"{_NO_COMMAS}, unlike {digits}")
    if re.search(r"\b(min|max) ?\(", text, re.IGNORECASE):
        message = f"{digits} in a formula is read as two numbers; if it is one, drop the comma"
        warn(message)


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


def read_formula(text: str, figures: Mapping[str, Figure], laws: Mapping[str, Law]) -> Formula:
    """Read a formula over these figures and laws, and check the dimensions within it."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula may have at most {MAX_LENGTH:,} characters")
    unquoted = " ".join(_QUOTE.split(text)[::2])
    if grouped := re.search(r"(?<![\w.])\d{1,3},\d{3}(?![\w.])", unquoted):
        _check_comma(grouped[0], text)
    return _parse(text, figures, laws)


def _syntax_tree(text: str) -> ast.expr:
    try:
        return ast.parse(_as_python(text), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(
            f"cannot read the formula {text[:80]!r}; check its brackets, and put quotes round "
            "a number that has a unit, as in '24 h'"
        ) from None


def _parse(text: str, figures: Mapping[str, Figure], laws: Mapping[str, Law]) -> Formula:
    parser = _Parser(figures, laws)
    term = parser.term(_syntax_tree(text))
    inputs, derived = (tuple(found.values()) for found in (parser.used, parser.derived))
    return Formula(text, inputs, parser.is_monotone, term, derived, parser.called)
