"""A file's bytes and text, within limits."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import InputError

MAX_DEPTH = 20
# tomllib takes time and memory that grow as the square of a dotted key's length.
_LONG_KEY = re.compile(
    rf"""(?<![\w-])(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}"""
)


@dataclass(frozen=True)
class Limits:
    """The most that a kind of table may hold."""

    rows: int
    bytes: int

    def check(self, rows: int, cells: int = 0) -> None:
        """Refuse too many rows, or more cells than a file within the limit could fill."""
        if rows > self.rows:
            raise InputError(f"the table has more than the limit of {self.rows:,} rows")
        if cells > self.bytes:
            raise InputError(f"the table has more than the limit of {self.bytes:,} cells")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    too_large = InputError(f"the file is larger than the limit of {max_bytes // 10**6} MB")
    try:
        if (size := path.stat().st_size) > max_bytes:
            raise too_large
        with path.open("rb") as file:
            data = file.read() if size and path.is_file() else file.read(max_bytes + 1)  # a pipe
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    if len(data) > max_bytes:
        raise too_large
    return data


def decode(data: bytes) -> str:
    """A file's text, with Unix line ends."""
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, [json.detect_encoding(data), "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError("this is not a text file; save it as CSV (UTF-8) or .xlsx")
    if "\r" in text:  # far quicker than a search for two characters
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.rstrip("\x1a")


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML. Floats stay text, because the digits printed say how precise a figure is."""
    too_deep = InputError("the TOML is nested too deeply")
    if _LONG_KEY.search(text):
        raise too_deep
    try:
        return tomllib.loads(text, parse_float=str)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(f"this is not valid TOML: {error}") from None


def check_format_version(found: str, known: int) -> None:
    """Refuse a version that is not the known one. It may be absent, or be 1.0 for 1."""
    if found not in ("", str(known), f"{known}.0"):
        raise InputError(f"this release reads format_version {known}, not {found}")
