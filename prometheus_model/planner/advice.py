"""The changes that would shorten a run most, each found by trying it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ..core.graph import Values
from ..core.text.printing import show
from .explanations import shown_unit
from .inputs import INPUTS, OF_ONE_SIZE, nodes_for
from .limits import impossibilities
from .scenario import Scenario
from .targets import Target

MOST_CHANGES = 3
LEAST_GAIN = 1e-3  # of the run
LONGEST_RUN = 36_500 * 86_400  # a century; beyond it, the days that a change saves mean nothing
TIE_BREAK = 1 + 1e-9  # so that a half rounds up in any language


class Lever(NamedTuple):
    """A change to try: a factor on one input, which takes it to at least `least`."""

    name: str
    factor: float
    words: str
    least: float = 0
    unless: tuple[str, ...] = ()  # inputs that, if given, would no longer hold
    also: tuple[str, ...] = ()  # nodes that follow the input once it is given
    is_free: bool = False  # so that it comes first, whatever it saves


LEVERS = (
    Lever("gpu_mtbi", 2, "Doubling the time between faults", unless=("interruptions",)),
    Lever("interruptions", 0.5, "Halving the interruptions"),
    Lever("restart_time", 0.5, "Halving the restart", also=("counted_restart",)),
    Lever("wide_share", 0.5, "Restarting for half as many faults"),
    Lever("stall_time", 0.5, "Halving the stall when a replica drops"),
    Lever("rejoin_time", 0.5, "Halving the time for a replica to rejoin"),
    Lever("replicas", 2, "Doubling the replicas"),
    Lever("checkpoint_interval", 0.5, "Saving twice as often"),
    Lever("checkpoint_interval", 2, "Saving half as often"),
    Lever("save_time", 0.5, "Halving the pause for a save"),
    Lever("steady_loss", 0.5, "Halving the slow steps and planned stops"),
    Lever("reserve", 2, "A larger reserve", least=0.02),
    Lever("repair_time", 0.5, "Halving the time to repair"),
    Lever(
        "global_batch", 2, "Doubling the batch, if the model learns as well,", unless=("step_time",)
    ),
    Lever("nic_bandwidth", 2, "Doubling each GPU's network bandwidth"),
    Lever("site_bandwidth", 2, "Doubling the bandwidth between sites"),
    Lever("hbm_capacity", 2, "Doubling each GPU's memory"),
    Lever("active_gpus", 0.5, "Using half of the GPUs", unless=OF_ONE_SIZE, is_free=True),
)


class Advice(NamedTuple):
    """A lever, the text to give its input, and the seconds that this saves."""

    lever: Lever
    text: str
    saved: float

    def __str__(self) -> str:
        gain = show(self.saved, "days")
        return f"{self.lever.words} saves {gain} ({self.lever.name} = {self.text})."


def _tried(lever: Lever, values: Values) -> Iterator[tuple[str, Values]]:
    """The input's new text and the plan with it. In a mix, the worst platform's value changes."""
    variable, nodes = INPUTS[lever.name].variable, nodes_for(values.graph, lever.name)
    now = values[lever.name]
    if math.isnan(now):
        now = (min if lever.factor > 1 else max)(values[node] for node in nodes)
    value = max(now * lever.factor, lever.least)
    if variable.range.spans(value):
        value = math.ceil(value) if variable.range.whole else value * TIE_BREAK
        text = show(value, shown_unit(lever.name, variable))
        yield text, values | dict.fromkeys([lever.name, *nodes, *lever.also], variable.read(text))


def advise(values: Values, scenario: Scenario, target: Target | None) -> list[Advice]:
    """The few changes that save most. Each keeps the plan possible, and within any limit it met."""

    def is_sound(changed: Values) -> bool:
        is_over = changed["power_headroom"] < 0 <= values["power_headroom"]
        misses = target is not None and target.margin(changed) < 0
        return not (is_over or misses or impossibilities(changed, scenario))

    time, found = values["training_time"], []
    if not (time <= LONGEST_RUN and is_sound(values)):
        return []
    levers = (lever for lever in LEVERS if scenario.given.keys().isdisjoint(lever.unless))
    for lever in levers:
        for text, changed in _tried(lever, values):
            saved = float(time - changed["training_time"])
            if saved > LEAST_GAIN * time and is_sound(changed):
                found.append(Advice(lever, text, saved))
    # Two changes may save the same, and rounding must not put them in order.
    found.sort(key=lambda advice: (not advice.lever.is_free, -round(advice.saved / time, 9)))
    return found[:MOST_CHANGES]
