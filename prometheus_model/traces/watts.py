"""A trace's readings in watts, by the unit and the scale that the file gives them."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow.compute as pc

from ..core.errors import InputError, blame, warn
from ..core.intervals import Floats
from ..core.text.quantities import read_quantity
from ..core.text.units import read_unit
from ..tables.cells import Column
from ..tables.headings import POWER_UNIT, key, matching, scale_of, split_unit
from ..tables.numbers import read_numbers
from ..tables.rows import suspect_row
from ..tables.table import Table, listed
from .columns import Columns
from .series import DCGM_POWER, metric_of

_AVERAGED = r"(?i)(?<![a-z])(avg|average[ds]?|mean|rolling|smoothed|\d+[ _-]?min(ute)?s?)(?![a-z])"
_FAR = 100  # times the next greatest reading
_WATT = read_unit("W")
_MOST_MEGAWATTS = 20_000  # more than this is likely to be mW, in a heading put in capitals
# What meters and DCGM write for no reading: the ends of the integers, and rows of nines.
_PLACEHOLDERS = [2**n - less for n in (15, 16, 31, 32) for less in (0, 1)]
_PLACEHOLDERS += [10**n - 1 for n in range(4, 11)] + [2**47 + n for n in range(4)] + [2.0**63]


def unit_columns(table: Table) -> list[str]:
    return matching(table.headings, ["(power_)?units?|uom"])


def watts_in(unit: str) -> float:
    """The watts in a unit, which may have a number in front."""
    read = read_quantity(unit if unit[:1].isdigit() else f"1 {'W' if unit == 'w' else unit}")
    if read.unit.dimension != _WATT.dimension or read.unit.logarithmic or not read.number:
        raise InputError(f"{unit!r} is not a unit of power, such as W, kW or MW")
    return float(read.base)


def _with_units(table: Table, name: str) -> tuple[Column, str | None]:
    """A column and its unit, from its heading or a column of units. Mixed units go in the cells."""
    column = table[name]
    if stated := split_unit(metric_of(column.heading), POWER_UNIT)[1]:
        return column, stated
    for units in (table[other] for other in unit_columns(table)):
        if len(kinds := {*units.distinct()[1].texts()} - {""}) < 2:
            return column, next(iter(kinds), None)
        if not units.fits(f"{POWER_UNIT}|").all():
            option = f'`where="{key(units.heading)}=..."`'
            raise InputError(f"{units.heading!r} holds {listed(kinds)}; keep one with {option}")
        both = pc.binary_join_element_wise(column.cells, units.cells, " ")
        return replace(column, values=both).blanked(column.without_missing().are_empty()), None
    return column, None


def _ambiguity(table: Table, heading: str, stated: str | None, numbers: Floats) -> str | None:
    """Why the file's own word on the unit cannot be taken as it stands, if there is a reason."""
    if scale_of(heading) is None:
        return f"the scale in the heading {heading!r} is unclear"
    if re.search(r"(?i)in (thousands|millions)|['’]000|[x×] ?1,?000\b", table.title):
        return "the title gives a scale"
    for name in matching(table.headings, ["(.*_)?(multiplier|scale(_factor)?)"]):
        if not table[name].fits(r"1([.,]0*)?|").all():
            return f"the column {name!r} may scale the readings"
    if stated in ("mw", "Mw") or (stated == "MW" and np.nanmax(numbers) > _MOST_MEGAWATTS):
        return f"{heading!r} could be in mW or MW"
    return None


def _without_placeholders(numbers: Floats, heading: str) -> Floats:
    """The numbers, with NaN for each that stands for no reading."""
    sizes = np.abs(numbers)
    top = np.nanmax(sizes, initial=0)
    if top in _PLACEHOLDERS and top > 3 * np.nanmax(sizes, where=sizes < top, initial=0) > 0:
        warn(f"{numbers[sizes == top][0]:.15g} in {heading!r} was taken to mean no reading")
        return _without_placeholders(np.where(sizes == top, np.nan, numbers), heading)
    return numbers


def _read_watts(table: Table, name: str, given: str | None, commas: bool) -> tuple[Floats, str]:
    """A column's power in watts, and the unit it was read in: its own, or else the one given."""
    heading = metric_of(table.headings[name])
    column, stated = _with_units(table, name)
    numbers, bare = read_numbers(column, _WATT, commas)
    numbers = _without_placeholders(numbers, heading)
    if not bare.any():
        if given and not np.isnan(numbers).all():
            warn("the file states its own unit of power, so `unit` is not used")
        return numbers, "each cell's own unit"
    ambiguity = _ambiguity(table, heading, stated, numbers[bare])
    if ambiguity and not given:
        raise InputError(
            f'{ambiguity}; say what a reading of 1 is, as in `unit="kW"` or `unit="0.1 W"`'
        )
    unit = given if ambiguity else stated or given
    labels = (table[n].first() for n in table if n != name)
    if not unit and any(re.search(DCGM_POWER, key(text)) for text in (heading, *labels)):
        unit = "W"
    if not unit:
        where = f"{table.place(int(bare.argmax()))}: " if (bare != ~np.isnan(numbers)).any() else ""
        raise InputError(f'{where}the power in {heading!r} has no unit; give it, as in `unit="W"`')
    scale = 1 if ambiguity else scale_of(heading) or 1
    with blame(f"column {heading!r}"):
        size = watts_in(unit) * scale
    if given and size != watts_in(given):
        warn("the file states its own unit of power, so `unit` is not used")
    return np.where(bare, numbers * size, numbers), f"{scale:,} {unit}".removeprefix("1 ")


def _check_readings(table: Table, name: str, watts: Floats) -> None:
    """Stop at a reading far above all the others."""
    top = np.nanmax(watts, initial=0)
    rest = np.nanmax(watts, where=watts < top, initial=0)
    is_sum = watts[-1] == top and np.isclose(np.nansum(watts[:-1]), top, rtol=1e-6)
    is_far = top > _FAR * rest and np.sum(watts == top) <= 1 + len(watts) / 100
    if len(watts) > 5 and rest > 0 and (is_sum or is_far):
        reason = "is the sum of the readings above" if is_sum else f"is over {_FAR} times any other"
        raise suspect_row(table, name, int(np.nanargmax(watts)), reason)


def read_parts(
    table: Table, columns: Columns, unit: str | None, commas: bool, settled: Collection[str]
) -> tuple[list[Floats], str]:
    """The watts of each device that has a column and gives readings, and a note on their units."""
    by_column, units = {}, {}
    for name in columns.powers:
        by_column[name], units[name] = _read_watts(table, name, unit, commas)
        if name not in settled:
            _check_readings(table, name, by_column[name])
    silent = [table.headings[name] for name, watts in by_column.items() if np.isnan(watts).all()]
    if len(silent) == len(by_column):
        raise InputError(f"there are no readings in {listed(silent)}")
    if silent:
        warn(f"there are no readings in {listed(silent)}; the total is of the other columns")
    if negative := sum(int((watts < 0).sum()) for watts in by_column.values()):
        warn(f"readings below zero: {negative:,}; blank them if they stand for no reading")
    headings = [table.headings[name] for name in by_column]
    if averaged := [h for h in map(metric_of, headings) if re.search(_AVERAGED, key(h))]:
        warn(f"{averaged[0]!r} is an average, so the swing and the ramps may be understated")
    parts = [reduce(np.fmax, (by_column[name] for name in names)) for names in columns.power]
    note = f"Power: {listed(headings, 4)}, in {' and '.join(dict.fromkeys(units.values()))}"
    if len(parts) < len(by_column):
        note += "; series of one GPU are counted once"
    return [part for part in parts if not np.isnan(part).all()], note
