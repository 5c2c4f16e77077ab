"""Finding the table in a file of any kind."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from ..core.errors import InputError, warn
from ..core.intervals import Ints
from .cells import Cells
from .delimited import DELIMITERS, first_rows, read_columns
from .files import Limits, NoTableError, decode, read_bytes
from .headings import key
from .printouts import as_delimited, nvidia_smi_headings
from .records import MLPERF, read_mlperf, read_records
from .table import Table, listed, table_of, tidied, transposed

MAX_TITLE_ROWS = 50
# Under another delimiter, or in a program's printout, a whole line comes as one cell.
_SEVERAL_CELLS = r"\S(  +\S|: +\d|[,;\t|].*[,;\t|])"
_PADDING = r"(?<=[^\d\0\n])\0++(?=[,;\t|\n])"  # of text in a field of fixed width

HeaderTest = Callable[[list[str]], bool]
Top = list[tuple[int, list[str]]]  # a file's first rows, each with its number
Sheet = str | None | Literal[False]  # False if the user has no way to name one


def _up_to_header(
    tops: dict[str, Top], tests: Sequence[HeaderTest], limits: Limits
) -> dict[str, Top]:
    """Each top that has a header, cut off after it. The first test that any passes is used."""

    def is_header(cells: list[str], test: HeaderTest) -> bool:
        limits.check(0, columns=len(cells))
        is_line = len(cells) == 1 and re.search(_SEVERAL_CELLS, cells[0][:2000])
        return not is_line and test([key(cell[:2000]) for cell in cells])

    for test in tests:
        ends = {
            n: next((i for i, (_, row) in enumerate(top, 1) if is_header(row, test)), 0)
            for n, top in tops.items()
        }
        if any(ends.values()):
            return {name: tops[name][:end] for name, end in ends.items() if end}
    return {}


def _under(top: Top, columns: Sequence[Cells], numbers: Ints, noun: str) -> Table:
    table = table_of([cell.strip() for cell in top[-1][1]], columns, numbers, noun)
    return replace(table, title="\n".join(" ".join(cells) for _, cells in top[:-1]))


def _read_text(text: str, tests: Sequence[HeaderTest], limits: Limits) -> Table | None:
    """The table under the delimiter that gives the widest header."""
    tops = {d: list(islice(first_rows(text, d), MAX_TITLE_ROWS)) for d in DELIMITERS}
    found = _up_to_header(tops, tests, limits)
    if not found:
        found = _up_to_header({",": [(0, nvidia_smi_headings(tops[","]))]}, tests, limits)
    if not found:
        return None
    delimiter = max(found, key=lambda d: len(found[d][-1][1]))
    line, header = found[delimiter][-1]
    above = line + "".join(header).count("\n")
    table = _under(
        found[delimiter], *read_columns(text, delimiter, above, len(header), limits), "line"
    )
    return replace(table, delimiter=delimiter, ends_mid_line=text[-1] != "\n")


def _read_workbook(
    data: bytes, tests: Sequence[HeaderTest], limits: Limits, sheet: Sheet
) -> Table | None:
    """The table on the only sheet that has its header."""
    from .workbooks import sheets

    rows = sheets(data, limits.bytes, sheet or None)
    tops = {name: list(islice(rows[name], MAX_TITLE_ROWS)) for name in rows}
    if len(found := _up_to_header(tops, tests, limits)) > 1:
        advice = "keep one" if sheet is False else "pick one with `sheet`"
        raise InputError(f"the sheets {listed(found)} all fit; {advice}")
    for name, top in found.items():
        rest = chain(tops[name][len(top) :], rows[name])
        return _under(top, *transposed(rest, len(top[-1][1]), "row", limits), "row")
    return None


def _without_damage(text: str) -> str:
    """A text with each line blank that holds NUL bytes, as a crash leaves them in a file."""
    line = text.count("\n", 0, text.index("\0")) + 1
    text, count = re.subn(r"(?m)^[^\n\0]*+\0.*", "", text)
    warn(f"lines with NUL bytes, as a crash leaves them, are left out: {count:,}, from line {line}")
    return text


def _read_any(
    path: Path, tests: Sequence[HeaderTest], limits: Limits, sheet: Sheet
) -> Table | None:
    data = read_bytes(path, limits.bytes)
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(data, tests, limits, sheet)
    text, suffix = decode(data), path.suffix.lower()
    del data  # it may be over a gigabyte
    if not text or text.isspace():
        raise InputError("the file is empty")
    if "\0" in text and "\0" in (text := re.sub(_PADDING, "", text)):
        text = _without_damage(text)
    if MLPERF in text[:100_000]:
        return read_mlperf(text, limits)
    text = as_delimited(text, limits)
    if "json" in suffix or (suffix != ".csv" and text[:1000].lstrip().startswith(("[", "{"))):
        table = read_records(text, limits)
        return table if any(test(list(table)) for test in tests) else None
    return _read_text(text, tests, limits)


def read_table(
    path: Path, tests: Sequence[HeaderTest], wanted: str, limits: Limits, sheet: Sheet = False
) -> Table:
    """Read the table whose header passes a test, surest first. `wanted` describes that header."""
    table = _read_any(path, tests, limits, sheet)
    if table is None:
        raise NoTableError(f"found no header with {wanted} in the first {MAX_TITLE_ROWS} rows")
    return tidied(table, limits)
