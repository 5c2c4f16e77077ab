"""The book's Sphinx extension. It draws the charts, and `setup` lists every step of a build."""

import json
from html import escape
from pathlib import Path
from typing import Any

import vl_convert
from docutils import nodes
from sphinx.application import Sphinx

from ..charts.style import INK, VERDICT_COLOURS
from .captions import MIME_TYPE, SVG
from .publishing import downloads, execution, launch, line_breaks, links, moved, scripts
from .reference import configure_api, ledger_files

_STATIC = Path(__file__).parent / "static"
_ASSETS = ("charts.js", "ledger.js", "book.css", "reference.css")
_CHART = '<div class="pm-chart"'


class ChartRenderer:
    """A MyST-NB plugin: static SVG for every reader, then the spec that makes it live."""

    mime_priority_overrides = (("*", MIME_TYPE, 1),)

    @staticmethod
    def handle_mime(renderer: object, output: Any, inline: bool) -> list[nodes.raw] | None:
        """The HTML for one of the book's charts or diagrams, or None for any other output."""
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


def _write_assets(app: Sphinx) -> None:
    """Write the scripts, the style sheets and the ledger's downloads into the site's `_static`."""
    files = {name: (_STATIC / name).read_text("utf-8") for name in _ASSETS}
    # The function keeps the bundle's names out of the page's global scope.
    bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    files["charts.js"] = f"(function () {{\n{bundle}\n}})();\n{files['charts.js']}"
    rules = [f".pm-{verdict} {{ --pm-colour: {c}; }}" for verdict, c in VERDICT_COLOURS.items()]
    rules += [
        f':is(.pm-chart, .pm-diagram) [{paint}="{INK}"] {{ {paint}: var(--pst-color-text-base); }}'
        for paint in ("fill", "stroke")
    ]
    files["book.css"] += "\n".join(rules)
    static = Path(app.outdir) / "_static"
    static.mkdir(parents=True, exist_ok=True)
    for name, text in (files | ledger_files()).items():
        (static / name).write_text(text, encoding="utf-8")


def _finish_page(app: Sphinx, page: str, template: str, context: Any, doctree: object) -> None:
    """Add the scripts for a page's charts and filter, and make the last edits to its HTML."""
    body = context.get("body", "")
    for markup, script in ((_CHART, "charts.js"), ('<form class="pm-filter"', "ledger.js")):
        if markup in body:
            app.add_js_file(script, loading_method="defer")
    body = body.replace("</h1>", f"</h1>{launch.note_for(app, page, context)}", 1)
    context["body"] = links.link_to_pages(line_breaks.bind_marks(body))


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect each step to its event, in the order of a build. A higher priority runs later."""
    launch.repository()  # refuses a malformed address before the chapters run
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("sphinx.ext.napoleon")
    app.add_config_value("moved_chapters", {}, "html")
    app.add_css_file("book.css")
    app.add_css_file("reference.css")
    app.connect("config-inited", configure_api)
    app.connect("config-inited", execution.take_over)
    app.connect("config-inited", scripts.add_templates)
    app.connect("builder-inited", _write_assets)
    app.connect("doctree-read", links.link_to_rows)
    app.connect("doctree-resolved", line_breaks.bind_units)
    app.connect("html-page-context", _finish_page)
    app.connect("html-page-context", launch.add_buttons, priority=600)
    app.connect("html-page-context", scripts.prune, priority=900)
    app.connect("build-finished", downloads.write_downloads, priority=600)  # after `execution`
    app.connect("build-finished", moved.write_old_addresses, priority=700)
    return {"parallel_read_safe": False}
