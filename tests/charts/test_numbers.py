"""Numbers as a chart writes them."""

import pytest
import vega
import vl_convert

from prometheus_model import show
from prometheus_model.charts.numbers import vega_text


def written(number, unit="", digits=3):
    text = {"signal": vega_text(repr(number), unit, digits)}
    marks = [{"type": "text", "encode": {"update": {"text": text}}}]
    (drawn,) = vega.texts(vl_convert.vega_to_svg({"marks": marks}))
    return drawn


@pytest.mark.parametrize("digits", [3, 4])
@pytest.mark.parametrize("number", [0, 1.234e-5, 0.5, 99.97, 999.7, 999.97, 1000.2, 32768, 9e12])
def test_a_chart_writes_a_number_as_the_library_does(number, digits):
    assert written(number, "W", digits) == show(number, "W", digits)


def test_a_tiny_or_huge_number_gets_an_exponent():
    assert [written(1.234e-90, "%"), written(2e40)] == ["1.23e-90%", "2e+40"]
