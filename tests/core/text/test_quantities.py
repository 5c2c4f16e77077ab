"""Numbers and units as people type them."""

import pytest

from prometheus_model import InputError, quantity, symbols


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
