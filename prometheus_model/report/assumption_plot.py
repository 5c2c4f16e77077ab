"""A plausible figure's result against the assumption that matters most, as a small drawing."""

import math
import textwrap
from html import escape
from typing import NamedTuple

import numpy as np

from ..audit.checks import Check
from ..audit.display import first_sentence
from ..audit.explaining import interval_text, support_text
from ..audit.sweeps import Sweep, widest_sweep
from ..charts.style import BLUE, GREEN
from ..core.figure import Figure
from ..core.intervals import Floats, Interval
from ..core.text.printing import show, show_number, show_range
from ..core.text.units import Unit
from .canvas import WIDTH, Canvas, Point

_HEIGHT = 130  # of the area between the axes
_LINE = 15  # the height of a line of text
_LETTERS = 54  # in a line of text
_BAND, _SHADING = 0.25, 0.28  # tints


class _Axis(NamedTuple):
    """Numbers from `low` to `high` in a unit, laid from `start` to `end` on the canvas."""

    unit: Unit
    low: float
    high: float
    start: float
    end: float

    def place(self, values: Floats | Interval) -> list[float]:
        """Where values in base units lie. Any beyond an end lie at that end."""
        numbers = self.unit.from_base(np.asarray(values, float))
        return list(map(float, np.interp(numbers, (self.low, self.high), (self.start, self.end))))

    def ticks(self) -> dict[str, float]:
        """The place of each label."""
        numbers = _round_numbers(self.low, self.high)
        return dict(zip(map(_label, numbers), self.place(self.unit.to_base(numbers)), strict=True))


def _label(number: float) -> str:
    return show_number(number, 6)


def _round_numbers(low: float, high: float) -> Floats:
    """At most seven evenly spaced round numbers within a span."""
    power = 10.0 ** math.floor(math.log10(high - low) - 1)
    step = next(n * power for n in (2, 5, 10, 20) if (high - low) / (n * power) < 6.001)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return np.array([multiple * step for multiple in range(first, last + 1)])


def _title(figure: Figure) -> str:
    """What a figure is, with its unit, in lines that fit the canvas."""
    unit = figure.printed.unit.text
    words = first_sentence(figure) + (f"\u00a0({unit})" if unit else "")
    return textwrap.fill(words, _LETTERS, break_on_hyphens=False)


def _results_shown(sweep: Sweep) -> tuple[float, float]:
    """Every result, and each edge of the band that is near enough not to flatten them."""
    target, unit = sweep.reading.target, sweep.reading.figure.printed.unit
    least, greatest = sweep.extremes
    low, high = least.min(), greatest.max()
    edges = [edge for edge in target if abs(edge - (low + high) / 2) < 3 * (high - low)]
    low, high = unit.from_base(min([low, *edges])), unit.from_base(max([high, *edges]))
    margin = (high - low) / 20
    return float(low - margin), float(high + margin)


def _draw_axes(canvas: Canvas, x: _Axis, y: _Axis) -> None:
    canvas.line((x.start, y.end), (x.start, y.start), (x.end, y.start))
    for label, place in x.ticks().items():
        canvas.line((place, y.start), (place, y.start + 4))
        canvas.text(place, y.start + 13, label)
    for label, place in y.ticks().items():
        canvas.line((x.start - 4, place), (x.start, place))
        canvas.text(x.start - 7, place, label, "end")


def _draw_results(canvas: Canvas, x: _Axis, y: _Axis, sweep: Sweep) -> None:
    def curve(results: Floats) -> list[Point]:
        return list(zip(x.place(sweep.values), y.place(results), strict=True))

    floor, ceiling = y.place(sweep.reading.target)
    corners = (x.start, floor), (x.end, floor), (x.end, ceiling), (x.start, ceiling)
    canvas.area(*corners, colour=GREEN, tint=_BAND)
    for edge in (floor, ceiling):
        if y.end < edge < y.start:  # a side with no line goes on beyond the plot
            canvas.line((x.start, edge), (x.end, edge), colour=GREEN, dashed=True)
    least, greatest = sweep.extremes
    canvas.area(*curve(greatest), *reversed(curve(least)), colour=BLUE, tint=_SHADING)
    canvas.line(*curve(sweep.at_face), colour=BLUE, width=2)


def _draw_legend(canvas: Canvas, y: float) -> None:
    canvas.line((1, y), (11, y), colour=BLUE, width=2)
    canvas.text(16, y, "Other inputs at face value", "start", small=True)
    canvas.key(160, y, "Anywhere in their intervals", BLUE, _SHADING)
    canvas.key(1, y + _LINE, "What the published words allow", GREEN, _BAND)


def _drawing(sweep: Sweep) -> Canvas:
    figure, assumed = sweep.reading.figure, sweep.assumption.printed
    above, below = _title(figure), _title(sweep.assumption)
    top, under = (_LINE * len(title.splitlines()) for title in (above, below))
    bottom = top + 8 + _HEIGHT
    y = _Axis(figure.printed.unit, *_results_shown(sweep), bottom, bottom - _HEIGHT)
    low, high = map(assumed.unit.from_base, assumed.interval)
    x = _Axis(assumed.unit, low, high, 12 + 6.5 * max(map(len, y.ticks())), WIDTH - 24)
    canvas = Canvas(bottom + under + 64)
    canvas.text(0, top / 2, above, "start")
    _draw_results(canvas, x, y, sweep)
    _draw_axes(canvas, x, y)
    canvas.text(WIDTH / 2, bottom + 24 + under / 2, below)
    _draw_legend(canvas, bottom + under + 39)
    return canvas


def _course(sweep: Sweep) -> str:
    """Where the line starts and ends."""
    first, last = (show(x, sweep.reading.figure.printed.unit.text) for x in sweep.at_face[[0, -1]])
    span = show_range(sweep.values[0], sweep.values[-1], sweep.assumption.printed.unit.text)
    return f"from {first} to {last} as {sweep.assumption.id} goes from {span}"


def _caption(sweep: Sweep, support: float) -> str:
    """Which assumption is drawn, and how that bears on the row's verdict and support, as HTML."""
    count, assumed = len(sweep.reading.assumptions), sweep.assumption.printed
    id = escape(sweep.assumption.id)
    link = f'<a href="assumptions.ipynb#{id}">{id}</a>'
    opening = f"The only assumption is {link}."
    if count > 1:
        opening = f"Of the {count} assumptions, {link} moves the result most."
    sentences = []
    if not sweep.reading.figure.printed.is_plain_count:  # which only face values may meet
        where = "across the whole range"
        if sweep.meeting != assumed.interval:
            where = f"only from {show_range(*sweep.meeting, assumed.unit.text, 3)}"
        sentences.append(f"The figure can hold where blue meets green, which it does {where}.")
    if count > 1 and support < 1:
        sentences.append(
            f"Support is {support_text(support)}, since it draws every assumption at random."
        )
    return " ".join([opening, *map(escape, sentences)])


def assumption_plot(check: Check) -> str:
    """The drawing and its caption as HTML, or nothing unless an assumption makes it plausible."""
    reading = check.reading
    if check.verdict != "plausible" or not reading or not (sweep := widest_sweep(reading)):
        return ""
    allowed = interval_text(reading, reading.target)
    alt_text = f"A line runs {_course(sweep)}. A band marks the {allowed} that the figure allows."
    picture, caption = _drawing(sweep).svg(alt_text), _caption(sweep, check.support or 0)
    return f'<div class="pm-plot">{picture}<p>{caption}</p></div>'
