"""Reading millions of cells by their shapes.

`680.25 W` and `199.07 W` both have the shape `111.11 W`. A column has few shapes. The careful
reader says what each means, and NumPy does the arithmetic on the digits.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.chunks import in_pieces, pieces
from ..core.errors import InputError, blame
from ..core.intervals import Bools, Floats, Ints
from ..core.text.quantities import read_quantity
from ..core.text.units import Unit
from ..tables.columns import MISSING, refuse
from ..tables.dates import Place

Bytes = NDArray[np.uint8]
Cells = NDArray[Any]  # a column of bytes, or of numbers that came as numbers

MAX_SHAPES = 10_000
_ZERO = ord("0")
_SHAPE = bytes.maketrans(b"0123456789", b"1" * 10)
_NO_READING = re.compile(r"\[[a-z/ ']*\]?|not supported|err!|error|no data|--+|(nan|n/a) ?[kmg]?w")


def is_missing(cell: str) -> bool:
    """Whether a cell has no reading, as with nvidia-smi's `[N/A]` and `[GPU is lost]`."""
    return cell.lower() in MISSING or bool(_NO_READING.fullmatch(cell.lower()))


def as_block(cells: Cells) -> Bytes:
    """Cells as rows of bytes."""
    return np.ascontiguousarray(cells).view(np.uint8).reshape(len(cells), -1)


def distinct(cells: Cells, form: Callable[[Cells], Cells] = np.asarray) -> tuple[Ints, Ints]:
    """A code for each cell's form, in order of first appearance, and each code's first row."""
    codes, firsts, count = np.empty(len(cells), int), [], 0
    for where in pieces(len(cells)):
        local, rows = _factorise(form(cells[where]))
        codes[where] = local + count
        firsts.append(rows + where.start)
        count += len(rows)
    candidates = np.concatenate(firsts)
    merged, kept = _factorise(form(cells[candidates]))
    for where in pieces(len(cells)):
        codes[where] = merged[codes[where]]
    return codes, candidates[kept]


def _factorise(cells: Cells) -> tuple[Ints, Ints]:
    if cells.dtype.kind != "S":
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
    else:
        codes = np.zeros(len(cells), int)
        for word in as_block(cells.astype(f"S{-(-cells.itemsize // 8) * 8}")).view(np.uint64).T:
            if (word != word[0]).any():
                more, kinds = pd.factorize(word, size_hint=64)
                codes = pd.factorize(codes * len(kinds) + more)[0] if codes.any() else more
    highest = np.maximum.accumulate(codes)
    return codes, np.searchsorted(highest, np.arange(highest[-1] + 1))


def groups(codes: Ints) -> list[Ints]:
    """The rows that have each code, in order."""
    if not codes.any():
        return [np.arange(len(codes))]
    small = codes.astype(np.min_scalar_type(codes.max()))  # NumPy sorts small integers in one pass
    return np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def shape_of(cell: bytes) -> bytes:
    return cell.translate(_SHAPE)


@dataclass(frozen=True)
class Shape:
    text: str
    rows: Ints
    cells: Cells  # of those rows

    def digits(self, start: int, end: int) -> Floats:
        """The whole number made by the digits between two offsets."""
        places = [place for place in range(start, end) if self.text.encode()[place] in b"01"]

        def read(cells: Cells) -> tuple[Floats]:
            number, block = np.zeros(len(cells)), as_block(cells)
            for place in places:
                number *= 10
                number += block[:, place] - _ZERO
            return (number,)

        numbers: Floats = in_pieces(read)(self.cells)[0]
        return numbers

    def example(self) -> str:
        return str(self.cells[0].decode())


def _outlines(cells: Cells) -> Cells:
    block = as_block(cells)
    masked = np.frombuffer(bytearray(block).translate(_SHAPE), np.uint8).reshape(block.shape)
    # A leading zero is kept, since 0,125 has a decimal comma and 1,125 may not.
    masked[block[:, 0] == _ZERO, 0] = _ZERO
    signed = np.flatnonzero(block[:, 0] < _ZERO)
    masked[signed, 1:2] = np.where(block[signed, 1:2] == _ZERO, _ZERO, masked[signed, 1:2])
    return masked.view(cells.dtype)[:, 0]


def shapes(cells: Cells) -> Iterator[Shape]:
    """The shapes of the cells that are not missing."""
    codes, firsts = distinct(cells, _outlines)
    for outline, rows in zip(_outlines(cells[firsts]), groups(codes), strict=True):
        if not is_missing(text := outline.decode()):
            yield Shape(text, rows, cells if len(rows) == len(cells) else cells[rows])


class Numbers:
    """A column of numbers, as text with or without units, or already as floats."""

    def __init__(self, cells: Cells, column: str, place: Place) -> None:
        self.cells, self.column, self.place = cells, column, place
        self.shapes = list(islice(shapes(cells), MAX_SHAPES)) if cells.dtype.kind == "S" else []
        if len(self.shapes) == MAX_SHAPES:
            raise InputError(f"the column {column!r} does not hold numbers")

    def where(self, row: int) -> str:
        """A cell's place in the file, for a message."""
        return f"{self.place(row)}, column {self.column!r}"

    def read(self, expected: Unit, decimal_comma: bool) -> tuple[Floats, Bools]:
        """Floats, NaN where missing, and which had no unit. The others are in base units."""
        typed = self.cells.dtype.kind != "S"
        values = self.cells.copy() if typed else np.full(len(self.cells), np.nan)
        bare = ~np.isnan(values)
        for shape in self.shapes:
            with blame(self.where(shape.rows[0])):
                values[shape.rows], bare[shape.rows] = _read_shape(shape, expected, decimal_comma)
        refuse(np.abs(values) > 1e30, self.where, "the number is too large to compute with")
        return values, bare


def _read_shape(shape: Shape, expected: Unit, decimal_comma: bool) -> tuple[Floats, bool]:
    has_unit = shape.text[-1].isalpha()
    wanted = expected if has_unit else None
    read = read_quantity(shape.example(), wanted, decimal_comma=decimal_comma)
    if read.unit.logarithmic or (read.unit.text and not has_unit):
        raise InputError(f"{shape.example()!r} must be in a unit such as {expected.text}")
    text = shape.text.encode()
    exponent = re.search(rb"(?<=[\d.,])[eE]([-+]?)\d+", text)
    plain = text[: exponent.start()] + text[exponent.end() :] if exponent else text
    if not re.search(rb"\d", plain):
        raise InputError(f"{shape.example()!r} is not a number")
    model = read_quantity(plain.decode(), wanted, decimal_comma=decimal_comma)
    step = model.unit.to_base(model.step) * (-1 if model.number < 0 else 1)
    values = shape.digits(0, exponent.start() if exponent else len(text))
    values *= float(step.numerator)
    values /= float(step.denominator)
    if exponent:
        powers = 10.0 ** np.minimum(shape.digits(*exponent.span()), 150)
        values = values / powers if exponent[1] == b"-" else values * powers
    return values, not has_unit
