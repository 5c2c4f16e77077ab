"""Goodput and spares against published cases, other solvers and the event simulation."""

import math
from dataclasses import asdict
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import vega
from scipy import optimize, stats

from prometheus_model import InputError, ValidityWarning, convert, figures, laws
from prometheus_model.measure import sparing_study
from prometheus_model.measure.simulation import (
    Faults,
    Pool,
    Recovery,
    confidence_interval,
    simulate,
)

NO_ROLLBACK = Recovery(interval=math.inf, save_time=0, restart_time=0, wide_share=0)


def within_simulation(value, samples):
    """Inside the 99.9% interval, which must be narrow enough to mean something."""
    low, high = confidence_interval(samples, 0.999)
    assert high - low < 0.25 * value
    return low < value < high


@pytest.mark.parametrize(
    ("save", "mtbf", "restart"), [(60, 11124, 300), (3000, 11124, 300), (5, 194.4, 600)]
)
def test_the_optimum_against_a_numerical_search(save, mtbf, restart):
    job = {"save_time": save, "restart_time": restart, "job_mtbf": mtbf}
    found = optimize.minimize_scalar(
        lambda t: -laws.checkpoint_goodput(interval=t, **job), bounds=(1, 1e4)
    )
    assert laws.optimal_checkpoint_interval(save_time=save, job_mtbf=mtbf) == pytest.approx(
        found.x, rel=1e-5
    )
    assert laws.best_checkpoint_goodput(**job) == pytest.approx(-found.fun, rel=1e-9)


def test_the_optimum_is_accurate_from_the_branch_point_to_far_beyond():
    ratios = [*np.geomspace(1e-18, 100, 41).tolist(), 1.599, 1.601]
    with mpmath.workdps(60):
        precise = [float(1 + mpmath.lambertw(-mpmath.exp(-1 - mpmath.mpf(x)))) for x in ratios]
    law = laws.optimal_checkpoint_interval
    assert law(save_time=ratios, job_mtbf=1) == pytest.approx(precise, rel=1e-13, abs=0)
    in_browser = vega.evaluate(law.vega(save_time=repr(x), job_mtbf="1") for x in ratios)
    assert in_browser == pytest.approx(precise, rel=1e-7, abs=0)
    assert law(save_time=0, job_mtbf=1) == 0


def test_young_and_daly():
    job = {"save_time": 60, "job_mtbf": 11124}
    assert laws.young_interval(**job) == pytest.approx(1155.4, abs=0.05)
    assert laws.daly_interval(**job) == pytest.approx(
        laws.optimal_checkpoint_interval(**job), rel=1e-5
    )
    with pytest.warns(ValidityWarning, match="too long"):
        laws.young_interval(save_time=3000, job_mtbf=11124)


def test_a_goodput_is_met_at_two_intervals():
    job = {"save_time": 60, "restart_time": 300, "job_mtbf": 11124}
    short, long = laws.checkpoint_goodput.solve("85%", "interval", **job)
    assert short < 1115 < long
    assert laws.checkpoint_goodput.interval(interval=(short, long), **job) == pytest.approx(
        (0.85, 0.875762)
    )


def test_a_hopeless_job_has_no_goodput_and_no_error():
    assert laws.checkpoint_goodput(interval=1e6, save_time=1, restart_time=1e6, job_mtbf=1) == 0


def test_the_clocks_convert_both_ways():
    wall = laws.wall_clock_mtbi(job_mtbf=1000, restart_time=[0, 1, 300, 990])
    assert laws.mtbf_from_wall_clock(job_mtbi=wall, restart_time=[0, 1, 300, 990]) == pytest.approx(
        1000
    )
    with pytest.raises(InputError, match="no rate of faults"):
        laws.mtbf_from_wall_clock(job_mtbi="18 min", restart_time="10 min")


def test_ft_hsdps_44_and_80_percent():
    job = {"job_mtbi": "18 min", "replicas": 12}
    before = laws.replica_goodput(**job, stall_time="10 min", rejoin_time=0)
    after = laws.replica_goodput(**job, stall_time="3 min", rejoin_time="7 min")
    assert (round(before, 2), round(after, 2)) == (
        figures.hsdp_goodput_before.value,
        figures.hsdp_goodput_after.value,
    )


def test_the_research_clusters_projection():
    job = {"save_time": 0, "restart_time": "5 min", "job_mtbf": 86400 / (6.5e-3 * 2000)}
    assert (
        round(laws.checkpoint_goodput(interval="1 h", **job), 1) == figures.rsc_goodput_hourly.value
    )
    assert (
        round(laws.checkpoint_goodput(interval="5 min", **job), 2)
        == figures.rsc_goodput_frequent.value
    )


def test_llama_3s_mtbi():
    run = {"active_gpus": 16384, "span": "54 d", "interruptions": 419}
    found = [
        laws.observed_mtbi(**run),
        *(law(**run, confidence=0.95) for law in (laws.mtbi_lower_bound, laws.mtbi_upper_bound)),
    ]
    assert convert(np.array(found), "h").round().tolist() == [50677, 46049, 55902]


@pytest.mark.parametrize("gpus", [72, 36])
def test_the_sparing_papers_best_reserves(gpus):
    assert round(sparing_study.yields(gpus).idxmax(), 3) == pytest.approx(
        figures[f"sparing_best_{gpus}"].value
    )


def test_the_papers_preference_for_64_of_72_does_not_follow_from_yield_alone():
    assert sparing_study.yields(72, 8).max() < sparing_study.yields(72).max()


def test_a_rare_shortage_against_exact_fractions():
    u = Fraction(1, 1000)
    exact = sum(math.comb(523, k) * u**k * (1 - u) ** (523 - k) for k in range(41, 524))
    assert exact < 1e-60
    found = laws.shortage_probability(units=523, spares=40, unavailability=0.001)
    assert found == pytest.approx(float(exact), rel=1e-11, abs=0)
    assert list(laws.shortage_probability(units=5, spares=[5, 0, 0], unavailability=[1, 0, 1])) == [
        0,
        0,
        1,
    ]


def test_spares_needed_against_the_negative_binomial():
    needed, down = np.array([[1], [64], [512], [10**6]]), np.array([1e-6, 0.003, 0.05, 0.7])
    found = laws.spares_needed(needed_units=needed, unavailability=down, risk=0.01)
    assert found.tolist() == stats.nbinom.ppf(0.99, needed, 1 - down).tolist()
    assert laws.spares_needed(needed_units=512, unavailability=0, risk=0.01) == 0


def test_a_few_spares_against_the_negative_binomial():
    random = np.random.default_rng(0)
    needed, risk = random.integers(1, 5000, 5000), 10 ** random.uniform(-4, -0.1, 5000)
    down = np.minimum(random.uniform(0, 0.5, 5000), 25 / needed)
    found = laws.spares_needed(needed_units=needed, unavailability=down, risk=risk)
    assert found.tolist() == stats.nbinom.isf(risk, needed, 1 - down).tolist()


@pytest.mark.parametrize("spares", [0, 1, 2, 3, 4, 5])
def test_a_risk_that_is_met_exactly_needs_no_further_spare(spares):
    risk = float(f"1e-{spares + 1}")
    assert laws.spares_needed(needed_units=1, unavailability=0.1, risk=risk) == spares


def test_solving_for_spares_gives_the_fewest_that_are_enough():
    found = laws.shortage_probability.solve("1%", "spares", units=400, unavailability=0.0232)
    assert found == [stats.binom.ppf(0.99, 400, 0.0232)]


def test_a_rollout_against_scheduling_its_pods():
    for parallel in (1, 3, 11, 40):
        crews = np.zeros(parallel)
        for _ in range(0, 100_000, 3072):
            crews[crews.argmin()] += 2
        assert (
            laws.rollout_time(
                installed_gpus=100_000, pod_gpus=3072, parallel_pods=parallel, pod_time=2
            )
            == crews.max()
        )


def test_a_fix_against_thinning_random_faults():
    random = np.random.default_rng(0)
    left = ~((random.random(10**6) < 0.35) & (random.random(10**6) < 0.6))
    assert laws.improved_mtbi(gpu_mtbi=1, cause_share=0.35, removed_share=0.6) == pytest.approx(
        1 / left.mean(), rel=2e-3
    )


@pytest.mark.parametrize(
    ("law", "recovery"),
    [
        (laws.checkpoint_goodput, Recovery(300, 40, 200)),
        (laws.checkpoint_goodput, Recovery(900, 300, 1200)),
        (laws.async_checkpoint_goodput, Recovery(300, 10, 200, flight_time=250)),
        (laws.recovery_goodput, Recovery(300, 10, 600, 100, 0.25, 180, 420, 12)),
        (laws.recovery_goodput, Recovery(300, 30, 900, 200, 0.1, 400, 3000, 3)),
    ],
)
def test_goodput_against_the_simulation(law, recovery):
    inputs = asdict(recovery) | {"job_mtbf": 1000}
    predicted = law(**{variable.name: inputs[variable.name] for variable in law.inputs})
    runs = [simulate(Faults(1000), recovery, 2e6, seed=seed) for seed in range(16)]
    assert within_simulation(predicted, [run.goodput for run in runs])
    assert all(sum(run.shares.values()) == pytest.approx(1) for run in runs)


def test_each_cause_of_lost_time_against_the_simulation():
    recovery = Recovery(300, 30, 600, 100, 0.3, 180, 900, 4)
    inputs, left = asdict(recovery) | {"job_mtbf": 1000}, 1
    runs = [simulate(Faults(1000), recovery, 2e6, seed=seed) for seed in range(16)]
    causes = {
        "restarting": "running",
        "undone": "kept",
        "saving": "working",
        "stalled": "unstalled",
        "replica out": "present",
    }
    for cause, name in causes.items():
        law = laws[f"{name}_share"]
        share = law(**{variable.name: inputs[variable.name] for variable in law.inputs})
        assert within_simulation(left * (1 - share), [run.shares[cause] for run in runs])
        left *= share


def test_the_wall_clock_against_the_simulation():
    gaps = [
        2e6 / simulate(Faults(1000), Recovery(600, 50, 500), 2e6, seed=s).interruptions
        for s in range(16)
    ]
    assert within_simulation(laws.wall_clock_mtbi(job_mtbf=1000, restart_time=500), gaps)
    assert not within_simulation(1000 + 500, gaps)


def test_both_levels_of_spares_against_the_simulation():
    pool = Pool(
        racks=20, spare_racks=2, repair_time=100, trays=6, spare_trays=1, tray_fault_share=0.9
    )
    tray = laws.unavailability(unit_mtbf=20 * 6 * 8 / 0.9, repair_time=100)
    rack = laws.unavailability(unit_mtbf=20 * 8 / 0.1, repair_time=100)
    down = laws.domain_unavailability(
        units=6, spares=1, unavailability=tray, rack_unavailability=rack
    )
    runs = [simulate(Faults(8), NO_ROLLBACK, 1e5, pool, seed) for seed in range(12)]
    short = laws.shortage_probability(units=20, spares=2, unavailability=down)
    assert within_simulation(short, [run.short_share for run in runs])
    assert within_simulation(short, [run.shares["short of racks"] for run in runs])


@pytest.mark.parametrize("faults", [Faults(1000, shape=0.6), Faults(1000, burst_size=3)])
def test_the_closed_form_is_pessimistic_when_faults_cluster(faults):
    assert len(faults.times(1e8, np.random.default_rng(0))) == pytest.approx(1e5, rel=0.03)
    runs = [simulate(faults, Recovery(300, 40, 200), 2e6, seed=seed).goodput for seed in range(8)]
    predicted = laws.checkpoint_goodput(interval=300, save_time=40, restart_time=200, job_mtbf=1000)
    assert predicted < confidence_interval(runs, 0.999)[0]


def test_the_simulation_is_seeded_and_its_events_do_not_grow_with_the_racks():
    def run(racks, seed=0):
        return simulate(Faults(1000), Recovery(300, 40, 200), 1e6, Pool(racks, 5, 100), seed)

    assert run(100) == run(100) != run(100, seed=1)
    assert run(10**9).events == pytest.approx(run(100).events, rel=0.01)
