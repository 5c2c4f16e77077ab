"""Options that several commands share, and the flags that stand for them in a message."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..core.errors import InputError

CSV = (".csv",)
HTML = (".html", ".htm")
_PICTURES = (".html", ".svg", ".png")
# A user's text, as `repr` quotes it. The apostrophe in "a GPU's" opens no quotation.
_QUOTED = r"""(?<!\w)('(\\.|[^'\\])*'|"(\\.|[^"\\])*")"""
# The library names a parameter as `sheet`, `time_unit="d"` or `columns={"node": ...}`.
_PARAMETER = r'`(\w+=\{")?(?P<name>\w+)(="(?P<value>[^"]*)"|": \.\.\.\})?`'


def with_flags(message: str, command: click.Command) -> str:
    """Replace each Python parameter that a message names with the command's flag for it."""
    flags = {p.name: p.opts[0] for p in command.params if isinstance(p, click.Option)}

    def as_typed(found: re.Match[str]) -> str:
        if found["name"] not in flags:
            return found[0]
        flag, value = flags[found["name"]], found["value"]
        if value is None:
            return flag
        if re.search("[!*]", value):  # which a shell would expand, the first even in double quotes
            return f"{flag} '{value}'"
        return f'{flag} "{value}"' if " " in value else f"{flag} {value}"

    return re.sub(f"{_QUOTED}|{_PARAMETER}", as_typed, message)


def output_option(flag: str, endings: tuple[str, ...], help: str) -> Callable[[Any], Any]:
    """An option for a file to write. With its name forgotten, it would take the next: an input."""

    def check(_context: click.Context, _option: object, path: Path | None) -> Path | None:
        # A table may go to any new file or to a pipe, since only a page's ending says what it is.
        is_free = endings == CSV and not os.path.isfile(path or "")
        if path and path.suffix.lower() not in endings and not is_free:
            raise InputError(f"{flag}: {path} must end in {' or '.join(endings)}")
        if path and endings != CSV:
            from ..charts.converter import started

            started()
        return path

    as_path = click.Path(path_type=Path)
    return click.option(flag, type=as_path, metavar="FILE", callback=check, help=help)


plot_option = output_option("--plot", _PICTURES, "Draw to an .html, .svg or .png file.")
_time_unit = click.option(
    "--time-unit", metavar="UNIT", help="The unit of times that are bare numbers."
)
_date_order = click.option(
    "--date-order", type=click.Choice(["dmy", "mdy"], False), help="How to read 01/02/2026."
)
_timezone = click.option(
    "--timezone", metavar="ZONE", help="The zone of times that state none, such as Europe/Oslo."
)
_where = click.option(
    "--where",
    metavar="COLUMN=VALUES",
    multiple=True,
    help="Keep only some rows, as in 'state=DOWN*,DRAIN' or 'reason!=*upgrade*'.",
)


def reading_options(command: Any) -> Any:
    """Add the options that say which rows to read, and how to read their times."""
    return _where(_time_unit(_date_order(_timezone(command))))


@contextmanager
def afterwards(write: Callable[[], None]) -> Iterator[None]:
    """Write files once the result is printed, so that neither is lost if the other fails."""
    try:
        yield
    except OSError:  # as when the output is piped to `head`
        write()
        raise
    write()


def save_plot(chart: Any, path: Path) -> None:
    """Draw an Altair chart to a file."""
    from ..charts.rendering import render
    from ..tables.writing import write_whole

    write_whole(path, render(chart, path.suffix.lower()))
