"""A plan's charts, and its report in one HTML file."""

import warnings
from collections.abc import Iterator
from html import escape

import altair as alt
import numpy as np
import pandas as pd

from ..charts.page import page, picture
from ..charts.style import HEIGHT, WIDTH
from ..core.errors import InputError
from ..core.text.markup import text_table
from ..core.text.units import read_unit
from .display import html_summary, result_rows
from .explanations import Explanation
from .plan import Plan
from .results import RESULTS, result_named


def plot_tornado(tornado: pd.DataFrame) -> alt.LayerChart:
    """Draw how far each range of a plan moves one result.

    Parameters
    ----------
    tornado : DataFrame
        From `Plan.tornado`. Its twelve widest ranges are drawn.

    Returns
    -------
    Altair chart

    Examples
    --------
    >>> plan = plan_cluster(active_gpus=2048, restart_time="1 to 20 min")
    >>> type(plot_tornado(plan.tornado("goodput"))).__name__
    'LayerChart'
    """
    if tornado.empty:
        raise InputError("no range feeds that result; give an input as a range, such as 5-10%")
    result = result_named(tornado.attrs["result"])
    scale = float(read_unit(result.unit).scale / read_unit(result.shown_in).scale)
    bars = tornado.head(12).melt(
        ["input", "range", "middle"], ["at_low", "at_high"], "End", "value"
    )
    bars = bars.assign(
        label=bars["input"] + ": " + bars["range"],
        End=bars["End"].map({"at_low": "Low end", "at_high": "High end"}),
        value=bars["value"] * scale,
        middle=bars["middle"] * scale,
    )
    title = f"{result.label} ({result.shown_in})" if result.shown_in else result.label
    base = alt.Chart(bars)
    chart: alt.LayerChart = base.mark_bar().encode(
        alt.X("value:Q", title=title).scale(zero=False).axis(tickCount=6),
        alt.X2("middle:Q"),
        alt.Y("label:N", title=None, sort=list(dict.fromkeys(bars["label"]))).axis(
            labelExpr="split(datum.label, ': ')", labelOffset=-6
        ),
        alt.Color("End:N").scale(domain=["Low end", "High end"]),
        tooltip=["input", "range", "End", alt.Tooltip("value", title=title, format=",.4~r")],
    ) + base.mark_rule().encode(x="middle:Q")
    return chart.properties(width=WIDTH - 200, height=36 * (len(bars) // 2) + 10)


def _against_size(plan: Plan, field: str) -> alt.LayerChart:
    result, size = result_named(field), plan["active_gpus"]
    sizes = np.unique(np.maximum(1, np.geomspace(size / 8, size * 8, 25).round()))
    with warnings.catch_warnings(action="ignore"):  # about results that are not drawn
        if solved := plan["solved"]:  # hold it, and do not solve again at each size
            plan = plan.changed(**{solved["input"]: solved["value"]})
        points = plan.sweep(active_gpus=sizes)[["active_gpus", field]]
    points[field] = read_unit(result.shown_in).from_base(points[field])
    base = alt.Chart(points).encode(
        alt.X("active_gpus:Q", title="Active GPUs (count)")
        .scale(type="log", nice=False)
        .axis(format="~s", tickCount=4),
        alt.Y(f"{field}:Q", title=f"{result.label} ({result.shown_in})"),
    )
    chart: alt.LayerChart = base.mark_line() + base.mark_point().transform_filter(
        f"datum.active_gpus == {size}"
    )
    return chart.properties(width=WIDTH, height=HEIGHT * 2 // 3)


def _tree(part: Explanation) -> str:
    if not part.inputs:
        return f"<div>{escape(part.heading)}</div>"
    formula = "".join(f"<code>{escape(line)}</code>" for line in part.formula.split("; "))
    inputs = "".join(map(_tree, part.inputs))
    return f"<details><summary>{escape(part.heading)}</summary>{formula}{inputs}</details>"


def _parts(plan: Plan, assumptions: bool, seed: int) -> Iterator[str]:
    yield html_summary(plan)
    tornado = plan.tornado(assumptions=assumptions)
    varies = plan.ranges(assumptions=assumptions)
    spread = plan.percentiles(assumptions=assumptions, seed=seed) if varies else None
    yield "<h2>Results</h2>"
    header = ["Result", "Value", "5th to 95th percentile"] if varies else ["Result", "Value"]
    yield text_table(header, result_rows(plan, spread=spread))
    if not tornado.empty:
        yield "<h2>What matters most</h2>"
        yield picture(plot_tornado(tornado), "Each range in turn, with the others in the middle.")
    yield "<h2>At other sizes</h2>"
    for field in ("goodput", "site_power_w"):
        yield picture(
            _against_size(plan, field), f"{result_named(field).label}. The point is this plan."
        )
    yield "<h2>Inputs</h2>"
    inputs = plan.inputs()[["name", "text", "origin"]].to_numpy()
    yield text_table(["Input", "Value", "From"], inputs)
    yield "<h2>How each result was found</h2>"
    yield from (_tree(plan.explain(r.node)) for r in RESULTS if plan[r.name] is not None)


def plan_report(plan: Plan, *, assumptions: bool = False, seed: int = 0) -> str:
    """Write a plan up as one HTML page, with no script and nothing to fetch.

    Parameters
    ----------
    plan : Plan
        From `plan_cluster`.
    assumptions, seed
        As in `Plan.percentiles`.

    Returns
    -------
    str
        The page: results, charts, inputs, and how each result was found.

    Examples
    --------
    >>> plan_report(plan_cluster(step_time="2 s"))[:15]
    '<!doctype html>'
    """
    body = "\n".join(_parts(plan, assumptions, seed))
    return page(plan["name"], body)
