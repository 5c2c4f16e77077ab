"""A report as one HTML page, with no script and nothing to fetch."""

from html import escape

import altair as alt

from .rendering import on_white, svg_or_note

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem; color: #222; background: #fff; }}
table {{ border-collapse: collapse; width: 100%; }}
th, td {{ padding: .25rem .5rem; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; overflow-wrap: anywhere; }}
th[colspan] {{ padding-top: 1rem; }}
svg {{ max-width: 100%; height: auto; }}
code, summary {{ overflow-wrap: anywhere; }}
code {{ display: block; color: #555; }}
details > :not(summary) {{ margin-left: 1rem; }}
{style}</style></head><body><main>
<h1>{title}</h1>
{body}
</main></body></html>
"""  # noqa: E501


def picture(chart: alt.TopLevelMixin, caption: str) -> str:
    """A chart, drawn into the page."""
    drawing = svg_or_note(on_white(chart).to_dict())
    return f"<figure>{drawing}<figcaption>{escape(caption)}</figcaption></figure>"


def page(title: str, body: str, style: str = "") -> str:
    """The whole page, from its title as text, its body as HTML and any further CSS."""
    return _PAGE.format(title=escape(title), body=body, style=style)
