"""What opens in place: a card for each source, term, figure and equation that a page mentions.

Each mention is a link to an entry of a reference page, and without JavaScript it is only that.
`static/cards` opens the card that the link's `data-card` names.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from html import escape, unescape
from urllib.parse import urlsplit

from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.application import Sphinx

from prometheus_model.audit import verify
from prometheus_model.audit.display import badge
from prometheus_model.core.figure import Figure
from prometheus_model.core.law import Law
from prometheus_model.data import figures
from prometheus_model.data.citing import how_read, label, publication, sources
from prometheus_model.models import laws
from prometheus_model.report.glossary import symbol_list, symbols_of
from prometheus_model.report.quoting import MARK

from .equations import named_laws, symbols_in
from .terms import GLOSSARY, Term, glossary

_LINK = re.compile(r'<a (?:class="([^"]*)" )?href="([^"]*)"(?: title="[^"]*")?([^>]*)>(.*?)</a>')
_ENTRY = re.compile(r"(ledger|assumptions|bibliography|glossary|laws)\.html#([\w-]+)")
_EQUATION = re.compile(r'>([^<>]*)</div>\s*<p class="pm-law-link"><a data-card="law-(\w+)"')
_WHOSE = {
    "published": "Published by Meta, on Prometheus",
    "outside": "From another source",
    "assumed": "Our assumption",
}
_HOW_KNOWN = {
    "read": "Read in",
    "second-hand": "Second-hand. Source:",
    "derived": "Worked out from",
}


def _link(address: str, text: str) -> str:
    return f'<a href="{escape(address)}">{escape(text)}</a>'


def _card(heading: str, *parts: str) -> str:
    """A card from its heading as text, and its other parts as HTML."""
    return f"<b>{escape(heading)}</b>" + "".join(f"<div>{part}</div>" for part in parts if part)


def _source_card(key: str) -> str:
    address = sources()[key].get("url")
    onward = _link(address, f"Open it at {urlsplit(address).hostname}") if address else ""
    return _card(
        label(key),
        escape(publication(key)),
        f"<em>{escape(how_read(key))}</em>",
        onward or "We have no address for it.",
    )


def _term_card(term: Term) -> str:
    section = _link(f"{term.chapter}.html#{default_slugify(term.section)}", term.chapter_title)
    return _card(term.name, escape(term.definition), f"Explained in {section}")


def _law_card(name: str, equations: str, others: list[Law]) -> str:
    """A law with the symbols of a page's equations of it, or with all if there is none."""
    law = laws[name]
    shown = symbols_in(equations, law, others) or symbols_of(law)
    onward = _link(f"laws.html#law-{name}", "Its evidence, and a worked number")
    holds = re.sub("`(.+?)`", r"<code>\1</code>", escape(law.holds))
    return _card(f"Law: {name}", symbol_list(shown), holds, onward)


def _row_of(figure: Figure) -> str:
    """Where a figure is listed. One from another source has only that source's entry."""
    rows = {"published": f"ledger.html#{figure.id}", "assumed": f"assumptions.html#{figure.id}"}
    return rows.get(figure.kind, f"bibliography.html#{figure.source}")


def _figure_card(figure: Figure) -> str:
    basis = f" ({figure.basis})" if figure.basis else ""
    statement = escape(f"{figure.statement.rstrip('.')}{basis}.")
    what = f"<strong>{escape(figure.printed.text)}</strong> · {statement}"
    whose = "Our arithmetic" if figure.evidence == "derived" else _WHOSE[figure.kind]
    if figure.kind == "assumed":
        return _card(whose, what, _link(_row_of(figure), "Its row among the assumptions"))
    source = _link(f"bibliography.html#{figure.source}", label(figure.source))
    known = f"{_HOW_KNOWN[figure.evidence]} {source}."
    if figure.kind == "outside":
        return _card(whose, what, known)
    check = verify()[figure.id]
    verdict = f"{badge(check.verdict)} {escape(check._opening)}"
    return _card(whose, what, verdict, known, _link(_row_of(figure), "Its row in the ledger"))


def _quoted(mark: re.Match[str]) -> str:
    figure = figures[mark[1]]
    card = f'data-card="figure-{figure.id}"'
    return f'<a {card} class="pm-figure pm-{figure.kind}" href="{_row_of(figure)}">{mark[2]}</a>'


@cache
def _cited_at() -> dict[str, str]:
    """Each source's entry, by the address to which a notebook's citation of it links."""
    linked = ((key, source["url"]) for key, source in sources().items() if "url" in source)
    return {escape(address): f"bibliography.html#{key}" for key, address in linked}


def _opening(link: re.Match[str], page: str) -> str:
    """A link that names its card, if it leads to an entry that has one on another page."""
    classes, address, attributes, text = (part or "" for part in link.groups())
    address = _cited_at().get(address, address)
    entry = _ENTRY.fullmatch(address)
    if not entry or f"book/{entry[1]}" == page or "pm-onward" in classes:
        return link[0]
    match entry[1]:
        case "bibliography":
            card, classes = f"source-{entry[2]}", "pm-citation"
        case "ledger" | "assumptions" if entry[2] in figures:
            card = f"figure-{entry[2]}"
        case "glossary" if "pm-term" in classes:
            card = entry[2]
        case "laws" if entry[2].removeprefix("law-") in laws:
            card = entry[2]
        case _:
            return link[0]
    return f'<a data-card="{card}" class="{classes}" href="{address}"{attributes}>{text}</a>'


def with_cards(app: Sphinx, page: str, html: str) -> str:
    """A page of the book with its mentions marked, and after it the cards that they open."""
    if not page.startswith("book/") or GLOSSARY not in app.env.found_docs:
        return html
    html = MARK.sub(_quoted, _LINK.sub(lambda link: _opening(link, page), html))
    terms = {term.anchor: term for term in glossary(app)}
    equations, others = defaultdict(list), named_laws(app, page)
    for tex, name in _EQUATION.findall(html):
        equations[name].append(unescape(tex))
    writers: dict[str, Callable[[str], str]] = {
        "source": _source_card,
        "figure": lambda id: _figure_card(figures[id]),
        "term": lambda name: _term_card(terms[f"term-{name}"]),
        "law": lambda name: _law_card(name, " ".join(equations[name]), others),
    }
    named = dict.fromkeys(re.findall(r'<a data-card="(\w+)-([\w-]+)"', html))
    cards = "".join(f'<div data-for="{kind}-{x}">{writers[kind](x)}</div>' for kind, x in named)
    return f'{html}<template id="pm-cards">{cards}</template>' if cards else html
