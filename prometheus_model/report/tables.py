"""Tables as plain HTML: never truncated, with no random ids, and with all text escaped."""

from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd

from .. import data
from ..audit import verify
from ..audit.checks import VERDICTS, Check
from ..core.figure import Figure
from ..core.printing import show, show_number, show_range
from .prose import Output


def _row(cells: Iterable[str], tag: str = "td") -> str:
    return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"


def _table(header: Sequence[str], body: Iterable[str], style: str) -> Output:
    head = _row(map(escape, header), "th")
    html = "\n".join([f'<table class="pm-table {style}"><thead>{head}</thead>', *body, "</table>"])
    html = f'<div class="pm-scroll" tabindex="0">{html}</div>'
    return Output({"text/html": html, "text/plain": f"Table: {', '.join(header)}"})


def table(frame: pd.DataFrame, corner: str = "") -> Output:
    """A DataFrame with its index as the first column. Numbers get three significant figures."""

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return "–" if pd.isna(value) else show_number(value)
        return escape(str(value))

    rows = (_row(map(cell, row)) for row in frame.astype(object).itertuples())
    return _table([corner, *map(str, frame.columns)], rows, "pm-numbers")


def _value(figure: Figure) -> str:
    return escape(figure.printed.text) + f"<small>basis: {escape(figure.basis)}</small>" * bool(
        figure.basis
    )


def published(*ids: str) -> Output:
    """What Meta published, in its own precision."""
    figures = [data.figures[id] for id in ids]
    rows = (_row([escape(f.statement), escape(f.printed.text)]) for f in figures)
    return _table(["Figure", "Published"], rows, "pm-stated")


def stated(*ids: str) -> Output:
    """Values that Meta's post does not give, each with its source and evidence mark."""
    sources = data.sources()

    def origin(figure: Figure) -> str:
        if not figure.source:
            return "our assumption"
        source = sources[figure.source]
        authors = source["author"].strip("{}").split(" and ")
        name = (
            source["author"].strip("{}")
            if "{" in source["author"]
            else authors[0].split()[-1] + " et al." * (len(authors) > 1)
        )
        link = (
            f'<a href="{escape(source["url"])}">{escape(name)}</a>'
            if "url" in source
            else escape(name)
        )
        return f"{link}<small>{figure.evidence}</small>"

    figures = [data.figures[id] for id in ids]
    rows = (_row([escape(f.statement), _value(f), origin(f)]) for f in figures)
    return _table(["Input", "Value", "Source"], rows, "pm-stated")


def badge(verdict: str) -> str:
    return f'<span class="pm-verdict pm-{verdict}">{verdict}</span>'


def _working(check: Check) -> str:
    """The formulas, the inputs with their kinds, and the checks that rest on this figure."""
    unit, items = check.figure.printed.unit.text, []
    for attempt in check.attempts:
        outcome = "holds" if attempt.holds else "fails"
        items.append(
            f"{escape(attempt.name.capitalize())}: <code>{escape(attempt.formula.text)}</code> "
            f"gives {escape(show_range(*attempt.interval, unit))}, which {outcome}."
        )
    for figure in dict.fromkeys(f for attempt in check.attempts for f in attempt.formula.inputs):
        mark = figure.kind + f", {figure.evidence}" * (figure.kind == "outside")
        if figure.kind == "assumed":
            mark = f'<a href="assumptions.html#{figure.id}">assumed</a>'
        items.append(f"<code>{figure.id}</code> is {escape(figure.printed.text)} ({mark}).")
    if check.supports:
        links = ", ".join(f'<a href="ledger.html#{id}">{id}</a>' for id in check.supports)
        items.append(f"Checks that rest on it: {links}.")
    if not items:
        return f"<small><code>{check.figure.id}</code></small>"
    listed = "".join(f"<li>{item}</li>" for item in items)
    return f"<details><summary><code>{check.figure.id}</code></summary><ul>{listed}</ul></details>"


def _check_rows(check: Check, in_full: bool) -> str:
    figure, worded = check.figure, check.as_worded
    unit, claimed, computed = figure.printed.unit.text, _value(figure), "–"
    if worded:
        computed = escape(show(worded.value, unit, 4))
        if not figure.printed.is_plain_count:
            claimed += f"<small>allows {escape(show_range(*figure.printed.interval, unit))}</small>"
            if worded.interval.low < worded.interval.high:
                computed += f"<small>{escape(show_range(*worded.interval, unit))}</small>"
        if worded.gap:
            gap = show(worded.gap, unit, 2)
            gap = gap.replace("%", " point" if gap.lstrip("-") == "1%" else " points")
            computed += f"<small>gap {'+' * (worded.gap > 0)}{escape(gap)}</small>"
    link = f'<a class="pm-link" href="#{figure.id}" aria-label="Link to {figure.id}">#</a>'
    statement = escape(figure.statement) + link * in_full
    cells = _row([statement, claimed, computed, badge(check.verdict)])
    sentence = escape(check.explanation) + _working(check) * in_full
    anchor = (
        f' id="{figure.id}" data-subject="{figure.subject}" data-verdict="{check.verdict}"'
        * in_full
    )
    return f'<tbody{anchor}>{cells}<tr><td colspan="4">{sentence}</td></tr></tbody>'


def verdicts(*ids: str, in_full: bool = False) -> Output:
    """Rows of the ledger. `in_full` adds an anchor and the working to each."""
    rows = (_check_rows(verify()[id], in_full) for id in ids)
    return _table(["Figure", "Published", "Computed", "Verdict"], rows, "pm-ledger")


def ledger_filter() -> Output:
    """A form that `ledger.js` brings to life, and the downloads."""

    def menu(name: str, options: Iterable[str]) -> str:
        listed = '<option value="">all</option>' + "".join(f"<option>{o}</option>" for o in options)
        return f'<label>{name.title()}<select name="{name}">{listed}</select></label>'

    search = '<label>Search<input type="search" name="words"></label>'
    menus = menu("subject", data.SUBJECTS) + menu("verdict", VERDICTS)
    links = " or ".join(
        f'<a href="../_static/ledger.{kind}" download>{kind.upper()}</a>'
        for kind in ("csv", "json")
    )
    html = f'<form class="pm-filter" hidden>{search}{menus}<output></output></form>'
    return Output(
        {
            "text/html": f"{html}<p>Download every row as {links}.</p>",
            "text/plain": "A filter for the ledger",
        }
    )


def assumptions(*, with_verdicts: bool) -> Output:
    """The assumed values on which some verdict rests, or all the others."""
    rows = []
    for figure in (f for f in data.figures.values() if f.kind == "assumed"):
        resting = [
            f'<a href="ledger.html#{id}">{escape(check.figure.statement)}</a> '
            + badge(check.verdict)
            for id, check in verify().items()
            if any(figure in attempt.formula.inputs for attempt in check.attempts)
        ]
        if bool(resting) == with_verdicts:
            what = f"{escape(figure.statement)}<small><code>{figure.id}</code></small>"
            cells = [what, escape(figure.printed.text), *["<br>".join(resting)] * with_verdicts]
            rows.append(_row(cells).replace("<tr>", f'<tr id="{figure.id}">'))
    return _table(
        ["Assumption", "Range", *["Verdicts that rest on it"] * with_verdicts], rows, "pm-stated"
    )
