"""The site's scripts and its style sheet, each joined from the files of a folder in `static`."""

import json
from pathlib import Path
from typing import Any

import vl_convert
from sphinx.application import Sphinx

from planner_page import planner_data
from prometheus_model.audit import overview
from prometheus_model.charts.fields import page_unit
from prometheus_model.charts.style import INK, PALETTE
from prometheus_model.core.text.quantities import MAX_TEXT, SUFFIXES
from prometheus_model.core.text.units import MULTIPLIERS, read_unit, spellings
from prometheus_model.core.text.values import CENTS, CURRENCY, CURRENCY_CODES
from prometheus_model.report.tables import ledger_files

_STATIC = Path(__file__).parents[1] / "static"
_PICTURES = ":is(.pm-chart, .pm-diagram, .pm-plot)"
# Each script, and the markup that a page must hold to need it.
_NEEDED_BY = {
    "charts.js": '<div class="pm-chart"',
    "ledger.js": '<form class="pm-filter"',
    "planner.js": '<div class="pm-planner"',
}
# Folders whose few lines go into the page itself, and the markup that needs each.
_INLINE = {
    "navigation": "",
    "printing": "",
    "folded_maths": 'class="math ',
    "cards": '<template id="pm-cards"',
}


def _joined(*folders: str) -> str:
    paths = (path for folder in folders for path in sorted((_STATIC / folder).iterdir()))
    return "\n".join(path.read_text("utf-8") for path in paths)


def _script(*parts: str) -> str:
    """Some JavaScript whose parts share their names with one another, and not with the page."""
    return "(function () {\n" + "\n".join(parts) + "\n})();\n"


def unit_tables() -> dict[str, Any]:
    """Every word that a value may hold."""
    symbols = dict.fromkeys(spellings().values())
    units = {symbol: page_unit(read_unit(symbol)) for symbol in symbols}
    return {
        "spellings": spellings(),
        "units": {symbol: [unit["size"], unit["powers"]] for symbol, unit in units.items()},
        "dBm": page_unit(read_unit("dBm")),
        "multipliers": MULTIPLIERS,
        "suffixes": SUFFIXES,
        "currency": CURRENCY.pattern,
        "cents": CENTS.pattern,
        "currencyCodes": CURRENCY_CODES,
        "maxText": MAX_TEXT,
    }


def value_reader() -> str:
    """The JavaScript that reads and shows values, with the library's own tables of units."""
    return f"const UNIT_TABLES = {json.dumps(unit_tables())};\n{_joined('values')}"


def search_script(index: object) -> str:
    """The search page's script. It holds the index, since a page on disk cannot fetch a file."""
    text = json.dumps(index, ensure_ascii=False, separators=(",", ":"))
    return _script(f"const PAGES = {text};", _joined("elements", "words", "search"))


def _style_sheet() -> str:
    rules = [f":root {{ --pm-series-{i}: {colour}; }}" for i, colour in enumerate(PALETTE)]
    rules += [
        f'{_PICTURES} [{paint}="{INK}"] {{ {paint}: var(--pst-color-text-base); }}'
        for paint in ("fill", "stroke")
    ]
    return "\n".join([_joined("styles"), overview.STYLE, *rules])


def write(app: Sphinx) -> None:
    """Write the scripts, the style sheet and the ledger's downloads into the site's `_static`."""
    vega = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    files = {
        "book.css": _style_sheet(),
        "charts.js": _script(vega) + _script(value_reader(), _joined("elements", "charts")),
        "ledger.js": _script(_joined("words", "ledger")),
        "planner.js": _script(value_reader(), planner_data(), _joined("elements", "planner")),
    }
    static = Path(app.outdir) / "_static"
    static.mkdir(parents=True, exist_ok=True)
    for name, text in (files | ledger_files()).items():
        (static / name).write_text(text, encoding="utf-8")


def add_scripts(app: Sphinx, body: str) -> None:
    """Give the page that is being written the scripts that its HTML needs."""
    for script, markup in _NEEDED_BY.items():
        if markup in body:
            app.add_js_file(script, loading_method="defer")
    for folder, markup in _INLINE.items():
        if markup in body:
            app.add_js_file(None, body=_script(_joined(folder)))
