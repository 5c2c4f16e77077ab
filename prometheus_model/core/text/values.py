"""One value as anyone might type it, in base units. Every command reads its values through here."""

import re
from fractions import Fraction
from typing import Any

import pint

from ..errors import InputError, warn
from .press import other_things, read_claim
from .quantities import read_quantity
from .units import Unit, in_base_units, read_unit

CURRENCY = re.compile(r"US\$|[$€£¥₹]|(?<![A-Za-z])(?:USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD)\b", re.I)
CENTS = re.compile(r"(?<=\d)\s*(?:cents?|ct|c|¢)(?![A-Za-z])", re.I)
CURRENCY_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "₹": "INR"}


def read_ends(text: str, expected: Unit | None, whole: bool = False) -> list[Fraction]:
    """The one number that some text gives, or the two ends of its range.

    A hedged number counts at its face value, so `nearly half a million` is 500,000.
    """
    try:
        return [read_quantity(text, expected, whole=whole).base]
    except InputError:
        printed = read_claim(text, expected=expected, whole=whole)
    if not printed.is_range:
        if things := other_things(text):
            message = f"in {text!r}, {things[0]!r} is taken as a label, and converts nothing"
            warn(message)
        return [Fraction(str(printed.face))]
    if printed.is_bound:
        raise InputError(f"{text!r} is a range with an open end")
    return [Fraction(str(end)) for end in printed.interval]


def only(ends: list[Fraction], text: str) -> Fraction:
    """The value that was read from some text, which must not have been a range."""
    if len(ends) > 1:
        raise InputError(f"{text!r} is a range, and one value is needed")
    return ends[0]


def currencies(text: str) -> set[str]:
    """The code of each currency that some text names."""
    return {CURRENCY_CODES.get(mark.upper(), mark.upper()) for mark in CURRENCY.findall(text)}


def without_currency(price: str) -> str:
    """A price as a plain amount, with any cents as hundredths."""
    amount = CENTS.sub("%", CURRENCY.sub("", price)).strip()
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", amount):
        both = f"{amount.replace('.', '')} or {float(amount):g}"
        raise InputError(f"{amount!r} is ambiguous as a price: it could be {both}")
    return amount


def quantity(value: Any, unit: str | None = None) -> Any:
    """Put a value into base units: seconds, metres, watts, bytes and FLOP.

    Parameters
    ----------
    value : str, float or array
        Text with its unit, such as `"100 km"`, numbers in `unit`, or a Pint quantity.
    unit : str, optional
        The unit of the numbers. Leave it out for text.

    Returns
    -------
    float or array
        The value in base units.

    Examples
    --------
    >>> quantity("800G")
    100000000000.0
    >>> quantity(2, "min")
    120.0
    """
    if isinstance(value, pint.Quantity):
        return in_base_units(value)
    if unit is None:
        return float(only(read_ends(str(value), None), str(value)))
    return read_unit(unit).to_base(value)


def convert(value: Any, unit: str) -> Any:
    """Express a value that is in base units in another unit.

    Parameters
    ----------
    value : float, array, SymPy expression or Figure
        In base units, as a law gives it.
    unit : str
        Such as `"h"`, `"MWh"` or `"%"`.

    Returns
    -------
    float or array
        The value in `unit`.

    Examples
    --------
    >>> convert(7200, "h")
    2.0
    """
    return read_unit(unit).from_base(in_base_units(value))
