"""A target finds an answer that exists, and prints one that meets it."""

import re

import numpy as np
import pytest

from prometheus_model import UnreachableError, plan_cluster

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")


@pytest.mark.parametrize(
    "job",
    [
        {"gpu_mtbi": "1M GPU-hours", "global_batch": 1024},
        {"gpu_mtbi": "200k GPU-hours", "global_batch": 3000},
        {"platform": "H100", "model": "Llama-3.1-70B", "global_batch": 640},
        {},
    ],
)
def test_a_deadline_is_met_if_any_size_that_brute_force_tries_meets_it(job):
    plan = plan_cluster(**job)
    steps = np.outer([1, 3, 5, 375], 2 ** np.arange(23)).ravel()
    sizes = np.r_[steps[(steps > 1e3) & (steps < 8e6)], np.geomspace(1e4, 4e6, 150).round()]
    best = plan.sweep(active_gpus=sizes).sort_values("days").iloc[0]
    solved = plan.solve(days=best["days"] * (1 + 1e-9))
    assert solved["active_gpus"] <= best["active_gpus"]
    assert solved["days"] <= best["days"] * (1 + 1e-9)


def test_a_narrow_peak_between_two_trials_is_found():
    plan = plan_cluster(step_time="2 s", checkpoint_interval="1 h")
    best = plan_cluster(step_time="2 s")["goodput"]
    assert plan.solve("checkpoint_interval", goodput=best - 1e-9)["goodput"] >= best - 1e-9
    with pytest.raises(UnreachableError):
        plan.solve("checkpoint_interval", goodput=best + 1e-6)


@pytest.mark.parametrize(
    ("name", "result", "goal", "field", "limit"),
    [
        ("reserve", "site_power", "85 MW", "site_power_w", 85e6),
        ("reserve", "goodput", "90%", "goodput", -0.9),
        ("restart_time", "goodput", "85%", "goodput", -0.85),
        ("gpu_mtbi", "goodput", "92%", "goodput", -0.92),
        ("pue", "site_power", "77 MW", "site_power_w", 77e6),
        ("tokens", "days", "100", "days", 100),
        ("mfu", "days", "7", "days", 7),
        ("gpu_price", "capital_cost", "1B", "capital_cost", 1e9),
        ("power_limit", "power_headroom", "10 MW", "power_headroom_w", -10e6),
        ("grid_connections", "ramp_time", "1 min", "ramp_time_s", 60),
    ],
)
def test_the_printed_answer_meets_the_target_when_it_is_typed_back(
    name, result, goal, field, limit
):
    plan = plan_cluster(step_time="2 s")
    solved = plan.solve(name, **{result: goal})["solved"]
    again = plan.changed(**{name: solved["text"]})
    assert np.sign(limit) * again[field] <= limit
    assert again.explain(name).value == pytest.approx(solved["value"], rel=1e-3)


def test_the_search_passes_over_values_that_have_no_layout():
    steps = plan_cluster().sweep(tp=range(1, 129)).set_index("tp")["step_s"]
    assert plan_cluster().solve("tp", step="3.5 s")["tp"] == steps.index[steps <= 3.5].max() > 2


def test_the_most_gpus_that_keep_an_mfu():
    solved = plan_cluster().solve(mfu="13%")
    larger = plan_cluster().sweep(active_gpus=solved["active_gpus"] + np.arange(1, 90_000, 1000))
    assert solved["mfu"] >= 0.13 > larger["mfu"].max()


@pytest.mark.parametrize("target", [{"goodput": 0.8}, {"days": 175}])
def test_the_teeth_of_the_reserve_hide_no_answer(target):
    plan = plan_cluster(platform="Trainium2", mfu=0.3, reserve="2%")
    every = plan.sweep(active_gpus=np.arange(1, 60_000))
    most, fewest = every.query("goodput >= 0.8").index[-1], every.query("days <= 175").index[0]
    assert plan.solve(**target)["active_gpus"] == 1 + (fewest if "days" in target else most)


def test_an_unreachable_target_gives_a_best_that_can_be_typed_back_and_sound_advice():
    plan = plan_cluster(gpu_price="$50k", slice_gpus=72)
    with pytest.raises(UnreachableError) as error:
        plan.solve("reserve", run_cost="$8M")
    best, at = re.search(r"best is ([\d,]+), at reserve = (.*?%)", str(error.value)).groups()
    assert plan.changed(reserve=at)["run_cost"] == pytest.approx(int(best.replace(",", "")), 1e-4)
    with pytest.raises(UnreachableError, match="raising reserve"):
        plan_cluster(platform="Trainium2", mfu=0.3, reserve="2%").solve(days=20)


def test_a_deadline_that_one_gpu_meets_needs_one():
    assert plan_cluster(parameters="1B", tokens="1B").solve(days=30)["active_gpus"] == 1


@pytest.mark.parametrize("pace", [{"parameters": "70B"}, {"model": "Llama-3.1-70B", "mfu": "30%"}])
def test_an_easy_deadline_gets_the_fewest_gpus_that_hold_the_model(pace):
    plan = plan_cluster(platform="H100", tokens="1B", **pace).solve(days=30)
    assert plan["active_gpus"] == 10  # 840 GB of state, at 85.5 GB each
    assert plan["limit"] != "memory" == plan.changed(active_gpus=9)["limit"]
