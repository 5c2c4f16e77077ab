"""A check: a figure, what its inputs give, and the verdict that follows."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from ..core.errors import InputError
from ..core.figure import Figure
from ..core.intervals import Interval
from ..core.solving import last_true
from ..core.units import describe
from .formulas import Formula

Verdict = Literal["reproduced", "plausible", "reinterpreted", "discrepant", "given"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class Attempt:
    """One reading of a figure, computed. Values are in base units."""

    figure: Figure
    name: str
    formula: Formula
    value: float
    interval: Interval

    @property
    def gap(self) -> float:
        """How far the computed lies above (+) or below (-) what the figure allows."""
        if not self.figure.printed.is_plain_count:
            return self.interval.gap(self.figure.printed.interval)
        return Interval(self.value, self.value).gap(self.figure.printed.interval)

    @property
    def holds(self) -> bool:
        return self.gap == 0

    @property
    def assumptions(self) -> list[Figure]:
        return [figure for figure in self.formula.inputs if figure.kind == "assumed"]

    def limit(self, assumption: str) -> Interval | None:
        """The part of an assumed range in which the figure holds, with the rest at face value."""
        at_face = {figure.id: figure.value for figure in self.assumptions}
        low, high = next(f for f in self.assumptions if f.id == assumption).printed.interval
        if self.figure.printed.is_plain_count or not 0 < high - low < math.inf:
            return None

        def holds(value: float) -> bool:
            reached = self.formula.interval(at_face | {assumption: value}, refine=False)
            return reached.gap(self.figure.printed.interval) == 0

        grid = np.linspace(low, high, 17)
        if (first := next((i for i in range(17) if holds(grid[i])), None)) is None:
            return None
        last = next((i for i in range(16, first, -1) if holds(grid[i])), first)
        edges = [(first, max(first - 1, 0)), (last, min(last + 1, 16))]
        close = (high - low) * 1e-4
        return Interval(*(last_true(holds, grid[i], grid[j], resolution=close) for i, j in edges))


@dataclass(frozen=True)
class Check:
    """A figure with its `verdict` and `explanation`, as `verify` gives it."""

    figure: Figure
    attempts: tuple[Attempt, ...]  # as worded, then each other reading
    explanation: str = ""
    supports: tuple[str, ...] = ()  # the checks that take this figure as an input
    hint: str = ""  # a usual slip that would explain a discrepancy

    @property
    def as_worded(self) -> Attempt | None:
        return self.attempts[0] if self.attempts else None

    @property
    def reading(self) -> Attempt | None:
        """The first reading that holds, which is the one as worded if that does."""
        return next((attempt for attempt in self.attempts if attempt.holds), None)

    @property
    def verdict(self) -> Verdict:
        if not self.attempts:
            return "given"
        if self.reading is None:
            return "discrepant"
        if self.reading is not self.as_worded:
            return "reinterpreted"
        return "plausible" if self.reading.assumptions else "reproduced"

    @property
    def computed(self) -> float | None:
        """The value as worded, from the inputs at face value, in the published unit."""
        return self._in_published_unit(self.as_worded.value) if self.as_worded else None

    def _in_published_unit(self, value: float | None) -> float | None:
        with np.errstate(all="ignore"):
            number = math.nan if value is None else self.figure.printed.unit.from_base(value)
        return float(f"{number:.12g}") if math.isfinite(number) else None

    def to_dict(self) -> dict[str, object]:
        """Numbers are in the published unit. An open end or a missing value is None."""
        figure, worded, number = self.figure, self.as_worded, self._in_published_unit
        other = self.reading if self.reading is not worded else None
        inputs = (f.id for attempt in self.attempts for f in attempt.formula.inputs)
        return {
            "id": figure.id,
            "published": figure.printed.text,
            "verdict": self.verdict,
            "computed": self.computed,
            "unit": figure.printed.unit.text,
            "explanation": self.explanation,
            "published_low": number(figure.printed.interval.low),
            "published_high": number(figure.printed.interval.high),
            "computed_low": number(worded.interval.low if worded else None),
            "computed_high": number(worded.interval.high if worded else None),
            "gap": number(worded.gap if worded and not figure.printed.unit.logarithmic else None),
            "reading": other.name if other else None,
            "reading_computed": number(other.value if other else None),
            "formula": figure.formula,
            "inputs": list(dict.fromkeys(inputs)),
            "supports": list(self.supports),
            **{
                name: getattr(figure, name)
                for name in ("statement", "subject", "basis", "kind", "source", "evidence")
            },
            "hint": self.hint or None,
        }

    def __repr__(self) -> str:
        return f"<{self.figure.id}: {self.figure.printed.text}, {self.verdict}>"


def attempt(figure: Figure, name: str, formula: Formula) -> Attempt:
    if formula.dimension != figure.printed.unit.dimension:
        raise InputError(
            f"the formula gives {describe(formula.dimension)}, "
            f"but {figure.printed.text!r} is {describe(figure.printed.unit.dimension)}"
        )
    value, (low, high) = formula.at_face(), formula.interval()
    return Attempt(figure, name, formula, value, Interval(min(low, value), max(high, value)))
