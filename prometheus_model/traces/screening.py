"""Which rows of a trace are readings of power."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import warn
from ..core.intervals import Bools
from ..tables.headings import matching
from ..tables.rows import ask_about, without_totals
from ..tables.table import Table
from .columns import Columns
from .devices import without_other_series


def _stops_short(cell: str, others: Sequence[str]) -> bool:
    """Whether a cell has only the beginning of the form that all of some others have."""
    *forms, form = (re.sub(r"\d", "1", text) for text in [*others, cell])
    if form.isdecimal() and len(cell) < 20 and "".join(forms).isdecimal():  # it would lose a digit
        is_short = len(forms) > 10 and len(form) < min(map(len, forms))
        return is_short and 0 < 8 * int(cell) <= max(map(float, others))
    tails, tail = {text.lstrip("-1") for text in forms}, form.lstrip("-1")
    return bool(cell) and len(tails) == 1 and tail not in tails and tails.pop().startswith(tail)


def _last_is_cut_off(table: Table, columns: Columns) -> bool:
    """Whether the last line lacks its end, and with it a reading or a part of one."""
    rows = range(max(0, len(table) - 100), len(table))
    filled = [name for name in table if table[name].text(rows[-1])]
    if len(rows) < 4 or not filled or not (table.ends_mid_line or filled[-1] != [*table][-1]):
        return False
    if {*filled}.isdisjoint(columns.powers) and (table.ends_mid_line or len(filled) == 1):
        return True
    *before, last = table[filled[-1]].at(rows).without_missing().texts()
    is_used = filled[-1] in (*columns.time, *columns.powers)
    return is_used and _stops_short(last, [*filter(None, before)])


def _cut_off(table: Table, columns: Columns) -> Bools:
    """The lines that stop within a reading. Before the last, the cells after it are empty too."""
    names, found = [*table], np.zeros(len(table), bool)
    name = next(filter({*columns.powers}.__contains__, reversed(names)))
    if after := names[names.index(name) + 1 :]:
        is_short = table[after[0]].are_empty() & table[after[-1]].are_empty()
        if 0 < is_short.sum() < len(table) / 2:
            codes, cells = table[name].at(np.flatnonzero(is_short)).without_missing().distinct()
            usual = table[name].at(np.flatnonzero(~is_short)[:100]).sample()
            found[is_short] = np.array([_stops_short(x, usual) for x in cells.texts()])[codes]
    found[-1] |= _last_is_cut_off(table, columns)
    return found


def _without_messages(table: Table) -> Table:
    """The table less the sentences that nvidia-smi and dcgmi print among their rows."""
    first, *others = table
    is_message = table[first].says(r".*[a-z]:? [a-z]+ [a-z].*") & bool(others)
    if not is_message.any():
        return table
    for name in others:
        is_message &= table[name].are_empty()
    for row in np.flatnonzero(is_message)[:1]:
        warn(f"{table.place(row)} is a message, and is left out: {table[first].text(row)[:200]!r}")
    return table if is_message.all() else table.without(is_message, "messages")


def rows_with_readings(table: Table, columns: Columns, settled: Collection[str]) -> Table:
    """The table less messages, a line that is cut off, totals and series of other things."""
    table = _without_messages(table)
    if (is_cut := _cut_off(table, columns)).any():
        warn(f"{table.place(int(is_cut.argmax()))} is cut off, and any such line is left out")
        table = table.without(is_cut, "lines that are cut off")
    labels = {*table} - {*columns.powers, *columns.of_total}
    table = without_totals(table, columns.time, labels)
    flags = matching({*table} - {*settled}, [r"(.*_)?(quality|status|flag|valid(ity)?)"])
    ask_about(table, flags, "bad|invalid|error|fault|stale|false", "may mark a bad reading")
    open_series = [name for name in columns.series if name not in settled]
    return without_other_series(table, replace(columns, series=open_series))
