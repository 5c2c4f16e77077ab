"""A fault log, with a row a fault or a row an event, as arrays of starts and ends."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.errors import InputError, unknown, warn
from ..core.intervals import Bools, Floats, Ints
from ..core.text.units import Unit
from ..tables.columns import blank_missing, choose, first_filled, matching, refuse
from ..tables.table import Limits, Table, key, read_table
from ..tables.times import UNIT_SUFFIX, TimeOptions, read_durations, read_times

LIMITS = Limits(rows=3_000_000, bytes=400 * 10**6)

_STARTS = "start|started|begin|began|down|fail|failed|failure|fault|open|opened|onset|detected|from"
_ENDS = "end|ended|stop|up|repair|repaired|resolved|restored|recovered|recovery|fixed|close|closed"
_ENDS += "|cleared|finish|finished|to|until"
_WHEN = r"(_?(time|at|on|ts|date|datetime|timestamp|offset))*"
_UNIT = rf"({UNIT_SUFFIX})?(_utc|_local)?"
_OF_FAULT = r"((fault|failure|outage|incident|repair|event|down|downtime|time|t|date)_?)?"
_NODE = r"(node|host|server|machine)_?(id|name|number|no)?"
# For each role, patterns from the surest to the least sure.
_PATTERNS = {
    "node": [_NODE, r"(instance|device|asset|serial|unit|rack|gpu)_?(id|name|number)?"],
    "start": [
        f"{_OF_FAULT}(start|started|begin){_WHEN}{_UNIT}",
        f"({_STARTS}|created)_(time|at|on|ts|date){_UNIT}",
        f"(began|down|failed|opened|onset|detected|from){_UNIT}",
    ],
    "end": [
        f"{_OF_FAULT}(end|ended){_WHEN}{_UNIT}",
        f"(?!(repair|recovery|up)_?time|repair{UNIT_SUFFIX})({_ENDS}){_WHEN}{_UNIT}",
    ],
    "duration": [
        f"({_OF_FAULT}duration|downtime|(repair|recovery)(_?time|(?={UNIT_SUFFIX}))|time_to_repair|m?ttr){_UNIT}"
    ],
    "time": [f"(event_?)?(time|timestamp|datetime|date_time|ts|date|t|when|offset){_UNIT}"],
    "event": ["event(_?(type|kind|name))?", "state|status|action|transition|type|kind"],
}
ROLES = tuple(_PATTERNS)
_DESCRIBES_FAULT = (
    r".*(type|class|desc|description|cause|category|reason|component|ticket|fault_id|incident_id)"
)
_STILL_OPEN = ("open", "ongoing", "pending", "unresolved", "still open")


@dataclass(frozen=True)
class FaultLog:
    """One entry a fault, in seconds. An open repair's end is NaN."""

    nodes: Ints  # whole numbers from 0
    starts: Floats
    ends: Floats | None  # None if the log records no repairs


def _parameter(role: str) -> str:
    """How a caller names the column that plays a role, for a message."""
    return f'`columns={{"{role}": ...}}`'


def open_log(path: str | PathLike[str], chosen: Mapping[str, str], sheet: str | None) -> Table:
    """Read a file's table, whose header is the first row that names columns for two roles."""

    def has(names: list[str], role: str) -> bool:
        is_chosen = role in chosen and key(chosen[role]) in names
        return is_chosen or bool(matching(names, _PATTERNS[role]))

    def is_header(names: list[str]) -> bool:
        return sum(has(names, role) for role in ROLES) > 1 and len({*names} - {""}) > 1

    advice = f"name them with {_parameter('node')} and {_parameter('start')}"
    wanted = f"a node column and a start or time column ({advice})"
    return read_table(Path(path), is_header, wanted, LIMITS, sheet)


def _join_dates_and_times(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """Join each pair such as `start date` and `start time`, which spreadsheets often keep apart."""
    joined = dict(columns)
    for name in columns:
        clock = name.removesuffix("date") + "time"
        times = columns.get(clock, [])
        if name.endswith("date") and re.match(r"\d{1,2}:\d\d", first_filled(times)):
            days = (day.removesuffix(" 00:00:00") for day in joined.pop(name))
            joined[clock] = [f"{day} {time}".strip() for day, time in zip(days, times, strict=True)]
    return joined


def _filled(table: Table, column: str, cells: list[str]) -> list[str]:
    """The cells of a column, which must all have a value."""
    cells = blank_missing(cells)
    if "" in cells:
        raise InputError(f"{table.place(cells.index(''))}: the column {column!r} is empty")
    return cells


def _event_kind(word: str) -> bool | None:
    """True for a start and False for an end. In `fault_end`, the last word decides."""
    last = key(word).rpartition("_")[2]
    if re.fullmatch(f"{_STARTS}|offline|error|unhealthy|drain|drained|raised", last):
        return True
    if re.fullmatch(f"{_ENDS}|online|ok|healthy|resume|resumed|recover|clear", last):
        return False
    return None


def _pair(groups: Ints, times: Floats, is_start: Bools) -> tuple[Floats, Ints]:
    """Pair each group's events in order. Gives each start's end, and the rows of stray ends."""
    events = pd.DataFrame({"group": groups, "start": is_start, "time": times})
    events = events.sort_values("time", kind="stable").reset_index(names="row")
    events["nth"] = events.groupby(["group", "start"]).cumcount()
    starts, ends = events[events["start"]], events[~events["start"]]
    pairs = starts.merge(ends, on=["group", "nth"], how="outer", suffixes=("", "_end"))
    early = pairs[pairs["row_end"].notna() & ~(pairs["time"] <= pairs["time_end"])]
    closed = pairs.dropna(subset="row").sort_values("row")["time_end"].to_numpy()
    return closed, early.sort_values("time_end")["row_end"].to_numpy(int)


def _from_events(table: Table, column: str, nodes: Ints, times: Floats) -> FaultLog:
    """The faults in a log that has a row for each start and each end."""
    words = table.columns[column]
    kinds = {word: _event_kind(word) for word in dict.fromkeys(words)}
    for word, kind in kinds.items():
        if kind is None:
            raise InputError(
                f"{table.place(words.index(word))}: {word!r} in {column!r} is neither a start nor "
                "an end; use words such as start and end, or pick the column with "
                f"{_parameter('event')}"
            )
    is_start = np.array([kinds[word] for word in words])
    describing = matching(table.columns, [_DESCRIBES_FAULT])
    labels = {name: table.columns[name] for name in describing if name != column}
    # Where faults overlap on a node, their descriptions say which end belongs to which start.
    described = pd.DataFrame(labels | {"": nodes}).groupby([*labels, ""], sort=False).ngroup()
    ends, early = _pair(described.to_numpy(), times, is_start)
    if len(early):
        ends, early = _pair(nodes, times, is_start)
    if len(early):
        raise InputError(f"{table.place(early[0])}: this end comes before any start on its node")
    return FaultLog(nodes[is_start], times[is_start], ends)


def _find_column(names: list[str], chosen: Mapping[str, str], role: str) -> str | None:
    """The column that plays a role, among those that the user has not chosen for another."""
    taken = {key(name) for other, name in chosen.items() if other != role}
    free = [name for name in names if name not in taken]
    return choose(free, role, _PATTERNS[role], chosen.get(role), _parameter(role))


def read_faults(
    table: Table, chosen: Mapping[str, str], options: TimeOptions, span: float, span_unit: Unit
) -> FaultLog:
    """The faults in a table. The span, in seconds, and its unit help to read bare times."""
    for role in chosen:
        if role not in ROLES:
            raise unknown("column role", role, ROLES)
    columns = _join_dates_and_times(table.columns)
    find = partial(_find_column, list(columns), chosen)
    node = find("node")
    told_of_events = "start" not in chosen and ("time" in chosen or "event" in chosen)
    start = None if told_of_events else find("start")
    first = start or find("time")
    if not node or not first:
        role = "start" if node else "node"
        raise InputError(
            f"found no {role} column among {', '.join(columns)}; name it with {_parameter(role)}"
        )
    names = _filled(table, node, columns[node])
    nodes, _ = pd.factorize(np.array([name.casefold() for name in names], object))
    times = {first: _filled(table, first, columns[first])}
    end = None if "duration" in chosen else find("end")
    if end:
        times[end] = blank_missing(columns[end], _STILL_OPEN)
    starts, *rest = read_times(table, times, options, span, span_unit)
    if end:
        ends = rest[0]
    elif duration := find("duration"):
        lengths = blank_missing(columns[duration], _STILL_OPEN)
        ends = starts + read_durations(table, duration, lengths, options)
    elif not start and (event := find("event")):
        return _from_events(table, event, nodes, starts)
    else:
        warn(
            "found no end times, so every row is taken as a fault and repairs are left out; "
            f"name them with {_parameter('end')}, {_parameter('duration')} or {_parameter('event')}"
        )
        return FaultLog(nodes, starts, None)
    refuse(ends < starts, table.place, "the fault ends before it starts")
    return FaultLog(nodes, starts, ends)
