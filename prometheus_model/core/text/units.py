"""Units and dimensions, on Pint with this project's definitions only.

Pint's stock registry reads `Gb` as gilberts and makes bytes dimensionless. The base units here
are the second, metre, watt, byte, FLOP, decibel, kelvin and kilogram. Each currency is a dimension
of its own, counts of things have none, and a temperature is always a difference.
"""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
import pint
from pint.util import UnitsContainer

from ..errors import InputError
from .things import OTHERS

Dimension: TypeAlias = UnitsContainer

_LARGE = {"k": "1e3", "M": "1e6", "G": "1e9", "T": "1e12", "P": "1e15", "E": "1e18"}
_LARGE |= {"Z": "1e21", "Y": "1e24"}
_SMALL = {"m": "1e-3", "u": "1e-6", "n": "1e-9", "p": "1e-12"}
_BINARY = {"Ki": "2**10", "Mi": "2**20", "Gi": "2**30", "Ti": "2**40", "Pi": "2**50"}
_COUNTS = ("GPU", *OTHERS.split("|"), "token", "parameter", "pair", "exponential")
_COUNTS += ("interruption", "failure", "fault")
MULTIPLIERS = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_PER_MANY = re.compile(rf"(\bper |/ ?)(1,?000|{'|'.join(MULTIPLIERS)})\b(?![,.])")

# Symbol: definition, prefixes, names. Listing the prefixes keeps `pflops` from meaning pico.
_CURRENCIES: dict[str, tuple[str, list[str], str]] = {
    "USD": ("[dollars]", [], "dollar"),
    "EUR": ("[euros]", [], "euro"),
    "GBP": ("[pounds]", [], ""),
    "JPY": ("[yen]", [], "yen"),
    "CNY": ("[yuan]", [], "yuan"),
}
_UNITS: dict[str, tuple[str, list[str], str]] = {
    "s": ("[time]", [*_SMALL], "second sec"),
    "m": ("[length]", ["k", *_SMALL], "metre meter"),
    "W": ("[power]", ["m", *_LARGE], "watt"),
    "B": ("[data]", [*_LARGE, *_BINARY], "byte"),
    "FLOP": ("[arithmetic]", [*_LARGE], ""),
    "dB": ("[level]", [], "decibel"),
    "K": ("[temperature]", [], "kelvin"),
    "kg": ("[mass]", [], "kilogram"),
    "min": ("60 * s", [], "minute min"),
    "h": ("60 * min", [], "hour hr"),
    "d": ("24 * h", [], "day"),
    "week": ("7 * d", [], "week"),
    "month": ("yr / 12", [], "month"),
    "GPUh": ("h", [], ""),
    "yr": ("365.25 * d", [], "year yr"),
    "mi": ("1609.344 * m", [], "mile"),
    "L": ("m**3 / 1000", ["k", "M", "G"], "litre liter"),
    "LPM": ("L / min", [], ""),
    "CFM": ("0.3048**3 * m**3 / min", [], ""),
    "Hz": ("1 / s", [*_LARGE], ""),
    "Bd": ("1 / s", [*_LARGE], "baud"),
    "J": ("W * s", [*_LARGE], "joule"),
    "Wh": ("W * h", [*_LARGE], ""),
    "Pa": ("J / m**3", ["k", "M"], "pascal"),
    "psi": ("6894.757293168 * Pa", [], ""),
    "b": ("B / 8", [*_LARGE], "bit"),
    "bit": ("b", [*_LARGE], ""),
    "bps": ("b / s", [*_LARGE], ""),
    "Bps": ("B / s", [*_LARGE], ""),
    "FLOPS": ("FLOP / s", [*_LARGE], ""),
    **_CURRENCIES,
    "percent": ("0.01", [], ""),
    "x": ("1", [], ""),
    **{count: ("1", [], count) for count in _COUNTS},
}
_PREFIX_NAMES = {"m": "milli", "u": "micro", "k": "kilo", "M": "mega", "G": "giga", "T": "tera"}
_PREFIX_NAMES |= {"P": "peta", "E": "exa", "Z": "zetta", "Y": "yotta", "": ""}
_PREFIX_NAMES |= {"n": "nano", "p": "pico", "Ki": "kibi", "Mi": "mebi", "Gi": "gibi", "Ti": "tebi"}
_SYNTAX = re.compile(r"(1(?=/)|[A-Za-z*/()]|\^-?\d(?![\d^]))*")


@dataclass(frozen=True)
class Unit:
    """A unit as it was written, and its size in base units."""

    text: str
    scale: Fraction
    dimension: Dimension
    logarithmic: bool = False

    @cached_property
    def is_percent(self) -> bool:
        return not self.dimension and self.scale == Fraction(1, 100)

    def to_base(self, value: Any) -> Any:
        """A number, a fraction, an array or a Series in this unit, put into base units."""
        linear = 10 ** (value / 10) if self.logarithmic else value
        if isinstance(linear, Fraction):
            return linear * self.scale
        return linear * float(self.scale.numerator) / float(self.scale.denominator)

    def ratio_to_base(self, numerator: int, denominator: int) -> float:
        """The nearest float, in base units, to a ratio of whole numbers in this unit."""
        if self.logarithmic:
            return float(self.to_base(numerator / denominator))
        return numerator * self.scale.numerator / (denominator * self.scale.denominator)

    def from_base(self, value: Any) -> Any:
        """A number, an array or a Series in base units, put into this unit."""
        linear = value * float(self.scale.denominator) / float(self.scale.numerator)
        if not self.logarithmic:
            return linear
        with np.errstate(divide="ignore"):  # "under 2 dBm" reaches down to no power at all
            return 10 * np.log10(linear)


@cache
def _registry() -> Any:
    """A Pint registry that knows only this module's units, and computes in exact fractions."""
    lines = [f"{prefix}- = {size}" for prefix, size in (_LARGE | _SMALL | _BINARY).items()]
    lines += [f"{symbol} = {definition}" for symbol, (definition, _, _) in _UNITS.items()]
    return pint.UnitRegistry(lines, non_int_type=Fraction)


@cache
def spellings() -> dict[str, str]:
    """Every accepted word, and the symbol that it stands for."""
    words = {"KB": "kB", "Kb": "kb"}
    for symbol, (_, prefixes, names) in _UNITS.items():
        for prefix in ["", *prefixes]:
            words[prefix + symbol] = prefix + symbol
            if prefix in _PREFIX_NAMES:
                for name in names.split():
                    spelled = _PREFIX_NAMES[prefix] + name
                    words[spelled] = words[spelled + "s"] = prefix + symbol
    for prefix in "GTPEZY":
        name = _PREFIX_NAMES[prefix]
        words |= {f"{name}flops": f"{prefix}FLOPS", f"{name}flop": f"{prefix}FLOPS"}
    return words


def nearest_word(word: str) -> str:
    """The unit that a word is or is a slip for, if it is close to one."""
    spelled = {spelling.lower(): spelling for spelling in spellings()}
    near = get_close_matches(word.lower(), spelled, n=1, cutoff=0.8)
    return spelled[near[0]] if near else ""


def _symbol(word: str) -> str:
    """A word's symbol. Letter case is forgiven unless it decides the unit, as in Gb and GB."""
    known = spellings()
    if word in known:
        return known[word]
    matches = sorted({s for spelled, s in known.items() if spelled.lower() == word.lower()})
    if len(matches) > 1:
        raise InputError(f"the unit {word!r} could be {' or '.join(matches)}; write one of them")
    if not matches or len(word) == 1:
        near = nearest_word(word)
        raise InputError(f"unknown unit {word!r}" + (f"; did you mean {near!r}?" if near else ""))
    return matches[0]


@lru_cache(maxsize=1024)
def read_unit(text: str) -> Unit:
    """Read a unit such as `GPU-hours`, `dB/km`, `per day` or `ps/(nm km)`."""
    text = text.strip()
    if text.lower() == "dbm":
        return Unit("dBm", Fraction(1, 1000), read_unit("W").dimension, logarithmic=True)
    if many := _PER_MANY.search(text):  # as in failures per thousand node-days
        counted = re.sub(r"^(per |an? |/)", "", text[many.end() :].strip())
        each = read_unit(text[: many.start()] + (counted and f"/{counted}"))
        return Unit(text, each.scale / MULTIPLIERS.get(many[2], 1000), each.dimension)
    algebra = text.replace("%", "percent").replace("²", "^2").replace("×", "x")
    algebra = algebra.replace("³", "^3").replace("°C", "K")
    algebra = re.sub("[µμ]", "u", algebra)
    algebra = re.sub(r"[A-Za-z]+(-[A-Za-z]+)+", r"(\g<0>)", algebra)  # as in per GPU-hour
    algebra = re.sub(r"\s*(\bper\b|\ban?\s|/)\s*", "/", algebra)
    algebra = re.sub(r"(?<=[\w)])(\s*[·*]\s*|-|\s+)(?=[A-Za-z(])", "*", algebra)
    algebra = re.sub("^/", "1/", algebra)
    unreadable = InputError(f"cannot read the unit {text[:60]!r}")
    if len(text) > 60 or "**" in algebra or ")^" in algebra or not _SYNTAX.fullmatch(algebra):
        raise unreadable
    algebra = re.sub("[A-Za-z]+", lambda word: _symbol(word[0]), algebra)
    try:
        units = _registry().parse_units(algebra)
    except Exception:  # Pint reports bad syntax through half a dozen unrelated types.
        raise unreadable from None
    scale, _ = _registry().get_root_units(units)
    return Unit(text, Fraction(scale), units.dimensionality)


DIMENSIONLESS = read_unit("").dimension


def unit_of(quantity: "pint.Quantity[Any]") -> Unit:
    """The unit of a quantity from any Pint registry, read by its name."""
    name = f"{quantity.units:D}".replace(" ** ", "^")
    return read_unit({"dimensionless": "", "decibelmilliwatt": "dBm"}.get(name, name))


def in_base_units(value: Any) -> Any:
    """The numbers of a Pint quantity in base units. Any other value is in them already."""
    return unit_of(value).to_base(value.magnitude) if isinstance(value, pint.Quantity) else value


def currency_in(dimension: Dimension) -> Dimension:
    """The currency of a price's dimension, or no dimension if it has none."""
    found = (
        read_unit(code).dimension for code, (x, _, _) in _CURRENCIES.items() if dimension[x] == 1
    )
    return next(found, DIMENSIONLESS)


def base_unit(dimension: Dimension) -> str:
    """The unit that a bare number of some dimension is in, such as `B/s`."""
    if not dimension:
        return ""
    symbols = {definition: symbol for symbol, (definition, _, _) in _UNITS.items()}
    words = re.sub("[a-z]{3,}", lambda name: symbols[f"[{name[0]}]"], describe(dimension))
    text = words.replace("W * s", "J").replace(" * ", " ").replace(" / ", "/")
    return text.removeprefix("1")


def describe(dimension: Dimension) -> str:
    """A dimension in words, such as `data / time`."""
    powers: dict[str, Any] = dict(dimension)
    words = ""
    for name, power in sorted(powers.items(), key=lambda term: (term[1] < 0, term[0])):
        exponent = "" if abs(power) == 1 else f"^{abs(power)}"
        words += f" {'*' if power > 0 else '/'} {name.strip('[]')}{exponent}"
    return re.sub("^ /", "1 /", words.removeprefix(" * ")) or "a pure number"
