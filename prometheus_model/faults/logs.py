"""A fault log, with a row a fault, an event or a job, as arrays of starts and ends."""

from collections.abc import Mapping, Sequence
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
from .screening import ask_about_others, only_faults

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


def _outages(
    log: FaultLog, ends: Floats, states: Ints, masked: Bools
) -> tuple[FaultLog, list[str]]:
    """Join each row to one that ended on its node as it started, in another state.

    A `masked` row counts only if it carries on an outage. There is a note of each change.
    """
    order = np.lexsort((np.nan_to_num(ends, nan=np.inf), log.starts, log.nodes))
    log, ends = log[order], ends[order]
    goes_on = (np.diff(log.nodes) == 0) & (np.diff(states[order]) != 0)
    goes_on = np.r_[False, goes_on & (np.abs(log.starts[1:] - ends[:-1]) <= 1)]
    is_down = pd.Series(~masked[order]).groupby(np.cumsum(~goes_on)).cummax().to_numpy()
    is_joined = goes_on & np.r_[False, is_down[:-1]]
    counts = {
        "Rows that carry on an outage, and are joined to it": is_joined.sum(),
        "Reboots and starts of Slurm outside any outage, which are left out": (~is_down).sum(),
    }
    joined = replace(log[is_down & ~is_joined], ends=ends[is_down & ~np.r_[is_joined[1:], False]])
    return joined, [f"{what}: {count:,}" for what, count in counts.items() if count]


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
    job_ending, is_sure = slurm.job_endings(table)
    table, settled = select(table, where)
    of_jobs = job_ending is not None and slurm.are_jobs(job_ending, is_sure, chosen, settled)
    roles = find_roles(table, chosen, of_jobs)
    beside = [name for name in table.beside if name not in roles.values()]
    second = beside if names_a_log(beside) else twins(table, [roles["node"], roles["start"]])
    check_one_table(table, second, "node" in chosen, parameter("node"))

    table, state = without_totals(table, [roles["node"], roles["start"]], table), None
    if of_jobs and job_ending:
        table = slurm.failed_jobs(table, job_ending, job_ending in settled)
    elif "event" not in roles:
        state = slurm.node_states(table, roles.get("end"))
    judged = None if state in settled else state
    table = slurm.outages(table, roles["node"], judged)
    used = {*roles.values(), *settled, job_ending if of_jobs else None, state}
    used |= {date_beside(table, name) for name in roles.values()}
    others = [name for name in table if name not in used]
    table, marks = only_faults(table, roles["start"], others)
    masked = slurm.masked(table, judged)
    ask_about_others(table.without(masked, ""), others, "event" in roles)

    starts, ends, kind = read_periods(table, roles, options, span)
    rows, nodes, places = read_nodes(table, roles["node"], starts if of_jobs else None, LIMITS)
    notes = [f"Nodes are named by {table.headings[name]!r} too" for name in places]
    if of_jobs:
        notes.append("These are jobs: those that share a node and end together are one fault")
    elif len(rows) > len(table):
        notes.append("Each node in a host list counts as a fault")
    is_found = "duration" in roles and "duration" not in chosen
    if is_found and ends is not None and are_lifetimes(table, starts, ends, options):
        notes.append(f"{table.headings[roles.pop('duration')]!r} is the time before each fault")
        ends = None
    check_periods(table, roles, starts, ends, span.seconds, settled)
    log = FaultLog(nodes, starts[rows], None if ends is None else ends[rows])
    if "event" in roles:
        table, firsts, ends, labels = pair_events(table.at(rows), roles["event"], nodes, log.starts)
        log, marks = replace(log[firsts], ends=ends), marks + labels
    elif log.ends is None:
        table, log = table.without(masked, "reboots and starts of Slurm"), log[~masked[rows]]
    elif state or slurm.lists_events(table):
        # Slurm also opens a row when only the reason changes.
        by_state = state and not slurm.lists_events(table)
        states = table[state].distinct()[0][rows] if state and by_state else rows
        log, changes = _outages(log, log.ends, states, masked[rows])
        notes += changes
    if log.ends is None and not of_jobs:
        warn(
            "found no end times, so every row is taken as a fault and repairs are left out; "
            f"name them with {parameter('end')}, {parameter('duration')} or {parameter('event')}"
        )
    columns = ", ".join(f"{role} {table.headings[name]!r}" for role, name in roles.items())
    notes = [f"Columns: {columns}", f"Times: {kind}", *notes]
    return replace(log, account=table.account({*used, *marks, *places}, *notes))
