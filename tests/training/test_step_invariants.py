"""What must be true of a training step, whatever its formulas are."""

import numpy as np
import pandas as pd
import pytest

from prometheus_model import UnreachableError, best_layouts, laws, plan_cluster, predict
from prometheus_model.training.rules import POSSIBLE
from prometheus_model.training.search import CHOICES, search_for

pytestmark = pytest.mark.filterwarnings("ignore::prometheus_model.ValidityWarning")
MODELS = ["Llama-3.2-1B", "Llama-3.1-70B", "Llama-3.1-405B", "Qwen3-235B-A22B", "DeepSeek-V3"]
ROUNDING = 1 + 1e-9


def job(seed):
    random = np.random.default_rng(seed)
    return {
        "model": MODELS[seed % 5],
        "gpu": str(random.choice(["H100", "B200", "Catalina", "Clemente"])),
        "precision": str(random.choice(["BF16", "FP8"])),
        "gpus": 2 ** int(random.integers(9, 17)),
        "seq": 2 ** int(random.integers(11, 15)),
        "global_batch": 2 ** int(random.integers(9, 14)),
    }


@pytest.fixture(scope="module", params=range(15))
def steps(request):
    """A job in 2,000 layouts, each with its own hardware. Some have too few micro-batches."""
    search, random = search_for(job(request.param)), np.random.default_rng(request.param)
    grid = search.candidates()
    rows = random.integers(len(grid["tp"]), size=2000)
    run = search.job | {name: grid[name][rows] for name in CHOICES} | dict.fromkeys(POSSIBLE, 1)
    for name in ("inner_bandwidth", "outer_bandwidth", "hbm_bandwidth", "hop_latency"):
        run |= {name: run[name] * 10 ** random.uniform(-2, 1, 2000)}
    run |= {
        "vp": random.choice([1.0, 2, 4], 2000),
        "flash_attention": random.choice([0.0, 1], 2000),
    }
    run |= {"sites": random.choice([1.0, 2], 2000), "distance": 1e6, "site_bandwidth": 1e13}
    return run


def test_nothing_beats_the_peak_or_one_micro_batchs_journey(steps):
    v = steps
    assert (
        v["global_batch"] * v["seq"] * v["token_flops"]
        < v["step_time"] * v["active_gpus"] * v["peak_flops"]
    ).all()
    journey = v["layers"] * v["layer_time"] + v["head_time"]
    assert (journey < v["step_time"]).all()
    assert (v["layers"] * v["layer_time"] * v["micro_steps"] / v["pp"] < v["step_time"]).all()


def test_no_traffic_beats_its_wire(steps):
    v = steps
    exposed = v | {"tensor_exposure": 1, "expert_exposure": 1}
    for kind in ("tensor", "context", "expert"):
        assert (exposed[f"{kind}_time"] <= v["layer_time"] * ROUNDING).all()
    assert (exposed["handoff_time"] <= v["stage_time"] * ROUNDING).all()
    assert (v["gradient_wire_time"] + v["site_time"] < v["step_time"]).all()
    one_site = (v | {"sites": 1})["step_time"]
    assert (v["step_time"] * ROUNDING >= one_site + (v["sites"] - 1) * v["round_trip_time"]).all()


def test_the_gpus_together_hold_the_whole_model(steps):
    v = steps
    weights = v["common_weights"] + v["routed_weights"]
    assert (v["owned_weights"] * v["active_gpus"] * ROUNDING >= weights).all()
    assert (v["least_memory"] * v["active_gpus"] > 12 * weights).all()
    assert (v["least_memory"] < v["peak_memory"]).all()


BETTER = """peak_flops wide_flops hbm_capacity hbm_bandwidth exp_rate gpu_power inner_bandwidth
    outer_bandwidth site_bandwidth"""


def test_better_hardware_is_never_slower_and_more_work_never_quicker(steps):
    for name in BETTER.split():
        changed = steps | {name: 1.5 * steps[name]}
        assert (changed["step_time"] <= steps["step_time"] * ROUNDING).all(), name
    for name in (
        "hop_latency",
        "distance",
        "sync_rounds",
        "seq",
        "layers",
        "vocab",
        "global_batch",
    ):
        changed = steps | {name: 2 * steps[name]}
        assert (changed["step_time"] * ROUNDING >= steps["step_time"]).all(), name
        assert (changed["peak_memory"] * ROUNDING >= steps["peak_memory"]).all(), name


def test_a_cap_never_saves_more_time_than_power(steps):
    # Halving the power above idle can at most halve the speed.
    capped = steps | {"gpu_power": (steps["gpu_power"] + steps["idle_power"]) / 2}
    assert (capped["step_time"] < 2 * steps["step_time"]).all()
    assert capped["matrix_rate"] < steps["matrix_rate"]


def test_what_saves_memory_costs_time_and_what_costs_time_saves_memory(steps):
    roomy = steps | {"hbm_capacity": 1e18}
    kept, redone = (roomy | {"redo_layer": x, "redo_attention": x} for x in (0, 1))
    # Longer layers hide more of the sends, which a last stage with no layers can gain by.
    redone |= {"handoff_time": kept["handoff_time"]}
    assert (redone["step_time"] * ROUNDING >= kept["step_time"]).all()
    # Work is free only while the GPU would be waiting for a wire.
    waiting = kept["layer_time"] == kept["layer_wire_time"]
    waiting |= kept["gradient_time"] > laws.gradient_time.apply(kept | {"stage_time": 1e9})
    assert (redone["step_time"] > kept["step_time"])[~waiting].all()
    several = kept["live_layers"] > 2
    assert (redone["peak_memory"] < kept["peak_memory"])[several & (kept["stage_layers"] > 2)].all()
    # Between sites, FSDP can win: its gradients cross behind every micro-batch, not just the last.
    whole, shared = (roomy | {"fsdp": x, "sites": 1} for x in (0, 1))
    assert (shared["step_time"] * ROUNDING >= whole["step_time"]).all()
    assert (shared["peak_memory"] <= whole["peak_memory"] * ROUNDING).all()


@pytest.mark.parametrize("seed", range(10))
def test_layout_predict_and_plan_give_one_answer_that_megatron_accepts(seed):
    run = job(seed) | {"gpu_power": "650 W"}
    full_fabric = {"sites": 1, "oversubscription": 1, "uplink_ratio": 1}
    plan = plan_cluster(
        platform=run["gpu"], **full_fabric, **{k: run[k] for k in run.keys() - {"gpu"}}
    )
    try:
        best = best_layouts(**run, count=20)
    except UnreachableError:
        assert plan["step_s"] is None
        return
    again = predict(pd.DataFrame(run | row for row in best.loc[:, :"recompute"].to_dict("records")))
    assert again["step_s"].tolist() == pytest.approx(best["step_s"].tolist())
    assert plan["step_s"] == pytest.approx(best["step_s"][0])
    assert again["fits"].all()
    assert "Megatron" not in str([*again["warning"], *plan["warnings"]])
    batches = run["global_batch"] * best.eval("tp * pp * cp / micro_batch") / run["gpus"]
    assert ((best["vp"] == 1) | (batches >= best["pp"])).all()


@pytest.mark.parametrize("gpus", [3000, 40_000, 1_000_000])
def test_a_plan_between_powers_of_two_keeps_its_pipeline_full(gpus):
    plan = plan_cluster(active_gpus=gpus, global_batch=6000)
    vp, pp, batches = (plan.explain(name).value for name in ("vp", "pp", "micro_steps"))
    assert vp == 1 or batches >= pp
