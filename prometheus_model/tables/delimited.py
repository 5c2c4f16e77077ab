"""CSV and its relatives, split by pyarrow."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..core.errors import InputError
from .cells import Cells, Column, mapped
from .files import Limits
from .table import too_wide, transposed

DELIMITERS = ",;\t|"
_LONGEST_ROW = 2**22  # bytes


def first_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows at the top of a text, each with the line on which it ends."""
    reader = csv.reader(StringIO(text[: 4 * 10**6]), delimiter=delimiter, skipinitialspace=True)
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


def _split(
    body: Any, delimiter: str, width: int, quoted: bool, limits: Limits
) -> tuple[Any, dict[int, str]]:
    """The rows that have `width` cells, and the text of each other by its index among all."""
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip" if len(ragged) // 2 <= limits.rows else "error"

    names = list(map(str, range(width)))
    try:
        # With threads, pyarrow does not number the rows that it sets aside.
        return pyarrow.csv.read_csv(
            body,
            pyarrow.csv.ReadOptions(use_threads=False, block_size=_LONGEST_ROW, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=quoted,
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


def read_columns(
    text: str, delimiter: str, above: int, width: int, limits: Limits
) -> tuple[list[Cells], Any]:
    """The `width` columns under the first `above` lines, and the line on which each row starts."""
    start = 0
    for _ in range(above):
        start = text.find("\n", start) + 1 or len(text)
    if (lines := text.count("\n", start)) > limits.rows:
        text = text.rstrip(f"{delimiter} \n") + "\n"  # a spreadsheet may add a million blank rows
        lines = text.count("\n", start)
        if '"' not in text:
            limits.check(sum(text.count(f"\n{digit}", start - 1) for digit in range(10)))
    limits.check(0, lines * width)
    if quoted := text.find('"', start) >= 0:
        text = _check_quotes(text, start, delimiter)
    # Every row may end in a delimiter that the header lacks, and ragged rows are slow.
    first = text[start : text.find("\n", start)]
    usual = width + (first.endswith(delimiter) and first.count(delimiter) == width)
    body = pa.py_buffer(text.encode(errors="replace"))[len(text[:start].encode(errors="replace")) :]
    even, ragged = _split(body or pa.py_buffer(b"\n"), delimiter, usual, quoted, limits)
    del body

    is_even, heights = np.ones(len(even) + len(ragged), bool), 1
    is_even[list(ragged)] = False
    if len(is_even) != lines + (text[-1] != "\n"):  # some cells hold line ends
        heights = np.ones(len(is_even), int)
        heights[is_even] += sum(pc.count_substring(c, "\n").to_numpy() for c in even.columns)
        heights[~is_even] += np.array([row.count("\n") for row in ragged.values()], int)
    starts = above + 1 + np.cumsum(np.broadcast_to(heights, len(is_even))) - heights
    numbers, columns = starts[is_even], [mapped(pc.utf8_trim_whitespace, c) for c in even.columns]
    for extra in columns[width:]:
        if (filled := Column("", extra, str).fits(".+")).any():
            raise too_wide(f"line {numbers[filled.argmax()]}", usual, width)
    if not ragged:
        return columns[:width], numbers
    rows = ((starts[index], _cells(row, delimiter)) for index, row in ragged.items())
    others, their_numbers = transposed(rows, width, "line", limits)
    numbers = np.r_[numbers, np.array(their_numbers, int)]
    order = np.argsort(numbers, kind="stable")
    both = zip(columns, others, strict=False)
    return [pa.chunked_array(a.chunks + b.chunks).take(order) for a, b in both], numbers[order]
