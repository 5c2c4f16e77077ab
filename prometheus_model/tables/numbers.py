"""Columns of numbers, with or without units, in either style of decimal mark."""

import re
import string
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.chunks import PIECE
from ..core.errors import InputError, warn
from ..core.intervals import Bools, Floats
from ..core.text.quantities import DECIMAL_COMMA, DECIMAL_DOT, read_quantity
from ..core.text.units import Unit
from .cells import Cells, Column, as_cells, mapped, refuse
from .table import Table

_SPACES = " '\u00a0\u202f"  # which may part thousands


def has_decimal_commas(table: Table, columns: Sequence[Column]) -> bool:
    """Whether measurements have decimal commas, given that 680,629 may have three decimals."""
    if table.numbers_are_typed:
        return False

    def find(pattern: str, among: Sequence[Column] = columns) -> str:
        return next(filter(None, (column.find(f".*(?:{pattern}).*") for column in among)), "")

    with_commas = [column for column in columns if column.holds(",")]
    if with_commas and find(DECIMAL_COMMA, with_commas) and not find(DECIMAL_DOT):
        return True
    under_1000 = r"^[-+]?[1-9]\d\d([^\d,]|$)"  # as 950 stands beside 1,050
    if table.delimiter == ";" and (example := find(r"\d\.\d{3}")) and not find(DECIMAL_DOT):
        warn(f"the dot in {example} was read as decimal; if it parts thousands, take it out")
    if not with_commas or find(r"\d\.\d|,\d{3},") or find(under_1000, with_commas):
        return False
    # Spreadsheets part cells with semicolons where the comma is the decimal mark.
    is_decimal, example = table.delimiter == ";", find(",", with_commas)
    read = example.replace(",", "." if is_decimal else "")
    warn(f"{example} was read as {read}; if that is wrong, save the numbers without commas")
    return is_decimal


def _floats(cells: Cells, decimal_comma: bool) -> Cells:
    """The numbers at the front of plain cells."""
    digits = pc.ascii_trim(cells, f"{string.ascii_letters} +")
    if decimal_comma:
        digits = pc.replace_substring(pc.replace_substring(digits, ".", ""), ",", ".")
    try:
        digits[:100].cast(pa.float64())  # a cast that fails is slow, so a few go first
        return digits.cast(pa.float64())
    except pa.ArrowInvalid:
        return pc.replace_substring_regex(digits, f"[,{_SPACES}]", "").cast(pa.float64())


def _read_cell(cell: str, expected: Unit, decimal_comma: bool) -> tuple[float, bool]:
    """A cell's number, and whether it is bare. If it is not, the number is in base units."""
    is_bare = not cell[-1].isalpha() or bool(re.search(r"\d ?[kKM]$", cell))
    read = read_quantity(cell, None if is_bare else expected, decimal_comma=decimal_comma)
    if read.unit.logarithmic or (is_bare and read.unit.text):
        raise InputError(f"{cell!r} must be in a unit such as {expected.text}")
    return float(read.base), is_bare


def _read_any(column: Column, expected: Unit, decimal_comma: bool) -> tuple[Floats, Bools]:
    """Read each distinct cell on its own."""
    codes, cells = column.without_missing().distinct()
    read = partial(_read_cell, expected=expected, decimal_comma=decimal_comma)
    found = np.array(cells.each(lambda cell: read(cell) if cell else (np.nan, False)), float)
    values, bare = found.reshape(-1, 2).T
    return values[codes], bare.astype(bool)[codes]


def _read_plain(column: Column, expected: Unit, decimal_comma: bool) -> tuple[Floats, Bools]:
    """Convert the digits with pyarrow, and read each distinct unit once."""
    tail = partial(pc.ascii_ltrim, characters=f"{string.digits}+-.,eE{_SPACES}")  # byte by byte
    codes, units = Column("", mapped(tail, column.values), column.place).distinct()
    ones = [f"1 {unit}".strip() for unit in units.texts()]
    try:
        scales, bare = _read_any(Column("", as_cells(ones), str), expected, decimal_comma)
    except InputError:  # so that the message quotes a real cell
        return _read_any(column, expected, decimal_comma)
    numbers = mapped(partial(_floats, decimal_comma=decimal_comma), column.values).to_numpy()
    if len(ones) == 1:
        return numbers * scales[0], np.full(len(column), bare[0])
    return numbers * scales[codes], bare[codes]


def read_numbers(column: Column, expected: Unit, decimal_comma: bool) -> tuple[Floats, Bools]:
    """Floats with NaN where one is missing, and which are bare. The others are in base units."""
    group, mark = (r"\.", ",") if decimal_comma else (",", r"\.")
    whole = rf"\d{{1,40}}|[1-9]\d{{0,2}}(({group}\d{{3}}){{1,9}}|([{_SPACES}]\d{{3}}){{1,9}})"
    plain = rf"[-+]?({whole})({mark}\d{{1,40}})?(e[-+]?\d\d?)?(?-i: ?[A-DF-Za-df-z][A-Za-z]*)?"
    if column.is_typed:
        values = column.values.to_numpy().astype(float)
        bare = ~np.isnan(values)
    elif len(column) > PIECE and len(column.values[:PIECE].unique()) < PIECE / 2:
        codes, cells = column.distinct()  # an instrument has only so many levels
        values, bare = (found[codes] for found in read_numbers(cells, expected, decimal_comma))
    elif (is_plain := column.fits(plain)).all():
        values, bare = _read_plain(column, expected, decimal_comma)
    else:
        values, bare = np.empty(len(column)), np.empty(len(column), bool)
        for rows, read in ((is_plain, _read_plain), (~is_plain, _read_any)):
            values[rows], bare[rows] = read(
                column.at(np.flatnonzero(rows)), expected, decimal_comma
            )
    refuse(np.abs(values) > 1e30, column.place, "the number is too large to compute with")
    return values, bare
