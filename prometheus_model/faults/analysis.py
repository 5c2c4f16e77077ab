"""What a fault log says about MTBI, bursts, repairs and spares."""

import math
import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError, ValidityWarning, blame
from ..core.solving import last_true
from ..core.text.press import read_claim
from ..core.text.printing import show
from ..core.text.units import read_unit
from ..core.variable import COUNT, Variable
from ..models import laws, symbols
from ..tables.frames import table_from
from ..tables.times import TimeOptions
from . import survival
from .logs import FaultLog, open_log, read_faults

_HOUR = 3600
_CONFIDENCE = 0.95
_RISK = 0.01
_NODES = Variable("nodes", "n", "", "Nodes in the fleet", COUNT)
_GPUS_PER_NODE = Variable("gpus_per_node", "g", "", "GPUs in a node", COUNT)


@dataclass(frozen=True)
class FaultReport:
    """A value is None where the log is too short to give it, or records no repairs."""

    faults: int
    nodes: int
    nodes_with_faults: int
    span_days: float
    mtbi_gpu_hours: float
    mtbi_low_gpu_hours: float
    mtbi_high_gpu_hours: float
    faults_per_1000_node_days: float
    simultaneous_faults: int
    mean_gap_hours: float | None = None
    weibull_shape: float | None = None
    weibull_scale_hours: float | None = None
    aic_exponential: float | None = None
    aic_weibull: float | None = None
    better_fit: str | None = None
    repair_median_hours: float | None = None
    repair_mean_hours: float | None = None
    repair_p90_hours: float | None = None
    open_repairs: int | None = None
    overlapping_faults: int | None = None
    unavailability: float | None = None
    down_at_once_mean: float | None = None
    down_at_once_p99: int | None = None
    down_at_once_max: int | None = None
    independent_p99: int | None = None
    # For drawing: by name, points (x, share above x).
    curves: dict[str, list[list[float]]] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "curves"}


def _describe_gaps(starts: Any, curves: dict[str, Any]) -> dict[str, Any]:
    gaps = np.round(np.diff(np.sort(starts)), 5) / _HOUR  # rounding keeps ties tied
    found: dict[str, Any] = {"simultaneous_faults": int((gaps == 0).sum())}
    gaps = gaps[gaps > 0]
    if fit := survival.fit_weibull(gaps):
        curves["gaps"] = survival.thin(*survival.kaplan_meier(gaps, np.ones(len(gaps), bool)))
        exponential = 2 + 2 * len(gaps) * (math.log(gaps.mean()) + 1)
        weibull = 4 - 2 * fit.log_likelihood
        found |= {
            "mean_gap_hours": float(gaps.mean()),
            "weibull_shape": fit.shape,
            "weibull_scale_hours": fit.scale,
            "aic_exponential": exponential,
            "aic_weibull": weibull,
            "better_fit": "weibull" if weibull < exponential else "exponential",
        }
    return found


def _describe_repairs(
    starts: Any, ends: Any, closed: Any, curves: dict[str, Any]
) -> dict[str, Any]:
    hours = np.round(ends - starts, 5) / _HOUR
    curve = survival.kaplan_meier(hours, closed)
    curves["repairs"] = survival.thin(*curve)
    return {
        "repair_median_hours": survival.quantile(*curve, 0.5),
        "repair_p90_hours": survival.quantile(*curve, 0.9),
        "repair_mean_hours": float(hours.sum() / closed.sum()) if closed.any() else None,
        "open_repairs": int((~closed).sum()),
    }


def _describe_down(
    log: FaultLog, ends: Any, nodes: int, span: float, curves: dict[str, Any]
) -> dict[str, Any]:
    faults = pd.DataFrame({"node": log.nodes, "start": log.starts, "end": ends}).sort_values(
        ["start", "end"]
    )
    # A node is down once, however many faults it has: clip each to what earlier ones left.
    down_until = faults.groupby("node")["end"].cummax().groupby(faults["node"]).shift()
    begins = np.fmax(faults["start"].to_numpy(), down_until.to_numpy())
    times = np.concatenate([begins, np.maximum(faults["end"].to_numpy(), begins)])
    order = np.argsort(times, kind="stable")
    down = np.cumsum(np.where(order < len(faults), 1, -1))[:-1]
    seconds = np.trim_zeros(np.bincount(down, np.round(np.diff(times[order]), 5)), "b")
    watched = max(span, float(np.ptp(times)))
    above = np.append(np.cumsum(seconds[:0:-1])[::-1], 0) / watched
    mean = float(above.sum())
    curves["down"] = survival.thin(np.arange(len(above)), above, whole=True)

    def enough(spares: float) -> bool:
        return bool(
            laws.shortage_probability(
                units=nodes, spares=spares, unavailability=min(mean / nodes, 1)
            )
            <= _RISK
        )

    return {
        "overlapping_faults": int((faults["start"] < down_until).sum()),
        "unavailability": mean / nodes,
        "down_at_once_mean": mean,
        "down_at_once_p99": int(np.argmax(above <= _RISK * (1 + 1e-9))),
        "down_at_once_max": len(above) - 1,
        "independent_p99": int(last_true(enough, nodes, -1, whole=True)),
    }


def _summarise(log: FaultLog, nodes: int, gpus_per_node: int, span: float) -> FaultReport:
    faults, seen = len(log.starts), len(np.unique(log.nodes))
    if seen > nodes:
        raise InputError(f"the log names {seen:,} nodes, but nodes is {nodes:,}")
    last = float(np.nanmax([log.starts, log.starts if log.ends is None else log.ends]))
    if (length := float(np.ptp(log.starts))) > 1.02 * span:
        message = (
            f"the faults cover {show(length, 'days')}, but the span is {show(span, 'days')}; "
            "all of them are counted"
        )
        warnings.warn(message, ValidityWarning, stacklevel=3)
    if repeats := pd.DataFrame({"node": log.nodes, "start": log.starts}).duplicated().sum():
        message = (
            f"faults with the same node and start as another: {repeats:,}; all of them are counted"
        )
        warnings.warn(message, ValidityWarning, stacklevel=3)
    curves: dict[str, Any] = {}
    found = _describe_gaps(log.starts, curves)
    if log.ends is not None:
        closed = ~np.isnan(log.ends)
        ends = np.where(closed, log.ends, last)
        found |= _describe_repairs(log.starts, ends, closed, curves)
        found |= _describe_down(log, ends, nodes, span, curves)
    count = {"active_gpus": nodes * gpus_per_node, "span": span, "interruptions": faults}
    return FaultReport(
        faults=faults,
        nodes=nodes,
        nodes_with_faults=seen,
        span_days=span / _HOUR / 24,
        mtbi_gpu_hours=laws.observed_mtbi(**count) / _HOUR,
        mtbi_low_gpu_hours=laws.mtbi_lower_bound(**count, confidence=_CONFIDENCE) / _HOUR,
        mtbi_high_gpu_hours=laws.mtbi_upper_bound(**count, confidence=_CONFIDENCE) / _HOUR,
        faults_per_1000_node_days=1000 * faults / nodes / (span / _HOUR / 24),
        curves=curves,
        **found,
    )


def analyse_faults(
    log: pd.DataFrame | str | PathLike[str],
    *,
    nodes: int | str,
    gpus_per_node: int | str,
    span: float | str,
    columns: Mapping[str, str] | None = None,
    time_unit: str | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
    sheet: str | None = None,
) -> FaultReport:
    """Analyse a fault log, given as a DataFrame or a path.

    `nodes` and `span` are the fleet and the time that were watched, which no log can tell. They
    set the exposure and filter nothing. `columns` maps a role, such as "start", to a column.

    >>> log = pd.DataFrame({"node": [*"abcdef"], "start_h": [1, 3, 9, 20, 24, 40]})
    >>> log["end_h"] = log["start_h"] + 2
    >>> analyse_faults(log, nodes=10, gpus_per_node=8, span="2 days").mtbi_gpu_hours
    640.0
    """
    fleet, per_node = int(_NODES.read_exact(nodes)), int(_GPUS_PER_NODE.read_exact(gpus_per_node))
    seconds = float(symbols.span.read_exact(span))
    span_unit = read_claim(span).unit if isinstance(span, str) else read_unit("s")
    is_frame = isinstance(log, pd.DataFrame)
    with nullcontext() if is_frame else blame(str(log)):
        table = (
            table_from(log)
            if isinstance(log, pd.DataFrame)
            else open_log(Path(log), columns or {}, sheet)
        )
        options = TimeOptions(time_unit, date_order, timezone)
        return _summarise(
            read_faults(table, columns or {}, options, seconds, span_unit), fleet, per_node, seconds
        )
