"""The goodput of one job at Meta's MTBI, and the largest job that keeps Meta's goodput."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...core.graph import Values
from ...core.text.values import quantity
from ...data import figures, values
from ...data.recovery import recovery_settings
from ...models import laws
from ...planner.losses import LOSSES, time_lost
from ...planner.targets import GPU_TRIALS, outermost
from ...planner.wiring import VARIATIONS, site_graph
from ...simulate.job import Faults, Recovery, confidence_interval, simulate

CONFIDENCE = 0.99

_GOODPUT = "recovery_goodput"  # the chapters take a spare to be always at hand
_RECOVERY_TIMES = ("restart_time", "stall_time", "rejoin_time")
_CAUSES = [cause for cause in LOSSES if cause not in ("waiting", "slow")]


def settings() -> dict[str, float]:
    """Meta's latest MTBI, the FT-HSDP paper's recovery, and the middle of each assumed range."""
    counted = values(gpu_mtbi="mtbi_after_fixes", mtbi_gpus="counted_job_gpus")
    return counted | {name: x for name, x in recovery_settings().items() if name != "interval"}


def _planned(gpus: ArrayLike, **changes: ArrayLike) -> Values:
    """The planner's graph, with one set of recovery times for a job of any size."""
    timed = VARIATIONS["interruptions", "restart_time"](["restart_time"])
    graph = site_graph().joined(timed, time_lost())
    given = settings() | {"active_gpus": gpus, "supplied_share": 1} | changes
    return graph.without(given).at(given)


def job(gpus: float, **changes: float) -> dict[str, float]:
    """The inputs of `recovery_goodput` in the plan of a job, which saves at its best interval."""
    plan = _planned(round(gpus), **changes)
    plan.check(*plan.graph.upstream(_GOODPUT))
    inputs = [float(plan[name]) for name in plan.graph.feeding(_GOODPUT)]
    return dict(zip(map(str, laws.recovery_goodput.inputs), inputs, strict=True))


def of_job(gpus: ArrayLike, **changes: ArrayLike) -> Any:
    """The goodput of a job, with any `changes` to the `settings`. Any of them may be an array."""
    return _planned(gpus, **changes)[_GOODPUT]


def time_shares(gpus: float, **changes: float) -> "pd.Series[float]":
    """Where the wall clock goes. A moment that is lost twice over counts for the first cause."""
    plan = _planned(round(gpus), **changes)
    plan.check(*plan.graph.upstream(_GOODPUT))
    nodes = {cause: LOSSES[cause] for cause in _CAUSES} | {"training": _GOODPUT}
    return pd.Series({use: float(plan[node]) for use, node in nodes.items()})


def simulated_shares(gpus: float, shape: float = 1) -> pd.DataFrame:
    """A confidence interval for each of `time_shares`, if faults' gaps have a Weibull `shape`."""
    inputs = job(gpus)
    faults = Faults(inputs.pop("job_mtbf"), shape)
    runs = pd.DataFrame(
        simulate(faults, Recovery(**inputs), 400 * faults.mean_gap, seed=seed).shares
        for seed in range(20)
    )
    ends = {use: confidence_interval(list(runs[use]), CONFIDENCE) for use in (*_CAUSES, "training")}
    return pd.DataFrame(ends, index=["low", "high"]).T


def research_cluster() -> dict[str, float]:
    """The inputs of `checkpoint_goodput`, bar the interval, for the job that Kokolis projects."""
    nodes = figures.rsc_example_gpus.value / figures.rsc_node_gpus.value
    daily = figures.rsc1_failures.value * nodes / 1000
    return {
        "job_mtbf": quantity("1 day") / daily,
        "restart_time": figures.rsc_restart_time.value,
        "save_time": 0,
    }


@dataclass(frozen=True)
class OnPaper:
    """The seconds that a `rollback`, a `drop` and the mean fault `cost`, and the job they allow."""

    rollback: float
    drop: float
    cost: float
    gap: float  # the shortest time between faults that keeps Meta's goodput
    gpus: float


def on_paper(interval: float) -> OnPaper:
    """The largest job from the mean cost of a fault, given its best checkpoint `interval`."""
    given = settings()
    rollback = given["restart_time"] + given["flight_time"] + interval
    drop = given["stall_time"] + given["rejoin_time"] / given["replicas"]
    cost = given["wide_share"] * rollback + (1 - given["wide_share"]) * drop
    gap = cost / -float(np.log(figures.goodput_pretraining.value))
    return OnPaper(rollback, drop, cost, gap, given["gpu_mtbi"] / gap)


def size_at_goal(**changes: Any) -> Any:
    """The most GPUs that keep Meta's goodput, with any `changes` to the `settings`."""
    plan = _planned(1, **changes)

    def keeps_goal(gpus: Any) -> Any:
        return (plan | {"active_gpus": gpus})[_GOODPUT] >= figures.goodput_pretraining.value

    good = keeps_goal(GPU_TRIALS.reshape(-1, *[1] * np.ndim(plan[_GOODPUT])))
    return outermost(keeps_goal, GPU_TRIALS, good, wants_most=True) * good.any(axis=0)


@dataclass(frozen=True)
class _Assumption:
    label: str
    phrase: str
    ends: list[dict[str, float]]  # changes to the settings


def _assumptions() -> list[_Assumption]:
    def across(name: str, id: str) -> list[dict[str, float]]:
        span = figures[id].printed.interval
        return [{name: span.low}, {name: span.high}]

    given, factor = settings(), figures.recovery_time_factor.value
    times = [{name: given[name] * k for name in _RECOVERY_TIMES} for k in (1 / factor, factor)]
    sizes = (given["mtbi_gpus"], figures.run_gpus.printed.interval.high)
    return [
        _Assumption("Recovery times", "the time that a recovery takes", times),
        _Assumption(
            "Multi-replica share",
            "the share of faults that force a rollback",
            across("wide_share", "wide_fault_share"),
        ),
        _Assumption(
            "Pause to save",
            "the time for which a checkpoint stops the job",
            across("save_time", "checkpoint_blocking"),
        ),
        _Assumption(
            "Save in flight",
            "the time that a checkpoint takes to become safe",
            across("flight_time", "checkpoint_flight"),
        ),
        _Assumption(
            "Size of measured job",
            "the size of the job on which the MTBI was counted",
            [{"mtbi_gpus": size} for size in sizes],
        ),
    ]


def _extremes() -> dict[str, Any]:
    """Changes to the `settings`, as arrays, for every combination of the assumptions' ends."""
    combinations = itertools.product(*(assumption.ends for assumption in _assumptions()))
    cases = [{name: x for end in ends for name, x in end.items()} for ends in combinations]
    return {name: np.array([case[name] for case in cases]) for name in cases[0]}


def kindest() -> dict[str, float]:
    """The changes to the `settings` that put every assumption at its best end."""
    cases = _extremes()
    best = np.argmax(size_at_goal(**cases))
    return {name: float(ends[best]) for name, ends in cases.items()}


def sensitivity() -> pd.DataFrame:
    """The largest job's `low` and `high` as each assumption alone moves, the widest ratio first."""
    assumptions, given = _assumptions(), settings()
    cases = [given | end for assumption in assumptions for end in assumption.ends]
    sizes = size_at_goal(**{name: np.array([case[name] for case in cases]) for name in given})
    rows = pd.DataFrame(
        np.sort(sizes.reshape(-1, 2)),
        index=[assumption.label for assumption in assumptions],
        columns=["low", "high"],
    ).assign(phrase=[assumption.phrase for assumption in assumptions])
    return rows.loc[(rows["low"] / rows["high"]).sort_values().index]


@dataclass(frozen=True)
class LargestJob:
    """In active GPUs. `low` and `high` have every assumption at its worst and at its best."""

    central: float
    low: float
    high: float
    moved_most_by: str  # a noun phrase


def largest_job() -> LargestJob:
    """The largest job that keeps Meta's goodput at its latest MTBI.

    The range varies the recovery times too, by `recovery_time_factor` either way.
    """
    sizes = size_at_goal(**_extremes())
    return LargestJob(
        central=float(size_at_goal()),
        low=float(sizes.min()),
        high=float(sizes.max()),
        moved_most_by=str(sensitivity()["phrase"].iloc[0]),
    )
