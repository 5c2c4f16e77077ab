"""The book's Sphinx extension: charts and diagrams that follow the theme and need no network."""

import json
from html import escape
from pathlib import Path
from typing import Any

import vl_convert
from docutils import nodes

from ..charts.style import INK, VERDICT_COLOURS
from .captions import MIME_TYPE, SVG

_CHART = '<div class="pm-chart"'


class ChartRenderer:
    """A MyST-NB plugin: static SVG for every reader, then the spec that makes it live."""

    mime_priority_overrides = (("*", MIME_TYPE, 1),)

    @staticmethod
    def handle_mime(renderer: Any, output: Any, inline: bool) -> list[Any] | None:
        if output.mime_type == SVG and 'class="pm-diagram"' in output.content:
            return [nodes.raw("", output.content, format="html")]
        if output.mime_type != MIME_TYPE or "description" not in output.content:
            return None
        spec = json.dumps(output.content).replace("<", "\\u003c")
        svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        html = (
            f'{_CHART} role="figure" aria-label="{escape(output.content["description"])}">'
            f'<div class="pm-static" aria-hidden="true">{svg}</div>'
            f'<script type="application/json">{spec}</script></div>'
        )
        return [nodes.raw("", html, format="html")]


def _write_assets(app: Any) -> None:
    static = Path(app.outdir) / "_static"
    static.mkdir(parents=True, exist_ok=True)
    own = Path(__file__).parent / "static"
    # The function keeps the bundle's names out of the page's global scope.
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    script = f"(function () {{\n{bundle}\n}})();\n"
    script += (own / "charts.js").read_text(encoding="utf-8")
    (static / "charts.js").write_text(script, encoding="utf-8")
    rules = [f".pm-{verdict} {{ --pm-colour: {c}; }}" for verdict, c in VERDICT_COLOURS.items()]
    rules += [
        f':is(.pm-chart, .pm-diagram) [{paint}="{INK}"] {{ {paint}: var(--pst-color-text-base); }}'
        for paint in ("fill", "stroke")
    ]
    css = (own / "book.css").read_text(encoding="utf-8") + "\n".join(rules)
    (static / "book.css").write_text(css, encoding="utf-8")


def _add_vega(app: Any, page: str, template: str, context: Any, doctree: Any) -> None:
    if _CHART in context.get("body", ""):
        app.add_js_file("charts.js", loading_method="defer")


def setup(app: Any) -> dict[str, bool]:
    app.connect("builder-inited", _write_assets)
    app.connect("html-page-context", _add_vega)
    app.add_css_file("book.css")
    app.setup_extension("prometheus_model.report.reference")
    for part in ("execution", "downloads", "launch", "line_breaks", "links", "moved", "scripts"):
        app.setup_extension(f"{__package__}.publishing.{part}")
    return {"parallel_read_safe": True}
