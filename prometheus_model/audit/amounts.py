"""Whether each `FLOPs` in some claims is a rate or an amount. The formulas decide."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from ..core.catalogue import Catalogue
from ..core.errors import InputError
from ..core.figure import Figure
from ..core.law import Law
from ..core.text.press import as_amount
from ..data import figures as library
from ..data.formulas import read_formula
from .readings import check_dimension

_MOST_AMBIGUOUS = 6  # in one formula, since every choice of them is tried
_PASSES = 4  # what one formula settles can settle an earlier one


def _choices(ambiguous: list[Figure]) -> Iterator[dict[str, Figure]]:
    """Each way to read some of the figures as amounts, with the fewest first."""
    for size in range(len(ambiguous) + 1):
        for chosen in combinations(ambiguous, size):
            yield {f.id.lower(): replace(f, printed=as_amount(f.printed)) for f in chosen}


def _fits(id: str, figures: Mapping[str, Figure], laws: Mapping[str, Law]) -> bool:
    """Whether a figure's formula can be read with these figures, and has its dimension."""
    named = {word: library[word] for word in _words(id, figures) if word in library}
    try:
        formula = read_formula(figures[id].formula, Catalogue("figure", named | {**figures}), laws)
        check_dimension(figures[id], formula)
    except InputError:
        return False
    return True


def _words(id: str, figures: Mapping[str, Figure]) -> list[str]:
    """An id and each word of its formula, and of the derived rows that it cites, in lower case."""
    words = [id]
    for word in words:
        if word == id or (word in figures and figures[word].kind == "derived"):
            cited = re.findall(r"\w+", figures[word].formula.lower())
            words += [new for new in dict.fromkeys(cited) if new not in words and len(words) < 500]
    return words


def with_amounts(rows: Mapping[str, Figure], laws: Mapping[str, Law]) -> list[Figure]:
    """The figures, with `FLOPs` read as an amount wherever a formula fails on it as a rate."""
    figures = {id.lower(): figure for id, figure in rows.items()}
    is_ambiguous = any("flop" in figure.printed.unit.text.lower() for figure in figures.values())
    for _ in range(_PASSES if is_ambiguous else 0):
        before = dict(figures)
        for id in (id for id, figure in before.items() if figure.formula):
            named = {word: figures[word] for word in _words(id, figures) if word in figures}
            ambiguous = [f for f in named.values() if as_amount(f.printed) is not f.printed]
            if 0 < len(ambiguous) <= _MOST_AMBIGUOUS:
                fitting = (c for c in _choices(ambiguous) if _fits(id, named | c, laws))
                figures |= next(fitting, {})
        if figures == before:
            break
    return list(figures.values())
