"""Which device each row of a trace is from."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.intervals import Floats, Ints
from ..tables.cells import Column
from ..tables.headings import POWER_UNIT, key, matching, split_unit
from ..tables.rows import suspect_row
from ..tables.table import Table, listed
from .columns import TIMES, Columns
from .series import DEVICE, NOT_DRAWN, POWER_WORD, by_device, family_of, other_unit, power_series

_PARTS = (
    r"(.*_)?(gpu|device|node|host|server|rack|pdu|psu|socket|outlet|channel|circuit|sensor|phase)"
)
# These say what a device is doing, or which slice of it a row is for.
_NO_DEVICE = (
    r"(.*_)?(stage|step|op|operation|kernel|layer|(micro_?)?batch|iter\w*|event|notes?|comment)"
    r"|gpu_c?i_.*|mig(_.*)?"
)
_SAMPLE = 20_000  # rows
_STRIDE = 97  # a prime, so that a sample meets every device


def without_other_series(table: Table, columns: Columns) -> Table:
    """The table less the rows that their label marks as other than a part of the power."""
    for name in columns.series:
        codes, labels = table[name].distinct()
        if len(labels) > 1:
            headings = {text: text for text in labels.texts()}
            kept = power_series(headings, dict.fromkeys(headings, "0"), f'`where="{name}=..."`')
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
    heading = table.headings[name]
    is_measured = (
        NOT_DRAWN.search(name) or other_unit(heading) or split_unit(heading, POWER_UNIT)[1]
    )
    if is_measured or matching([name], [POWER_WORD, DEVICE, _NO_DEVICE, *TIMES]):
        return False
    cells = table[name].sample()
    if name == "phase":  # of the supply, or of a training step
        return all(re.fullmatch(r"(?i)(l|phase ?)?[123abc]", cell) for cell in cells)
    if not re.match(f"{_PARTS}|.*id$", name) and all(re.fullmatch(r"[1-9]\d+", c) for c in cells):
        return False  # things are counted from 0 or 1
    return not any(re.fullmatch(r"-?\d+([.,]\d+|(\.\d+)? ?\D+)", cell) for cell in cells)


def _take_turns(labels: Ints, times: Floats) -> bool:
    """Whether labels take turns in time, each at a steady pace of its own."""
    steps = pd.Series(times).groupby(labels).diff()
    usual = steps.groupby(labels).transform("median")
    is_steady = (steps - usual).abs() <= 0.25 * usual
    repeats = steps.notna().sum()
    if repeats < max(3, len(times) / 2) or np.mean(np.diff(labels) != 0) <= 0.5:
        return False
    return bool(is_steady.sum() > 0.8 * repeats)


def _parts_rows(table: Table, name: str, rows: Ints, times: Floats) -> bool:
    """Whether a column of unknown meaning names devices. It stops if it may name something else."""
    codes, labels = table[name].at(rows).distinct()
    if not _take_turns(codes, times[rows]):
        return False
    families = {family_of(key(text)) for text in labels.texts()}
    if len(families) == 1 and re.match(_PARTS, f"{name}_{families.pop()}"):
        return True
    raise InputError(
        f"the column {name!r} tells rows apart, as {listed(labels.texts(), 3)}; if they are "
        f'devices, give `gpu_column="{name}"`; if one series, `where="{name}=*"`; or keep one '
        f'with `where="{name}=..."`'
    )


def check_no_total(table: Table, name: str, watts: Floats) -> None:
    """Stop if a device with a name unlike the others' draws as much as they do together."""
    rows = np.arange(0, len(table), _STRIDE if len(table) > _STRIDE * _SAMPLE else 1)
    codes, labels = table[name].at(rows).distinct()
    means = pd.Series(watts[rows]).groupby(codes).mean().fillna(0).to_numpy()
    top, texts = int(means.argmax()), labels.texts()
    rest = means.sum() - means[top]
    families = [family_of(key(text)) + "-" * text.startswith("-") for text in texts]
    if families.count(families[top]) > 1:
        return
    is_odd = len({*families}) == 2
    if (
        (means > 0).sum() > 2
        and 0.995 * rest < means[top]
        and (is_odd or means[top] < 1.005 * rest)
    ):
        raise suspect_row(table, name, int(rows[codes == top][0]), "may be a total of the others")


def find_devices(
    table: Table, columns: Columns, times: Floats, others: Collection[str]
) -> tuple[Ints | None, list[str]]:
    """A number for each row's device, or None if there is one, and the columns that part them.

    Each of the `others` is used too, if it would split one device's rows.
    """
    codes, used = np.zeros(len(table), int), []

    def split_by(name: str, more: Ints) -> Ints:
        used.append(name)
        return (
            np.asarray(pd.factorize(codes.astype(int) * (more.max() + 1) + more)[0])
            if used[1:]
            else more
        )

    for name in (*columns.devices, *columns.series):
        more = _codes_of(table[name], name in columns.series)
        is_row_number = more.max() == len(table) - 1 and not columns.powers[0].startswith(
            "power_draw"
        )
        if more.any() and not is_row_number:
            if len(columns.devices) == 1 and (is_empty := table[name].are_empty()).any():
                raise InputError(
                    f"{table.place(int(is_empty.argmax()))}: the column {name!r} is empty"
                )
            codes = split_by(name, more)
    for name in (name for name in others if _is_label(table, name)):
        rows = np.flatnonzero(codes == codes[0])
        rows = rows[np.argsort(times[rows], kind="stable")[:_SAMPLE]]
        if _parts_rows(table, name, rows, times):
            codes = split_by(name, _codes_of(table[name], False))
    return codes if used else None, used
