"""A power trace, with a row a GPU, a column a GPU or one meter, as a total at each time."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.errors import InputError, blame
from ..core.intervals import Floats
from ..core.text.printing import show_scaled
from ..tables.cells import groups, literal, refuse, stacked
from ..tables.dates import read_dates
from ..tables.files import Limits
from ..tables.frames import table_from
from ..tables.headings import POWER_UNIT, TIME_UNIT, matching
from ..tables.numbers import has_decimal_commas
from ..tables.reading import read_table
from ..tables.rows import check_one_table, select, twins
from ..tables.table import Table, listed
from ..tables.times import Clock, are_numbers, read_times, with_date
from .columns import Columns, TraceOptions, find_columns, header_tests
from .devices import check_no_other_labels, find_devices
from .polls import Readings, Trace, sum_named, sum_unnamed
from .screening import rows_with_readings
from .series import TOTAL
from .totals import checked_total, total_rows
from .watts import checked_parts, read_watts, unit_columns, watts_in

LIMITS = Limits(rows=20_000_000, bytes=1500 * 10**6)


def _open(source: pd.DataFrame | str | PathLike[str], options: TraceOptions) -> Table:
    """The table, with any row of units under its header moved into the headings."""
    if isinstance(source, pd.DataFrame):
        has_times = source.index.dtype.kind in "mM" and not source.index.name
        has_times = has_times and "timestamp" not in source
        table = table_from(source.rename_axis("timestamp") if has_times else source)
    else:
        wanted = "a time and a power column (name them with `time_column` and `power_columns`)"
        table = read_table(Path(source), header_tests(options), wanted, LIMITS, options.sheet)
    cells = {name: table[name].text(0) for name in table}
    units = {name: cell.strip("[]()") for name, cell in cells.items()}
    stated = [name for name in table if re.fullmatch(f"{POWER_UNIT}|{TIME_UNIT}", units[name])]
    if len(table) < 2 or not stated or re.search(r"\d", "".join(cells.values())):
        return table
    headings = {n: f"{h} [{units[n]}]" if units[n] else h for n, h in table.headings.items()}
    repeats = np.all([table[name].fits(literal(cell)) for name, cell in cells.items()], axis=0)
    return replace(table, headings=headings).without(repeats, "rows of units")


def _read_power(
    table: Table, columns: Columns, options: TraceOptions, settled: Mapping[str, bool]
) -> tuple[Table, Floats, bool, str]:
    """The table less totals, each device's watts, whether commas are decimal, and a note."""
    unit = options.unit and options.unit.strip()
    numbers = [stacked([table[name] for name in (*columns.powers, *columns.of_total)])]
    if options.interval is None and are_numbers([stamps := table[columns.time[-1]]]):
        numbers.append(stamps)
    commas = has_decimal_commas(table, numbers)
    watts, units = read_watts(table, columns.powers, unit, commas)
    if columns.of_total:
        with warnings.catch_warnings(action="ignore"):  # about columns that are not the result
            parts, _ = read_watts(table, columns.of_total, unit, commas, "W")
        watts[0] = checked_total(table, columns, watts[0], parts)
    for name in (*columns.devices, *columns.series):
        is_total = total_rows(table, name, columns.powers[0], watts.sum(axis=0), settled)
        if is_total.any():
            table, watts = table.without(is_total, "totals"), watts[:, ~is_total]
    note = (
        f"Power: {listed([table.headings[n] for n in columns.powers], 4)}, in {' and '.join(units)}"
    )
    note += "; series of one GPU are counted once" * (len(columns.power) < len(watts))
    return table, checked_parts(table, columns, watts, settled), commas, note


def _read_clock(
    table: Table, columns: Columns, options: TraceOptions, commas: bool
) -> tuple[Floats, str]:
    """Seconds from the earliest stamp, and what the stamps are."""
    if options.interval is not None:
        kind = f"none used; the rows are {show_scaled(options.interval, 's')} apart"
        return np.arange(len(table), dtype=float), kind
    *dates, stamps = (table[name] for name in columns.time)
    stamps = with_date(dates[0], stamps) if dates else stamps
    (times,), clock, kind = read_times([stamps], options.times, commas, None)
    if np.isnan(times).all():
        raise InputError(f"the column {stamps.heading!r} is empty; give `interval` instead")
    if clock is Clock.DATES and not options.times.timezone:
        _refuse_repeated_hour(table, times)
    # A float holds Unix time to a fraction of a microsecond, and the rest is noise.
    digits, times = 6 if np.nanmax(times) > 1e6 else 9, times - np.nanmin(times)
    named = listed([table.headings[name] for name in columns.time])
    return np.round(times, digits, out=times), f"{named}, as {kind}"


def _refuse_repeated_hour(table: Table, times: Floats) -> None:
    """Stop where times that are otherwise in order go back an hour at night."""
    back = np.flatnonzero(times[1:] < times[:-1] - 60) + 1
    if len(back) == 1 and times[back[0]] > times[0] + 60 and times[back[0]] % 86400 < 4 * 3600:
        row = back[0]
        pace = np.nanmax(np.diff(times[max(0, row - 100) : row]), initial=0)
        if abs(times[row - 1] - times[row] - 3600) <= 2 * pace + 1:
            raise InputError(
                f"{table.place(row)}: the times go back an hour; if the clocks changed, give "
                '`timezone`, and if not, `timezone="UTC"`'
            )


def _check_one_gpu(table: Table, columns: Columns, interval: float) -> None:
    """Stop unless stamps show that nvidia-smi's rows, which name no GPU, are an interval apart."""
    if "timestamp" in table:
        with suppress(InputError):
            stamps = read_dates(table["timestamp"], None, None, True)
            if np.nanmax(stamps) - np.nanmin(stamps) > 0.6 * interval * (len(table) - 1):
                return
    raise InputError(
        "nvidia-smi writes a row for each GPU, and nothing here tells them apart; log the index "
        f'too, or if there is only one, say so with `where="{columns.powers[0]}=*"`'
    )


def _readings(table: Table, times: Floats, parts: Floats) -> Readings:
    """The rows in order of time, each with the sum of its parts."""
    absent = np.isnan(parts).sum(axis=0, dtype="i4")
    refuse(np.isnan(times) & (absent < len(parts)), table.place, "this reading has no time")
    return Readings(np.arange(len(table)), times, parts.sum(axis=0), absent).in_order()


def _sum_staggered(table: Table, times: Floats, parts: Floats) -> Trace:
    """Sum columns whose readings are on different rows, as when Grafana joins series by time."""
    devices, rows = np.nonzero(~np.isnan(parts))
    watts = parts[devices, rows]
    none_absent = np.zeros(len(rows), int)
    readings = Readings(np.arange(len(rows)), times[rows], watts, none_absent).in_order()
    return sum_named(readings, devices[readings.rows], 1, lambda index: table.place(rows[index]))


def read_trace(
    source: pd.DataFrame | str | PathLike[str], options: TraceOptions
) -> tuple[Trace, list[str], tuple[str, ...]]:
    """The trace, the headings of the columns that were summed, and an account of the reading."""
    if options.unit is not None:
        with blame("`unit`"):
            watts_in(options.unit.strip())
    table, settled = select(_open(source, options), options.where)
    columns = find_columns(table, options)
    if options.interval is None:
        is_chosen = bool(options.time_column and options.power_columns)
        option = "`time_column` and `power_columns`"
        check_one_table(table, twins(table, columns.time[-1:]), is_chosen, option)
    table = rows_with_readings(table, columns, settled)
    table, parts, commas, power_note = _read_power(table, columns, options, settled)
    times, time_note = _read_clock(table, columns, options, commas)
    used = {*columns.time, *columns.powers, *columns.devices, *columns.series, *unit_columns(table)}
    ruled_out = {*used, *columns.of_total, *settled}
    ruled_out |= {"gpu"} if matching(columns.powers, [TOTAL]) else set()  # one of its parts
    codes, labels = find_devices(table, columns)
    check_no_other_labels(table, [n for n in table if n not in ruled_out], codes, times, columns)
    if options.interval is not None:
        if columns.is_of_gpus and not (columns.devices or labels or columns.powers[0] in settled):
            _check_one_gpu(table, columns, options.interval)
        used -= {*columns.time}
        for rows in groups(codes):
            times[rows] = np.arange(len(rows)) * options.interval
    readings = _readings(table, times, parts)
    if labels:
        trace = sum_named(readings, codes[readings.rows], len(parts), table.place)
    elif len(parts) > 1 and (readings.absent == 0).sum() < 2 < len(table):
        trace = _sum_staggered(table, times, parts)
    else:
        trace = sum_unnamed(
            readings, len(parts), columns.is_of_gpus and not options.interval, table.place
        )
    told = f", told apart by {listed([table.headings[name] for name in labels])}" if labels else ""
    devices = f"Summed over {trace.devices:,} devices{told}" if trace.devices > 1 else "One device"
    account = table.account({*used, *labels, *settled}, f"Time: {time_note}", power_note, devices)
    return trace, [table.headings[name] for name in columns.powers], account
