"""Charts as files that open with no network."""

from typing import TypeVar

import altair as alt

from .style import CONFIG

Chart = TypeVar("Chart", bound=alt.TopLevelMixin)


def on_white(chart: Chart) -> Chart:
    """A chart in the book's style on white, for a file that has no page behind it."""
    return chart.properties(config=CONFIG | {"background": "white"})


def render(chart: alt.TopLevelMixin, suffix: str) -> bytes:
    """A chart as a file that opens with no network: `.html`, `.svg` or `.png`."""
    import vl_convert

    spec = chart.to_dict()
    if suffix == ".png":
        return vl_convert.vegalite_to_png(spec, scale=2)
    if suffix == ".svg":
        return vl_convert.vegalite_to_svg(spec).encode()
    return vl_convert.vegalite_to_html(spec, bundle=True).encode()
