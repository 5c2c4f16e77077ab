"""What the reader of a calculator sets: its sliders and its menu."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import altair as alt

from ..core.errors import InputError
from ..core.figure import Figure
from ..core.text.units import Unit, read_unit
from ..core.variable import Variable
from .fields import page_field


def titled(label: str, unit: str) -> str:
    """A label with its unit, if it has one."""
    return f"{label} ({unit})" if unit else label


def vega_from_base(value: str, unit: Unit) -> str:
    """A Vega expression for a number in a unit, from one for it in base units."""
    linear = f"({value} * {float(unit.scale.denominator)!r} / {float(unit.scale.numerator)!r})"
    return f"(10 * log({linear}) / LN10)" if unit.logarithmic else linear


def vega_to_base(number: str, unit: Unit) -> str:
    """A Vega expression for a value in base units, from one for it in a unit."""
    linear = f"pow(10, {number} / 10)" if unit.logarithmic else number
    return f"({linear} * {float(unit.scale.numerator)!r} / {float(unit.scale.denominator)!r})"


def _tidy(number: float) -> float:
    """A number without the last bits, which would put an end just off a slider's steps."""
    return float(f"{number:.10g}")


@dataclass(frozen=True)
class Slider:
    """One input of a `calculator`, which the reader sets by dragging.

    Parameters
    ----------
    variable : Variable
        The input that it sets.
    label : str
        The words beside it.
    low, high, start : str, float or Figure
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
    low: str | float | Figure
    high: str | float | Figure
    start: str | float | Figure
    step: float | None = None
    unit: str | None = None

    @property
    def _signal(self) -> str:
        """The name of the Vega signal that holds its value, in base units."""
        return f"{self.variable.name}_value"

    @property
    def _shown_in(self) -> Unit:
        return self.variable.unit if self.unit is None else read_unit(self.unit)

    def _shown(self, value: str | float | Figure) -> float:
        """A value as a number in the unit shown."""
        shown = float(self._shown_in.from_base(self.variable.read(value)))
        if not self.step and shown <= 0:
            raise InputError(f"{self.label}: a slider that reaches zero needs a step")
        return shown

    @property
    def _ends(self) -> tuple[float, float]:
        """Its ends, in the unit shown."""
        low, high = _tidy(self._shown(self.low)), _tidy(self._shown(self.high))
        if low > high:
            raise InputError(f"{self.label}: a slider must run from low to high")
        return low, high

    def _position(self, shown: float) -> float:
        """Where a number lies on the track: at itself, or at its logarithm if there is no step."""
        return shown if self.step else math.log10(shown)

    def _shown_at(self, position: str) -> str:
        """A Vega expression for the number at a position on the track."""
        shown = position if self.step else f"pow(10, {position})"
        return f"round({shown})" if self.variable.range.whole else shown

    @property
    def _track(self) -> dict[str, Any]:
        """Its positions. A browser stops at a whole step, so they may run just past the ends."""
        low, high = map(self._position, self._ends)
        step = self.step or 10 ** math.floor(math.log10((high - low or 1) / 100))
        if not self.step:
            low = step * math.floor(_tidy(low / step))
        top = low + step * math.ceil(_tidy((high - low) / step))
        return {"min": _tidy(low), "max": _tidy(top), "step": _tidy(step)}

    def _parameters(self) -> list[alt.Parameter]:
        """The position that Vega's own slider sets, and the value that follows from it."""
        name, unit = f"{self.variable.name}_slider", self._shown_in
        start, position = self._shown(self.start), name
        track: alt.Binding
        if self.step:
            first = start
            track = alt.binding_range(name=titled(self.label, unit.text), **self._track)
        else:
            # Vega would print the logarithm beside a "range". Spelt thus, it leaves the slider to
            # the browser, where it runs from 0 to 100. The chart's title gives the value.
            left, right = map(self._position, self._ends)
            step = (right - left or 1) / 100
            first, position = (self._position(start) - left) / step, f"{left!r} + {step!r} * {name}"
            track = alt.binding("Range", name=self.label)
        low, *_, high = sorted([*self._ends, _tidy(start)])
        shown = f"clamp({self._shown_at(position)}, {low!r}, {high!r})"
        return [
            alt.param(name, value=first, bind=track),
            alt.param(self._signal, expr=vega_to_base(shown, unit)),
        ]

    def _for_page(self) -> dict[str, object]:
        """What the site needs to make a slider of its own, with a box to type in."""
        return {
            "signal": self._signal,
            "label": self.label,
            "field": page_field(self.variable, self.unit),
            "start": self.variable.read(self.start),
            "ends": self._ends,
            "track": self._track,
            "log": not self.step,
        }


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

    def _parameters(self) -> list[alt.Parameter]:
        menu = alt.binding_select(options=list(self.options), name=self.label)
        return [alt.param(self.name, value=next(iter(self.options)), bind=menu)]

    def _for_page(self) -> dict[str, object]:
        return {"signal": self.name, "label": self.label, "options": list(self.options)}
