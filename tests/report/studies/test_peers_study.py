import pytest

from prometheus_model import figures, quantity, verify
from prometheus_model.data.recovery import recovery_settings
from prometheus_model.report.studies import peers
from prometheus_model.simulate.job import Faults, Recovery, simulate

HOUR = 3600


def test_every_site_takes_more_than_its_equipment():
    sites = peers.sites()
    assert (sites["site"] / sites["IT"]).between(1.15, 1.45).all()
    assert sites["IT"].is_monotonic_decreasing


def test_the_range_for_a_rack_runs_between_its_two_published_powers():
    low, high = peers.power_range("gb200", "rack")
    assert (72 * low, 72 * high) == pytest.approx((120e3, 123.6e3), rel=1e-3)


def test_the_fabric_is_what_counting_its_ports_gives(change):
    """With three full tiers, a port from the GPUs takes five switch ports and six optics."""
    change(fabric_taper=1, fabric_copper_share=0)
    power = peers.power("gb300")
    assert power["IT"] - power["rack"] == pytest.approx(5 * 1200 / 64 + 6 * 14)


@pytest.mark.parametrize("chip", ["h100", "gb200", "gb300"])
def test_each_boundary_adds_power_and_its_range_holds_its_middle(chip):
    power = peers.power(chip)
    assert power["GPU"] < power["rack"] < power["IT"] < power["site"]
    low, high = peers.power_range(chip, "site")
    assert low < power["site"] < high


def test_a_miss_has_the_sign_of_its_side(change):
    assert peers.power_tests()["miss"]["Colossus 2 GB200"] == pytest.approx(0.11, abs=0.005)
    change(host_power="700 to 900 W")
    miss = peers.power_tests()["miss"]
    assert miss["Colossus 2 GB300"] < 0 == miss["Colossus 2 GB200"]


def test_dropping_replicas_is_the_ledgers_model_at_microsofts_size():
    check = verify(changes={"run_gpus": figures.microsoft_gpus.value}).goodput_pretraining
    assert peers.goodput(drops_replicas=True) == pytest.approx(check.as_worded.value)
    low, high = peers.goodput_range()
    assert low < peers.goodput() < high < peers.goodput(drops_replicas=True)


def test_the_lost_time_adds_up_on_both_sides():
    lost = peers.lost_time().sum() / peers.run_length()
    assert list(lost) == pytest.approx([0.1, 1 - peers.goodput()])


def test_a_simulated_run_loses_its_time_in_the_same_ways():
    span, recovery = quantity("1 year"), Recovery(**recovery_settings() | {"wide_share": 1})
    run = simulate(Faults(5.7 * HOUR), recovery, span)
    assert 8000 * span / run.interruptions == pytest.approx(figures.mtbi_training.value, rel=0.06)
    shares = peers.lost_time()["Our laws"] / peers.run_length()
    assert shares["Stopped"] == pytest.approx(run.shares["restarting"], rel=0.08)
    assert shares["Redoing work"] == pytest.approx(run.shares["undone"], rel=0.08)
    assert peers.goodput() == pytest.approx(run.goodput, abs=0.003)
