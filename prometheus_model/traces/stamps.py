"""A trace's time stamps, as seconds from the earliest."""

import re
from contextlib import suppress

import numpy as np

from ..core.errors import InputError, warn
from ..core.intervals import Floats
from ..core.text.printing import show
from ..core.text.units import Unit, read_unit
from ..tables.columns import first_filled, refuse
from ..tables.dates import Place, read_dates
from ..tables.times import COMPACT_DATE, OFFSET, STOPWATCH, TimeOptions, is_unix_time, stopwatch
from .cells import Numbers, as_block, distinct, is_missing

_DAY = 86400
_SECOND = read_unit("s")
_SECONDS_FIELD = re.compile(rb"\d:\d\d:(\d\d(?:[.,](\d+))?)(?![:\d])")
_TIME_OF_DAY = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp]\.?[Mm]\.?)?")


def _take_seconds(stamps: Numbers) -> Floats:
    """The stamps' seconds, which are set to zero in the stamps. Few of those then differ."""
    seconds = np.full(len(stamps.cells), np.nan)
    for shape in stamps.shapes:
        rows = slice(None) if len(shape.rows) == len(seconds) else shape.rows
        if found := _SECONDS_FIELD.search(shape.text.encode()):
            start, end = found.span(1)
            seconds[rows] = shape.digits(start, end) / 10 ** len(found[2] or "")
            zeros = np.frombuffer(found[1].replace(b"1", b"0"), np.uint8)
            as_block(stamps.cells)[rows, start:end] = zeros
        else:
            seconds[rows] = 0
    refuse(seconds >= 61, stamps.where, "there is no such time of day")
    return seconds


def _read_dates(cells: list[str], place: Place, options: TimeOptions) -> Floats:
    """Read dates. Whether the day or the month is first does not matter in a trace of one day."""
    try:
        return read_dates(cells, place, options.date_order, options.timezone)
    except InputError:
        with suppress(InputError):
            dmy, mdy = (read_dates(cells, place, o, options.timezone) for o in ("dmy", "mdy"))
            if options.date_order is None and np.nanmin(dmy - mdy) == np.nanmax(dmy - mdy):
                return dmy
        raise


def _read_stamps(stamps: Numbers, options: TimeOptions) -> Floats:
    """Read dates, times of day or a stopwatch's times. Each distinct minute is parsed once."""
    seconds, minutes = _take_seconds(stamps), stamps.cells
    codes, firsts = distinct(minutes)
    texts = (raw.decode() for raw in minutes[firsts].tolist())
    cells = ["" if is_missing(text) else text for text in texts]

    def place(index: int) -> str:
        return stamps.where(firsts[index])

    first = first_filled(cells)
    is_time_of_day = _TIME_OF_DAY.fullmatch(first)
    if STOPWATCH.fullmatch(first.replace(",0", ".0")):
        starts = np.array([stopwatch(place, i, c.replace(",0", ".0")) for i, c in enumerate(cells)])
    elif is_time_of_day:
        starts = read_dates([c and f"1970-01-01 {c}" for c in cells], place, None, None)
    else:
        starts = _read_dates(cells, place, options)
    times: Floats = (starts - np.nanmin(starts))[codes]
    times += seconds
    if is_time_of_day and np.nanmax(starts) < _DAY:
        known = ~np.isnan(times)
        times[known] = np.unwrap(times[known], period=_DAY)  # past midnight
    times -= np.nanmin(times)
    return np.round(times, 9, out=times)


def _infer_unit(offsets: Floats, column: str) -> Unit:
    """The unit of bare times: that which makes them Unix time, or else seconds, with a warning."""
    first, last = np.nanmin(offsets), np.nanmax(offsets)
    for unit in map(read_unit, ("s", "ms", "us", "ns")):
        if is_unix_time(unit.to_base(first), unit.to_base(last)):
            return unit
    steps = np.diff(np.unique(offsets[~np.isnan(offsets)][:1000]))
    odd_steps = len(steps) and np.median(steps) < 0.05 and (np.round(steps * 1e3, 3) % 1).any()
    if 36526 < first <= last < 73051 and odd_steps:  # the years 2000 to 2100
        raise InputError(
            f"the times in {column!r} look like a spreadsheet's days; "
            'give `time_unit="d"`, or `time_unit="s"` if they are seconds'
        )
    warn(
        f"the times in {column!r} have no unit, and were read as seconds, so that the trace lasts "
        f"{show(last - first, 's')}; `time_unit` says otherwise"
    )
    return _SECOND


def read_clock(stamps: Numbers, stated: Unit | None, options: TimeOptions, commas: bool) -> Floats:
    """Seconds from the earliest stamp, or NaN for a missing one. `stated` is the heading's unit."""
    unit = stated or options.unit()
    if stamps.shapes:
        usual = max(stamps.shapes, key=lambda shape: len(shape.rows)).example()
        if not OFFSET.fullmatch(usual) or (COMPACT_DATE.fullmatch(usual) and not unit):
            return _read_stamps(stamps, options)
    times, bare = stamps.read(_SECOND, commas)
    if np.isnan(times).all():
        raise InputError(f"the column {stamps.column!r} is empty; give `interval` instead")
    if bare.any():
        if not unit and (bare != ~np.isnan(times)).any():
            refuse(bare, stamps.where, "some times have a unit and this has none; give `time_unit`")
        times[bare] = (unit or _infer_unit(times, stamps.column)).to_base(times[bare])
    # A float holds Unix time to a fraction of a microsecond, and the rest is noise.
    return np.round(times - np.nanmin(times), 6 if np.nanmax(times) > 1e6 else 12)
