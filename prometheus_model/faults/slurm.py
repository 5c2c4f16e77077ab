"""What Slurm's records mean: its host lists, its jobs' endings and its nodes' states.

The rules follow the source of Slurm 24.11.
"""

import re
from collections.abc import Iterator
from itertools import chain
from math import prod

from ..core.errors import InputError, warn
from ..tables.headings import matching
from ..tables.table import Table, listed

MAX_HOSTS = 1_000_000  # in one list
_RANGES = r"\[(\d{1,9}(?:-\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*)\]"
_JOB_ID = r"job(_?id)?(_raw)?"
_NODE_FAULT = "node_fail(ed|ure)?|boot_fail|nf|bf"
_ONLY_OF_JOBS = (
    rf"{_NODE_FAULT}|cancelled( by .*|\+)|timeout|out_of_me.*|preempted|requeued|deadline"
)
_OF_JOBS = (
    f"{_ONLY_OF_JOBS}|completed|completing|cancell?ed|failed|running|pending|suspended|resizing"
    "|revoked|succeeded|success|finished|killed|done|exit|cd|ca|f|to|oom|pd|pr|r|"
)
# A state may end in a flag, such as * for a node that does not respond.
_OUT_OF_SERVICE = (
    r"(down|drain(ed|ing)?|drng|fail(g|ing)?|inval|unk|offline|not_?ready)[*~#!%$@^+]?"
)
_IN_SERVICE = (
    r"(up|online|ready|idle|alloc(ated)?|mix(ed)?|comp|futr|future|maint|boot|resv|resm|plnd|block)"
    r"[*~#!%$@^+-]?"
)


def _numbers(ranges: str) -> list[tuple[range, int]]:
    """Each range in the brackets of a host list, with the digits to pad its numbers to."""
    ends = [part.split("-") for part in ranges.split(",")]
    if any(int(end[0]) > int(end[-1]) for end in ends):
        raise InputError(f"the range in [{ranges[:60]}] runs backwards")
    return [(range(int(end[0]), int(end[-1]) + 1), len(end[0])) for end in ends]


def _expanded(pieces: list[str]) -> Iterator[str]:
    """The names made by some text, a set of ranges, more text, and so on."""
    if len(pieces) == 1:
        yield pieces[0]
        return
    for numbers, width in _numbers(pieces[1]):
        for number in numbers:
            yield from (f"{pieces[0]}{number:0{width}}{rest}" for rest in _expanded(pieces[2:]))


def hosts_in(text: str) -> tuple[int, Iterator[str]]:
    """How many nodes a list such as `gpu-[01-04,07],cpu1` has, and their names.

    Any other text is one node.
    """
    listing = re.sub(r"\{(\d+)\.\.(\d+)\}", r"[\1-\2]", text)  # as a shell has it
    if re.fullmatch(r"([^\W\d][\w.-]*?)\d+([; ]+\1\d+)+", text[:2000]):
        listing = re.sub("[; ]+", ",", text)
    items = [item.strip() for item in re.findall(r"(?:\[[^\][]*\]|[^,])+", listing)]
    pattern = rf"[^\W\d][\w.-]*(?:{_RANGES}[\w.-]*){{0,8}}"
    if not items or not all(re.fullmatch(pattern, item) for item in items):
        return 1, iter([text])
    lists = [re.split(_RANGES, item) for item in dict.fromkeys(items)]
    sizes = ([sum(len(r) for r, _ in _numbers(part)) for part in pieces[1::2]] for pieces in lists)
    if (count := sum(map(prod, sizes))) > MAX_HOSTS:
        raise InputError(f"a host list may name at most {MAX_HOSTS:,} nodes")
    return count, chain.from_iterable(map(_expanded, lists))


def job_endings(table: Table) -> str | None:
    """The column that best says how each job ended, if this is a log of jobs and not of faults.

    A log of faults may name the job that each one hit, but it does not lead with it.
    """
    first = next(iter(table))
    leads_with_job = re.fullmatch(_JOB_ID, first) or re.fullmatch("node_?list", first)
    for name in matching(table.headings, ["job_?(state|status)", "state|status|stat|st"]):
        state = table[name]
        is_telling = state.find(f"{_ONLY_OF_JOBS}|exit") and state.find("completed|cd|done")
        is_usual = state.fits(_OF_JOBS).mean() > 0.5
        if (is_usual and is_telling) or (leads_with_job and (is_usual or state.find(_NODE_FAULT))):
            return name
        leads_with_job = None
    if not matching(table.headings, [_JOB_ID]):
        return None
    codes = matching(table.headings, ["exit_?(code|status)"])
    lists = matching(table.headings, ["node_?list"]) if leads_with_job else []
    return next(iter([name for name in codes if table[name].find("0(:0)?")] + lists), None)


def failed_jobs(table: Table, state: str, is_settled: bool) -> Table:
    """The jobs that a node's failure ended, or those that the user selected, less any steps."""
    for name in matching(table.headings, [_JOB_ID]):
        is_step = table[name].fits(r"\d[\d_+]*\.\w+\+?") & (not table[name].is_typed)
        table = table if is_step.all() else table.without(is_step, "steps of jobs")
    if is_settled:
        return table
    is_fault, advice = table[state].fits(_NODE_FAULT), f'`where="{state}=NODE_FAIL,FAILED"`'
    if not is_fault.any():
        held = listed(table[state].distinct()[1].texts())
        raise InputError(
            f"this is a log of jobs, and none ended in NODE_FAIL; {state!r} holds {held}. "
            f'Say which are faults with `where="{state}=..."`'
        )
    if failed := table[state].fits("failed").sum():
        warn(
            f"jobs that ended in FAILED: {failed:,}; they are not counted, unless you give {advice}"
        )
    return table.without(~is_fault, "jobs that no node's failure ended")


def node_states(table: Table, end: str | None) -> str | None:
    """The column that gives a node's state from each start to its `end`, if there is one."""
    for name in matching(table.headings, ["(node_)?(state|status)"]):
        # If only open repairs are down, it gives the state today.
        was_down = table[name].fits(_OUT_OF_SERVICE)
        was_down &= ~table[end].without_missing().are_empty() if end else True
        if ("time_start" in table or was_down.any()) and table[name].fits(
            f"{_OUT_OF_SERVICE}|{_IN_SERVICE}|"
        ).all():
            return name
    return None


def outages(table: Table, node: str, state: str | None) -> Table:
    """The events in which a node was out of service, by their `state` if that is to be judged."""
    if "time_start" in table and (is_clusters := table[node].are_empty()).any():
        table = table.without(is_clusters, "events of the whole cluster")
    if state:
        table = table.without(table[state].fits(_IN_SERVICE), "nodes that were not down or drained")
    if not len(table):
        raise InputError('no event is of a node that is down; `where="state=*"` counts them all')
    return table
