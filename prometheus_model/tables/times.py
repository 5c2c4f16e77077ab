"""Columns of times, as dates or as offsets, in seconds."""

import re
import warnings
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..core.errors import InputError, ValidityWarning, blame
from ..core.text.units import Unit, read_unit
from .columns import has_decimal_commas, read_numbers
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
    time_unit: str | None = None
    date_order: str | None = None
    timezone: str | None = None


def _stated_unit(column: str, options: TimeOptions) -> Unit | None:
    if found := re.search(UNIT_SUFFIX + "$", column):
        return read_unit(found[1])
    return given_unit(options)


def given_unit(options: TimeOptions) -> Unit | None:
    if options.time_unit is None:
        return None
    with blame("`time_unit`"):
        if (unit := read_unit(options.time_unit)).dimension != _SECOND.dimension:
            raise InputError(f"{options.time_unit!r} is not a unit of time")
    return unit


def is_unix_time(first: float, last: float) -> bool:
    """Whether counts of seconds fall between the years 1998 and 2096."""
    return 9e8 < first <= last < 4e9


def _infer_unit(offsets: Any, column: str, span: float, span_unit: Unit) -> Unit:
    """The unit in which bare offsets fill the span. Units are too far apart for two to fit."""
    first, last = np.nanmin(offsets), np.nanmax(offsets)

    def covers(unit: Unit, length: float = last - first) -> float:
        return float(unit.to_base(length) / span)

    units = [read_unit(name) for name in _CANDIDATES]
    fitting = [unit for unit in units[:2] if is_unix_time(unit.to_base(first), unit.to_base(last))]
    fitting += [unit for unit in units if 0.5 <= covers(unit) <= 1.25]
    fitting += [unit for unit in units if 0.5 <= covers(unit, last) <= 1.25]
    fitting += [span_unit] * (0.05 <= covers(span_unit, last) <= 4)
    if not fitting:
        raise InputError(f"the times in {column!r} have no unit; give it with `time_unit`")
    warnings.warn(
        f"the times in {column!r} have no unit, and were read as {fitting[0].text}, so that they "
        f"cover {covers(fitting[0]):.0%} of the span; `time_unit` says otherwise",
        ValidityWarning,
        stacklevel=2,
    )
    return fitting[0]


def _read_offsets(
    table: Table, columns: dict[str, list[str]], options: TimeOptions
) -> dict[str, tuple[Any, Unit | None]]:
    commas = not table.numbers_are_typed and has_decimal_commas(
        [*columns.values()], table.delimiter
    )
    found: dict[str, tuple[Any, Unit | None]] = {}
    for name, cells in columns.items():
        if STOPWATCH.fullmatch(next(filter(None, cells), "")):
            found[name] = (
                np.array([stopwatch(table.place, row, cell) for row, cell in enumerate(cells)]),
                _SECOND,
            )
        else:
            numbers, in_seconds = read_numbers(table, name, cells, _SECOND, commas)
            found[name] = (numbers, _SECOND if in_seconds else _stated_unit(name, options))
    return found


def stopwatch(place: Place, row: int, cell: str) -> float:
    if not (found := STOPWATCH.fullmatch(cell)):
        if cell:
            raise InputError(f"{place(row)}: {cell[:80]!r} is not hours:minutes:seconds")
        return np.nan
    return sum(
        float(part or 0) * size
        for part, size in zip(found.groups(), (_DAY, 3600, 60, 1), strict=True)
    )


def read_durations(table: Table, column: str, cells: list[str], options: TimeOptions) -> Any:
    numbers, unit = _read_offsets(table, {column: cells}, options)[column]
    if unit is None and any(cells):
        raise InputError(f"the durations in {column!r} have no unit; give it with `time_unit`")
    return (unit or _SECOND).to_base(numbers)


def read_times(
    table: Table, columns: dict[str, list[str]], options: TimeOptions, span: float, span_unit: Unit
) -> list[Any]:
    """Columns on one clock. They are read together, since one may settle how to read another."""
    sample = list(islice((cell for cells in columns.values() for cell in cells if cell), 21))
    numeric = [cell for cell in sample if OFFSET.fullmatch(cell) or STOPWATCH.fullmatch(cell)]
    compact_dates = all(COMPACT_DATE.fullmatch(c) for cells in columns.values() for c in cells)
    if compact_dates or 2 * len(numeric) <= len(sample):
        names, rows = list(columns), len(table)
        seconds = read_dates(
            [cell for cells in columns.values() for cell in cells],
            lambda i: f"{table.place(i % rows)}, column {names[i // rows]!r}",
            options.date_order,
            options.timezone,
        )
        return list(seconds.reshape(len(columns), rows))
    offsets = _read_offsets(table, columns, options)
    clock_only = all(STOPWATCH.fullmatch(cell) for cell in sample)
    if clock_only and span > 2 * _DAY > 2 * np.nanmax([numbers for numbers, _ in offsets.values()]):
        raise InputError(f"{next(iter(columns))!r} holds times of day; put the date in it too")
    shared = next((unit for _, unit in offsets.values() if unit), None)
    shared = shared or _infer_unit(
        [numbers for numbers, _ in offsets.values()], next(iter(columns)), span, span_unit
    )
    return [(unit or shared).to_base(numbers) for numbers, unit in offsets.values()]
