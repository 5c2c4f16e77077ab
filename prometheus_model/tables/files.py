"""A file's bytes and text, within limits."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.errors import InputError, blame
from .writing import FILES_USED, identity

MAX_DEPTH = 20
MAX_COLUMNS = 50_000
# tomllib takes time and memory that grow as the square of a dotted key's length.
_LONG_KEY = re.compile(
    rf"""(?<![\w-])(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}"""
)


class NoTableError(InputError):
    """A file holds no table of the kind that is wanted."""


@contextmanager
def naming(source: object, forms: str, page: str) -> Iterator[None]:
    """Name a file in any error. If it is no table, say which `forms` can be read, and where."""
    if not isinstance(source, str | PathLike):
        yield
        return
    with blame(str(source)):
        try:
            yield
        except NoTableError as error:
            raise InputError(
                f"{error}. What can be read is a table as CSV, JSON records or xlsx, or {forms}. "
                f"The commands that make these are in the manual, at docs/{page}.md"
            ) from None


@dataclass(frozen=True)
class Limits:
    """The most that a kind of table may hold."""

    rows: int
    bytes: int

    def check(self, rows: int, cells: int = 0, columns: int = 0) -> None:
        """Refuse too many rows or columns, or more cells than the largest file could fill."""
        if rows > self.rows:
            raise InputError(f"the table has more than the limit of {self.rows:,} rows")
        if columns > MAX_COLUMNS:
            raise InputError(f"the table has more than the limit of {MAX_COLUMNS:,} columns")
        if cells > self.bytes:
            raise InputError(f"the table has more than the limit of {self.bytes:,} cells")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """A file's content. No result will be written over it afterwards."""
    too_large = InputError(f"the file is larger than the limit of {max_bytes // 10**6} MB")
    try:
        if (size := path.stat().st_size) > max_bytes:
            raise too_large
        with path.open("rb") as file:
            FILES_USED.add(identity(path))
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
    if "\0" in text and re.search(r"\A.*\0|[\1-\10]", text[:10_000]):  # a crash leaves NULs too
        raise NoTableError("this is not a text file or an .xlsx workbook")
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
