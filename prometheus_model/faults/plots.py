"""Charts of a fault log."""

import altair as alt
import numpy as np
import pandas as pd

from ..charts.rendering import on_white
from ..charts.style import HEIGHT, WIDTH
from ..core.errors import InputError
from ..models import laws
from .analysis import FaultReport


def _chart(curves: dict[str, object], x: alt.X, y_title: str, floor: float) -> alt.Chart:
    frames = {name: pd.DataFrame(points, columns=["x", "share"]) for name, points in curves.items()}  # type: ignore[call-overload]
    points = pd.concat(frames, names=["Curve"]).reset_index("Curve")
    decades = [10.0**-n for n in range(int(-np.floor(np.log10(floor))) + 1)]
    y = (
        alt.Y("share:Q", title=y_title)
        .scale(type="log", domain=[decades[-1], 1])
        .axis(format="~%", values=decades)
    )
    legend = alt.Legend() if len(curves) > 1 else None
    chart: alt.Chart = (
        alt.Chart(points[points["share"] >= decades[-1]])
        .mark_line()
        .encode(
            x,
            y,
            alt.Color("Curve:N", legend=legend).scale(domain=list(curves)),
            alt.StrokeDash("Curve:N", legend=legend).scale(domain=list(curves)),
            tooltip=["Curve", alt.Tooltip("x", format=".3~r"), alt.Tooltip("share", format=".2~%")],
        )
    )
    return chart


def gap_chart(report: FaultReport) -> alt.Chart:
    fit = report.to_dict()
    observed = np.array(report.curves["gaps"])
    hours = np.linspace(0, observed[-1, 0], 60)
    curves: dict[str, object] = {
        "The log": observed,
        "Exponential": np.c_[hours, np.exp(-hours / fit["mean_gap_hours"])],
        "Weibull": np.c_[
            hours, np.exp(-((hours / fit["weibull_scale_hours"]) ** fit["weibull_shape"]))
        ],
    }
    x = alt.X("x:Q", title="Gap between faults (hours)").axis(tickCount=6)
    return _chart(curves, x, "Gaps that are longer (%)", observed[-1, 1])


def repair_chart(report: FaultReport) -> alt.Chart:
    observed = np.array(report.curves["repairs"])
    x = (
        alt.X("x:Q", title="Time since the fault (hours)")
        .scale(type="log")
        .axis(format=",~r", tickCount=5)
    )
    return _chart({"The log": observed}, x, "Repairs still open (%)", min(observed[-1, 1], 0.1))


def down_chart(report: FaultReport) -> alt.Chart:
    observed = np.array(report.curves["down"])
    spares = np.unique(np.linspace(0, min(observed[-1, 0] + 3, report.nodes), 80).round())
    independent = laws.shortage_probability(
        units=report.nodes, spares=spares, unavailability=report.unavailability
    )
    curves: dict[str, object] = {"The log": observed, "If independent": np.c_[spares, independent]}
    x = alt.X("x:Q", title="Spares (nodes)").axis(tickMinStep=1, tickCount=8)
    return _chart(curves, x, "Time with more nodes down (%)", min(observed[-1, 1], 1e-3))


def plot_faults(report: FaultReport) -> alt.VConcatChart:
    """The gaps between faults, the repair times and the nodes down at once, as an Altair chart.

    >>> log = pd.DataFrame({"node": [*"abcdef"], "start_h": [1, 3, 9, 20, 24, 40]})
    >>> log["end_h"] = log["start_h"] * 1.5
    >>> report = analyse_faults(log, nodes=10, gpus_per_node=8, span="2 days")
    >>> len(plot_faults(report).vconcat)
    3
    """
    panels = {
        "gaps": (gap_chart, "Gaps between faults"),
        "repairs": (repair_chart, "Repairs"),
        "down": (down_chart, "Nodes down at once"),
    }
    charts = [
        draw(report).properties(title=title, width=WIDTH, height=HEIGHT)
        for name, (draw, title) in panels.items()
        if report.curves.get(name)
    ]
    if not charts:
        raise InputError("the log has too few faults to draw")
    chart: alt.VConcatChart = alt.vconcat(*charts).resolve_scale(
        color="independent", strokeDash="independent"
    )
    return on_white(chart)
