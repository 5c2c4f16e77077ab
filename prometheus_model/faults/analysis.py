"""What a fault log says about MTBI, bursts, repairs and spares."""

import math
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.errors import InputError, warn
from ..core.intervals import Bools, Floats
from ..core.solving import last_true
from ..core.text.press import read_claim
from ..core.text.printing import show
from ..core.text.units import read_unit
from ..core.variable import COUNT, Variable
from ..models import laws, symbols
from ..tables.cells import Column, as_cells
from ..tables.dates import read_dates
from ..tables.durations import TimeOptions
from ..tables.files import naming
from ..tables.times import Span
from . import survival
from .logs import FaultLog, read_faults
from .periods import DATED, end_of_watch

Curves = dict[str, list[list[float]]]

_FORMS = "the parsable or aligned output of sacct or of sacctmgr show event"
_HOUR = 3600
_CONFIDENCE = 0.95
_RISK = 0.01
_NODES = Variable("nodes", "n", "", "Nodes in the fleet", COUNT)
_GPUS_PER_NODE = Variable("gpus_per_node", "g", "", "GPUs in a node", COUNT)


@dataclass(frozen=True)
class FaultReport:
    """What `analyse_faults` finds in a fault log.

    A value is None where the log is too short to give it, or records no repairs.

    Attributes
    ----------
    faults, nodes, nodes_with_faults : int
        The faults in the log, the nodes that were watched, and those of them that failed.
    span_days : float
        The time that was watched.
    mtbi_gpu_hours, mtbi_low_gpu_hours, mtbi_high_gpu_hours : float
        The mean time between interruptions, and its 95% interval if faults are independent.
    faults_per_1000_node_days : float
        The same, as a rate.
    simultaneous_faults : int
        Faults at the same time as the one before. The fits leave out their gaps of zero.
    mean_gap_hours, weibull_shape, weibull_scale_hours : float or None
        Exponential and Weibull fits to the gaps between faults. A shape below 1 means bursts.
    aic_exponential, aic_weibull : float or None
        Akaike's criterion for each fit, with gaps in hours. Lower is better.
    better_fit : str or None
        `"exponential"` or `"weibull"`.
    repair_median_hours, repair_p90_hours : float or None
        Kaplan–Meier estimates, which allow for repairs that are still open.
    repair_mean_hours : float or None
        All the time spent in repair, divided by the repairs that finished.
    open_repairs, overlapping_faults : int or None
        Repairs that are still open, and faults on a node that was already down.
    unavailability, down_at_once_mean : float or None
        The share and the number of nodes that were down, weighted by time.
    down_at_once_p99, down_at_once_max : int or None
        The spare nodes that would have covered 99% of the time, and all of it.
    independent_p99 : int or None
        The spares that cover 99% of the time, if nodes are down as much but independently.
    read : tuple of str
        Sentences on how the file was read: its columns, their units, and the rows left out.

    Examples
    --------
    >>> log = pd.DataFrame({"node": [*"abcdef"], "start_h": [1, 3, 9, 20, 24, 40]})
    >>> log["end_h"] = log["start_h"] + 2
    >>> report = analyse_faults(log, nodes=10, gpus_per_node=8, span="2 days")
    >>> report.faults, report.down_at_once_max
    (6, 1)
    """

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
    read: tuple[str, ...] = field(default=(), compare=False)
    # For drawing: by name, points (x, share above x).
    curves: Curves = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Give the report as plain values, as the `failures` command prints them in JSON.

        Returns
        -------
        dict
            Each attribute by its name, with `read` as one text.

        Examples
        --------
        >>> log = pd.DataFrame({"node": ["a", "b"], "start_h": [1, 30], "end_h": [5, 36]})
        >>> analyse_faults(log, nodes=10, gpus_per_node=8, span="2 days").to_dict()["faults"]
        2
        """
        values = {name: value for name, value in vars(self).items() if name != "curves"}
        return values | {"read": " ".join(self.read)}


def _in_hours(seconds: Floats) -> Floats:
    """Differences of times in hours, rounded so that ties stay tied."""
    return np.round(seconds, 5) / _HOUR


def _describe_gaps(gaps: Floats, curves: Curves) -> dict[str, Any]:
    """The report's fits to the gaps between faults, given in hours. It adds their curve."""
    fit = survival.fit_weibull(gaps)
    if fit is None:
        return {}
    curves["gaps"] = survival.thin(*survival.kaplan_meier(gaps, np.ones(len(gaps), bool)))
    exponential = 2 + 2 * len(gaps) * (math.log(gaps.mean()) + 1)
    weibull = 4 - 2 * fit.log_likelihood
    return {
        "mean_gap_hours": float(gaps.mean()),
        "weibull_shape": fit.shape,
        "weibull_scale_hours": fit.scale,
        "aic_exponential": exponential,
        "aic_weibull": weibull,
        "better_fit": "weibull" if weibull < exponential else "exponential",
    }


def _describe_repairs(hours: Floats, closed: Bools, curves: Curves) -> dict[str, Any]:
    """The report's repair times, from how long each has lasted so far. It adds their curve."""
    curve = survival.kaplan_meier(hours, closed)
    curves["repairs"] = survival.thin(*curve)
    return {
        "repair_median_hours": survival.quantile(*curve, 0.5),
        "repair_p90_hours": survival.quantile(*curve, 0.9),
        "repair_mean_hours": float(hours.sum() / closed.sum()) if closed.any() else None,
        "open_repairs": int((~closed).sum()),
    }


def _share_with_more_down(starts: Floats, ends: Floats, span: float) -> Floats:
    """For n = 0, 1, 2 and so on, the share of the time for which over n outages overlap."""
    times = np.concatenate([np.sort(starts, kind="stable"), np.sort(ends)])
    order = np.argsort(times, kind="stable")  # which is quick for times that are nearly in order
    down = np.cumsum(np.where(order < len(starts), 1, -1))[:-1]
    seconds = np.trim_zeros(np.bincount(down, np.round(np.diff(times[order]), 5)), "b")
    more: Floats = np.append(np.cumsum(seconds[:0:-1])[::-1], 0)
    return more / max(span, float(np.ptp(times)))


def _sortable_pairs(first: ArrayLike, second: ArrayLike) -> Any:
    """Two columns as one, which sorts by the first and then by the second.

    NumPy orders complex numbers by their real and then their imaginary part, and does so several
    times quicker than `lexsort` orders two columns.
    """
    return np.asarray(first) + 1j * np.asarray(second)


def _describe_down(faults: pd.DataFrame, nodes: int, span: float, curves: Curves) -> dict[str, Any]:
    """The report's counts of nodes down at once, and of spares. It adds their curve."""
    periods = _sortable_pairs(faults["start"], faults["end"])
    faults = faults.iloc[np.argsort(periods, kind="stable")]
    # A node is down once, however many faults it has: clip each to what earlier ones left.
    node: Any = pd.Categorical.from_codes(faults["node"], pd.RangeIndex(faults["node"].max() + 1))
    latest = faults["end"].groupby(node, observed=False).cummax()
    down_until = latest.groupby(node, observed=False).shift()
    begins = np.fmax(faults["start"].to_numpy(), down_until.to_numpy())
    above = _share_with_more_down(begins, np.maximum(faults["end"].to_numpy(), begins), span)
    mean = float(above.sum())
    curves["down"] = survival.thin(np.arange(len(above), dtype=float), above, whole=True)
    fleet = {"units": nodes, "unavailability": min(mean / nodes, 1)}

    def enough(spares: float) -> bool:
        return bool(laws.shortage_probability(spares=spares, **fleet) <= _RISK)

    return {
        "overlapping_faults": int((faults["start"] < down_until).sum()),
        "unavailability": mean / nodes,
        "down_at_once_mean": mean,
        "down_at_once_p99": int(np.argmax(above <= _RISK * (1 + 1e-9))),
        "down_at_once_max": len(above) - 1,
        "independent_p99": int(last_true(enough, nodes, -1, whole=True)),
    }


def _summarise(log: FaultLog, nodes: int, gpus_per_node: int, watch: Span) -> FaultReport:
    """The report on a log that has been read, with a warning of anything that looks wrong."""
    faults, span = pd.DataFrame({"node": log.nodes, "start": log.starts}), watch.seconds
    if (seen := int(np.count_nonzero(np.bincount(log.nodes)))) > nodes:
        raise InputError(f"the log names {seen:,} nodes, but nodes is {nodes:,}")
    dates = (
        [] if watch.start is None or log.starts[0] < DATED else [watch.start, watch.start + span]
    )
    if (length := float(np.ptp(np.r_[log.starts, dates]))) > 1.02 * span:
        cover = f"the faults{' and the dates' * bool(dates)} cover {show(length, 'days')}"
        warn(f"{cover}, but the span is {show(span, 'days')}; all of them are counted")
    in_order = np.sort(_sortable_pairs(log.starts, log.nodes), kind="stable")
    if repeats := (np.diff(in_order) == 0).sum():
        same = f"faults with the same node and start as another: {repeats:,}"
        warn(f"{same}; all of them are counted", stacklevel=3)
    curves: Curves = {}
    gaps = _in_hours(np.diff(np.sort(log.starts, kind="stable")))
    found = _describe_gaps(gaps[gaps > 0], curves)
    if log.ends is not None:
        closed = ~np.isnan(log.ends)
        ends = np.where(closed, log.ends, end_of_watch(log.starts, log.ends, watch))
        with ThreadPoolExecutor(1) as pool:  # both are mostly sorting, which frees the interpreter
            repairs = pool.submit(_describe_repairs, _in_hours(ends - log.starts), closed, curves)
            found |= _describe_down(faults.assign(end=ends), nodes, span, curves) | repairs.result()
    count = {"active_gpus": nodes * gpus_per_node, "span": span, "interruptions": len(faults)}
    days = span / _HOUR / 24
    return FaultReport(
        faults=len(faults),
        nodes=nodes,
        nodes_with_faults=seen,
        span_days=days,
        mtbi_gpu_hours=laws.observed_mtbi(**count) / _HOUR,
        mtbi_low_gpu_hours=laws.mtbi_lower_bound(**count, confidence=_CONFIDENCE) / _HOUR,
        mtbi_high_gpu_hours=laws.mtbi_upper_bound(**count, confidence=_CONFIDENCE) / _HOUR,
        faults_per_1000_node_days=1000 * len(faults) / nodes / days,
        simultaneous_faults=int((gaps == 0).sum()),
        read=log.account,
        curves={name: curves[name] for name in ("gaps", "repairs", "down") if name in curves},
        **found,
    )


def _read_span(span: float | str, options: TimeOptions) -> Span:
    if isinstance(span, str) and (found := re.fullmatch(r"(\d{4}-.*) to (\d{4}-.*)", span.strip())):
        dates = Column("", as_cells(found.groups()), lambda _: "`span`")
        start, end = read_dates(dates, None, options.timezone, False)
        return Span(float(symbols.span.read_exact(end - start)), read_unit("days"), start)
    seconds = float(symbols.span.read_exact(span))
    return Span(seconds, read_claim(span).unit if isinstance(span, str) else read_unit("s"))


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
    where: str | Sequence[str] = (),
) -> FaultReport:
    """Find the MTBI, the repair times and the spares that a fault log implies.

    A log omits what never failed, so the fleet and the time that were watched must be given. They
    set the exposure, and filter nothing.

    Parameters
    ----------
    log : DataFrame or path
        A row for each fault (node, start, and an end or a duration), or a row for each start and
        each end (node, time, event). A file may be CSV, JSON, JSON Lines or xlsx.
    nodes : int or str
        The nodes that were watched, with those that never failed.
    gpus_per_node : int or str
        The GPUs in each node.
    span : float or str
        The time that was watched: seconds, or text such as `"348 d"` or
        `"2026-03-01 to 2026-04-01"`. A repair that is still open lasts to its end.
    columns : mapping, optional
        The column for a role whose name is unusual, as in `{"start": "Began"}`. The roles are
        node, start, end, duration, time and event.
    time_unit : str, optional
        The unit of times that are bare numbers, such as `"h"`.
    date_order : str, optional
        `"dmy"` or `"mdy"`, for dates such as 01/02/2026.
    timezone : str, optional
        The zone of times that state none, such as `"Europe/Oslo"`.
    sheet : str, optional
        The sheet to read, if a workbook has several that fit.
    where : str or sequence of str, optional
        Conditions that a row must meet, such as `"state=DOWN*,DRAIN"` or `"reason!=*upgrade*"`.
        A column that is named here is not questioned further.

    Returns
    -------
    FaultReport
        The rate of faults, the fits to their gaps, the repair times and the nodes down at once.

    Examples
    --------
    >>> log = pd.DataFrame({"node": [*"abcdef"], "start_h": [1, 3, 9, 20, 24, 40]})
    >>> log["end_h"] = log["start_h"] + 2
    >>> report = analyse_faults(log, nodes=10, gpus_per_node=8, span="2 days")
    >>> report.mtbi_gpu_hours, report.repair_median_hours
    (640.0, 2.0)
    """
    fleet, per_node = int(_NODES.read_exact(nodes)), int(_GPUS_PER_NODE.read_exact(gpus_per_node))
    options = TimeOptions(time_unit, date_order, timezone)
    watch = _read_span(span, options)
    with naming(log, _FORMS, "fault-logs"):
        faults = read_faults(log, columns or {}, options, watch, sheet, where)
        return _summarise(faults, fleet, per_node, watch)
