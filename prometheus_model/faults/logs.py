"""A fault log, with a row a fault, an event or a job, as arrays of starts and ends."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..core.errors import warn
from ..core.intervals import Bools, Floats, Ints
from ..tables.durations import TimeOptions
from ..tables.files import Limits
from ..tables.frames import table_from
from ..tables.reading import read_table
from ..tables.rows import check_one_table, select, twins, without_totals
from ..tables.table import Table
from ..tables.times import Span
from . import slurm
from .events import pair_events
from .nodes import read_nodes
from .periods import are_lifetimes, check_periods, read_periods
from .roles import date_beside, find_roles, is_header, names_a_log, parameter
from .screening import only_faults

LIMITS = Limits(rows=3_000_000, bytes=400 * 10**6)


@dataclass(frozen=True)
class FaultLog:
    """One entry a fault, in seconds. An open repair's end is NaN."""

    nodes: Ints  # whole numbers from 0
    starts: Floats
    ends: Floats | None  # None if the log records no repairs
    account: tuple[str, ...] = ()  # of how the file was read

    def __getitem__(self, index: Ints | Bools) -> "FaultLog":
        ends = None if self.ends is None else self.ends[index]
        return FaultLog(self.nodes[index], self.starts[index], ends)


def _open(
    log: pd.DataFrame | str | PathLike[str], chosen: Mapping[str, str], sheet: str | None
) -> Table:
    if isinstance(log, pd.DataFrame):
        return table_from(log)
    advice = f"name them with {parameter('node')} and {parameter('start')}"
    wanted = f"a node column and a start or time column ({advice})"
    return read_table(Path(log), [partial(is_header, chosen=chosen)], wanted, LIMITS, sheet)


def _fault_rows(
    table: Table, roles: Mapping[str, str], job_ending: str | None, settled: Collection[str]
) -> tuple[Table, str | None]:
    """The table less totals and the rows that a state rules out, and its column of node states."""
    table = without_totals(table, [next(iter(table)), roles["node"], roles["start"]])
    if job_ending:
        return slurm.failed_jobs(table, job_ending, job_ending in settled), None
    state = None if "event" in roles else slurm.node_states(table, roles.get("end"))
    return slurm.outages(table, roles["node"], None if state in settled else state), state


def _joined(log: FaultLog, ends: Floats, states: Ints) -> FaultLog:
    """Join each fault to one that ended on its node as it started, in another state."""
    order = np.lexsort((np.nan_to_num(ends, nan=np.inf), log.starts, log.nodes))
    log, ends = log[order], ends[order]
    goes_on = (np.diff(log.nodes) == 0) & (np.diff(states[order]) != 0)
    goes_on &= np.abs(log.starts[1:] - ends[:-1]) <= 1
    return replace(log[np.r_[True, ~goes_on]], ends=ends[np.r_[~goes_on, True]])


def _once_each(
    table: Table, log: FaultLog, rows: Ints, of_jobs: bool, state: str | None
) -> tuple[FaultLog, str]:
    """The log with one entry for a fault that took several rows, and a note of any change."""
    if of_jobs:
        repeats = pd.DataFrame({"node": log.nodes, "start": log.starts}).duplicated().to_numpy()
        return log[~repeats], "These are jobs: those that end at once on a node are one fault"
    is_slurms = "time_start" in table
    if log.ends is None or not (state or is_slurms):
        return log, ""
    # Slurm also opens a row when only the reason changes.
    states = table[state].distinct()[0][rows] if state and not is_slurms else rows
    joined = _joined(log, log.ends, states)
    count = len(rows) - len(joined.starts)
    return joined, f"Rows that carry on an outage, and are joined to it: {count:,}" if count else ""


def read_faults(
    source: pd.DataFrame | str | PathLike[str],
    chosen: Mapping[str, str],
    options: TimeOptions,
    span: Span,
    sheet: str | None,
    where: str | Sequence[str],
) -> FaultLog:
    """The faults in a file or a frame. The span helps to read bare times, and to doubt far ones."""
    table = _open(source, chosen, sheet)
    table.check_unique()
    job_ending = slurm.job_endings(table)
    table, settled = select(table, where)
    roles = find_roles(table, chosen, of_jobs := bool(job_ending))
    beside = [name for name in table.beside if name not in roles.values()]
    second = beside if names_a_log(beside) else twins(table, [roles["node"], roles["start"]])
    check_one_table(table, second, "node" in chosen, parameter("node"))

    table, state = _fault_rows(table, roles, job_ending, settled)
    used = {*roles.values(), *settled, job_ending, state}
    used |= {date_beside(table, name) for name in roles.values()}
    table, marks = only_faults(table, roles, [name for name in table if name not in used])
    rows, nodes, places = read_nodes(table, roles["node"], of_jobs, LIMITS)
    notes = ["Each node in a host list counts as a fault"] if len(rows) > len(table) else []

    starts, ends, kind = read_periods(table, roles, options, span)
    is_found = "duration" in roles and "duration" not in chosen
    if is_found and ends is not None and are_lifetimes(table, starts, ends, options):
        notes.append(f"{table.headings[roles.pop('duration')]!r} is the time before each fault")
        ends = None
    check_periods(table, roles, starts, ends, span[0], settled)
    log = FaultLog(nodes, starts[rows], None if ends is None else ends[rows])
    if "event" in roles:
        table, firsts, ends, labels = pair_events(table.at(rows), roles["event"], nodes, log.starts)
        log, marks = replace(log[firsts], ends=ends), marks + labels
    else:
        log, note = _once_each(table, log, rows, of_jobs, state)
        notes.append(note)
    if log.ends is None and not of_jobs:
        warn(
            "found no end times, so every row is taken as a fault and repairs are left out; "
            f"name them with {parameter('end')}, {parameter('duration')} or {parameter('event')}"
        )
    columns = ", ".join(f"{role} {table.headings[name]!r}" for role, name in roles.items())
    notes = [f"Columns: {columns}", f"Times: {kind}", *filter(None, notes)]
    return replace(log, account=table.account({*used, *marks, *places}, *notes))
