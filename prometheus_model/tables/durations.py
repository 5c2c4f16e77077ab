"""Lengths of time, as numbers, in parts such as 1h 30m, or as a stopwatch shows them."""

import re
from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError, blame
from ..core.intervals import Bools, Floats
from ..core.text.quantities import read_quantity
from ..core.text.units import Unit, read_unit
from .cells import Column, refuse
from .digits import read_by_shape
from .headings import TIME_UNIT, scale_of, split_unit
from .numbers import read_numbers

DAY = 86400
_SECOND = read_unit("s")
# As Slurm (1-06:00:00), pandas (1 days 06:00:00) and spreadsheets (30:00) write a duration.
STOPWATCH = r"(?:(\d{1,9})(?:-| days?,? |d ?))?(\d{1,9}):(\d\d)(?::(\d\d))?(?:[.,](\d+))?$"
_PART = r"(\d+(?:\.\d+)?) ?([dhmswDHMSW][a-zA-Z]*)"
IN_PARTS = (
    rf"(?:P|PT)?(?:{_PART},? ?(?:and )?){{2,9}}|PT?{_PART}|\d+(?:\.\d+)? ?m"  # 1h 30m, or PT90M
)


@dataclass(frozen=True)
class TimeOptions:
    """What a user has said about how to read times."""

    time_unit: str | None = None
    date_order: str | None = None
    timezone: str | None = None

    def unit_of(self, column: Column) -> Unit | None:
        """The unit in a column's heading, or else the one that `time_unit` names."""
        if self.time_unit is not None:
            with blame("`time_unit`"):
                if read_unit(self.time_unit).dimension != _SECOND.dimension:
                    raise InputError(f"{self.time_unit!r} is not a unit of time")
        text = split_unit(column.heading, TIME_UNIT)[1]
        text = text.lower() if text else self.time_unit
        return None if text is None else read_unit(text)


def leads_with_minutes(column: Column, options: TimeOptions) -> bool | None:
    """Whether 12:30 is minutes and seconds, by the heading or the option, or None if unknown."""
    form = r"(?i)(?<![a-z:])(?:(m+|min)|h+|hr)\]?:(m+|min|s+|sec)\b"
    if found := re.search(form, column.heading):
        return bool(found[1])
    unit = options.unit_of(column)
    return None if unit is None else unit.scale < 3600


def _stopwatch(cell: str, minutes_lead: bool | None, days_lead: bool) -> float:
    if not (found := re.match(STOPWATCH, cell)):
        return np.nan
    days, first, second, third, fraction = found.groups("")
    if not (third or fraction) and minutes_lead is None:
        raise InputError(
            "this could be hours:minutes or minutes:seconds; "
            'give `time_unit="h"` for the first or `time_unit="min"` for the second'
        )
    sizes = (60, 1, 0) if not third and (fraction or minutes_lead) else (3600, 60, 1)
    parts = zip((DAY, 3600, 60) if days_lead else sizes, (first, second, third or 0), strict=True)
    return DAY * int(days or 0) + sum(size * int(n) for size, n in parts) + float(f"0.{fraction}")


def _sum_of_parts(cell: str) -> float:
    if not re.fullmatch(IN_PARTS, cell) or re.match("P[^T]*M", cell):  # the last has months
        return np.nan
    # ISO 8601 puts a T after the days.
    parts = (f"{n} {unit.lower().removesuffix('t')}" for n, unit in re.findall(_PART, cell))
    return float(sum(read_quantity(re.sub(" m$", " min", part), _SECOND).base for part in parts))


def read_clocked(column: Column, minutes_lead: bool | None) -> Floats:
    """The seconds in each cell such as `1:30:00` or `1h 30m`, and NaN for any other."""
    days_lead = bool(re.search(r"(?i)\bd+:h+:m+(?![:m])", column.heading))
    refuse(column.fits(r".*:(6[1-9]|60:|[7-9]\d).*"), column.place, "there is no such time")

    def seconds(cell: str) -> list[float]:
        return [_stopwatch(cell, minutes_lead, days_lead) if ":" in cell else _sum_of_parts(cell)]

    return np.asarray(read_by_shape(column, seconds)[0])


def read_offsets(column: Column, options: TimeOptions, commas: bool) -> tuple[Floats, Bools]:
    """Lengths of time in seconds, and which are still bare numbers for want of a unit."""
    if not column.is_typed and column.find(f".*:.*|{IN_PARTS}"):
        numbers = read_clocked(column, leads_with_minutes(column, options))
        rest, bare = np.flatnonzero(np.isnan(numbers)), np.zeros(len(column), bool)
        if len(rest):
            numbers[rest], bare[rest] = read_numbers(column.at(rest), _SECOND, commas)
    else:
        numbers, bare = read_numbers(column, _SECOND, commas)
    if (scale := scale_of(column.heading)) is None:
        raise InputError(f"the scale in the heading {column.heading!r} is unclear; take it out")
    if unit := options.unit_of(column):
        return np.where(bare, unit.to_base(numbers * scale), numbers), np.zeros(len(column), bool)
    if (bare != ~np.isnan(numbers)).any():
        refuse(bare, column.place, "some times have a unit and this has none; give `time_unit`")
    return numbers * scale if bare.any() else numbers, bare


def read_durations(column: Column, options: TimeOptions, commas: bool) -> Floats:
    seconds, bare = read_offsets(column.without_missing(), options, commas)
    if bare.any():
        raise InputError(
            f"the durations in {column.heading!r} have no unit; give it with `time_unit`"
        )
    return seconds
