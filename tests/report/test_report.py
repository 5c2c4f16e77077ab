import ast
import sys

import altair as alt
import pandas as pd
import pytest
import vega
import vl_convert

from prometheus_model import laws, show, symbols
from prometheus_model.report import (
    Slider,
    agrees,
    calculator,
    formulas,
    glue,
    pasting,
    plots,
    published,
    stated,
    table,
)
from prometheus_model.report import captions as charts
from prometheus_model.report.captions import specification


def test_a_wrong_derivation_is_refused():
    with pytest.raises(AssertionError, match="differs from ramp_storage"):
        agrees(symbols.power_step**2 / symbols.ramp_limit, laws.ramp_storage)


def test_a_glued_number_is_read_back_as_the_same_text(monkeypatch):
    emitted = []
    monkeypatch.setattr(pasting, "emit", lambda bundle, **metadata: emitted.extend(bundle.values()))
    glue(gpus=37656)
    assert ast.literal_eval(emitted[0]) == "37,656"


def test_the_released_tables_and_formulas_still_show(monkeypatch):
    assert "<td>about 13%</td>" in published("example_overhead").bundle["text/html"]
    assert "Quirk et al. 2026</a>" in stated("sparing_repair_time").bundle["text/html"]
    emitted = []
    monkeypatch.setattr(pasting, "emit", lambda bundle, **metadata: emitted.extend(bundle.values()))
    formulas("racks")
    assert laws.blast_share.latex in emitted[0]


def drawn_texts(chart):
    return vega.texts(vl_convert.vegalite_to_svg(specification(chart, "")))


def test_a_plot_shows_base_units_in_its_axis_unit_and_labels_its_marks():
    curves = pd.DataFrame({"Gap": [7200, 60]}, index=[1e3, 1e6])
    axes = plots.Axis("GPUs", log=True), plots.Axis("Time", "min")
    chart = plots.lines(curves, *axes, x_marks={"Example": 3e4}, points={"Meta": (1e4, 600)})
    assert {"Time (min)", "100", "1,000", "10k", "1M", "Example", "Meta"} <= set(drawn_texts(chart))


@pytest.mark.parametrize("plot", [plots.bars, plots.dots])
def test_rows_keep_their_order(plot):
    rows = pd.DataFrame({"value": [0.2, 0.1, 0.3]}, index=["b", "c", "a"])
    texts = drawn_texts(plot(rows, plots.Axis("Share", "%")))
    assert [text for text in texts if text in rows.index] == ["b", "c", "a"]
    assert "30" in texts


def test_a_table_is_whole_and_escaped():
    html = table(pd.DataFrame({"a": [*range(499), "<b>"]})).bundle["text/html"]
    assert html.count("<tr>") == 501
    assert "&lt;b&gt;" in html


def test_the_last_bits_of_a_float_do_not_change_a_chart():
    def spec(value):
        return specification(alt.Chart(pd.DataFrame({"x": [value]})).mark_point().encode(x="x"), "")

    assert spec(0.3) == spec(0.1 + 0.2) != spec(0.30001)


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


def test_a_chart_is_also_html_on_colab(monkeypatch):
    emitted = []
    monkeypatch.setattr(charts, "emit", emitted.append)
    monkeypatch.setitem(sys.modules, "google.colab", None)
    charts.figure(alt.Chart(pd.DataFrame({"x": [1]})).mark_point().encode(x="x"), "", "")
    assert "vegaEmbed" in emitted[0]["text/html"]
