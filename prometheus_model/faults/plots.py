"""Charts of a fault log."""

import altair as alt
import numpy as np
import pandas as pd

from ..charts.rendering import stacked
from ..core.errors import InputError
from ..core.intervals import Floats
from ..models import laws
from .analysis import FaultReport


def _chart(curves: dict[str, Floats], x: alt.X, y_title: str, floor: float) -> alt.Chart:
    """Curves of points (x, share) on a log axis that reaches down to the share `floor`."""
    frames = {name: pd.DataFrame(points, columns=["x", "share"]) for name, points in curves.items()}
    points = pd.concat(frames, names=["Curve"]).reset_index("Curve")
    decades = [10.0**-n for n in range(int(-np.floor(np.log10(floor))) + 1)]
    scale = alt.Scale(type="log", domain=[decades[-1], 1])
    y = alt.Y("share:Q", title=y_title, scale=scale).axis(format="~%", values=decades)
    legend = alt.Legend() if len(curves) > 1 else None
    colour = alt.Color("Curve:N", legend=legend).scale(domain=list(curves))
    dashes = alt.StrokeDash("Curve:N", legend=legend).scale(domain=list(curves))
    numbers = (
        alt.Tooltip("x", title=x["title"], format=",.3~r"),
        alt.Tooltip("share", title=y_title, format=".2~%"),
    )
    lines: alt.Chart = alt.Chart(points[points["share"] >= decades[-1]]).mark_line()
    return lines.encode(x, y, colour, dashes, tooltip=["Curve", *numbers])


def _gap_chart(report: FaultReport) -> alt.Chart:
    """The share of gaps between faults that are longer than each time, with the two fits."""
    fit = report.to_dict()
    observed = np.array(report.curves["gaps"])
    hours = np.linspace(0, observed[-1, 0], 60)
    exponential = np.exp(-hours / fit["mean_gap_hours"])
    weibull = np.exp(-((hours / fit["weibull_scale_hours"]) ** fit["weibull_shape"]))
    fitted = {"Exponential": np.c_[hours, exponential], "Weibull": np.c_[hours, weibull]}
    x = alt.X("x:Q", title="Gap between faults (hours)").axis(tickCount=6)
    return _chart({"The log": observed} | fitted, x, "Gaps that are longer (%)", observed[-1, 1])


def _repair_chart(report: FaultReport) -> alt.Chart:
    """The share of repairs that are still open after each time."""
    observed = np.array(report.curves["repairs"])
    axis = alt.Axis(format=",~r", tickCount=5)
    x = alt.X("x:Q", title="Time since the fault (hours)", axis=axis).scale(type="log")
    return _chart({"The log": observed}, x, "Repairs still open (%)", min(observed[-1, 1], 0.1))


def _down_chart(report: FaultReport) -> alt.Chart:
    """The share of the time that each count of spares falls short, and would if independent."""
    observed = np.array(report.curves["down"])
    spares = np.unique(np.linspace(0, min(observed[-1, 0] + 3, report.nodes), 80).round())
    independent = laws.shortage_probability(
        units=report.nodes, spares=spares, unavailability=report.unavailability
    )
    curves = {"The log": observed, "If independent": np.c_[spares, independent]}
    x = alt.X("x:Q", title="Spares (nodes)").axis(tickMinStep=1, tickCount=8)
    return _chart(curves, x, "Time with more nodes down (%)", min(observed[-1, 1], 1e-3))


def plot_faults(report: FaultReport) -> alt.VConcatChart:
    """Draw a fault log's gaps between faults, its repair times and its nodes down at once.

    Parameters
    ----------
    report : FaultReport
        From `analyse_faults`.

    Returns
    -------
    altair.VConcatChart
        A panel for each of the three that the log can give. If it gives none, an `InputError` is
        raised.

    Examples
    --------
    >>> log = pd.DataFrame({"node": [*"abcdef"], "start_h": [1, 3, 9, 20, 24, 40]})
    >>> log["end_h"] = log["start_h"] * 1.5
    >>> report = analyse_faults(log, nodes=10, gpus_per_node=8, span="2 days")
    >>> [panel.title for panel in plot_faults(report).vconcat]
    ['Gaps between faults', 'Repairs', 'Nodes down at once']
    """
    panels = {
        "gaps": (_gap_chart, "Gaps between faults"),
        "repairs": (_repair_chart, "Repairs"),
        "down": (_down_chart, "Nodes down at once"),
    }
    charts = {title: draw(report) for k, (draw, title) in panels.items() if report.curves.get(k)}
    if not charts:
        raise InputError("the log has too few faults to draw")
    return stacked(charts)
