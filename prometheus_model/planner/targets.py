"""The value of one input at which a result just meets its target."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.errors import InputError, UnreachableError
from ..core.graph import Given, Node, Values, upstream
from ..core.solving import last_true
from ..core.text.printing import show
from ..core.text.units import read_unit
from ..core.variable import Variable
from ..data.given import read_given
from ..tables.table import key
from .names import INPUTS, Result, result_named

_REACH = 1e4  # how far either side of its present value an input is tried
_MOST_GPUS = 2**26


def _trial_values(name: str, variable: Variable, now: float) -> Any:
    allowed, now = variable.range, now if now > 0 else float(variable.unit.to_base(1.0))
    low, high = (1, _MOST_GPUS) if name == "active_gpus" else (now / _REACH, now * _REACH)
    trials = np.r_[allowed.low, np.geomspace(low, high, 401), allowed.high]
    trials = np.unique(trials.round() if allowed.whole else trials)
    return trials[allowed.spans(trials)]


def _limiting(nodes: Mapping[str, Node], result: Result, at: Mapping[str, float]) -> str:
    """The other inputs that would help most if they were a little better."""
    best, gains = Values(nodes, at)[result.node], {}
    for name in upstream(nodes, result.node):
        node = nodes[name]
        if isinstance(node, Given) and name.rpartition(".")[2] in INPUTS and name not in at:
            for way, factor in (("lowering", 0.8), ("raising", 1.25)):
                change = Values(nodes, {**at, name: node.value * factor})[result.node] - best
                gain = float(change if result.more_is_better else -change)
                if gain > 1e-6 * abs(best):
                    gains[f"{way} {name}"] = float(f"{gain:.6g}")
    return ", ".join(sorted(gains, key=lambda change: -gains[change])[:3])


def solve(nodes: Mapping[str, Node], name: str, result: Result, target: float) -> float:
    """The largest value that meets the target if the smallest does too, and else the smallest."""
    feeding = set(upstream(nodes, result.node))
    if name not in INPUTS or name not in feeding:
        raise InputError(f"{result.node} does not depend on {name} in this scenario")
    if name == "active_gpus" and isinstance(nodes["step_time"], Given) and "step_time" in feeding:
        raise InputError("step_time holds for one size of job; leave it out to solve for the GPUs")
    variable, sign = INPUTS[name].variable, 1 if result.more_is_better else -1

    def outcome(values: Any) -> Any:
        return Values(nodes, {name: values})[result.node]

    def meets(values: Any) -> Any:
        return sign * outcome(values) >= sign * target

    trials = _trial_values(name, variable, float(Values(nodes)[name]))
    outcomes = np.broadcast_to(outcome(trials), trials.shape)
    good = sign * outcomes >= sign * target
    side = "at least" if sign > 0 else "at most"
    goal = f"{result.node} of {side} {show(target, result.shown_in, 6)}"
    if np.isnan(outcomes).all():
        raise InputError(f"{result.node} has no value at any {name}; it lacks an input or a layout")
    if not good.any():
        best = int(np.nanargmax(sign * outcomes))
        helps = _limiting(nodes, result, {name: trials[best]})
        raise UnreachableError(
            f"no {name} gives {goal}. The best is {show(outcomes[best], result.shown_in)}, "
            f"at {name} = {variable.show(trials[best], 3)}."
            + f" Other inputs limit it; most would come from {helps}."
            * bool(helps)
        )
    if good.all():
        ends = " to ".join(variable.show(end, 3) for end in trials[[0, -1]])
        raise InputError(f"every {name} from {ends} gives {goal}, so there is no edge to find")
    edge = int(good.argmin()) if good[0] else int(good.argmax())
    inside, outside = trials[[edge - 1, edge]] if good[0] else trials[[edge, edge - 1]]
    close = 0 if variable.range.whole else 1e-9 * math.hypot(inside, outside)
    return last_true(meets, inside, outside, variable.range.whole, close)


def read_target(nodes: Mapping[str, Node], table: Any) -> tuple[Result, float]:
    """A field's name, such as `days` or `site_power_w`, gives a bare number its unit."""
    if not isinstance(table, Mapping) or len(table) != 1:
        raise InputError('a target is one result and its value, such as site_power = "1 GW"')
    ((written, value),) = table.items()
    result = result_named(written)
    is_text = isinstance(value, str) and not re.fullmatch(r"[-+~\d.,eEkKMG ]+", value)
    is_bare = key(written) == result.name != result.node and not (
        is_text or isinstance(value, Mapping)
    )
    name = "target_price" if result.node.endswith("cost") else "target"
    allowed = replace(nodes[result.node].variable.range, whole=False)
    given = read_given(
        written, Variable(name, "x", result.shown_in * (not is_bare), "", allowed), value
    )
    if given.span:
        raise InputError(f"{written}: a target is one value, not a range")
    return result, read_unit(result.unit * is_bare).to_base(given.value)
