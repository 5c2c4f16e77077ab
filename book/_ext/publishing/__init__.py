"""The book's Sphinx extension. It draws the charts, and `setup` lists every step of a build."""

import json
from html import escape
from typing import Any

import vl_convert
from docutils import nodes
from myst_nb.core.render import load_mime_renders
from sphinx.application import Sphinx

from prometheus_model.report.captions import MIME_TYPE, SVG

from . import (
    assets,
    cards,
    downloads,
    equations,
    execution,
    hidden_code,
    launch,
    line_breaks,
    links,
    scripts,
    search,
    terms,
)
from .reference import configure_api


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
        description = escape(output.content["description"])
        html = (
            f'<div class="pm-chart" role="figure" aria-label="{description}">'
            f'<div class="pm-static" aria-hidden="true">{svg}</div>'
            f'<script type="application/json">{spec}</script></div>'
        )
        return [nodes.raw("", html, format="html")]


def _finish_page(app: Sphinx, page: str, template: str, context: Any, doctree: object) -> None:
    """Add the scripts that a page needs, and make the last edits to its HTML."""
    body = links.link_to_pages(line_breaks.bind_marks(context.get("body", "")))
    body = cards.with_cards(app, page, body)
    assets.add_scripts(app, body)
    context["body"] = body.replace("</h1>", f"</h1>{launch.note_for(app, page, context)}", 1)


def setup(app: Sphinx) -> dict[str, bool]:
    """Connect each step to its event, in the order of a build. A higher priority runs later."""
    launch.repository()  # refuses a malformed address before the chapters run
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("sphinx.ext.napoleon")
    # As an entry point, it would join the build of every project in the same environment.
    load_mime_renders().append(ChartRenderer)
    app.add_css_file("book.css")
    app.connect("config-inited", configure_api)
    app.connect("config-inited", execution.take_over)
    app.connect("config-inited", scripts.add_templates)
    app.connect("builder-inited", assets.write)
    app.connect("builder-inited", search.take_over)
    app.connect("source-read", links.link_to_sections, priority=600)  # after `execution`
    app.connect("doctree-read", hidden_code.mark_code)
    app.connect("doctree-read", links.link_to_rows)
    app.connect("doctree-read", equations.link_to_laws)
    app.connect("doctree-resolved", terms.mark_terms)
    app.connect("doctree-resolved", line_breaks.bind_units)
    app.connect("html-page-context", _finish_page)
    app.connect("html-page-context", launch.add_buttons, priority=600)
    app.connect("html-page-context", scripts.prune, priority=900)
    app.connect("html-collect-pages", search.write_page)
    app.connect("build-finished", downloads.write_downloads, priority=600)  # after `execution`
    return {"parallel_read_safe": False}
