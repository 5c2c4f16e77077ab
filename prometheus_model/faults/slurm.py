"""What Slurm's records mean: its jobs' endings and its nodes' states.

The fields and the states are as Slurm defines them. A user may ask for any, in any order.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ..core.errors import InputError, warn
from ..core.intervals import Bools
from ..tables.cells import MISSING
from ..tables.headings import matching
from ..tables.rows import suspect_row
from ..tables.table import Table, listed

FAILED_NODE = "failed_?no(de)?"  # aligned output cuts its heading short
_JOB_ID = r"job(_?id)?(_?raw)?"
_JOB_FIELDS = f"{_JOB_ID}|job_?name|elapsed_?raw|submit|timelimit|nnodes"
_OF_REPAIRS = r"(failed|down|repaired|resolved|restored)(_at)?|(fault|outage|repair)_.*|downtime"
_NODE_FAULT = "(node_fail(ed|ure)?|boot_fail|nf|bf)(,.*)?"
_ONLY_OF_JOBS = (
    rf"{_NODE_FAULT}|cancelled( by .*|\+)|timeout|out_of_me.*|preempted|requeue.*|deadline|exit"
)
_OF_JOBS = (
    f"({_ONLY_OF_JOBS}|complet(ed|ing)|cancell?ed|failed|running|pending|suspended|resizing|revoked"
    "|configuring|special_exit|stopped|succeeded|success|finished|killed|done|cd|ca|f|to|oom|pd|pr"
    "|r)(,.*)?"
)
# A state may have flags, such as * for a node that does not respond, or +CLOUD.
_FLAGS = r"[*~#!%$@^+-]*(\+.*)?"
_OUT_OF_SERVICE = (
    rf"(.*\+)?(down|drain(ed|ing)?|drng|fail(g|ing)?|inval|offline|not_?ready){_FLAGS}"
)
# Slurm prints these in place of DOWN or DRAIN, so they may hide an outage, but do not begin one.
_MASKS = f"(maint|boot|reboot\\w*|unk(nown)?){_FLAGS}"
_IN_SERVICE = (
    r"(up|online|ready|idle|alloc(ated)?|mix(ed)?|comp|futr|future|resv|resm|plnd|block|npc"
    rf"|pow(er\w*|_..)){_FLAGS}"
)


def job_endings(table: Table) -> tuple[str | None, bool]:
    """The column that says how each job ended, if the rows may be jobs, and whether they must be.

    A log of faults may name the job that each one hit, and say how that job ended.
    """
    names = table.headings
    has_job = bool(matching(names, [_JOB_FIELDS])) or "NodeList" in names.values()
    lists = matching(names, ["node_?list", "nodes", FAILED_NODE])
    may_be = has_job and not matching(names, [_OF_REPAIRS])
    for name in matching(names, ["(job_?)?(state|status)(_current)?|stat|st"]):
        state = table[name]
        if state.find(_NODE_FAULT) or 2 * state.fits(_OF_JOBS).sum() > (~state.are_empty()).sum():
            has_successes, has_endings = state.find("completed|cd|done"), state.find(_ONLY_OF_JOBS)
            if (has_endings and (has_successes or lists)) or (may_be and lists):
                return name, True
            if may_be:
                return name, bool(has_successes and state.find("failed"))
    codes = [
        name for name in matching(names, ["exit_?(code|status)"]) if table[name].find("0(:0)?")
    ]
    return next(iter(codes + lists if may_be else ()), None), bool(codes)


def are_jobs(ending: str, is_sure: bool, chosen: Collection[str], settled: Collection[str]) -> bool:
    """Whether rows that may be jobs are, by their fields or else by what the user has said."""
    if is_sure or ending in settled or {"start", "end", "duration"} & {*chosen}:
        return is_sure or ending in settled
    raise InputError(
        f"by {ending!r}, the rows may be jobs, whose faults come at their ends; if so, say which "
        f'to count, as with `where="{ending}=*"`; if they are faults, name the column of their '
        'starts with `columns={"start": ...}`'
    )


def failed_jobs(table: Table, state: str, is_settled: bool) -> Table:
    """The jobs that a node's failure ended, or those that the user selected, less any steps."""
    for name in matching(table.headings, [_JOB_ID]):
        is_step = table[name].fits(r"\d[\d_+]*\.\w+\+?") & (not table[name].is_typed)
        table = table if is_step.all() else table.without(is_step, "steps of jobs")
    if is_settled:
        return table
    is_fault, advice = table[state].fits(_NODE_FAULT), f'`where="{state}=NODE_FAIL,FAILED"`'
    for name in matching(table.headings, [FAILED_NODE]):
        is_fault = is_fault | (table[state].fits("requeued") & ~table[name].fits(MISSING))
    if not is_fault.any():
        held = listed(table[state].distinct()[1].texts())
        raise InputError(
            f"this is a log of jobs, and none ended in NODE_FAIL; {state!r} holds {held}. "
            f'Say which are faults with `where="{state}=..."`'
        )
    if (is_odd := ~table[state].fits(_OF_JOBS)).any():
        row = int(is_odd.argmax())
        raise InputError(
            f"{table[state].place(row)}: {table[state].text(row)[:80]!r} is no state of a job; "
            f"say which are faults, as with {advice}"
        )
    if failed := table[state].fits("failed").sum():
        warn(
            f"jobs that ended in FAILED: {failed:,}; they are not counted, unless you give {advice}"
        )
    table = table.without(~is_fault, "jobs that no node's failure ended")
    if "job_id" in table and table["job_id"].find(r"\d+\+\d+"):  # a job in several parts
        jobs = pd.DataFrame(
            {name: table[name].texts() for name in {"job_id", "start", "end"} & {*table}}
        )
        is_part = jobs.replace(r"^(\d+\+)\d+$", r"\1", regex=True).duplicated() & ~jobs.duplicated()
        table = table.without(is_part.to_numpy(), "other parts of a job that failed")
    return table


def lists_events(table: Table) -> bool:
    """Whether a table has the fields of `sacctmgr show event`."""
    names = {name.replace("_", "") for name in table}
    return "nodename" in names and ("timestart" in names or {"start", "state", "reason"} <= names)


def node_states(table: Table, end: str | None) -> str | None:
    """The column that gives a node's state from each start to its `end`, if there is one."""
    for name in matching(table.headings, ["(node_)?(state|status)"]):
        # If only open repairs are down, it gives the state today.
        was_down = table[name].fits(_OUT_OF_SERVICE)
        was_down &= ~table[end].without_missing().are_empty() if end else True
        if lists_events(table) or was_down.any():
            return name
    return None


def masked(table: Table, state: str | None) -> Bools:
    """The events that are no fault unless they carry one on, such as reboots and cold starts."""
    found = table[state].fits(_MASKS) if state else np.zeros(len(table), bool)
    if lists_events(table) and "reason" in table and (state or "state" not in table):
        found |= table["reason"].fits("cold-start|powered down.*")
    if found.all():
        raise InputError('no event is of a node that is down; `where="state=*"` counts them all')
    return found


def outages(table: Table, node: str, state: str | None) -> Table:
    """The events in which a node was not in service, by their `state` if that is to be judged."""
    if lists_events(table):
        table = table.without(table[node].are_empty(), "events of the whole cluster")
        # Joined exports repeat an event, which may be open in the earlier one.
        ends = matching(table.headings, ["(time_?)?end"])
        rest = [name for name in table if name not in (*ends, "duration")]
        events = pd.DataFrame({name: table[name].distinct()[0] for name in rest})
        is_open = table[ends[0]].fits("unknown|") if ends else np.zeros(len(table), bool)
        is_repeat = events.iloc[np.argsort(~is_open, kind="stable")].duplicated(keep="last")
        table = table.without(is_repeat.sort_index().to_numpy(), "repeats of an event")
    if state:
        is_out, is_in = table[state].fits(_OUT_OF_SERVICE), table[state].fits(_IN_SERVICE)
        is_odd = ~(is_out | is_in | table[state].fits(f"{_MASKS}|"))
        if is_odd.any() and (is_in.any() or lists_events(table)):
            raise suspect_row(table, state, int(is_odd.argmax()), "is no state that Slurm has")
        table = table.without(is_in & ~is_out, "nodes that were not down or drained")
    return table
