"""Results on standard output, as a table, JSON or CSV. Users' text stays text in each."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from ..io.writing import as_cell, csv_text

if TYPE_CHECKING:
    import pandas as pd

_CHUNK = 5000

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


def printable(text: str) -> str:
    """Show control characters as escapes, so that no file can steer the terminal."""
    if not text.replace("\n", "").isprintable():
        text = "".join(
            c if c.isprintable() or c in "\n\u00a0\u202f" else ascii(c)[1:-1] for c in text
        )
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def print_json(result: Any) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


def print_csv(records: Sequence[Mapping[str, Any]]) -> None:
    click.echo(printable(csv_text(records)), nl=False)


def records_of(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """Rows of plain values, with None for NaN."""
    records: Any = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return list(records)


def csv_chunks(frame: "pd.DataFrame", advance: Callable[[float], None]) -> Iterator[str]:
    """A long table as CSV, a piece at a time."""
    frame = frame.assign(
        **{
            str(n): frame[n].map(as_cell).map(printable)
            for n in frame.select_dtypes(exclude="number")
        }
    )
    for start in range(0, len(frame), _CHUNK):
        part = frame[start : start + _CHUNK]
        yield part.to_csv(index=False, header=not start, float_format="%.12g", lineterminator="\n")
        advance(len(part) / len(frame))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is never wrapped, so that a name can be copied or searched for."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(header))
    for index, title in enumerate(header):
        table.add_column(title, no_wrap=index == 0, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 160).print(table)
