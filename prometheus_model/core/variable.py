"""A variable: a SymPy symbol that knows its unit, its range and its meaning."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import sympy

from .errors import InputError, blame
from .text.printing import show
from .text.quantities import read_quantity
from .text.units import Unit, read_unit


@dataclass(frozen=True)
class Range:
    """The finite values that a variable may take, in base units."""

    low: float = -math.inf
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False
    whole: bool = False
    # Users give 0 or 1. A law also takes what lies between, which blends its two cases.
    is_switch: bool = field(default=False, repr=False)

    def spans(self, value: Any) -> Any:
        """Whether a number, or each of an array, lies between the ends. NaN never does."""
        above = value > self.low if self.open_low or self.low == -math.inf else value >= self.low
        below = value < self.high if self.open_high or self.high == math.inf else value <= self.high
        return above & below

    def reaches(self, value: Any) -> Any:
        """As `spans`, but an infinite end counts, since an interval may have no upper end."""
        above = value > self.low if self.open_low else value >= self.low
        return above & (value < self.high if self.open_high else value <= self.high)


REAL = Range()
POSITIVE = Range(0, open_low=True)
NON_NEGATIVE = Range(0)
FRACTION = Range(0, 1)
SWITCH = Range(0, 1, is_switch=True)
COUNT = Range(1, whole=True)
COUNT_OR_NONE = Range(0, whole=True)


class Variable(sympy.Symbol):
    """A symbol with a keyword `name`, its `tex`, the `unit` it is shown in, and a `meaning`."""

    name: str
    tex: str
    unit: Unit
    meaning: str
    range: Range

    def __new__(
        cls, name: str, tex: str, unit: str, meaning: str, range: Range = POSITIVE
    ) -> "Variable":
        if not name.isidentifier():
            raise InputError(f"a variable's name must be a Python identifier, not {name!r}")
        sign = "real" if range.low < 0 else "nonnegative" if range.spans(0) else "positive"
        # Symbol() caches by name, so a second variable of that name would overwrite the first.
        self: Variable = sympy.Symbol.__xnew__(cls, name, **{sign: True})
        self.tex, self.unit, self.meaning, self.range = tex, read_unit(unit), meaning, range
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.tex, self.unit.text, self.meaning, self.range), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.tex, self.unit.text, repr(self.range))

    def _latex(self, printer: Any) -> str:
        # Braces let a symbol that has a superscript be raised to a power.
        return f"{{{self.tex}}}" if "^" in self.tex else self.tex

    @property
    def allowed(self) -> str:
        """The range in words."""
        if self.range in (FRACTION, SWITCH):
            return "from 0 to 1"
        ends = [
            f"{words} {self.show(end) if end or self.unit.logarithmic else 0}"
            for end, words in (
                (self.range.low, "above" if self.range.open_low else "at least"),
                (self.range.high, "below" if self.range.open_high else "at most"),
            )
            if math.isfinite(end)
        ]
        return " and ".join(["whole"] * self.range.whole + ends) or "any finite number"

    def show(self, value: float, digits: int = 6) -> str:
        return show(value, self.unit.text, digits)

    def read_exact(self, value: Any) -> Fraction:
        """Text with its unit, or a number in base units, as an exact fraction."""
        if isinstance(value, str):
            with blame(self.name):
                value = read_quantity(value, self.unit, whole=self.range.whole).base
        if isinstance(self.read(value), np.ndarray):
            raise InputError(f"{self.name}: one value is needed here, not an array")
        return Fraction(str(value))

    def read(self, value: Any) -> Any:
        """Text with its unit, or numbers in base units, as a checked float or float array."""
        if type(value) not in (float, int):
            if isinstance(value, str):
                return float(self.read_exact(value))
            if isinstance(value, bool | np.timedelta64) or not isinstance(value, Real):
                return self._read_array(value)
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if not self.range.spans(number) or (self.range.whole and not number.is_integer()):
            raise self._refuse(number)
        return number

    def _read_array(self, value: Any) -> Any:
        # NumPy would drop a Pint quantity's unit, or a masked array's mask, without a word.
        stripped = hasattr(type(value), "units") or np.ma.is_masked(value)
        try:
            array = np.asarray(None if stripped else value)
        except ValueError:
            array = np.asarray(None)
        if array.dtype.kind in "OU" and array.ndim:
            items = np.asarray(value, dtype=object).flat
            return np.array([self.read(item) for item in items], float).reshape(array.shape)
        if array.dtype.kind not in "iuf":
            raise InputError(
                f"{self.name}: give text with a unit, or numbers in base units, "
                f"not {type(value).__name__}"
            )
        may_have_fractions = self.range.whole and array.dtype.kind == "f"
        array = array.astype(float, copy=False)  # integer arrays overflow silently
        for extreme in (array.min(), array.max()) if array.size else ():
            if not self.range.spans(extreme):
                raise self._refuse(float(extreme))
        if may_have_fractions and (broken := array != np.floor(array)).any():
            raise self._refuse(float(array[broken][0]))
        return array

    def _refuse(self, number: float) -> InputError:
        if math.isnan(number):
            return InputError(f"{self.name}: NaN is not a value")
        if math.isinf(number):
            return InputError(f"{self.name} must be finite")
        message = f"{self.name} must be {self.allowed}, not {self.show(number, 9)}"
        if self.range.high == 1 and 1 < number <= 100:
            message += f"; did you mean {number:g}%?"
        return InputError(message)


class Constant(Variable):
    """A symbol whose value is fixed by nature or by definition."""

    value: Fraction
    text: str

    def __new__(cls, name: str, tex: str, text: str, meaning: str) -> "Constant":
        read = read_quantity(text)
        self: Constant = super().__new__(cls, name, tex, read.unit.text, meaning)
        self.value, self.text = read.base, text
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.tex, self.text, self.meaning), {}
