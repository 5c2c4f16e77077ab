"""What others have measured, beside what the library predicts without having seen it."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ..core.graph import Graph, Values
from ..data import read_text
from ..data.example_jobs import EXAMPLE_JOBS
from ..data.frames import table
from ..faults.analysis import FaultReport
from ..planner import wiring
from ..planner.plan import Plan
from ..planner.scenario import read_scenario
from ..planner.scenario_files import RawScenario
from ..training import measured, step
from ..training.prediction import results

USUAL_MFU = 0.3  # the rule of thumb for a whole run: of the BF16 peak, on the wall clock
DAY = 86400
_DAYS = {"planned": "training_time", "low": "days_low", "high": "days_high"}
_OF_A_STEP = ("total_parameters", "active_parameters", "slice_gpus", "outer_bandwidth")
_TOLD = ("precision", "parameters", "active_parameters", "tokens", "seq")


def step_fit() -> dict[str, Any]:
    """The step model's `constants`, those fitted `without` each family, and its error `bands`."""
    return step.stored_fit()


def plan_graph(**inputs: Any) -> Graph:
    """The graph of a plan, in which a fitted constant can be changed."""
    return wiring.wire(read_scenario(RawScenario(inputs)))


def published_runs() -> pd.DataFrame:
    """The published whole runs, with their `days`. One that gives no GPUs has the median number."""
    runs = table("whole_runs").set_index("id")
    gpus = runs["gpus"].fillna(runs["gpus"].median())
    return runs.assign(gpus=gpus, days=runs["days"].fillna(runs["gpu_hours"] / gpus / 24))


def _inputs(run: Any) -> dict[str, Any]:
    """What a plan is told of a run: its GPUs, its size, and its batch if that is known."""
    inputs = {"platform": run.gpu, "active_gpus": run.gpus}
    inputs |= {name: x for name in _TOLD if pd.notna(x := getattr(run, name))}
    if pd.notna(run.global_batch_tokens):
        seq = inputs.get("seq", EXAMPLE_JOBS["Dense"]["seq"])
        inputs["global_batch"] = round(run.global_batch_tokens / seq)
    return inputs


def planned_steps(runs: pd.DataFrame) -> list[Values]:
    """The graph of each run's plan. A time that leaves out faults is held against one that does."""
    plans = []
    for run in runs.itertuples():
        graph = plan_graph(**_inputs(run))
        plans.append(graph.at({"goodput": 1} if run.time_covers == "compute only" else {}))
    return plans


def whole_runs() -> pd.DataFrame:
    """The runs, with the days that are `planned`, their `low` and `high`, and those by the `rule`.

    Each is planned with the gap that was fitted without its maker's runs. `two_mfus` is a stronger
    rule, which takes other makers' usual MFU for dense models, or for mixtures.
    """
    runs, without, rows = published_runs(), wiring.stored_fit()["without"], []
    for maker, fitted in zip(runs["organisation"], planned_steps(runs), strict=True):
        plan = fitted | {"run_gap": without[maker]}
        rate = USUAL_MFU * plan["active_gpus"] * plan["wide_flops"]
        times = {name: plan[node] for name, node in _DAYS.items()}
        rows.append(times | {"rule": plan["training_flop"] / rate})
    runs = runs.join(pd.DataFrame(rows, runs.index) / DAY)
    slower = np.log(runs["days"] / runs["rule"])
    is_dense = runs["parameters"] == runs["active_parameters"]
    usual = [
        slower[(is_dense == dense) & (runs["organisation"] != maker)].mean()
        for dense, maker in zip(is_dense, runs["organisation"], strict=True)
    ]
    return runs.assign(two_mfus=runs["rule"] * np.exp(usual))


def steps() -> pd.DataFrame:
    """The measured steps, `step_s`, with their `mfu` and those that are predicted.

    `held_out` is by the constants that were fitted without the run's family, and `fitted` by
    those fitted to all. `rule` takes the median MFU of the other families' runs of its `kind`.
    """
    runs = measured.measured_runs()
    working = measured.steps_of(runs)
    fitted = results(working)
    mfu = fitted["mfu"] * fitted["step_s"] / runs["step_s"]
    kinds = runs["experts"].isna().map({True: "Dense", False: "MoE"})
    usual = [
        mfu[(kinds == kind) & (runs["family"] != family)].median()
        for kind, family in zip(kinds, runs["family"], strict=True)
    ]
    return runs.assign(
        kind=kinds,
        mfu=mfu,
        held_out=measured.held_out_steps(runs, step_fit()["without"]),
        fitted=fitted["step_s"],
        rule=runs["step_s"] * mfu / usual,
        **{name: working[name] for name in _OF_A_STEP},
        predicted_memory_gib=fitted["memory_gib"],
    )


def goodputs() -> pd.DataFrame:
    """Each goodput that was measured, from `least` to `most`, and the plan's with its range.

    A plan is told the platform, the GPUs, and only what its source says of faults and recovery.
    """
    cases, rows = table("goodputs").set_index("cluster"), []
    for words in cases["told"]:
        told = dict(word.split("=") for word in words.split("; ")) | {"mfu": "30%"}
        plan = Plan(RawScenario({}).changed(told.items()))
        rows.append([plan[name] for name in ("goodput", "goodput_low", "goodput_high")])
    return cases.join(pd.DataFrame(rows, cases.index, ["planned", "low", "high"]))


def stepfun_log(part: str = "report") -> FaultReport:
    """What `analyse_faults` finds in StepFun's log, or in a part that `make_fault_data` names."""
    return FaultReport(**json.loads(read_text("stepfun_summary.json"))[part])


def mlperf_trace() -> "pd.Series[Any]":
    """What `make_trace_data` derives from the logged power of GPT-3's training on H100s."""
    return pd.Series(json.loads(read_text("mlperf_summary.json")))


def typical_miss(predicted: "pd.Series[float]", real: "pd.Series[float] | float") -> float:
    """The factor by which predictions miss, either way, as a geometric mean."""
    return float(np.exp(np.abs(np.log((real / predicted).to_numpy())).mean()))
