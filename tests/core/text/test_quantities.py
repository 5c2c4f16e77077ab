"""Numbers, units and the intervals that printed figures allow."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prometheus_model import InputError, convert, quantity, show, symbols
from prometheus_model.core.text.hedges import read_printed


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("47k GPU-hours", 47_000 * 3600),
        ("47 thousand GPU hours", 47_000 * 3600),
        ("13,4 TB", 13.4e12),
        ("32 768", 32768),
        ("32\u202f768", 32768),
        ("32,768", 32768),
        ("1.000.000", 1e6),
        ("1.234,5", 1234.5),
        ("0,125", 0.125),
        ("1.468", 1.468),
        ("2.788M", 2_788_000),
        ("2,664K", 2_664_000),
        ("1e6", 1e6),
        (".5", 0.5),
        ("405B", 405e9),
        ("2 B", 2),
        ("~120kW", 120e3),
        ("120 KW", 120e3),
        ("800G", 1e11),
        ("400 Gbps", 5e10),
        ("1 GiB", 2**30),
        ("1 Gb", 1.25e8),
        ("2%", 0.02),
        ("2 per day", 2 / 86400),
        ("2 a day", 2 / 86400),
        ("0.2 dB/km", 2e-4),
        ("17 ps/(nm km)", 17e-6),
        ("−3 dB", -3),
        ("10 dBm", 0.01),
        ("1 MWh", 3.6e9),
        ("720 pflops", 720e15),
        ("5 µs", 5e-6),
        ("0.09 ps/nm²/km", 90),
        ("1 exabyte", 1e18),
        ("72 GPUs", 72),
        ("10²", 100),
        ("nearly half a million", 5e5),
    ],
)
def test_values_as_people_type_them(text, value):
    assert quantity(text) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("192 gb", "could be GB or Gb"),
        ("5 mw", "could be MW or mW"),
        ("nan", "not a number"),
        ("", "not a number"),
        ("1,2,3", "decimal mark"),
        ("1234,567", "decimal mark"),
        ("5-10%", "is a range"),
        ("1e999999999", "too large"),
        ("1 m**9**9**9", "cannot read the unit"),
        ("3 4", "cannot read the unit"),
        ("1" * 300, "at most 200 characters"),
        ("1 s/(", "cannot read the unit"),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        quantity(text)


def test_a_bare_g_is_a_bit_rate_only_where_one_is_expected():
    assert symbols.nic_bandwidth.read("800G") == 1e11
    with pytest.raises(InputError, match="needs a unit"):
        symbols.hbm_bandwidth.read("800G")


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


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((0.14917, "%"), "14.9%"),
        ((1382.4e12, "TB/s"), "1,382 TB/s"),
        ((9.999,), "10"),
        ((-0.0,), "0"),
        ((3.8e25,), "3.8e+25"),
    ],
)
def test_printing(arguments, text):
    assert show(*arguments) == text
