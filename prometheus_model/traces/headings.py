"""Which columns of a trace hold the time, the power and the GPU, and in what units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.errors import InputError, warn
from ..tables.columns import choose, matching, named_column
from ..tables.table import HeaderTest, key
from ..tables.times import TimeOptions
from .cells import is_missing
from .packed import PackedTable

POWER_UNIT = r"(?i:[kmg]?w|(?:milli|kilo|mega|giga)?watts?)"
TIME_UNIT = r"[mnuµμ]?s|(?:milli|micro)?sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|hours?|d|days?"
_OTHER_UNIT = r"%|°?[CF]|(?i:[kmg]?(?:wh|j|va|varh?|vah|hz|i?b|v|a)|joules?|rpm)"
_WHEN = "time|timestamp|time_stamp|datetime|date_time"
_TIME_TAIL = rf"(_(utc|gmt|local|unix|epoch|iso|in|{TIME_UNIT}))*"
_TIMES = [
    f"({_WHEN}){_TIME_TAIL}",
    f"(ts|t|elapsed|epoch|unix|offset|seconds?|secs?|(elapsed|unix|epoch)_?({_WHEN})){_TIME_TAIL}",
    f"((.*_)?({_WHEN})|(interval|period)_start){_TIME_TAIL}",
    f"(date|day|when|start|interval_end|(time|timestamp)_.*){_TIME_TAIL}",
]
_DEVICE = (
    r"index|idx|uuid|serial|minor_number|(pci_)?bus_id"
    r"|(gpu|device|host|node|server|machine|meter|pdu|rack)_?(index|idx|id|uuid|bus_id|name|number)?"
)
_POWER_WORD = r"(.*_)?(power|pwr|draw|load|demand|consumption)\d*(_.*)?|(.*_)?gpu_?\d+|total"
_NOT_DRAWN = re.compile(
    r"(^|_)(limits?|cap|capacity|tdp|rated|rating|budget|setpoint|target|min|max|peak|factor"
    r"|pf|reactive|apparent|energy|util\w*|temp\w*|clocks?|fan|mem|memory|state|pstate|management"
    r"|percent|pct|voltage|price|cost|violation)(_|\d|$)"
)
_TOTAL = r"(.*_)?(total|sum|all|overall|aggregate|combined)(_.*)?"
# nvidia-smi can give one GPU's power in three ways. The first is not averaged.
_NVIDIA = ["power_draw_instant", "power_draw", "power_draw_average"]


@dataclass(frozen=True)
class TraceOptions:
    """What a user has said about how to read a trace. See `analyse_trace`."""

    unit: str | None
    interval: float | None
    time_column: str | None
    power_columns: Sequence[str]
    gpu_column: str | None
    sheet: str | None
    times: TimeOptions


@dataclass(frozen=True)
class Layout:
    """The columns that play each role."""

    time: list[str]  # none, one, or a date and a time of day
    power: list[str]
    devices: list[str]


def split_unit(heading: str, units: str) -> tuple[str, str | None]:
    """A heading's name and its unit, if that is one of `units`, as in `gpu-0[mW]` or `gpu0mW`."""
    heading = re.sub(r"(?i)(?<![a-z])([km])[ _](?=wh?(?![a-z]))", r"\1", heading)  # k_W is not W
    for pattern in (
        rf"[\[(]\s*(?:in )?({units})\s*[\])]",
        rf"(?:^|[\W_])(?:in[ _])?({units})\W*$",
        rf"(?:(?<=\d)|(?<=ower)|(?<=[a-z])(?=[A-Z][A-Za-z]))({units})$",
        rf"(?:^|[\W_])(?=\w\w)({units})(?=[\W_])",
    ):
        if found := re.search(pattern, heading):
            return key(f"{heading[: found.start()]} {heading[found.end() :]}"), found[1]
    return key(heading), None


def _other_unit(heading: str) -> str | None:
    """A unit that is not of power. A lone letter counts only in brackets, unlike in `Phase A`."""
    if split_unit(heading, POWER_UNIT)[1]:
        return None
    unit = split_unit(heading, _OTHER_UNIT)[1]
    return unit if unit and (len(unit) > 1 or re.search(r"%|[\])]", heading)) else None


def _names_power(name: str) -> bool:
    return bool(re.fullmatch(_POWER_WORD, name) or split_unit(name, POWER_UNIT)[1])


def header_tests(options: TraceOptions) -> list[HeaderTest]:
    """Tests for the header, surest first, since a title can mention time or power too."""
    chosen = {key(name) for name in options.power_columns}

    def times(names: list[str]) -> set[str]:
        return {*matching(names, _TIMES), key(options.time_column or "")} & {*names} - {""}

    def powers(names: list[str]) -> set[str]:
        return {n for n in names if n and (n in chosen or _names_power(n))}

    def has_both(names: list[str]) -> bool:
        return bool(times(names) and powers(names) - times(names))

    def has_either(names: list[str]) -> bool:
        filled = [name for name in names if name]
        if any(re.match(r"\d\d", name) for name in filled):  # a setting and its value
            return False
        return len(filled) > 1 and bool(times(names) or powers(names))

    def has_one_column(names: list[str]) -> bool:
        stated = (n for n in powers(names) if n in chosen or split_unit(n, POWER_UNIT)[1])
        stated = (name for name in stated if not name[0].isdigit())
        return any(stated) or bool({"power", "power_draw", "load"} & {*names})

    return [has_both, has_either, has_one_column]


def first_cell(table: PackedTable, name: str, rows: int = 100) -> str:
    """The first value among some rows, or nothing."""
    try:
        cells = table.cells(name, slice(rows)).tolist()
    except InputError:  # a column of long notes
        return ""
    texts = (cell.decode() if isinstance(cell, bytes) else str(cell) for cell in cells)
    return next((text for text in texts if not is_missing(text)), "")


def _time_columns(table: PackedTable, chosen: str | None) -> list[str]:
    """The column of times, after that of dates if they are kept apart."""
    names = list(table.headings)
    time = choose(names, "time", _TIMES, chosen, "`time_column`")
    if time is None:
        return [n for n in names[:1] if re.search(r"\d:\d\d", first_cell(table, n))]
    dates = [name for name in matching(names, ["(.*_)?(date|day)"]) if name != time]
    if len(dates) == 1 and re.match(r"\d{1,2}:\d\d", first_cell(table, time)):
        return [*dates, time]
    return [time]


def _pick(table: PackedTable, stems: dict[str, str]) -> list[str]:
    """Among several columns of power, the ones that add up to the whole."""
    for wanted in (*_NVIDIA, _TOTAL):
        found = [name for name, stem in stems.items() if re.fullmatch(wanted, stem)]
        if len(found) == 1 and first_cell(table, found[0]):
            return found
    families: dict[str, list[str]] = {}
    for name, stem in stems.items():
        family = re.sub(r"_?\d+|(?<![a-z])[a-h](?![a-z])", "#", stem)
        families.setdefault(family, []).append(name)
    gpus = [names for family, names in families.items() if "gpu#" in family.replace("_", "")]
    if len(families) == 1 and len({*stems.values()}) == len(stems):
        return list(stems)
    if len(gpus) == 1 and len(families) > 1:
        others = ", ".join(repr(table.headings[name]) for name in stems if name not in gpus[0])
        warn(f"the GPUs were summed without {others}; `power_columns` says otherwise")
        return gpus[0]
    options = " or ".join(repr(table.headings[name]) for name in list(stems)[:8])
    raise InputError(
        f"the power column could be {options}; pick one with `power_columns`, or several to sum"
    )


def _power_columns(table: PackedTable, names: list[str]) -> list[str]:
    """The columns to sum: those with a unit of power, or else its name, or else just numbers."""
    stated, likely, possible = {}, {}, {}
    for name in names:
        stem, unit = split_unit(table.headings[name], POWER_UNIT)
        if _NOT_DRAWN.search(stem) or _other_unit(table.headings[name]):
            continue
        cell = first_cell(table, name)
        if unit or re.search(rf"\d\s*{POWER_UNIT}$", cell):
            stated[name] = stem
        elif re.search(rf"\d\s*({_OTHER_UNIT})$", cell):
            continue
        elif re.fullmatch(_POWER_WORD, stem):
            likely[name] = stem
        elif re.fullmatch(r"[-+]?\d[\d.,eE+' -]*", cell) and not name.startswith("unnamed_"):
            possible[name] = stem
    # A GPU whose heading lacks the unit that the others have is still one of them.
    kin = {re.sub(r"\d+", "#", stem) for stem in stated.values()}
    stated |= {n: s for n, s in (likely | possible).items() if re.sub(r"\d+", "#", s) in kin}
    stems = stated or likely or possible
    if not stems:
        # Unquoted, a heading in backticks would pass for the name of a parameter.
        headings = ", ".join(repr(h) if "`" in h else h for h in list(table.headings.values())[:20])
        raise InputError(f"found no power column among {headings}; name it with `power_columns`")
    return list(stems) if len(stems) == 1 else _pick(table, stems)


def _named(table: PackedTable, chosen: str) -> str:
    """A column by its heading, with or without the unit."""
    stems = [n for n, h in table.headings.items() if split_unit(h, POWER_UNIT)[0] == key(chosen)]
    if key(chosen) not in table.headings and len(stems) == 1:
        return stems[0]
    return named_column(table.headings, chosen)


def find_layout(table: PackedTable, options: TraceOptions) -> Layout:
    """Give each column its role. No time column is needed if an interval stands in for it."""
    timed = options.interval is None
    times = _time_columns(table, options.time_column) if timed else matching(table.headings, _TIMES)
    if timed and not times:
        raise InputError(
            "found no time column; name it with `time_column`, or give the time between samples, "
            'such as `interval="100 ms"`'
        )
    powers = list(dict.fromkeys(_named(table, name) for name in options.power_columns))
    for heading in (table.headings[name] for name in powers):
        if unit := _other_unit(heading):
            raise InputError(f"the column {heading!r} is in {unit}, which is not a unit of power")
    free = [name for name in table.headings if name not in (*times, *powers)]
    devices = [
        name
        for name in free
        if re.fullmatch(_DEVICE, name)
        and not re.fullmatch(rf"[\d.,]+\s*{POWER_UNIT}", first_cell(table, name))
    ]
    if options.gpu_column is not None:
        devices = list(dict.fromkeys([_named(table, options.gpu_column), *devices]))
    powers = powers or _power_columns(table, [name for name in free if name not in devices])
    if both := {*powers} & {*times, *devices}:
        raise InputError(f"the column {table.headings[both.pop()]!r} cannot play two roles")
    return Layout(times if timed else [], powers, devices)
