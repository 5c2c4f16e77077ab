"""One job on all the GPUs that Meta plans: what it takes, and where each limit binds."""

import itertools
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data import figures
from ...data.example_jobs import EXAMPLE_JOBS
from ...models import laws
from ...planner.plan import Plan, plan_cluster
from . import goodput

PLATFORMS = ("Catalina", "Clemente", "San Miguel")


@contextmanager
def _extrapolating() -> Iterator[None]:
    """Hide those of the planner's warnings that the chapter gives in its own words."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="the step time extrapolates")
        warnings.filterwarnings("ignore", message="the fastest layout uses")
        warnings.filterwarnings("ignore", message="the job would hardly advance")
        warnings.filterwarnings("ignore", message=".* is not modelled")
        yield


def plan(platform: str = "Clemente") -> Plan:
    """The planner's scenario for the planned size, on one platform."""
    with _extrapolating():
        return plan_cluster("million", platform=platform)


def dense_plan() -> Plan:
    """The same site with a model whose shape is known, as timing the network needs."""
    with _extrapolating():
        return plan().changed(model=EXAMPLE_JOBS["Dense"]["model"])


def power_parts() -> pd.DataFrame:
    """Each platform's rated power by its use, at the middle of each assumed range."""
    rows = {}
    for platform in PLATFORMS:
        site = plan(platform)
        racks, network = site["rack_power_w"], site["network_power_w"]
        active = racks * site["active_gpus"] / site["provisioned_gpus"]
        rows[platform] = [active, racks - active, network, site["site_power_w"] - racks - network]
    uses = ["Active GPUs", "Spares", "Network", "Cooling, losses"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=uses)


def site_power() -> pd.DataFrame:
    """Each platform's rated site power, with every assumption at its `low` or its `high` end.

    `moved_most_by` is the planner's name for the input that moves it most.
    """
    rows = {}
    for platform in PLATFORMS:
        site = plan(platform)
        moving = list(site.tornado("site_power_w", assumptions=True)["input"])
        spans = site.ranges(assumptions=True)
        with _extrapolating():
            powers = site.sweep(None, **{name: spans[name] for name in moving})["site_power_w"]
        rows[platform] = [powers.min(), site["site_power_w"], powers.max(), moving[0]]
    columns = ["low", "value", "high", "moved_most_by"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def ramp_limit_gpus(fill_time: float, ramp_limit: float, idle_share: float) -> float:
    """The Clemente job whose crash just overfills site batteries that can charge at its drop."""
    drop = laws.job_power_step(
        active_gpus=1, gpu_power=figures.gb300_power, trough_share=idle_share
    )
    room = figures.smoothing_free_share.value * fill_time * drop
    return float(room / laws.ramp_storage(power_step=drop, ramp_limit=ramp_limit))


def limits() -> pd.DataFrame:
    """The active GPUs at which each limit binds: a central `value`, and a `low` and a `high`.

    The central values are for Clemente. The range of power also covers the other platforms.
    """
    largest, power = goodput.largest_job(), site_power()
    # Site power is very nearly proportional to the GPUs.
    budget = figures.prometheus_capacity.value * figures.scale_target_gpus.value
    ramp = [figures.site_battery_time, figures.grid_ramp_limit, figures.idle_power_share]
    ends = ((f.printed.interval.low, f.printed.interval.high) for f in ramp)
    ramps = [ramp_limit_gpus(*case) for case in itertools.product(*ends)]
    rows = {
        "Interruptions": [largest.low, largest.central, largest.high],
        "Power": [
            budget / power["high"].max(),
            budget / power["value"]["Clemente"],
            budget / power["low"].min(),
        ],
        "Ramp": [min(ramps), ramp_limit_gpus(*(f.value for f in ramp)), max(ramps)],
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["low", "value", "high"])


def most_productive_gpus() -> float:
    """The size of job, to about 1%, beyond which more GPUs get less training done."""
    sizes = goodput.size_at_goal() * np.geomspace(0.1, 100, 700)
    return float(sizes[np.argmax(sizes * goodput.of_job(sizes))])


def quicker(factor: float) -> dict[str, float]:
    """Changes to the goodput settings that divide every recovery and save time by `factor`."""
    return {name: x / factor for name, x in goodput.settings().items() if name.endswith("_time")}


@dataclass(frozen=True)
class NetworkCosts:
    """Shares of Clemente's speed that are lost, with regions at BAG's longest span."""

    fabric: float  # against a network of unlimited bandwidth
    distance: float  # if the gradients cross in one piece
    distance_by_layer: float  # if each layer waits for the last
    last_doubling: float  # the speed gained over a job of half the size


def network_costs() -> NetworkCosts:
    """What the network costs the example job, far beyond the runs that the model was fitted on."""
    site, far = dense_plan(), figures.bag_max_distance.value

    def step(**changes: float) -> float:
        with _extrapolating():
            return float(site.changed(**{"distance": 0, **changes})["step_s"])

    near, layers, nic = step(), site.explain("layers").value, site.explain("nic_bandwidth").value
    assert layers is not None
    assert nic is not None
    return NetworkCosts(
        fabric=1 - step(nic_bandwidth=1e4 * nic, oversubscription=1, uplink_ratio=1) / near,
        distance=1 - near / step(distance=far),
        distance_by_layer=1 - step(sync_rounds=layers) / step(sync_rounds=layers, distance=far),
        last_doubling=step(active_gpus=site["active_gpus"] // 2) / near - 1,
    )
