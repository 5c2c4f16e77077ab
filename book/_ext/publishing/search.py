"""The search page and its index, in place of Sphinx's, which finds no numbers and no rows."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from . import assets
from .passages import with_anchors


def take_over(app: Sphinx) -> None:
    """Stop Sphinx from making its own index and search page."""
    app.builder.search = False  # type: ignore[attr-defined]


def write_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Give each passage of the written pages an anchor, index them, and add the search page."""
    site, index = Path(app.outdir), []
    for name in app.env.collect_relations():  # in the order of the contents
        path = site / f"{name}.html"
        html, passages = with_anchors(path.read_text("utf-8"))
        path.write_text(html, encoding="utf-8")
        title = app.env.titles[name].astext()
        index.append({"address": f"{name}.html", "title": title, "passages": passages})
    script = assets.search_script(index).encode()
    (site / "_static" / "search.js").write_bytes(script)
    yield "search", {"checksum": f"{zlib.crc32(script):08x}"}, "search.html"
