"""A column of cells, which may number millions, and what counts as a missing one."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.chunks import THREADS, pieces
from ..core.errors import InputError
from ..core.intervals import Bools, Ints

Cells = Any  # a pyarrow.ChunkedArray, which has no type hints
Place = Callable[[int], str]
T = TypeVar("T")

# The forms in square brackets are nvidia-smi's, such as [N/A] and [GPU is lost].
MISSING = r"|-+|[–—?]|#?n/a|na|nan|nat|\(?null\)?|none|<na>|\\n|undefined|no data|\[[a-z/ ']*\]?"
_IS_MISSING = re.compile(MISSING, re.IGNORECASE).fullmatch


def as_cells(texts: Sequence[str]) -> Cells:
    """Text as cells. Half of a surrogate pair, which JSON allows, becomes a question mark."""
    return pa.chunked_array([[text.encode(errors="replace") for text in texts]], pa.string())


def literal(text: str) -> str:
    """A pattern in RE2's syntax for just this text."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)


def joined(parts: Sequence[Cells]) -> Cells:
    """Cells one after another."""
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def mapped(function: Callable[[Cells], Cells], cells: Cells) -> Cells:
    """Apply a function of cells a piece at a time, on several cores."""
    if len(parts := pieces(len(cells))) < 2:
        return function(cells)
    with ThreadPoolExecutor(THREADS) as pool:
        return joined(list(pool.map(lambda where: function(cells[where]), parts)))


def groups(codes: Ints) -> list[Ints]:
    """The rows that have each code, in order."""
    small = codes.astype(np.min_scalar_type(codes.max()))  # NumPy sorts small integers in one pass
    return np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def refuse(wrong: Bools, place: Place, reason: str) -> None:
    """Raise an error that names the first wrong row, if there is one."""
    if wrong.any():
        raise InputError(f"{place(int(wrong.argmax()))}: {reason}")


@dataclass(frozen=True)
class Column:
    """Trimmed text, or a DataFrame's numbers, which would be slow to print and read back."""

    heading: str  # as written, since mW is not MW
    values: Cells
    place: Place  # of a cell, for a message

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_typed(self) -> bool:
        return bool(self.values.type != pa.string())

    @property
    def cells(self) -> Cells:
        """The values as text."""
        return self.values.cast(pa.string()).fill_null("") if self.is_typed else self.values

    def texts(self) -> list[str]:
        """The values as a list of text, in which a float keeps its decimal point."""
        return ["" if value is None else str(value) for value in self.values.to_pylist()]

    def text(self, row: int) -> str:
        value = self.values[row].as_py()
        return "" if value is None else str(value)

    def at(self, rows: Sequence[int] | Ints) -> "Column":
        """Some rows, each of which keeps its place."""
        index = np.asarray(rows, int)
        low, high = (index.min(), index.max()) if len(index) else (0, -1)
        values = self.values[low : high + 1].take(index - low)  # `take` copies all that it is given
        return Column(self.heading, values, lambda row: self.place(int(index[row])))

    def fits(self, pattern: str) -> Bools:
        """Which cells fit a pattern in RE2's syntax, whole and in any letter case."""
        whole = f"(?is)^(?:{pattern})$"
        found = mapped(lambda cells: pc.match_substring_regex(cells, whole), self.cells)
        return np.asarray(found.to_numpy(), bool)

    def says(self, pattern: str) -> Bools:
        """As `fits`, but far quicker, since no cell that starts with a digit is tried."""
        words = mapped(lambda c: pc.or_(pc.less(c, "0"), pc.greater_equal(c, ":")), self.cells)
        found = np.array(words.to_numpy(), bool)
        found[found] = (self if found.all() else self.at(np.flatnonzero(found))).fits(pattern)
        return found

    def are_empty(self) -> Bools:
        found = self.values.is_null() if self.is_typed else pc.equal(self.values, "")
        return np.asarray(found.to_numpy(), bool)

    def find(self, pattern: str) -> str:
        """The first cell that fits a pattern, or nothing."""
        found = self.fits(pattern)
        return self.text(int(found.argmax())) if found.any() else ""

    def holds(self, text: str) -> bool:
        """Whether any cell has some text in it."""
        return bool(pc.any(mapped(lambda c: pc.match_substring(c, text), self.cells)).as_py())

    def each(self, read: Callable[[str], T]) -> list[T]:
        """What a function gives for each cell. An error names the cell."""
        found: list[T] = []
        try:
            found.extend(map(read, self.texts()))
        except InputError as error:
            raise InputError(f"{self.place(len(found))}: {error}") from None
        return found

    def blanked(self, rows: Bools) -> "Column":
        """The column with some cells made empty."""
        if not rows.any():
            return self
        return replace(self, values=pc.if_else(rows, None if self.is_typed else "", self.values))

    def without_missing(self, also: str = "") -> "Column":
        """The column with every spelling of "no value" made empty."""
        return self if self.is_typed else self.blanked(self.says(f"{MISSING}|{also}"))

    def sample(self, count: int = 100) -> list[str]:
        """The values in the first rows, without those that are missing."""
        texts = Column("", self.values[:count], str).texts()
        return [text for text in texts if not _IS_MISSING(text)]

    def first(self) -> str:
        """The first value among the first rows, or nothing."""
        return next(iter(self.sample(1) or self.sample()), "")

    def distinct(self) -> tuple[Ints, "Column"]:
        """A code for each cell, in order of first appearance, and a column of each code's cell."""
        encoded = self.values.dictionary_encode("encode").combine_chunks()
        codes = encoded.indices.to_numpy()
        values = pa.chunked_array([encoded.dictionary])
        return codes, Column(self.heading, values, lambda i: self.place(int((codes == i).argmax())))


def stacked(columns: Sequence[Column]) -> Column:
    """Columns of one length end to end, so that the cost of reading one is paid once."""
    if len(columns) == 1:
        return columns[0]
    rows, is_typed = len(columns[0]), all(column.is_typed for column in columns)
    parts = [c.values.cast(pa.float64(), safe=False) if is_typed else c.cells for c in columns]
    values = mapped(lambda piece: pa.chunked_array([piece.combine_chunks()]), joined(parts))
    return Column(columns[0].heading, values, lambda i: columns[i // rows].place(i % rows))
