"""A trace's readings in watts, by the unit and the scale that the file gives them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow.compute as pc

from ..core.errors import InputError, blame, warn
from ..core.intervals import Bools, Floats
from ..core.text.quantities import read_quantity
from ..core.text.units import read_unit
from ..tables.cells import Column, stacked
from ..tables.headings import POWER_UNIT, key, matching, scale_of, split_unit
from ..tables.numbers import read_numbers
from ..tables.rows import suspect_row
from ..tables.table import Table, listed
from .columns import Columns
from .series import DCGM_POWER, metric_of

_AVERAGED = r"(?i)(?<![a-z])(avg|average[ds]?|mean|rolling|smoothed|\d+[ _-]?min(ute)?s?)(?![a-z])"
_FAR = 100  # times the usual reading
_WATT = read_unit("W")
_MOST_MEGAWATTS = 20_000  # more than this is likely to be mW, in a heading put in capitals
# What meters and DCGM write for no reading: the ends of the integers, and rows of nines.
_PLACEHOLDERS = [2**n - less for n in (15, 16, 31, 32) for less in (0, 1)]
_PLACEHOLDERS += [10**n - 1 for n in range(4, 11)] + [2**47 + n for n in range(4)] + [2.0**63]
_PLACEHOLDERS += [999.9, 3276.7, 6553.5, 9999.9]  # the same, in tenths
# What spreadsheets and NVIDIA's tools write in place of a number.
_ERRORS = r"#[\w/]+[!?]|#+|err(!|or|:\d+)|not supported|(nan|n/a) ?[kmg]?w"


def unit_columns(table: Table) -> list[str]:
    return matching(table.headings, ["(power_|metadata_)?units?|uom"])


@cache
def watts_in(unit: str) -> float:
    """The watts in a unit, which may have a number in front."""
    read = read_quantity(unit if unit[:1].isdigit() else f"1 {'W' if unit == 'w' else unit}")
    if read.unit.dimension != _WATT.dimension or read.unit.logarithmic or not read.number:
        raise InputError(f"{unit!r} is not a unit of power, such as W, kW or MW")
    return float(read.base)


def _with_units(table: Table, name: str, beside: list[str]) -> tuple[Column, str | None]:
    """A column and its unit, from its heading or a column of units. Mixed units go in the cells."""
    column = table[name]
    if stated := split_unit(metric_of(column.heading), POWER_UNIT)[1]:
        return column, stated
    for units in (table[other] for other in beside):
        if len(kinds := {*units.distinct()[1].texts()} - {""}) < 2:
            return column, next(iter(kinds), None)
        if not units.fits(f"{POWER_UNIT}|").all():
            option = f'`where="{key(units.heading)}=..."`'
            raise InputError(f"{units.heading!r} holds {listed(kinds)}; keep one with {option}")
        both = pc.binary_join_element_wise(column.cells, units.cells, " ")
        is_missing = column.without_missing(_ERRORS).are_empty()
        return replace(column, values=both).blanked(is_missing), None
    return column, None


def _scale_elsewhere(table: Table) -> str | None:
    """Why no heading's unit can be taken as it stands, if there is a reason."""
    if re.search(r"(?i)in (thousands|millions)|['’]000|[x×] ?1,?000\b", table.title):
        return "the title gives a scale"
    for name in matching(table.headings, ["(.*_)?(multiplier|scale(_factor)?)"]):
        if not table[name].fits(r"1([.,]0*)?|").all():
            return f"the column {name!r} may scale the readings"
    return None


def _are_codes(numbers: Floats) -> Bools:
    """Which numbers stand for no reading. Each row holds one column of the table."""
    sizes, found = np.abs(numbers), np.zeros(numbers.shape, bool)
    if np.isin(np.nanmax(sizes, axis=1, initial=0), _PLACEHOLDERS).any():
        found = np.isin(sizes, _PLACEHOLDERS)
        greatest = np.nanmax(sizes, axis=1, where=~found, initial=0, keepdims=True)
        found &= sizes > 1.25 * np.where(greatest > 0, greatest, greatest.max() or np.inf)
    is_below = numbers < 0
    are_all_codes = np.isin(numbers[is_below & ~found], (-1, -9, -99, -999, -9999)).all()
    return found | (is_below & are_all_codes)


def _read_numbers(columns: Sequence[Column], commas: bool) -> tuple[Floats, Bools]:
    """As `read_numbers`, with a row for each column and NaN for whatever cannot be a reading."""
    cells = stacked(columns)
    is_error = np.zeros(len(cells), bool) if cells.is_typed else cells.says(_ERRORS)
    numbers, bare = read_numbers(cells.blanked(is_error), _WATT, commas)
    numbers, bare = numbers.reshape(len(columns), -1), bare.reshape(len(columns), -1)
    if (is_none := is_error | _are_codes(numbers).ravel()).any():
        first = int(is_none.argmax())
        where = f"as {cells.text(first)!r} on {cells.place(first)}"
        warn(f"values that stand for no reading, and are left out: {is_none.sum():,}, {where}")
        numbers = np.where(is_none.reshape(bare.shape), np.nan, numbers)
    return numbers, bare & ~np.isnan(numbers)


def read_watts(
    table: Table, names: Sequence[str], given: str | None, commas: bool, last: str = ""
) -> tuple[Floats, list[str]]:
    """Columns' watts, a row for each, and their units: their own, that `given`, or the `last`."""
    beside, scaled = unit_columns(table), _scale_elsewhere(table)
    columns, stated = zip(*(_with_units(table, name, beside) for name in names), strict=True)
    watts, bare = _read_numbers(columns, commas)
    labels = [key(table[name].first()) for name in table.cells.keys() - names] * (not all(stated))
    is_dcgm, units = any(re.search(DCGM_POWER, label) for label in labels), dict[str, float]()
    for name, own, numbers, is_bare in zip(names, stated, watts, bare, strict=True):
        heading, doubt = metric_of(table.headings[name]), scaled
        if not is_bare.any():
            units |= {} if np.isnan(numbers).all() else {"each cell's own unit": np.nan}
            continue
        if (scale := scale_of(heading)) is None:
            doubt = f"the scale in the heading {heading!r} is unclear"
        elif own in ("mw", "Mw") or (own == "MW" and numbers[is_bare].max() > _MOST_MEGAWATTS):
            doubt = f"{heading!r} could be in mW or MW"
        if doubt and not given:
            raise InputError(
                f'{doubt}; say what a reading of 1 is, as in `unit="kW"` or `unit="0.1 W"`'
            )
        usual = "W" if is_dcgm or re.search(DCGM_POWER, key(heading)) else last
        if not (unit := given if doubt else own or given or usual):
            is_mixed = (is_bare != ~np.isnan(numbers)).any()
            where = f"{table.place(int(is_bare.argmax()))}: " * bool(is_mixed)
            raise InputError(
                f'{where}the power in {heading!r} has no unit; give it, as in `unit="W"`'
            )
        unit = unit if doubt or scale == 1 else f"{scale:,} {unit}"
        with blame(f"column {heading!r}"):
            units[unit] = watts_in(unit)
        np.multiply(numbers, units[unit], out=numbers, where=is_bare)
    if given and any(size != watts_in(given) for size in units.values()):
        warn("the file states its own unit of power, so `unit` is not used")
    return watts, [*units]


def _check_readings(table: Table, name: str, watts: Floats) -> None:
    """Stop at a reading below zero or far above the others, and remark on a stray zero."""
    top, least = np.nanmax(watts, initial=0), np.nanmin(watts, initial=np.inf)
    if least < 0:
        raise suspect_row(table, name, int((watts < 0).argmax()), "is below zero")
    if len(watts) <= 5 or not top:
        return
    near, zeros = (watts > top / _FAR).sum(), (watts == 0).sum()
    is_sum = watts[-1] == top and np.isclose(np.nansum(watts[:-1]), top, rtol=1e-6)
    if is_sum or near <= min(2 + len(watts) / 100, (watts > 0).sum() - 1):
        reason = "is the sum of the readings above" if is_sum else f"is over {_FAR} times the rest"
        raise suspect_row(table, name, int(np.nanargmax(watts)), reason)
    if 0 < zeros <= near / 20 and near == (watts > 0).sum() and watts[0] and watts[-1]:
        where = table[name].place(int((watts == 0).argmax()))
        warn(f'{where}: 0 is taken as a reading; if it stands for none, give `where="{name}!=0"`')


def checked_parts(
    table: Table, columns: Columns, watts: Floats, settled: Mapping[str, bool]
) -> Floats:
    """The watts of each device that has a column and gives readings."""
    by_column = dict(zip(columns.powers, watts, strict=True))
    for name in () if any(map(settled.get, by_column)) else by_column:
        if name not in settled:
            _check_readings(table, name, by_column[name])
    silent = [table.headings[name] for name, some in by_column.items() if np.isnan(some).all()]
    if len(silent) == len(by_column):
        raise InputError(f"there are no readings in {listed(silent)}")
    if silent:
        warn(f"there are no readings in {listed(silent)}; the total is of the other columns")
    for heading in (metric_of(table.headings[name]) for name in by_column):
        if re.search(_AVERAGED, key(heading)):
            warn(f"{heading!r} is an average, so the swing and the ramps may be understated")
            break
    if len(columns.power) < len(watts):
        watts = np.array([np.fmax.reduce([by_column[n] for n in names]) for names in columns.power])
    return watts[~np.isnan(watts).all(axis=1)] if silent else watts
