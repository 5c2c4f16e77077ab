"""The interval that a printed figure allows. These rules decide every verdict."""

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from ..errors import InputError
from ..intervals import Interval
from .quantities import read_quantity, tidy
from .units import MULTIPLIERS, Unit, read_unit

Number = float | Fraction

_ABOUT = 20  # "about" allows one part in this many
_NEARLY = 0.9
_VAGUE = {"several": (2, 10), "a few": (2, 10), "tens of": (20, 100), "hundreds of": (200, 1000)}
# A bare plural runs up to the next named unit.
_PLURALS = {"milliseconds": ("ms", 1000), "seconds": ("s", 60), "minutes": ("min", 60)}
_PLURALS |= {"hours": ("h", 24), "days": ("d", 7)}
_PHRASES = {"gigawatt scale": "1 to 10 GW", "most": "50 to 100%"}
_LARGE = "|".join(MULTIPLIERS)
_VAGUE_AMOUNT = re.compile(
    rf"(?:({'|'.join(_VAGUE)})(?: |$))?(?:({_LARGE})s?(?: of)?(?: |$))?(.*)", re.IGNORECASE
)
_IN_A_NUMBER = r"[-+\d.,'_ ]"
_BARE = rf"{_IN_A_NUMBER}+([eE][-+]?\d+)?"
_RANGE = re.compile(r"(.*?\d.*?)(?: (?i:to) | ?(?<![eE^])[-–—] ?)([-+.]?\d.*)")
_PLUS_OR_MINUS = re.compile(rf"({_IN_A_NUMBER}*\d) ?(?:±|\+/-) ?(\d.*)")
_QUALIFIER = re.compile(
    r"(?:(?P<about>about |approximately |approx\.? ?|around |roughly |[~≈])"
    r"|(?P<nearly>nearly |almost )"
    r"|(?P<over>over |more than |at least |>=?|≥)"
    r"|(?P<under>under |less than |at most |up to |<=?|≤))?\s*(?P<rest>.*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class StatedValue:
    """A figure's words, with what they allow and their face value in base units."""

    text: str
    interval: Interval
    face: float
    unit: Unit
    is_plain_count: bool = False
    hedge: str = ""  # about, nearly, over or under
    step: float = 0  # a unit of its last digit, if it is one number and not a bound
    is_range: bool = False  # it names two ends, or is as vague as "several"

    @property
    def is_bound(self) -> bool:
        """Whether it gives only a floor or a ceiling, as `over 7 h` does."""
        return self.hedge in ("over", "under")

    def around(self, number: float) -> Interval:
        """What another number would allow, written in the same way."""
        margin = 0 if self.is_plain_count else _margin(number, self.step, self.hedge == "about")
        return Interval(number - margin, number + margin)


def _margin(number: float, step: float, about: bool) -> float:
    """How far either side a number reaches: half its last digit, or 5% if `about` is wider."""
    return max(step / 2, abs(number) / _ABOUT) if about else step / 2


def _span(text: str, low: Number, face: Number, high: Number, unit: Unit) -> StatedValue:
    """A figure from its ends and its face value, which are in `unit`."""
    lowest, middle, highest = (float(unit.to_base(value)) for value in (low, face, high))
    return StatedValue(text, Interval(lowest, highest), middle, unit)


def _read_vague(text: str) -> StatedValue | None:
    """Read an amount with no digits, such as `several Pb/s` or `hours`, or else give None."""
    found = _VAGUE_AMOUNT.fullmatch(text)
    assert found
    vague, multiplier, unit = (found[1] or "").lower(), (found[2] or "").lower(), found[3]
    if vague or multiplier:
        low, high = (n * MULTIPLIERS.get(multiplier, 1) for n in _VAGUE.get(vague, (1, 1000)))
    elif unit.lower() in _PLURALS:
        low, (unit, high) = 1, _PLURALS[unit.lower()]
    else:
        return None
    return _span(text, low, math.sqrt(low * high), high, read_unit(unit))


def _read_range(
    text: str, first: str, last: str, expected: Unit | None, decimal_comma: bool
) -> StatedValue:
    """Read `5-10%` or `2 km to 100 km`. A bare first number takes the words after the last."""
    high = read_quantity(last, expected, decimal_comma=decimal_comma)
    read = partial(read_quantity, expected=high.unit, decimal_comma=decimal_comma)
    with_unit = f"{first} {high.unit.text}"
    if re.fullmatch(_BARE, first):
        low = read(first + _after_number(last))
        # `64 to 8M` and `500,000 to 1 million` rise, but `5 to 3 million` is a slip.
        has_suffix = re.match(r"[kKMBT]\b", _after_number(last))
        if low.base > high.base and (has_suffix or read(with_unit).number >= 1000):
            low = read(with_unit)
    elif high.unit.dimension and re.fullmatch(rf"{_BARE} ?([kKM]|{_LARGE})", first):
        low = read(with_unit)
    else:
        low = read(first)
    if low.base > high.base:
        raise InputError(f"the range {text!r} runs from high to low")
    interval = Interval(float(low.base), float(high.base))
    middle = high.unit.to_base((high.unit.from_base(interval.low) + float(high.number)) / 2)
    return StatedValue(text, interval, float(middle), high.unit)


def _read_tolerance(text: str, found: re.Match[str], decimal_comma: bool) -> StatedValue:
    """Read a number with its tolerance, such as `13.8 ± 0.1 TB`."""
    error = read_quantity(found[2], decimal_comma=decimal_comma)
    if error.unit.text == "%":
        raise InputError(f"{text!r} could mean points or a share; write it as a range")
    middle = read_quantity(found[1] + _after_number(found[2]), decimal_comma=decimal_comma).number
    return _span(text, middle - error.number, middle, middle + error.number, error.unit)


def _after_number(text: str) -> str:
    """The words that follow the number at the start of some text."""
    return re.sub(rf"^{_IN_A_NUMBER}*\d([eE][-+]?\d+)?", "", text)


def _in_usual_words(text: str) -> str:
    """Rewrite `between 1 and 2` as `1 to 2`, and `100+` as `over 100`."""
    text = re.sub(r"(?i)^between (.+) (?:and|to) ", r"\1 to ", text)
    return re.sub(r"^([\d.,]+[kKM]?)\+(?![\d/])", r"over \1", text)


def _read_number(
    text: str, about: bool, expected: Unit | None, decimal_comma: bool, whole: bool
) -> StatedValue:
    """Read one number, such as `13.4 TB`, `72` or `2x400 Gb/s`."""
    product = re.fullmatch(r"(\d{1,3}) ?[x×] ?(\d[^^]*)", text)
    copies, number = (int(product[1]), product[2]) if product else (1, text)
    read = read_quantity(number, expected, whole=whole, decimal_comma=decimal_comma)
    exact = read.is_plain_count and not about
    # In twentieths of the last digit every end is a whole number, and so is exact and quick.
    steps = read.number.numerator * read.step.denominator
    steps //= read.number.denominator * read.step.numerator
    margin = 0 if exact else round(_margin(20 * steps, 20, about))
    size, parts = copies * read.step.numerator, 20 * read.step.denominator
    low, face, high, step = (
        read.unit.ratio_to_base(twentieths * size, parts)
        for twentieths in (20 * steps - margin, 20 * steps, 20 * steps + margin, 20)
    )
    step = 0 if read.unit.logarithmic else step
    return StatedValue(text, Interval(low, high), face, read.unit, exact, step=step)


def _read_ends(text: str, expected: Unit | None, decimal_comma: bool) -> StatedValue | None:
    """A range in any of its forms, or None if the text is not one."""
    if vague := _read_vague(text):
        return vague
    if found := _PLUS_OR_MINUS.fullmatch(text):
        return _read_tolerance(text, found, decimal_comma)
    if found := _RANGE.fullmatch(text):
        return _read_range(text, found[1], found[2], expected, decimal_comma)
    return None


def read_printed(
    text: str, expected: Unit | None = None, decimal_comma: bool = False, whole: bool = False
) -> StatedValue:
    """Read a figure as published, such as `about 13%`, `over 7 h` or `tens of thousands`."""
    words = _QUALIFIER.fullmatch(_in_usual_words(tidy(text)))
    assert words
    rest = _PHRASES.get(words["rest"].lower().replace("-", " "), words["rest"])
    if ranged := _read_ends(rest, expected, decimal_comma):
        printed, ends = replace(ranged, is_range=True), ranged.interval
    else:
        printed = _read_number(rest, bool(words["about"]), expected, decimal_comma, whole)
        ends = Interval(printed.face, printed.face)
    if expected and printed.unit.dimension != expected.dimension:
        raise InputError(f"{text!r} cannot be expressed in {expected.text or 'a pure number'}")
    if words["over"]:
        hedge, face, allowed = "over", ends.low, Interval(ends.low, math.inf)
    elif words["under"]:
        lowest = 0.0 if ends.high > 0 else -math.inf
        hedge, face, allowed = "under", ends.high, Interval(lowest, ends.high)
    elif words["nearly"]:
        hedge, face = "nearly", ends.high
        allowed = Interval(*sorted((_NEARLY * ends.low, ends.high)))
    elif text == printed.text:
        return printed
    else:
        return replace(printed, text=text, hedge="about" if words["about"] else "")
    return StatedValue(text, allowed, face, printed.unit, hedge=hedge, is_range=printed.is_range)
