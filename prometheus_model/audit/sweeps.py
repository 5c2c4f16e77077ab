"""Which assumption matters most to a figure, and the result across that assumption's range."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.figure import Figure
from ..core.intervals import Floats, Numbers
from .readings import Reading

_STEPS = 97


@dataclass(frozen=True)
class Sweep:
    """A reading that holds, computed across one assumption's range. Values are in base units."""

    reading: Reading
    assumption: Figure

    @property
    def _column(self) -> int:
        return self.reading.formula.inputs.index(self.assumption)

    def _at_face(self, values: Floats) -> Floats:
        """The result at each value of the assumption, with the other inputs at face value."""
        points = np.tile([figure.value for figure in self.reading.formula.inputs], (len(values), 1))
        points[:, self._column] = values
        return self.reading.attainable.at(points)

    @cached_property
    def values(self) -> Floats:
        """Even steps across the range, less any at which the inputs are impossible."""
        steps = np.linspace(*self.assumption.printed.interval, _STEPS)
        return np.compress(np.isfinite(self._at_face(steps)), steps)

    @cached_property
    def at_face(self) -> Floats:
        """The result at each of `values`, with the other inputs at face value."""
        return self._at_face(self.values)

    def spread(self, values: Numbers) -> tuple[Floats, Floats]:
        """The least and greatest results, with the other inputs as free as for the verdict."""
        attainable = self.reading.attainable
        lowest, highest = self.reading.extremes(attainable, self._column, values)
        return attainable.at(lowest), attainable.at(highest)

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """The spread at each of `values`."""
        return self.spread(self.values)


def widest_sweep(reading: Reading) -> Sweep | None:
    """Across the assumption that moves the result most, with the other inputs at face value.

    None if no assumption with two ends moves it at all.
    """

    def swing(sweep: Sweep) -> float:
        # Rounding gives a tie to the first in the formula, on every machine.
        return float(f"{np.ptp(sweep.at_face):.9g}") if len(sweep.values) else 0

    sweeps = (Sweep(reading, f) for f in reading.assumptions if not f.printed.is_bound)
    return max(filter(swing, sweeps), key=swing, default=None)
