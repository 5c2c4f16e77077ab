"""Symbols as HTML."""

import pytest

from prometheus_model import symbols
from prometheus_model.models import planning, variables_of
from prometheus_model.report.lettering import as_html


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\tau_\mathrm{Young}", "<i>τ</i><sub>Young</sub>"),
        (r"\Delta P", "Δ<i>P</i>"),
        (r"m_\lambda", "<i>m</i><sub><i>λ</i></sub>"),
        (r"\hat{\mu}", "<i>μ\u0302</i>"),
        ("p_0^{2n}", "<i>p</i><sub>0</sub><sup>2<i>n</i></sup>"),
        (r"\phi + \varphi", "<i>ϕ</i> + <i>φ</i>"),
        (r"\mathrm{PUE}_{\mathrm{wire},E}", "PUE<sub>wire,<i>E</i></sub>"),
        (r"\frac{a}{b}", None),
        ("e^{-t^{2}}", None),
        ("a<b", None),
    ],
)
def test_simple_tex_becomes_html_and_other_tex_nothing(tex, expected):
    assert as_html(tex) == expected


def test_every_symbol_of_a_law_is_simple():
    variables = [*symbols.values(), *(v for law in planning.LAWS for v in variables_of(law))]
    assert [v.tex for v in variables if as_html(v.tex) is None] == []
