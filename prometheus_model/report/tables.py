"""Tables as plain HTML: never truncated, with no random ids, and with all text escaped."""

import json
from collections.abc import Iterable, Sequence
from html import escape
from itertools import starmap
from urllib.parse import quote

import pandas as pd

from .. import data
from ..audit import verify
from ..audit.changes import is_changed_figure
from ..audit.checks import HOLDING, MISMATCHES
from ..audit.display import badge, ledger_table, summary_html, tally_html
from ..audit.overview import STYLE, audit_map
from ..audit.strength import TESTS
from ..audit.summary import totals
from ..audit.wording import listed
from ..core.errors import InputError
from ..core.text.hedges import read_printed
from ..core.text.markup import as_target, html_table, row
from ..core.text.printing import show_number, show_range
from ..tables.writing import csv_text
from .assumption_plot import assumption_plot
from .captions import with_rounded_floats
from .output import Output

# Jupyter has none of the site's styles, and no filter for the picture's key to set.
_MAP_STYLE = f"""<style>{STYLE}.jp-RenderedHTML .pm-failing {{ display: none; }}
.jp-RenderedHTML .pm-key a {{ color: inherit !important; pointer-events: none; }}</style>"""


def _shown(html: str, text: str) -> Output:
    """An output of HTML, with plain text for a viewer that shows none."""
    return Output({"text/html": html, "text/plain": text})


def _table(header: Sequence[str], body: Iterable[str], style: str = "pm-stated") -> Output:
    return _shown(html_table(header, body, style), f"Table: {', '.join(header)}")


def table(frame: pd.DataFrame, corner: str = "") -> Output:
    """Lay out a DataFrame as a table that is never cut short.

    Parameters
    ----------
    frame : DataFrame
        Its index is the first column. Numbers get three significant figures, and NaN a dash.
    corner : str
        The heading of the first column.

    Returns
    -------
    Output
        An HTML table, which a notebook shows if it is a cell's last value.

    Examples
    --------
    >>> from prometheus_model.report import table
    >>> table(pd.DataFrame({"GPUs": [72]}, index=["Catalina"]), "Platform")
    Table: Platform, GPUs
    """

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return "–" if pd.isna(value) else show_number(value)
        return escape(str(value))

    rows = (row(map(cell, cells)) for cells in frame.astype(object).itertuples())
    return _table([corner, *map(str, frame.columns)], rows, "pm-numbers")


def verdicts(*ids: str, in_full: bool = False) -> Output:
    """List rows of the ledger: each figure, its verdict, and a sentence that says why.

    Parameters
    ----------
    *ids : str
        Ids of figures published on Prometheus.
    in_full : bool
        Add each row's working, an anchor to link to, and a plot if it is plausible.

    Returns
    -------
    Output
        An HTML table, which a notebook shows if it is a cell's last value.

    Examples
    --------
    >>> from prometheus_model.report import verdicts
    >>> verdicts("example_overhead")
    Table: Figure, Published, Verdict
    """
    try:
        ledger = verify()
    except InputError as error:
        text = f"No verdicts with these inputs: {error}"
        return _shown(f"<p><b>⚠ {escape(text)}</b></p>", text)
    checks = [ledger[id] for id in ids]
    if in_full:
        html = ledger_table(
            checks, in_book=True, plot=assumption_plot, anchor=lambda c: c.figure.id
        )
    else:
        html = ledger_table(checks, working=False)
    used = (x for check in checks for reading in check.attempts for x in reading.formula.inputs)
    if changed := sorted({figure.id for figure in used if is_changed_figure(figure)}):
        html += f"<p><b>⚠ These verdicts take your value of {listed(changed)} as fact.</b></p>"
    return _shown(html, "Table: Figure, Published, Verdict")


def allowed_by(words: str) -> str:
    """The range that a printed figure allows."""
    printed = read_printed(words)
    return show_range(*printed.interval, printed.unit.text, 6)


def ledger_summary() -> Output:
    """The ledger's totals, and its picture, whose marks and key lead to the rows below."""
    checks = verify().values()
    picture = audit_map(checks, lambda check: f"#{check.figure.id}", has_filter=True)
    return _shown(_MAP_STYLE + summary_html(checks) + picture, totals(checks))


def ledger_picture() -> Output:
    """The ledger's picture alone, drawn small, with marks that lead to that page's rows."""
    checks = verify().values()
    picture = audit_map(checks, lambda check: f"ledger.ipynb#{check.figure.id}", is_small=True)
    return _shown(_MAP_STYLE + picture, totals(checks))


def ledger_tally() -> Output:
    """The ledger's totals, and its checks counted by kind of test."""
    checks = verify().values()
    return _shown(summary_html(checks) + tally_html(checks), totals(checks))


def ledger_files(digits: int = 17) -> dict[str, str]:
    """The text of the ledger's downloads, by file name, with numbers to some digits."""
    rows = with_rounded_floats([check.to_dict() for check in verify().values()], digits)
    return {"ledger.csv": "\ufeff" + csv_text(rows), "ledger.json": json.dumps(rows, indent=2)}


def _download(name: str, text: str) -> str:
    """A link that holds its own file, since a notebook may have no other beside it."""
    address = f"data:text/plain;charset=utf-8,{quote(text, safe=' ,:/()')}"
    return f'<a href="{address}" download="{name}">{name.rpartition(".")[2].upper()}</a>'


def ledger_filter() -> Output:
    """A form that `ledger.js` brings to life, and the downloads."""

    def menu(name: str, options: Iterable[str]) -> str:
        words = {"": "all", "failing": "do not hold", "weak": "weak passes"}
        items = (f'<option value="{o}">{words.get(o, o)}</option>' for o in ("", *options))
        return f'<label>{name.title()}<select name="{name}">{"".join(items)}</select></label>'

    outcomes = ("failing", *MISMATCHES, *HOLDING, "weak", "given")
    search = '<label>Search<input type="search" name="words"></label>'
    menus = menu("subject", data.SUBJECTS) + menu("verdict", outcomes) + menu("test", TESTS)
    # The last digits differ between machines, and nbval compares this. The site has them all.
    links = " or ".join(starmap(_download, ledger_files(digits=9).items()))
    fields = f'{search}{menus}<button type="reset">Reset</button><output></output>'
    # After Back, a browser would put its own memory of the fields over what the address says.
    html = f'<form class="pm-filter" autocomplete="off" hidden>{fields}</form>'
    return _shown(f"{html}<p>Download every row as {links}.</p>", "A filter for the ledger")


def assumptions(*, with_verdicts: bool) -> Output:
    """The assumed values on which some verdict rests, or all the others."""
    rows = []
    for figure in (f for f in data.figures.values() if f.kind == "assumed"):
        resting = [
            f'<a href="ledger.ipynb#{id}">{escape(check.figure.statement)}</a> '
            + badge(check.verdict)
            for id, check in verify().items()
            if any(figure in reading.formula.inputs for reading in check.attempts)
        ]
        if bool(resting) == with_verdicts:
            what = f"{escape(figure.statement)}<div><code>{figure.id}</code></div>"
            cells = [what, escape(figure.printed.text)]
            if with_verdicts:
                cells.append("<br>".join(resting))
            rows.append(row(cells).replace("<tr>", f"<tr {as_target(figure.id)}>"))
    header = ["Assumption", "Range", "Verdicts that rest on it"]
    if with_verdicts:
        return _table(header, rows, "pm-stated pm-resting")
    return _table(header[:2], rows)
