"""The usual slips, and whether one of them would explain a mismatch. A hint changes no verdict."""

from collections.abc import Iterator

from ..core.intervals import Interval
from ..core.text.units import Unit
from .readings import Reading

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


def _slips(reading: Reading) -> Iterator[tuple[str, bool]]:
    """Each slip, in the figure itself or in one input, and whether the figure would then hold."""
    printed, attainable, (low, high) = reading.figure.printed, reading.attainable, reading.target
    for figure in (reading.figure, *reading.formula.inputs[:_MOST_INPUTS]):
        for slip, size in _factors(figure.printed.unit):
            name = f"{slip} (a factor of {size:.4g})"
            for factor in (size, 1 / size):
                if figure is reading.figure:
                    yield name, attainable.meets(Interval(low * factor, high * factor))
                else:
                    slipped = Interval(figure.value * factor, figure.value * factor)
                    yield name, reading.over(instead={figure.id: slipped}).meets(reading.target)
    if printed.is_plain_count:
        is_rounded = reading.value % 1 != 0 and abs(reading.value - printed.face) < 1
        yield "rounding to a whole number (use ceil or floor)", is_rounded
    elif printed.unit.is_percent or (not printed.unit.dimension and abs(printed.face) < 1):
        other = "the other denominator"
        if high < 1:
            name = f"{other} (a share of the new total, not the old)"
            yield name, attainable.meets(Interval(1 / (1 - low) - 1, high / (1 - high)))
        if low > -1:
            name = f"{other} (a share of what is left, not of the whole)"
            yield name, attainable.meets(Interval(low / (1 + low), 1 - 1 / (1 + high)))


def hint(reading: Reading) -> str:
    """A sentence naming each slip that would make the figure hold, or nothing."""
    if reading.problem or reading.figure.printed.is_range:  # which some slip would always fit
        return ""
    fitting = dict.fromkeys(name for name, would_hold in _slips(reading) if would_hold)
    slips = "; or ".join(fitting)
    return f"A slip would explain it, though perhaps by chance: {slips}." if slips else ""
