"""A variable: a SymPy symbol that knows its unit, its range and its meaning."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import pint
import sympy

from .errors import InputError, blame
from .figure import Figure
from .intervals import Floats, Interval
from .text.printing import show
from .text.quantities import read_quantity
from .text.things import GPU, OTHERS, refuse_miscount, things_in
from .text.units import DIMENSIONLESS, Dimension, Unit, currency_in, describe, read_unit, unit_of
from .text.values import only, read_ends, without_currency

_YES_OR_NO = {"yes": "1", "true": "1", "no": "0", "false": "0"}
_OF_ONE_GPU = (
    "gpu_power",
    "host_power",
    "power_cap",
    "peak_flops",
    "hbm_capacity",
    "nic_bandwidth",
)
# Patterns for other things that would pass as pure numbers. The planner's page uses them too.
_NOT_SEQUENCES = r"\d\s*([kmbt]|thousand|[a-z]+illion)?\s*tokens?\s*$"
_NOT_OF_A_GPU = rf"(?<![a-z])({OTHERS})s?\b"
_NOT_GPUS = rf"(?<!per )(?<!a )(?<!each )(?<!/){_NOT_OF_A_GPU}"  # "8 per node" does count GPUs


@dataclass(frozen=True)
class Range:
    """The finite values that a variable may take.

    Parameters
    ----------
    low, high : float
        Its ends, in base units.
    open_low, open_high : bool
        Whether each end is itself left out.
    whole : bool
        Whether only whole numbers are allowed.
    is_switch : bool
        It is set to 0 or 1, or to no or yes. A law also takes what lies between, as a blend.
    is_money : bool
        It may be written with a currency, which is not converted.

    Examples
    --------
    >>> Variable("racks", "R", "", "Racks in a row", Range(1, 40, whole=True)).allowed
    'whole and at least 1 and at most 40'
    """

    low: float = -math.inf
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False
    whole: bool = False
    is_switch: bool = field(default=False, repr=False)
    is_money: bool = field(default=False, repr=False)

    def spans(self, value: Any) -> Any:
        """Whether a number, or each of an array, lies between the ends. NaN never does."""
        above = value > self.low if self.open_low or self.low == -math.inf else value >= self.low
        below = value < self.high if self.open_high or self.high == math.inf else value <= self.high
        return above & below

    def reaches(self, value: Any) -> Any:
        """As `spans`, but an infinite end counts, since an interval may have no upper end."""
        above = value > self.low if self.open_low else value >= self.low
        if self.open_high:
            return above & (value < self.high)
        return above if self.high == math.inf else above & (value <= self.high)


REAL = Range()
POSITIVE = Range(0, open_low=True)
NON_NEGATIVE = Range(0)
FRACTION = Range(0, 1)
SWITCH = Range(0, 1, is_switch=True)
MONEY = Range(0, is_money=True)
COUNT = Range(1, whole=True)
COUNT_OR_NONE = Range(0, whole=True)


class Variable(sympy.Symbol):
    """A SymPy symbol that knows its unit and its range, and reads the values typed for it.

    Parameters
    ----------
    name : str
        Its keyword in a call of a law.
    tex : str
        Its symbol in LaTeX.
    unit : str
        The unit that it is shown in, which gives its dimension. A pure number has `""`.
    meaning : str
        What it is, in a few words.
    range : Range
        The values that it may take. By default, any above zero.

    Examples
    --------
    >>> Variable("pause", "T", "min", "Length of a pause").show(90)
    '1.5 min'
    """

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
        tex = printer._settings["symbol_names"].get(self, self.tex)
        return f"{{{tex}}}" if "^" in tex else str(tex)  # so that it can be raised to a power

    @property
    def symbol(self) -> sympy.Expr:
        """What SymPy's code printers print. They ask any class that is called Variable for it."""
        return sympy.Symbol(self.name)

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
        if self.range.whole:
            ends.insert(0, "whole")
        return " and ".join(ends) or "any finite number"

    def show(self, value: float, digits: int = 6) -> str:
        """A value in base units as text in this variable's unit, to so many significant digits."""
        return show(value, self.unit.text, digits)

    def must_fit(self, dimension: Dimension, what: str) -> None:
        """Refuse something of another dimension. A price may have any one currency in it."""
        priced = currency_in(dimension) if self.range.is_money else DIMENSIONLESS
        if dimension != self.unit.dimension * priced:
            wanted, found = describe(self.unit.dimension * priced), describe(dimension)
            raise InputError(f"{self.name} must be {wanted}, but {what} is {found}")

    def _in_base_units(self, value: "Figure | pint.Quantity[Any]") -> Any:
        """The face value of a figure, or the numbers of a Pint quantity."""
        if isinstance(value, Figure):
            self.must_fit(value.printed.unit.dimension, value.id)
            with blame(self.name):
                refuse_miscount(things_in(value.printed.text), self._things)
            # The middle of "tens of thousands" is no whole number.
            is_vague_count = self.range.whole and value.printed.is_range
            return round(value.value) if is_vague_count else value.value
        with blame(self.name):
            unit = unit_of(value)
        self.must_fit(unit.dimension, repr(unit.text))
        return unit.to_base(value.magnitude)

    @property
    def _things(self) -> dict[str, float]:
        """Whether it is a number of GPUs (1) or an amount for each GPU (-1), as far as is plain."""
        if self.name.rpartition("_")[2] == "gpus":
            return {GPU: 1}
        return {GPU: -1} if self.name in _OF_ONE_GPU else things_in(self.unit.text)

    @property
    def miscount(self) -> tuple[str, str] | None:
        """A pattern for a count of the wrong things, if that is likely, and a message for it."""
        message = "it counts {}, and nothing else is converted to them"
        if self.name.endswith("batch"):
            return _NOT_SEQUENCES, message.format("sequences")
        if GPU not in self._things:
            return None
        return _NOT_OF_A_GPU if self.unit.text else _NOT_GPUS, message.format("GPUs")

    def _ends(self, text: str) -> list[Fraction]:
        """The number in some text, or the ends of its range."""
        with blame(self.name):
            if self.miscount and re.search(self.miscount[0], text, re.I):
                raise InputError(self.miscount[1])
            if self.range.is_switch:
                text = _YES_OR_NO.get(text.strip().lower(), text)
            if self.range.is_money:
                text = without_currency(text)
            return read_ends(text, self.unit, self.range.whole)

    def read_exact(self, value: object) -> Fraction:
        """Text with its unit, or a number in base units, as an exact fraction."""
        if isinstance(value, str):
            with blame(self.name):
                value = only(self._ends(value), value)
        if isinstance(number := self.read(value), np.ndarray):
            raise InputError(f"{self.name}: one value is needed here, not an array")
        is_plain = isinstance(value, Real) and not isinstance(value, bool)
        return Fraction(str(value if is_plain else number))

    def read(self, value: Any) -> Any:
        """Text with its unit, or numbers in base units, as a checked float or float array."""
        if type(value) not in (float, int):
            if isinstance(value, str):
                return float(self.read_exact(value))
            if isinstance(value, Figure | pint.Quantity):
                return self.read(self._in_base_units(value))
            if isinstance(value, bool | np.bool_) and self.range.is_switch:
                return float(value)
            if isinstance(value, bool | np.timedelta64) or not isinstance(value, Real):
                return self._read_array(value)
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if not self.range.spans(number) or (self.range.whole and not number.is_integer()):
            raise self._refuse(number)
        return number

    def _read_array(self, value: Any) -> Floats:
        # NumPy would drop another library's unit, or a masked array's mask, without a word.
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
        if array.size:
            self.read(float(array.min()))
            self.read(float(array.max()))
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


def renamed(variable: Variable, name: str) -> Variable:
    """The same variable under another name."""
    return Variable(name, variable.tex, variable.unit.text, variable.meaning, variable.range)


def read_settings(variable: Variable, values: object) -> Floats:
    """What a user sets an input to, as one value or as many. A switch is either on or off."""
    numbers = np.asarray(variable.read(values))
    if variable.range.is_switch and (numbers % 1).any():
        raise InputError(f"{variable.name} must be 0 or 1")
    return numbers


def read_setting(variable: Variable, value: object) -> float:
    """The one value that a user sets an input to, in base units."""
    return float(read_settings(variable, float(variable.read_exact(value))))


def read_span(variable: Variable, value: object) -> Interval:
    """A setting that may also be a range: a pair, or text such as `5-10%`."""
    ends: Sequence[object] = [value]
    if isinstance(value, str):
        ends = variable._ends(value)
    elif isinstance(value, list | tuple):
        ends = value
        if len(ends) != 2:
            raise InputError(f"{variable.name}: a range is a pair: [low, high]")
    low, high = read_setting(variable, ends[0]), read_setting(variable, ends[-1])
    if low > high:
        raise InputError(f"{variable.name}: the range runs from high to low")
    if variable.range.is_switch and low < high:
        raise InputError(f"{variable.name} must be 0 or 1, and not a range")
    return Interval(low, high)


class Constant(Variable):
    """A symbol that nature or a definition fixes. To SymPy it is a number, as pi is."""

    value: Fraction
    text: str
    is_number = True
    _diff_wrt = False

    def __new__(cls, name: str, tex: str, text: str, meaning: str) -> "Constant":
        read = read_quantity(text)
        self: Constant = super().__new__(cls, name, tex, read.unit.text, meaning)
        self.value, self.text = read.base, text
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.tex, self.text, self.meaning), {}

    @property
    def free_symbols(self) -> set[sympy.Basic]:
        return set()

    @property
    def symbol(self) -> sympy.Expr:
        return sympy.Float(float(self.value), 17)

    def _eval_evalf(self, precision: int) -> sympy.Float:
        return sympy.Rational(self.value)._eval_evalf(precision)
