import numpy as np
import pandas as pd
import pytest
from scipy.integrate import solve_ivp

from prometheus_model import figures, verify
from prometheus_model.report.studies import power
from prometheus_model.simulate.storage import Store, pass_through


def test_the_parts_of_catalina_sum_to_the_ledgers_value_and_at_tdp_to_metas_earlier_one():
    assert power.catalina_parts(960)["power"].sum() == pytest.approx(
        verify().catalina_power._implied.value
    )
    assert power.catalina_parts(1200)["power"].sum() == pytest.approx(140e3, rel=0.05)


def test_the_example_is_rated_as_523_domains_whose_batteries_last_four_minutes():
    assert power.rating(37_656) == pytest.approx(523 * 120e3)
    assert power.bbu_energy() == pytest.approx(523 * 8 * 15e3 * 240)


def test_the_implied_waiting_power_gives_back_metas_swing():
    swings = [64 * (1200 - 1200 * share) / 120e3 for share in power.implied_waiting_share(1200)]
    assert swings == pytest.approx([0.4, 0.3])


def test_the_range_of_storage_runs_between_simulated_extremes():
    def simulated(idle, limit):
        step = np.full(6000, 32_768 * 960 * (1 - idle))
        return -pass_through(step, 0.05, Store(ramp_limit=limit / 60), start=0).level.min()

    found = power.step_storage_range("idle_power_share", "grid_ramp_limit")
    assert found == pytest.approx((simulated(0.25, 20e6), simulated(0.05, 10e6)), rel=2e-3)


def test_a_rotor_driven_by_the_surplus_torque_reaches_the_overspeed_on_time():
    inertia = 2 * figures.generator_inertia.value
    time = power.overspeed_time(0.1, 0.05)
    speed = solve_ivp(lambda _, speed: 0.1 / speed / inertia, (0, time), [1], rtol=1e-9).y
    assert speed[0, -1] == pytest.approx(1.05)


@pytest.mark.parametrize("kind", ["Capacitors", "BESS"])
@pytest.mark.parametrize("task", ["Swing", "Start", "Stop"])
def test_a_store_of_the_size_given_does_its_task_and_a_smaller_one_does_not(task, kind):
    job, limit, tick = power.load(), figures.grid_ramp_limit.value, 0.02
    times = (np.arange(8000) + 0.5) * tick
    wave = job.swing * (times % job.period < job.period * job.duty)
    load, start, allowed = {
        "Swing": (wave, wave.mean(), 0),
        "Start": (np.full(8000, job.step), 0, limit),
        "Stop": (np.zeros(8000), job.step, limit),
    }[task]

    def is_smooth(share):
        size = share * power.to_install()[kind][task]
        store = Store(size, size / power.kinds()[kind].discharge_time, allowed or None)
        supply = pass_through(load, tick, store, start).supply
        return np.abs(np.diff(supply, prepend=start)).max() <= allowed * tick + 1

    assert is_smooth(1.01)
    assert not is_smooth(0.95)


def test_the_simulated_grid_keeps_to_its_limit_only_with_enough_storage():
    limit, run = figures.grid_ramp_limit.value, power.simulate(pause=10, margin=2)
    assert run.fastest_ramp == pytest.approx(limit)
    assert power.simulate(pause=10, margin=0.2).fastest_ramp > 10 * limit
    assert np.ptp(run.steady(3)["Job"]) == pytest.approx(power.load().swing)
    assert run.means()["Job"].mean() == pytest.approx(run.flows["Job"].mean())


def test_only_the_corners_of_a_trapezium_are_kept():
    curve = pd.DataFrame({"load": np.interp(range(31), [0, 10, 20, 30], [0, 5, 5, 0])})
    assert list(power.corners(curve, 0.01).index) == [0, 10, 20, 30]
