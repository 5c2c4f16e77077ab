"""Figures, unknowns and their limits in plain words, with no ids and no false digits."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

from ..core.figure import Figure
from ..core.intervals import Interval
from ..core.text.printing import attach, last_digit, show_number
from .readings import is_estimate, span_of

_ORDINALS = ("first", "second", "third", "fourth")
_NOTICEABLE = 0.01  # the share of its range that must be ruled out, for an unknown to be limited


def counted(count: int, noun: str) -> str:
    """A count with its noun: `no findings`, `1 finding` or `2 findings`."""
    return f"{count} {noun}" if count == 1 else f"{count:,} {noun}s" if count else f"no {noun}s"


def listed(parts: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def name_of(figure: Figure) -> str:
    """What a figure is: the first sentence of its statement, or else its id as words."""
    return re.split(r"\.(?: (?=[A-Z])|$)", figure.statement)[0] or figure.id.replace("_", " ")


def as_subject(figure: Figure) -> str:
    """Its name within a sentence, such as `the power of a GPU, as a share of its rating,`."""
    name = re.sub(r"^[A-Z](?=[a-z]* )", lambda first: first[0].lower(), name_of(figure))
    if ": " in name or not figure.statement:
        return f"“{name_of(figure)}”"
    article = "" if re.match(r"(the|an?|how|what|each|one|\w+'s) ", name) else "the "
    return article + name + ("," if "," in name else "")


def rounded(figure: Figure, value: float, digits: int) -> str:
    """A value in base units as a number in a figure's unit, with its whole part rounded too."""
    unit = figure.printed.unit
    number = float(unit.from_base(value))
    while unit.is_percent and float(f"{number:.{digits}g}") == 100 != round(number, 9):
        digits += 1  # nearly all is not all
    return show_number(float(f"{number:.{digits}g}"), digits)


def rounded_text(figure: Figure, value: float, digits: int) -> str:
    """The same with the unit."""
    return attach(rounded(figure, value, digits), figure.printed.unit.text)


def ruled_out(unknown: Figure, limit: Interval) -> float:
    """The share of an unknown's range that lies outside a limit, if that is enough to mention."""
    low, high = span_of(unknown)
    share = 1 - (limit.high - limit.low) / (high - low)
    return share if share >= _NOTICEABLE else 0


def limit_text(unknown: Figure, limit: Interval) -> str:
    """A limit such as `at most 45%`. It is rounded outward, so it stays a true `only if`."""
    unit = unknown.printed.unit
    (least, most), (low, high) = (map(unit.from_base, x) for x in (span_of(unknown), limit))
    width = most - least
    step = last_digit(min(width / 30, max(high - low, width / 1000)), 1)
    first, last = (
        show_number(toward(round(end / step, 6)) * step, 12)
        for toward, end in ((math.floor, low), (math.ceil, high))
    )
    has_floor, has_ceiling = low - least > width / 1e4, most - high > width / 1e4
    if has_floor == has_ceiling:
        return attach(first if first == last else f"{first} to {last}", unit.text)
    return attach(f"at least {first}" if has_floor else f"at most {last}", unit.text)


def limited(unknowns: Mapping[str, Figure], implied: Mapping[str, Interval]) -> list[Figure]:
    """The unknowns of whose range some is ruled out, with the most ruled out first."""
    shares = {id: ruled_out(unknowns[id], limit) for id, limit in implied.items()}
    return [
        unknowns[id] for id in sorted(shares, key=lambda id: -round(shares[id], 3)) if shares[id]
    ]


def _terms(unknowns: Mapping[str, Figure], implied: Mapping[str, Interval]) -> str:
    """The limits on the unknowns, as clauses that follow `only if`."""
    clauses = []
    for unknown in limited(unknowns, implied)[:3]:
        clause = f"{as_subject(unknown)} is {limit_text(unknown, implied[unknown.id])}"
        if is_estimate(unknown):
            clause += f" (the estimate is {rounded_text(unknown, unknown.value, 2)})"
        clauses.append(clause)
    return ", and ".join(clauses)


def quoted(figures: Iterable[Figure]) -> str:
    """Some figures by their words and their names."""
    return listed([f"“{figure.printed.text}” ({name_of(figure)})" for figure in figures])


def together_text(
    figures: Mapping[str, Figure],
    unknowns: Mapping[str, Figure],
    conflict: Sequence[str],
    cases: Mapping[str, Mapping[str, Interval]],
) -> str:
    """What a group's figures imply, or which conflict and what the rest imply without each."""
    if not conflict:
        these = f"These {len(figures)} figures" if len(figures) > 1 else "This figure"
        at_once = " at once" if len(figures) > 1 else ""
        terms = _terms(unknowns, cases[""])
        ending = f"but only if {terms}" if terms else "without narrowing any unknown"
        return f"{these} can hold{at_once}, {ending}."
    named = quoted(figures[id] for id in conflict)
    sentences = [f"The figures {named} cannot {'both' if len(conflict) == 2 else 'all'} hold."]
    if len(conflict) == 1:
        sentences = [f"The figure {named} cannot hold at any value that we allow."]
    if len(figures) == 1:
        return sentences[0]
    words = [f"“{figures[id].printed.text}”" for id in conflict]
    places = words if len(set(words)) == len(words) else [f"the {n}" for n in _ORDINALS]
    for place, implied in zip(places, cases.values(), strict=False):
        terms = _terms(unknowns, implied)
        outcome = f"hold only if {terms}" if terms else "can hold" if implied else "still conflict"
        sentences.append(f"Without {place}, the rest {outcome}.")
    return " ".join(sentences)
