"""The intervals that printed figures allow."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prometheus_model import InputError, convert
from prometheus_model.core.text.hedges import read_printed


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from(
            [*"0123456789.,-e kMxBs/%()^", "about ", "over ", " to ", "dBm", "tens of "]
        ),
        max_size=9,
    )
)
def test_any_text_is_read_or_refused_cleanly(pieces):
    try:
        printed = read_printed("".join(pieces))
    except InputError:
        return
    slack = 1e-12 * abs(printed.face)
    assert printed.interval.low - slack <= printed.face <= printed.interval.high + slack


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("5,184", 5184, 5184),
        ("13.4 TB", 13.35, 13.45),
        ("720 PFLOPS", 719.5, 720.5),
        ("1.50x", 1.495, 1.505),
        ("9x", 8.5, 9.5),
        ("47k", 46_500, 47_500),
        ("about 13%", 12.35, 13.65),
        ("about 2%", 1.5, 2.5),
        ("about 1,000,000", 950_000, 1_050_000),
        ("nearly 1,000", 900, 1000),
        ("over 7 h", 7, math.inf),
        ("under 5 s", 0, 5),
        ("5-10%", 5, 10),
        ("500 m to 2 km", 0.5, 2),
        ("-3 to 3 dBm", -3, 3),
        ("1e-3", 5e-4, 15e-4),
        ("several Pb/s", 2, 10),
        ("tens of thousands", 2e4, 1e5),
        ("hundreds of thousands", 2e5, 1e6),
        ("over tens of MW", 20, math.inf),
        ("millions", 1e6, 1e9),
        ("millions of miles", 1e6, 1e9),
        ("hours", 1, 24),
        ("seconds", 1, 60),
        ("milliseconds", 1, 1000),
        ("gigawatt scale", 1, 10),
        ("2x400 Gb/s", 799, 801),
    ],
)
def test_the_interval_that_words_allow(text, low, high):
    printed = read_printed(text)
    assert [convert(end, printed.unit.text) for end in printed.interval] == pytest.approx(
        [low, high]
    )
