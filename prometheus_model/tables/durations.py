"""Lengths of time, as numbers, in parts such as 1h 30m, or as a stopwatch shows them."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from ..core.errors import InputError, blame
from ..core.intervals import Bools, Floats
from ..core.text.quantities import read_quantity
from ..core.text.units import Unit, read_unit
from .cells import Column, as_cells, mapped, refuse
from .dates import number_in
from .headings import TIME_UNIT, scale_of, split_unit
from .numbers import read_numbers

DAY = 86400
_SECOND = read_unit("s")
# As Slurm (1-06:00:00), pandas (1 days 06:00:00) and spreadsheets (30:00) write a duration.
STOPWATCH = (
    r"^(?:(?P<days>\d{1,9})(?:-| days?,? |d ?))?(?P<first>\d{1,9}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d|60))?(?:[.,](?P<fraction>\d+))?$"
)
_PART = r"(\d+(?:\.\d+)?) ?([dhmswDHMSW][a-zA-Z]*)"
IN_PARTS = rf"(?:P|PT)?(?:{_PART},? ?(?:and )?){{2,9}}|PT?{_PART}|[\d.]+ ?m"  # 1h 30m, or PT90M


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


def read_stopwatch(column: Column, minutes_lead: bool | None) -> Floats:
    """Read days, hours, minutes and seconds, with the marks between them."""
    parts = mapped(partial(pc.extract_regex, pattern=STOPWATCH), column.cells)
    is_empty = column.are_empty()
    is_unread = parts.is_null().to_numpy() & ~is_empty
    refuse(is_unread, column.place, "this is not hours:minutes:seconds")
    is_short = column.fits(r"[^:]*:[^:]*")
    in_minutes = is_short & (column.fits(r"\d+:\d+[.,]\d+") | bool(minutes_lead))
    if minutes_lead is None:
        advice = 'give `time_unit="h"` for the first or `time_unit="min"` for the second'
        reason = f"this could be hours:minutes or minutes:seconds; {advice}"
        refuse(is_short & ~in_minutes, column.place, reason)
    first, second, third = (number_in(parts, name) for name in ("first", "second", "third"))
    seconds = (60 * first + second) * np.where(in_minutes, 1, 60) + third
    if re.search(r"(?i)\bd+:h+:m+(?![:m])", column.heading):
        seconds = DAY * first + 3600 * second + 60 * third
    seconds += DAY * number_in(parts, "days") + number_in(parts, "fraction", "0.")
    return np.where(is_empty, np.nan, seconds)


def _sum_of_parts(cell: str) -> str:
    """A duration such as `1h 30m` as one number of seconds."""
    if not re.fullmatch(IN_PARTS, cell) or re.match("P[^T]*M", cell):  # the last has months
        return cell
    # ISO 8601 puts a T after the days.
    parts = (f"{n} {unit.lower().removesuffix('t')}" for n, unit in re.findall(_PART, cell))
    seconds = sum(read_quantity(re.sub(" m$", " min", part), _SECOND).base for part in parts)
    return f"{float(seconds)} s"


def read_offsets(column: Column, options: TimeOptions, commas: bool) -> tuple[Floats, Bools]:
    """Lengths of time in seconds, and which are still bare numbers for want of a unit."""
    if not column.is_typed:
        if re.match(STOPWATCH, column.first()):
            seconds = read_stopwatch(column, leads_with_minutes(column, options))
            return seconds, np.zeros(len(column), bool)
        if column.find(IN_PARTS):
            codes, cells = column.distinct()
            column = replace(column, values=as_cells(cells.each(_sum_of_parts)).take(codes))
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
