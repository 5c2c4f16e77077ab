"""CSV and its relatives, split by pyarrow."""

import csv
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..core.chunks import THREADS
from ..core.errors import InputError
from ..core.intervals import Ints
from .cells import Cells, Column, joined
from .files import Limits
from .table import too_wide, transposed

DELIMITERS = ",;\t|"
_LONGEST_ROW = 2**22  # bytes
_PIECE = 2**21  # characters
_TOP = 2 * 10**6  # characters, within which the header must end


def first_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows at the top of a text, each with the line on which it ends."""
    reader = csv.reader(StringIO(text[:_TOP]), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error:  # a cell too long for a heading
        return


def _check_quotes(text: str, start: int, delimiter: str) -> str:
    """Drop spaces around quoted cells, and refuse an unclosed quote. pyarrow does neither."""
    inside, quoted = f"[^{delimiter}\n]", '"(?:[^"]++|"")*+"'
    if re.search('"[ \xa0]', text) or ' "' in text:
        padded = f"(?<!{inside}) *+({quoted})[ \xa0]*+"
        text = text[:start] + re.sub(padded, r"\1", text[start:])
    sound = re.compile(f'(?:[^"]++|(?<!{inside}){quoted}(?!{inside})|(?<={inside})")*+')
    if (found := sound.match(text, start)) and found.end() < len(text):
        line = text.count("\n", 0, found.end()) + 1
        raise InputError(f"line {line}: a quote is unclosed or misplaced")
    return text


def _split(text: str, delimiter: str, width: int, limits: Limits) -> tuple[Any, dict[int, str]]:
    """The rows that have `width` cells, and the text of each other by its index among all."""
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip" if len(ragged) // 2 <= limits.rows else "error"

    names = list(map(str, range(width)))
    try:
        # With threads, pyarrow does not number the rows that it sets aside.
        return pyarrow.csv.read_csv(
            pa.py_buffer(text.encode(errors="replace")),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=_LONGEST_ROW, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values='"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        ), ragged
    except pa.ArrowInvalid:
        limits.check(len(ragged) // 2)
        raise InputError(f"a row is longer than the limit of {_LONGEST_ROW:,} bytes") from None


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter), [])
    except csv.Error as error:
        raise InputError(f"cannot read the row that starts {line[:40]!r}: {error}") from None


def _read_piece(
    text: str, line: int, delimiter: str, width: int, limits: Limits
) -> tuple[list[Cells], Ints]:
    """The columns in some whole rows that start on a line, and the line of each row."""
    # Every row may end in a delimiter that the header lacks, and ragged rows are slow.
    first = text.partition("\n")[0]
    usual = width + (first.endswith(delimiter) and first.count(delimiter) == width)
    even, ragged = _split(text, delimiter, usual, limits)
    is_even = np.ones(len(even) + len(ragged), bool)
    is_even[list(ragged)] = False
    starts = np.arange(line, line + len(is_even))
    if '"' in text:  # cells may hold line ends
        breaks = np.zeros(len(is_even), int)
        breaks[is_even] = sum(pc.count_substring(c, "\n").to_numpy() for c in even.columns)
        breaks[~is_even] = [row.count("\n") for row in ragged.values()]
        starts += np.cumsum(breaks) - breaks
    numbers, columns = starts[is_even], list(map(pc.utf8_trim_whitespace, even.columns))
    if usual > width and (filled := ~Column("", columns.pop(), str).are_empty()).any():
        raise too_wide(f"line {numbers[filled.argmax()]}", usual, width)
    if not ragged:
        return columns, numbers
    rows = ((starts[index], _cells(row, delimiter)) for index, row in ragged.items())
    others, their_numbers = transposed(rows, width, "line", limits)
    numbers = np.r_[numbers, np.array(their_numbers, int)]
    order = np.argsort(numbers, kind="stable")
    return [joined(both).take(order) for both in zip(columns, others, strict=True)], numbers[order]


def read_columns(
    text: str, delimiter: str, above: int, width: int, limits: Limits
) -> tuple[list[Cells], Ints]:
    """The `width` columns under the first `above` lines, and the line on which each row starts."""
    start = 0
    for _ in range(above):
        start = text.find("\n", start) + 1 or len(text)
    if quoted := text.find('"', start) >= 0:
        text = _check_quotes(text, start, delimiter)
    # Any line end outside quotes can part the text, for several cores to read.
    cuts, lines = [start], [above + 1]
    while cuts[-1] < len(text) or len(cuts) == 1:
        cuts.append(len(text) if quoted else text.find("\n", cuts[-1] + _PIECE) + 1 or len(text))
        lines.append(lines[-1] + text.count("\n", *cuts[-2:]))
    if lines[-1] > limits.rows + above + 1:
        end = len(text.rstrip(f"{delimiter} \n"))  # a spreadsheet may add a million blank rows
        if start < end < len(text) - 1:
            return read_columns(text[:end] + "\n", delimiter, above, width, limits)
        if not quoted:
            limits.check(sum(text.count(f"\n{digit}", start - 1) for digit in range(10)))
    limits.check(0, lines[-1] * width)

    def read(first: int, last: int, line: int) -> tuple[list[Cells], Ints]:
        return _read_piece(text[first:last] or "\n", line, delimiter, width, limits)

    with ThreadPoolExecutor(THREADS) as pool:
        columns, numbers = zip(*pool.map(read, cuts, cuts[1:], lines), strict=True)
    return [joined(parts) for parts in zip(*columns, strict=True)], np.concatenate(numbers)
