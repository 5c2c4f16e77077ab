"""The one table, which holds claims, runs, fault logs and power traces from any kind of file."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ..core.errors import InputError, unknown, warn
from ..core.intervals import Bools, Ints
from .cells import Cells, Column, as_cells, literal, refuse
from .files import Limits
from .headings import POWER_UNIT, TIME_UNIT, key, split_unit

Rows = Iterable[tuple[int, Sequence[str]]]  # each with its number in the file

_UNITS = f"{POWER_UNIT}|{TIME_UNIT}"


def listed(texts: Collection[str], most: int = 8) -> str:
    """Some of a user's texts, quoted."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(repr(text[:60]) for text in list(texts)[:most]) + more


@dataclass(frozen=True)
class Table:
    """Columns under names made by `key`, and a record of the rows that were left out."""

    cells: dict[str, Cells]
    headings: dict[str, str]
    numbers: Any  # an array of where each row stands in its file
    noun: str
    delimiter: str = ""
    numbers_are_typed: bool = False  # the format itself says that the decimal mark is a dot
    title: str = ""  # what stands above the header
    ends_mid_line: bool = False
    repeated: Collection[str] = ()  # the columns whose heading an earlier one has too
    beside: Collection[str] = ()  # the columns that a blank one parts from the first
    left_out: dict[str, tuple[int, str]] = field(default_factory=dict)  # how many, and the first

    def __len__(self) -> int:
        return len(self.numbers)

    def __contains__(self, name: object) -> bool:
        return name in self.cells

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __getitem__(self, name: str) -> Column:
        return Column(
            self.headings[name], self.cells[name], lambda row: f"{self.place(row)}, column {name!r}"
        )

    def place(self, row: int) -> str:
        return f"{self.noun} {self.numbers[row]}"

    def filled(self, name: str) -> Column:
        """A column whose cells must all have a value."""
        refuse(
            self[name].without_missing().are_empty(), self.place, f"the column {name!r} is empty"
        )
        return self[name]

    def texts(self) -> dict[str, list[str]]:
        """Every column as a list, for a table that is read a row at a time."""
        return {name: self[name].texts() for name in self}

    def at(self, rows: Ints) -> "Table":
        """Some rows, in any order and any number of times."""
        cells = {name: cells.take(rows) for name, cells in self.cells.items()}
        return replace(self, cells=cells, numbers=self.numbers[rows])

    def without(self, rows: Bools, what: str) -> "Table":
        """The table less some rows. `what` they are goes into its account, unless it is empty."""
        if not rows.any():
            return self
        count, first = self.left_out.get(what, (0, self.place(int(rows.argmax()))))
        return replace(
            self,
            cells={name: cells.filter(~rows) for name, cells in self.cells.items()},
            numbers=self.numbers[~rows],
            ends_mid_line=self.ends_mid_line and not rows[-1],
            left_out=self.left_out | ({what: (count + int(rows.sum()), first)} if what else {}),
        )

    def account(self, used: Collection[str | None], *notes: str) -> tuple[str, ...]:
        """Sentences on how the table was read: its rows, its columns or else some notes on
        them, and what was not used.
        """
        columns = f"Columns: {listed([self.headings[n] for n in self if n in used], 20)}"
        sentences = [f"Rows used: {len(self):,}", *(notes or [columns])]
        if unused := [self.headings[name] or name for name in self if name not in used]:
            sentences.append(f"Columns not used: {listed(unused, 20)}")
        for what, (count, first) in self.left_out.items():
            where = first if count == 1 else f"{count:,} rows, from {first}"
            sentences.append(f"Left out: {what} ({where})")
        return tuple(f"{sentence}." for sentence in sentences)

    def check_unique(self, but: Collection[str] = ()) -> None:
        """Refuse a heading that appears twice."""
        for name in self.repeated:
            if name not in but:
                raise InputError(
                    f"the column {key(self.headings[name])!r} appears twice; rename one, or if "
                    "there are two tables, put one under the other"
                )

    def check_columns(self, known: Iterable[str]) -> None:
        """Refuse an unknown column that looks like a misspelling, and warn of any other."""
        self.check_unique()
        known = set(known)
        for name in self:
            if name not in known:
                if get_close_matches(name, known - self.cells.keys(), cutoff=0.75):
                    raise unknown("column", name, sorted(known))
                warn(f"the column {name!r} is not used", stacklevel=3)


def table_of(header: Sequence[str], columns: Sequence[Cells], numbers: Any, noun: str) -> Table:
    """Columns under their headings. One with no heading, or a repeat, is named by its number."""
    headings: dict[str, str] = {}
    repeated = []
    for number, heading in enumerate(header, 1):
        name = key(heading) or f"unnamed_{number}"
        while name in headings:
            name += f"_{number}"
        if key(heading) not in ("", name):
            repeated.append(name)
        headings[name] = heading
    cells = dict(zip(headings, columns, strict=True))
    return Table(cells, headings, np.asarray(numbers), noun, repeated=repeated)


def transposed(rows: Rows, width: int, noun: str, limits: Limits) -> tuple[list[Cells], Ints]:
    """The columns of the rows that are not blank, and those rows' numbers."""
    cells, numbers = [], []
    for number, row in rows:
        trimmed = [cell.strip() for cell in row]
        if any(trimmed[width:]):
            raise InputError(
                f"{noun} {number} has {len(row)} cells under {width} column names; "
                "put quotes around a value that contains the separator"
            )
        if any(trimmed):
            cells += (trimmed + [""] * width)[:width]
            numbers.append(number)
            limits.check(len(numbers) // 2, len(cells))  # some may be comments or repeated headers
    return [as_cells(cells[i::width]) for i in range(width)], np.array(numbers, int)


def _other_units(header: Mapping[str, str], row: Mapping[str, str]) -> dict[str, str] | None:
    """The columns to which a second header gives another unit, or None if the row is no header."""
    units = {}
    for name, heading in header.items():
        (stem, unit), (again, other) = split_unit(heading, _UNITS), split_unit(row[name], _UNITS)
        is_milli_or_mega = {unit, other} == {"mW", "MW"}
        if stem == again and unit and other and (unit.lower() != other.lower() or is_milli_or_mega):
            units[name] = other
        elif key(heading) != key(row[name]):
            return None
    return units


def _without_headers(table: Table, rows: Any) -> Table:
    """Skip those of some rows that repeat the header. The cells under one take any new unit."""
    texts = {name: table[name].at(rows).texts() for name in table}
    records = list(zip(*texts.values(), strict=True))
    found = {r: _other_units(table.headings, dict(zip(table, r, strict=True))) for r in {*records}}
    headers = {row: found[r] for row, r in zip(rows, records, strict=True) if found[r] is not None}
    is_header, cells = np.isin(np.arange(len(table)), list(headers)), dict(table.cells)
    for name in {name for units in found.values() for name in units or ()}:
        ends = [f" {units[name]}" if units and name in units else "" for units in headers.values()]
        sections = np.where(table[name].fits(r".*\d"), np.cumsum(is_header), 0)
        cells[name] = pc.binary_join_element_wise(
            cells[name], as_cells(["", *ends]).take(sections), ""
        )
    return (
        replace(table, cells=cells).without(is_header, "repeats of the header")
        if headers
        else table
    )


def tidied(table: Table, limits: Limits) -> Table:
    """A file's table without blank rows and columns, comments and repeats of the header."""
    names = list(table)
    first = next(name for name in names if key(table.headings[name]))
    stem = split_unit(table.headings[first], _UNITS)[0] or first
    like_heading = r"[\W_]*".join(["", *re.sub("_", "", stem), rf"((?:in )?(?:{_UNITS})\W*)?"])
    odd = np.flatnonzero(table[first].says(f"|#.*|{like_heading}|{literal(table.headings[first])}"))
    if len(odd):
        blank = [table[name].at(odd).fits("|#.*" if name == names[0] else "") for name in names]
        is_blank = np.isin(np.arange(len(table)), odd[np.all(blank, axis=0)])
        is_comment = is_blank & table[names[0]].fits(".+") if is_blank.any() else is_blank
        table = table.without(is_comment, "comments").without(is_blank[~is_comment], "")
        odd = (odd - np.cumsum(is_blank)[odd])[~is_blank[odd]]
        table = _without_headers(table, odd[~table[first].at(odd).are_empty()])
    if not len(table):
        raise InputError("the table has a header and no rows")
    limits.check(len(table))
    kept = {n: c for n, c in table.cells.items() if key(table.headings[n]) or table[n].find(".+")}
    gaps = [i for i, name in enumerate(names) if name not in kept and i > names.index(first)]
    beside = [name for name in names[gaps[0] :] if name in kept] if gaps else []
    headings = {name: table.headings[name] for name in kept}
    return replace(table, cells=kept, headings=headings, beside=beside)
