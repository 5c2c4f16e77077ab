"""What if: figures with other values in place of their own, for one run."""

import math
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

from ..core.catalogue import Catalogue
from ..core.errors import InputError, blame
from ..core.figure import Figure
from ..core.text.hedges import StatedValue
from ..core.text.press import as_amount, read_claim
from ..core.text.printing import attach
from ..core.text.units import describe

Change = str | float | tuple[float, float]
Changes = Mapping[str, Change]  # by the figure's id


def _exact(old: StatedValue, value: object) -> StatedValue:
    """A number, or a (low, high) pair, in base units."""
    ends = list(value) if isinstance(value, tuple | list) else [value, value]
    numbers = [float(end) for end in ends if isinstance(end, Real) and math.isfinite(end)]
    if not len(ends) == len(numbers) == 2 or bool in map(type, ends):
        raise InputError("a change is text, a finite number, or a (low, high) pair of them")
    low, high = (f"{old.unit.from_base(number):.12g}" for number in numbers)
    printed = read_claim(attach(f"{low} to {high}", old.unit.text))
    if low != high:
        return printed
    return replace(printed, text=attach(low, old.unit.text), is_plain_count=old.is_plain_count)


def _printed(old: StatedValue, value: Change) -> StatedValue:
    new = read_claim(value) if isinstance(value, str) else _exact(old, value)
    if new.unit.dimension != old.unit.dimension:
        new = as_amount(new)
    if new.unit.dimension != old.unit.dimension:
        raise InputError(
            f"{new.text!r} is {describe(new.unit.dimension)}, but it must be "
            f"{describe(old.unit.dimension)}, as {old.text!r} is"
        )
    if old.unit.is_percent and not new.unit.text and new.face > 1:
        raise InputError(f"{new.text!r} would be {new.face:,.0%}; write it with a % sign")
    may_be_negative = old.interval.low < 0 or old.unit.is_percent or old.unit.text == "dB"
    if (new.face if new.step or new.is_bound else new.interval.low) < 0 and not may_be_negative:
        raise InputError(f"{new.text!r} allows a value below zero")
    return new


def changed_figures(figures: Catalogue[Figure], changes: Changes) -> dict[str, Figure]:
    """Each changed figure, by its id. It keeps its kind, but no source vouches for it."""
    changed = {}
    for name, value in changes.items():
        figure = figures[str(name)]
        if figure.id in changed:
            raise InputError(f"{figure.id} is changed twice")
        with blame(figure.id):
            printed = _printed(figure.printed, value)
        source = f"changed from {figure.printed.text}"
        changed[figure.id] = replace(figure, printed=printed, source=source, evidence="")
    return changed
