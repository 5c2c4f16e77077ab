"""A Sphinx extension for the reference pages: the ledger's downloads and filter, and the API."""

import json
from pathlib import Path
from typing import Any

from ..audit import verify
from ..tables.writing import csv_text

_STATIC = Path(__file__).parent / "static"


def _write_files(app: Any) -> None:
    static = Path(app.outdir) / "_static"
    static.mkdir(parents=True, exist_ok=True)
    rows = [check.to_dict() for check in verify().values()]
    files = {"ledger.json": json.dumps(rows, indent=2), "ledger.csv": "\ufeff" + csv_text(rows)}
    files |= {name: (_STATIC / name).read_text("utf-8") for name in ("ledger.js", "reference.css")}
    for name, text in files.items():
        (static / name).write_text(text, encoding="utf-8")


def _add_filter(app: Any, page: str, template: str, context: Any, doctree: Any) -> None:
    if '<form class="pm-filter"' in context.get("body", ""):
        app.add_js_file("ledger.js", loading_method="defer")


def _configure_api(app: Any, config: Any) -> None:
    config.autodoc_typehints, config.autodoc_member_order = "none", "bysource"
    config.default_role, config.toc_object_entries_show_parents = "code", "hide"
    config.add_module_names = False


def setup(app: Any) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("config-inited", _configure_api)
    app.connect("builder-inited", _write_files)
    app.connect("html-page-context", _add_filter)
    app.add_css_file("reference.css")
    return {"parallel_read_safe": True}
