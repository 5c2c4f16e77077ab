"""Which columns of a trace hold the time, the power and the device."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

import numpy as np

from ..core.errors import InputError
from ..tables.cells import Column
from ..tables.durations import TimeOptions
from ..tables.files import NoTableError
from ..tables.headings import POWER_UNIT, TIME_UNIT, choose, key, matching, named, split_unit
from ..tables.reading import HeaderTest
from ..tables.table import Table
from ..tables.times import TIME_OF_DAY
from .series import DEVICE, POWER_WORD, TOTAL, by_device, other_unit, power_series

_WHEN = "time|timestamp|time_stamp|datetime|date_time"
_TIME_TAIL = rf"(_(utc|gmt|local|unix|epoch|iso|in|hh|mm|ss|{TIME_UNIT}))*"
TIMES = [
    f"({_WHEN}){_TIME_TAIL}",
    f"(ts|t|elapsed|epoch|unix|offset|seconds?|secs?|(elapsed|unix|epoch)_?({_WHEN})){_TIME_TAIL}",
    f"((.*_)?({_WHEN})|(interval|period)_start){_TIME_TAIL}",
    f"(date|day|when|start|interval_end|(time|timestamp)_.*){_TIME_TAIL}",
]
_SERIES = "series|entity|metric|field|measurement|variable|sensor|channel|psu|outlet|circuit"
VALUE = "(value|val|reading)s?(_[kmg]?w)?"  # a column that does not say what it holds
_MOST_GPUS = 16  # in a host


@dataclass(frozen=True)
class TraceOptions:
    """What a user has said about how to read a trace. See `analyse_trace`."""

    unit: str | None = None
    interval: float | None = None
    time_column: str | None = None
    power_columns: Sequence[str] = ()
    gpu_column: str | None = None
    sheet: str | None = None
    times: TimeOptions = TimeOptions()
    where: str | Sequence[str] = ()


@dataclass(frozen=True)
class Columns:
    """The columns that play each role."""

    time: list[str]  # none, one, or a date and a time of day
    power: list[list[str]]  # for each device, the columns that measure it
    devices: list[str]
    series: list[str]  # those whose cells say what is measured, as headings would
    of_total: list[str]  # those that the power must add up to, if only its name makes it a total
    is_of_gpus: bool  # the power is as nvidia-smi heads it, so each row is one GPU's

    @property
    def powers(self) -> list[str]:
        return [name for names in self.power for name in names]


def header_tests(options: TraceOptions) -> list[HeaderTest]:
    """Tests for the header, surest first, since a title can mention time or power too."""
    chosen = {key(name) for name in options.power_columns}

    def times(names: list[str]) -> set[str]:
        return {*matching(names, TIMES), key(options.time_column or "")} & {*names} - {""}

    def is_stated(name: str) -> bool:
        return name in chosen or bool(split_unit(name, POWER_UNIT)[1])

    def powers(names: list[str]) -> set[str]:
        return {n for n in names if n and (is_stated(n) or re.fullmatch(POWER_WORD, n))}

    def has_both(names: list[str]) -> bool:
        return bool(times(names) and powers(names) - times(names))

    def has_either(names: list[str]) -> bool:
        filled = [name for name in names if name]
        if any(re.match(r"\d\d", name) for name in filled):  # a setting and its value
            return False
        return len(filled) > 1 and bool(times(names) or powers(names))

    def has_one_column(names: list[str]) -> bool:
        stated = (name for name in powers(names) if is_stated(name) and not name[0].isdigit())
        return any(stated) or bool({"power", "power_draw", "load"} & {*names})

    return [has_both, has_either, has_one_column]


def _is_clock(column: Column) -> bool:
    """Whether a column has dates or numbers that run one way, as a step's length does not."""
    try:
        steps = np.diff([float(cell) for cell in [*column.sample(), column.text(len(column) - 1)]])
    except ValueError:
        return True
    return bool((steps > 0).any() != (steps < 0).any())


def _time_columns(table: Table, chosen: str | None) -> list[str]:
    """The column of times, after that of dates if they are kept apart."""
    names = [name for name in table if "{" not in table.headings[name]]
    if chosen is None and not matching(names, TIMES[:2]):
        names = [name for name in names if not matching([name], TIMES) or _is_clock(table[name])]
    time = choose(names, "time", TIMES, chosen, "`time_column`")
    if time is None:
        clocks = [name for name in names if re.match(r"[\w ,./-]*\d:\d\d", table[name].first())]
        return clocks if len(clocks) == 1 else []
    dates = [name for name in matching(names, ["(.*_)?(date|day)"]) if name != time]
    if len(dates) == 1 and re.match(TIME_OF_DAY, table[time].first()):
        return [*dates, time]
    return [time]


def _named(table: Table, chosen: str) -> list[str]:
    """The columns with a heading, with or without its unit. A `*` stands for any text."""
    headings = table.headings
    if "*" in chosen:
        pattern = chosen.lower().replace("[", "[[]")
        found = [name for name, heading in headings.items() if fnmatch(heading.lower(), pattern)]
    else:
        found = [n for n, h in headings.items() if split_unit(h, POWER_UNIT)[0] == key(chosen)]
        found = found if len(found) == 1 and key(chosen) not in table else []
    return found or [named(headings, chosen)]


def _holds_readings(table: Table, name: str, times: list[str]) -> bool:
    """Whether a column with a name such as `GPU` holds what it draws, and not which it is."""
    cells = table[name].sample()
    if cells and re.fullmatch(rf"[\d.,]+\s*{POWER_UNIT}", cells[0]):
        return True
    is_bare = re.fullmatch("gpu|device|host|node|server|machine|meter|pdu|rack", name)
    if not (is_bare and cells and all(re.fullmatch(r"-?\d{1,9}([.,]\d+)?", c) for c in cells)):
        return False
    numbers = {float(cell.replace(",", ".")) for cell in cells}
    stamps = table[times[-1]].sample() if times else []
    is_counted = max(numbers) < max(_MOST_GPUS, 2 * len(numbers)) and min(numbers) < _MOST_GPUS
    may_be_part = name == "gpu" or matching(table.headings, [TOTAL])
    is_whole = all(number.is_integer() for number in numbers)
    return not is_whole or bool(may_be_part and not is_counted and len({*stamps}) == len(stamps))


def _first_number(column: Column) -> str:
    cells = (cell for count in (1, 100) for cell in column.sample(count))
    return next((cell for cell in cells if re.match(r"[-+−.]?\d", cell)), "")


def find_columns(table: Table, options: TraceOptions) -> Columns:
    """Give each column its role. No time column is needed if an interval stands in for it."""
    if not any("*" in chosen for chosen in options.power_columns):
        table.check_unique(but=matching(table.headings, [".*(gpu|dcgm).*"]))
    timed = options.interval is None
    times = _time_columns(table, options.time_column) if timed else matching(table.headings, TIMES)
    if timed and not times:
        raise NoTableError(
            "found no time column; name it with `time_column`, or give the time between samples, "
            'such as `interval="100 ms"`'
        )
    powers = [name for chosen in options.power_columns for name in _named(table, chosen)]
    for heading in (table.headings[name] for name in powers):
        if unit := other_unit(heading):
            raise InputError(f"the column {heading!r} is in {unit}, which is not a unit of power")
    taken = {*times, *powers}
    free = [name for name in table if name not in taken]
    devices = [n for n in matching(free, [DEVICE]) if not _holds_readings(table, n, times)]
    if "uuid" in devices:  # an exporter's address may change while its GPUs do not
        devices = [name for name in devices if name != "instance"]
    if options.gpu_column is not None:
        devices = list(dict.fromkeys([*_named(table, options.gpu_column), *devices]))
    says_what = _SERIES + "|key|parameter|quantity" * bool(matching(table.headings, [VALUE]))
    series = [
        name
        for name in free
        if (re.fullmatch(says_what, name) or table.headings[name] == "__name__")
        and name not in devices
        and re.search(r"[^\W\d]{2}|\{", table[name].first())
    ]
    of_total: list[str] = []
    if not powers:
        headings = {name: table.headings[name] for name in free if name not in (*devices, *series)}
        examples = {name: _first_number(table[name]) for name in headings}
        powers, of_total = power_series(headings, examples, "`power_columns`")
    elif "*" in "".join(options.power_columns) and len(totals := matching(powers, [TOTAL])) == 1:
        powers, of_total = totals, [name for name in powers if name not in totals]
    if both := {*powers} & {*times, *devices}:
        raise InputError(f"the column {table.headings[both.pop()]!r} cannot play two roles")
    is_of_gpus = bool(re.match(r"power[._]draw|pwr \[", table.headings[powers[0]]))
    power = by_device(list(dict.fromkeys(powers)), table.headings)
    return Columns(times, power, devices, series, of_total, is_of_gpus)
