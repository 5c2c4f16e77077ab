"""Which rows of a table are its data: those that the user selects, and no totals."""

import re
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pyarrow.compute as pc

from ..core.errors import InputError, blame
from .cells import literal
from .headings import named
from .table import Table, listed

_TOTALS = (
    r"(grand |sub-?)?(totals?|totale?s?|sum|summe|gesamt|average|avg|mean|median|count|overall)"
    r"( of .*| \(.*\)|[ _](power|load|gpus|nodes|all))?:?|.* (total|sum|count|average)"
)


def select(table: Table, where: str | Sequence[str]) -> tuple[Table, set[str]]:
    """The rows that meet conditions such as `state=DOWN*,DRAIN`, and the columns they name."""
    columns = set()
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
        columns.add(name)
    return table, columns


def without_totals(table: Table, labels: Iterable[str], also: str = "total") -> Table:
    """The table less the rows that are called a total, or `also`, in a column of labels."""
    is_total = np.zeros(len(table), bool)
    for column in (table[name] for name in {*labels} if not table[name].is_typed):
        is_total |= (
            column.says(f"{_TOTALS}|{also}") | pc.ends_with(column.cells, " Total").to_numpy()
        )
    return table if is_total.all() else table.without(is_total, "totals")


def ask_about(table: Table, names: Collection[str], pattern: str, doubt: str) -> None:
    """Stop if some rows, and not all, have a cell that fits a pattern in one of some columns."""
    for name in names:
        fits = table[name].fits(pattern)
        if fits.any() and not fits.all():
            row = int(fits.argmax())
            value = table[name].text(row)
            typed = value if re.fullmatch(r"[\w .-]{0,40}", value) else "..."
            raise InputError(
                f"{table[name].place(row)}: {value[:80]!r} {doubt}; leave such rows out with "
                f'`where="{name}!={typed}"`, or keep them with `where="{name}=*"`'
            )


def check_one_table(table: Table, names: Collection[str], advice: str) -> None:
    """Refuse a second table beside the first, which has some columns again under a number."""
    twins = {
        other: name
        for name in names
        for other in table
        if other != name and re.sub(r"_?\d+", "", other) == re.sub(r"_?\d+", "", name)
    }
    differ = any(not table.cells[other].equals(table.cells[name]) for other, name in twins.items())
    if differ and {*twins.values()} == {*names}:
        headings = listed([table.headings[name] for name in twins])
        raise InputError(f"a second table stands beside the first, under {headings}; {advice}")
