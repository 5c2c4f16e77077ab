"""Where a plausible figure holds, in its sentence and in its plot."""

import numpy as np
import pytest

from prometheus_model import verify
from prometheus_model.core.intervals import Interval
from prometheus_model.report.assumption_plot import drawn_assumption, spread

PLAUSIBLE = [id for id, check in verify().items() if check.verdict == "plausible"]
INPUTS = """id,published,formula,kind,statement
wide,0 to 100,,assumed,"Width of a hall, in racks. We guess it."
narrow,1 to 3,,assumed
idle,0 to 1000,,assumed
floor,over 2,,assumed
"""


def check_of(write, published, formula):
    return verify(write(f'{INPUTS}total,{published},"{formula}",\n')).total


@pytest.mark.parametrize(
    ("published", "formula", "chosen"),
    [
        ("over 1", "wide + 49 * narrow", "wide"),
        ("over 1", "wide + 51 * narrow", "narrow"),
        ("over 1", "idle / 1000 + wide * narrow + 1", "wide"),
        ("over 1", "narrow + wide * (100 - wide) / 10", "wide"),  # the same at both its ends
        ("over 1", "1000 * floor + narrow", "narrow"),
        ("over 1.5", "min(narrow, wide + 1) + idle * 0", "narrow"),  # of which most is ruled out
    ],
)
def test_the_assumption_that_decides_or_moves_most_is_drawn(write, published, formula, chosen):
    assert drawn_assumption(check_of(write, published, formula).reading).id == chosen


def test_none_is_drawn_if_none_is_a_range(write):
    assert drawn_assumption(check_of(write, "over 1", "floor").reading) is None


@pytest.mark.parametrize(
    ("published", "formula", "limit", "words"),
    [
        ("40 to 50", "wide + narrow", (37, 49), "37 to 49"),
        ("40.30", "wide", (40.295, 40.305), "40.2 to 40.4"),  # too precise for the draws
        ("over 3", "sqrt(wide - 25)", (34, 100), "at least 34"),
        ("under 20", "ceil(wide / 10) * 10", (0, 20), "at most 20"),
    ],
)
def test_the_sentence_gives_the_limit_in_words(write, published, formula, limit, words):
    check = check_of(write, published, formula)
    assert check.reading.implied["wide"] == pytest.approx(limit, abs=1e-3)
    assert f"only if the width of a hall, in racks, is {words}." in check.explanation


@pytest.mark.parametrize("id", PLAUSIBLE)
def test_a_plot_agrees_with_a_full_search_and_with_its_sentence(id):
    reading = verify()[id].reading
    drawn = drawn_assumption(reading)
    least, greatest = spread(reading, drawn)
    values = np.linspace(*drawn.printed.interval, len(least))
    for i in range(0, len(values), 24):
        searched = reading.over(instead={drawn.id: Interval(values[i], values[i])}).interval
        assert (least[i], greatest[i]) == pytest.approx(
            tuple(searched), abs=np.ptp(reading.interval) / 100
        )
    meeting = values[(least <= reading.target.high) & (greatest >= reading.target.low)]
    step = values[1] - values[0]
    assert meeting[[0, -1]] == pytest.approx(tuple(reading.implied[drawn.id]), abs=step)
    assert verify()[id].support <= np.ptp(reading.implied[drawn.id]) / np.ptp(values) + 0.002
