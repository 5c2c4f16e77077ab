"""A power trace, with a row a GPU, a column a GPU or one meter, as a total at each time."""

import re
from dataclasses import replace
from functools import reduce
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.errors import InputError, blame, warn
from ..core.intervals import Floats, Ints
from ..core.text.units import Unit, read_unit
from ..tables.columns import has_decimal_commas, matching, refuse
from ..tables.table import Limits
from .cells import Cells, Numbers, distinct, groups, is_missing, shape_of
from .headings import (
    POWER_UNIT,
    TIME_UNIT,
    Layout,
    TraceOptions,
    find_layout,
    first_cell,
    header_tests,
    split_unit,
)
from .packed import PackedTable, packed_from, read_packed
from .polls import Readings, Trace, sum_named, sum_unnamed
from .stamps import read_clock

LIMITS = Limits(rows=20_000_000, bytes=1500 * 10**6)
_MOST_MEGAWATTS = 20_000  # more than this is likely to be mW, in a heading put in capitals
_WATT = read_unit("W")
_ALL = slice(None)


def _rows_of(table: PackedTable, start: int, stop: int) -> PackedTable:
    def cells(name: str, rows: slice) -> Cells:
        first, last, _ = rows.indices(stop - start)
        return table.cells(name, slice(start + first, start + last))

    return replace(table, rows=stop - start, cells=cells, place=lambda i: table.place(start + i))


def _lift_units(table: PackedTable) -> PackedTable:
    """Move a row of units, which some loggers put under the names, into the headings."""
    units = {name: first_cell(table, name, 1).strip("[]()") for name in table.headings}
    has_digits = re.search(r"\d", "".join(units.values()))
    if table.rows < 2 or has_digits:
        return table
    if not any(re.fullmatch(f"{POWER_UNIT}|{TIME_UNIT}", unit) for unit in units.values()):
        return table
    headings = {n: f"{h} [{units[n]}]" if units.get(n) else h for n, h in table.headings.items()}
    return replace(_rows_of(table, 1, table.rows), headings=headings)


def _is_cut_off(table: PackedTable, layout: Layout) -> bool:
    """Whether the last line stops short of the form that all those before it have."""
    if not table.ends_mid_line or table.rows < 4:
        return False
    for name in (*layout.time, *layout.power):
        *before, last = table.cells(name, slice(max(0, table.rows - 100), table.rows)).tolist()
        tails = {shape_of(cell).lstrip(b"-1") for cell in before if not is_missing(cell.decode())}
        tail = shape_of(last).lstrip(b"-1")
        if len(tails) == 1 and tail not in tails and last and tails.pop().startswith(tail):
            return True
    last_row = slice(table.rows - 1, table.rows)
    return not any(table.cells(name, last_row)[0] for name in layout.power)


def _power_unit(text: str) -> Unit:
    unit = read_unit(text.upper() if text == "w" else text)
    if unit.dimension != _WATT.dimension or unit.logarithmic:
        raise InputError(f"{text!r} is not a unit of power, such as W, kW or MW")
    return unit


def _stated_unit(table: PackedTable, name: str) -> str | None:
    """The unit in a column's heading, or in a column of units."""
    if stated := split_unit(table.headings[name], POWER_UNIT)[1]:
        return stated
    for column in matching(table.headings, ["(power_)?units?|uom"]):
        cells = table.cells(column, _ALL)
        if cells.dtype.kind == "S":
            units = {cell.decode() for cell in cells[distinct(cells)[1]]} - {""}
            if len(units) > 1:
                raise InputError(f"the column {column!r} holds several units; keep one's rows")
            return next(iter(units), None)
    return None


def _read_power(table: PackedTable, numbers: Numbers, given: Unit | None, commas: bool) -> Floats:
    """A column's power in watts, in its own unit or else in the one that is `given`."""
    watts, bare = numbers.read(_WATT, commas)
    heading, stated = table.headings[numbers.column], _stated_unit(table, numbers.column)
    unit = given
    if not bare.any():
        unit = None
    elif stated in ("mw", "Mw") or (stated == "MW" and np.nanmax(watts[bare]) > _MOST_MEGAWATTS):
        if not given:
            raise InputError(f"{heading!r} could be in mW or MW; say which with `unit`")
    elif stated:
        with blame(f"column {heading!r}"):
            unit = _power_unit(stated)
    elif not given:
        mixed = (bare != ~np.isnan(watts)).any()
        where = f"{table.place(int(bare.argmax()))}: " if mixed else ""
        raise InputError(f'{where}the power in {heading!r} has no unit; give it, as in `unit="W"`')
    if given and (not unit or unit.scale != given.scale) and not np.isnan(watts).all():
        warn("the file states its own unit of power, so `unit` is not used")
    return np.where(bare, unit.to_base(watts), watts) if unit else watts


def _device_codes(table: PackedTable, layout: Layout, of_gpus: bool) -> Ints | None:
    """A number for each row's device, or None if there is only one."""
    codes = None
    for name in layout.devices:
        cells = table.cells(name, _ALL)
        more, firsts = distinct(cells)
        if len(firsts) == table.rows and not of_gpus:
            continue  # a row number
        labels = cells[firsts].astype("S").tolist()
        same, _ = distinct(np.array([label.lower() for label in labels]))
        if same.any():
            if b"" in labels and len(layout.devices) == 1:
                row = firsts[labels.index(b"")]
                raise InputError(f"{table.place(row)}: the column {name!r} is empty")
            codes = same[more] if codes is None else distinct(codes * len(same) + same[more])[0]
    return codes


def _read_times(table: PackedTable, names: list[str]) -> Numbers:
    """The column of times, with the dates put in front if they have a column of their own."""
    *dates, cells = (table.cells(name, _ALL) for name in names)
    if dates:
        days = np.strings.replace(dates[0].astype("S"), b" 00:00:00", b"")
        days = np.strings.replace(days, b"T00:00:00.000000", b"")
        joined = np.strings.add(np.strings.add(days, b" "), cells)
        cells = np.where(cells == b"", b"", joined)
    return Numbers(cells, names[-1], table.place)


def _read_columns(
    table: PackedTable, layout: Layout, options: TraceOptions
) -> tuple[Floats | None, dict[str, Floats]]:
    """The times or None, and the watts in each power column."""
    with blame("`unit`"):
        given = None if options.unit is None else _power_unit(options.unit.strip())
    stamps = [_read_times(table, layout.time)] if layout.time else []
    powers = [Numbers(table.cells(name, _ALL), name, table.place) for name in layout.power]
    examples = [
        [shape.example() for shape in column.shapes if not re.search(r"\d:\d", shape.text)]
        for column in (*stamps, *powers)
    ]
    commas = not table.numbers_are_typed and has_decimal_commas(examples, table.delimiter)
    watts = {p.column: _read_power(table, p, given, commas) for p in powers}
    if not stamps:
        return None, watts
    unit = split_unit(table.headings[layout.time[-1]], f"(?i:{TIME_UNIT})")[1]
    stated = read_unit(unit.lower()) if unit else None
    return read_clock(stamps[0], stated, options.times, commas), watts


def _sum(table: PackedTable, layout: Layout, options: TraceOptions) -> Trace:
    """Add up the power columns and the devices, to give the total at each poll."""
    times, columns = _read_columns(table, layout, options)
    silent = [name for name, watts in columns.items() if np.isnan(watts).all()]
    names = ", ".join(repr(table.headings[name]) for name in silent[:8])
    if len(silent) == len(columns):
        raise InputError(f"there are no readings in {names}")
    if silent:
        warn(f"there are no readings in {names}; the total is of the other columns")
    parts = [watts for name, watts in columns.items() if name not in silent]
    total = reduce(np.add, parts)
    absent = reduce(np.add, (np.isnan(part).astype("i2") for part in parts))
    if negative := sum(int((part < 0).sum()) for part in parts):
        warn(f"readings below zero: {negative:,}; blank them if they stand for no reading")
    of_gpus = layout.power[0].startswith("power_draw")
    codes = _device_codes(table, layout, of_gpus)
    if times is None:
        assert options.interval
        times = np.empty(table.rows)
        for rows in groups(np.zeros(table.rows, int) if codes is None else codes):
            times[rows] = np.arange(len(rows)) * options.interval
    refuse(np.isnan(times) & (absent < len(parts)), table.place, "this reading has no time")
    readings = Readings(np.arange(table.rows), times, total, absent)
    if not (np.diff(times) >= 0).all():
        readings = readings[np.argsort(times, kind="stable")[: (~np.isnan(times)).sum()]]
    if codes is not None:
        return sum_named(readings, codes[readings.rows], len(parts), table.place)
    return sum_unnamed(readings, len(parts), of_gpus, table.place)


def read_trace(
    source: pd.DataFrame | str | PathLike[str], options: TraceOptions
) -> tuple[Trace, list[str]]:
    """The trace, and the headings of the columns that were summed."""
    if isinstance(source, pd.DataFrame):
        table = packed_from(source)
    else:
        wanted = "a time and a power column (name them with `time_column` and `power_columns`)"
        table = read_packed(Path(source), header_tests(options), wanted, LIMITS, options.sheet)
    table = _lift_units(table)
    layout = find_layout(table, options)
    if _is_cut_off(table, layout):
        warn(f"{table.place(table.rows - 1)} is cut off, and is left out")
        table = _rows_of(table, 0, table.rows - 1)
    return _sum(table, layout, options), [table.headings[name] for name in layout.power]
