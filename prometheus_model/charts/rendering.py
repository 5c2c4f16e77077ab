"""Charts as files that open with no network."""

import json
import re
from collections.abc import Mapping
from html import escape
from typing import Any, TypeVar

import altair as alt

from ..core.errors import InputError, warn
from .converter import convert
from .style import CONFIG, HEIGHT, WIDTH

Chart = TypeVar("Chart", bound=alt.TopLevelMixin)


def on_white(chart: Chart) -> Chart:
    """A chart in the book's style on white, for a file that has no page behind it."""
    return chart.properties(config=CONFIG | {"background": "white"})


def stacked(panels: Mapping[str, Any]) -> alt.VConcatChart:
    """Charts one above another on white, each under its title and with its own legend."""
    charts = (c.properties(title=title, width=WIDTH, height=HEIGHT) for title, c in panels.items())
    own_legends = alt.Resolve(scale={"color": "independent", "strokeDash": "independent"})
    return on_white(alt.vconcat(*charts, resolve=own_legends))


def for_a_script(spec: dict[str, Any]) -> dict[str, Any]:
    """A spec that looks the same, with no label that could end the script of an HTML page.

    Altair and vl-convert both write a spec into one as it is.
    """
    return dict(json.loads(re.sub("(?i)<(?=/script|!--)", "<\N{WORD JOINER}", json.dumps(spec))))


def render(chart: alt.TopLevelMixin, suffix: str) -> bytes:
    """A chart as a file that opens with no network: `.html`, `.svg` or `.png`."""
    spec = chart.to_dict()
    if suffix == ".png":
        return convert("vegalite_to_png", spec, scale=2)
    if suffix == ".svg":
        return convert("vegalite_to_svg", spec)
    return convert("vegalite_to_html", for_a_script(spec), bundle=True)


def svg_or_note(spec: dict[str, Any]) -> str:
    """A chart to put in a page. If it cannot be drawn, a warning and the page both say why."""
    try:
        return convert("vegalite_to_svg", spec).decode()
    except InputError as error:
        warn(f"{error}; the page has none")
        return f"<p><em>Left out, since this computer {escape(str(error))}.</em></p>"
