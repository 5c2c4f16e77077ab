"""The cells of an xlsx workbook, as the text that a person sees in them."""

import operator
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache, partial
from io import BytesIO
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.datetime import to_excel

from ..core.errors import InputError, ValidityWarning, unknown, warn

_UNPACKED_PER_BYTE = 4  # a sheet's XML is several times the size of the same table as CSV
_LITERAL = r'"[^"]*"|[\\_*].|\[[^\]]*\]'  # in a number format, all but the code for the digits
# As in [$€-407], or a sign anywhere else. A [$-409] names only a locale.
_CURRENCY = r"\[\$([^-\]]+)|((?:(?<![A-Z])[A-Z]{1,2})?(?<![\[_])[$€£¥]|\b(?:USD|EUR|GBP|JPY|CNY)\b)"
# For a condition such as [>=1000], the comparison with the bound put first.
_MIRRORED = {">": operator.lt, ">=": operator.le, "<": operator.gt, "<=": operator.ge}
_MIRRORED |= {"=": operator.eq, "<>": operator.ne}

SheetRows = Iterator[tuple[int, list[str]]]  # each with its number


class _Style(NamedTuple):
    """What one section of a number format does to a number."""

    applies: Callable[[float], bool]
    scale: float
    decimals: int
    unit: str
    currency: str


@lru_cache(maxsize=1024)
def _styles(number_format: str) -> list[_Style]:
    """The sections of a format, of which the first that applies is used."""
    styles = []
    for section in re.findall(rf"(?:{_LITERAL}|[^;])+", number_format)[:3] or [""]:
        literals = re.findall(_LITERAL, section)
        code = re.sub(_LITERAL, "", section)
        priced = re.search(_CURRENCY, section)
        unit = "".join(
            text[1:-1] if text[0] == '"' else text[1]
            for text in literals
            if re.fullmatch(r'".*"|\\([^\W\d_]|[/% ])', text)
        )
        commas = re.search(r"[0#?.](,+)(?![0#?,])", code)  # each divides by a thousand
        scale = (100 if "%" in code else 1) / 1000 ** (len(commas[1]) if commas else 0)
        zeros = re.search(r"\.(0+)(?!0*[Ee])", code)
        test = re.search(r"\[([<>]=?|=|<>)(-?\d+\.?\d*)\]", section)
        applies = partial(_MIRRORED[test[1]], float(test[2])) if test else lambda _: True
        currency = (priced[1] or priced[2]) if priced else ""
        unit = unit.replace(currency, "").rstrip() or ("%" if "%" in code else "")
        styles.append(_Style(applies, scale, len(zeros[1]) if zeros else 0, unit, currency))
    return styles


def _as_shown(cell: Any, epoch: datetime) -> str:
    """Keep the scale, a percent sign, a currency, a unit and trailing zeros from the cell's format.

    Nothing is rounded.
    """
    value = cell.value
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.15g} s"
    # A duration of over a day, in a format with no year, comes as a day just after the epoch.
    is_long = isinstance(value, datetime) and value.year < 1910
    if is_long and not re.search("y|mmm", re.sub(_LITERAL, "", cell.number_format.lower())):
        minutes, seconds = divmod(round(to_excel(value, epoch) * 86400, 3), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    styles = _styles(cell.number_format)
    style = next((style for style in styles if style.applies(value)), styles[-1])
    text = f"{value * style.scale:.15g}"
    if style.decimals and "e" not in text:
        whole, _, decimals = text.partition(".")
        text = f"{whole}.{decimals.ljust(style.decimals, '0')}"
    if style.scale < 0.1 and not style.unit:
        warn(f"the number format {cell.number_format!r} scales its cells, which are read as shown")
    return style.currency + text + style.unit


def _rows(sheet: Any, archive: zipfile.ZipFile) -> SheetRows:
    """The rows of a sheet. A cell that is merged down a column stands in each row that is used."""
    sheet.reset_dimensions()  # some writers understate the size, which would cut rows off
    try:
        xml = archive.read(sheet._worksheet_path)  # for what openpyxl's quick mode skips
        if re.search(rb"</f>(<v ?/>|<v></v>)?</c>", xml):
            message = "some cells hold a formula with no saved value, and are read as empty"
            warn(f"{message}; write a claim's formula without its =")
        merges: dict[int, list[Any]] = {}
        for cells in re.findall(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""", xml):
            left, top, _, bottom = range_boundaries(cells.decode())
            merges.setdefault(top, []).append((left - 1, bottom))
        carried: list[tuple[int, int, str]] = []
        for number, row in enumerate(sheet.iter_rows(), 1):
            texts = [_as_shown(cell, sheet.parent.epoch) for cell in row]
            carried = [(i, bottom, text) for i, bottom, text in carried if bottom >= number]
            # A second line of notes, beside a merged name and a merged time, is no second record.
            is_note = len({text[:1].isdigit() for *_, text in carried}) == 2
            is_note = is_note and not any(text[:1].isdigit() for text in texts)
            for i, _, text in carried if any(texts) and not is_note else ():
                texts = [*texts[:i], *[""] * (i - len(texts)), text, *texts[i + 1 :]]
            carried += [(i, end, texts[i]) for i, end in merges.get(number, ()) if i < len(texts)]
            yield number, texts
    except ValidityWarning:  # the user has made warnings into errors
        raise
    except Exception as error:
        raise InputError(f"the sheet {sheet.title!r} is damaged: {error}") from None


def sheets(data: bytes, max_bytes: int, only: str | None) -> dict[str, SheetRows]:
    """The rows of each sheet by its name, or of the `only` one that is asked for."""
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        unpacked = sum(item.file_size for item in archive.infolist())
        if unpacked > (limit := _UNPACKED_PER_BYTE * max_bytes):
            raise ValueError(f"it unpacks to more than the limit of {limit // 10**6} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not used
            workbook = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
    except Exception as error:  # a damaged workbook can fail in the zip, the XML or openpyxl
        raise InputError(f"cannot read this as an .xlsx workbook: {error}") from None
    found = {s.title: _rows(s, archive) for s in workbook.worksheets if only in (None, s.title)}
    if only is not None and not found:
        raise unknown("sheet", only, workbook.sheetnames)
    return found
