"""A fault log, with a row a fault, an event or a job, as arrays of starts and ends."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..core.errors import InputError, warn
from ..core.intervals import Floats, Ints
from ..core.text.printing import show
from ..core.text.units import Unit
from ..tables.cells import Column, refuse
from ..tables.dates import read_dates
from ..tables.files import Limits
from ..tables.frames import table_from
from ..tables.headings import matching
from ..tables.numbers import has_decimal_commas
from ..tables.reading import read_table
from ..tables.rows import check_one_table, select, without_totals
from ..tables.table import Table
from ..tables.times import DAY, TimeOptions, are_numbers, read_durations, read_times, with_date
from . import slurm
from .events import pair_events
from .roles import date_beside, find_roles, is_header, parameter
from .screening import only_faults

LIMITS = Limits(rows=3_000_000, bytes=400 * 10**6)

Span = tuple[float, Unit]  # in seconds, and the unit that it was given in

_STILL_OPEN = r"open|ongoing|pending|unresolved|still open|unknown|-1(\.0*)?"
_NINES = r"9{3,}(\.[09]*)?"
_PLACES = r"(cluster|site|data_?cent(er|re)|dc|region)(_?(id|name))?"
_FAR = 10  # spans


@dataclass(frozen=True)
class FaultLog:
    """One entry a fault, in seconds. An open repair's end is NaN."""

    nodes: Ints  # whole numbers from 0
    starts: Floats
    ends: Floats | None  # None if the log records no repairs
    account: tuple[str, ...] = ()  # of how the file was read


def _open(
    log: pd.DataFrame | str | PathLike[str], chosen: Mapping[str, str], sheet: str | None
) -> Table:
    if isinstance(log, pd.DataFrame):
        return table_from(log)
    advice = f"name them with {parameter('node')} and {parameter('start')}"
    wanted = f"a node column and a start or time column ({advice})"
    return read_table(Path(log), [partial(is_header, chosen=chosen)], wanted, LIMITS, sheet)


def _filled(table: Table, name: str) -> Column:
    """A column whose cells must all have a value."""
    refuse(table[name].without_missing().are_empty(), table.place, f"the column {name!r} is empty")
    return table[name]


def _read_nodes(table: Table, name: str, of_jobs: bool) -> tuple[Ints, Ints, list[str]]:
    """The row of each fault and its node's number, and any other columns that tell nodes apart.

    A row has a fault for each node in its host list. A job has one, on its first node unless
    Slurm names another.
    """
    names, used = _filled(table, name), []
    if of_jobs and (used := matching(table.headings, ["failed_no(de)?"])):
        failed = table[used[0]]
        names = replace(names, values=pc.if_else(failed.are_empty(), names.cells, failed.cells))
    codes, labels = names.distinct()
    if cut := labels.find(r".{7,}\+"):
        raise InputError(f"Slurm cut the name {cut!r} short; export the log in its parsable form")
    texts, sizes = labels.texts(), np.ones(len(labels), int)
    if labels.find(r".*[,\[].*"):
        lists = labels.each(slurm.hosts_in)
        sizes = sizes if of_jobs else np.array([size for size, _ in lists])
        LIMITS.check(int(sizes[codes].sum()))
        texts = [
            x for size, (_, hosts) in zip(sizes, lists, strict=True) for x in islice(hosts, size)
        ]
    hosts, _ = pd.factorize(np.array([text.casefold() for text in texts], object))
    rows = np.repeat(np.arange(len(table)), sizes[codes])
    within = np.arange(len(rows)) - (np.cumsum(sizes[codes]) - sizes[codes])[rows]
    nodes = hosts[(np.cumsum(sizes) - sizes)[codes[rows]] + within]
    # Each cluster may have a node of one name, and each rack a node of one number.
    places = f"{_PLACES}|rack(_?id)?|chassis" if labels.fits(r"\d{1,2}").all() else _PLACES
    for place in matching([n for n in table if n != name], [places]):
        split, kinds = pd.factorize(nodes * len(table) + table[place].distinct()[0][rows])
        if len(kinds) > nodes.max() + 1 and not table[place].are_empty().any():
            nodes, used = split, [*used, place]
    return rows, nodes, used


def _with_dates(table: Table, name: str, column: Column) -> Column:
    date = date_beside(table, name)
    return with_date(table[date], column) if date else column


def _read_ends(
    table: Table, roles: Mapping[str, str], options: TimeOptions, span: Span
) -> tuple[Floats, Floats | None, str]:
    """The start and any end of each row, and what the times were read as."""
    columns = [_with_dates(table, roles["start"], _filled(table, roles["start"]))]
    last = roles.get("end") or roles.get("duration")
    if last:
        column = table[last].without_missing(_STILL_OPEN)
        column = column.blanked(pc.starts_with(column.cells, "0000-00-00").to_numpy())
        is_nines = column.fits(_NINES)
        if is_nines.any() and not columns[0].find(
            rf"\d{{{len(column.find(_NINES).split('.')[0])},}}(\..*)?"
        ):
            column = column.blanked(is_nines)  # longer than any start, so it is no time
        columns.append(_with_dates(table, last, column) if "end" in roles else column)
    commas = has_decimal_commas(table, [c for c in columns if are_numbers([c], options)])
    (starts, *ends), kind = read_times(columns[: 1 + ("end" in roles)], options, commas, span)
    if "duration" in roles:
        return starts, starts + read_durations(columns[1], options, commas), kind
    if not last:
        return starts, None, kind
    end = ends[0]
    if (date := date_beside(table, last)) and date == date_beside(table, roles["start"]):
        end = np.where(end < starts, end + DAY, end)  # past midnight
    if np.median(starts) > 9e8 and kind.startswith(("dates", "Unix")):
        # Databases mark no end with their first or last date, or the last of 32-bit time.
        end = np.where((end < DAY) | (end >= 4.07e9) | (np.abs(end - 2**31) < DAY), np.nan, end)
    return starts, end, kind


def _refuse_far(table: Table, name: str, distances: Floats, reach: float) -> None:
    """Stop at a time that is too far from the others to be meant."""
    if (is_far := distances > _FAR * reach).any():
        row = int(is_far.argmax())
        raise InputError(
            f"{table[name].place(row)}: {table[name].text(row)!r} is {show(distances[row], 'd')} "
            f"from the other times, over {_FAR} times the span; correct it or `span`, or keep it "
            f'with `where="{name}=*"`'
        )


def _check_times(
    table: Table, roles: Mapping[str, str], log: FaultLog, span: float, settled: Collection[str]
) -> None:
    """Refuse times that cannot be, and warn of repairs that outlast the span."""
    low, middle, high = np.quantile(log.starts, [0.25, 0.5, 0.75], method="lower")
    reach = max(span, high - low)
    if roles["start"] not in settled:
        _refuse_far(table, roles["start"], np.abs(log.starts - middle), reach)
    if log.ends is not None:
        refuse(log.ends < log.starts, table.place, "the fault ends before it starts")
        if (last := roles.get("end") or roles["duration"]) not in settled:
            _refuse_far(table, last, log.ends - log.starts, reach)
        if (late := log.ends - log.starts > reach).any():
            first = table.place(int(late.argmax()))
            warn(f"repairs that outlast the span: {late.sum():,}, as on {first}; all are counted")


def _is_lifetime(
    table: Table, roles: Mapping[str, str], log: FaultLog, options: TimeOptions
) -> bool:
    """Whether the durations lead up to the faults, from the dates in a column with no role."""
    assert log.ends is not None
    earlier = 2 * log.starts[:100] - log.ends[:100]
    for name in {*table} - {*roles.values()}:
        try:
            column = table[name].at(range(len(earlier)))
            if not are_numbers([column], options):
                times = read_dates(column, options.date_order, options.timezone, False)
                if (
                    np.allclose(times, earlier, rtol=0, atol=DAY)
                    and (log.starts[:100] - times > 2 * DAY).any()
                ):
                    return True
        except InputError:
            continue
    return False


def _joined(log: FaultLog, states: Ints | None) -> FaultLog:
    """Join rows of which one starts on a node as another ends, if any `states` differ."""
    assert log.ends is not None
    order = np.lexsort((np.nan_to_num(log.ends, nan=np.inf), log.starts, log.nodes))
    nodes, starts, ends = log.nodes[order], log.starts[order], log.ends[order]
    goes_on = (nodes[1:] == nodes[:-1]) & (np.abs(starts[1:] - ends[:-1]) <= 1)
    if states is not None:
        goes_on &= np.diff(states[order]) != 0
    first, last = np.r_[True, ~goes_on], np.r_[~goes_on, True]
    return FaultLog(nodes[first], starts[first], ends[last])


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
    job_state = slurm.job_states(table)
    table, settled = select(table, where)
    roles = find_roles(table, chosen, bool(job_state))
    if not chosen.keys() & {"node", "start", "time"}:
        advice = f"put its rows under the first's, or name one with {parameter('node')}"
        check_one_table(table, [roles["node"], roles["start"]], advice)
    table = without_totals(table, [next(iter(table)), roles["node"], roles["start"]])
    node_state = None if job_state or "event" in roles else slurm.node_states(table)
    if job_state:
        table = slurm.failed_jobs(table, job_state, job_state in settled)
    else:
        table = slurm.outages(table, roles["node"], None if node_state in settled else node_state)
    used = {*roles.values(), *settled, job_state, node_state}
    used |= {date_beside(table, name) for name in roles.values()}
    table, marks = only_faults(table, [name for name in table if name not in used])
    rows, nodes, places = _read_nodes(table, roles["node"], bool(job_state))
    starts, ends, kind = _read_ends(table, roles, options, span)
    by_row = FaultLog(np.arange(len(table)), starts, ends)
    notes = []
    if (
        "duration" in roles
        and "duration" not in chosen
        and _is_lifetime(table, roles, by_row, options)
    ):
        notes.append(f"{table.headings[roles.pop('duration')]!r} is the time before each fault")
        by_row = replace(by_row, ends=None)
    _check_times(table, roles, by_row, span[0], settled)
    log = FaultLog(nodes, starts[rows], None if by_row.ends is None else by_row.ends[rows])
    if len(rows) > len(table):
        notes.append("Each node in a host list counts as a fault")
    if "event" in roles:
        each = table if len(rows) == len(table) else table.at(rows)
        table, firsts, closing, paired_by = pair_events(each, roles["event"], nodes, log.starts)
        log, marks = FaultLog(nodes[firsts], log.starts[firsts], closing), marks + paired_by
    elif job_state:
        unique = ~pd.DataFrame({"node": nodes, "start": log.starts}).duplicated().to_numpy()
        log = FaultLog(
            nodes[unique], log.starts[unique], None if log.ends is None else log.ends[unique]
        )
        notes.append("These are jobs: those that end at once on a node count as one fault")
    elif log.ends is not None and (node_state or "time_start" in table):
        states = (
            table[node_state].distinct()[0][rows]
            if node_state and "time_start" not in table
            else None
        )
        log = _joined(log, states)
        if joined := len(rows) - len(log.starts):
            notes.append(
                f"Rows that carry on an outage in another state, and are joined to it: {joined:,}"
            )
    if log.ends is None and not job_state:
        warn(
            "found no end times, so every row is taken as a fault and repairs are left out; "
            f"name them with {parameter('end')}, {parameter('duration')} or {parameter('event')}"
        )
    columns = ", ".join(f"{role} {table.headings[name]!r}" for role, name in roles.items())
    account = table.account(
        {*used, *marks, *places}, f"Columns: {columns}", f"Times: {kind}", *notes
    )
    return replace(log, account=account)
