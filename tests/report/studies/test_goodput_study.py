import dataclasses

import numpy as np
import pytest

from prometheus_model import laws, plan_cluster
from prometheus_model.report.studies import goodput, mtbi


def test_the_largest_job_is_the_one_that_the_planner_solves_for():
    solved = plan_cluster(step_time="1 s", steady_loss=0, **goodput.settings()).solve(goodput=0.85)[
        "active_gpus"
    ]
    assert goodput.largest_job().central == pytest.approx(solved, abs=2)


def test_a_simulation_of_the_largest_job_keeps_metas_goodput_and_splits_its_time_alike():
    gpus = goodput.largest_job().central
    simulated, shares = goodput.simulated_shares(gpus), goodput.time_shares(gpus)
    assert simulated.low["training"] < 0.85 < simulated.high["training"]
    assert shares.between(simulated.low, simulated.high).all()
    assert shares.sum() == pytest.approx(1)


def test_faults_as_uneven_as_the_logs_raise_goodput():
    clustered = goodput.simulated_shares(300_000, mtbi.fault_log().weibull_shape)
    assert clustered.low["training"] > goodput.of_job(300_000)


def test_the_research_clusters_job_gets_about_what_its_paper_projects():
    job = goodput.research_cluster()
    found = laws.checkpoint_goodput(interval=np.array([3600, 300]), **job)
    assert found == pytest.approx([0.7, 0.93], abs=0.025)


@pytest.mark.parametrize("changes", [{}, {"hsdp_stall_time": "1 min"}, {"hsdp_replicas": 2}])
def test_the_sum_on_paper_comes_close_to_the_exact_size(change, changes):
    change(**changes)
    exact = goodput.size_at_goal()
    assert goodput.on_paper(goodput.job(exact)["interval"]).gpus == pytest.approx(exact, rel=0.03)


def test_no_other_interval_does_better():
    job = goodput.job(50_000)
    tried = laws.recovery_goodput(**job | {"interval": np.geomspace(30, 3600, 200)})
    assert tried.max() == pytest.approx(goodput.of_job(50_000), rel=1e-5)


def test_the_range_holds_random_draws_of_the_assumptions():
    random, largest = np.random.default_rng(0), goodput.largest_job()
    slower = 2 ** random.uniform(-1, 1, 300)
    sizes = goodput.size_at_goal(
        restart_time=600 * slower,
        stall_time=180 * slower,
        rejoin_time=420 * slower,
        wide_share=random.uniform(0.05, 0.45, 300),
        save_time=random.uniform(0.1, 4, 300),
        flight_time=random.uniform(5, 55, 300),
        mtbi_gpus=random.uniform(8000, 100_000, 300),
    )
    assert largest.low < sizes.min() < largest.central < sizes.max() < largest.high
    at, beyond = goodput.of_job([largest.high, largest.high + 1], **goodput.kindest())
    assert at >= 0.85 > beyond


def test_the_assumption_that_moves_it_most_follows_the_figures(change):
    assert goodput.largest_job().moved_most_by == "the time that a recovery takes"
    change(recovery_time_factor=1)
    assert goodput.largest_job().moved_most_by == "the share of faults that force a rollback"


@pytest.mark.parametrize("hours", [20_000, 200_000])
def test_the_largest_job_grows_with_the_mtbi(change, hours):
    before = dataclasses.astuple(goodput.largest_job())[:3]
    change(mtbi_after_fixes=f"{hours} GPU-hours")
    after = dataclasses.astuple(goodput.largest_job())[:3]
    assert np.divide(after, before) == pytest.approx(hours / 54_000, rel=0.1)


def test_no_job_keeps_the_goal_on_gpus_that_fail_every_minute():
    assert goodput.size_at_goal(gpu_mtbi=60) == 0
