"""Slider calculators that run a law in the browser, from its Vega expression."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt

from ..core.law import Law
from ..core.printing import attach
from ..core.units import Unit, read_unit
from ..core.variable import Variable

_POINTS = 240


@dataclass(frozen=True)
class Slider:
    """An input. Its ends and start are text with units, or numbers in base units."""

    variable: Variable
    label: str
    low: str | float
    high: str | float
    start: str | float
    step: float | None = None  # in the unit shown; with none, the slider is logarithmic
    unit: str | None = None

    @property
    def shown_in(self) -> Unit:
        return self.variable.unit if self.unit is None else read_unit(self.unit)

    def position(self, value: str | float) -> float:
        shown = float(self.shown_in.from_base(self.variable.read(value)))
        return shown if self.step else math.log10(shown)

    def shown(self, position: str) -> str:
        """A Vega expression for the value in the unit shown, from a position on the slider."""
        value = position if self.step else f"pow(10, {position})"
        return f"round({value})" if self.variable.range.whole else value

    def base(self, shown: str) -> str:
        linear = f"pow(10, {shown} / 10)" if self.shown_in.logarithmic else shown
        return f"{linear} * {float(self.shown_in.scale)!r}"


def _title(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def _text(label: str, number: str, unit: str) -> str:
    digits = f"format({number}, abs({number}) >= 1000 ? ',.0f' : '.3~r')"
    value = f"isFinite({number}) ? {digits} + {json.dumps(attach('', unit))} : 'not possible'"
    return f"{json.dumps(label + ': ')} + ({value})"


def calculator(
    results: Mapping[str, tuple[Law, str]],
    sliders: Sequence[Slider],
    *,
    curves: int = 1,
    y_title: str | None = None,
    y_scale: Mapping[str, Any] | None = None,
    fixed: Mapping[str, float] | None = None,
) -> alt.LayerChart:
    """Read out `results` (a label, then a law and a unit), and plot the first `curves` of them.

    The first slider is the horizontal axis. `fixed` gives, in base units, inputs with no slider.
    """
    across = sliders[0]
    inputs = {name: repr(float(value)) for name, value in (fixed or {}).items()}
    parameters = []
    for slider in sliders:
        name, unit = slider.variable.name, slider.shown_in.text
        low, high = slider.position(slider.low), slider.position(slider.high)
        label = _title(slider.label, unit if slider.step else f"log₁₀ {unit}".strip())
        control = alt.binding_range(
            min=low, max=high, step=slider.step or (high - low) / 400, name=label
        )
        parameters += [
            alt.param(name=f"{name}_slider", value=slider.position(slider.start), bind=control),
            alt.param(name=name, expr=slider.shown(f"{name}_slider")),
        ]
        inputs[name] = slider.base(name)

    def expression(law: Law, unit: str, given: Mapping[str, str]) -> str:
        given = {**{name: repr(x) for name, x in law.defaults.items()}, **given}
        value = law.vega(**{variable.name: given[variable.name] for variable in law.inputs})
        return f"{value} / {float(read_unit(unit).scale)!r}"

    lines = []
    for index, (label, (law, unit)) in enumerate(results.items()):
        parameters.append(alt.param(name=f"result_{index}", expr=expression(law, unit, inputs)))
        lines.append(_text(label, f"result_{index}", unit))

    labels = list(results)[:curves]
    low, high = across.position(across.low), across.position(across.high)
    ends = [
        float(across.shown_in.from_base(across.variable.read(e))) for e in (across.low, across.high)
    ]
    x_scale = alt.Scale(type="linear" if across.step else "log", domain=ends, nice=False)
    x_axis = alt.Axis(format=",~r" if ends[1] < 1e5 else "~s", tickCount=6)
    x = alt.X("x:Q", title=_title(across.label, across.shown_in.text), scale=x_scale, axis=x_axis)
    y_label = _title(y_title or labels[0], results[labels[0]][1])
    y = alt.Y(
        "y:Q",
        title=y_label,
        scale=alt.Scale(**y_scale or {}),
        axis=alt.Axis(format=",~r", tickCount=5),
    )
    colour = alt.Color("curve:N", sort=labels, legend=alt.Legend() if curves > 1 else None)

    def layer(data: Any, at: str) -> alt.Chart:
        along = inputs | {across.variable.name: across.base("datum.x")}
        chart = alt.Chart(data).transform_calculate(x=at)
        for label in labels:
            chart = chart.transform_calculate(
                as_=label, calculate=expression(*results[label], along)
            )
        tooltip = [
            alt.Tooltip("x:Q", title=across.label, format=",.4~r"),
            alt.Tooltip("y:Q", title=y_label, format=",.3~r"),
        ]
        return chart.transform_fold([*labels], as_=["curve", "y"]).encode(
            x, y, colour, tooltip=tooltip
        )

    position = f"({low:.10g} + {high - low:.10g} * datum.i / {_POINTS})"
    curve = layer(alt.sequence(0, _POINTS + 1, as_="i"), across.shown(position)).mark_line(
        clip=True
    )
    marker = layer(alt.sequence(0, 1), across.variable.name).mark_point(size=150, clip=True)
    controls = [
        {"name": s.variable.name, "label": s.label, "unit": attach("", s.shown_in.text)}
        for s in sliders
    ]
    chart = alt.LayerChart(layer=[curve, marker]).add_params(*parameters)
    title = alt.Title(alt.ExprRef(expr=f"[{', '.join(lines)}]"))
    return chart.properties(title=title, height=240, usermeta={"sliders": controls})
