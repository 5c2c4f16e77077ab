"""A file's bytes and text, within a size limit."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from ..core.errors import InputError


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
    """Text in UTF-8, UTF-16, UTF-32 or Windows-1252, with Unix line ends."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = ["utf-32"]
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:2]:
        encodings = ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            if "\r" in text:  # far quicker than a search for two characters
                text = text.replace("\r\n", "\n").replace("\r", "\n")
            return text.rstrip("\x1a")
    raise InputError("this is not a text file; save it as CSV (UTF-8) or .xlsx")


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML. Floats stay text, because the digits printed say how precise a figure is."""
    try:
        return tomllib.loads(text, parse_float=str)
    except RecursionError:
        raise InputError("the TOML is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"this is not valid TOML: {error}") from None


def check_format_version(found: str, known: int) -> None:
    """Refuse a version that is not the known one. It may be absent, or be 1.0 for 1."""
    if found not in ("", str(known), f"{known}.0"):
        raise InputError(f"this release reads format_version {known}, not {found}")
