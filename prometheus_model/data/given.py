"""One value of a scenario, as people write it: a number, a range, a price, or a labelled guess."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..core.errors import InputError, blame, unknown
from ..core.graph import Given
from ..core.intervals import Interval
from ..core.text.hedges import _RANGE as RANGE
from ..core.text.hedges import read_printed
from ..core.text.quantities import tidy
from ..core.variable import Variable
from . import figures

_KINDS = ("published", "outside", "assumed", "user")
_CURRENCY = re.compile(r"US\$|[$€£¥₹]|(?<![A-Za-z])(?:USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD)\b", re.I)
_SYMBOLS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "₹": "INR"}


def currencies(written: Any) -> set[str]:
    if isinstance(written, Mapping):
        written = written.get("value")
    return {_SYMBOLS.get(mark.upper(), mark.upper()) for mark in _CURRENCY.findall(str(written))}


def read_number(variable: Variable, written: Any) -> float:
    if isinstance(written, str) and variable.name.endswith("_price"):
        written = _CURRENCY.sub("", written).strip()
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written):
            both = f"{written.replace('.', '')} or {float(written):g}"
            raise InputError(f"{written!r} is ambiguous as a price: it could be {both}")
    return float(variable.read_exact(written))


def _ends(variable: Variable, written: Any) -> list[Any]:
    if isinstance(written, list | tuple):
        if len(written) != 2:
            raise InputError("a range is a pair: [low, high]")
        return list(written)
    if isinstance(written, str):
        text = tidy(_CURRENCY.sub("", written) if variable.name.endswith("_price") else written)
        if RANGE.fullmatch(text):
            return list(read_printed(text, variable.unit).interval)
    return [written]


def _labelled(variable: Variable, table: Mapping[str, Any]) -> Given:
    for field in table:
        if field not in ("value", "figure", "kind", "note"):
            raise unknown("key", field, ["value", "figure", "kind", "note"])
    if "figure" in table:
        figure = figures[str(table["figure"])]
        if len(table) > 1 or figure.printed.unit.dimension != variable.unit.dimension:
            raise InputError("a figure must stand alone, and be in a unit that fits")
        return Given.of(variable, figure, is_default=False)
    if "value" not in table or isinstance(table["value"], Mapping):
        raise InputError("a table needs a value or a figure")
    if (kind := str(table.get("kind", "user")).lower()) not in _KINDS:
        raise unknown("kind", kind, _KINDS)
    given = read_given(variable.name, variable, table["value"])
    return replace(given, kind=kind, note=str(table.get("note", "")))


def read_given(name: str, variable: Variable, written: Any) -> Given:
    """A range stands for its middle, until its spread is asked for."""
    with blame(name):
        try:
            if isinstance(written, Mapping):
                return _labelled(variable, written)
            low, high = (read_number(variable, end) for end in (_ends(variable, written) * 2)[:2])
        except InputError as error:  # the variable may go by another name in its own law
            message = re.sub(rf"^{variable.name}:? ", "", str(error))
            raise InputError(message) from None
        if low > high:
            raise InputError("the range runs from high to low")
    middle = float(round((low + high) / 2)) if variable.range.whole else (low + high) / 2
    return Given(variable, middle, "user", span=Interval(low, high) if low < high else None)
