"""Charts as notebook output that is the same on every run, so that nbval can compare it."""

import json
import sys
from html import escape
from typing import Any

import altair as alt

from ..charts.style import CONFIG, HEIGHT, WIDTH
from .canvas import Canvas
from .output import emit, emit_with_notices, no_longer_true

MIME_TYPE = "application/vnd.vegalite.v5+json"
SVG = "image/svg+xml"


def with_rounded_floats(node: Any, digits: int = 10) -> Any:
    """Round each float in some JSON, since its last digits differ between machines."""
    if isinstance(node, dict):
        return {
            k: with_rounded_floats(v, 6 if k == "datasets" else digits) for k, v in node.items()
        }
    if isinstance(node, list):
        return [with_rounded_floats(item, digits) for item in node]
    return float(f"{node:.{digits}g}") if isinstance(node, float) else node


def specification(chart: alt.TopLevelMixin, alt_text: str) -> dict[str, Any]:
    """A chart as Vega-Lite JSON in the book's style and size, the same on every machine."""
    spec: dict[str, Any] = {"width": WIDTH, "height": HEIGHT} | chart.to_dict()
    # Jupyter cannot recolour its text for a dark theme. The site can, and clears the background.
    spec |= {"config": CONFIG, "description": alt_text, "background": "white"}
    spec["autosize"] = {"type": "fit-x", "contains": "padding", "resize": True}
    text = json.dumps(with_rounded_floats(spec))
    # Altair names a data set by a hash of its unrounded numbers.
    for number, name in enumerate(sorted(spec.get("datasets", ()), key=text.index)):
        text = text.replace(name, f"table_{number}")
    return dict(json.loads(text))


def figure(
    chart: alt.TopLevelMixin | Canvas, caption: str, alt_text: str, *, holds: bool = True
) -> None:
    """Show a chart or a diagram in a notebook, over its caption.

    Parameters
    ----------
    chart : Altair chart or Canvas
        What to draw. A chart is given the book's style.
    caption : str
        The sentence under it, as plain text.
    alt_text : str
        What it shows, for a reader who cannot see it.
    holds : bool
        Whether the caption is true of the numbers. If not, a notice takes its place, and the
        chapter cannot be published.
    """
    # Jupyter shows the plain text in a notebook that it has neither run nor been told to trust.
    shown: dict[str, Any] = {"text/plain": f"[Run the notebook to draw this.] {alt_text}"}
    if isinstance(chart, Canvas):
        shown[SVG] = chart.svg(alt_text)
    else:
        shown[MIME_TYPE] = specification(chart, alt_text)
        if "google.colab" in sys.modules:  # where Altair's own default is HTML
            shown["text/html"] = chart.to_html(fullhtml=False)
    emit(shown)
    notices = [] if holds else [no_longer_true(caption)]
    text = f"<b>⚠ {escape(notices[0])}</b>" if notices else escape(caption, quote=False)
    emit_with_notices({"text/html": f'<p class="pm-caption">{text}</p>'}, notices)
