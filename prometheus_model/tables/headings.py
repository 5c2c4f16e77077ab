"""What a column's heading says: its name, its unit and its scale."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from ..core.errors import InputError, unknown

POWER_UNIT = r"(?i:[kmg]?w|(?:milli|kilo|mega|giga)?watts?)"
TIME_UNIT = r"(?i:[mnuµμ]?s|(?:milli|micro)?sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|hours?|d|days?)"
_SCALES = {
    10**6: r"(?<![\d,.])000[,' ]000|millions?\b|[x×*] ?(1[,' ]?000[,' ]?000|10\^?[6⁶]|1e6)(?!\d)",
    10**3: r"(?<![\w,.])000s?\b|thousands?\b|\b1,?000s\b|[x×*] ?(1[,' ]?000|10\^?[3³]|1e3)(?!\d)",
}
# W x 10 is tenths to one meter and tens to another, and (1000 W) may be a rating.
_UNCLEAR_SCALE = (
    r"((?<![a-z])x|[×*/÷]) ?(10+|0\.0*1|1e-?\d)\b|tenths?|hundred|\btens\b|scaled|10\^|10[⁰¹²³⁴-⁹⁻]"
    rf"|[(\[] ?(in )?(1,?0+|0\.0*1|1e-?\d) ?({POWER_UNIT})[)\]]"
)


@lru_cache(2**17)
def key(name: str) -> str:
    """A name in one spelling: `Start Time`, `startTime` and `start-time` give `start_time`."""
    return re.sub(r"[\W_]+", "_", re.sub("(?<=[a-z])(?=[A-Z][a-zD])", "_", name)).strip("_").lower()


def matching(names: Collection[str], patterns: Sequence[str]) -> list[str]:
    """The names that fit the first pattern that any name fits."""
    for pattern in patterns:
        if found := [name for name in names if re.fullmatch(pattern, name)]:
            return found
    return []


def choose(
    names: Collection[str], role: str, patterns: Sequence[str], chosen: str | None, parameter: str
) -> str | None:
    """The column that plays a role: the user's choice, or the only one with a usual name.

    `parameter` is how the user would choose, for the error if several columns fit.
    """
    found = matching(names, patterns) if chosen is None else [named(names, chosen)]
    if len(found) > 1:
        options = " or ".join(map(repr, found))
        raise InputError(f"the {role} column could be {options}; pick one with {parameter}")
    return found[0] if found else None


def named(names: Collection[str], chosen: str) -> str:
    """The column that a user has named, in any spelling."""
    if key(chosen) not in names:
        raise unknown("column", chosen, names)
    return key(chosen)


def _split_scale(heading: str) -> tuple[str, int]:
    for scale, pattern in _SCALES.items():
        rest, found = re.subn(rf"(?i)(\bin )?['’]?({pattern})( of\b)?", " ", heading)
        if found:
            return rest, scale
    return heading, 1


def scale_of(heading: str) -> int | None:
    """What a heading such as `('000 W)` multiplies its numbers by, or None if that is unclear."""
    rest, scale = _split_scale(heading)
    return None if re.search(_UNCLEAR_SCALE, rest, re.IGNORECASE) else scale


@lru_cache(2**17)
def split_unit(heading: str, units: str) -> tuple[str, str | None]:
    """A heading's name and its unit, if that is one of `units`, as in `gpu-0[mW]` or `gpu0mW`."""
    heading = _split_scale(heading)[0]
    heading = re.sub(r"(?i)(?<![a-z])([km])[ _](?=wh?(?![a-z]))", r"\1", heading)  # k_W is not W
    for pattern in (
        rf"[\[(]\s*(?:in )?({units})\s*[\])]",
        rf"(?:^|[\W_])(?:in[ _])?({units})\W*$",
        rf"(?:(?<=\d)|(?<=ower)|(?<=[a-z])(?=[A-Z][A-Za-z]))({units})$",
        rf"(?:^|[\W_])(?=\w\w)({units})(?=[\W_])",
    ):
        if found := re.search(pattern, heading):
            return key(f"{heading[: found.start()]} {heading[found.end() :]}"), found[1]
    return key(heading), None
