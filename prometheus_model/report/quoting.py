"""Which figure a placeholder quotes, so that the site can say whose number it is."""

import ast
import math
import re
from typing import Any

from ..core.figure import Figure
from ..data import figures

MARK = re.compile(r'<span data-figure="(\w+)">(.*?)</span>')
_FORMATS = {"show", "rounded", "plain", "scientific", "duration"}
# Maths, code and the text of a link can hold no mark.
_NOT_PROSE = re.compile(r"\$\$.*?\$\$|\$[^$\n]*\$|`[^`]*`|\[[^][]*\]\(", re.S)


def _subject(node: ast.expr) -> ast.expr:
    """What an expression writes, without its format or a change of prefix such as `/ 1e15`."""
    match node:
        case ast.Call(func=ast.Name(id=name), args=[first, *_]) if name in _FORMATS:
            return _subject(first)
        case ast.BinOp(left=left, op=ast.Div(), right=ast.Constant(value=int() | float() as size)):
            return _subject(left) if size > 0 and math.log10(size) % 3 == 0 else node
    return node


def quoted_figure(code: str, scope: dict[str, Any]) -> Figure | None:
    """The figure that a placeholder writes, if it does no arithmetic on it."""
    subject = _subject(ast.parse(f"({code})", mode="eval").body)
    if any(isinstance(node, ast.Call) for node in ast.walk(subject)):
        return None
    value = eval(ast.unparse(subject), scope)
    # `is`, since a name for a figure's value holds the same object, and an equal result does not.
    return next((f for f in figures.values() if value is f or value is f.value), None)


def marked(text: str, figure: Figure | None) -> str:
    """Some text with the id of the figure that it quotes. Jupyter shows only the text."""
    return f'<span data-figure="{figure.id}">{text}</span>' if figure else text


def unmarked(markdown: str) -> str:
    """Some Markdown without its marks."""
    return MARK.sub(r"\2", markdown)


def in_prose_only(markdown: str) -> str:
    """Some Markdown without the marks that stand where they cannot be shown."""
    return _NOT_PROSE.sub(lambda found: unmarked(found[0]), markdown)
