"""A check: a figure, what its inputs give, and the verdict that follows."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from ..core.figure import Figure
from ..data.citing import full_citation
from . import strength
from .readings import Reading
from .together import Group

Verdict = Literal[
    "discrepant", "reinterpreted", "unexplained", "plausible", "reproduced", "derived", "given"
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # from the most adverse to the untested
MISMATCHES, HOLDING = VERDICTS[:3], VERDICTS[3:5]


@dataclass(frozen=True)
class Check:
    """A figure with its verdict and the working behind it, as `verify` gives it.

    Attributes
    ----------
    figure : Figure
        The figure that was checked.
    attempts : tuple of Reading
        The figure computed as it is worded, and then under each other reading. Each has a `name`,
        a `value` and an `interval` in base units, and says whether it `holds`.
    explanation : str
        The sentences that go with the verdict.
    supports : tuple of str
        The ids of the checks that take this figure as an input.
    hint : str
        Any usual slip, such as bits for bytes, that would explain a discrepancy.

    Examples
    --------
    >>> check = verify().example_overhead
    >>> check.verdict, check.reading.name
    ('reinterpreted', 'as a share of the provisioned GPUs')
    >>> check.figure.printed.text, round(check.computed, 1)
    ('about 13%', 14.9)
    """

    figure: Figure
    attempts: tuple[Reading, ...]
    explanation: str = ""
    supports: tuple[str, ...] = ()
    hint: str = ""
    _unchanged: "Check | None" = None  # the same check before any change that touches it
    _opening: str = ""  # the standard part of the explanation
    _notes: str = ""  # the figure's own part
    _implied: Reading | None = None  # its `implies` formula, computed
    _groups: tuple[Group, ...] = ()
    _changes: str = ""  # to figures that have no row, so that saved results can repeat them

    @property
    def as_worded(self) -> Reading | None:
        """The reading that takes the figure as it is worded. None if it has no formula."""
        return self.attempts[0] if self.attempts else None

    @cached_property
    def reading(self) -> Reading | None:
        """The first reading that holds, which is `as_worded` if that does. None if none does."""
        return next((reading for reading in self.attempts if reading.holds), None)

    @cached_property
    def verdict(self) -> Verdict:
        """What the check found, in one word.

        - `reproduced`: it follows from the other figures, within their printed precision.
        - `plausible`: it holds on assumed values, or with an open-ended input moved up to twofold.
        - `reinterpreted`: it fails as worded, and holds under another reading.
        - `discrepant`: it contradicts other figures or a specification, under every reading tried.
        - `unexplained`: a model or an outside estimate does not reach it, and may be at fault.
        - `given`: no formula tests it.
        - `derived`: nothing was published, and the formula gives the value.
        """
        if not self.attempts:
            return "given"
        if self.figure.kind == "derived":
            return "derived"
        if self.reading is None:
            return "unexplained" if self.test in ("model", "measurement") else "discrepant"
        if self.reading is not self.as_worded:
            return "reinterpreted"
        is_conditional = self.reading.assumptions or self.reading.is_stretched
        return "plausible" if is_conditional else "reproduced"

    @property
    def was(self) -> Verdict:
        """The verdict without the `changes` that were passed to `verify`."""
        return (self._unchanged or self).verdict

    @property
    def _tested(self) -> Reading | None:
        """The reading that decides the verdict, if there is a figure to test."""
        return None if self.figure.kind == "derived" else self.reading or self.as_worded

    @cached_property
    def test(self) -> strength.Test | None:
        """The kind of test: arithmetic, specification, model or measurement. None if given."""
        return strength.kind_of_test(self._tested) if self._tested else None

    @cached_property
    def support(self) -> float | None:
        """The share of the assumed ranges over which it holds. None if nothing is assumed."""
        return strength.support(self._tested) if self._tested else None

    @cached_property
    def weak(self) -> bool:
        """Whether it holds, and half or twice the figure would hold too."""
        return self._tested is not None and self._tested.holds and strength.is_weak(self._tested)

    @property
    def computed(self) -> float | None:
        """The value as worded, from the inputs at face value, in the published unit."""
        return self._in_published_unit(self.as_worded.value) if self.as_worded else None

    def _in_published_unit(self, value: float | None) -> float | None:
        """A value in base units in the figure's own unit, or None if it is not finite."""
        unit = self.figure.printed.unit
        if value is None or (unit.logarithmic and value <= 0):
            return None
        number = unit.from_base(value)
        return float(f"{number:.12g}") if math.isfinite(number) else None

    def to_dict(self) -> dict[str, object]:
        """Give the check as one row of plain values, as `verify --format json` prints it.

        Returns
        -------
        dict
            Numbers are in the published unit. An open end or a missing value is None.

        Examples
        --------
        >>> row = verify().example_overhead.to_dict()
        >>> row["published_low"], row["published_high"], row["unit"]
        (12.35, 13.65, '%')
        """
        figure, worded, number = self.figure, self.as_worded, self._in_published_unit
        other = self.reading if self.reading is not worded else None
        conflicts = (group.conflict for group in self._groups if figure.id in group.conflict)
        inputs = (f.id for reading in self.attempts for f in reading.formula.inputs)
        return {
            "id": figure.id,
            "statement": figure.statement,
            "published": figure.printed.text,
            "verdict": self.verdict,
            "computed": self.computed,
            "unit": figure.printed.unit.text,
            "explanation": self.explanation,
            "citation": full_citation(figure.source),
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
                for name in ("subject", "basis", "kind", "source", "evidence")
            },
            "hint": self.hint or None,
            "test": self.test,
            "support": self.support,
            "weak": self.weak,
            "was": self.was,
            "readings": "; ".join(f"{name}: {formula}" for name, formula in figure.readings),
            "implies": figure.implies,
            "together": " ".join(group.text for group in self._groups),
            "conflict": [id for conflict in conflicts for id in conflict],
            "changes": self._changes,
        }

    def __repr__(self) -> str:
        return f"<{self.figure.id}: {self.figure.printed.text or self.computed}, {self.verdict}>"
