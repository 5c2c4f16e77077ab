"""Calculators, as Vega draws them."""

import altair as alt
import pytest
import vega
import vl_convert

from prometheus_model import InputError, laws, show, symbols
from prometheus_model.charts.rendering import render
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


def racks(slice_gpus):
    results = {
        "Working": (laws.working_domains, ""),
        "GPUs": (laws.provisioned_gpus, ""),
        "Largest slice": (laws.largest_slice, ""),
    }
    sliders = [Slider(symbols.slice_gpus, "Slice", 8, 144, slice_gpus, step=4)]
    fixed = {"active_gpus": 640, "domain_gpus": 72, "reserve": 0}
    return drawn_texts(calculator(results, sliders, fixed=fixed))


def test_an_impossible_setting_says_why_and_withholds_the_steps_towards_it():
    assert racks(64)[-3:] == ["Working: 10", "GPUs: 720", "Largest slice: 64"]
    assert racks(80)[-4:] == [
        "Working: not possible",
        "GPUs: not possible",
        "Largest slice: 64",
        "Why: a slice cannot be larger than its domain",
    ]


def test_a_start_beyond_the_ends_is_not_clamped():
    assert "Working: 160" in racks(4)


def test_a_result_of_zero_does_not_blank_a_logarithmic_axis():
    sliders = [Slider(symbols.connector_loss, "Connectors", 0, 4, 2, step=1)]
    fixed = {"channel_loss": 4, "attenuation": "0.4 dB/km"}
    reach = {"Reach": (laws.loss_limited_reach, "km")}
    assert "0.1" in drawn_texts(calculator(reach, sliders, fixed=fixed, y_scale={"type": "log"}))


def test_a_slider_must_run_upwards():
    slider = Slider(symbols.slice_gpus, "Slice", 64, 8, 16)
    with pytest.raises(InputError, match="Slice: a slider must run from low to high"):
        calculator({"Racks": (laws.working_domains, "")}, [slider], fixed={"active_gpus": 640})


def test_a_logarithmic_slider_shows_its_value_and_not_its_logarithm():
    slider = Slider(symbols.active_gpus, "GPUs", 1000, 1e6, 47_000)
    chart = calculator({"Gap": (laws.job_mtbi, "h")}, [slider], fixed={"gpu_mtbi": "47k GPU-hours"})
    assert drawn_texts(chart)[-2:] == ["Gap: 1 h", "GPUs, as set: 47,000"]


def test_no_label_ends_the_script_of_a_saved_page():
    label = "</script><!-- x"
    slider = Slider(symbols.active_gpus, label, 1, 9, 3)
    chart = calculator({label: (laws.job_mtbi, "h")}, [slider], fixed={"gpu_mtbi": 1})
    plain = alt.Chart(alt.sequence(0, 2)).mark_point().encode(alt.X("data:Q", title=label))
    for html in (chart.to_html(), render(plain, ".html").decode()):
        assert "script><" in html
        assert "</script><!" not in html
        assert "<!-- x" not in html
    assert label in [text.replace("\N{WORD JOINER}", "") for text in drawn_texts(chart)]
