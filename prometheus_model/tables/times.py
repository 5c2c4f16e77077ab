"""Columns of times and of durations, in seconds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError, blame, warn
from ..core.intervals import Bools, Floats
from ..core.text.printing import show
from ..core.text.quantities import read_quantity
from ..core.text.units import Unit, read_unit
from .cells import Column, as_cells, joined, mapped, refuse
from .dates import number_in, read_dates
from .headings import TIME_UNIT, scale_of, split_unit
from .numbers import read_numbers

DAY = 86400
TIME_OF_DAY = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp]\.?[Mm]\.?)?"
_SECOND = read_unit("s")
_NUMBER = (
    r"[-+]?(\d[\d,' \u00a0\u202f]*\.?\d*|\.\d+|\d{1,3}(\.\d{3})+,\d+)([eE][-+]?\d+)? ?[A-Za-zµμ]*"
)
_COMPACT_DATE = r"20\d\d[01]\d[0-3]\d(\d{6})?"
# As Slurm (1-06:00:00), pandas (1 days 06:00:00) and spreadsheets (30:00) write a duration.
_STOPWATCH = (
    r"^(?:(?P<days>\d{1,9})(?:-| days?,? |d ?))?(?P<first>\d{1,9}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d|60))?(?:[.,](?P<fraction>\d+))?$"
)
_PART = r"(\d+(?:\.\d+)?) ?([dhmswDHMSW][a-zA-Z]*)"
_IN_PARTS = rf"(?:P|PT)?(?:{_PART},? ?(?:and )?){{2,9}}|PT?{_PART}|[\d.]+ ?m"  # 1h 30m, or PT90M

Span = tuple[float, Unit]  # of a log, in seconds and with the unit that it was given in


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


class Times(NamedTuple):
    seconds: list[Floats]  # for each column, with NaN where a time is missing
    kind: str  # what they were read as


def with_date(date: Column, clock: Column) -> Column:
    """Times of day, with the dates from a column of their own put in front."""
    days = pc.replace_substring_regex(date.cells, r"[ T]00:00:00(\.0+)?$", "")
    both = pc.binary_join_element_wise(days, clock.cells, " ")
    return replace(clock, values=both).blanked(~clock.fits(r".*\d.*"))


def _minutes_lead(column: Column, options: TimeOptions) -> bool | None:
    """Whether 12:30 is minutes and seconds, by the heading or the option, or None if unknown."""
    if found := re.search(
        r"(?i)(?<![a-z:])(?:(m+|min)|h+|hr)\]?:(m+|min|s+|sec)\b", column.heading
    ):
        return bool(found[1])
    unit = options.unit_of(column)
    return None if unit is None else unit.scale < 3600


def _read_stopwatch(column: Column, minutes_lead: bool | None) -> Floats:
    """Read days, hours, minutes and seconds, with the marks between them."""
    parts = mapped(partial(pc.extract_regex, pattern=_STOPWATCH), column.cells)
    is_empty = column.are_empty()
    refuse(
        parts.is_null().to_numpy() & ~is_empty, column.place, "this is not hours:minutes:seconds"
    )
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
    if not re.fullmatch(_IN_PARTS, cell) or re.match("P[^T]*M", cell):  # the last has months
        return cell
    parts = (
        (n, re.sub("^m$", "min", u.lower().removesuffix("t"))) for n, u in re.findall(_PART, cell)
    )
    return f"{float(sum(read_quantity(f'{n} {unit}', _SECOND).base for n, unit in parts))} s"


def _read_offsets(column: Column, options: TimeOptions, commas: bool) -> tuple[Floats, Bools]:
    """Lengths of time in seconds, and which are still bare numbers for want of a unit."""
    if not column.is_typed:
        if re.match(_STOPWATCH, column.first()):
            seconds = _read_stopwatch(column, _minutes_lead(column, options))
            return seconds, np.zeros(len(column), bool)
        if column.find(_IN_PARTS):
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
    seconds, bare = _read_offsets(column.without_missing(), options, commas)
    if bare.any():
        raise InputError(
            f"the durations in {column.heading!r} have no unit; give it with `time_unit`"
        )
    return seconds


def _unit_for_span(first: float, last: float, span: Span) -> Unit | None:
    """The unit in which bare offsets fill the span. Units are too far apart for two to fit."""
    seconds, own = span
    units = [read_unit(name) for name in ("milliseconds", "seconds", "minutes", "hours", "days")]
    for length in (last - first, last):
        for unit in units:
            if 0.5 <= unit.to_base(length) / seconds <= 1.25:
                return unit
    return own if 0.05 <= own.to_base(last) / seconds <= 4 else None


def _infer_unit(times: list[Floats], heading: str, span: Span | None) -> tuple[Unit, str]:
    """The unit of bare times, and what that makes them. A guess comes with a warning."""
    first, last = np.nanmin(times[0]), np.nanmax(times[0])
    for unit in map(read_unit, ("s", "ms", "us", "ns")):
        if 9e8 < unit.to_base(np.nanmedian(times[0][:1001])) < 4e9:  # the years 1998 to 2096
            return unit, f"Unix time in {unit.text}"
    may_be_days = 36526 < first <= last < 73051  # the years 2000 to 2100, in a spreadsheet
    no_unit = f"the times in {heading!r} have no unit"
    if span is None:
        steps = np.diff(np.unique(times[0][~np.isnan(times[0])][:1000]))
        if (
            may_be_days
            and len(steps)
            and np.median(steps) < 0.05
            and (np.round(steps * 1e3, 3) % 1).any()
        ):
            raise InputError(
                f"the times in {heading!r} look like a spreadsheet's days; "
                'give `time_unit="d"`, or `time_unit="s"` if they are seconds'
            )
        found, result = read_unit("seconds"), f"the trace lasts {show(last - first, 's')}"
    else:
        last = max(np.nanmax(column, initial=last) for column in times)
        if may_be_days and np.ptp(times[0]) * DAY <= 10 * span[0]:
            found = read_unit("days")
        elif fitting := _unit_for_span(first, last, span):
            found = fitting
        else:
            raise InputError(f"{no_unit}; give it with `time_unit`")
        result = f"they cover {found.to_base(last - first) / span[0]:.0%} of the span"
    warn(f"{no_unit}, and were read as {found.text}, so that {result}; `time_unit` says otherwise")
    return found, found.text


def are_numbers(columns: Sequence[Column], has_unit: bool = False) -> bool:
    """Whether some columns hold numbers, and not clocks. With no unit, 20260302 is a date."""
    sample = [cell for column in columns for cell in column.sample()]
    if not has_unit and all(re.fullmatch(_COMPACT_DATE, cell) for cell in sample):
        return not sample
    return 2 * sum(bool(re.fullmatch(f"{_NUMBER}|{_IN_PARTS}", c[:80])) for c in sample) > len(
        sample
    )


def _read_clocks(column: Column, options: TimeOptions, is_trace: bool) -> tuple[Floats, str]:
    """Read dates, times of day or a stopwatch's times."""
    first = column.first()
    if re.fullmatch(TIME_OF_DAY, first) and "m" in first.lower():
        day = Column("", pa.chunked_array([pa.repeat("1970-01-01", len(column))]), str)
        return read_dates(with_date(day, column), None, None, False), "times of day"
    if not re.match(_STOPWATCH, first):
        zone = f" in {options.timezone}" if options.timezone else ""
        return read_dates(column, options.date_order, options.timezone, is_trace), f"dates{zone}"
    minutes_lead = _minutes_lead(column, options)
    if (
        minutes_lead is None
        and re.fullmatch(r"\d\d?:\d\d", first)
        and not column.find(r"(2[5-9]|[3-9]\d):.*")
    ):
        minutes_lead = False
        warn(f'{first!r} was read as hours:minutes; `time_unit="min"` makes it minutes:seconds')
    seconds = _read_stopwatch(column, minutes_lead)
    return seconds, "times of day" if np.nanmax(
        seconds
    ) <= DAY and not minutes_lead else "elapsed time"


def read_times(
    columns: Sequence[Column], options: TimeOptions, commas: bool, span: Span | None
) -> Times:
    """Columns on one clock. They are read together, since one may settle how to read another.

    A log has a `span`. A trace has none, and its rows are taken to be in order.
    """
    columns = [column.without_missing() for column in columns]
    if are_numbers(columns, span is None and bool(options.unit_of(columns[0]))):
        offsets = [_read_offsets(column, options, commas) for column in columns]
        unit = next(filter(None, map(options.unit_of, columns)), None)
        kind = f"numbers in {unit.text}" if unit else "numbers with units"
        if not unit and (unknown := [numbers for numbers, bare in offsets if bare.any()]):
            unit, kind = _infer_unit(unknown, columns[0].heading, span)
        return Times([unit.to_base(x) if unit and bare.any() else x for x, bare in offsets], kind)
    rows = len(columns[0])
    cells = joined([column.cells for column in columns])
    every = Column(columns[0].heading, cells, lambda i: columns[i // rows].place(i % rows))
    seconds, kind = _read_clocks(every, options, span is None)
    if kind == "times of day" and span is None:
        seconds = seconds.copy()
        seconds[~np.isnan(seconds)] = np.unwrap(seconds[~np.isnan(seconds)], period=DAY)
    elif kind == "times of day" and span and span[0] > 2 * DAY:
        raise InputError(f"{columns[0].heading!r} holds times of day; put the date in it too")
    return Times(list(seconds.reshape(len(columns), rows)), kind)
