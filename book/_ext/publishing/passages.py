"""Cut a built page into the passages that search can land on: laws, rows, paragraphs, headings."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement
from bs4.filter import SoupStrainer

from prometheus_model.report.lettering import as_html

from .terms import spellings

_HEADINGS = {"h1", "h2", "h3", "h4"}
_BLOCKS = _HEADINGS | {"p", "li", "dt", "dd", "tr", "td", "th", "pre", "div", "summary"}
_APART = _BLOCKS | {"br", "small"}  # their text does not run on from the text before
_UNREAD_TAGS = {"script", "style", "svg", "form", "thead", "noscript", "template"}
_UNREAD_CLASSES = {"pm-code", "headerlink", "toctree-wrapper"}
_UNREAD_CLASSES |= {"pm-launch", "pm-link", "pm-law-link", "pm-plot", "pm-map"}
_END_OF_TITLE = re.compile(r"\.? · |\. (?=[A-Z])")
_ADDED_ID = re.compile(r' id="passage-\d+"')


class Passage(NamedTuple):
    """A place in a page, as the search page's script reads it."""

    anchor: str
    kind: str  # "term" in the glossary; "heading"; "text"; "row" with an id; or "code"
    names: list[str]  # what a reader would type for it: a law's name, or the terms that it explains
    title: str
    text: str


def _classes(tag: Tag) -> set[str]:
    return set(tag.get_attribute_list("class"))


def _is_unread(tag: Tag) -> bool:
    if tag.name == "section" and tag.get("id") == "abbreviations":  # each has its own entry too
        return True
    if tag.name == "summary" and tag.find_parent("tbody"):  # the same words in every row
        return True
    return tag.name in _UNREAD_TAGS or bool(_UNREAD_CLASSES & _classes(tag))


def _formula(tag: Tag) -> str:
    """Simple maths as text, with `_` before a subscript. Any other becomes an ellipsis."""
    html = as_html(tag.get_text().strip()[2:-2].strip()) if tag.name == "span" else None
    if html is None:
        return "…" if tag.name == "span" else " "
    return _run_of_text(BeautifulSoup(html, "html.parser"))


def _run_of_text(node: PageElement) -> str:
    if not isinstance(node, Tag):
        return str(node) if type(node) is NavigableString else ""
    if _is_unread(node):
        return ""
    if "math" in _classes(node):
        return _formula(node)
    text = {"sub": "_", "sup": "^"}.get(node.name, "") + "".join(map(_run_of_text, node.children))
    if node.name in ("td", "th", "small", "summary"):
        return f" · {text} · "
    return f" {text} " if node.name in _APART else text


def _text(tag: Tag | None) -> str:
    """What a reader sees in an element, with a dot between the cells of a table."""
    text = " ".join(_run_of_text(tag).split()) if tag else ""
    return re.sub(r"(· )+", "· ", text).strip("· ")


def _is_passage(tag: Tag) -> bool:
    if tag.name in ("details", "tbody"):
        return tag.has_attr("id")
    if tag.name in ("li", "dd"):
        return tag.find(_BLOCKS) is None
    return tag.name in _HEADINGS | {"p", "tr", "dt", "pre"}


def _passages_in(parent: Tag) -> Iterator[Tag]:
    for tag in parent.children:
        if isinstance(tag, Tag) and not _is_unread(tag):
            yield from [tag] if _is_passage(tag) else _passages_in(tag)


def _own_anchor(tag: Tag) -> str:
    """The id that leads to an element: its own, its section's, or one that it opens with."""
    holder = tag.parent if tag.name in _HEADINGS else next(iter(tag.children), None)
    return str(tag.get("id") or (holder.get("id", "") if isinstance(holder, Tag) else ""))


def _describe(tag: Tag, anchor: str, section: str) -> Passage:
    if tag.name == "details" and tag.pre:
        tag.pre.decompose()  # a law's example, whose numbers are made up
    text = _text(tag)
    if tag.name in _HEADINGS:
        return Passage(anchor, "heading", [text], text, "")
    if tag.name == "dt" and tag.has_attr("id"):
        name = anchor.rpartition(".")[2]
        return Passage(anchor, "code", [name], name, text)
    if tag.name in ("details", "tbody", "tr") and tag.has_attr("id"):
        title, *rest = _END_OF_TITLE.split(text, maxsplit=1)
        kind = "code" if tag.name == "details" else "row"
        return Passage(anchor, kind, [anchor.removeprefix("law-")], title, "".join(rest))
    if anchor.startswith("term-"):
        tag.find_all("a")[-1].decompose()  # the title of the chapter that explains it
        term, _, meaning = _text(tag).partition(": ")
        return Passage(anchor, "term", spellings(term), term, meaning)
    # Bold marks a term, unless it is a whole clause or a function's parameter.
    bold = [] if tag.find_parent("dl") else map(_text, tag("strong"))
    explained = [name for words in bold if words[-1:] not in ".?:" for name in spellings(words)]
    return Passage(anchor, "code" if tag.name == "pre" else "text", explained, section, text)


def with_anchors(html: str) -> tuple[str, list[Passage]]:
    """A page with an id on each passage that had none, and no other change, and its passages."""
    html = _ADDED_ID.sub("", html)  # a build leaves a page as it is if its source has not changed
    article = BeautifulSoup(html, "html.parser", parse_only=SoupStrainer("article"))
    line_starts = [0, *accumulate(len(line) + 1 for line in html.split("\n"))]
    passages, pieces, copied, section = [], [], 0, ""
    for number, tag in enumerate(filter(_text, _passages_in(article))):
        if not (anchor := _own_anchor(tag)):
            anchor = f"passage-{number}"
            start = line_starts[(tag.sourceline or 1) - 1] + (tag.sourcepos or 0)
            end = html.index(">", start)
            pieces.append(f'{html[copied:end]} id="{anchor}"')
            copied = end
        passages.append(_describe(tag, anchor, section))
        if tag.name in _HEADINGS:
            section = passages[-1].title
    return "".join([*pieces, html[copied:]]), passages
