"""The cells of an xlsx workbook, as the text that a person sees in them."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from io import BytesIO
from typing import Any

import openpyxl

from ..core.errors import InputError, unknown, warn

_UNPACKED_PER_BYTE = 4  # a sheet's XML is several times the size of the same table as CSV

SheetRows = Iterator[tuple[int, list[str]]]  # each with its number


def _as_shown(cell: Any) -> str:
    """Keep a percent sign, a unit and trailing zeros from the cell's format. Never round."""
    value = cell.value
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.15g} s"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    style = cell.number_format.split(";")[0]
    unit = "".join(re.findall(r'"([^"]*)"', style)) or ("%" if "%" in style else "")
    is_percentage = "%" in re.sub('".*"', "", style)  # a sign in quotes is only a label
    text = f"{value * 100 if is_percentage else value:.15g}"
    if (zeros := re.search(r"\.(0+)(?!0*[Ee])", style)) and "e" not in text:
        whole, _, decimals = text.partition(".")
        text = f"{whole}.{decimals.ljust(len(zeros[1]), '0')}"
    return text + unit


def _rows(sheet: Any) -> SheetRows:
    sheet.reset_dimensions()  # some writers understate the size, which would cut rows off
    try:
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [_as_shown(cell) for cell in row]
    except Exception as error:
        raise InputError(f"the sheet {sheet.title!r} is damaged: {error}") from None


def _warn_of_unsaved_values(archive: zipfile.ZipFile) -> None:
    """Warn of formulas that their writer did not compute, since their cells read as empty."""
    parts = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
    if any(re.search(rb"</f>(<v ?/>|<v></v>)?</c>", part) for part in parts):
        message = "some cells hold a formula with no saved value, and are read as empty"
        warn(f"{message}; write a claim's formula without its =", stacklevel=3)


def sheets(data: bytes, max_bytes: int, only: str | None) -> dict[str, SheetRows]:
    """The rows of each sheet by its name, or of the `only` one that is asked for."""
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        unpacked = sum(item.file_size for item in archive.infolist())
        if unpacked > (limit := _UNPACKED_PER_BYTE * max_bytes):
            raise ValueError(f"it unpacks to more than the limit of {limit // 10**6} MB")
        _warn_of_unsaved_values(archive)
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not used
            workbook = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
    except Exception as error:  # a damaged workbook can fail in the zip, the XML or openpyxl
        raise InputError(f"cannot read this as an .xlsx workbook: {error}") from None
    found = {s.title: _rows(s) for s in workbook.worksheets if only in (None, s.title)}
    if only is not None and not found:
        raise unknown("sheet", only, workbook.sheetnames)
    return found
