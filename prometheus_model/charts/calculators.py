"""Calculators that run laws in the browser, as Vega expressions.

A calculator is a whole Vega-Lite chart, with Vega's own sliders and its results in its title. The
site's `static/charts/calculator.js` swaps both for HTML, and adds a box beside each slider. It
sets the signals that `usermeta` names, and shows the signal `readout`.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np

from ..core.emit import as_vega
from ..core.errors import InputError
from ..core.law import Law
from ..core.text.units import read_unit
from .controls import Choice, Slider, titled, vega_from_base, vega_to_base
from .numbers import number_axis, vega_text
from .rendering import for_a_script

_POINTS = 240
_CHECKS = 6

Results = Mapping[str, tuple[Law, str]]


def _program(results: Results, inputs: Mapping[str, str], where: str) -> dict[str, str]:
    """Each result and its objection as named Vega expressions, after the steps that they need.

    An objection is the reason of the first `requires` that is false, or else no text. `where` is
    how a name is read back.
    """
    steps: dict[str, str] = {}
    values = {}

    def refer(step: str) -> str:
        return where + steps.setdefault(step, f"step_{len(steps)}")

    for index, (law, unit) in enumerate(results.values()):
        given = law.match({v.name: inputs[v.name] for v in law.inputs if v.name in inputs})
        sources = {variable: given[variable.name] for variable in law.inputs}
        result, tests = as_vega(sources, law.steps, law.requires, refer)
        values[f"result_{index}"] = vega_from_base(result, read_unit(unit))
        objections = "".join(f"!{test} ? {json.dumps(why)} : " for test, why in tests)
        values[f"objection_{index}"] = f"{objections}''"
    return {name: step for step, name in steps.items()} | values


def _readout(results: Results) -> str:
    """A Vega expression for a line for each result, and one that says why any is impossible."""
    steps = [dict(law.steps) for law, _ in results.values()]
    lines = []
    for index, (label, (law, unit)) in enumerate(results.items()):
        # A result means nothing if it is a step towards one that is impossible.
        allowed = "".join(f"!objection_{i} && " for i, s in enumerate(steps) if law.output in s)
        text = vega_text(f"result_{index}", unit)
        value = f"{allowed}isFinite(result_{index}) ? {text} : 'not possible'"
        lines.append(f"{json.dumps(label + ': ')} + ({value})")
    indices = range(len(results))
    objection = " || ".join(f"objection_{i}" for i in indices)
    finite = " && ".join(f"isFinite(result_{i})" for i in indices)
    why = f"({objection} || ({finite} ? '' : 'the formula has no finite value here'))"
    return f"slice([{', '.join(lines)}, 'Why: ' + {why}], 0, {len(lines)} + ({why} ? 1 : 0))"


def _title(sliders: Sequence[Slider]) -> str:
    """A Vega expression for the read-out, and the value of each slider that shows none itself."""
    lines = ["join(readout, '\\n')"]
    for slider in (slider for slider in sliders if not slider.step):
        value = vega_text(vega_from_base(slider._signal, slider._shown_in), slider._shown_in.text)
        lines.append(f"{json.dumps(f'{slider.label}, as set: ')} + {value}")
    return f"split(join([{', '.join(lines)}], '\\n'), '\\n')"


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
            low, high = map(slider._position, slider._ends)
            position = random.uniform(low, high)
            value = float(
                f"{slider._shown_in.to_base(position if slider.step else 10**position):.6g}"
            )
            if slider.variable.range.whole:
                value = round(value)
            signals[slider._signal] = values[slider.variable.name] = value
        found = {}
        for index, (law, unit) in enumerate(results.values()):
            inputs = (np.float64((dict(law.defaults) | values)[v.name]) for v in law.inputs)
            value = float(read_unit(unit).from_base(law.where_allowed(*inputs)))
            found[f"result_{index}"] = float(f"{value:.9g}") if math.isfinite(value) else None
        yield {"signals": signals, "results": found}


def _plot(
    curves: Results,
    across: Slider,
    inputs: Mapping[str, str],
    y_title: str,
    y_scale: Mapping[str, Any],
) -> list[alt.Chart]:
    """The curves along the first slider, and a marker at its setting."""
    labels, units = list(curves), [unit for _, unit in curves.values()]
    ends, unit = across._ends, across._shown_in
    x_scale = alt.Scale(type="linear" if across.step else "log", domain=ends, nice=False)
    x_axis = number_axis(None if across.step else ends)
    x = alt.X("x:Q", title=titled(across.label, unit.text), scale=x_scale, axis=x_axis)
    y = alt.Y(
        "y:Q", title=titled(y_title, units[0]), scale=alt.Scale(**y_scale), axis=number_axis()
    )
    colour = alt.Color("curve:N", sort=labels, legend=alt.Legend() if len(labels) > 1 else None)
    tooltip = [alt.Tooltip("x_text:N", title=across.label), alt.Tooltip("y_text:N", title=y_title)]
    if labels != [y_title]:
        tooltip.insert(0, alt.Tooltip("curve:N", title="Series"))

    along = {**inputs, across.variable.name: vega_to_base("datum.x", unit)}
    steps = _program(curves, along, "datum.")
    names = [f"result_{index}" for index in range(len(curves))]
    texts = ", ".join(vega_text("datum.y", each) for each in units)
    which = f"indexof({json.dumps(names)}, datum.key)"
    least = 0 if y_scale.get("type") == "log" else "-MAX_VALUE"
    described = {
        "y": f"isFinite(datum.value) && datum.value > {least} ? datum.value : null",
        "curve": f"{json.dumps(labels)}[{which}]",
        "x_text": vega_text("datum.x", unit.text, 4),
        "y_text": f"[{texts}][{which}]",
    }

    def calculated(fields: Mapping[str, str]) -> list[dict[str, str]]:
        return [{"calculate": formula, "as": name} for name, formula in fields.items()]

    def layer(count: alt.SequenceGenerator, at: str) -> alt.Chart:
        chart: alt.Chart = alt.Chart(count).encode(x, y, colour, tooltip=tooltip)
        chart.transform = [*calculated({"x": at} | steps), {"fold": names}, *calculated(described)]
        return chart

    low, high = map(across._position, ends)
    position = f"({low:.10g} + {high - low:.10g} * datum.i / {_POINTS})"
    curve = layer(alt.sequence(0, _POINTS + 1, as_="i"), across._shown_at(position))
    marker = layer(alt.sequence(0, 1), vega_from_base(across._signal, unit))
    # A value typed beyond the axis must not stretch the other one.
    marker = marker.transform_filter(f"inrange(+format(datum.x, '.9e'), {list(ends)})")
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
        For each label, a law and the unit to show it in. All are read out under the chart,
        with the reason if a setting breaks one of a law's `requires`.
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
    inputs |= choice.inputs() if choice else {}
    inputs |= {slider.variable.name: slider._signal for slider in sliders}
    controls: list[Choice | Slider] = [choice, *sliders] if choice else [*sliders]
    signals = _program(results, inputs, "") | {"readout": _readout(results)}
    plotted = dict(list(results.items())[:curves])
    chart = alt.LayerChart(
        layer=_plot(plotted, sliders[0], inputs, y_title or next(iter(results)), y_scale or {}),
        title=alt.Title(alt.ExprRef(expr=_title(sliders)), orient="bottom"),
        height=240,
        autosize=alt.AutoSizeParams(type="pad", resize=True),  # as the read-out and labels grow
        usermeta={
            "sliders": [slider._for_page() for slider in sliders],
            "choice": choice._for_page() if choice else None,
            "checks": list(_checks(results, sliders, numbers, choice)),
        },
    )
    chart = chart.add_params(
        *(parameter for control in controls for parameter in control._parameters()),
        *(alt.param(name, expr=formula) for name, formula in signals.items()),
    )
    spec = chart.to_dict(validate=False)
    return chart if (safe := for_a_script(spec)) == spec else alt.LayerChart.from_dict(safe)
