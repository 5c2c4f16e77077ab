"""The kinds of chart that the chapters draw."""

import pandas as pd
import pytest
import vega
import vl_convert

from prometheus_model.report import (
    plots,
)
from prometheus_model.report.captions import specification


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
