"""Charts as notebook output."""

import sys

import altair as alt
import pandas as pd

from prometheus_model.report import captions as charts
from prometheus_model.report.captions import specification


def test_the_last_bits_of_a_float_do_not_change_a_chart():
    def spec(value):
        return specification(alt.Chart(pd.DataFrame({"x": [value]})).mark_point().encode(x="x"), "")

    assert spec(0.3) == spec(0.1 + 0.2) != spec(0.30001)


def test_a_chart_is_also_html_on_colab(monkeypatch):
    emitted = []
    monkeypatch.setattr(charts, "emit", emitted.append)
    monkeypatch.setitem(sys.modules, "google.colab", None)
    charts.figure(alt.Chart(pd.DataFrame({"x": [1]})).mark_point().encode(x="x"), "", "")
    assert "vegaEmbed" in emitted[0]["text/html"]
