"""Slider calculators that run a law in the browser, from its Vega expression."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np

from ..core.emit import as_vega
from ..core.errors import InputError
from ..core.law import Law
from ..core.text.printing import attach
from ..core.text.units import Unit, read_unit
from ..core.variable import Variable

_POINTS = 240
_CHECKS = 6

Results = Mapping[str, tuple[Law, str]]


@dataclass(frozen=True)
class Slider:
    """One input of a `calculator`, which the reader sets by dragging.

    Parameters
    ----------
    variable : Variable
        The input that it sets.
    label : str
        The words beside it.
    low, high, start : str or float
        Its ends and its first setting: text with a unit, or numbers in base units.
    step : float, optional
        The size of a step, in the unit shown. With none, the slider is logarithmic.
    unit : str, optional
        The unit shown. By default, the variable's own.

    Examples
    --------
    >>> Slider(symbols.reserve, "Reserve", "0%", "10%", "2%", step=0.5, unit="%").label
    'Reserve'
    """

    variable: Variable
    label: str
    low: str | float
    high: str | float
    start: str | float
    step: float | None = None
    unit: str | None = None

    @property
    def _shown_in(self) -> Unit:
        return self.variable.unit if self.unit is None else read_unit(self.unit)

    def _position(self, value: str | float) -> float:
        """Where a value lies on the slider: in the unit shown, or its logarithm if no step."""
        shown = float(self._shown_in.from_base(self.variable.read(value)))
        if not self.step and shown <= 0:
            raise InputError(f"{self.label}: a slider that reaches zero needs a step")
        return shown if self.step else math.log10(shown)

    @property
    def _ends(self) -> tuple[float, float]:
        return self._position(self.low), self._position(self.high)

    def _shown(self, position: str) -> str:
        """A Vega expression for the value in the unit shown, from a position on the slider."""
        value = position if self.step else f"pow(10, {position})"
        return f"round({value})" if self.variable.range.whole else value

    def _base(self, shown: str) -> str:
        """A Vega expression for the value in base units, from one in the unit shown."""
        linear = f"pow(10, {shown} / 10)" if self._shown_in.logarithmic else shown
        return f"({linear} * {float(self._shown_in.scale)!r})"

    def _for_page(self) -> dict[str, object]:
        """What `charts.js` needs to write the slider's value beside it."""
        unit = attach("", self._shown_in.text)
        return {"name": self.variable.name, "label": self.label, "unit": unit, "log": not self.step}


@dataclass(frozen=True)
class Choice:
    """A menu, each of whose options sets some inputs, in base units."""

    name: str
    label: str
    options: Mapping[str, Mapping[str, float]]

    def inputs(self) -> dict[str, str]:
        """A Vega expression for each input that the menu sets, by name."""
        names = next(iter(self.options.values()))
        tables = {n: {option: float(x[n]) for option, x in self.options.items()} for n in names}
        return {name: f"({json.dumps(table)})[{self.name}]" for name, table in tables.items()}


def _title(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def _readout(results: Results) -> alt.Title:
    """The chart's title, with a line for each result that follows the sliders."""
    lines = []
    for index, (label, (_, unit)) in enumerate(results.items()):
        number = f"result_{index}"
        digits = f"format({number}, abs({number}) >= 1000 ? ',.0f' : '.3~r')"
        value = f"isFinite({number}) ? {digits} + {json.dumps(attach('', unit))} : 'not possible'"
        lines.append(f"{json.dumps(label + ': ')} + ({value})")
    return alt.Title(alt.ExprRef(expr=f"[{', '.join(lines)}]"))


def _program(results: Results, inputs: Mapping[str, str], where: str) -> dict[str, str]:
    """Named Vega expressions, a step at a time. `where` is how a name is read back."""
    steps: dict[str, str] = {}
    values = {}

    def refer(source: str) -> str:
        return where + steps.setdefault(source, f"step_{len(steps)}")

    for index, (law, shown_in) in enumerate(results.values()):
        used = {v.name: inputs[v.name] for v in law.inputs if v.name in inputs}
        unit = read_unit(shown_in)
        value = f"{as_vega(law, used, refer)} / {float(unit.scale)!r}"
        values[f"result_{index}"] = f"10 * log({value}) / LN10" if unit.logarithmic else value
    return {name: source for source, name in steps.items()} | values


def _checks(
    results: Results, sliders: Sequence[Slider], fixed: Mapping[str, float], choice: Choice | None
) -> Iterator[dict[str, object]]:
    """Settings, and what Python computes for each, for a browser to be compared with."""
    random = np.random.default_rng(0)
    for trial in range(_CHECKS):
        signals: dict[str, str | float] = {}
        values = dict(fixed)
        if choice:
            signals[choice.name] = option = list(choice.options)[trial % len(choice.options)]
            values |= choice.options[option]
        for slider in sliders:
            name, position = slider.variable.name, float(f"{random.uniform(*slider._ends):.6g}")
            signals[f"{name}_slider"] = position
            shown = position if slider.step else 10**position
            if slider.variable.range.whole:
                shown = round(shown)
            values[name] = slider._shown_in.to_base(shown)
        found = {}
        for index, (law, unit) in enumerate(results.values()):
            inputs = (np.float64((dict(law.defaults) | values)[v.name]) for v in law.inputs)
            value = float(read_unit(unit).from_base(law.where_allowed(*inputs)))
            found[f"result_{index}"] = float(f"{value:.9g}") if math.isfinite(value) else None
        yield {"signals": signals, "results": found}


def _controls(sliders: Sequence[Slider], choice: Choice | None) -> Iterator[alt.Parameter]:
    """The Vega parameters for the menu and for each slider."""
    if choice:
        menu = alt.binding_select(options=list(choice.options), name=choice.label)
        yield alt.param(name=choice.name, value=next(iter(choice.options)), bind=menu)
    for slider in sliders:
        name, unit, (low, high) = slider.variable.name, slider._shown_in.text, slider._ends
        label = _title(slider.label, unit if slider.step else f"log₁₀ {unit}".strip())
        step = slider.step or (high - low) / 400
        control = alt.binding_range(min=low, max=high, step=step, name=label)
        yield alt.param(name=f"{name}_slider", value=slider._position(slider.start), bind=control)
        yield alt.param(name=f"{name}_shown", expr=slider._shown(f"{name}_slider"))


def _plot(curves: Results, across: Slider, inputs: Mapping[str, str], y: alt.Y) -> list[alt.Chart]:
    """The curves along the first slider, and a marker at its setting."""
    labels, (low, high) = list(curves), across._ends
    ends = [end if across.step else 10**end for end in (low, high)]
    x = alt.X(
        "x:Q",
        title=_title(across.label, across._shown_in.text),
        scale=alt.Scale(type="linear" if across.step else "log", domain=ends, nice=False),
        axis=alt.Axis(format=",~r" if ends[1] < 99_999 else "~s", tickCount=6),
    )
    colour = alt.Color("curve:N", sort=labels, legend=alt.Legend() if len(labels) > 1 else None)
    tooltip = [
        alt.Tooltip("x:Q", title=across.label, format=",.4~r"),
        alt.Tooltip("y:Q", title="Value", format=",.3~r"),
    ]
    along = {**inputs, across.variable.name: across._base("datum.x")}
    steps = _program(curves, along, "datum.")
    results = [(label, f"datum.result_{i}") for i, label in enumerate(labels)]

    def layer(count: alt.SequenceGenerator, at: str) -> alt.Chart:
        chart: alt.Chart = alt.Chart(count).encode(x, y, colour, tooltip=tooltip)
        calculated = [("x", at), *steps.items(), *results]
        chart.transform = [{"calculate": source, "as": name} for name, source in calculated]
        chart.transform.append({"fold": labels, "as": ["curve", "y"]})
        return chart

    position = f"({low:.10g} + {high - low:.10g} * datum.i / {_POINTS})"
    curve = layer(alt.sequence(0, _POINTS + 1, as_="i"), across._shown(position))
    marker = layer(alt.sequence(0, 1), f"{across.variable.name}_shown")
    return [curve.mark_line(clip=True), marker.mark_point(size=150, clip=True, aria=False)]


def calculator(
    results: Results,
    sliders: Sequence[Slider],
    *,
    curves: int = 1,
    y_title: str | None = None,
    y_scale: Mapping[str, Any] | None = None,
    fixed: Mapping[str, str | float] | None = None,
    choice: Choice | None = None,
) -> alt.LayerChart:
    """Build a chart with sliders, which computes laws in the browser as they move.

    Parameters
    ----------
    results : mapping of str to (Law, str)
        For each label, a law and the unit to show it in. All are read out above the chart.
    sliders : sequence of Slider
        The inputs that the reader sets. The first is also the horizontal axis.
    curves : int
        How many of the results to plot, from the first.
    y_title : str, optional
        The title of the vertical axis. By default, the first result's label.
    y_scale : mapping, optional
        Keywords for that axis's `altair.Scale`. A domain is in the unit shown.
    fixed : mapping, optional
        The inputs that have no slider, by name: text with a unit, or numbers in base units.
    choice : Choice, optional
        A menu that sets several inputs at once. It serves the book, and may change.

    Returns
    -------
    altair.LayerChart
        The calculator, which needs no running Python.

    Examples
    --------
    >>> length = Slider(symbols.distance, "Length", "1 km", "1000 km", "100 km")
    >>> delay = {"Round trip": (laws.round_trip_time, "ms")}
    >>> chart = calculator(delay, [length], fixed={"group_index": 1.468})
    >>> type(chart).__name__
    'LayerChart'
    """
    if not results or not sliders:
        raise InputError("a calculator needs at least one result and one slider")
    variables = {v.name: v for law, _ in results.values() for v in law.inputs}
    numbers = {n: variables[n].read(x) for n, x in (fixed or {}).items() if n in variables}
    inputs = {name: repr(float(value)) for name, value in numbers.items()}
    page: dict[str, object] = {"sliders": [slider._for_page() for slider in sliders]}
    if choice:
        inputs |= choice.inputs()
        page["choice"] = choice.name
    inputs |= {s.variable.name: s._base(f"{s.variable.name}_shown") for s in sliders}
    steps = [alt.param(name, expr=source) for name, source in _program(results, inputs, "").items()]
    label, (_, unit) = next(iter(results.items()))
    y = alt.Y("y:Q", title=_title(y_title or label, unit), scale=alt.Scale(**(y_scale or {})))
    y = y.axis(format=",~r", tickCount=5)
    layers = _plot(dict(list(results.items())[:curves]), sliders[0], inputs, y)
    page["checks"] = list(_checks(results, sliders, numbers, choice))
    chart = alt.LayerChart(layer=layers, title=_readout(results), height=240, usermeta=page)
    return chart.add_params(*_controls(sliders, choice), *steps)
