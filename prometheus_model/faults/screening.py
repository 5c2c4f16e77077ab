"""Which rows of a log are faults, by the columns that play no other role."""

from collections.abc import Collection

import numpy as np

from ..core.errors import InputError, warn
from ..core.intervals import Bools
from ..tables.cells import MISSING
from ..tables.headings import matching
from ..tables.rows import ask_about, suspect_row
from ..tables.table import Table

_YES, _NO = r"true|yes|y|t|x|1(\.0*)?", r"false|no|none|n|f|0(\.0*)?"
_IS_FAULT = r"(is_|was_|has_)?(fault|faulty|failure|fail|failed|event|unplanned|unexpected)(_flag)?"
_IS_NOT = (
    r"(is_|was_)?(planned|scheduled|maintenance|false_(alarm|positive)|censored|test|duplicate"
    r"|ok|healthy|success|passed)(_flag)?"
)
_NO_FAULT = "may mark a row that is no fault"
# The names of some columns, and the words in them that may do so.
_SUSPECT_WORDS = {
    r"(.*_)?(type|kind|class|category|reason|cause|event|state|status|result|outcome|resolution"
    r"|desc|description)": (
        r"(.*[^a-z])?(planned|scheduled|maint|maintenance|upgrade|decommission(ed)?|reboot asap"
        r"|false[ _-](alarm|positive)|no[ _-](fault|error|failure)s?)([^a-z].*)?"
        r"|info|duplicate|cancell?ed|heartbeat"
    ),
    r"(.*_)?(severity|level)": "info|informational|notice|debug|ok",
}
_RESULT = r"((node|job|test|check|health)_)?(state|status|result|outcome|health)"
_WENT_WELL = "ok|healthy|normal|success|succeeded|pass|passed|completed?|finished|done"
_WENT_BADLY = "fail(ed|ure)?|error|fault|down|critical|unhealthy"
_COUNTS = r"(n_|num_|number_of_)?(faults|failures|occurrences|events|count)|(fault|failure)_count"


def _lacks_cause(table: Table, name: str, start: str) -> Bools:
    """The rows that are no fault, by a column that names each fault's cause.

    A blank may be a cause that nobody wrote down. In a table of lifetimes it is a survivor, and
    those are the most, and share the date on which the watch ended.
    """
    is_none = table[name].fits(_NO)
    is_blank = table[name].fits(MISSING) & ~is_none
    if is_blank.all() or not is_blank.any():
        return is_none
    if is_blank.mean() <= 0.5:
        warn(f"rows with no {name!r}: {is_blank.sum():,}; each is counted as a fault")
        return is_none
    ends = np.bincount(table[start].at(np.flatnonzero(is_blank)).distinct()[0])
    if 2 * ends.max() <= is_blank.sum():
        raise suspect_row(table, name, int(is_blank.argmax()), _NO_FAULT)
    return is_none | is_blank


def ask_about_others(table: Table, others: Collection[str], has_events: bool) -> None:
    """Stop at words or counts that may make a row no fault, or several."""
    for names, words in _SUSPECT_WORDS.items():
        ask_about(table, matching(others, [names]), words, _NO_FAULT)
    if not has_events:  # where each end has a row, half of the rows go well
        results = [name for name in matching(others, [_RESULT]) if table[name].find(_WENT_BADLY)]
        ask_about(table, results, _WENT_WELL, _NO_FAULT)
    for name in matching(others, [_COUNTS]):
        if count := table[name].find(r"0|[2-9]|\d\d+"):
            raise InputError(
                f"the column {name!r} holds counts, such as {count}; give each fault a row of its "
                f'own, or count each row once with `where="{name}=*"`'
            )


def only_faults(table: Table, start: str, others: Collection[str]) -> tuple[Table, list[str]]:
    """The rows that are faults, and the `others` that said so. It stops if that is unclear."""
    used = []
    for name in matching(others, [f"{_IS_FAULT}|{_IS_NOT}"]):
        is_yes, marks_faults = table[name].fits(_YES), matching([name], [_IS_FAULT])
        if (is_yes | table[name].fits(f"{_NO}|{MISSING}")).all() and table[name].find(".+"):
            is_other = ~is_yes if marks_faults else is_yes
        elif marks_faults:
            is_other = _lacks_cause(table, name, start)
        else:
            continue
        if is_other.all():
            raise InputError(f'by {name!r}, no row is a fault; `where="{name}=*"` counts them all')
        table = table.without(is_other, f"rows that {name!r} marks as no fault")
        used.append(name)
    return table, used
