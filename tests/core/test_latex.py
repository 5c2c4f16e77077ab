"""A formula is printed as it was written."""

import pytest
import sympy
from small_laws import declare, x, y

from prometheus_model.core.latex import named


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        (lambda: sympy.sqrt(2 * y * x), r"\sqrt{2\, y\, x}"),
        (lambda: y - (x - 1) + 2, r"y - \left(x - 1\right) + 2"),
        (lambda: y / x * 2, r"\frac{y}{x} \cdot 2"),
        (lambda: 1 / (y * x), r"\frac{1}{y\, x}"),
        (lambda: sympy.exp(-y / (2 * x)), r"e^{-y/(2\, x)}"),
        (lambda: (-y) ** 2 * (x + 1), r"\left(-y\right)^{2}\, \left(x + 1\right)"),
        (lambda: y * -x, r"y\, \left(-x\right)"),
    ],
)
def test_latex_is_what_the_author_wrote(formula, latex):
    assert declare(formula).latex == f"z = {latex}"


def test_a_named_part_is_printed_apart_and_computes_as_itself():
    z = declare(lambda: named("u", x + 1) * y)
    assert r"u &= x + 1 \\[3pt] z &= u\, y" in z.latex
    assert (z(x=1, y=3), z.expression) == (6, (x + 1) * y)
