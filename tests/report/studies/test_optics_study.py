import numpy as np
import pytest

from prometheus_model import convert
from prometheus_model.report.studies import optics


@pytest.mark.parametrize(("edge", "listed"), [("shortest", -59), ("longest", 33)])
def test_the_edge_lanes_meet_the_limits_listed_for_ten_km(edge, listed):
    over_ten_km = optics.edge_lane(edge)["dispersion"] * 10e3
    assert convert(over_ten_km, "ps/nm") == pytest.approx(listed, abs=0.5)


def test_no_other_power_gives_a_line_much_more_margin():
    swept = optics.margin(100e3, launch_power=np.geomspace(1e-4, 3e-2, 400))
    assert optics.margin(100e3) == pytest.approx(swept.max(), abs=0.01)


def test_amplifier_noise_follows_the_planners_rule():
    # OSNR = 58 + launch dBm - span loss - noise figure, with 2 dB each of connectors and filters.
    line = optics.line(100e3, launch_power=1e-3, attenuation=0.2e-3, noise_figure=5)
    in_tenth_nm = optics.noise_shares(line)["amplifier"] * 12.5 / 118.203
    assert -10 * np.log10(in_tenth_nm) == pytest.approx(58 - 24 - 5, abs=0.1)


def test_the_reach_of_a_span_is_what_a_scan_finds():
    lengths = np.arange(80e3, 160e3, 100)
    scanned = lengths[optics.margin(lengths) >= 0].max()
    assert optics.span_reach() == pytest.approx(scanned, abs=150)


def test_a_transmitter_noisier_than_the_receiver_allows_reaches_nowhere():
    assert optics.span_reach(tx_osnr=26) == 0


def test_the_whole_range_holds_the_range_of_its_weightiest_part():
    assert optics.weightiest_assumption() == "attenuation"
    (least, most), (low, high) = optics.span_reach_range(), optics.span_reach_range("attenuation")
    assert least < low < optics.span_reach() < high < most


def test_the_law_follows_gnpy_more_closely_than_a_plain_sum():
    errors = optics.gnpy_errors()
    assert errors["law"].max() < 0.1
    assert errors["plain"].median() < 0.1 < errors["plain"].max()


def test_the_longest_links_are_the_ratings_or_where_the_budget_ends():
    links = optics.longest_links()
    lengths = [500, 500, 3e3, 6e3, 4.3 / 0.47e-3, 40e3, optics.span_reach(), 19.5 / 0.225e-3]
    assert links["length"].iloc[:8].tolist() == pytest.approx(lengths, rel=1e-3)
    assert links["stopped_by"].tolist() == ["rated reach"] * 4 + ["loss"] + ["loss", "noise"] * 2
