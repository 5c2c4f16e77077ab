"""A plan's results as text, for the terminal and the report alike."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ..core.text.printing import attach, show
from ..core.text.units import read_unit
from .results import SECTIONS, Result


def shown(result: Result, value: float | None, currency: str | None = None) -> str:
    """A result as text, from a value in the unit of its field."""
    if value is None or math.isnan(value):
        return "none"
    text = show(read_unit(result.unit).to_base(value), result.shown_in)
    return attach(text, currency or "") if result.is_cost else text


def describe(plan: Mapping[str, Any]) -> str:
    """What a plan is of, and any target that it meets, in a sentence or two."""
    text = f"{plan['platform']}, training {plan['model']} in {plan['precision']}."
    if solved := plan["solved"]:
        text += (
            f" The target for {solved['result']} is met at {solved['input']} = {solved['text']}."
        )
    return text


def result_rows(
    *plans: Mapping[str, Any], spread: pd.DataFrame | None = None
) -> Iterator[list[str]]:
    """The rows of a table of the results that any plan has. A row of one cell is a heading."""
    for heading, section in SECTIONS.items():
        if results := [r for r in section if any(plan[r.name] is not None for plan in plans)]:
            yield [heading]
        for result in results:
            row = [result.label, *(shown(result, p[result.name], p["currency"]) for p in plans)]
            if spread is not None:
                low, high = (shown(result, spread[end][result.name]) for end in ("p5", "p95"))
                row.append(f"{low} to {high}" if low != high else "")
            yield row
