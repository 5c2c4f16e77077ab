"""A DataFrame as a table of text, so that it is read by the same rules as a file."""

from typing import Any

import pandas as pd

from ..core.errors import InputError
from .table import Table, key


def columns_of(frame: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
    if frame.empty:
        raise InputError("the DataFrame has no rows")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = {}
    for name, values in frame.items():
        if key(str(name)) in columns:
            raise InputError(f"the column {name!r} appears twice")
        columns[key(str(name))] = values
    return columns


def as_text(values: "pd.Series[Any]") -> list[str]:
    is_duration = values.dtype.kind == "m"
    text = values.dt.total_seconds().astype(str) + " s" if is_duration else values.astype(str)
    return [cell.strip() for cell in text.where(values.notna(), "").tolist()]


def table_from(frame: pd.DataFrame) -> Table:
    columns = {name: as_text(values) for name, values in columns_of(frame).items()}
    return Table(columns, list(frame.index), "row", numbers_are_typed=True)
