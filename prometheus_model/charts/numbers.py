"""Numbers as a chart writes them: in a read-out, in a tooltip and along an axis."""

import json
import math

import altair as alt

from ..core.text.printing import attach


def _unless_extreme(number: str, usual: str) -> str:
    """Give a tiny or a huge number an exponent, where `show_number` does."""
    is_usual = f"{number} == 0 || inrange(abs({number}), [1e-5, 1e13])"
    return f"({is_usual} ? {usual} : format({number}, '.2~e'))"


def vega_text(number: str, unit: str = "", digits: int = 3) -> str:
    """A Vega expression that writes a number and its unit as `show` does."""
    usual = f"format({number}, abs({number}) >= 1e{digits - 1} ? ',.0f' : ',.{digits}~r')"
    return f"{_unless_extreme(number, usual)} + {json.dumps(attach('', unit))}"


def _log_ticks(low: float, high: float) -> list[float]:
    """Round values for a logarithmic axis, with fewer to a decade the more decades it spans."""
    decades = math.log10(high / low)
    steps = (1,) if decades > 2.5 else (1, 2, 5) if decades > 0.9 else (1, 1.5, 2, 3, 5, 7)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    ticks = (float(f"{step}e{power}") for power in powers for step in steps)
    return [tick for tick in ticks if 0.999 * low <= tick <= 1.001 * high]


def number_axis(log_ends: tuple[float, float] | None = None) -> alt.Axis:
    """An axis with short labels. A logarithmic one gets rounder ticks if its ends are given."""
    short = "replace(format(datum.value, '~s'), 'G', 'B')"
    usual = f"(abs(datum.value) >= 1e4 ? {short} : format(datum.value, ',~r'))"
    # Vega leaves most ticks of a logarithmic axis without a label.
    labels = f"datum.label && {_unless_extreme('datum.value', usual)}"
    if log_ends and len(ticks := _log_ticks(*log_ends)) > 1:
        return alt.Axis(labelExpr=labels, values=ticks)
    return alt.Axis(labelExpr=labels, tickCount=5)
