"""A DataFrame as a table, so that it is read by the same rules as a file."""

from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError
from .cells import Cells, as_cells, mapped
from .table import Table, table_of


def _cells(values: "pd.Series[Any]") -> Cells:
    """A column's numbers as they are, and anything else as text."""
    if values.dtype.kind in "iu" or values.dtype == float:
        return pa.chunked_array([pa.array(values)])
    if values.dtype.kind == "M":
        zone = "Z" if values.dt.tz else ""
        times = pa.chunked_array([pa.array(values.dt.tz_convert(None) if zone else values)])
        text = mapped(lambda part: part.cast(pa.string()), times)
        return pc.binary_join_element_wise(text, zone, "").fill_null("")
    is_duration = values.dtype.kind == "m"
    text = values.dt.total_seconds().astype(str) + " s" if is_duration else values.astype(str)
    return as_cells([cell.strip() for cell in text.where(values.notna(), "").tolist()])


def table_from(frame: pd.DataFrame) -> Table:
    """The frame's columns, after its index if that has a name."""
    if frame.empty:
        raise InputError("the DataFrame has no rows")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [_cells(values) for _, values in frame.items()]
    table = table_of(list(map(str, frame.columns)), columns, frame.index, "row")
    return replace(table, numbers_are_typed=True)
