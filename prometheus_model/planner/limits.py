"""Which limit binds a plan, and what it costs."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.graph import Values
from ..core.text.printing import show
from .inputs import nodes_for
from .scenario import Scenario

_LARGER_BATCH = 16
_AMPLE = 1000
_SLIGHT = 0.1
# The factors on a step's inputs that lift each limit. Each is lifted on top of those before it.
_LIFTS = {
    "network": {"nic_bandwidth": _AMPLE, "site_bandwidth": _AMPLE**2, "distance": 0},
    "memory": {"hbm_capacity": _AMPLE},
    "batch": {"global_batch": _LARGER_BATCH},
}
_TAPERS = ("pod_taper", "building_taper")
_CLAUSES = {
    "faults": "the rate of faults: recoveries and saves take {} of the time",
    "spares": "a shortage of spares: the job waits for repairs {} of the time",
    "network": "the network, which costs {} of the speed",
    "memory": "the GPUs' memory, which costs {} of the speed",
    "batch": f"the batch, which costs {{}} of the speed against one {_LARGER_BATCH} times as large",
}


class Limit(NamedTuple):
    """The limit that binds, as a word and as a clause, and any share of the speed that it costs."""

    name: str | None
    clause: str
    loss: float = 0
    is_fatal: bool = False


def _losses_in_the_step(values: Values) -> dict[str, float]:
    """The share of the speed that each limit costs, from the best layout without it."""
    changes = dict.fromkeys(_TAPERS, np.ones(1))
    for place, factors in enumerate(_LIFTS.values()):
        is_lifted = np.arange(len(_LIFTS)) >= place
        for name, factor in factors.items():
            for node in nodes_for(values.graph, name):
                changes[node] = values[node] * np.where(is_lifted, factor, 1)
    mfus = np.r_[values["mfu"], (values | changes)["mfu"]]
    return dict(zip(_LIFTS, 1 - mfus[:-1] / mfus[1:], strict=True))


def impossibilities(values: Values, scenario: Scenario) -> Iterator[Limit]:
    """Each reason that a step which is given, as a time or an MFU, could not be run."""
    if not (scenario.pace == "mfu" or (scenario.pace and scenario.names_its_model)):
        return  # a step_time alone is that of some unknown model
    if values["least_state"] > values["total_hbm"]:
        needed, held = (show(values[name], "TB") for name in ("least_state", "total_hbm"))
        clause = f"the weights and the optimiser need at least {needed}, and the GPUs hold {held}"
        yield Limit("memory", f"memory: {clause}", is_fatal=True)
    if values["mfu"] > 1:
        yield Limit(
            "peak", "the GPUs' peak: even at that, the step would take longer", is_fatal=True
        )
    if values["site_time"] > values["step_time"]:
        clause = "averaging the gradients between sites would take longer than the whole step"
        yield Limit("network", f"the network: {clause}", is_fatal=True)


def binding_limit(values: Values, scenario: Scenario, is_sized_by_power: bool) -> Limit:
    """What makes the run impossible, or else power if it binds, or the largest loss of speed."""
    if impossible := next(impossibilities(values, scenario), None):
        return impossible
    if is_sized_by_power:
        return Limit("power", "power, which sets the number of GPUs")
    if values["power_headroom"] < 0:
        excess = show(-values["power_headroom"], "MW")
        return Limit("power", f"power: the site needs {excess} more than it may draw")
    losses = {"faults": 1 - values["recovery_goodput"], "spares": values["repair_wait"]}
    if math.isnan(values["step_time"]):
        if max(losses.values()) < _SLIGHT:
            return Limit(None, "")  # a greater one may hide in the step
    elif not scenario.pace:
        losses |= _losses_in_the_step(values)
    name = max(losses, key=lambda limit: np.nan_to_num(losses[limit]))
    return Limit(name, _CLAUSES[name].format(show(losses[name], "%", 2)), float(losses[name]))
