"""Dates in their usual spellings, as seconds since 1970 in UTC."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
from dateutil import parser

from ..core.errors import InputError, blame, unknown
from ..core.intervals import Floats

_CLOCK = re.compile(
    r"(?:(?<=\d{4}:)|(?<![\d:+]))T?(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?: ?([AP])\.?M\b\.?)?"
    r"(?: ?(Z\b|[A-Z]{3,4}\b)? ?(?:([-+])(\d{1,2}):?(\d\d)?\b)?)",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(r"(?:[A-Za-z]+,? )?(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
# CST, IST and BST each stand for several zones, so they are not here.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_EPOCH = datetime(1970, 1, 1)

Place = Callable[[int], str]


@lru_cache(maxsize=2**17)  # a day has only so many seconds
def _read_clock(parts: tuple[Any, ...]) -> tuple[float, float]:
    """The seconds into the day, and the zone's offset or NaN."""
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = parts
    hours, seconds = int(hour), float(second.replace(",", ".")) if second else 0
    if hours > (12 if half else 24) or int(minute) > 59 or seconds >= 61:
        raise InputError(f"{hour}:{minute}: there is no such time of day")
    if half:
        hours = hours % 12 + (12 if half in "Pp" else 0)
    offset = np.nan
    if sign:
        offset = int(sign + "1") * (int(zone_hours) * 3600 + int(zone_minutes or 0) * 60)
    elif zone:
        if zone.upper() not in _ZONE_HOURS:
            raise InputError(
                f"the zone {zone!r} is unknown or ambiguous; write an offset such as +08:00"
            )
        offset = _ZONE_HOURS[zone.upper()] * 3600
    return hours * 3600 + int(minute) * 60 + seconds, offset


def _day_comes_first(dates: dict[str, int], order: str | None, place: Place) -> bool:
    """Settle 01/02/2026 by the option, by another date in the file, or by its dots."""
    if order is not None:
        return order == "dmy"
    matches = ((_NUMERIC_DATE.fullmatch(date), row) for date, row in dates.items())
    numeric = [(found, row) for found, row in matches if found]
    day_first = [row for found, row in numeric if int(found[1]) > 12]
    month_first = [row for found, row in numeric if int(found[3]) > 12]
    if day_first and month_first:
        raise InputError(
            f"{place(day_first[0])} puts the day first, but {place(month_first[0])} the month"
        )
    if day_first or month_first:
        return bool(day_first)
    for found, row in numeric:
        if found[2] != "." and found[1].lstrip("0") != found[3].lstrip("0"):
            raise InputError(
                f"{place(row)}: {found[0]!r} could have the day or the month first; "
                'give `date_order="dmy"` or `date_order="mdy"`'
            )
    return True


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
            if midnight != other or swapped or not 1900 < midnight.year < 2200:
                raise ValueError
    except (ValueError, OverflowError):
        raise InputError(
            f"cannot read {date[:80]!r} as a date with a day, a month and a year"
        ) from None
    return (midnight - _EPOCH).total_seconds()


def _read_any(cells: Sequence[str], order: str | None, place: Place) -> tuple[Floats, Floats]:
    """Local times and their offsets. A log has few distinct days, and each is parsed once."""
    first_rows: dict[str, int] = {}
    days, clocks, row = [], [], 0
    try:
        for row, cell in enumerate(cells):
            if clock := _CLOCK.search(cell):
                cell = f"{cell[: clock.start()]} {cell[clock.end() :]}".strip(" ,:")
            clocks.append(_read_clock(clock.groups()) if clock else (0, np.nan))
            days.append(first_rows.setdefault(cell, row))
    except InputError as error:
        raise InputError(f"{place(row)}: {error}") from None
    day_first, midnights = _day_comes_first(first_rows, order, place), np.zeros(len(cells))
    for date, row in first_rows.items():
        with blame(place(row)):
            midnights[row] = _midnight(date, day_first) if cells[row] else np.nan
    seconds, offsets = np.fromiter(chain.from_iterable(clocks), float).reshape(-1, 2).T
    return midnights[days] + seconds, offsets


def _seconds(times: pd.DatetimeIndex) -> Floats:
    naive = times.tz_convert(None) if times.tz else times
    return ((naive - _EPOCH) / pd.Timedelta(seconds=1)).to_numpy()


def _read_iso(cells: Sequence[str]) -> tuple[Floats, Floats]:
    """The quick way, for ISO 8601 with one offset or none. Anything else is a ValueError."""
    if not all(cell[4:5] == cell[7:8] == "-" for cell in cells if cell):
        raise ValueError
    times = pd.to_datetime(list(cells), format="ISO8601")
    if not isinstance(times, pd.DatetimeIndex):
        raise ValueError
    return _seconds(times), np.full(len(cells), 0 if times.tz else np.nan)


def read_dates(
    cells: Sequence[str], place: Place, order: str | None, timezone: str | None
) -> Floats:
    """Seconds since 1970, or NaN for an empty cell. `timezone` is for times that state none."""
    if order not in (None, "dmy", "mdy"):
        raise unknown("date order", str(order), ["dmy", "mdy"])
    if timezone is not None and timezone not in available_timezones():
        raise unknown("time zone", timezone, sorted(available_timezones()))
    try:
        local, offsets = _read_iso(cells)
    except ValueError:
        local, offsets = _read_any(cells, order, place)
    unzoned = np.flatnonzero(np.isnan(offsets) & ~np.isnan(local))
    seconds = local - np.nan_to_num(offsets)
    if timezone is not None:
        naive = pd.to_datetime(np.round(local[unzoned] * 1e6).astype("int64"), unit="us")
        seconds[unzoned] = _seconds(naive.tz_localize(ZoneInfo(timezone), "NaT", "NaT"))
        unclear = unzoned[np.isnan(seconds[unzoned])]
        if len(unclear):
            raise InputError(
                f"{place(unclear[0])}: {cells[unclear[0]]!r} falls where the clocks change in "
                f"{timezone}; write its offset, such as +01:00"
            )
    elif len(unzoned) and not np.isnan(offsets).all():
        raise InputError(
            f"{place(unzoned[0])}: {cells[unzoned[0]]!r} has no time zone, but other times do; "
            "say which it is in with `timezone`"
        )
    return seconds
