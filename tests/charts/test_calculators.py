"""Calculators, as Vega draws them."""

import vega
import vl_convert

from prometheus_model import laws, show, symbols
from prometheus_model.report import (
    Slider,
    calculator,
)
from prometheus_model.report.captions import specification


def drawn_texts(chart):
    return vega.texts(vl_convert.vegalite_to_svg(specification(chart, "")))


def test_a_calculator_reads_out_what_python_computes():
    fixed = {"wavelength": 1550e-9, "noise_figure": 5.5, "required_osnr": 27}
    sliders = [
        Slider(symbols.attenuation, "Logarithmic", "0.1 dB/km", "1 dB/km", "0.23 dB/km"),
        Slider(symbols.launch_power, "In dBm", "-5 dBm", "5 dBm", "2 dBm", step=1),
        Slider(symbols.connector_loss, "Linear", 0, 5, 1.5, step=0.5),
    ]
    chart = calculator({"Reach": (laws.noise_limited_reach, "km")}, sliders, fixed=fixed)
    reach = laws.noise_limited_reach(**fixed, **{s.variable.name: s.start for s in sliders})
    assert f"Reach: {show(reach, 'km')}" in drawn_texts(chart)
