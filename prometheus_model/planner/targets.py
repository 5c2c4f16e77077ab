"""The value of one input at which a result just meets its target."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.errors import InputError, UnreachableError
from ..core.graph import Given, Graph, Values
from ..core.intervals import Bools, Floats
from ..core.solving import last_true
from ..core.text.printing import last_digit, show
from ..core.text.units import read_unit
from ..core.variable import Variable
from ..data.given import read_given
from ..data.names import with_unit
from ..tables.headings import key
from .explanations import shown_unit
from .inputs import INPUTS, OF_ONE_SIZE, nodes_for
from .layouts import SEARCH
from .limits import IMPOSSIBLE
from .results import Result, result_named

_FACTOR = 1e4  # how far either side of its present value an input is tried
_BLIND_FACTOR = 1e13  # or either side of one unit, if it has no value
_TRIALS = 401
_FEW_TRIALS = 27  # if each costs a search of the layouts; for GPUs, the powers of two
NEAR_TRIALS = 41
ZOOMS = 4
_MOST_DIGITS = 12
RESERVE_STEPS = 64  # with more spare domains than this, one more makes little difference
_MOST_GPUS = 2**26
GPU_TRIALS = np.unique(np.geomspace(1, _MOST_GPUS, _TRIALS).round())
# More GPUs bring these, so the answer is the fewest that are enough. For the rest it is the most.
GAINS = (
    "active_gpus",
    "total_flops",
    "total_hbm",
    "step_time",
    "mean_step",
    "training_time",
    "used_gpus",
    "days_low",
    "days_high",
)
_NUDGES = {"lowering": 0.5, "raising": 2}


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


def _allowed(name: str, trials: Floats) -> Floats:
    """Those of some values that an input may take, once rounded, in ascending order."""
    allowed = INPUTS[name].variable.range
    trials = np.unique(trials.round() if allowed.whole or allowed.is_switch else trials)
    return trials[np.flatnonzero(allowed.spans(trials))]


def _trial_values(values: Values, name: str, is_blind: bool, count: int) -> Floats:
    """Values across the whole search, with those at which a result may make a step."""
    variable, now, factor = INPUTS[name].variable, float(values[name]), _FACTOR
    if is_blind or now <= 0:
        now, factor = float(variable.unit.to_base(1.0)), _BLIND_FACTOR
    low, high = (1, _MOST_GPUS) if name == "active_gpus" else (now / factor, now * factor)
    trials = np.r_[variable.range.low, np.geomspace(low, high, count), variable.range.high]
    if variable.range.whole and name != "active_gpus":
        steps = np.outer([1, 3], 2.0 ** np.arange(27)).ravel()  # the usual parts of a layout
        trials = np.r_[trials, steps[(steps >= low) & (steps <= high)]]
    if name == "active_gpus" and isinstance(values.graph["reserve"], Given) and values["reserve"]:
        # The job is best supplied with spares just after the reserve gains a domain.
        width = max(values[node] for node in nodes_for(values.graph, "slice_gpus"))
        before = np.floor(np.arange(1, RESERVE_STEPS) / values["reserve"]) * width
        jumps = np.r_[before + 1, before + width]
        trials = np.r_[trials, jumps[jumps <= high]]
    return _allowed(name, trials)


def _near(values: Values, name: str, trials: Floats, place: int) -> Floats:
    """Values around one trial, in case a narrow peak lies between it and the next."""
    low, high = trials[[max(place - 1, 0), min(place + 1, len(trials) - 1)]]
    near = _allowed(name, np.r_[np.linspace(low, high, NEAR_TRIALS), trials[place]])
    if name != "active_gpus":
        return near
    # A layout is at its best with no GPU idle.
    return _allowed(name, np.r_[near, (values | {name: near})["used_gpus"]])


def _unreachable(best: Values, name: str, target: Target) -> UnreachableError:
    """The error that gives the best that can be had, and the other inputs that would help most."""
    node = target.result.node
    gains: dict[str, tuple[float, str]] = {}
    given = (x for x in best.graph.upstream(node) if isinstance(best.graph[x], Given))
    for other in {x.rpartition(".")[2] for x in given} & INPUTS.keys() - {name}:
        for way, factor in _NUDGES.items():
            nudged = best | {x: best[x] * factor for x in nodes_for(best.graph, other)}
            gain = target.margin(nudged) - target.margin(best)
            if gain > max(1e-6 * abs(best[node]), gains.get(other, (0, ""))[0]):
                gains[other] = float(f"{gain:.6g}"), way
    nearly = best[node] * (1 - 1e-4 if target.result.more_is_better else 1 + 1e-4)
    at = show_safely(best, name, float(best[name]), replace(target, value=nearly))
    reached = show(best[node], target.result.shown_in)
    if reached == show(target.value, target.result.shown_in):
        reached = show(best[node], target.result.shown_in, 6)
    message = f"no {name} gives {target}. The best is {reached}, at {name} = {at}."
    if gains:
        helps = [f"{gains[n][1]} {n}" for n in sorted(gains, key=lambda n: (-gains[n][0], n))[:3]]
        message += f" Other inputs limit it; most would come from {', '.join(helps)}."
    return UnreachableError(message)


def outermost(
    meets: Callable[[Any], Bools],
    trials: Floats,
    good: Bools,
    wants_most: bool,
    whole: bool = True,
    resolution: float = 0,
) -> Any:
    """The least or the greatest value that meets a target, from the trials at which it is `good`.

    Each further axis of `good` is another search. Some trial must be good.
    """
    if wants_most:
        trials, good = trials[::-1], good[::-1]
    first = good.argmax(axis=0)
    return last_true(meets, trials[first], trials[np.maximum(first - 1, 0)], whole, resolution)


def solve(values: Values, name: str, target: Target, is_blind: bool) -> float:
    """The largest value that meets the target if the smallest does too, and else the smallest.

    For a result in `GAINS` it is the fewest GPUs.
    A search `is_blind` if the input had no value to start from.
    """
    node, feeding = target.result.node, values.graph.upstream(target.result.node)
    if name not in feeding:
        raise InputError(f"{node} does not depend on {name} in this scenario")
    for measured in OF_ONE_SIZE if name == "active_gpus" else ():
        if measured in feeding and isinstance(values.graph[measured], Given):
            raise InputError(
                f"{measured} holds for one size of job; leave it out to solve for the GPUs"
            )

    must_hold_the_model = name == "active_gpus" and node in GAINS and "step_time" in feeding

    def margin(at: ArrayLike) -> Floats:
        """NaN where the GPUs are too few for the model, as it is where no layout fits."""
        tried = values | {name: at}
        too_few = must_hold_the_model and IMPOSSIBLE["memory"].holds(tried)
        return np.broadcast_to(np.where(too_few, np.nan, target.margin(tried)), np.shape(at))

    searches = [need for need in feeding if need.endswith(SEARCH)]
    is_costly = name in values.graph.upstream(*searches)
    trials = _trial_values(values, name, is_blind, _FEW_TRIALS if is_costly else _TRIALS)
    variable = INPUTS[name].variable
    margins = margin(trials)
    if np.isnan(margins).all():
        raise InputError(f"{node} has no value at any {name}; it lacks an input or a layout")
    for _ in range(ZOOMS):
        if not (margins >= 0).any():
            trials = _near(values, name, trials, int(np.nanargmax(margins)))
            margins = margin(trials)
    if is_costly and name == "active_gpus" and (first := int((margins >= 0).argmax())):
        more = np.setdiff1d(_near(values, name, trials[: first + 1], first), trials)
        order = np.argsort(trials := np.r_[trials, more])
        trials, margins = trials[order], np.r_[margins, margin(more)][order]
    good = margins >= 0
    if not good.any():
        raise _unreachable(values | {name: trials[np.nanargmax(margins)]}, name, target)
    timed = ~np.isnan(margins)
    # Where no layout fits there is an edge. Where inputs only contradict one another there is none.
    if good.all() or (good[timed].all() and not searches):
        ends = " to ".join(variable.show(end, 3) for end in trials[timed][[0, -1]])
        raise InputError(f"every {name} from {ends} gives {target}, so there is no edge to find")
    wants_most = bool(good[0])
    if name == "active_gpus":
        wants_most = node not in GAINS and (wants_most or not good[-1])
    if wants_most and good[-1]:  # it fails only in between, so give the end of the first stretch
        good = np.logical_and.accumulate(good)
    near = trials[good][-1 if wants_most else 0]
    if is_costly and variable.range.whole and not wants_most and not margin(near - 1) >= 0:
        return float(near)  # as it mostly is, since layouts change at the values that were tried
    is_whole = variable.range.whole or variable.range.is_switch
    close = 0 if is_whole else (2e-7 if is_costly else 1e-9) * (near or trials[1])
    edge = outermost(lambda at: margin(at) >= 0, trials, good, wants_most, is_whole, close)
    return _safely_rounded(values, name, edge, target, 8)


def _safely_rounded(
    values: Values, name: str, value: float, target: Target, fewest_digits: int
) -> float:
    """A value in as few digits of its shown unit as still meet the target, rounded either way."""
    variable = INPUTS[name].variable
    if variable.range.whole or not value:
        return value
    unit = read_unit(shown_unit(name, variable))
    number = float(unit.from_base(value))
    for digits in range(fewest_digits, _MOST_DIGITS + 1):
        step = last_digit(number, digits)
        for steps in (round(number / step), math.floor(number / step), math.ceil(number / step)):
            rounded = float(unit.to_base(steps * step))
            if variable.range.spans(rounded) and target.margin(values | {name: rounded}) >= 0:
                return rounded
    return value


def show_input(name: str, value: float) -> str:
    """An input as text, with all the digits of a solved value."""
    return show(value, shown_unit(name, INPUTS[name].variable), _MOST_DIGITS)


def show_safely(values: Values, name: str, value: float, target: Target) -> str:
    """A solved value in few digits, rounded so that typing them back still meets the target."""
    return show_input(name, _safely_rounded(values, name, value, target, 4))
