"""Finding a table's columns by their usual names, and reading numbers from them."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np

from ..core.errors import InputError, blame, unknown, warn
from ..core.intervals import Bools, Floats
from ..core.text.quantities import read_quantity
from ..core.text.units import Unit
from .table import Table, key, uses_decimal_commas

MISSING = frozenset(
    ["", "-", "–", "—", "?", "na", "n/a", "#n/a", "[n/a]", "nan", "nat", "null", "none", "<na>"]
)


def matching(names: Collection[str], patterns: Sequence[str]) -> list[str]:
    """The names that fit the first pattern that any name fits."""
    for pattern in patterns:
        if found := [name for name in names if re.fullmatch(pattern, name)]:
            return found
    return []


def named_column(names: Collection[str], chosen: str) -> str:
    """The column that a user has named, in any spelling."""
    if key(chosen) not in names:
        raise unknown("column", chosen, names)
    return key(chosen)


def choose(
    names: list[str], role: str, patterns: Sequence[str], chosen: str | None, parameter: str
) -> str | None:
    """The column that plays a role: the user's choice, or the only one with a usual name.

    `parameter` is how the user would choose, for the error if several columns fit.
    """
    if chosen is not None:
        return named_column(names, chosen)
    found = matching(names, patterns)
    if len(found) > 1:
        options = " or ".join(map(repr, found))
        raise InputError(f"the {role} column could be {options}; pick one with {parameter}")
    return found[0] if found else None


def first_filled(cells: Iterable[str]) -> str:
    """The first cell that is not empty, or "" if all are."""
    return next((cell for cell in cells if cell), "")


def refuse(wrong: Bools, place: Callable[[int], str], reason: str) -> None:
    """Raise an error that names the first wrong row, if there is one."""
    if wrong.any():
        raise InputError(f"{place(int(wrong.argmax()))}: {reason}")


def blank_missing(cells: list[str], also: Iterable[str] = ()) -> list[str]:
    """The cells, with every spelling of "no value" made empty."""
    missing = MISSING | set(also)
    return [cell if len(cell) > 12 or cell.lower() not in missing else "" for cell in cells]


def has_decimal_commas(columns: Collection[Sequence[str]], delimiter: str) -> bool:
    """Whether measurements have decimal commas, given that 680,629 may have three decimals."""
    if uses_decimal_commas(chain(*columns)):
        return True
    doubtful = [cells for cells in columns if any("," in cell for cell in cells)]
    if not doubtful or re.search(r"\d\.\d|,\d{3},", "\n".join(chain(*columns))):
        return False
    if any(re.match(r"[-+]?[1-9]\d\d(?![\d,])", cell) for cell in chain(*doubtful)):
        return False  # 950 beside 1,050
    # Spreadsheets part cells with semicolons where the comma is the decimal mark.
    is_decimal = delimiter == ";"
    example = next(cell for cell in doubtful[0] if "," in cell)
    read = example.replace(",", "." if is_decimal else "")
    warn(f"{example} was read as {read}; if that is wrong, save the numbers without commas")
    return is_decimal


def read_numbers(
    table: Table, column: str, cells: list[str], expected: Unit, decimal_comma: bool
) -> tuple[Floats, bool]:
    """Floats with NaN for an empty cell, and whether the cells carried units.

    If they did, the floats are in base units.
    """
    plain = [
        cell.replace(",", ".") if decimal_comma and "." not in cell else cell for cell in cells
    ]
    if not (decimal_comma and any("." in cell for cell in cells)):
        with suppress(ValueError):
            numbers = np.array([cell or "nan" for cell in plain], dtype=float)
            if not (np.abs(numbers) > 1e100).any():
                return numbers, False
    known: dict[str, tuple[float, bool | None]] = {"": (np.nan, None)}
    for row, cell in enumerate(cells):
        if cell not in known:
            with blame(f"{table.place(row)}, column {column!r}"):
                has_unit = cell[-1].isalpha()
                wanted = expected if has_unit else None
                read = read_quantity(cell, wanted, decimal_comma=decimal_comma)
                known[cell] = (float(read.base), has_unit)
                if len(known) == 2:
                    with_units = has_unit
                elif has_unit != with_units:
                    raise InputError(f"some cells have a unit and others do not, such as {cell!r}")
    return np.array([known[cell][0] for cell in cells]), with_units
