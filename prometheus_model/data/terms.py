"""The parts of a formula. Each has a dimension, counts certain things, and can be evaluated."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..core.dimensions import common
from ..core.errors import InputError, blame
from ..core.intervals import Numbers
from ..core.law import Law
from ..core.text.hedges import StatedValue
from ..core.text.press import read_claim
from ..core.text.things import Things, multiplied, refuse_miscount, things_in
from ..core.text.units import DIMENSIONLESS, Dimension, currency_in, describe, read_unit

MAX_POWER = 10**6
_TIMES = (read_unit("s").dimension, read_unit("/s").dimension)


class Term(NamedTuple):
    """A part of a formula. `evaluate` takes values by id, and whether to check laws' inputs."""

    dimension: Dimension
    evaluate: Callable[[Mapping[str, Numbers], bool], Numbers]
    is_constant: bool = False
    things: Things = None


def constant(value: float, dimension: Dimension, things: Things = None) -> Term:
    return Term(dimension, lambda values, strict: np.float64(value), True, things)


def things_of(printed: StatedValue) -> Things:
    """What a value's words count. Any that names nothing, unless a time, may convert things."""
    return things_in(printed.text) or ({} if printed.unit.dimension in _TIMES else None)


def quantity_term(text: str) -> Term:
    """The term for one number in a formula, such as `2` or `'24 h'`."""
    printed = read_claim(text)
    if printed.is_range or printed.is_bound or printed.hedge == "nearly":
        raise InputError(f"{text!r} is a range, and one value is needed; give it a row of its own")
    return constant(printed.face, printed.unit.dimension, things_of(printed))


def applied(
    function: Callable[..., Numbers],
    dimension: Dimension,
    terms: list[Term],
    things: Things = None,
) -> Term:
    """The term that applies a function to the values of other terms."""

    def evaluate(values: Mapping[str, Numbers], strict: bool) -> Numbers:
        return function(*[term.evaluate(values, strict) for term in terms])

    return Term(dimension, evaluate, all(term.is_constant for term in terms), things)


def raised(base: Term, exponent: Term) -> Term:
    """The term for a power. A base that has a dimension needs a fixed exponent."""
    common([DIMENSIONLESS, exponent.dimension], "an exponent")
    with np.errstate(all="ignore"):
        power = float(exponent.evaluate({}, True)) if exponent.is_constant else None
    if power is not None and not abs(power) <= MAX_POWER:
        raise InputError(f"a power may be at most {MAX_POWER:,}")
    if not base.dimension:
        return applied(np.power, DIMENSIONLESS, [base, exponent])
    if power is None:
        raise InputError(f"{describe(base.dimension)} can only be raised to a fixed power")
    fraction = Fraction(power).limit_denominator(1000)
    return applied(np.power, base.dimension**fraction if power else DIMENSIONLESS, [base, exponent])


def chained(first: Term, later: Sequence[tuple[np.ufunc, Term]]) -> Term:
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

    return applied(fold, dimension, [first, *(term for _, term in later)], things)


def law_term(law: Law, positional: list[Term], named: list[tuple[str, Term]]) -> Term:
    """The term for a call of a law, once the dimension of each input is checked."""
    if len(positional) > len(law.inputs):
        raise InputError(f"too many inputs for {law!r}")
    pairs = [(v.name, term) for v, term in zip(law.inputs, positional, strict=False)] + named
    if len(dict(pairs)) < len(pairs):
        raise InputError(f"an input of {law!r} is given twice")
    given = law.match(dict(pairs))
    terms, currencies = {}, []
    # Node-hours over nodes are as good as GPU-hours over GPUs.
    counted = [getattr(given[v.name], "things", None) for v in law.inputs if v._things]
    is_all_of_others = len(counted) > 1 and not law.output._things and all(counted)
    is_all_of_others &= len({name for things in counted for name in things or ()}) == 1
    for variable in law.inputs:
        term = given[variable.name]
        if isinstance(term, Term):
            with blame(law.name):
                variable.must_fit(term.dimension, "its value")
                if not is_all_of_others:
                    refuse_miscount(term.things, variable._things)
            if variable.range.is_money:
                currencies.append(currency_in(term.dimension))
        else:  # a default
            term = constant(term, variable.unit.dimension)
        terms[variable] = term
    currency = common(currencies, law.name) if law.output.range.is_money else DIMENSIONLESS

    def evaluate(values: Mapping[str, Numbers], strict: bool) -> Numbers:
        inputs = {variable: term.evaluate(values, strict) for variable, term in terms.items()}
        if strict:  # the face value of "tens of thousands" is no whole number
            law(**{v.name: np.round(x) if v.range.whole else x for v, x in inputs.items()})
        return law.where_allowed(*inputs.values())

    return Term(law.output.unit.dimension * currency, evaluate, False, law.output._things or None)
