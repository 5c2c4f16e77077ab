"""Columns of times, as dates or as offsets, in seconds."""

import re
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from ..core.errors import InputError, blame, warn
from ..core.intervals import Floats
from ..core.text.units import Unit, read_unit
from .columns import first_filled, has_decimal_commas, read_numbers
from .dates import Place, read_dates
from .table import Table

UNIT_SUFFIX = r"(?:_in)?_(ms|milliseconds|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?)"
_SECOND = read_unit("s")
_DAY = 86400
_CANDIDATES = ("milliseconds", "seconds", "minutes", "hours", "days")
OFFSET = re.compile(
    r"[-+]?(\d[\d,' \u00a0\u202f]*\.?\d*|\.\d+|\d{1,3}(\.\d{3})+,\d+)([eE][-+]?\d+)? ?[A-Za-z]*"
)
COMPACT_DATE = re.compile(r"(20\d\d[01]\d[0-3]\d(\d{6})?)?")
STOPWATCH = re.compile(r"(?:(\d+) days?,? )?(\d+):(\d\d):(\d\d(?:\.\d+)?)")


@dataclass(frozen=True)
class TimeOptions:
    """What a user has said about how to read times."""

    time_unit: str | None = None
    date_order: str | None = None
    timezone: str | None = None

    def unit(self) -> Unit | None:
        """The unit that `time_unit` names, if it was given."""
        if self.time_unit is None:
            return None
        with blame("`time_unit`"):
            unit = read_unit(self.time_unit)
            if unit.dimension != _SECOND.dimension:
                raise InputError(f"{self.time_unit!r} is not a unit of time")
        return unit


def _stated_unit(column: str, options: TimeOptions) -> Unit | None:
    found = re.search(UNIT_SUFFIX + "$", column)
    return read_unit(found[1]) if found else options.unit()


def is_unix_time(first: float, last: float) -> bool:
    """Whether counts of seconds fall between the years 1998 and 2096."""
    return 9e8 < first <= last < 4e9


def _infer_unit(offsets: list[Floats], column: str, span: float, span_unit: Unit) -> Unit:
    """The unit in which bare offsets fill the span. Units are too far apart for two to fit."""
    first, last = np.nanmin(offsets), np.nanmax(offsets)

    def covers(unit: Unit, length: float = last - first) -> float:
        return float(unit.to_base(length) / span)

    units = [read_unit(name) for name in _CANDIDATES]
    fitting = [unit for unit in units[:2] if is_unix_time(unit.to_base(first), unit.to_base(last))]
    fitting += [unit for unit in units if 0.5 <= covers(unit) <= 1.25]
    fitting += [unit for unit in units if 0.5 <= covers(unit, last) <= 1.25]
    if 0.05 <= covers(span_unit, last) <= 4:
        fitting.append(span_unit)
    if not fitting:
        raise InputError(f"the times in {column!r} have no unit; give it with `time_unit`")
    warn(
        f"the times in {column!r} have no unit, and were read as {fitting[0].text}, so that they "
        f"cover {covers(fitting[0]):.0%} of the span; `time_unit` says otherwise"
    )
    return fitting[0]


def _read_offsets(
    table: Table, columns: dict[str, list[str]], options: TimeOptions
) -> dict[str, tuple[Floats, Unit | None]]:
    commas = not table.numbers_are_typed and has_decimal_commas(columns.values(), table.delimiter)
    found: dict[str, tuple[Floats, Unit | None]] = {}
    for name, cells in columns.items():
        if STOPWATCH.fullmatch(first_filled(cells)):
            seconds = [stopwatch(table.place, row, cell) for row, cell in enumerate(cells)]
            found[name] = (np.array(seconds), _SECOND)
        else:
            numbers, in_seconds = read_numbers(table, name, cells, _SECOND, commas)
            found[name] = (numbers, _SECOND if in_seconds else _stated_unit(name, options))
    return found


def stopwatch(place: Place, row: int, cell: str) -> float:
    """The seconds in hours:minutes:seconds, or NaN for an empty cell."""
    if not cell:
        return np.nan
    if not (found := STOPWATCH.fullmatch(cell)):
        raise InputError(f"{place(row)}: {cell[:80]!r} is not hours:minutes:seconds")
    days, hours, minutes, seconds = map(float, found.groups(default="0"))
    return days * _DAY + hours * 3600 + minutes * 60 + seconds


def read_durations(table: Table, column: str, cells: list[str], options: TimeOptions) -> Floats:
    numbers, unit = _read_offsets(table, {column: cells}, options)[column]
    if unit is None and any(cells):
        raise InputError(f"the durations in {column!r} have no unit; give it with `time_unit`")
    return unit.to_base(numbers) if unit else numbers


def read_times(
    table: Table, columns: dict[str, list[str]], options: TimeOptions, span: float, span_unit: Unit
) -> list[Floats]:
    """Columns on one clock. They are read together, since one may settle how to read another."""
    names, rows = list(columns), len(table)
    sample = list(islice(filter(None, chain(*columns.values())), 21))
    numeric = [cell for cell in sample if OFFSET.fullmatch(cell) or STOPWATCH.fullmatch(cell)]
    compact_dates = all(map(COMPACT_DATE.fullmatch, chain(*columns.values())))
    if compact_dates or 2 * len(numeric) <= len(sample):
        seconds = read_dates(
            list(chain(*columns.values())),
            lambda i: f"{table.place(i % rows)}, column {names[i // rows]!r}",
            options.date_order,
            options.timezone,
        )
        return list(seconds.reshape(len(columns), rows))
    offsets = _read_offsets(table, columns, options).values()
    bare = [numbers for numbers, _ in offsets]
    clock_only = all(STOPWATCH.fullmatch(cell) for cell in sample)
    if clock_only and span > 2 * _DAY and np.nanmax(bare) < _DAY:
        raise InputError(f"{names[0]!r} holds times of day; put the date in it too")
    stated = [unit for _, unit in offsets if unit]
    shared = stated[0] if stated else _infer_unit(bare, names[0], span, span_unit)
    return [(unit or shared).to_base(numbers) for numbers, unit in offsets]
