"""A plausible figure's result against the assumption that decides it, as a small chart."""

import textwrap
from html import escape

import altair as alt
import numpy as np
import pandas as pd

from ..audit.checks import Check
from ..audit.explaining import computed_text, deciding, interval_text, support_text
from ..audit.readings import Reading
from ..audit.wording import as_subject, limit_text, name_of
from ..charts.numbers import number_axis
from ..charts.rendering import svg_or_note
from ..charts.style import BLUE, CONFIG, GREEN
from ..core.figure import Figure
from ..core.intervals import Floats, Numbers
from .captions import specification

_LETTERS = 52  # in a line of a title
_SHARES = np.linspace(0, 1, 97)  # of the assumed range, at which the result is drawn
_MIDDLE, _SPREAD, _ALLOWED = _SERIES = (
    "Our middle estimate",
    "All that our model can give",
    "What the published words allow",
)
_COLOURS = (BLUE, f"{BLUE}48", f"{GREEN}40")  # the last two digits make a band transparent
# vl-convert carries this font, so the layout that nbval compares is the same on every machine.
_CONFIG = CONFIG | {"font": f"Liberation Sans, {CONFIG['font']}", "aria": False}


def _title(figure: Figure) -> list[str]:
    """What a figure is, with its unit, in lines that fit a phone."""
    unit = figure.printed.unit.text
    words = name_of(figure) + (f"\u00a0({unit})" if unit else "")
    return textwrap.wrap(words, _LETTERS, break_on_hyphens=False)


def spread(reading: Reading, assumption: Figure) -> tuple[Floats, Floats]:
    """The least and greatest results across an assumption's range, as the other inputs vary."""
    spans = {assumption.id: assumption.printed.interval}
    return reading.condition(spans).spread(_SHARES[:, None])


def drawn_assumption(reading: Reading) -> Figure | None:
    """The one that the row's sentence names, or else the one that moves the result most."""

    def swing(figure: Figure) -> float:
        middles = np.mean(spread(reading, figure), axis=0)
        # Rounding gives a tie to the first in the formula, on every machine.
        return float(f"{np.fmax.reduce(middles) - np.fmin.reduce(middles):.9g}")

    ranges = [figure for figure in reading.assumptions if figure.id in reading.implied]
    return deciding(reading) or max(ranges, key=swing, default=None)


def _chart(reading: Reading, assumption: Figure) -> alt.LayerChart:
    """What the model can give as a blue band, what the figure allows as a green, and a dot."""
    figure, assumed = reading.figure, assumption.printed
    shown = figure.printed.unit.from_base
    least, greatest = spread(reading, assumption)
    low, high = np.nanmin(least), np.nanmax(greatest)
    # Every result is shown, and each edge of the figure that is near enough not to flatten them.
    edges = [edge for edge in reading.target if abs(edge - (low + high) / 2) < 3 * (high - low)]
    low, high = shown(min([low, *edges])), shown(max([high, *edges]))
    y_ends = float(low - (high - low) / 20), float(high + (high - low) / 20)
    x_ends = assumed.unit.from_base(np.array(assumed.interval))
    x_scale = alt.Scale(domain=list(x_ends), nice=False)
    base = alt.Chart().encode(
        alt.X("x:Q", title=_title(assumption), axis=number_axis(), scale=x_scale),
        alt.Y("y:Q", title=None, axis=number_axis()).scale(domain=y_ends, nice=False),
        alt.Color("series:N")
        .scale(domain=_SERIES, range=_COLOURS)
        .legend(orient="bottom", direction="vertical", symbolType="square"),
    )

    def layer(series: str, x: Floats, y: Numbers, top: Numbers = 0) -> alt.Chart:
        return base.properties(data=pd.DataFrame({"x": x, "y": y, "top": top, "series": series}))

    allowed = np.clip(shown(np.array(reading.target)), *y_ends)
    across = x_ends[0] + np.ptp(x_ends) * _SHARES
    layers = [
        layer(_ALLOWED, x_ends, *allowed).mark_area().encode(y2="top:Q"),
        layer(_SPREAD, across, shown(least), shown(greatest))
        .mark_area(stroke=BLUE, strokeWidth=1)  # which shows a band that has no width
        .encode(y2="top:Q"),
        layer(_MIDDLE, np.array([x_ends.mean()]), shown(reading.value)).mark_point(),
    ]
    title = alt.Title(_title(figure), fontSize=12, fontWeight="normal", lineHeight=15, offset=6)
    return alt.LayerChart(layer=layers, title=title, width=340, height=130)


def _caption(check: Check, reading: Reading, assumption: Figure) -> str:
    """Where the bands meet, and how that bears on the row's support."""
    where = "across the whole range"
    if assumption is deciding(reading):
        limit = limit_text(assumption, reading.implied[assumption.id])
        where = f"where {as_subject(assumption)} is {limit}"
    text = f"The figure can hold where blue meets green, which it does {where}."
    if len(reading.assumptions) > 1 and check.support is not None:
        text += (
            " With every assumption drawn at random, it holds in "
            f"{support_text(check.support)} of the draws."
        )
    return text


def assumption_plot(check: Check) -> str:
    """The chart and its caption as HTML, or nothing unless an assumption makes it plausible."""
    reading = check.reading
    if check.verdict != "plausible" or not reading or not (drawn := drawn_assumption(reading)):
        return ""
    alt_text = (
        f"One band has results of {interval_text(reading, reading.interval)}, around a middle "
        f"estimate of {computed_text(reading)}. Another marks the "
        f"{interval_text(reading, reading.target)} that the figure allows."
    )
    chart = specification(_chart(reading, drawn), alt_text)
    svg = svg_or_note(chart | {"config": _CONFIG})
    hidden = f'<div aria-hidden="true">{svg}</div>'  # or a screen reader would list every mark
    picture = f'<div role="img" aria-label="{escape(alt_text)}">{hidden}</div>'
    return f'<div class="pm-plot">{picture}<p>{escape(_caption(check, reading, drawn))}</p></div>'
