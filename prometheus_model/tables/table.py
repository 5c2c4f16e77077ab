"""The one table reader: CSV and its relatives, JSON, JSON Lines and xlsx, all read as text."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from ..core.errors import InputError, unknown, warn
from .files import decode, read_bytes

MAX_TITLE_ROWS = 50
MAX_COLUMNS = 2000
MAX_JSON_DEPTH = 20
_FILLED_LINE = re.compile(r"\w[^\n]*")

Rows = Iterable[tuple[int, Sequence[str]]]
HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Limits:
    rows: int
    bytes: int

    def too_many_rows(self) -> InputError:
        return InputError(f"the table has more than the limit of {self.rows:,} rows")


@dataclass(frozen=True)
class Table:
    """Columns of trimmed text, under names made by `key`."""

    columns: dict[str, list[str]]
    numbers: Sequence[object]  # where each row stands in its file
    noun: str = "row"
    numbers_are_typed: bool = False  # the format itself says where the decimal mark is
    headings: dict[str, str] = field(default_factory=dict)  # as written: mW is not MW
    delimiter: str = ""

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, index: int) -> str:
        return f"{self.noun} {self.numbers[index]}"


def key(name: str) -> str:
    """A name in one spelling: `Start Time`, `startTime` and `start-time` give `start_time`."""
    return re.sub(r"[\W_]+", "_", re.sub("(?<=[a-z])(?=[A-Z][a-zD])", "_", name)).strip("_").lower()


def _find_header(
    rows: Iterator[tuple[int, Sequence[str]]], is_header: HeaderTest
) -> tuple[list[str], int]:
    for number, cells in islice(rows, MAX_TITLE_ROWS):
        if len(cells) <= MAX_COLUMNS and is_header([key(cell) for cell in cells]):
            return [cell.strip() for cell in cells], number
    return [], 0


def repeat_marks(header: list[str]) -> tuple[int, set[str]]:
    """A column, and the last two letters that it has in a repeat of the header."""
    first = next(i for i, cell in enumerate(header) if key(cell))
    return first, {key(header[first]).replace("_", "")[-2:], header[first][-2:].lower()}


def collect(header: list[str], rows: Rows, limits: Limits, noun: str) -> Table:
    """The rows under a header. Only blank rows, comments and repeats of the header are skipped."""
    names = [key(cell) for cell in header]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"the column {repeated[0]!r} appears twice")
    width, cells_in_order, numbers = len(names), [], []
    first, endings = repeat_marks(header)
    for number, cells in rows:
        row = [cell.strip() for cell in cells]
        if not any(row) or (row[0].startswith("#") and not any(row[1:])):
            continue
        if len(row) != width:
            if any(row[width:]):
                raise InputError(
                    f"{noun} {number} has {len(row)} cells under {width} column names; "
                    "put quotes around a value that contains the separator"
                )
            row = (row + [""] * width)[:width]
        if row[first][-2:].lower() in endings and list(map(key, row)) == names:
            continue
        cells_in_order += row
        numbers.append(number)
        if len(numbers) > limits.rows:
            raise limits.too_many_rows()
    columns = {name or f"unnamed_{i + 1}": cells_in_order[i::width] for i, name in enumerate(names)}
    kept = {name: cells for name, cells in columns.items() if name in names or any(cells)}
    return Table(kept, numbers, noun, headings=dict(zip(columns, header, strict=True)))


def _delimited_rows(text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quote is unclosed or misplaced ({error})") from None


def find_delimiter(text: str, is_header: HeaderTest) -> tuple[str, list[str], int]:
    """The delimiter that gives the widest header, that header or [], and the line it starts on."""
    top = "\n".join(text[:100_000].split("\n")[:MAX_TITLE_ROWS])
    headers = {d: _find_header(_delimited_rows(top, d, False), is_header) for d in ",;\t|"}
    delimiter = max(headers, key=lambda d: len(headers[d][0]))
    return delimiter, *headers[delimiter]


def _read_delimited(text: str, is_header: HeaderTest, limits: Limits) -> Table | None:
    most = limits.rows + MAX_TITLE_ROWS
    if text.count("\n") > most and (
        sum(text.count(f"\n{digit}") for digit in range(10)) > most  # far quicker, if it is so
        or next(islice(_FILLED_LINE.finditer(text), most, None), None)
    ):
        raise limits.too_many_rows()
    text = re.sub(r'"[ \u00a0]+(?=[,;\t|\n])', '"', text) if '" ' in text else text
    delimiter, header, _ = find_delimiter(text, is_header)
    if not header:
        return None
    rows = _delimited_rows(text, delimiter, True)
    table = collect(_find_header(rows, is_header)[0], rows, limits, "line")
    return replace(table, delimiter=delimiter)


def _flatten(record: Any, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_JSON_DEPTH:
        raise InputError(f"the JSON is nested more than {MAX_JSON_DEPTH} deep")
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}_", depth + 1)
        else:
            yield prefix + name, "" if value is None else str(value).strip()


def _json_records(text: str) -> list[Any]:
    """A list of objects, one object that holds such a list, or one object after another."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
    gap, values, position = re.compile(r"\s*"), [], 0
    try:
        while (position := gap.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except RecursionError:
        raise InputError(f"the JSON is nested more than {MAX_JSON_DEPTH} deep") from None
    except ValueError as error:
        raise InputError(f"this is not valid JSON: {error}") from None
    if len(values) == 1:
        inside = values[0].values() if isinstance(values[0], dict) else values
        lists = [v for v in inside if isinstance(v, list) and (not v or isinstance(v[0], dict))]
        if len(lists) > 1:
            raise InputError("the JSON holds several lists of records; keep one")
        return lists[0] if lists else values
    return values


def _read_json(text: str, is_header: HeaderTest, limits: Limits) -> Table | None:
    records = _json_records(text)
    if len(records) > limits.rows:
        raise limits.too_many_rows()
    columns: dict[str, list[str]] = {}
    by_spelling: dict[str, list[str]] = {}
    for index, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(f"record {index + 1} is not a JSON object")
        for name, value in _flatten(record):
            if name not in by_spelling:
                if len(by_spelling) * len(records) > limits.bytes or len(columns) > MAX_COLUMNS:
                    raise InputError("the records have too many different fields")
                by_spelling[name] = columns.setdefault(key(name), [""] * len(records))
            if by_spelling[name][index]:
                raise InputError(f"record {index + 1} has the field {key(name)!r} twice")
            by_spelling[name][index] = value
    headings = {key(name): name for name in by_spelling}
    table = Table(columns, range(1, len(records) + 1), "record", True, headings)
    return table if is_header(list(columns)) else None


def _read_workbook(
    data: bytes, is_header: HeaderTest, limits: Limits, sheet: str | None
) -> Table | None:
    from .workbooks import sheets

    found = {}
    for name, rows in sheets(data, limits.bytes, sheet).items():
        if header := _find_header(rows, is_header)[0]:
            found[name] = (header, rows)
    if len(found) > 1:
        raise InputError(f"the sheets {', '.join(map(repr, found))} all fit; pick one with `sheet`")
    return collect(*found.popitem()[1], limits, "row") if found else None


def is_json(path: Path, text: str) -> bool:
    suffix = path.suffix.lower()
    return "json" in suffix or (suffix != ".csv" and text[:1000].lstrip().startswith(("[", "{")))


def read_content(path: Path, limits: Limits) -> bytes | str:
    """A workbook's bytes, or any other file's text."""
    data = read_bytes(path, limits.bytes)
    if data.startswith(b"PK\x03\x04"):
        return data
    if not (text := decode(data)) or text.isspace():
        raise InputError("the file is empty")
    return text


def parse_table(
    path: Path, content: bytes | str, is_header: HeaderTest, limits: Limits, sheet: str | None
) -> Table | None:
    if isinstance(content, bytes):
        table = _read_workbook(content, is_header, limits, sheet)
    else:
        read = _read_json if is_json(path, content) else _read_delimited
        table = read(content, is_header, limits)
    if table is not None and not len(table):
        raise InputError("the table has a header and no rows")
    return table


def no_header(wanted: str) -> InputError:
    return InputError(f"found no header with {wanted} in the first {MAX_TITLE_ROWS} rows")


def read_table(
    path: Path, is_header: HeaderTest, wanted: str, limits: Limits, sheet: str | None = None
) -> Table:
    """Read the table whose header passes `is_header`. `wanted` describes it for the error."""
    table = parse_table(path, read_content(path, limits), is_header, limits, sheet)
    if table is None:
        raise no_header(wanted)
    return table


def uses_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether some number can only have a decimal comma, and none can only have a decimal dot."""
    text = "\n".join(cells)

    def must_be_decimal(mark: str, other: str) -> bool:
        return bool(
            re.search(rf"\d{mark}(?!\d{{3}}(?!\d))\d|(?<!\d)0{mark}\d|{other}\d{{3}}{mark}\d", text)
        )

    return "," in text and must_be_decimal(",", r"\.") and not must_be_decimal(r"\.", ",")


def check_columns(table: Table, known: Iterable[str]) -> None:
    """Refuse an unknown column that looks like a misspelling, and warn of any other."""
    known = set(known)
    for name in table.columns:
        if name not in known:
            if get_close_matches(name, known - table.columns.keys(), cutoff=0.75):
                raise unknown("column", name, sorted(known))
            warn(f"the column {name!r} is not used", stacklevel=3)
