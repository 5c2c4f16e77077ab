"""Finding the table in a file of any kind."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from ..core.errors import InputError
from .delimited import DELIMITERS, first_rows, read_columns
from .files import Limits, decode, read_bytes
from .headings import key
from .printouts import as_delimited, nvidia_smi_headings
from .records import MAX_COLUMNS, read_records
from .table import Table, listed, table_of, tidied, transposed

MAX_TITLE_ROWS = 50

HeaderTest = Callable[[list[str]], bool]
Top = list[tuple[int, list[str]]]  # a file's first rows, each with its number
Sheet = str | None | Literal[False]  # False if the user has no way to name one


def _up_to_header(tops: dict[str, Top], tests: Sequence[HeaderTest]) -> dict[str, Top]:
    """Each top that has a header, cut off after it. The first test that any passes is used."""
    for test in tests:
        found: dict[str, Top] = {}
        for name, rows in tops.items():
            for index, (_, cells) in enumerate(rows):
                if len(cells) <= MAX_COLUMNS and test([key(cell[:2000]) for cell in cells]):
                    found[name] = rows[: index + 1]
                    break
        if found:
            return found
    return {}


def _title_and_header(top: Top) -> tuple[str, list[str]]:
    title = "\n".join(" ".join(cells) for _, cells in top[:-1])
    return title, [cell.strip() for cell in top[-1][1]]


def _read_text(text: str, tests: Sequence[HeaderTest], limits: Limits) -> Table | None:
    """The table under the delimiter that gives the widest header."""
    tops = {d: list(islice(first_rows(text, d), MAX_TITLE_ROWS)) for d in DELIMITERS}
    found = _up_to_header(tops, tests)
    if not found:
        found = _up_to_header({",": [(0, nvidia_smi_headings(tops[","]))]}, tests)
    if not found:
        return None
    delimiter = max(found, key=lambda d: len(found[d][-1][1]))
    title, header = _title_and_header(found[delimiter])
    columns, lines = read_columns(text, delimiter, found[delimiter][-1][0], len(header), limits)
    table = table_of(header, columns, lines, "line")
    return replace(table, title=title, delimiter=delimiter, ends_mid_line=text[-1] != "\n")


def _read_workbook(
    data: bytes, tests: Sequence[HeaderTest], limits: Limits, sheet: Sheet
) -> Table | None:
    """The table on the only sheet that has its header."""
    from .workbooks import sheets

    rows = sheets(data, limits.bytes, sheet or None)
    tops = {name: list(islice(rows[name], MAX_TITLE_ROWS)) for name in rows}
    found = _up_to_header(tops, tests)
    if len(found) > 1:
        advice = "keep one" if sheet is False else "pick one with `sheet`"
        raise InputError(f"the sheets {listed(found)} all fit; {advice}")
    if not found:
        return None
    name, top = found.popitem()
    title, header = _title_and_header(top)
    columns, numbers = transposed(
        chain(tops[name][len(top) :], rows[name]), len(header), "row", limits
    )
    return replace(table_of(header, columns, numbers, "row"), title=title)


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
        raise InputError(f"found no header with {wanted} in the first {MAX_TITLE_ROWS} rows")
    return tidied(table, limits)
