"""Tables as plain HTML, and the ledger's rows with their sources and plots."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from prometheus_model import InputError, figures, verify
from prometheus_model.charts.style import BLUE, GREEN
from prometheus_model.data.citing import label
from prometheus_model.report import table, verdicts
from prometheus_model.report.assumption_plot import assumption_plot


def test_a_table_is_whole_and_escaped():
    html = table(pd.DataFrame({"a": [*range(499), "<b>"]})).bundle["text/html"]
    assert html.count("<tr>") == 501
    assert "&lt;b&gt;" in html


def rows(*ids):
    return BeautifulSoup(verdicts(*ids, in_full=True).bundle["text/html"], "html.parser")


@pytest.fixture(scope="module")
def ledger():
    return rows(*verify())


def test_each_row_names_and_links_the_source_of_its_figure_and_of_each_input(ledger):
    for id, check in verify().items():
        items = {item.code.text: item for item in ledger.select(f"#{id} li:has(code)")}
        for figure in (figures[name] for name in [id, *check.to_dict()["inputs"]]):
            links = {link.text: link["href"] for link in items[figure.id].select("a")}
            if figure.kind == "assumed":
                assert links["assumed"] == f"assumptions.ipynb#{figure.id}"
            else:
                assert links[label(figure.source)] == f"bibliography.ipynb#{figure.source}"


def test_a_working_opens_from_words_that_promise_only_what_is_there(ledger):
    assert ledger.select_one("#catalina_hbm_total summary").text == "Working and sources"
    assert ledger.select_one("#domain_gpus summary").text == "Source"


def test_a_name_keeps_its_capital_after_a_statements_colon():
    statements = "\n".join(figure.statement for figure in figures.values())
    names = {name.lower() for name in re.findall(r"(?<=[a-z] )[A-Z]\w+", statements)}
    names -= set(re.findall(r"(?<=[a-z] )[a-z]\w+", statements))  # such as the rack of "Open Rack"
    assert "blackwell" in names
    assert names.isdisjoint(re.findall(r"(?:^|: )([a-z]\w+)", statements, re.M))


def test_the_plausible_rows_have_a_plot_and_no_others_do(ledger):
    plotted = [row["id"] for row in ledger.select("tbody:has(svg)")]
    assert plotted == [id for id, check in verify().items() if check.verdict == "plausible"]


def test_a_plot_read_against_its_own_axes_gives_the_result_and_the_band(ledger):
    svg = ledger.select_one("#clemente_power svg")
    axes = [axis.select("text") for axis in svg.select(".role-axis-label")]

    def read(shape, axis):
        """A shape's points as values, by a line through the labels of an axis."""
        column, drop = ("xy".index(axis), 4 * (axis == "y"))  # to a label's baseline
        ticks = [(points(t["transform"])[0, column] - drop, int(t.text)) for t in axes[column]]
        return np.polyval(np.polyfit(*np.transpose(ticks), 1), points(shape["d"])[:, column])

    def points(text):
        return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", text), float)

    spread = svg.select_one(f".mark-area path[fill^='{BLUE}']")
    band = svg.select_one(f".mark-area path[fill^='{GREEN}']")
    assert np.sort(read(spread, "x"))[[0, -1]] == pytest.approx([467, 517], abs=0.05)
    assert read(spread, "y") == pytest.approx(72 * (1400 + read(spread, "x")) / 1000, abs=0.06)
    assert np.unique(read(band, "y")) == pytest.approx([135 * 0.95, 135 * 1.05], abs=0.02)
    assert all(unit in svg.text for unit in ("(kW)", "(W)"))


def test_a_plots_caption_says_where_the_figure_holds(ledger):
    limit = re.search(r"is at most \d+%", verify().power_swing.explanation)[0]
    assert limit in ledger.select_one("#power_swing .pm-plot p").text
    assert "across the whole range" in ledger.select_one("#clemente_power .pm-plot p").text


@pytest.mark.parametrize(
    ("value", "span"),
    [("400 to 600 W", "130 to 144 kW"), ("490 W", "136.01 to 136.15 kW"), ("over 400 W", None)],
)
def test_a_plot_follows_a_changed_assumption(change, value, span):
    change(host_power=value)
    assert verify().clemente_power.verdict == "plausible"
    alt_texts = [plot["aria-label"] for plot in rows("clemente_power").select("[role=img]")]
    assert [f"results of {span}" in text for text in alt_texts] == [True] * bool(span)


def test_a_plots_words_stay_text(write):
    claims = "id,published,formula,kind,statement\nx,1 to 3,,assumed,<img>\ny,4.0,2 * x,,<img>\n"
    plot = BeautifulSoup(assumption_plot(verify(write(claims)).y), "html.parser")
    assert not plot.img
    assert plot.text.count("<img>") == 3


def test_a_mistyped_id_stops_a_table_of_verdicts():
    with pytest.raises(InputError, match="example_overhead"):
        verdicts("example_overhed")
