"""Which rows of a log are faults, by the columns that play no other role."""

from collections.abc import Collection

from ..core.errors import InputError
from ..tables.cells import MISSING
from ..tables.headings import matching
from ..tables.rows import ask_about
from ..tables.table import Table

_YES, _NO = r"true|yes|y|t|x|1(\.0*)?", r"false|no|n|f|0(\.0*)?"
_IS_FAULT = r"(is_|was_|has_)?(fault|faulty|failure|fail|failed|event|unplanned|unexpected)(_flag)?"
_IS_NOT = (
    r"(is_|was_)?(planned|scheduled|maintenance|false_(alarm|positive)|censored|test|duplicate"
    r"|ok|healthy|success|passed)(_flag)?"
)
_DESCRIBES = (
    r"(.*_)?(type|kind|class|category|reason|cause|event|state|status|severity|level|priority"
    r"|result|outcome|resolution|desc|description)"
)
_NO_FAULT = (
    r"(.*[^a-z])?(planned|scheduled|maint|maintenance|upgrade|decommission(ed)?|reboot asap"
    r"|false[ _-](alarm|positive)|no[ _-](fault|error|failure)s?([ _-]found)?)([^a-z].*)?"
    r"|info|informational|notice|debug|ok|healthy|normal|success|succeeded|pass|passed|duplicate"
    r"|cancell?ed|heartbeat"
)
_COUNTS = r"(n_|num_|number_of_)?(faults|failures|occurrences|events)|(.*_)?(count|quantity|qty)"


def only_faults(table: Table, others: Collection[str]) -> tuple[Table, list[str]]:
    """The rows that are faults, and the `others` that said so. It stops if that is unclear."""
    used = []
    for name in matching(others, [f"{_IS_FAULT}|{_IS_NOT}"]):
        column = table[name]
        is_yes, is_blank = column.fits(_YES), column.fits(f"{_NO}|{MISSING}")
        is_flag, marks_faults = (is_yes | is_blank).all(), bool(matching([name], [_IS_FAULT]))
        if marks_faults and not is_flag and not matching([name], ["event|failure"]):
            ask_about(table, [name], f"{_NO}|{MISSING}", "may mark a row that is no fault")
        elif is_flag or marks_faults:  # a column that names what happened, and is empty if nothing
            is_other = is_blank if marks_faults else is_yes
            if is_other.all() and column.find(".+"):
                raise InputError(
                    f'by {name!r}, no row is a fault; `where="{name}=*"` counts them all'
                )
            if not is_other.all():
                table = table.without(is_other, f"rows that {name!r} marks as no fault")
                used.append(name)
    ask_about(table, matching(others, [_DESCRIBES]), _NO_FAULT, "may mark a row that is no fault")
    for name in matching(others, [_COUNTS]):
        if not matching([name], [r"(gpu|cpu|core)s?_.*"]) and (
            count := table[name].find(r"0|[2-9]|\d\d+")
        ):
            raise InputError(
                f"the column {name!r} holds counts, such as {count}; give each fault a row of its "
                f'own, or count each row once with `where="{name}=*"`'
            )
    for name in matching(others, ["(.*_)?(state|status|result|outcome)"]):
        if table[name].find("fail(ed|ure)?|error"):
            ask_about(table, [name], "completed?|finished|done", "may mark a row that is no fault")
    return table, used
