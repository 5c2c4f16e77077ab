"""When each row of a fault log starts and ends."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..core.errors import InputError, warn
from ..core.intervals import Floats
from ..core.text.printing import show
from ..tables.cells import Column, refuse
from ..tables.dates import read_dates
from ..tables.durations import DAY, TimeOptions, read_durations
from ..tables.numbers import has_decimal_commas
from ..tables.rows import suspect_row
from ..tables.table import Table
from ..tables.times import Clock, Span, are_numbers, read_times, with_date
from .roles import date_beside

_STILL_OPEN = r"open|ongoing|pending|unresolved|still open|tbd|infinity|unknown|-1(\.0*)?"
_FAR = 10  # spans
DATED = 9e8  # seconds: a later time counts from 1970, and not from the start of the log


def _with_dates(table: Table, name: str, column: Column) -> Column:
    date = date_beside(table, name)
    return with_date(table[date], column) if date else column


def _closed(ends: Column, starts: Column) -> Column:
    """A column of ends or durations, with each that stands for an open repair made empty."""
    ends = ends.without_missing(_STILL_OPEN)
    is_open = pc.starts_with(ends.cells, "0000-00-00").to_numpy()
    if pc.any(pc.starts_with(ends.cells, "999")).as_py():
        nines = r"9{3,}(\.[09]*)?"
        digits = len(ends.find(nines).partition(".")[0])
        if not starts.find(rf"\d{{{min(digits, 99)},}}(\..*)?"):  # no start is as long
            is_open = is_open | ends.fits(nines)
    return ends.blanked(is_open)


def read_periods(
    table: Table, roles: Mapping[str, str], options: TimeOptions, span: Span
) -> tuple[Floats, Floats | None, str]:
    """The start and any end of each row in seconds, and what the times were read as."""
    columns = [_with_dates(table, roles["start"], table.filled(roles["start"]))]
    if last := roles.get("end") or roles.get("duration"):
        column = _closed(table[last], columns[0])
        columns.append(_with_dates(table, last, column) if "end" in roles else column)
    commas = has_decimal_commas(table, [column for column in columns if are_numbers([column])])
    clocked = columns[: 1 + ("end" in roles)]
    (starts, *others), clock, kind = read_times(clocked, options, commas, span)
    if "elapsed" in roles:
        elapsed = read_durations(table.filled(roles["elapsed"]), TimeOptions("s"), commas)
        return starts + elapsed, None, kind
    if "duration" in roles:
        return starts, starts + read_durations(columns[1], options, commas), kind
    if not last:
        return starts, None, kind
    ends = others[0]
    if (date := date_beside(table, last)) and date == date_beside(table, roles["start"]):
        ends = np.where(ends < starts, ends + DAY, ends)  # past midnight
    if starts[0] > DATED and clock in (Clock.DATES, Clock.UNIX):
        # Databases mark no end by 1970 or before, by 2099 or after, or by the end of 32-bit time.
        is_open = (ends < DAY) | (ends >= 4.07e9) | (np.abs(ends - 2**31) < DAY)
        ends = np.where(is_open, np.nan, ends)
    return starts, ends, kind


def are_lifetimes(table: Table, starts: Floats, ends: Floats, options: TimeOptions) -> bool:
    """Whether the durations lead up to the faults, from the dates in another column."""
    durations = (ends - starts)[:100]
    if not (durations > 2 * DAY).any():
        return False
    for name in table:
        column = table[name].at(range(len(durations)))
        with suppress(InputError):
            if not are_numbers([column]):
                dates = read_dates(column, options.date_order, options.timezone, False)
                if np.allclose(dates + durations, starts[:100], rtol=0, atol=DAY):
                    return True
    return False


def end_of_watch(starts: Floats, ends: Floats, span: Span) -> float:
    """The time to which a repair that is still open has lasted, with a warning if that is a guess.

    A span without dates begins at time zero or on the first of a month, if the faults then lie
    within it, and otherwise at the first fault.
    """
    first, last, is_open = starts.min(), np.nanmax([starts, ends]), np.isnan(ends)
    is_dated, start = DATED < first < 2**32, span.start
    if start is None or not is_dated:
        start = (
            pd.Timestamp(first, unit="s").normalize().replace(day=1).timestamp() if is_dated else 0
        )
        start = start if start <= first and starts.max() <= start + span.seconds else first
    until = float(max(last, start + span.seconds))
    doubt, down = (
        is_open.sum() * (first + span.seconds - last),
        np.where(is_open, until, ends) - starts,
    )
    if is_dated and span.start is None and doubt > 0.05 * down.sum():
        dates = " to ".join(
            str(np.datetime64(int(t // DAY), "D")) for t in (start, start + span.seconds)
        )
        warn(
            f"repairs that are still open: {is_open.sum():,}; the time down depends on when the "
            f'watch ended, and is that for `span="{dates}"`; give the dates to be sure'
        )
    return until


def check_periods(
    table: Table,
    roles: Mapping[str, str],
    starts: Floats,
    ends: Floats | None,
    span: float,
    settled: Collection[str],
) -> None:
    """Refuse times that cannot be, and warn of repairs that outlast the span."""
    distances = np.abs(starts - np.quantile(starts, 0.5, method="lower"))
    reach = max(span, 2 * float(np.quantile(distances, 0.5, method="lower")))
    lengths, last = (
        (0 * starts, "") if ends is None else (ends - starts, roles.get("end") or roles["duration"])
    )
    refuse(lengths < 0, table.place, "the fault ends before it starts")
    for name, far in ((roles["start"], distances), (last, lengths)):
        for row in () if name in settled else np.flatnonzero(far > _FAR * reach):
            how = f"{show(far[row], 'days')} from the other times, over {_FAR} times the `span`"
            raise suspect_row(table, name, int(row), f"is {how}")
    if (late := lengths > reach).any():
        first = table.place(int(late.argmax()))
        warn(f"repairs that outlast the span: {late.sum():,}, as on {first}; all are counted")
