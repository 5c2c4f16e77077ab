"""Options shared by the commands that read a user's measurements."""

from pathlib import Path
from typing import Any

import click

from ..core.errors import InputError

_PICTURES = (".html", ".svg", ".png")


def _check_picture(_context: click.Context, _option: Any, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in _PICTURES:
        raise InputError(f"--plot: {path} must end in {', '.join(_PICTURES)}")
    return path


plot_option = click.option(
    "--plot",
    type=click.Path(path_type=Path),
    callback=_check_picture,
    help="Draw to an .html, .svg or .png file.",
)
_time_unit = click.option(
    "--time-unit", metavar="UNIT", help="The unit of times that are bare numbers."
)
_date_order = click.option(
    "--date-order", type=click.Choice(["dmy", "mdy"], False), help="How to read 01/02/2026."
)
_timezone = click.option(
    "--timezone", metavar="ZONE", help="The zone of times that state none, such as Europe/Oslo."
)


def time_options(command: Any) -> Any:
    return _time_unit(_date_order(_timezone(command)))


def save_plot(chart: Any, path: Path, *sources: Path) -> None:
    from ..charts.rendering import render
    from ..tables.writing import write_whole

    write_whole(path, render(chart, path.suffix.lower()), sources)
