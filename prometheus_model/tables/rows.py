"""Which rows of a table are its data: those that the user selects, and no totals."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pyarrow.compute as pc

from ..core.errors import InputError, blame, warn
from .cells import literal
from .headings import named
from .table import Table, listed

_TOTALS = (
    r"(grand |sub-?)?(totals?|totale?s?|sum|summe|gesamt|average|avg|mean|median|count|overall)"
    r"( of .*| \(.*\)|[ _](power|load|gpus|nodes|all))?:?|.* (total|sum|count|average)"
)
# These could name a node, so they mark a total only in a row that has no time.
_FOOTERS = r"(totals?|all)([ :].*)?|(max|min)(imum)?|peak|\(\d+ rows?\)"
_MOST_FOOTERS = 10


def select(table: Table, where: str | Sequence[str]) -> tuple[Table, dict[str, bool]]:
    """The rows that meet conditions such as `state=DOWN*,DRAIN`, and the columns they name.

    Each column comes with whether its condition says what to keep, and not what to leave out.
    """
    columns = {}
    for condition in [where] if isinstance(where, str) else where:
        with blame("`where`"):
            if not (found := re.fullmatch(r"(.+?)(!?=)(.*)", condition)):
                raise InputError(f"{condition!r} must be as in state=DOWN or state!=PLANNED")
            name = named(table.headings, found[1])
            values = (literal(value.strip()).replace(r"\*", ".*") for value in found[3].split(","))
            is_kept = table[name].fits("|".join(values)) == (found[2] == "=")
            if not is_kept.any():
                held = listed(table[name].distinct()[1].texts())
                raise InputError(f"no row has {condition!r}; that column holds {held}")
        table = table.without(~is_kept, f"rows that fail {condition!r}")
        columns[name] = found[2] == "="
    return table, columns


def without_totals(table: Table, keys: Sequence[str], others: Iterable[str]) -> Table:
    """The table less the rows that are called a total.

    In the `keys`, the last of which is the time, the word is enough. In one of the `others` it may
    be a part of a remark, so the row must also have no time, or else be at the foot of the table.
    """
    is_total = np.zeros(len(table), bool)
    for column in (table[name] for name in keys if not table[name].is_typed):
        is_total |= column.says(_TOTALS) | pc.ends_with(column.cells, " Total").to_numpy()
    rows = np.arange(len(table))[-_MOST_FOOTERS:]
    if keys:
        time = table[keys[-1]]
        rows = np.flatnonzero(time.are_empty() if time.is_typed else time.says(r"\D*|\(.*"))
    for name in {*keys, *others} if len(rows) else ():
        is_total[rows] |= table[name].at(rows).fits(f"{_TOTALS}|{_FOOTERS}")
    if not keys:
        is_total[rows] = np.logical_and.accumulate(is_total[rows][::-1])[::-1]
    return table if is_total.all() else table.without(is_total, "totals")


def suspect_row(table: Table, name: str, row: int, reason: str) -> InputError:
    """The error for a cell that may put its row outside the data, with both ways to settle it."""
    value = table[name].text(row)
    typed = value.replace(",", "*") if re.fullmatch(r"[\w .,:+-]{0,40}", value) else "..."
    return InputError(
        f"{table[name].place(row)}: {value[:80]!r} {reason}; leave such rows out with "
        f'`where="{name}!={typed}"`, or keep them with `where="{name}=*"`'
    )


def ask_about(table: Table, names: Collection[str], pattern: str, reason: str) -> None:
    """Stop if some rows, and not all, have a cell that fits a pattern in one of some columns."""
    for name in names:
        if (fits := table[name].fits(pattern)).any() and not fits.all():
            raise suspect_row(table, name, int(fits.argmax()), reason)


def twins(table: Table, names: Collection[str]) -> list[str]:
    """The columns that repeat all of some names under another number, and hold other values."""
    found = {
        other: name
        for name in names
        for other in table
        if other != name and re.sub(r"_?\d+", "", other) == re.sub(r"_?\d+", "", name)
    }
    differ = any(not table.cells[other].equals(table.cells[name]) for other, name in found.items())
    return list(found) if differ and {*found.values()} == {*names} else []


def check_one_table(table: Table, others: Collection[str], is_chosen: bool, option: str) -> None:
    """Stop at the columns of a second table, or warn of them if the user has chosen a table."""
    if others:
        headings = listed([table.headings[name] for name in others])
        found = f"a second table stands beside the first, under {headings}"
        if not is_chosen:
            raise InputError(f"{found}; put one under the other, or read one alone with {option}")
        warn(f"{found}; only one is read")
