"""Which device each row of a trace is from."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.intervals import Floats, Ints
from ..tables.cells import Column, refuse
from ..tables.headings import POWER_UNIT, matching, split_unit
from ..tables.table import Table, listed
from .columns import TIMES, VALUE, Columns
from .series import NOT_DRAWN, POWER_WORD, by_device, other_unit, power_series

_NUMBERED = r".*(gpu|device|node|host|rack|pdu|psu|socket|outlet|channel|circuit|sensor|id$)"
# These say what a device is doing, or which slice of it a row is for.
_NO_DEVICE = (
    r"(.*_)?(stage|step|op|operation|kernel|layer|(micro_?)?batch|iter\w*|event|notes?|comment)"
    r"|gpu_c?i_.*|mig(_.*)?"
)
_SAMPLE = 20_000  # rows


def without_other_series(table: Table, columns: Columns) -> Table:
    """The table less the rows that their label marks as other than a part of the power."""
    for name in columns.series:
        codes, labels = table[name].distinct()
        if len(labels) > 1:
            headings = {text: text for text in labels.texts()}
            found = power_series(headings, dict.fromkeys(headings, "0"), f'`where="{name}=..."`')
            kept = [*found[0], *found[1]]  # a total goes once its numbers have been checked
            is_other = ~np.isin(labels.texts(), kept)
            table = table.without(is_other[codes], f"rows of {listed(headings.keys() - kept, 3)}")
    return table


def _codes_of(column: Column, is_series: bool) -> Ints:
    """A number for each row's label, the same for all that name one device."""
    codes, labels = column.distinct()
    texts = [text.lower() for text in labels.texts()]
    groups = by_device(texts, {t: t for t in texts}) if is_series else [[text] for text in texts]
    first = {text: group[0] for group in groups for text in group}
    return np.asarray(pd.factorize(np.array([first[text] for text in texts], object))[0][codes])


def _is_label(table: Table, name: str) -> bool:
    """Whether a column could name things, and does not measure them or tell the time."""
    heading, cells = table.headings[name], table[name]
    has_unit = other_unit(heading) or split_unit(heading, POWER_UNIT)[1]
    if has_unit or NOT_DRAWN.search(name) or matching([name], [POWER_WORD, _NO_DEVICE, *TIMES]):
        return False
    if name == "phase":  # of the supply, or of a training step
        return all(re.fullmatch(r"(?i)(l|phase ?)?[123abc]", cell) for cell in cells.sample())
    if not re.match(_NUMBERED, name) and all(re.fullmatch(r"[1-9]\d+", c) for c in cells.sample()):
        return False  # things are counted from 0 or 1
    return not any(re.fullmatch(r"-?\d+([.,]\d+|(\.\d+)? ?\D+)", cell) for cell in cells.sample())


def _take_turns(labels: Ints, times: Floats) -> bool:
    """Whether labels take turns in time, each at a steady pace of its own."""
    steps = pd.Series(times).groupby(labels).diff()
    usual = steps.groupby(labels).transform("median")
    is_steady = (steps - usual).abs() <= 0.25 * usual
    repeats = steps.notna().sum()
    if repeats < max(3, len(times) / 2) or np.mean(np.diff(labels) != 0) <= 0.5:
        return False
    return bool(is_steady.sum() > 0.8 * repeats)


def check_no_other_labels(
    table: Table, others: Collection[str], codes: Ints, times: Floats, columns: Columns
) -> None:
    """Stop at a column of unknown meaning that may tell one device's rows apart.

    Where nothing names the readings, even one row with another label may measure another thing.
    """
    is_unnamed = matching(columns.powers, [VALUE]) and {"metric", "series"}.isdisjoint(
        columns.series
    )
    for name in (name for name in others if _is_label(table, name)):
        rows = np.flatnonzero(codes == codes[0])
        rows = rows[np.argsort(times[rows], kind="stable")[:_SAMPLE]]
        own, labels = table[name].at(rows).distinct()
        if (is_unnamed and 1 < len(labels) <= len(rows) / 2) or _take_turns(own, times[rows]):
            raise InputError(
                f"the column {name!r} tells rows apart, as {listed(labels.texts(), 3)}; if they "
                f'are devices, give `gpu_column="{name}"`; if one series, `where="{name}=*"`; or '
                f'keep one with `where="{name}=..."`'
            )


def find_devices(table: Table, columns: Columns) -> tuple[Ints, list[str]]:
    """A number for each row's device, and the columns that part them."""
    codes, used = np.zeros(len(table), int), list[str]()
    for name in (*columns.devices, *columns.series):
        more = _codes_of(table[name], name in columns.series)
        is_row_number = more.max() == len(table) - 1 and not columns.is_of_gpus
        if more.any() and not is_row_number:
            if len(columns.devices) == 1:
                refuse(table[name].are_empty(), table.place, f"the column {name!r} is empty")
            codes = pd.factorize(codes * (more.max() + 1) + more)[0] if used else more
            used.append(name)
    return codes, used
