"""Read the glossary, and link each of its terms where a chapter first uses it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from docutils import nodes
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.application import Sphinx

GLOSSARY = "book/glossary"
_ENTRY = re.compile(r"^\*\*(.+?)\*\*: (.+) \[(.+?)\]\(([\w-]+)\.ipynb#(\S+)\)$", re.M)
# These are looked up, and not read from the top.
_REFERENCE_PAGES = {
    "method",
    "ledger",
    "assumptions",
    "glossary",
    "laws",
    "bibliography",
    "tutorial",
}


def spellings(term: str) -> list[str]:
    """A term in full, and the abbreviation that follows it in brackets, if one does."""
    return [part.strip() for part in re.split("[()]", term) if part.strip()]


def _pattern(spelling: str) -> str:
    """What finds a spelling in a text. A word may be singular or plural, and start a sentence."""
    if not re.match(r"[A-Z][a-z]+\b", spelling):
        return f"{re.escape(spelling)}s?"
    stem = re.escape(re.sub("(?<![su])s$", "", spelling[1:])).replace("'", "['’]")
    return f"[{spelling[0]}{spelling[0].lower()}]{stem}(?:e?s)?"


@dataclass(frozen=True)
class Term:
    """An entry of the glossary, with the chapter and the section that explain it."""

    name: str
    definition: str
    chapter_title: str
    chapter: str
    section: str  # as Jupyter spells it

    @property
    def anchor(self) -> str:
        return f"term-{default_slugify(spellings(self.name)[0])}"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        either = "|".join(map(_pattern, spellings(self.name)))
        return re.compile(rf"(?<![\w-])(?:{either})(?![\w-])")

    @property
    def is_everyday_word(self) -> bool:
        """Whether it has other senses, as a definition shows by starting "In a network, …"."""
        return self.definition.startswith("In ")


@cache
def _read(text: str) -> list[Term]:
    return [Term(*entry) for entry in _ENTRY.findall(text)]


def glossary(app: Sphinx) -> list[Term]:
    """The terms of the book that is being built."""
    if GLOSSARY not in app.env.found_docs:
        return []
    return _read(Path(app.env.doc2path(GLOSSARY)).read_text("utf-8"))


def _runs(node: nodes.Element) -> Iterator[nodes.Text | nodes.reference]:
    """The running text and the links of a paragraph, without its maths, code and figures."""
    is_figure = False
    for child in list(node.children):
        if isinstance(child, nodes.raw):
            is_figure = "data-figure" in child.astext()
        elif isinstance(child, nodes.Text | nodes.reference) and not is_figure:
            yield child
        elif isinstance(child, nodes.strong | nodes.emphasis):
            yield from _runs(child)


def _uses(text: str, terms: list[Term]) -> Iterator[tuple[re.Match[str], Term]]:
    """The terms in a text, in order. A term inside a longer one is not a use of it."""
    found = [(match, term) for term in terms for match in term.pattern.finditer(text)]
    end = 0
    for match, term in sorted(found, key=lambda use: (use[0].start(), -use[0].end())):
        if match.start() >= end:
            end = match.end()
            yield match, term


def _link(words: str, term: Term) -> nodes.reference:
    address = f"glossary.html#{term.anchor}"
    return nodes.reference("", words, refuri=address, internal=True, classes=["pm-term"])


def _mark_in_text(text: nodes.Text, terms: list[Term], seen: set[Term]) -> None:
    pieces: list[nodes.Node] = []
    copied = 0
    for match, term in _uses(text, terms):
        if term not in seen:
            seen.add(term)
            pieces += [nodes.Text(text[copied : match.start()]), _link(match[0], term)]
            copied = match.end()
    # `replace` would take the first text that is equal to this one.
    index = next(i for i, child in enumerate(text.parent.children) if child is text)
    text.parent[index : index + 1] = [*pieces, nodes.Text(text[copied:])]


def _mark_link(link: nodes.reference, terms: list[Term], seen: set[Term]) -> None:
    """A link from a term to the chapter that explains it opens the term, which leads there."""
    for term in terms:
        is_its_link = link.get("refuri", "").startswith(f"{term.chapter}.html")
        if is_its_link and term not in seen and term.pattern.fullmatch(link.astext()):
            seen.add(term)
            link.parent.replace(link, _link(link.astext(), term))
            return


def _is_code(node: nodes.Element | None) -> bool:
    """Whether it is shown only with the code, as a chapter's list of inputs is."""
    return node is not None and ("pm-code" in node["classes"] or _is_code(node.parent))


def _add_anchors(doctree: nodes.document, terms: list[Term]) -> None:
    entries = (p for p in doctree.findall(nodes.paragraph) if p.next_node(nodes.strong))
    for entry, term in zip(entries, terms, strict=True):
        entry["ids"].append(term.anchor)


def mark_terms(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Give the glossary's entries their anchors, and link a chapter's terms to them."""
    folder, _, chapter = page.partition("/")
    if page == GLOSSARY:
        _add_anchors(doctree, glossary(app))
    elif folder == "book" and chapter not in _REFERENCE_PAGES:
        terms, seen = glossary(app), set[Term]()
        # An everyday word is surely the term only where it is in bold, or is a link.
        anywhere = [term for term in terms if not term.is_everyday_word]
        in_bold = [term for term in terms if not term.is_everyday_word or term.chapter == chapter]
        prose = [p for p in doctree.findall(nodes.paragraph) if not _is_code(p)]
        for run in (run for paragraph in prose for run in _runs(paragraph)):
            if isinstance(run, nodes.Text):
                is_bold = isinstance(run.parent, nodes.strong)
                _mark_in_text(run, in_bold if is_bold else anywhere, seen)
            else:
                _mark_link(run, terms, seen)
