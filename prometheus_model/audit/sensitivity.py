"""Sensitivity: which input would fail a figure that holds, and at what value.

Each input is walked away from a value at which the figure holds, while the others vary as before.
The answer is printed, and a reader may type it back as a change. So the walk takes only values of
three digits, and gives each the benefit of its rounding, as the ledger would.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.figure import Figure
from ..core.intervals import Bools, Floats
from ..core.text.hedges import read_printed
from ..core.text.printing import attach, last_digit, show_to_digit
from .readings import Reading

_MOST_INPUTS = 24  # each is moved in turn, so a long formula would take too long
_FACTORS = (2, 10, 1000)  # how far an input is moved, once no assumed range is enough
# Shares of the way along a walk at which the figure is tried.
_STEPS = np.concatenate([np.geomspace(1e-3, 0.1, 10), np.linspace(0.15, 1, 18)])


class _Walk(NamedTuple):
    """One input, followed from a value at which the figure holds to `end`, in its own unit."""

    column: int  # its place among the formula's inputs
    figure: Figure
    start: float
    end: float

    def printable(self, shares: Floats) -> tuple[Floats, Floats]:
        """Values along it, rounded outward to three digits, and the size of each last digit."""
        start, end, outward = self.start, self.end, np.sign(self.end - self.start)
        if start * end > 0:
            values = start * (end / start) ** shares
        else:  # it meets zero, which equal ratios never reach
            values = start + (end - start) * shares
        steps = np.array([last_digit(value or 1e-90, 3) for value in values.tolist()])
        if self.figure.printed.is_plain_count:
            steps = np.maximum(steps, 1)
        return outward * np.ceil(outward * values / steps - 1e-9) * steps, steps

    def most_favourable(self, shares: Floats) -> Floats:
        """In base units, the value nearest the start that each of those allows once printed."""
        (values, steps), printed = self.printable(shares), self.figure.printed
        # Below a million the whole part is written out, and so all its digits count.
        printed_steps = np.where(np.abs(values) < 1e6, np.minimum(steps, 1), steps)
        rounding = 0 if printed.is_plain_count else printed_steps / 2
        nearest = np.clip(self.start, values - rounding, values + rounding)
        return np.asarray(printed.unit.to_base(nearest))


def _walks(reading: Reading, witness: Floats, factor: float | None) -> Iterator[_Walk]:
    """Each input down and up by `factor`, or with none each assumption across its own range."""
    for column, figure in enumerate(reading.formula.inputs[:_MOST_INPUTS]):
        start, in_unit = witness[column], figure.printed.unit.from_base
        if factor:
            ends = (start / factor, start * factor) if start else (-factor, factor)
        elif figure.kind == "assumed" and not figure.printed.is_bound:
            ends = figure.printed.interval
        else:
            continue
        yield from (_Walk(column, figure, in_unit(start), in_unit(x)) for x in ends if x != start)


def _fails(reading: Reading, walks: list[_Walk], shares: Floats) -> Bools:
    """For each walk, whether the figure seems to fail at each share of the way along it."""
    columns = np.repeat([walk.column for walk in walks], len(shares))[:, None]
    values = np.concatenate([walk.most_favourable(shares) for walk in walks])[:, None]
    holds, _, is_possible = reading.trials(reading.widest, columns, values)
    return (is_possible & ~holds).reshape(len(walks), -1)


def _failing_walks(reading: Reading, walks: list[_Walk]) -> list[tuple[_Walk, int]]:
    """The walks on which the figure fails, each with the step at which it does, soonest first."""
    if not walks:
        return []
    tried = zip(walks, _fails(reading, walks, _STEPS), strict=True)
    failing = [(walk, int(fails.argmax())) for walk, fails in tried if fails.any()]
    return sorted(failing, key=lambda pair: (pair[0].figure.printed.is_plain_count, pair[1]))


def _first_failure(reading: Reading, walk: _Walk, step: int) -> str:
    """The failing value nearest the walk's start that a full search with that change confirms."""
    shares = np.linspace(_STEPS[step - 1] if step else 0, _STEPS[step], 32)
    first = shares[_fails(reading, [walk], shares)[0].argmax()]
    # The quick test follows one line through the other inputs, so a few further values stand by.
    for value, digit in zip(*walk.printable(np.append(first, _STEPS[step:][:3])), strict=True):
        text = attach(show_to_digit(value, digit), walk.figure.printed.unit.text)
        inputs = list(reading.formula.inputs)
        inputs[walk.column] = replace(walk.figure, printed=read_printed(text))
        if not replace(reading, formula=replace(reading.formula, inputs=tuple(inputs))).holds:
            return text
    return ""


def failing_input(reading: Reading) -> str:
    """The input that would fail a figure with the least change, as in `x were as low as 3 W`.

    The others vary as before. An assumption that can fail it from within its own range comes
    first, and an exact count last. The text is empty if no one input would fail it.
    """
    witness = reading.attainable.nearest(reading.target).point
    for factor in (None, *_FACTORS):
        failing = _failing_walks(reading, list(_walks(reading, witness, factor)))
        for figure in dict.fromkeys(walk.figure for walk, _ in failing):
            found = {
                "high" if walk.end > walk.start else "low": _first_failure(reading, walk, step)
                for walk, step in failing
                if walk.figure is figure
            }
            if sides := [f"as {s} as {found[s]}" for s in ("low", "high") if found.get(s)]:
                return f"{figure.id} were {' or '.join(sides)}"
    return ""
