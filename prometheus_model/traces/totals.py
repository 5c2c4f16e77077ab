"""Totals among a trace's columns or devices. A name suggests one, and the numbers decide."""

import math
from collections.abc import Mapping

import numpy as np

from ..core.intervals import Bools, Floats
from ..tables.headings import key, matching
from ..tables.rows import suspect_row
from ..tables.table import Table
from .columns import Columns
from .series import TOTAL, family_of, gpus_among, undecided

_STATISTIC = r"(.* )?(average|avg|mean|median|count|max|min|peak)(imum)?([ _:]\D*)?"
_NEAR = 0.02  # meters and rounding differ by this share


def checked_total(table: Table, columns: Columns, total: Floats, parts: Floats) -> Floats:
    """A total, if it is the sum of the other columns of power or of the GPUs among them."""
    are_read = ~np.isnan(parts).all(axis=1)
    are_gpus = np.isin(columns.of_total, gpus_among(columns.of_total, table.headings))
    for some in (parts[are_read], parts[are_read & are_gpus]):
        misses = np.abs(np.nansum(some, axis=0) - total) > _NEAR * np.abs(total)
        if misses.sum() <= 0.1 * np.isfinite(total).sum():
            # A spreadsheet's sum takes a missing part for zero.
            whole = some.sum(axis=0)
            return np.where(np.isnan(total) | (np.isnan(whole) & ~misses), whole, total)
    why = f"{table.headings[columns.powers[0]]!r} is not the sum of the rest of its row, so "
    raise undecided([*columns.of_total, *columns.powers], table.headings, "`power_columns`", why)


def total_rows(
    table: Table, name: str, power: str, watts: Floats, settled: Mapping[str, bool]
) -> Bools:
    """The rows of a statistic, or of a total that the other rows add up to, by their labels.

    It stops at a total that they do not add up to, and at an odd device that they do.
    """
    codes, labels = table[name].distinct()
    sums = np.bincount(codes, np.nan_to_num(watts))
    if matching([power], [TOTAL]) and len(sums) > 1 and not np.ptp(sums) and name not in settled:
        raise suspect_row(table, name, int(codes.argmax()), f"repeats another's {power!r}")
    is_statistic = labels.fits(_STATISTIC)
    is_total = np.array(labels.fits(TOTAL) & ~is_statistic)
    is_named, doubt = is_total | is_statistic, ""
    rest = sums * ~is_named
    if is_named.all():
        return np.zeros(len(table), bool)
    if is_total.any():
        if not math.isclose(sums[is_total].sum(), rest.sum(), rel_tol=_NEAR):
            doubt = "is called a total, and is not the sum of the others"
    elif name not in settled and (rest > 0).sum() > 2:
        families = [family_of(key(text)) + "-" * text.startswith("-") for text in labels.texts()]
        top, share = int(rest.argmax()), rest.max() / (rest.sum() - rest.max())
        is_as_much = share > 1 - _NEAR and (share < 1 + _NEAR or len({*families}) == 2)
        if is_as_much and families.count(families[top]) == 1:
            is_total[top], doubt = True, "may be a total of the others"
    if doubt and not settled.get(name):
        raise suspect_row(table, name, int(is_total[codes].argmax()), doubt)
    return (is_statistic if doubt else is_named)[codes]
