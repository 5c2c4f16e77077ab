"""The table reader's quick path, for millions of rows: a column is one array of bytes.

Plain delimited text is split by NumPy. The rules stay in `tables`, which finds the header, judges
every unusual line, and reads the whole file if it is anything but plain.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from ..core.chunks import in_pieces, pieces
from ..core.errors import InputError
from ..core.intervals import Ints
from ..tables import table as tables
from ..tables.dates import Place
from ..tables.frames import as_text, columns_of
from ..tables.table import HeaderTest, Limits, Table
from .cells import Bytes, Cells

MAX_CELL = 120  # every cell of a column takes the room of the longest
_NEWLINE, _QUOTE = b'\n"'
_HIDDEN = 0x1F  # stands for a delimiter inside quotes
_ODD_SPACES = [
    chr(code) for code in (*range(0x1C, 0x20), *range(0x80, 0x3001)) if chr(code).isspace()
]
_PIECE = 2**18  # bytes


@dataclass(frozen=True)
class PackedTable:
    headings: dict[str, str]  # as written, under names made by `key`
    rows: int
    cells: Callable[[str, slice], Cells]  # some rows of a column, as trimmed UTF-8
    place: Place
    numbers_are_typed: bool = False
    ends_mid_line: bool = False
    delimiter: str = ""


def _check_lengths(lengths: Ints, column: str, place: Place) -> None:
    if (lengths > MAX_CELL).any():
        row = int(np.argmax(lengths > MAX_CELL))
        raise InputError(f"{place(row)}, column {column!r}: over {MAX_CELL} characters in a cell")


def pack(cells: Sequence[str], column: str, place: Place) -> Cells:
    encoded = [cell.encode(errors="replace") for cell in cells]
    _check_lengths(np.fromiter(map(len, encoded), int), column, place)
    return np.array(encoded, "S")


def _from_table(table: Table, ends_mid_line: bool) -> PackedTable:
    def cells(name: str, rows: slice) -> Cells:
        return pack(table.columns[name][rows], name, table.place)

    headings = {name: table.headings[name] for name in table.columns}
    typed = table.numbers_are_typed
    return PackedTable(
        headings, len(table), cells, table.place, typed, ends_mid_line, table.delimiter
    )


def _find(text: Bytes, wanted: bytes) -> Ints:
    """Where some bytes are. Pieces that fit the cache are several times quicker than the whole."""
    found = []
    for where in pieces(len(text), _PIECE):
        hits = np.flatnonzero(reduce(np.logical_or, (text[where] == byte for byte in wanted)))
        found.append((hits + where.start).astype(np.min_scalar_type(-len(text) - 2**16)))
    return np.concatenate(found)


def _encoded(text: str, start: int) -> Bytes:
    """The rest of a text as bytes that end in a newline, and then room for a window of a cell."""
    size = len(text) - start if text.isascii() else len(text[start:].encode())
    encoded, end = np.zeros(size + 1 + MAX_CELL, np.uint8), 0
    for where in pieces(len(text) - start, _PIECE):  # a whole copy would cost more than the split
        piece = text[start + where.start : start + where.stop].encode()
        encoded[end : end + len(piece)] = np.frombuffer(piece, np.uint8)
        end += len(piece)
    encoded[end] = 0 if text.endswith("\n") else _NEWLINE
    return encoded


def _unquoted(text: Bytes, delimiter: str) -> Bytes | None:
    """The text without its quotes, or None unless they only ever wrap a whole cell on one line."""
    marks = _find(text, b'"\n' + delimiter.encode())
    is_quote = text[marks] == _QUOTE
    quotes, inside = marks[is_quote], marks[np.logical_xor.accumulate(is_quote) & ~is_quote]
    if (text[inside] == _NEWLINE).any():
        return None
    around = text[np.r_[quotes[::2] - 1, quotes[1::2] + 1]]
    if not np.isin(around, [_NEWLINE, ord(delimiter)]).all():
        return None
    text[inside] = _HIDDEN
    unquoted: Bytes = text[text != _QUOTE]
    return unquoted


class _Lines:
    """Where each cell is, in text that has a line end before and after every line."""

    def __init__(self, text: Bytes, delimiter: str, hides_delimiters: bool) -> None:
        self.text, self.delimiter, self.hides_delimiters = text, delimiter, hides_delimiters
        self.marks = _find(self.text, b"\n" + delimiter.encode())
        line_ends = _find(self.text[self.marks], b"\n")
        self.first, self.last = line_ends[:-1], line_ends[1:]  # the marks around each line

    def span(self, column: int, rows: slice) -> tuple[Ints, ...]:
        """The starts and lengths of a column's cells. Those that a short line lacks are empty."""

        def between(first: Ints, last: Ints) -> tuple[Ints, Ints]:
            before = first + column
            starts = self.marks[np.minimum(before, last)] + 1
            return starts, np.maximum(self.marks[np.minimum(before + 1, last)] - starts, 0)

        return in_pieces(between)(self.first[rows], self.last[rows])

    def gather(self, starts: Ints, lengths: Ints) -> Cells:
        width = int(lengths.max(initial=1))
        windows = sliding_window_view(self.text, width)

        def cut(starts: Ints, lengths: Ints) -> tuple[Cells]:
            block = windows[starts]
            for place in range(int(lengths.min(initial=width)), width):
                block[:, place] *= lengths > place
            if self.hides_delimiters:
                block[block == _HIDDEN] = ord(self.delimiter)
            return (np.strings.strip(block.view(f"S{width}")[:, 0]),)

        cells: Cells = in_pieces(cut)(starts, lengths)[0]
        return cells

    def unusual(self, header: list[str]) -> Ints:
        """The lines that may be blank, a comment, a repeat of the header, or too long."""
        beyond = np.minimum(self.first + len(header), self.last)
        odd = self.marks[self.last] - self.marks[beyond] > self.last - beyond
        column, endings = tables.repeat_marks(header)
        starts, lengths = self.span(column, slice(None))
        start = self.gather(starts, np.minimum(lengths, 4))
        odd |= (start == b"") | (start.astype("S1") == b"#")
        last, before = (self.text[starts + lengths - back] for back in (1, 2))
        odd |= last <= ord(" ")  # padding may hide the ending
        last, before = last | np.uint8(32), before | np.uint8(32)  # lower case
        for ending in (text.encode() for text in endings):
            odd |= (last == ending[-1] | 32) & ((before == ending[0] | 32) | (len(ending) == 1))
        return np.flatnonzero(odd)

    def line(self, index: int) -> list[str]:
        start, end = self.marks[[self.first[index], self.last[index]]]
        cells = self.text[start + 1 : end].tobytes().decode().split(self.delimiter)
        return [cell.replace(chr(_HIDDEN), self.delimiter) for cell in cells]


def _split(text: str, is_header: HeaderTest, limits: Limits) -> PackedTable | None:
    """Split delimited text into a table, or give None unless it is plain."""
    delimiter, header, header_line = tables.find_delimiter(text, is_header)
    top = text[:100_000].split("\n", header_line)
    if not header or len(top) <= header_line or any(line.count('"') % 2 for line in top[:-1]):
        return None
    if text.count("\n") > limits.rows + tables.MAX_TITLE_ROWS:
        return None
    start = sum(len(line) + 1 for line in top[:-1]) - 1
    # Python trims more kinds of space than NumPy does, and knows more capital letters.
    if any(text.find(space, start) >= 0 for space in _ODD_SPACES):
        return None
    body: Bytes | None
    body, quoted = _encoded(text, start), text.find('"', start) >= 0
    if not "".join(tables.repeat_marks(header)[1]).isascii() and body.max() > 127:
        return None
    body = _unquoted(body, delimiter) if quoted else body
    if body is None:
        return None
    lines = _Lines(body, delimiter, quoted)
    odd = lines.unusual(header)
    rows = ((i + header_line + 1, lines.line(i)) for i in odd.tolist())
    judged = tables.collect(header, rows, limits, "line")
    keep = np.ones(len(lines.first), bool)
    keep[odd] = False
    keep[np.array(judged.numbers, int) - header_line - 1] = True
    lines.first, lines.last, kept = lines.first[keep], lines.last[keep], np.flatnonzero(keep)
    if len(kept) > limits.rows:
        raise limits.too_many_rows()
    if not len(kept):
        return None
    order = list(judged.headings)

    def place(row: int) -> str:
        return f"line {kept[row] + header_line + 1}"

    def cells(name: str, rows: slice) -> Cells:
        starts, lengths = lines.span(order.index(name), rows)
        _check_lengths(lengths, name, place)
        return lines.gather(starts, lengths)

    def is_filled(name: str) -> bool:
        starts, lengths = lines.span(order.index(name), slice(None))
        return bool((lines.gather(starts, np.minimum(lengths, MAX_CELL)) != b"").any())

    headings = {n: h for n, h in judged.headings.items() if tables.key(h) or is_filled(n)}
    return PackedTable(
        headings, len(kept), cells, place, ends_mid_line=text[-1] != "\n", delimiter=delimiter
    )


def read_packed(
    path: Path, tests: Sequence[HeaderTest], wanted: str, limits: Limits, sheet: str | None = None
) -> PackedTable:
    """As `read_table`, with tests for the header from the surest to the least sure."""
    content = tables.read_content(path, limits)
    text = content if isinstance(content, str) and not tables.is_json(path, content) else ""
    for is_header in tests:
        if text and (packed := _split(text, is_header, limits)):
            return packed
        if table := tables.parse_table(path, content, is_header, limits, sheet):
            return _from_table(table, text[-1:] not in ("", "\n"))
    raise tables.no_header(wanted)


def packed_from(frame: pd.DataFrame) -> PackedTable:
    """A DataFrame as a table. Numbers stay floats, since printing millions would be slow."""
    if frame.index.dtype.kind in "mM" and not frame.index.name:
        frame = frame.rename_axis("timestamp" if "timestamp" not in frame else None)
    columns = columns_of(frame)

    def place(row: int) -> str:
        return f"row {frame.index[row]}"

    def cells(name: str, rows: slice) -> Cells:
        values = columns[name].iloc[rows]
        if values.dtype.kind in "iuf":
            return values.to_numpy(float, na_value=np.nan)
        if isinstance(values.dtype, pd.DatetimeTZDtype):
            stamps = values.dt.tz_convert(None).to_numpy("M8[us]").astype("S26")
            return np.where(values.isna(), b"", np.strings.add(stamps, b"Z"))
        if values.dtype.kind == "M":
            return values.to_numpy("M8[us]").astype("S26")
        return pack(as_text(values), name, place)

    headings = {name: str(values.name) for name, values in columns.items()}
    return PackedTable(headings, len(frame), cells, place, numbers_are_typed=True)
