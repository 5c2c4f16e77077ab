"""Numbers as people type them: `47k GPU-hours`, `13,4 TB`, `32 768`, `800G`."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from ..errors import InputError
from .units import MULTIPLIERS, Unit, describe, read_unit

MAX_TEXT = 200
_HUGE = 10**100
SUFFIXES = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "G": 10**9, "T": 10**12}
_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<digits>[.,]?\d(?:[.,]?\d|[ '_]\d{3}(?!\d))*\.?)"
    r"(?:[eE](?P<exponent>[-+]?\d+))?(?P<rest>.*)",
    re.ASCII,
)
_GROUPED = r"[1-9]\d{0,2}(?:%s\d{3})+"
# What only a number with a decimal comma, or a decimal dot, can hold.
DECIMAL_COMMA, DECIMAL_DOT = (
    rf"\d{mark}(\d\d?(\D|$)|\d{{4}})|(^|\D)0{mark}\d|{other}\d{{3}}{mark}\d"
    for mark, other in ((",", r"\."), (r"\.", ","))
)


@dataclass(frozen=True)
class Quantity:
    """A number in its written unit. `step` is one unit of its last digit."""

    number: Fraction
    step: Fraction
    unit: Unit
    is_plain_count: bool

    @property
    def base(self) -> Fraction:
        """The number in base units."""
        return Fraction(self.unit.to_base(self.number))


def tidy(text: str) -> str:
    """Undo what word processors do to spaces, minus signs and apostrophes."""
    if len(text) > MAX_TEXT:
        raise InputError(f"a value may have at most {MAX_TEXT} characters, not {len(text):,}")
    if not text.isascii():
        text = re.sub("[⁰¹²³⁴-⁹]+", lambda raised: "^" + raised[0], text)  # or 10² would be 102
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    return " ".join(text.split())


def _split_digits(digits: str, decimal_comma: bool) -> tuple[str, str]:
    """The digits before and after the decimal mark."""
    if digits.replace("" if decimal_comma else ".", "", 1).isdigit():
        return digits.partition(".")[::2]
    digits = re.sub("[ '_]", "", digits)
    dot, comma = (",", r"\."), (r"\.", ",")  # each style's thousands mark and decimal mark
    for group, mark in (comma, dot) if decimal_comma else (dot, comma):
        if found := re.fullmatch(rf"({_GROUPED % group}|\d*)(?:{mark}(\d*))?", digits):
            if mark == "," and not decimal_comma and re.fullmatch(r"\d{4,},\d{3}", digits):
                break
            return re.sub(r"\D", "", found[1]), found[2] or ""
    raise InputError(f"cannot tell the decimal mark from the thousands marks in {digits!r}")


def _split_multiplier(rest: str, expected: Unit | None) -> tuple[int, str]:
    """Tell the `k` of `47k GPU-hours` from that of `120kW`."""
    word, unit = re.findall(r"^\s*([A-Za-z]*)(.*)", rest)[0]
    if word.lower() in MULTIPLIERS:
        return MULTIPLIERS[word.lower()], unit
    if rest in ("m", "b", "t") and expected and not expected.dimension:  # so it is no unit
        return SUFFIXES[rest.upper()], ""
    if word in ("G", "T") and unit in ("", " per GPU", " a GPU"):  # how a bit rate is written
        in_bits = expected.text.endswith("b/s") if expected else word == "G"
        if in_bits:
            return 1, f"{word}b/s"
    if word == "K" and expected and "[temperature]" in expected.dimension:
        return 1, rest
    if word == "B":
        in_bytes = "[data]" in expected.dimension if expected else rest.startswith(" ")
        if in_bytes or unit.startswith("/"):
            return 1, rest
    return (SUFFIXES[word], unit) if word in SUFFIXES else (1, rest)


def read_quantity(
    text: str, expected: Unit | None = None, *, whole: bool = False, decimal_comma: bool = False
) -> Quantity:
    """Read one number and its unit, which must have the dimension of `expected` if given."""
    found = _NUMBER.fullmatch(re.sub(r"^(~|≈|about )\s*", "", tidy(text), flags=re.IGNORECASE))
    if not found:
        raise InputError(f"{text!r} is not a number")
    if re.match(r"[^-–]*(-|–|\bto\b)\s*\d", found["rest"].replace("^-", "")):
        raise InputError(f"{text!r} is a range, and one value is needed")
    before, after = _split_digits(found["digits"], decimal_comma)
    multiplier, unit_text = _split_multiplier(found["rest"], expected)
    unit = read_unit(unit_text)
    exponent = int(found["exponent"] or 0)
    power = max(-400, min(400, exponent)) - len(after)
    size, parts, steps = multiplier * 10 ** max(power, 0), 10 ** max(-power, 0), int(before + after)
    is_too_large = steps * size > parts * (1000 if unit.logarithmic else _HUGE)
    if is_too_large or size >= parts * _HUGE or parts >= size * _HUGE:
        raise InputError(f"{text!r} is too large or too small to compute with")
    step = Fraction(size, parts)
    number = Fraction(-steps * size if found["sign"] == "-" else steps * size, parts)
    unscaled = multiplier == 1 and not found["exponent"]
    if whole and unscaled and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", found["digits"]) and after:
        raise InputError(
            f"{text!r} is ambiguous as a count: it could be {before}{after} or {float(number):g}; "
            "write it without the dot"
        )
    if expected and unit.dimension != expected.dimension:
        if not unit.dimension:
            raise InputError(f"{text!r} needs a unit, such as {expected.text}")
        wanted = describe(expected.dimension)
        if expected.text:
            wanted += f", such as {expected.text}"
        raise InputError(f"{text!r} is {describe(unit.dimension)}, but it must be {wanted}")
    is_count = not unit.dimension and unit.scale == 1 and unit.text not in ("x", "X", "×")
    return Quantity(number, step, unit, is_count and unscaled and not after)
