"""Writing results: as CSV that is safe to open, whole or not at all, and never over an input."""

import csv
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path

from ..core.errors import InputError

FILES_USED: set[tuple[int, int]] = set()  # each that was read or written, by its `identity`


def as_cell(value: object) -> object:
    """A value for a CSV file, in which text stays text."""
    if isinstance(value, list):
        value = " ".join(map(str, value))
    if not isinstance(value, str):
        return value
    # A spreadsheet would run this as a formula. A signed number with a unit is harmless.
    runs = re.match(r"\s*[=+\-@]", value) and not re.fullmatch(r"[-+][\d.,]+ ?[A-Za-z%/]*", value)
    return f"'{value}" if runs else value


def from_cell(cell: str) -> str:
    """The text that `as_cell` was given."""
    return cell[1:] if cell.startswith("'") and as_cell(cell[1:]) == cell else cell


def csv_text(records: Sequence[Mapping[str, object]]) -> str:
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(records[0])
    writer.writerows(map(as_cell, record.values()) for record in records)
    return text.getvalue()


def identity(path: Path) -> tuple[int, int]:
    """What a file is known by under any of its names."""
    return path.stat().st_dev, path.stat().st_ino


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, and never over one that was read or just written.

    A link is followed, and a file that is replaced keeps its permissions.
    """
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, or else an error
            path.write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        is_ours = target.is_relative_to(Path(__file__).resolve().parents[1])  # the package's data
        if target.exists() and (is_ours or identity(target) in FILES_USED):
            raise InputError(f"{path} is an input or another output, and will not be overwritten")
        draft = target.with_name(f".{os.getpid()}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
            draft.replace(target)
            FILES_USED.add(identity(target))
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
