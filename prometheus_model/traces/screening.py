"""Which rows of a trace are readings of power."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..core.errors import warn
from ..tables.headings import matching
from ..tables.rows import ask_about, without_totals
from ..tables.table import Table
from .columns import Columns
from .devices import without_other_series


def _is_cut_off(table: Table, columns: Columns) -> bool:
    """Whether the last line stops short of the form that all those before it have."""
    rows = range(max(0, len(table) - 100), len(table))
    filled = [name for name in table if table[name].text(rows[-1])]
    if len(rows) < 4 or not filled or not (table.ends_mid_line or filled[-1] != [*table][-1]):
        return False
    if {*filled}.isdisjoint(columns.powers) and (table.ends_mid_line or len(filled) == 1):
        return True
    *before, last = table[filled[-1]].at(rows).without_missing().texts()
    *forms, form = (re.sub(r"\d", "1", cell) for cell in [*filter(None, before), last])
    if form.isdecimal() and len(last) < 20 and "".join(forms).isdecimal():  # it would lose a digit
        is_short = len(forms) > 10 and len(form) < min(map(len, forms))
        is_cut = is_short and 0 < 8 * int(last) <= max(map(float, filter(None, before)))
    else:
        tails, tail = {text.lstrip("-1") for text in forms}, form.lstrip("-1")
        is_cut = len(tails) == 1 and tail not in tails and tails.pop().startswith(tail)
    return bool(last) and is_cut and filled[-1] in (*columns.time, *columns.powers)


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
    if _is_cut_off(table, columns):
        warn(f"{table.place(len(table) - 1)} is cut off, and is left out")
        table = table.without(np.arange(len(table)) == len(table) - 1, "a line that is cut off")
    labels = {*table} - {*columns.powers, *columns.of_total}
    table = without_totals(table, columns.time, labels)
    flags = matching({*table} - {*settled}, [r"(.*_)?(quality|status|flag|valid(ity)?)"])
    ask_about(table, flags, "bad|invalid|error|fault|stale|false", "may mark a bad reading")
    open_series = [name for name in columns.series if name not in settled]
    return without_other_series(table, replace(columns, series=open_series))
