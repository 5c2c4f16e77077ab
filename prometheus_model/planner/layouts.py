"""The parts of a layout that a scenario leaves open, found by search.

A plan's GPUs need not divide evenly. So a layout is chosen to suit the powers of two on either
side of the job's size, and is then timed at the size itself.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ..core.errors import InputError, UnreachableError
from ..core.graph import Computed, Node, Values
from ..models import symbols
from ..training.model_shapes import SHAPE
from ..training.runs import ONE_SITE
from ..training.search import fastest
from .names import LAYOUT

CHOICES = (*LAYOUT, "redo_layer", "redo_attention")
_SIZES = ("active_gpus", "global_batch", "seq")
_FROM_THE_PLAN = (
    *SHAPE,
    *("peak_flops", "wide_flops", "number_bits", "hbm_capacity", "hbm_bandwidth", "exp_rate"),
    *("slice_gpus", "inner_bandwidth", "outer_bandwidth", "hop_latency", "idle_power"),
    *("sequence_parallel", "flash_attention"),
)


def searched_layout(
    nodes: Mapping[str, Node], scope: Mapping[str, str], searched: Sequence[str]
) -> dict[str, Node]:
    """A node for each open choice. Only the sizes are followed; all else is at face value."""
    face = Values(dict(nodes))
    run = {name: float(face[scope.get(name, name)]) for name in _FROM_THE_PLAN} | ONE_SITE
    run["gpu_power"] = float(face[scope["power_cap"]])
    run |= {name: 0.0 if name in searched else float(face[name]) for name in CHOICES}
    fixed = {name for name in LAYOUT if name not in searched}
    if "redo_layer" not in searched:
        fixed.add("recompute")
    replica = int(np.prod([run[name] for name in ("tp", "pp", "cp") if name in fixed]))
    odd = replica // (replica & -replica)

    @cache
    def layout(fewest: float, most: float, batch: float, seq: float) -> dict[str, float]:
        sized = run | {"global_batch": batch, "seq": seq}
        if np.isnan([*sized.values(), most]).any() or max(most, batch, seq) > 2**30:
            return {}
        try:
            best = fastest(sized | {"active_gpus": odd * most}, fixed, 1, odd * fewest)
        except (InputError, UnreachableError):
            return {}
        return {name: float(column[0]) for name, column in best.items()}

    def choose(name: str, gpus: Any, batch: Any, seq: Any) -> Any:
        size = np.log2(gpus / odd)
        powers = np.floor(size), np.ceil(size), np.floor(np.log2(batch)), np.ceil(np.log2(seq))
        shape = np.broadcast_shapes(*map(np.shape, powers))
        # One number for each kind of job makes the distinct kinds quick to find.
        kinds = np.ravel_multi_index([np.clip(p, 0, 63).astype(int) for p in powers], (64,) * 4)
        distinct, which = np.unique(kinds, return_inverse=True)
        sizes = 2.0 ** np.transpose(np.unravel_index(distinct, (64,) * 4))
        found = np.array([layout(*row).get(name, np.nan) for row in sizes.tolist()])
        return found[which].reshape(shape)

    formula = "the fastest layout that fits"
    return {
        scope[name]: Computed(symbols[name], _SIZES, partial(choose, name), formula)
        for name in searched
    }
