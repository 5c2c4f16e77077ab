"""How far the results move when inputs are ranges."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.graph import Given, Node, Values, upstream
from ..core.intervals import Interval
from ..core.text.printing import show_range
from .explanations import shown_unit
from .names import RESULTS, Result, result_named
from .sweeps import MAX_ROWS, tabulate

Ranges = dict[str, Interval]
_MAIN_RESULTS = ("goodput", "site_power", "days")


def ranges(nodes: Mapping[str, Node], assumptions: bool) -> Ranges:
    used = ((name, nodes[name]) for name in sorted(upstream(nodes, *(r.node for r in RESULTS))))
    return {
        name: node.span
        for name, node in used
        if isinstance(node, Given) and node.span and (assumptions or not node.is_default)
    }


def percentiles(nodes: Mapping[str, Node], varied: Ranges, samples: int, seed: int) -> pd.DataFrame:
    if not 1 <= samples <= MAX_ROWS or seed < 0:
        raise InputError(f"samples must be from 1 to {MAX_ROWS:,}, and the seed not negative")
    random, draws = np.random.default_rng(seed), {}
    for name, (low, high) in varied.items():
        whole = nodes[name].variable.range.whole
        drawn = random.uniform(low, high + whole, samples)
        draws[name] = np.floor(drawn) if whole else drawn
    frame = pd.DataFrame(tabulate(nodes, draws, samples))
    found = frame.quantile([0.05, 0.5, 0.95], interpolation="nearest").T
    return found.set_axis(["p5", "p50", "p95"], axis=1).assign(missing=frame.isna().mean())


def tornado(nodes: Mapping[str, Node], varied: Ranges, wanted: str | None) -> pd.DataFrame:
    """Widest first. With no result named, it is the main one that the most ranges move."""
    face = Values(nodes)
    at_ends = {name: Values(nodes, {name: span}) for name, span in varied.items()}

    def bars(result: Result) -> list[tuple[object, ...]]:
        rows: list[tuple[object, ...]] = []
        for name, values in at_ends.items():
            low, high = result.in_field(np.broadcast_to(values[result.node], 2)).tolist()
            if low != high and not np.isnan([low, high]).all():
                span = show_range(*varied[name], shown_unit(name, nodes[name].variable))
                middle = float(result.in_field(face[result.node]))
                rows.append((name, span, low, high, middle, abs(high - low)))
        return rows

    if wanted:
        result = result_named(wanted)
    else:
        main = max(map(result_named, _MAIN_RESULTS), key=lambda result: len(bars(result)))
        result = next(filter(bars, [main, *RESULTS]), main)
    columns = ["input", "range", "at_low", "at_high", "middle", "width"]
    frame = pd.DataFrame(bars(result), columns=columns)
    frame.attrs["result"] = result.name
    return frame.sort_values("width", ascending=False, kind="stable", ignore_index=True)
