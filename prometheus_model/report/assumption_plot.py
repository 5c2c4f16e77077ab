"""A plausible figure's result against the assumption that matters most, as a small chart."""

import textwrap
from html import escape

import altair as alt
import numpy as np
import pandas as pd
import vl_convert

from ..audit.checks import Check
from ..audit.display import first_sentence
from ..audit.explaining import interval_text, support_text
from ..audit.sweeps import Sweep, widest_sweep
from ..charts.numbers import number_axis
from ..charts.style import BLUE, CONFIG, GREEN
from ..core.figure import Figure
from ..core.intervals import Floats, Numbers
from ..core.text.printing import show, show_range
from .captions import specification

_LETTERS = 52  # in a line of a title
_LINE, _SPREAD, _ALLOWED = _SERIES = (
    "Other inputs at face value",
    "Anywhere in their intervals",
    "What the published words allow",
)
_COLOURS = (BLUE, f"{BLUE}48", f"{GREEN}40")  # the last two digits make a band transparent
# vl-convert carries this font, so the layout that nbval compares is the same on every machine.
_CONFIG = CONFIG | {"font": f"Liberation Sans, {CONFIG['font']}", "aria": False}


def _title(figure: Figure) -> list[str]:
    """What a figure is, with its unit, in lines that fit a phone."""
    unit = figure.printed.unit.text
    words = first_sentence(figure) + (f"\u00a0({unit})" if unit else "")
    return textwrap.wrap(words, _LETTERS, break_on_hyphens=False)


def _results_shown(sweep: Sweep) -> tuple[float, float]:
    """Every result, and each edge of the band that is near enough not to flatten them."""
    target, unit = sweep.reading.target, sweep.reading.figure.printed.unit
    least, greatest = sweep.extremes
    low, high = least.min(), greatest.max()
    edges = [edge for edge in target if abs(edge - (low + high) / 2) < 3 * (high - low)]
    low, high = unit.from_base(min([low, *edges])), unit.from_base(max([high, *edges]))
    margin = (high - low) / 20
    return float(low - margin), float(high + margin)


def _chart(sweep: Sweep) -> alt.LayerChart:
    """The result as a line, its spread as a blue band, and what the figure allows as a green."""
    figure, assumed = sweep.reading.figure, sweep.assumption.printed
    shown, y_ends = figure.printed.unit.from_base, _results_shown(sweep)
    x_ends, values = (assumed.unit.from_base(np.array(x)) for x in (assumed.interval, sweep.values))
    allowed = np.clip(shown(np.array(sweep.reading.target)), *y_ends)
    base = alt.Chart().encode(
        alt.X("x:Q", title=_title(sweep.assumption), axis=number_axis()).scale(domain=list(x_ends)),
        alt.Y("y:Q", title=None, axis=number_axis()).scale(domain=y_ends),
        alt.Color("series:N")
        .scale(domain=_SERIES, range=_COLOURS)
        .legend(orient="bottom", direction="vertical", symbolType="square"),
    )

    def layer(series: str, x: Floats, y: Numbers, top: Numbers = 0) -> alt.Chart:
        return base.properties(data=pd.DataFrame({"x": x, "y": y, "top": top, "series": series}))

    layers = [
        layer(_ALLOWED, x_ends, *allowed).mark_area().encode(y2="top:Q"),
        layer(_SPREAD, values, *map(shown, sweep.extremes)).mark_area().encode(y2="top:Q"),
        layer(_LINE, values, shown(sweep.at_face)).mark_line(),
    ]
    title = alt.Title(_title(figure), fontSize=12, fontWeight="normal", lineHeight=15, offset=6)
    return alt.LayerChart(layer=layers, title=title, width=340, height=130)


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
        limit = sweep.reading.limit(sweep.assumption.id, others_vary=True)
        if limit and limit != assumed.interval:
            where = f"only from {show_range(*limit, assumed.unit.text, 3)}"
        sentences.append(f"The figure can hold where blue meets green, which it does {where}.")
    if count > 1 and support < 1:
        sentences.append(
            f"Support is {support_text(support)}, since it draws every assumption at random."
        )
    return " ".join([opening, *map(escape, sentences)])


def assumption_plot(check: Check) -> str:
    """The chart and its caption as HTML, or nothing unless an assumption makes it plausible."""
    reading = check.reading
    if check.verdict != "plausible" or not reading or not (sweep := widest_sweep(reading)):
        return ""
    allowed = interval_text(reading, reading.target)
    alt_text = f"A line runs {_course(sweep)}. A band marks the {allowed} that the figure allows."
    svg = vl_convert.vegalite_to_svg(specification(_chart(sweep), alt_text) | {"config": _CONFIG})
    hidden = f'<div aria-hidden="true">{svg}</div>'  # or a screen reader would list every mark
    picture = f'<div role="img" aria-label="{escape(alt_text)}">{hidden}</div>'
    return f'<div class="pm-plot">{picture}<p>{_caption(sweep, check.support or 0)}</p></div>'
