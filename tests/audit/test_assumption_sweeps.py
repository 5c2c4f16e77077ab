"""The assumption that matters most to a plausible figure, and the result across its range."""

import numpy as np
import pytest

from prometheus_model import verify
from prometheus_model.audit.sweeps import widest_sweep
from prometheus_model.core.intervals import Interval

PLAUSIBLE = [id for id, check in verify().items() if check.verdict == "plausible"]
INPUTS = """id,published,formula,kind
wide,0 to 100,,assumed
narrow,1 to 3,,assumed
idle,0 to 1000,,assumed
floor,over 2,,assumed
"""


def sweep_of(write, published, formula):
    return widest_sweep(verify(write(f'{INPUTS}total,{published},"{formula}",\n')).total.reading)


def meeting_of(sweep):
    return sweep.reading.limit(sweep.assumption.id, others_vary=True)


@pytest.mark.parametrize(
    ("formula", "chosen"),
    [
        ("wide + 49 * narrow", "wide"),
        ("wide + 51 * narrow", "narrow"),
        ("idle / 1000 + wide * narrow", "wide"),
        ("narrow + wide * (100 - wide) / 10", "wide"),  # which gives the same at both its ends
        ("50 * narrow + wide", "narrow"),  # a tie
        ("1000 * floor + narrow", "narrow"),
    ],
)
def test_the_assumption_that_moves_the_result_furthest_is_chosen(write, formula, chosen):
    assert sweep_of(write, "over 1", formula).assumption.id == chosen


@pytest.mark.parametrize("formula", ["2 + 0 * idle", "floor"])
def test_none_is_chosen_if_no_range_moves_the_result(write, formula):
    assert sweep_of(write, "over 1", formula) is None


def test_the_line_the_spread_and_where_it_meets_the_figure(write):
    sweep = sweep_of(write, "40 to 50", "wide + narrow")
    assert sweep.at_face == pytest.approx(sweep.values + 2)
    assert np.ravel(sweep.spread(10.0)) == pytest.approx([11, 13])
    assert meeting_of(sweep) == pytest.approx((37, 49), abs=1e-3)


def test_a_figure_too_precise_for_the_steps_is_still_met(write):
    assert meeting_of(sweep_of(write, "40.30", "wide")) == pytest.approx((40.295, 40.305), abs=1e-3)


def test_impossible_values_are_left_out(write):
    sweep = sweep_of(write, "over 1", "sqrt(wide - 25)")
    assert (sweep.values[0], sweep.at_face[0]) == pytest.approx((25, 0))


@pytest.mark.parametrize("id", PLAUSIBLE)
def test_a_row_of_the_ledger_agrees_with_a_full_search_and_with_its_support(id):
    reading = verify()[id].reading
    sweep = widest_sweep(reading)
    low, high = sweep.assumption.printed.interval

    def searched(value):
        return reading.over(instead={sweep.assumption.id: Interval(value, value)})

    for value in np.linspace(low, high, 5):
        spread = np.ravel(sweep.spread(value))
        assert spread == pytest.approx(searched(value).interval, abs=np.ptp(reading.interval) / 100)
    for edge, step in zip(meeting_of(sweep), np.array([-1, 1]) * (high - low) / 500, strict=True):
        assert searched(edge - step).meets(reading.target)
        assert not (low < edge + step < high and searched(edge + step).meets(reading.target))
    share = np.ptp(meeting_of(sweep)) / (high - low)
    if len(reading.assumptions) == 1:
        assert verify()[id].support == pytest.approx(share, abs=0.02)
    else:
        assert verify()[id].support <= share
