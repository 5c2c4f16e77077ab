"""The value of one input at which a result just meets its target."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import InputError, UnreachableError
from ..core.graph import Given, Graph, Values
from ..core.intervals import Floats
from ..core.solving import last_true
from ..core.text.printing import show
from ..core.variable import Variable
from ..data.given import read_given
from ..data.names import with_unit
from ..tables.table import key
from .inputs import INPUTS
from .results import Result, result_named

_REACH = 1e4  # how far either side of its present value an input is tried
_MOST_GPUS = 2**26
_NUDGES = {"lowering": 0.8, "raising": 1.25}


@dataclass(frozen=True)
class Target:
    """A result, and the value in base units that it must reach or keep within."""

    result: Result
    value: float

    def margin(self, values: Values) -> Floats:
        """How far the result is on the right side of the target."""
        above: Floats = values[self.result.node] - self.value
        return above if self.result.more_is_better else -above

    def __str__(self) -> str:
        side = "at least" if self.result.more_is_better else "at most"
        return f"{self.result.node} of {side} {show(self.value, self.result.shown_in, 6)}"


def read_target(graph: Graph, table: object) -> Target:
    """Read a result and its value. A field's name, such as `days`, gives a bare number its unit."""
    if not isinstance(table, Mapping) or len(table) != 1:
        raise InputError('a target is one result and its value, such as site_power = "1 GW"')
    ((written, value),) = table.items()
    result = result_named(written)
    if key(written) == result.name:
        value = with_unit(value, result.unit)
    allowed = replace(graph[result.node].variable.range, whole=False)
    given = read_given(result.node, Variable("target", "x", result.shown_in, "", allowed), value)
    if given.span:
        raise InputError(f"{written}: a target is one value, not a range")
    return Target(result, given.value)


def _trial_values(name: str, now: float) -> Floats:
    """Values across the whole search, in ascending order."""
    variable = INPUTS[name].variable
    allowed, centre = variable.range, now if now > 0 else float(variable.unit.to_base(1.0))
    low, high = (1, _MOST_GPUS) if name == "active_gpus" else (centre / _REACH, centre * _REACH)
    trials = np.r_[allowed.low, np.geomspace(low, high, 401), allowed.high]
    trials = np.unique(trials.round() if allowed.whole or allowed.is_switch else trials)
    return trials[np.flatnonzero(allowed.spans(trials))]


def _unreachable(best: Values, name: str, target: Target) -> UnreachableError:
    """The error that gives the best that can be had, and the other inputs that would help most."""
    node, gains = target.result.node, {}
    for other in best.graph.upstream(node):
        is_input = isinstance(best.graph[other], Given) and other.rpartition(".")[2] in INPUTS
        if is_input and other != name:
            for way, factor in _NUDGES.items():
                gain = target.margin(best | {other: best[other] * factor}) - target.margin(best)
                if gain > 1e-6 * abs(best[node]):
                    gains[f"{way} {other}"] = float(f"{gain:.6g}")
    message = f"no {name} gives {target}. The best is {show(best[node], target.result.shown_in)}, "
    message += f"at {name} = {INPUTS[name].variable.show(best[name], 3)}."
    if gains:
        helps = sorted(gains, key=lambda change: -gains[change])[:3]
        message += f" Other inputs limit it; most would come from {', '.join(helps)}."
    return UnreachableError(message)


def solve(values: Values, name: str, target: Target) -> float:
    """The largest value that meets the target if the smallest does too, and else the smallest."""
    node, feeding = target.result.node, values.graph.upstream(target.result.node)
    if name not in INPUTS or name not in feeding:
        raise InputError(f"{node} does not depend on {name} in this scenario")
    is_measured = "step_time" in feeding and isinstance(values.graph["step_time"], Given)
    if name == "active_gpus" and is_measured:
        raise InputError("step_time holds for one size of job; leave it out to solve for the GPUs")

    def margin(at: ArrayLike) -> Floats:
        return np.broadcast_to(target.margin(values | {name: at}), np.shape(at))

    variable, trials = INPUTS[name].variable, _trial_values(name, float(values[name]))
    margins = margin(trials)
    good = margins >= 0
    if np.isnan(margins).all():
        raise InputError(f"{node} has no value at any {name}; it lacks an input or a layout")
    if not good.any():
        raise _unreachable(values | {name: trials[np.nanargmax(margins)]}, name, target)
    if good.all():
        ends = " to ".join(variable.show(end, 3) for end in trials[[0, -1]])
        raise InputError(f"every {name} from {ends} gives {target}, so there is no edge to find")
    edge = int((good != good[0]).argmax())
    inside, outside = trials[[edge - 1, edge]] if good[0] else trials[[edge, edge - 1]]
    is_whole = variable.range.whole or variable.range.is_switch
    close = 0 if is_whole else 1e-9 * math.hypot(inside, outside)
    return last_true(lambda at: margin(at) >= 0, inside, outside, is_whole, close)
