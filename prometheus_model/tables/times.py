"""Columns of times, as dates or as offsets, in seconds."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError, warn
from ..core.intervals import Floats
from ..core.text.printing import show
from ..core.text.units import Unit, read_unit
from .cells import Column, refuse, stacked
from .dates import read_dates
from .durations import (
    DAY,
    IN_PARTS,
    STOPWATCH,
    TimeOptions,
    leads_with_minutes,
    read_clocked,
    read_offsets,
)

TIME_OF_DAY = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp]\.?[Mm]\.?)?"
_NUMBER = (
    r"[-+]?(\d[\d,' \u00a0\u202f]*\.?\d*|\.\d+|\d{1,3}(\.\d{3})+,\d+)([eE][-+]?\d+)? ?[A-Za-zµμ]*"
)
_SERIAL_1970, _SERIAL_2000 = 25569, 36526  # as a spreadsheet numbers its days
_COMPACT_DATE = r"20\d\d[01]\d[0-3]\d(\d{4}|\d{6})?"


class Clock(Enum):
    """What some times were read as."""

    DATES = "dates"
    UNIX = "Unix time"
    NUMBERS = "numbers"
    TIME_OF_DAY = "times of day"
    MINUTES = "minutes and seconds"
    ELAPSED = "elapsed time"


# Clocks that go round, each with its period and the least step back that means that it has.
_DIALS = {Clock.TIME_OF_DAY: (DAY, DAY / 2), Clock.MINUTES: (3600, 3590)}


class Span(NamedTuple):
    """The time for which a fleet was watched."""

    seconds: float
    unit: Unit  # that it was given in
    start: float | None = None  # if it was given by its dates


class Times(NamedTuple):
    seconds: list[Floats]  # for each column, with NaN where a time is missing
    clock: Clock
    account: str  # of how they were read, for the report


def with_date(date: Column, clock: Column) -> Column:
    """Times of day, with the dates from a column of their own put in front."""
    days = pc.replace_substring_regex(date.cells, r"[ T]00:00:00(\.0+)?$", "")
    both = pc.binary_join_element_wise(days, clock.cells, " ")
    return replace(clock, values=both).blanked(~clock.fits(r".*\d.*"))


def _unit_for_span(first: float, last: float, span: Span) -> Unit | None:
    """The unit in which bare offsets fill the span. Units are too far apart for two to fit."""
    seconds, own, _ = span
    units = [read_unit(name) for name in ("milliseconds", "seconds", "minutes", "hours", "days")]
    for length in (last - first, last):
        for unit in units:
            if 0.5 <= unit.to_base(length) / seconds <= 1.25:
                return unit
    return own if 0.05 <= own.to_base(last) / seconds <= 4 else None


def _infer_unit(times: list[Floats], heading: str, span: Span | None) -> tuple[Unit, Clock]:
    """The unit of bare times, and what that makes them. A guess comes with a warning."""
    first, last = np.nanmin(times[0]), np.nanmax(times[0])
    for unit in map(read_unit, ("s", "ms", "us", "ns")):
        if 9e8 < unit.to_base(np.nanmedian(times[0][:1001])) < 4e9:  # the years 1998 to 2096
            return unit, Clock.UNIX
    may_be_days = _SERIAL_2000 < first <= last < 73051  # the years 2000 to 2100, in a spreadsheet
    no_unit = f"the times in {heading!r} have no unit"
    if span is None:
        steps = np.diff(np.unique(times[0][~np.isnan(times[0])][:1000]))
        is_odd = len(steps) and np.median(steps) < 0.05 and (np.round(steps * 1e3, 3) % 1).any()
        if may_be_days and is_odd:
            raise InputError(
                f"the times in {heading!r} look like a spreadsheet's days; "
                'give `time_unit="d"`, or `time_unit="s"` if they are seconds'
            )
        found, result = read_unit("seconds"), f"the trace lasts {show(last - first, 's')}"
    else:
        last = max(np.nanmax(column, initial=last) for column in times)
        if may_be_days and np.ptp(times[0]) * DAY <= 10 * span.seconds:
            found = read_unit("days")
        elif fitting := _unit_for_span(first, last, span):
            found = fitting
        else:
            raise InputError(f"{no_unit}; give it with `time_unit`")
        result = f"they cover {found.to_base(last - first) / span.seconds:.0%} of the span"
    warn(f"{no_unit}, and were read as {found.text}, so that {result}; `time_unit` says otherwise")
    return found, Clock.NUMBERS


def are_numbers(columns: Sequence[Column], has_unit: bool = False) -> bool:
    """Whether some columns hold numbers, and not clocks. With no unit, 20260302 is a date."""
    sample = [cell for column in columns for cell in column.sample()]
    if not has_unit and all(re.fullmatch(_COMPACT_DATE, cell) for cell in sample):
        return not sample
    numbers = [cell for cell in sample if re.fullmatch(f"{_NUMBER}|{IN_PARTS}", cell[:80])]
    return 2 * len(numbers) > len(sample)


def _read_clocks(column: Column, options: TimeOptions, is_trace: bool) -> tuple[Floats, Clock]:
    """Read dates, times of day or a stopwatch's times."""
    first = column.first()
    if re.fullmatch(TIME_OF_DAY, first) and "m" in first.lower():
        day = Column("", pa.chunked_array([pa.repeat("1970-01-01", len(column))]), str)
        return read_dates(with_date(day, column), None, None, False), Clock.TIME_OF_DAY
    if not re.match(STOPWATCH, first):
        return read_dates(column, options.date_order, options.timezone, is_trace), Clock.DATES
    minutes_lead = leads_with_minutes(column, options)
    is_short = re.fullmatch(r"\d\d?:\d\d", first)
    if minutes_lead is None and is_short and not column.find(r"(2[5-9]|[3-9]\d):.*"):
        minutes_lead = False
        warn(f'{first!r} was read as hours:minutes; `time_unit="min"` makes it minutes:seconds')
    seconds = read_clocked(column, minutes_lead)
    refuse(
        np.isnan(seconds) & ~column.are_empty(), column.place, "this is not hours:minutes:seconds"
    )
    if first.count(":") == 1 and (minutes_lead or not is_short):
        return seconds, Clock.MINUTES
    return seconds, Clock.TIME_OF_DAY if np.nanmax(seconds) <= DAY else Clock.ELAPSED


def read_times(
    columns: Sequence[Column], options: TimeOptions, commas: bool, span: Span | None
) -> Times:
    """Columns on one clock. They are read together, since one may settle how to read another.

    A log has a `span`. A trace has none, and its rows are taken to be in order.
    """
    columns = [column.without_missing() for column in columns]
    if are_numbers(columns, span is None and bool(options.unit_of(columns[0]))):
        offsets = [read_offsets(column, options, commas) for column in columns]
        unit = next(filter(None, map(options.unit_of, columns)), None)
        clock, account = Clock.NUMBERS, f"numbers in {unit.text}" if unit else "numbers with units"
        if not unit and (unknown := [numbers for numbers, bare in offsets if bare.any()]):
            unit, clock = _infer_unit(unknown, columns[0].heading, span)
            account = f"{clock.value} in {unit.text}" if clock is Clock.UNIX else unit.text
        times = [unit.to_base(x) if unit and bare.any() else x for x, bare in offsets]
        if span and unit and unit.scale == DAY and np.nanmin(times[0]) > _SERIAL_2000 * DAY:
            times = [x - _SERIAL_1970 * DAY for x in times]
        return Times(times, clock, account)
    seconds, clock = _read_clocks(stacked(columns), options, span is None)
    if span is None and clock in _DIALS and np.nanmax(seconds) <= _DIALS[clock][0]:
        (period, jump), seconds, known = _DIALS[clock], seconds.copy(), ~np.isnan(seconds)
        seconds[known] = np.unwrap(seconds[known], jump, period=period)
    elif clock is Clock.TIME_OF_DAY and span and span.seconds > 2 * DAY:
        raise InputError(f"{columns[0].heading!r} holds times of day; put the date in it too")
    zone = f" in {options.timezone}" if options.timezone and clock is Clock.DATES else ""
    return Times(list(seconds.reshape(len(columns), -1)), clock, clock.value + zone)
