"""The checks that are made as a law is declared."""

import pytest
import sympy
from small_laws import declare, length, time, x

from prometheus_model import (
    InputError,
)


@pytest.mark.parametrize(
    ("formula", "unit", "message"),
    [
        (lambda: time + length, "s", "mixes time with length"),
        (lambda: length / time, "m", "gives length / time, but 'm' is length"),
        (lambda: sympy.exp(time), "", "mixes a pure number with time"),
        (lambda: 2**time, "", "mixes a pure number with time"),
        (lambda: time - 1, "s", "mixes time with a pure number"),
        (lambda: sympy.Symbol("q"), "", "declare it as a Variable"),
        (lambda: sympy.besselj(0, x), "", "besselj is not supported"),
    ],
)
def test_a_wrong_formula_is_refused_when_it_is_declared(formula, unit, message):
    with pytest.raises(InputError, match=message):
        declare(formula, unit)


def test_a_condition_is_checked_for_dimensions_too():
    with pytest.raises(InputError, match="mixes"):
        declare(lambda: time, "s", requires=[(time < length, "")])
