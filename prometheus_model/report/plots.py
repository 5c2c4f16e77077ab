"""The few kinds of chart that the chapters draw. Each takes values in base units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..charts.controls import titled
from ..charts.numbers import number_axis, vega_text
from ..charts.style import INK, PALETTE
from ..core.intervals import Floats
from ..core.text.units import read_unit

Channel = type[alt.X | alt.Y]

_ROW_HEIGHT = 28
_SERIES = {"Series": "datum.series"}


@dataclass(frozen=True)
class Axis:
    """What an axis measures and the unit that it shows. `ends` are in base units."""

    title: str
    unit: str = ""
    log: bool = False
    ends: tuple[float, float] | None = None
    zero: bool = True  # whether a linear axis without `ends` must include it

    @property
    def label(self) -> str:
        return titled(self.title, self.unit)

    def shown(self, values: ArrayLike) -> Floats:
        """Values in base units as numbers in this axis's unit."""
        shown: Floats = read_unit(self.unit).from_base(np.asarray(values, dtype=float))
        return shown

    def encoding(self, channel: Channel, field: str, shown: ArrayLike) -> alt.X | alt.Y:
        """`alt.X` or `alt.Y` for a field, with ticks that suit the numbers `shown` on it."""
        low, high = self.shown(self.ends) if self.ends else (np.nanmin(shown), np.nanmax(shown))
        scale: dict[str, Any] = (
            {"type": "log"} if self.log else {"zero": self.zero and not self.ends}
        )
        if self.ends or self.log:
            scale |= {"domain": [float(low), float(high)], "nice": False}
        axis = number_axis((low, high) if self.log else None)
        return channel(f"{field}:Q", title=self.label, scale=alt.Scale(**scale), axis=axis)

    def text(self, field: str) -> str:
        """A Vega expression for a field's number with this axis's unit."""
        return vega_text(f"datum.{field}", self.unit, 4)


def _with_tooltip(chart: alt.Chart, rows: Mapping[str, str]) -> alt.Chart:
    """Give a chart's marks a tooltip, from the title and the Vega expression of each row."""
    texts = {f"text_{index}": text for index, text in enumerate(rows.values())}
    tooltip = [alt.Tooltip(f"{n}:N", title=title) for n, title in zip(texts, rows, strict=True)]
    described: alt.Chart = chart.transform_calculate(**texts).encode(tooltip=tooltip)
    return described


def _row_tooltip(x: Axis, series: Sequence[str]) -> dict[str, str]:
    """A mark's row, its series if there are several, and its value."""
    named = {"Row": "datum.place"} | (_SERIES if len(series) > 1 else {})
    return named | {x.title: x.text("value")}


def _colour(names: Sequence[str]) -> alt.Color:
    """A colour for each series, with a legend if there are several."""
    scale = alt.Scale(domain=list(names), range=PALETTE)
    return alt.Color("series:N", scale=scale, legend=alt.Legend() if len(names) > 1 else None)


def _long(frame: pd.DataFrame, value: Axis) -> pd.DataFrame:
    """A row for each cell that has a value: its place in the index, its column and the value."""
    columns = (
        pd.DataFrame({"place": frame.index, "series": str(name), "value": value.shown(column)})
        for name, column in frame.items()
    )
    return pd.concat(columns, ignore_index=True).dropna()


def _rows(frame: pd.DataFrame) -> alt.Y:
    """A vertical axis with a row for each label of the index, in its order."""
    return alt.Y("place:N", title=None, sort=list(frame.index.unique()))


def _towards_the_middle(field: str) -> dict[str, Any]:
    """Put a label on the side of its mark that has more room."""
    at_right = f"scale('x', datum.{field}) > width / 2"
    return {
        "dx": alt.expr(f"{at_right} ? -5 : 5"),
        "align": alt.expr(f"{at_right} ? 'right' : 'left'"),
    }


def _rules(marks: Mapping[str, float] | None, axis: Axis, channel: Channel) -> list[alt.Chart]:
    """A dashed line across the chart at each mark, with its label."""
    if not marks:
        return []
    frame = pd.DataFrame({"at": axis.shown(list(marks.values())), "label": list(marks)})
    base = alt.Chart(frame.assign(row=range(len(frame)))).encode(channel("at:Q"))
    if channel is alt.Y:
        labels = base.mark_text(align="left", x=4, dy=-7)
    else:
        labels = base.mark_text(y=alt.expr("7 + 14 * datum.row"), **_towards_the_middle("at"))
    return [base.mark_rule(strokeDash=[4, 4]), labels.encode(text="label:N")]


def lines(
    curves: pd.DataFrame,
    x: Axis,
    y: Axis,
    *,
    dots: pd.DataFrame | None = None,
    points: Mapping[str, tuple[float, float]] | None = None,
    x_marks: Mapping[str, float] | None = None,
    y_marks: Mapping[str, float] | None = None,
    stepped: bool = False,
) -> alt.LayerChart:
    """A line for each column of `curves`, against its index.

    `dots` is laid out in the same way, and a column takes the colour of the curve of its name.
    `points` are labelled, and the marks are labelled rules.
    """
    parts = [_long(frame, y) for frame in (curves, dots) if frame is not None]
    parts = [part.assign(place=x.shown(part["place"])) for part in parts]
    everything = pd.concat(parts)
    series = list(everything["series"].unique())
    across = x.encoding(alt.X, "place", everything["place"])
    encodings = across, y.encoding(alt.Y, "value", everything["value"]), _colour(series)
    tooltip = _SERIES | {x.title: x.text("place"), y.title: y.text("value")}
    drawn = [_with_tooltip(alt.Chart(part).encode(*encodings), tooltip) for part in parts]
    layers = [drawn[0].mark_line(clip=True, interpolate="step-after" if stepped else "linear")]
    if dots is not None:
        layers.append(drawn[1].mark_point(size=60))
    if points:
        xs, ys = zip(*points.values(), strict=True)
        frame = pd.DataFrame({"place": x.shown(xs), "value": y.shown(ys), "series": list(points)})
        marked = alt.Chart(frame).encode(x="place:Q", y="value:Q")
        beside = marked.mark_text(dy=-12, **_towards_the_middle("place"))
        layers += [
            _with_tooltip(marked.mark_point(color=INK), tooltip),
            beside.encode(text="series:N"),
        ]
    return alt.LayerChart(layer=[*layers, *_rules(x_marks, x, alt.X), *_rules(y_marks, y, alt.Y)])


def bars(
    parts: pd.DataFrame,
    x: Axis,
    *,
    stacked: bool = True,
    x_marks: Mapping[str, float] | None = None,
) -> alt.LayerChart:
    """A bar for each row of `parts`, in which its columns are stacked or lie side by side."""
    cells, series = _long(parts, x), list(map(str, parts.columns))
    base = alt.Chart(cells.assign(order=cells["series"].map(series.index))).mark_bar()
    across = x.encoding(alt.X, "value", cells["value"])
    drawn = base.encode(across, _rows(parts), _colour(series), order="order:Q")
    drawn = _with_tooltip(drawn, _row_tooltip(x, series))
    if not stacked:
        drawn = drawn.encode(alt.YOffset("series:N", sort=series))
    row = _ROW_HEIGHT if stacked else 14 * (len(series) + 1)
    return alt.LayerChart(layer=[drawn, *_rules(x_marks, x, alt.X)], height=row * len(parts))


def labelled_bars(values: "pd.Series[float]", x: Axis, digits: int = 3) -> alt.LayerChart:
    """A bar for each value, with its number beside it, or on it if there is no room."""
    frame = values.to_frame("value")
    chart = bars(frame, x)
    text = vega_text("datum.value", x.unit, digits)
    is_long = "scale('x', datum.value) > width - 90"
    label = alt.Chart(_long(frame, x)).mark_text(
        dx=alt.expr(f"{is_long} ? -5 : 5"),
        align=alt.expr(f"{is_long} ? 'right' : 'left'"),
        color=alt.expr(f"{is_long} ? 'white' : '{INK}'"),
        fontWeight="bold",
    )
    labels = label.transform_calculate(text=text).encode(_rows(frame), x="value:Q", text="text:N")
    return alt.LayerChart(layer=[chart, labels], height=chart.height)


def dots(
    rows: pd.DataFrame, x: Axis, *, x_marks: Mapping[str, float] | None = None
) -> alt.LayerChart:
    """A dot for each row, at its `value`. Optional columns: `low`, `high` and `series`."""
    numbers = [name for name in ("value", "low", "high") if name in rows]
    frame = rows.assign(
        place=rows.index, series=rows.get("series", ""), **{n: x.shown(rows[n]) for n in numbers}
    )
    base, series = alt.Chart(frame.reset_index(drop=True)), list(frame["series"].unique())
    across = x.encoding(alt.X, "value", frame[numbers].to_numpy())
    shape = alt.Shape("series:N", scale=alt.Scale(domain=series))
    if len(series) <= 1:
        shape = shape.legend(None)
    tooltip = _row_tooltip(x, series)
    layers = []
    if "low" in rows:
        low = "datum.low" if x.log else "(abs(datum.low) < 1e-4 * datum.high ? 0 : datum.low)"
        span = f"{vega_text(low, digits=4)} + ' to ' + {x.text('high')}"
        tooltip["Range"] = f"datum.low < datum.high ? {span} : ''"
        layers.append(base.mark_rule(size=2).encode(_rows(rows), x="low:Q", x2="high:Q"))
    marks = base.mark_point().encode(across, _rows(rows), _colour(series), shape)
    layers.append(_with_tooltip(marks, tooltip))
    height = _ROW_HEIGHT * len(rows)
    return alt.LayerChart(layer=[*layers, *_rules(x_marks, x, alt.X)], height=height)
