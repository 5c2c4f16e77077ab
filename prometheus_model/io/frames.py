"""A DataFrame as a table of text, so that it is read by the same rules as a file."""

from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from .packed import PackedTable, pack
from .tables import Table, key


def _columns(frame: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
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


def _text(values: "pd.Series[Any]") -> list[str]:
    is_duration = values.dtype.kind == "m"
    text = values.dt.total_seconds().astype(str) + " s" if is_duration else values.astype(str)
    return [cell.strip() for cell in text.where(values.notna(), "").tolist()]


def table_from(frame: pd.DataFrame) -> Table:
    columns = {name: _text(values) for name, values in _columns(frame).items()}
    return Table(columns, list(frame.index), "row", numbers_are_typed=True)


def packed_from(frame: pd.DataFrame) -> PackedTable:
    """Numbers stay floats, since printing millions of them would take longer than the analysis."""
    if frame.index.dtype.kind in "mM" and not frame.index.name:
        frame = frame.rename_axis("timestamp" if "timestamp" not in frame else None)
    columns = _columns(frame)

    def place(row: int) -> str:
        return f"row {frame.index[row]}"

    def cells(name: str, rows: slice) -> Any:
        values = columns[name].iloc[rows]
        if values.dtype.kind in "iuf":
            return values.to_numpy(float, na_value=np.nan)
        if isinstance(values.dtype, pd.DatetimeTZDtype):
            stamps = values.dt.tz_convert(None).to_numpy("M8[us]").astype("S26")
            return np.where(values.isna(), b"", np.strings.add(stamps, b"Z"))
        if values.dtype.kind == "M":
            return values.to_numpy("M8[us]").astype("S26")
        return pack(_text(values), name, place)

    headings = {name: str(values.name) for name, values in columns.items()}
    return PackedTable(headings, len(frame), cells, place, numbers_are_typed=True)
