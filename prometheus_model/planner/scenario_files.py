"""A scenario file, as names and the values written for them."""

from collections.abc import Collection
from typing import Any

from ..core.errors import InputError
from ..tables.files import check_format_version, parse_toml
from ..tables.table import key

FORMAT_VERSION = 1
MAX_BYTES = 10**6


def _as_written(value: Any, depth: int = 0) -> Any:
    """Numbers become text, so that a bare one is refused where a unit is needed."""
    if depth > 4:
        raise InputError("the tables are nested more than 4 deep")
    if isinstance(value, dict):
        return {name: _as_written(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [_as_written(item, depth + 1) for item in value]
    return str(int(value)) if isinstance(value, int) else str(value)


def read_entries(text: str, headings: Collection[str]) -> list[tuple[str, Any]]:
    """The file's keys in order. Those under one of `headings` count as if they stood at the top."""
    entries: list[tuple[str, Any]] = []
    for name, value in _as_written(parse_toml(text)).items():
        if key(name) == "format_version":
            check_format_version(str(value), FORMAT_VERSION)
        elif key(name) in headings and isinstance(value, dict):
            entries += value.items()
        else:
            entries.append((name, value))
    return entries
