"""Which limit binds a plan, and what it costs."""

import math
from typing import NamedTuple

import numpy as np

from ..core.graph import Values
from ..core.text.printing import show
from .inputs import PACES, nodes_for
from .remarks import Remark
from .scenario import Scenario

_LARGER_BATCH = 16
_AMPLE = 1000
SLIGHT = 0.1  # a loss of time that one in an unknown step may well exceed
# The factors on a step's inputs that lift each limit. Each is lifted on top of those before it.
# No input goes below the least that it may be.
LIFTS: dict[str, dict[str, float]] = {
    "sites": {"gradient_size": _AMPLE**-2, "distance": 0},
    "network": {"nic_bandwidth": _AMPLE, "oversubscription": 0, "uplink_ratio": 0},
    "memory": {"hbm_capacity": _AMPLE},
    "batch": {"global_batch": _LARGER_BATCH},
}
NAMED_AS = {"sites": "network", "slow": "faults"}
LOST = {"faults": "recovery_loss", "spares": "repair_wait", "slow": "steady_loss"}  # of the time
_CLAUSES = {
    "faults": "faults: recoveries and saves take {} of the time",
    "slow": "slow steps and planned stops, which take {} of the time",
    "spares": "a shortage of spares: the job waits for repairs {} of the time",
    "sites": "the network between sites, which costs {} of the speed",
    "network": "the network between domains, which costs {} of the speed",
    "memory": "the GPUs' memory, which costs {} of the speed",
    "batch": f"the batch's size: one {_LARGER_BATCH} times as large would gain {{}} of the time",
}
LARGEST = {name: f"The largest loss is to {clause}." for name, clause in _CLAUSES.items()}
POWERS = ("site_power", "rack_power", "power_headroom")
IMPOSSIBLE = {
    name: Remark(test, f"the run is impossible, for {clause}")
    for name, test, clause in (
        (
            "memory",
            "least_state > total_hbm",
            "memory: the weights and the optimiser need at least {least_state:TB}, "
            "and the GPUs hold {total_hbm:TB}",
        ),
        ("peak", "mfu > 1", "the GPUs' peak: even at that, the step would take longer"),
        (
            "network",
            "site_time > step_time",
            "the network: averaging the gradients between sites "
            "would take longer than the whole step",
        ),
    )
}


class Limit(NamedTuple):
    """The limit that binds as a word, and a sentence on the largest loss or the fatal one."""

    name: str | None
    sentence: str
    is_fatal: bool = False


def losses_in_the_step(values: Values) -> dict[str, float]:
    """The share of the speed that each limit costs, from the best layout without it."""
    changes = {}
    for place, factors in enumerate(LIFTS.values()):
        is_lifted = np.arange(len(LIFTS)) >= place
        for name, factor in factors.items():
            for node in nodes_for(values.graph, name):
                least = values.graph[node].variable.range.low
                changes[node] = np.maximum(values[node] * np.where(is_lifted, factor, 1), least)
    mfus = np.r_[values["mfu"], (values | changes)["mfu"]]
    return dict(zip(LIFTS, 1 - mfus[:-1] / mfus[1:], strict=True))


def impossibilities(values: Values, scenario: Scenario) -> dict[str, str]:
    """Each reason that a step which no layout stands behind could not be run."""
    if not scenario.pace or (scenario.pace == "step_time" and not scenario.names_its_model):
        return {}  # a step_time alone is that of some unknown model
    return {name: text for name, x in IMPOSSIBLE.items() for text in x.on(values, scenario)}


def binding_limit(values: Values, scenario: Scenario, is_sized_by_power: bool) -> Limit:
    """What makes the run impossible, or else power if it binds, or the largest loss of speed."""
    for name, text in impossibilities(values, scenario).items():
        return Limit(name, f"{text[0].upper()}{text[1:]}.", is_fatal=True)
    power = "power" if is_sized_by_power or values["power_headroom"] < 0 else None
    losses = {name: values[node] for name, node in LOST.items()}
    if math.isnan(values["step_time"]):
        if max(losses.values()) < SLIGHT:
            return Limit(power, "")
    elif scenario.pace not in PACES:
        losses |= losses_in_the_step(values)
    name = max(losses, key=lambda limit: np.nan_to_num(losses[limit]))
    sentence = LARGEST[name].format(show(losses[name], "%", 2))
    return Limit(power or NAMED_AS.get(name, name), sentence)
