"""Checks as HTML, for the book, a notebook and a report. All text is escaped."""

from collections.abc import Callable, Collection, Iterable
from html import escape

from ..core.figure import Figure
from ..core.text.markup import ALIGN_LEFT, NOT_MATHS, as_target, html_table, row
from ..data.citing import label, sources
from .changes import is_changed_figure
from .checks import HOLDING, MISMATCHES, Check
from .explaining import computed_text, interval_text, support_text
from .readings import Reading, is_estimate
from .summary import groups_of, is_weak_pass, moves, tally, totals, touched
from .together import Group
from .wording import name_of, quoted, rounded_text


def small(text: str) -> str:
    """Text as a line of small print, or nothing if there is none."""
    return f"<div><small>{escape(text)}</small></div>" if text else ""


def badge(verdict: str) -> str:
    """A verdict, marked with its colour."""
    return f'<span class="pm-verdict pm-{verdict}">{verdict}</span>'


def verdict_word(check: Check) -> str:
    """The verdict, or the kind of a row that is only an input."""
    is_input = check.verdict == "given" and check.figure.kind != "published"
    return check.figure.kind if is_input else check.verdict


def citation(figure: Figure) -> str:
    """A link to one of the library's sources, or a user's own words for theirs."""
    if figure.source not in sources():
        return escape(figure.source)
    name, address = escape(label(figure.source)), sources()[figure.source].get("url")
    return f'<a href="{escape(address)}">{name}</a>' if address else name


def _provenance(figure: Figure, in_book: bool) -> str:
    """A figure's kind, source and evidence mark."""
    kind: str = figure.kind
    source = citation(figure)
    if in_book and kind == "assumed":
        kind = f'<a href="assumptions.ipynb#{figure.id}">assumed</a>'
    if in_book and figure.source in sources():
        source = f'<a href="bibliography.ipynb#{figure.source}">{escape(label(figure.source))}</a>'
    evidence = "" if figure.evidence == "assumed" else figure.evidence
    basis = f"basis: {escape(figure.basis)}" if figure.basis else ""
    return ", ".join(filter(None, [kind, source, evidence, basis]))


def _input(figure: Figure, in_book: bool) -> str:
    """An input's name in the formula, its value and its source, over what it is."""
    name = f"<code>{escape(figure.id)}</code>"
    if in_book and figure.kind == "published":
        name = f'<a href="ledger.ipynb#{figure.id}">{name}</a>'
    value, what = escape(figure.printed.text), small(figure.statement and name_of(figure))
    if figure.evidence == "derived" and is_estimate(figure):
        value = f"about {rounded_text(figure, figure.value, 2)}"
    return f"{name} is {value} ({_provenance(figure, in_book)}).{what}"


def strength_label(check: Check) -> str:
    """The kind of test, whether it is weak, and its support, in a few words."""
    parts = [check.test, "weak" if check.weak else ""]
    if check.support is not None and check.reading:
        parts.append(f"support {'100%' if check.support == 1 else support_text(check.support)}")
    return ", ".join(filter(None, parts))


def _computation(reading: Reading) -> str:
    """A reading's formula, what it gives, and whether the figure then holds."""
    figure, name = reading.figure, reading.name[:1].upper() + reading.name[1:]
    gives = computed_text(reading, 4)
    if not figure.printed.is_plain_count and reading.interval.low < reading.interval.high:
        gives += f" at face value, and {interval_text(reading, reading.interval)} in all"
    text = f"<code>{escape(reading.formula.text)}</code> gives {escape(gives)}."
    if figure.kind == "derived":
        return text
    return f"{escape(name)}: {text} The figure {'holds' if reading.holds else 'fails'}."


def _working(check: Check, in_book: bool) -> str:
    """The formulas, the inputs with their sources, and the checks that rest on this figure."""
    figure, worded = check.figure, check.as_worded
    items = [f"This is <code>{escape(figure.id)}</code> ({_provenance(figure, in_book)})."]
    if worded and check.test:
        allowed = interval_text(worded, worded.target)
        items[0] += escape(f" Its words allow {allowed}. Test: {strength_label(check)}.")
    items += map(_computation, check.attempts)
    readings = list(check.attempts)
    if check._implied:
        readings.append(check._implied)
        items.append(f"Solved backwards, for no verdict: <code>{escape(figure.implies)}</code>")
    inputs = dict.fromkeys(f for reading in readings for f in reading.formula.inputs)
    items += [_input(figure, in_book) for figure in inputs]
    if check.supports:
        links = (f'<a href="ledger.ipynb#{id}">{id}</a>' for id in check.supports)
        names = links if in_book else map(escape, check.supports)
        items.append(f"Checks that rest on it: {', '.join(names)}.")
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"


def _conflict(figure: Figure, group: Group) -> str:
    """What a figure's row says of a conflict that it is in."""
    others = [group.figures[id] for id in group.conflict if id != figure.id]
    return (
        f"It cannot hold with {quoted(others)}." if others else "No value that we allow gives it."
    )


def _sentences(check: Check) -> tuple[str, str]:
    """What a row says in the open, and what it says once unfolded."""
    conflicts = [_conflict(check.figure, g) for g in check._groups if check.figure.id in g.conflict]
    if not check.attempts:
        return " ".join([check._notes or check._opening, *conflicts]), ""
    if check.verdict in HOLDING:
        return " ".join([check._opening, *conflicts]), check._notes
    return f"{check._opening} {check._notes}".strip(), check.hint


def _check_rows(check: Check, working: bool, in_book: bool, plot: str, anchor: str) -> str:
    """A check's two rows: its name, words and verdict, and then its sentences."""
    figure, attributes = check.figure, ""
    title, (text, folded) = escape(figure.statement or name_of(figure)), _sentences(check)
    details = f"<p>{escape(folded)}</p>" if folded else ""
    if working:
        summary = "Working and sources" if check.attempts or check._implied else "Source"
        details += plot + _working(check, in_book)
        details = f"<details><summary>{summary}</summary>{details}</details>"
    else:  # a chapter says in its own words what the row means
        details = f' <a class="pm-onward" href="ledger.ipynb#{figure.id}">Working and sources</a>'
    if anchor:
        tags = [check.verdict, *(["weak"] if is_weak_pass(check) else [])]
        tags += ["failing"] if check.verdict in MISMATCHES else []
        attributes = (
            f' {as_target(anchor)} data-subject="{escape(figure.subject)}"'
            f' data-verdict="{" ".join(tags)}" data-test="{check.test or ""}"'
        )
        title += f'<a class="pm-link" href="#{anchor}" aria-label="Link to this row">#</a>'
    was = f"was {check.was}" if check.was != check.verdict else ""
    stated = escape(figure.printed.text or "–") + small(
        "changed" if is_changed_figure(figure) else ""
    )
    verdict = badge(verdict_word(check)) + small(was)
    below = row([escape(text) + details], attributes=f' colspan="3"{ALIGN_LEFT}')
    return f"<tbody{attributes}>{row([title, stated, verdict])}{below}</tbody>"


def ledger_table(
    checks: Iterable[Check],
    *,
    working: bool = True,
    in_book: bool = False,
    plot: Callable[[Check], str] = lambda check: "",
    anchor: Callable[[Check], str] = lambda check: "",
) -> str:
    """A table with two rows for each check. `in_book` adds links to the book.

    `plot` gives the HTML that goes before a check's working, and `anchor` the id of its row.
    """
    rows = (_check_rows(c, working, in_book, plot(c), anchor(c)) for c in checks)
    return html_table(["Figure", "Published", "Verdict"], rows, f"pm-ledger {NOT_MATHS}")


def paragraph(text: str) -> str:
    return f'<p class="{NOT_MATHS}">{escape(text)}</p>'


def summary_html(checks: Collection[Check]) -> str:
    """The totals, and any verdicts that moved."""
    return paragraph(totals(checks) + (f" {moves(checks)}" if touched(checks) else ""))


def tally_html(checks: Collection[Check]) -> str:
    """The checks counted by kind of test."""
    rows = tally(checks)
    return html_table(rows[0], map(row, rows[1:]), "pm-numbers pm-tally") if rows else ""


def together_html(checks: Collection[Check]) -> str:
    """What each group of figures implies."""
    return "".join(paragraph(group.text) for group in groups_of(checks))
