"""Numbers for people to read."""

import math
from typing import SupportsFloat

from .units import Unit, in_base_units, read_unit

_SCALES = {
    "W": ("W", "kW", "MW", "GW"),
    "J": ("J", "kJ", "MJ"),
    "Wh": ("kWh", "MWh", "GWh"),
    "s": ("ms", "s", "min", "h", "d"),
}


def last_digit(number: float, digits: int) -> float:
    """The size of the last of a number's first few significant digits, as 10 for 1,234 and 3."""
    return 10.0 ** (math.floor(math.log10(abs(number))) + 1 - digits)


def round_in(unit: Unit, value: float, digits: int) -> float:
    """A value in base units, rounded to some significant digits of its number in a unit."""
    return float(unit.to_base(float(f"{unit.from_base(value):.{digits}g}")))


def show_number(value: float, digits: int = 3) -> str:
    """A number as text, to `digits` significant figures or all those of its whole part."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0 or not 1e-5 <= abs(value) < 1e13:
        return f"{value + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    # Rounding twice keeps a tie from falling either way with the last bit of a float.
    text = f"{float(f'{value:.13g}'):,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def show_count(value: float) -> str:
    """A large count as the field writes it, such as `405B` or `15.6T`."""
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if value >= size:
            return show_number(value / size) + letter
    return show_number(value)


def attach(number: str, unit: str) -> str:
    """Join a number to its unit, with a space unless the unit is `%`, `x` or starts with `/`."""
    unit = "day" if (number, unit) == ("1", "days") else unit
    return number + unit if unit in ("", "%", "x") or unit[0] == "/" else f"{number} {unit}"


def show(value: SupportsFloat, unit: str = "", digits: int = 3) -> str:
    """Write a value that is in base units as text in another unit.

    Parameters
    ----------
    value : float or Figure
        In base units, as a law gives it.
    unit : str
        Such as `"min"`, `"MWh"` or `"%"`. Leave it out for a pure number.
    digits : int
        How many significant figures to give. The whole part is never rounded to fewer.

    Returns
    -------
    str
        The number, with commas between its thousands, and the unit.

    Examples
    --------
    >>> show(5163.6, "min")
    '86.1 min'
    >>> show(37656)
    '37,656'
    """
    number = float(in_base_units(value))
    if read_unit(unit).logarithmic and number <= 0:
        unit = "W"
    return attach(show_number(float(read_unit(unit).from_base(number)), digits), unit)


def show_range(low: float, high: float, unit: str = "", digits: int = 4) -> str:
    """An interval in base units as text in `unit`, with enough digits to tell its ends apart."""
    while low < high and digits < 7 and show(low, unit, digits) == show(high, unit, digits):
        digits += 1
    if show(low, unit, digits) == show(high, unit, digits):
        return show(low, unit, digits)
    if math.isinf(high):
        return f"{show(low, unit, digits)} or more"
    return f"{show_number(read_unit(unit).from_base(low), digits)} to {show(high, unit, digits)}"


def unit_for(value: float, family: str) -> str:
    """The largest unit of a family that a value fills, or fills twice if it is a time."""
    least = 2 if family == "s" else 1
    units = _SCALES[family]
    filled = [unit for unit in units if read_unit(unit).from_base(abs(value)) >= least]
    if family == "s" and 1 <= abs(value) < 2:  # and not 1,000 ms
        return "s"
    return filled[-1] if filled else units[0]


def show_scaled(value: float, family: str) -> str:
    """A value in base units as text, in the unit of a family that suits its size."""
    return show(value, unit_for(value, family) if value else family)
