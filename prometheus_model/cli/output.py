"""Results on standard output, as a table, JSON or CSV. Users' text stays text in each."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import TextIOWrapper
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from ..tables.writing import csv_text

if TYPE_CHECKING:
    import pandas as pd

Row = Sequence[str]

_CHUNK = 5000
_GUTTER = "  "
_PIPED_WIDTH = 200
_NARROWEST = 8
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
_REARRANGING = "\t\u2028-\u202e\u2066-\u2069"  # these would shift a table's columns

format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the result.",
)
sheet_option = click.option(
    "--sheet", help="The sheet to read, if a workbook has several that fit."
)


def _escaped(text: str, characters: str) -> str:
    return re.sub(f"[{characters}]", lambda found: ascii(found[0])[1:-1], text)


def printable(text: str) -> str:
    """Show control characters as escapes, so that no file can steer the terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    text = _escaped(text, f"{_CONTROLS}{_REARRANGING}")
    return text.encode(encoding, "backslashreplace").decode(encoding)


def print_data(text: str) -> None:
    """Print CSV, which is UTF-8 in any locale."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(text)
    sys.stdout.flush()


def print_read(account: Sequence[str]) -> None:
    """Begin a report with how its file was read, if it had one."""
    if account:
        click.echo(
            printable(textwrap.fill(" ".join(account), terminal_width() or _PIPED_WIDTH)) + "\n"
        )


def print_json(result: object) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


def print_csv(records: Sequence[Mapping[str, object]]) -> None:
    print_data(_escaped(csv_text(records), _CONTROLS))


def print_result(result: Any, style: str, header: Row = (), rows: Iterable[Row] = ()) -> None:
    """Print a record or a list of records as JSON or CSV, or else the rows as a table."""
    if style == "table":
        print_table(header, rows)
    elif style == "json":
        print_json(result)
    else:
        print_csv(result if isinstance(result, list) else [result])


def records_of(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """Rows of plain values, with None for NaN."""
    records: Any = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return list(records)


def _csv_cells(column: "pd.Series[Any]") -> list[str]:
    """A column as CSV. A sweep repeats its values, so each is written once."""
    codes, values = column.factorize()
    if column.dtype.kind == "f":
        texts = [f"{value:.12g}" for value in values.tolist()]
    else:
        texts = [_escaped(csv_text([{"_": value}])[2:-1], _CONTROLS) for value in values.tolist()]
    return list(map([*texts, ""].__getitem__, codes.tolist()))  # a missing one has the code -1


def csv_chunks(frame: "pd.DataFrame", advance: Callable[[float], None]) -> Iterator[str]:
    """A long table as CSV, a piece at a time."""
    yield frame[:0].to_csv(index=False, lineterminator="\n")
    for start in range(0, len(frame), _CHUNK):
        part = frame[start : start + _CHUNK]
        rows = zip(*(_csv_cells(column) for _, column in part.items()), strict=True)
        yield "\n".join(map(",".join, rows)) + "\n"
        advance(len(part) / len(frame))


def terminal_width() -> int | None:
    """The terminal's columns, or None if the output goes to a pipe or a file."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def _wrapped(cell: str, width: int) -> list[str]:
    """A cell's lines, each within the width."""
    return [
        part
        for line in cell.split("\n")
        for part in ([line] if len(line) <= width else textwrap.wrap(line, width))
    ]


def print_table(header: Row, rows: Iterable[Row]) -> None:
    """Print rows in columns. The first is never wrapped, so that a name in it can be copied."""
    if any(header):
        rows = [header, *rows]
    table = [[printable(cell) for cell in row] for row in rows]
    widths = [
        max(len(line) for cell in column for line in cell.split("\n"))
        for column in zip_longest(*table, fillvalue="")
    ]
    room = (terminal_width() or _PIPED_WIDTH) - len(_GUTTER) * (len(widths) - 1)
    while sum(widths) > room and max(widths[1:], default=0) > _NARROWEST:
        widest = max(widths[1:])
        widths[widths.index(widest, 1)] -= max(1, (widest - room) // 2)
    lines = []
    for row in table:
        for parts in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
            lines.append(_GUTTER.join(map(str.ljust, parts, widths)).rstrip())
        if row is table[0] and any(header):
            lines.append("-" * (sum(widths) + len(_GUTTER) * (len(widths) - 1)))
    click.echo("\n".join(lines))
