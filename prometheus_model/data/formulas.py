"""Formulas over figure ids, constants and laws. They are interpreted, never run as code."""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import sympy

from ..core.catalogue import Catalogue
from ..core.dimensions import common
from ..core.errors import InputError, unknown, warn
from ..core.figure import Figure
from ..core.functions import ORDINARY
from ..core.intervals import Numbers
from ..core.law import Law
from ..core.text.things import GPU, Things, things_in
from ..core.text.units import DIMENSIONLESS, Dimension
from ..core.variable import Constant
from ..models import symbols
from .terms import Term, applied, chained, constant, law_term, quantity_term, raised, things_of

MAX_LENGTH = 1000
MAX_DEPTH = 100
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
_OF_ONE_CHIP = re.compile(  # among the library's ids
    r"([ahb]\d00|gb\d00|rubin|mi\d+x|tpu7x|trainium2)_(power|bf16|fp\d|hbm|nic|nvlink)\w*"
)
_NO_COMMAS = "write a formula's numbers with a decimal dot and no commas"
_QUOTE = re.compile("['\"‘’“”]")
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**"})


@dataclass(frozen=True)
class Formula:
    """A formula that has been read, with the figures that it takes as inputs."""

    text: str
    inputs: tuple[Figure, ...]
    is_monotone: bool  # and continuous, in each input while none is negative
    _term: Term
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

    def positive(self, node: ast.expr, depth: int) -> Term:
        """The term for a divisor or a base, whose change of sign would be a pole or a turn."""
        before = self._signed
        term = self.term(node, depth)
        self.is_monotone &= self._signed == before
        return term

    def term(self, node: ast.expr, depth: int = 0) -> Term:
        """The term for a node. Each name still has the `_` that `_as_python` put before it."""
        if depth > MAX_DEPTH:
            raise InputError(f"the formula is nested more than {MAX_DEPTH} deep")
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise InputError(f"with its derived rows, the formula has over {MAX_TERMS:,} terms")
        inner, positive = (partial(read, depth=depth + 1) for read in (self.term, self.positive))
        match node:
            case ast.Constant(value=int() | float() as number) if number < 1e100:
                return constant(number, DIMENSIONLESS)
            case ast.Constant(value=str() | int() | float() as value):
                self._signed += bool(re.search("[-−]", str(value)))
                return quantity_term(str(value))
            case ast.Name(id=name):
                return self.name(name[1:], depth)
            case ast.UnaryOp(op=ast.UAdd()):
                return inner(node.operand)
            case ast.UnaryOp(op=ast.USub()):
                self._signed += 1
                operand = inner(node.operand)
                return applied(np.negative, operand.dimension, [operand])
            case ast.BinOp(op=ast.Pow()):
                return raised(positive(node.left), inner(node.right))
            case ast.BinOp() if type(node.op) in _OPERATORS:
                # Python nests a + b + c to the left, but its writer nested nothing.
                later = []
                while isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
                    later.append((_OPERATORS[type(node.op)], node.right))
                    self._signed += isinstance(node.op, ast.Sub)
                    node = node.left
                first = inner(node)
                steps = [(f, (positive if f is np.divide else inner)(x)) for f, x in later[::-1]]
                return chained(first, steps)
            case ast.Call(func=ast.Name(id=name)) if all(word.arg for word in node.keywords):
                terms = [positive(argument) for argument in node.args]
                named = [(str(word.arg)[1:], positive(word.value)) for word in node.keywords]
                return self.call(name[1:].lower(), terms, named)
            case ast.Tuple():
                raise InputError(_NO_COMMAS)
        raise InputError("a formula may hold only numbers, ids, laws, functions and + - * / ^")

    def name(self, name: str, depth: int) -> Term:
        """The term for a figure's id or a constant's name."""
        if name in self.figures:
            figure = self.figures[name]
            if figure.kind == "derived":
                return self.written_out(figure, depth)
            self.is_monotone &= figure.id not in self.used
            self.used[figure.id] = figure
            dimension, things = figure.printed.unit.dimension, things_of(figure.printed)
            if figure.origin == "outside.csv" and _OF_ONE_CHIP.fullmatch(figure.id):
                things = {GPU: -1}
            return Term(dimension, lambda values, strict: values[figure.id], False, things)
        if name.lower() in _CONSTANTS:
            return constant(*_CONSTANTS[name.lower()])
        raise unknown("id", name, [*self.figures, *_CONSTANTS])

    def written_out(self, figure: Figure, depth: int) -> Term:
        """The term for a derived row: its own formula, so that its inputs become this one's."""
        if figure.id in self._open:
            raise InputError(f"this is a cycle: {' -> '.join([*self._open[-11:], figure.id])}")
        self.derived[figure.id] = figure
        self._open.append(figure.id)
        term = self.term(_syntax_tree(figure.formula), depth + 1)
        self._open.pop()
        return term._replace(things=things_in(figure.printed.unit.text) or term.things)

    def call(self, name: str, terms: list[Term], named: list[tuple[str, Term]]) -> Term:
        """The term for a call of a law or a function."""
        if name in self.laws:
            self.called[name] = self.laws[name]
            self.is_monotone &= _is_monotone(self.laws[name])
            return law_term(self.laws[name], terms, named)
        if name not in (*_FUNCTIONS, "sqrt"):
            raise unknown("law or function", name, [*self.laws, *_FUNCTIONS, "sqrt"])
        takes_many = name in ("min", "max")
        if named or not terms or (len(terms) > 1 and not takes_many):
            raise InputError(f"{name} takes one value{' or more' if takes_many else ''}")
        if name == "sqrt":
            return raised(terms[0], constant(0.5, DIMENSIONLESS))
        self.is_monotone &= takes_many
        function, dimensions = _FUNCTIONS[name], [term.dimension for term in terms]
        if not function.keeps_dimension:
            dimensions.append(DIMENSIONLESS)
        things = terms[0].things if name in ("ceil", "ceiling", "floor") else None
        return applied(function.array, common(dimensions, name), terms, things)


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
