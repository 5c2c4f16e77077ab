"""JSON and JSON Lines, and the answers of Prometheus's query API."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.errors import InputError
from .cells import as_cells
from .files import MAX_DEPTH, Limits, NoTableError
from .headings import key
from .table import Table, table_of

MLPERF = ":::MLLOG "
_TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} deep"


def _flatten(record: Any, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}_", depth + 1)
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            yield prefix + name, ",".join(value)
        else:
            yield prefix + name, "" if value is None else str(value).strip()


def _values(text: str) -> list[Any]:
    """The JSON values in a text, one after another. Numbers stay text."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
    filled, values, position = re.compile(r"\S"), [], 0
    try:
        while found := filled.search(text, position):
            value, position = decoder.raw_decode(text, found.start())
            values.append(value)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError as error:
        raise NoTableError(f"this is not valid JSON: {error}") from None
    return values


def _records(values: list[Any]) -> list[Any]:
    """A list of objects, one object that holds such a list, or one object after another."""
    match values:
        case [{"data": {"resultType": _, "result": list(series)}}]:
            return series
        case [{"status": "error", "errorType": _, "error": str(reason)}]:
            raise InputError(f"Prometheus refused the query: {reason[:200]!r}")
        case [value]:
            inside = value.values() if isinstance(value, dict) else values
            lists = [v for v in inside if isinstance(v, list) and (not v or isinstance(v[0], dict))]
            if len(lists) > 1:
                raise NoTableError("the JSON holds several lists of records")
            return lists[0] if lists else values
    return values


def _is_series(record: Any) -> bool:
    """Whether a record is a series from Prometheus, with its labels and its samples."""
    match record:
        case {"metric": dict(), "values": list(samples)}:
            return all(isinstance(sample, list) and len(sample) == 2 for sample in samples)
    return False


def read_mlperf(text: str, limits: Limits) -> Table:
    """MLPerf's log of a node's power, which is a record on each marked line, in watts."""
    ranks = set(re.findall(f"(?m)^ *(\\d+): {MLPERF}", text))  # as `srun --label` writes them
    if len(ranks) > 1 or text.count("power_measurement_start") > 1:
        raise InputError("this holds several of MLPerf's logs; give one at a time")
    table = _table(_values("\n".join(re.findall(f"{MLPERF}(.*)", text))), limits)
    if "key" not in table or "value" not in table or not table["key"].find("power_reading"):
        raise NoTableError("this log of MLPerf's has no power_reading")
    table = table.without(~table["key"].fits("power_reading"), "records that are no power_reading")
    heading = "value" if "metadata_unit" in table else "value [W]"
    return replace(table, headings=table.headings | {"value": heading})


def read_records(text: str, limits: Limits) -> Table:
    """The table with a row for each record, or for each sample if they are Prometheus's series."""
    records = _records(_values(text))
    if not (records and all(map(_is_series, records))):
        return _table(records, limits)
    table = _table([series["metric"] for series in records], limits)
    rows = np.repeat(np.arange(len(records)), [len(series["values"]) for series in records])
    limits.check(len(rows), len(rows) * len(table.cells))
    header = ["metric" if name == "__name__" else name for name in table.headings.values()]
    samples = (
        as_cells([str(s[i]) for series in records for s in series["values"]]) for i in (0, 1)
    )
    columns = [*table.at(rows).cells.values(), *samples]
    table = table_of([*header, "timestamp", "value"], columns, range(1, len(rows) + 1), "record")
    return replace(table, numbers_are_typed=True)


def _table(records: list[Any], limits: Limits) -> Table:
    """The table with a column for each field that any record has."""
    columns: dict[str, list[str]] = {}
    by_spelling: dict[str, list[str]] = {}
    for index, record in enumerate(records):
        if not isinstance(record, dict):
            raise NoTableError(f"record {index + 1} is not a JSON object")
        for name, value in _flatten(record):
            if name not in by_spelling:
                limits.check(len(records), len(records) * len(columns), len(columns) + 1)
                by_spelling[name] = columns.setdefault(key(name), [""] * len(records))
            if by_spelling[name][index]:
                raise InputError(f"record {index + 1} has the field {key(name)!r} twice")
            by_spelling[name][index] = value
    header = list({key(name): name for name in by_spelling}.values())
    cells = list(map(as_cells, columns.values()))
    table = table_of(header, cells, range(1, len(records) + 1), "record")
    return replace(table, numbers_are_typed=True)
