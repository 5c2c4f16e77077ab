"""The usual slips, and whether one of them would explain a mismatch. A hint changes no verdict."""

from collections.abc import Iterator

from ..core.intervals import Interval
from ..core.units import Unit
from .checks import Attempt

_PREFIXES = "KMGTP"
_MOST_INPUTS = 12  # each is tried in turn, so a long formula would take too long


def _factors(unit: Unit) -> Iterator[tuple[str, float]]:
    """The slips that a figure in this unit could be subject to."""
    if "[data]" in unit.dimension:
        yield "bits for bytes", 8
        if (prefix := unit.text[0].upper()) in _PREFIXES:
            yield f"{prefix}B for {prefix}iB", 1.024 ** (_PREFIXES.index(prefix) + 1)
        if "[time]" in unit.dimension:
            yield "one direction for two", 2
    if "[arithmetic]" in unit.dimension:
        yield "sparse FLOPS for dense", 2


def _corrected(attempt: Attempt) -> Iterator[tuple[str, Interval]]:
    """What the formula would give after each slip, in the figure itself or in one input."""
    printed, formula = attempt.figure.printed, attempt.formula
    low, high = (attempt.value,) * 2 if printed.is_plain_count else attempt.interval
    for figure in (attempt.figure, *formula.inputs[:_MOST_INPUTS]):
        for slip, size in _factors(figure.printed.unit):
            name = f"{slip} (a factor of {size:.4g})"
            for factor in (size, 1 / size):
                if figure is attempt.figure:
                    yield name, Interval(low * factor, high * factor)
                else:
                    yield name, formula.interval({figure.id: figure.value * factor}, refine=False)
    if not printed.unit.dimension and not printed.is_plain_count:
        other = "the other denominator"
        if low > -1:
            name = f"{other} (a share of the new total, not the old)"
            yield name, Interval(low / (1 + low), 1 - 1 / (1 + high))
        if high < 1:
            name = f"{other} (a share of what is left, not of the whole)"
            yield name, Interval(1 / (1 - low) - 1, high / (1 - high))


def hint(attempt: Attempt) -> str:
    """A sentence naming each slip that would make the figure hold, or nothing."""
    allowed = attempt.figure.printed.interval
    fitting = dict.fromkeys(
        name
        for name, reached in _corrected(attempt)
        if reached.low <= reached.high and reached.gap(allowed) == 0
    )
    return f"A slip that would explain it: {'; or '.join(fitting)}." if fitting else ""
