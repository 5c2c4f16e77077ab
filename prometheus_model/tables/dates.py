"""Dates in their usual spellings, as seconds since 1970 in UTC."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from ..core.errors import InputError, unknown
from ..core.intervals import Bools, Floats
from .cells import Cells, Column, mapped, refuse
from .digits import read_by_shape

_CLOCK = re.compile(r"(?s)(.*?(?:\d{4}:|[^\d:+]))??(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(.*)")
_COMPACT = re.compile(r"(\d{8})[T_-]?(\d\d)(\d\d)(\d\d(?:[.,]\d+)?)?(.*)")
_AFTER_CLOCK = re.compile(
    r"(?:\s?([AP])\.?M\b\.?)? ?(Z\b|[A-Z]{3,4}\b)? ?(?:([-+])(\d{1,2}):?(\d\d)?\b(?: UTC)?)?(.*)",
    re.IGNORECASE | re.DOTALL,
)
_NUMERIC_DATE = re.compile(r"(?:[A-Za-z]+,? )?(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
# CST, IST and BST each stand for several zones, so they are not here.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_EPOCH = datetime(1970, 1, 1)
_zones = cache(available_timezones)


def _parts(text: str) -> tuple[str, ...]:
    """What comes before a time of day, its hours, minutes and seconds, and what comes after."""
    found = _COMPACT.fullmatch(text) or _CLOCK.fullmatch(text)
    return found.groups("") if found else (text, "", "", "", "")


def _numbers(text: str) -> tuple[float, ...]:
    """The hours, minutes and seconds, and two numbers that together stand for all else."""
    before, *clock, after = _parts(text)
    digits, shape = re.sub(r"\D", "", before + after), re.sub("[0-9]", "0", f"{before}|{after}")
    numbers = (float(part.replace(",", ".") or 0) for part in clock)
    return *numbers, float(digits[-14:] or 0), hash(shape) % 2**52


def _around_clock(text: str) -> tuple[str, float, float]:
    """The date, the hours that AM or PM adds, and the zone's offset. Either number may be NaN."""
    before, *_, after = _parts(text)
    half, zone, sign, hours, minutes, rest = _AFTER_CLOCK.findall(after)[0]
    offset = np.nan
    if sign:
        if int(hours) > 14 or int(minutes or 0) > 59:
            raise InputError(f"there is no time zone at {sign}{hours}:{minutes or '00'}")
        offset = int(sign + "1") * (int(hours) * 3600 + int(minutes or 0) * 60)
    elif zone:
        if zone.upper() not in _ZONE_HOURS:
            raise InputError(
                f"the zone {zone!r} is unknown or ambiguous; write an offset such as +08:00"
            )
        offset = _ZONE_HOURS[zone.upper()] * 3600
    date = f"{re.sub(r'(?<=[0-9 ])[Tt]$', '', before)} {rest}".strip(" ,:_-@[]")
    return date, {"a": 0, "p": 12}.get(half.lower(), np.nan), offset


def _day_comes_first(dates: list[str], order: str | None, column: Column) -> bool:
    """Settle 01/02/2026 by the option, by another date in the file, or by its dots."""
    if order is not None:
        return order == "dmy"
    matches = ((_NUMERIC_DATE.fullmatch(date), row) for row, date in enumerate(dates))
    numeric = [(found, row) for found, row in matches if found]
    day_first = [row for found, row in numeric if int(found[1]) > 12]
    month_first = [row for found, row in numeric if int(found[3]) > 12]
    if day_first and month_first:
        first, other = column.place(day_first[0]), column.place(month_first[0])
        raise InputError(f"{first} puts the day first, but {other} the month")
    if day_first or month_first or len({*dates} - {""}) < 2:  # within one day, either will do
        return not month_first
    for found, row in numeric:
        if found[2] != "." and found[1].lstrip("0") != found[3].lstrip("0"):
            raise InputError(
                f"{column.place(row)}: {found[0]!r} could have the day or the month first; "
                'give `date_order="dmy"` or `date_order="mdy"`'
            )
    return True


@lru_cache(2**14)
def _midnight(date: str, day_first: bool) -> float:
    try:
        if found := _NUMERIC_DATE.fullmatch(date):
            day, month = (found[1], found[3]) if day_first else (found[3], found[1])
            year = int(found[4]) + (2000 if len(found[4]) == 2 else 0)
            midnight = datetime(year, int(month), int(day))
        else:
            # dateutil fills what is missing from its default, so two defaults show a gap.
            midnight = parser.parse(date[:80], default=datetime(2000, 1, 1), ignoretz=True)
            other = parser.parse(date[:80], default=datetime(2004, 3, 3), ignoretz=True)
            swapped = re.match(r"\d{4}[-/.](1[3-9]|[2-9]\d)", date)
            if midnight != other or swapped or len(date) > 80:
                raise ValueError
    except (ValueError, ArithmeticError):
        raise InputError(
            f"cannot read {date[:80]!r} as a date with a day, a month and a year"
        ) from None
    return (midnight - _EPOCH).total_seconds()


def _read_any(column: Column, order: str | None) -> tuple[Floats, Floats]:
    """Local times and their offsets. A file has few distinct days, and each is parsed once."""
    hours, minutes, seconds, digits, shapes = read_by_shape(column, _numbers)
    (digits, _), (shapes, kinds) = (pd.factorize(x.astype(int)) for x in (digits, shapes))
    codes, _ = pd.factorize(digits * len(kinds) + shapes)
    days = column.at(np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1)))
    dates, halves, offsets = zip(*days.each(_around_clock), strict=True)
    half = np.array(halves)[codes]
    is_wrong = (hours > np.where(np.isnan(half), 24, 12)) | (minutes > 59) | (seconds >= 61)
    refuse(is_wrong, column.place, "there is no such time of day")
    hours += np.nan_to_num(half - 12 * (hours == 12))
    day_first = _day_comes_first(list(dates), order, days)
    midnights = days.each(
        lambda day: _midnight(_around_clock(day)[0], day_first) if day else np.nan
    )
    clock = hours * 3600 + minutes * 60 + seconds
    return np.array(midnights)[codes] + clock, np.array(offsets)[codes]


def _read_iso(column: Column) -> tuple[Floats, Floats] | None:
    """The quick way, for ISO 8601 or its form with slashes, with all in a zone or none."""
    first = column.first()
    zone = "UTC" if re.search(r":.*[-+Z]", first) else None
    kind = pa.timestamp("ns" if re.search(r"\.\d{7}", first) else "us", zone)

    def seconds(cells: Cells) -> Cells:
        cells = pc.replace_substring(cells, "/", "-") if "/" in first else cells
        if pc.any(is_empty := pc.equal(cells, "")).as_py():
            cells = pc.if_else(is_empty, None, cells)
        ticks = cells.cast(kind).cast(pa.int64()).cast(pa.float64(), safe=False)
        return pc.divide(ticks, 1e9 if kind.unit == "ns" else 1e6)

    with suppress(pa.ArrowInvalid):
        if re.match(r"\d{4}[-/]\d\d[-/]\d\d", first):
            seconds(column.cells[:100])  # a cast that fails is slow, so a few go first
            local = mapped(seconds, column.cells).to_numpy()
            return local, np.broadcast_to(0.0 if zone else np.nan, len(local))
    return None


def _second_time_round(local: Floats, repeats: Bools) -> Floats:
    """For rows in order, whether each is in the repeat of the hour that the clocks go back.

    That is 1 or 0, or NaN where the order does not tell.
    """
    again, rows = np.full(len(local), np.nan), np.flatnonzero(repeats)
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
        steps = np.diff(local[run])
        back = np.flatnonzero(steps < -60 if steps.any() else steps == 0)  # hourly rows just repeat
        if len(back) == 1:
            again[run] = np.arange(len(run)) > back[0]
    return again


def _in_zone(local: Floats, zone: str, in_order: bool) -> Floats:
    """Local times as UTC, or NaN where the clocks change and nothing settles a time."""
    # A placeholder such as the year 9999 needs no zone, and pandas cannot give it one.
    codes, quarters = pd.factorize((np.clip(local, 0, 2**32) / 900).astype(int))
    naive = pd.DatetimeIndex((900 * quarters).astype("M8[s]"))  # clocks change on a quarter hour

    def offsets(is_summer: bool) -> Floats:
        zoned = naive.tz_localize(ZoneInfo(zone), np.full(len(naive), is_summer), "NaT")
        return np.asarray((naive - zoned.tz_convert(None)).total_seconds())[codes]

    first, second = offsets(True), offsets(False)
    again = _second_time_round(local, first > second) if in_order else np.nan
    return local - np.where(first == second, first, first + again * (second - first))


def read_dates(column: Column, order: str | None, zone: str | None, in_order: bool) -> Floats:
    """Seconds since 1970, or NaN for an empty cell. `zone` is for times that state none."""
    if order not in (None, "dmy", "mdy"):
        raise unknown("date order", str(order), ["dmy", "mdy"])
    if zone is not None and zone not in _zones():
        raise unknown("time zone", zone, sorted(_zones()))
    local, offsets = _read_iso(column) or _read_any(column, order)
    if zone is None and np.isnan(offsets).all():
        return local
    seconds, unzoned = local - offsets, np.flatnonzero(np.isnan(offsets) & ~np.isnan(local))
    if zone is not None:
        seconds[unzoned] = _in_zone(local[unzoned], zone, in_order)
    for row in unzoned[np.isnan(seconds[unzoned])][:1]:
        reason = "has no time zone, but other times do; say which it is in with `timezone`"
        if zone is not None:
            reason = f"falls where the clocks change in {zone}; write its offset, such as +01:00"
        raise InputError(f"{column.place(row)}: {column.text(row)!r} {reason}")
    return seconds
