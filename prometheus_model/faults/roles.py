"""Which columns of a fault log hold the node, the times and the events."""

import re
from collections.abc import Collection, Mapping

from ..core.errors import InputError, unknown
from ..tables.files import NoTableError
from ..tables.headings import choose, key, matching
from ..tables.table import Table, listed
from ..tables.times import TIME_OF_DAY
from .slurm import FAILED_NODE

STARTS = "start|started|begin|began|down|fail|failed|failure|fault|open|opened|onset|detected|from"
ENDS = "end|ended|stop|up|repair|repaired|resolved|restored|recovered|recovery|fixed|close|closed"
ENDS += "|cleared|finish|finished|to|until"
_IN_UNIT = r"(?:_in)?_([mun]s|milliseconds|s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?)"
_WHEN = r"(_?(time|at|on|ts|date|datetime|timestamp|offset))*"
_SCALE = "(_(000s?|x_?1000|(in_)?thousands(_of)?))?"
_UNIT = rf"{_SCALE}({_IN_UNIT}|(_(dd?|hh?|mm?|ss?)){{2,4}})?(_utc|_local)?"
_OF_FAULT = r"((fault|failure|outage|incident|repair|event|down|downtime|time|t|date)_?)?"
# For each role, patterns from the surest to the least sure.
_PATTERNS = {
    "node": [
        r"(node|host|server|machine)_?(id|name|number|no)?",
        r"(node|host)_?list",
        FAILED_NODE,
        r"(instance|device|asset|serial|unit|rack|gpu)_?(id|name|number)?",
    ],
    "start": [
        f"{_OF_FAULT}(start|started|begin){_WHEN}{_UNIT}",
        f"({STARTS}|created)_(time|at|on|ts|date){_UNIT}",
        f"(began|down|failed|opened|onset|detected|from){_UNIT}",
    ],
    "end": [
        f"{_OF_FAULT}(end|ended){_WHEN}{_UNIT}",
        f"(?!(repair|recovery|up)_?time|repair{_IN_UNIT})({ENDS}){_WHEN}{_UNIT}",
    ],
    "duration": [
        f"({_OF_FAULT}duration|downtime|(repair|recovery)(_?time|(?={_IN_UNIT}))|time_to_repair|m?ttr){_UNIT}"
    ],
    "time": [f"(event_?)?(time|timestamp|datetime|date_time|ts|date|t|when|offset){_UNIT}"],
    "event": ["event(_?(type|kind|name))?", "state|status|action|transition|type|kind"],
}
ROLES = tuple(_PATTERNS)


def parameter(role: str) -> str:
    """How a caller names the column that plays a role, for a message."""
    return f'`columns={{"{role}": ...}}`'


def is_header(names: list[str], chosen: Mapping[str, str]) -> bool:
    """Whether a row names columns for two roles."""
    found = (
        (role in chosen and key(chosen[role]) in names) or bool(matching(names, _PATTERNS[role]))
        for role in ROLES
    )
    return sum(found) > 1 and len({*names} - {""}) > 1


def names_a_log(names: Collection[str]) -> bool:
    """Whether some columns would make a log by themselves."""
    return all(matching(names, _PATTERNS[role]) for role in ("node", "start"))


def date_beside(table: Table, name: str) -> str | None:
    """The column that holds the dates for one that holds only times of day, if there is one."""
    if not re.fullmatch(TIME_OF_DAY, table[name].first()):
        return None
    own = re.sub("_?time$", "", name)
    dates = matching(table.headings, [f"{own}_?date", "date|day", "(start|event|fault)_?date"])
    return dates[0] if len(dates) == 1 else None


def _find(names: Collection[str], chosen: Mapping[str, str], role: str) -> str | None:
    """The column that plays a role, among those that the user has not chosen for another."""
    taken = {key(name) for other, name in chosen.items() if other != role}
    free = [name for name in names if name not in taken]
    return choose(free, role, _PATTERNS[role], chosen.get(role), parameter(role))


def find_roles(table: Table, chosen: Mapping[str, str], of_jobs: bool) -> dict[str, str]:
    """The columns for the node, the start, and an end, a duration or an event if there is one.

    A job's fault comes at its end, and nothing says when the node was repaired.
    """
    for role in chosen:
        if role not in ROLES:
            raise unknown("column role", role, ROLES)
    dates = {
        date_beside(table, name) for name in table if re.fullmatch("(.*_)?(time|start|end)", name)
    }
    names = [name for name in table if name not in dates]
    node = _find(names, chosen, "node")
    seeks_job_ends = of_jobs and not chosen.keys() - {"node"}
    if of_jobs and node == "failed_node" and "nodes" in table and table["nodes"].find(r"\D.*"):
        node = "nodes"  # as in Slurm's JSON, and not a count of them
    if node and seeks_job_ends and (end := _find(names, chosen, "end")):
        return {"node": node, "start": end}
    told_of_events = "start" not in chosen and ("time" in chosen or "event" in chosen)
    start = None if told_of_events else _find(names, chosen, "start")
    first = start or _find(names, chosen, "time")
    if not node or not first:
        role, among = "start" if node else "node", listed(table.cells, 20)
        raise NoTableError(f"found no {role} column among {among}; name it with {parameter(role)}")
    roles = {"node": node, "start": first}
    if seeks_job_ends and start:
        if elapsed := matching(table.headings, ["elapsed", "elapsed_?raw|time_elapsed"]):
            return roles | {"elapsed": elapsed[0]}
        raise InputError(
            "a job's fault comes at its end, and these jobs have no End or Elapsed; export one, "
            f"or put the faults at their starts with {parameter('start')}"
        )
    for role in ("end", "duration") if start or of_jobs else ("end", "duration", "event"):
        is_overruled = (role == "end" and "duration" in chosen) or (of_jobs and role not in chosen)
        if not is_overruled and (name := _find(names, chosen, role)):
            return roles | {role: name}
    return roles
