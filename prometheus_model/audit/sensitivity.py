"""Sensitivity: which input would fail a figure that holds, and at what value."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.figure import Figure
from ..core.intervals import Bools, Floats
from ..core.text.hedges import read_printed
from ..core.text.printing import attach
from ..core.text.quantities import MULTIPLIERS
from .readings import Reading

_MOST_INPUTS = 24  # each is moved in turn, so a long formula would take too long
# Shares of the way along a ray at which the figure is tried.
_STEPS = np.concatenate([np.geomspace(1e-3, 0.1, 10), np.linspace(0.15, 1, 18)])


class _Ray(NamedTuple):
    """One input, followed from a value at which the figure holds to `end`, in its own unit."""

    column: int
    figure: Figure
    start: float
    end: float

    def printable(self, shares: Floats) -> tuple[Floats, Floats]:
        """Values along it, rounded outward to three digits, and the size of each last digit."""
        start, end, outward = self.start, self.end, np.sign(self.end - self.start)
        if start * end > 0:
            values = start * (end / start) ** shares
        else:
            values = start + (end - start) * shares
        steps = 10 ** (np.floor(np.log10(np.maximum(np.abs(values), 1e-90))) - 2)
        if self.figure.printed.is_plain_count:
            steps = np.maximum(steps, 1)
        return outward * np.ceil(outward * values / steps - 1e-9) * steps, steps

    def kindest(self, shares: Floats) -> Floats:
        """In base units, the value nearest the start that each of those allows."""
        (values, steps), printed = self.printable(shares), self.figure.printed
        printed_steps = np.where(np.abs(values) < 1e6, np.minimum(steps, 1), steps)
        rounding = 0 if printed.is_plain_count else printed_steps / 2
        nearest = np.clip(self.start, values - rounding, values + rounding)
        return np.asarray(printed.unit.to_base(nearest))


def _rays(reading: Reading, witness: Floats, factor: float | None) -> Iterator[_Ray]:
    """Each input down and up by `factor`, or with none each assumption across its own range."""
    for column, figure in enumerate(reading.formula.inputs[:_MOST_INPUTS]):
        start, in_unit = witness[column], figure.printed.unit.from_base
        if factor:
            ends = (start / factor, start * factor) if start else (-factor, factor)
        elif figure.kind == "assumed" and not figure.printed.is_bound:
            ends = figure.printed.interval
        else:
            continue
        yield from (_Ray(column, figure, in_unit(start), in_unit(x)) for x in ends if x != start)


def _fails(reading: Reading, rays: list[_Ray], shares: Floats) -> Bools:
    """For each ray, whether the figure seems to fail at each share of the way along it."""
    columns = np.repeat([ray.column for ray in rays], len(shares))[:, None]
    values = np.concatenate([ray.kindest(shares) for ray in rays])[:, None]
    holds, _, is_possible = reading.trials(reading.widest, columns, values)
    return (is_possible & ~holds).reshape(len(rays), -1)


def _failing_rays(reading: Reading, rays: list[_Ray]) -> list[tuple[_Ray, int]]:
    """The rays on which the figure fails, each with the step at which it does, soonest first."""
    if not rays:
        return []
    tried = zip(rays, _fails(reading, rays, _STEPS), strict=True)
    failing = [(ray, int(fails.argmax())) for ray, fails in tried if fails.any()]
    return sorted(failing, key=lambda pair: (pair[0].figure.printed.is_plain_count, pair[1]))


def _as_text(value: float, step: float, unit: str) -> str:
    """A value with all three of its digits, so that it allows no more when it is read again."""
    if not 1e-7 <= step < 1e13:
        return attach(f"{value:.2e}", unit)
    sizes = [(f" {word}", size) for word, size in MULTIPLIERS.items() if 1e6 <= size <= abs(value)]
    word, size = sizes[-1] if sizes else ("", 1)
    return attach(f"{value / size:,.{max(0, -round(math.log10(step / size)))}f}{word}", unit)


def _first_failure(reading: Reading, ray: _Ray, step: int) -> str:
    """The failing value nearest the ray's start that a full search with that change confirms."""
    shares = np.linspace(_STEPS[step - 1] if step else 0, _STEPS[step], 32)
    first = shares[_fails(reading, [ray], shares)[0].argmax()]
    for value, digit in zip(*ray.printable(np.append(first, _STEPS[step:][:3])), strict=True):
        text = _as_text(value, digit, ray.figure.printed.unit.text)
        inputs = list(reading.formula.inputs)
        inputs[ray.column] = replace(ray.figure, printed=read_printed(text))
        if not replace(reading, formula=replace(reading.formula, inputs=tuple(inputs))).holds:
            return text
    return ""


def failing_input(reading: Reading) -> str:
    """The input that would fail a figure with the least change, as in `x were as low as 3 W`.

    The others vary as before. An assumption that can fail it from within its own range comes
    first, and an exact count last. The text is empty if no one input would fail it.
    """
    witness = reading.attainable.nearest(reading.target).point
    for factor in (None, 2, 10, 1000):
        failing = _failing_rays(reading, list(_rays(reading, witness, factor)))
        for figure in dict.fromkeys(ray.figure for ray, _ in failing):
            found = {
                "high" if ray.end > ray.start else "low": _first_failure(reading, ray, step)
                for ray, step in failing
                if ray.figure is figure
            }
            if sides := [f"as {s} as {found[s]}" for s in ("low", "high") if found.get(s)]:
                return f"{figure.id} were {' or '.join(sides)}"
    return ""
