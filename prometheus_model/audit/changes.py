"""What if: figures with other values in place of their own, for one run."""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.figure import Figure
from ..core.text.hedges import StatedValue
from ..core.text.press import as_amount, read_claim
from ..core.text.printing import attach
from ..core.text.units import describe
from ..data.claims import CHANGED_FROM

Change = str | float | tuple[float, float] | Figure
Changes = Mapping[str, Change]  # by the figure's id


def _from_numbers(old: StatedValue, value: object) -> StatedValue:
    """A change that is a number, or a (low, high) pair, in base units. It has no rounding."""
    ends: list[Any] = list(value) if isinstance(value, tuple | list) else [value, value]
    if len(ends) != 2 or not all(map(_is_finite_number, ends)):
        raise InputError("a change is text, a finite number, or a (low, high) pair of them")
    low, high = (f"{old.unit.from_base(float(end)):.12g}" for end in ends)
    # A range allows nothing past its ends, so one number is read as the range "x to x".
    exact = read_claim(attach(f"{low} to {high}", old.unit.text))
    if low != high:
        return exact
    return replace(exact, text=attach(low, old.unit.text), is_plain_count=old.is_plain_count)


def _is_finite_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _read_change(old: StatedValue, value: Change) -> StatedValue:
    """The value that takes the place of `old`. It must be the same kind of quantity."""
    if isinstance(value, Figure):
        new = value.printed
    else:
        new = read_claim(value) if isinstance(value, str) else _from_numbers(old, value)
    if new.unit.dimension != old.unit.dimension:
        new = as_amount(new)  # "FLOPs" is read as a rate at first, and may be an amount
    if new.unit.dimension != old.unit.dimension:
        raise InputError(
            f"{new.text!r} is {describe(new.unit.dimension)}, but it must be "
            f"{describe(old.unit.dimension)}, as {old.text!r} is"
        )
    if old.unit.is_percent and not new.unit.text and new.face > 1:
        raise InputError(f"{new.text!r} would be {new.face:,.0%}; write it with a % sign")
    may_be_negative = old.interval.low < 0 or old.unit.is_percent or old.unit.text == "dB"
    # The rounding of "0 W" reaches below zero, so only a range is judged by its lower end.
    least = new.face if new.step or new.is_bound else new.interval.low
    if least < 0 and not may_be_negative:
        raise InputError(f"{new.text!r} allows a value below zero")
    return new


def changed_figures(figures: Catalogue[Figure], changes: Changes) -> dict[str, Figure]:
    """Each changed figure, by its id. It keeps its kind, but no source vouches for it."""
    changed = {}
    for name, value in changes.items():
        figure = figures[str(name)]
        if figure.id in changed:
            raise InputError(f"{figure.id} is changed twice")
        if figure.kind == "derived":
            raise InputError(f"{figure.id} is derived; change one of its inputs")
        with blame(figure.id):
            printed = _read_change(figure.printed, value)
        source = CHANGED_FROM + figure.printed.text
        changed[figure.id] = replace(figure, printed=printed, source=source, evidence="")
    return changed


def is_changed_figure(figure: Figure) -> bool:
    return figure.source.startswith(CHANGED_FROM)


def as_words(changed: Mapping[str, Figure]) -> str:
    """Changes as `id=value; id=value`, in words that give the same figures when read again."""
    parts = []
    for id, figure in changed.items():
        printed, text = figure.printed, figure.printed.text
        if (
            printed.is_range
            and printed.interval.low == printed.interval.high
            and " to " not in text
        ):
            text = f"{printed.unit.from_base(printed.face):.12g} to {text}"
        parts.append(f"{id}={text}")
    return "; ".join(parts)
