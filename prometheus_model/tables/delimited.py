"""CSV and its relatives, split by pyarrow where the rows are regular."""

import csv
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..core.chunks import THREADS
from ..core.errors import InputError
from ..core.intervals import Ints
from .cells import Cells, Column, as_cells, joined
from .files import Limits
from .table import transposed

DELIMITERS = ",;\t|"
_PIECE = 2**21  # characters for each 128 columns, since each column of each piece has a cost
_TOP = 2 * 10**7  # characters, within which the header must end
_TO_CLOSE = re.compile(r'[^"]*+"?(?:[^"\n]++|"[^"]*+"?)*+\n?')  # a quote, and then its row
_LINE = re.compile(".*\n|.+")


def _rows(
    lines: Iterator[re.Match[str]], delimiter: str, line: int
) -> Iterator[tuple[int, list[str]]]:
    """The rows in some lines, each with the line on which it starts."""
    reader = csv.reader((m[0] for m in lines), delimiter=delimiter, skipinitialspace=True)
    start = line
    try:
        for cells in reader:
            yield start, cells
            start = line + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {start}: {error}") from None


def first_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows at the top of a text, up to any cell that is too long for a heading."""
    with suppress(InputError):
        yield from _rows(_LINE.finditer(text, 0, _TOP), delimiter, 1)


def _check_quotes(text: str, line: int, delimiter: str) -> str:
    """Drop spaces around quoted cells, and refuse an unclosed quote. pyarrow does neither."""
    inside, quoted = f"[^{delimiter}\n]", '"(?:[^"]++|"")*+"'
    cell = f'(?:"(?:[^"]|"")*"| *(?:[^" {delimiter}\n]{inside}*)?)'
    if Column("", as_cells([text]), str).fits(f"{cell}(?:[{delimiter}\n]{cell})*")[0]:
        return text  # RE2 shows that far quicker, but cannot say where a fault is
    if re.search('"[ \xa0]', text) or ' "' in text:
        text = re.sub(f"(?<!{inside}) *+({quoted})[ \xa0]*+", r"\1", text)
    sound = f'(?:[^"]++|(?<!{inside}){quoted}(?!{inside})|(?<={inside})")*+'
    if (found := re.match(sound, text)) and found.end() < len(text):
        line += text.count("\n", 0, found.end())
        raise InputError(f"line {line}: a quote is unclosed or misplaced")
    return text


def _read_piece(
    text: str, line: int, delimiter: str, width: int, limits: Limits
) -> tuple[list[Cells], Ints]:
    """The columns in some whole rows that start on a line, and the line of each row."""
    text = _check_quotes(text, line, delimiter) if '"' in text else text
    first, data = text.partition("\n")[0], text.encode(errors="replace")
    # Every row may end in a delimiter that the header lacks.
    has_extra = first.endswith(delimiter) and first.count(delimiter) == width
    names = list(map(str, range(width + has_extra)))
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
        columns = list(map(pc.utf8_trim_whitespace, table.columns))
        is_row_a_line = '"' not in text or len(table) == text.count("\n", 0, -1) + 1
        if is_row_a_line and all(pc.max(extra).as_py() == "" for extra in columns[width:]):
            return columns[:width], np.arange(line, line + len(table))
    return transposed(_rows(_LINE.finditer(text), delimiter, line), width, "line", limits)


def read_columns(
    text: str, delimiter: str, above: int, width: int, limits: Limits
) -> tuple[list[Cells], Ints]:
    """The `width` columns under the first `above` lines, and the line on which each row starts."""
    start = 0
    for _ in range(above):
        start = text.find("\n", start) + 1 or len(text)
    # Any line end outside quotes can part the text, for several cores to read.
    cuts, lines, piece, quoted = [start], [above + 1], _PIECE * (1 + width // 128), '"' in text
    while cuts[-1] < len(text) or len(cuts) == 1:
        cut = text.find("\n", cuts[-1] + piece) + 1 or len(text)
        if quoted and text.count('"', cuts[-1], cut) % 2:  # it may be inside a cell
            cut = _TO_CLOSE.match(text, cut).end()  # type: ignore[union-attr]
        cuts.append(cut)
        lines.append(lines[-1] + text.count("\n", *cuts[-2:]))
    if lines[-1] > limits.rows + above + 1:
        end = len(text.rstrip(f"{delimiter} \n"))  # a spreadsheet may add a million blank rows
        if start < end < len(text) - 1:
            return read_columns(text[:end] + "\n", delimiter, above, width, limits)
        if not quoted:
            limits.check(sum(text.count(f"\n{digit}", start - 1) for digit in range(10)))
    limits.check(0, lines[-1] * width)

    def read(first: int, last: int, line: int) -> tuple[list[Cells], Ints]:
        return _read_piece(text[first:last], line, delimiter, width, limits)

    with ThreadPoolExecutor(THREADS) as pool:
        columns, numbers = zip(*pool.map(read, cuts, cuts[1:], lines), strict=True)
    return [joined(parts) for parts in zip(*columns, strict=True)], np.concatenate(numbers)
