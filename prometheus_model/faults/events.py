"""The faults in a log that has a row for each start and each end."""

import re

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.intervals import Bools, Floats, Ints
from ..tables.headings import key, matching
from ..tables.table import Table
from .roles import ENDS, STARTS, parameter

_DESCRIBES_FAULT = (
    r".*(type|class|desc|description|cause|category|reason|component|ticket|fault_id|incident_id)"
)


def _is_start(word: str) -> bool:
    """Whether a word is a start or an end. In `fault_end`, the last word decides."""
    last = key(word).rpartition("_")[2]
    if re.fullmatch(f"{STARTS}|offline|error|unhealthy|drain|drained|draining|raised|firing", last):
        return True
    if re.fullmatch(f"{ENDS}|online|ok|healthy|resume|resumed|recover|clear|idle", last):
        return False
    raise InputError(
        f"{word[:80]!r} is neither a start nor an end; use words such as start and end, or pick "
        f"the column with {parameter('event')}"
    )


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


def _changes(nodes: Ints, times: Floats, is_down: Bools) -> Bools:
    """The rows in which a node's state differs from its last, given that it starts up."""
    states = pd.DataFrame({"node": nodes, "time": times, "down": is_down})
    before = (
        states.sort_values("time", kind="stable").groupby("node")["down"].shift(fill_value=False)
    )
    return np.asarray(before.sort_index().to_numpy() != is_down)


def pair_events(
    table: Table, column: str, nodes: Ints, times: Floats
) -> tuple[Table, Ints, Floats, list[str]]:
    """The rows that were used, each start's row, its end, and the columns that paired them."""
    codes, words = table[column].distinct()
    is_start = np.array(words.each(_is_start))[codes]
    describing = [name for name in matching(table.headings, [_DESCRIBES_FAULT]) if name != column]
    # Where faults overlap on a node, their descriptions say which end belongs to which start.
    labels = {name: table[name].distinct()[0] for name in describing}
    described = pd.DataFrame(labels | {"": nodes}).groupby([*labels, ""], sort=False).ngroup()
    ends, early = _pair(described.to_numpy(), times, is_start)
    if described.max() < len(np.unique(nodes)):  # they part no node's rows
        describing = []
    elif len(early):
        describing, (ends, early) = [], _pair(nodes, times, is_start)
    # A state may be written down again and again, or pass from drained to down.
    is_state = re.fullmatch("(.*_)?(state|status)", column) or words.find("drain.*")
    if is_state and not describing and is_start.any() and (len(early) or np.isnan(ends).any()):
        kept = _changes(nodes, times, is_start)
        ends, _ = _pair(nodes[kept], times[kept], is_start[kept])
        used = table.without(~kept, "rows that leave a node up or down as it was")
        return used, np.flatnonzero(kept & is_start), ends, []
    if len(early):
        raise InputError(f"{table.place(early[0])}: this end comes before any start on its node")
    return table, np.flatnonzero(is_start), ends, describing
