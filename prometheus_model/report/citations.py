"""Citations as plain Markdown links, and the bibliography that they come from."""

import re

from ..core.text.markup import as_target
from ..data.citing import label, reference, sources
from .output import Output

_KEY = r"@([a-z]+\d{4}[a-z0-9]*)"
_IN_BRACKETS = re.compile(rf"\[({_KEY}(?:; {_KEY})*)\]")


def _link(key: str) -> str:
    """To the source itself, which needs no other file of the book, or else to its entry."""
    address = sources()[key].get("url", f"bibliography.ipynb#{key}")
    title = reference(key).replace('"', "'")
    return f'[{label(key)}]({address} "{title}")'


def with_links(markdown: str) -> str:
    """Turn `@key` into a link to that source, and `[@key; @key]` into links in parentheses."""
    in_parentheses = _IN_BRACKETS.sub(r"(\1)", markdown)
    return re.sub(rf"(?<![\w/]){_KEY}", lambda found: _link(found[1]), in_parentheses)


def bibliography() -> Output:
    """Every source, under the name by which the chapters cite it."""
    entries = []
    for key in sorted(sources(), key=lambda key: label(key).lower()):
        address = f" <{url}>" if (url := sources()[key].get("url")) else ""
        entries.append(f"<span {as_target(key)}></span>**{label(key)}.** {reference(key)}{address}")
    return Output({"text/markdown": "\n\n".join(entries), "text/plain": "Bibliography"})
