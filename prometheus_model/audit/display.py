"""Checks as HTML tables, for the book, a notebook and a report. All text is escaped."""

import re
from collections.abc import Callable, Collection, Iterable
from html import escape

from ..core.figure import Figure
from ..core.text.markup import ALIGN_LEFT, NOT_MATHS, html_table, row
from ..core.text.printing import show
from ..data.citing import label, sources
from .checks import Check
from .explaining import computed_text, in_full, interval_text, support_text
from .summary import OUTCOMES, moves, tally, totals, touched


def small(text: str) -> str:
    """Text as a line of small print, or nothing if there is none."""
    return f"<div><small>{escape(text)}</small></div>" if text else ""


def badge(verdict: str) -> str:
    """A verdict, marked with its colour."""
    return f'<span class="pm-verdict pm-{verdict}">{verdict}</span>'


def stated_value(figure: Figure) -> str:
    """A figure's words, with any basis under them."""
    return escape(figure.printed.text) + small(f"basis: {figure.basis}" if figure.basis else "")


def citation(figure: Figure) -> str:
    """A link to one of the library's sources, or a user's own words for theirs."""
    if figure.source not in sources():
        return escape(figure.source)
    name, address = escape(label(figure.source)), sources()[figure.source].get("url")
    return f'<a href="{escape(address)}">{name}</a>' if address else name


def first_sentence(figure: Figure) -> str:
    """What a figure is, without what its statement goes on to say of its range."""
    return re.split(r"\.(?: (?=[A-Z])|$)", figure.statement)[0]


def _provenance(figure: Figure, in_book: bool) -> str:
    """A figure's kind, source and evidence mark."""
    kind: str = figure.kind
    source = citation(figure)
    if in_book and kind == "assumed":
        kind = f'<a href="assumptions.ipynb#{figure.id}">assumed</a>'
    if in_book and figure.source in sources() and "url" not in sources()[figure.source]:
        source = f'<a href="bibliography.ipynb#{figure.source}">{source}</a>'
    evidence = "" if figure.evidence == "assumed" else figure.evidence
    return ", ".join(filter(None, [kind, source, evidence]))


def _input(figure: Figure, in_book: bool) -> str:
    """An input's name in the formula, its value and its source, over what it is."""
    name = f"<code>{escape(figure.id)}</code>"
    if in_book and figure.kind == "published":
        name = f'<a href="ledger.ipynb#{figure.id}">{name}</a>'
    value, what = escape(figure.printed.text), small(first_sentence(figure))
    return f"{name} is {value} ({_provenance(figure, in_book)}).{what}"


def _working(check: Check, in_book: bool) -> str:
    """The formulas, the inputs with their sources, and the checks that rest on this figure."""
    name = f"<code>{escape(check.figure.id)}</code>"
    items = [f"This figure is {name} ({_provenance(check.figure, in_book)})."]
    for reading in check.attempts:
        items.append(
            f"{escape(reading.name[:1].upper() + reading.name[1:])}: "
            f"<code>{escape(reading.formula.text)}</code> "
            f"gives {escape(computed_text(reading, 4))}, "
            f"and the figure {'holds' if reading.holds else 'fails'}."
        )
    inputs = dict.fromkeys(f for reading in check.attempts for f in reading.formula.inputs)
    items += [_input(figure, in_book) for figure in inputs]
    if check.supports:
        links = (f'<a href="ledger.ipynb#{id}">{id}</a>' for id in check.supports)
        names = links if in_book else map(escape, check.supports)
        items.append(f"Checks that rest on it: {', '.join(names)}.")
    listed = "".join(f"<li>{item}</li>" for item in items)
    summary = "Working and sources" if check.attempts else "Source"
    return f"<details><summary>{summary}</summary><ul>{listed}</ul></details>"


def strength_label(check: Check) -> str:
    """The kind of test, whether it is weak, and its support, in a few words."""
    parts = [check.test, "weak" if check.weak else ""]
    if check.support is not None and check.reading:
        parts.append(f"support {'100%' if check.support == 1 else support_text(check.support)}")
    return ", ".join(filter(None, parts))


def _cells(check: Check) -> list[str]:
    """The published figure and the computed one, each with its interval, and the verdict."""
    figure, worded = check.figure, check.as_worded
    claimed, computed = stated_value(figure), "–"
    if worded:
        computed = escape(computed_text(worded, 4))
        if not figure.printed.is_plain_count:
            claimed += small(f"allows {interval_text(worded, worded.target)}")
            if worded.interval.low < worded.interval.high:
                computed += small(interval_text(worded, worded.interval))
        if abs(worded.gap) > 0 and not figure.printed.unit.logarithmic:
            gap = show(worded.gap, figure.printed.unit.text, 2)
            gap = gap.replace("%", " point" if gap.lstrip("-") == "1%" else " points")
            computed += small(f"gap +{gap}" if worded.gap > 0 else f"gap {gap}")
    was = f"was {check.was}" if check.was != check.verdict else ""
    return [claimed, computed, badge(check.verdict) + small(was) + small(strength_label(check))]


def _check_rows(check: Check, working: bool, in_book: bool, plot: str) -> str:
    """A check's two rows: its numbers and verdict, and then its explanation."""
    figure, attributes = check.figure, ""
    title, text = escape(figure.statement or figure.id), escape(in_full(check))
    if working:
        text += plot + _working(check, in_book)
    elif in_book:  # a chapter says in its own words what the row means
        links = (
            f'<a href="ledger.ipynb#{figure.id}">The ledger</a> says what each input is, and '
            '<a href="method.ipynb#what-a-check-is-worth">the method</a> what a check is worth.'
        )
        text = f"<details><summary>Why</summary>{text} {links}</details>"
    if working and in_book:
        title += f'<a class="pm-link" href="#{figure.id}" aria-label="Link to {figure.id}">#</a>'
        attributes = (
            f' id="{figure.id}" data-subject="{figure.subject}" data-verdict="{check.verdict}"'
            f' data-test="{check.test or ""}"'
        )
    below = row([text], attributes=f' colspan="4"{ALIGN_LEFT}')
    return f"<tbody{attributes}>{row([title, *_cells(check)])}{below}</tbody>"


def ledger_table(
    checks: Iterable[Check],
    *,
    working: bool = True,
    in_book: bool = False,
    plot: Callable[[Check], str] = lambda check: "",
) -> str:
    """A table with two rows for each check. `in_book` adds anchors, and links to the book.

    `plot` gives the HTML that goes between a check's explanation and its working.
    """
    rows = (_check_rows(c, working, in_book, plot(c) if working else "") for c in checks)
    header = ["Figure", "Published", "Computed", "Verdict"]
    return html_table(header, rows, f"pm-ledger {NOT_MATHS}")


def summary_table(checks: Collection[Check]) -> str:
    """The totals, and the checks counted by kind of test, with the weak ones apart."""
    text = totals(checks) + (f" {moves(checks)}" if touched(checks) else "")
    rows = [row([test.capitalize(), *map(str, counts)]) for test, counts in tally(checks).items()]
    header = ["Test", *(name.capitalize() for name in OUTCOMES)]
    table = html_table(header, rows, "pm-numbers pm-tally") if rows else ""
    return f'<p class="{NOT_MATHS}">{escape(text)}</p>{table}'
