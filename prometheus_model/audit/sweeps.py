"""Which assumption matters most to a figure, and the result across that assumption's range."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.figure import Figure
from ..core.intervals import Bools, Floats, Interval, Numbers, beyond, draws
from ..core.solving import last_true
from .readings import Reading

_STEPS = 97
_CORNERS = 64


@dataclass(frozen=True)
class Sweep:
    """A reading that holds, computed across one assumption's range. Values are in base units."""

    reading: Reading
    assumption: Figure

    @property
    def _column(self) -> int:
        return self.reading.formula.inputs.index(self.assumption)

    def _results(self, others: Floats, values: Numbers) -> Floats:
        """A row for each point in `others`, with the assumption at each of `values` in turn."""
        points = others.repeat(np.size(values), axis=0)
        points[:, self._column] = np.tile(values, len(others))
        results = self.reading.attainable.at(points).reshape(len(others), -1)
        return np.where(np.isfinite(results), results, np.nan)

    @cached_property
    def _face(self) -> Floats:
        return np.array([figure.value for figure in self.reading.formula.inputs])

    @cached_property
    def _witness(self) -> Floats:
        """A point at which the figure holds."""
        return self.reading.attainable.nearest(self.reading.target).point

    @cached_property
    def values(self) -> Floats:
        """Even steps across the range, less any at which the inputs are impossible."""
        steps = np.linspace(*self.assumption.printed.interval, _STEPS)
        return np.compress(np.isfinite(self._results(self._face[None], steps)[0]), steps)

    @cached_property
    def at_face(self) -> Floats:
        """The result at each of `values`, with the other inputs at face value."""
        return np.asarray(self._results(self._face[None], self.values)[0])

    def spread(self, values: Numbers) -> tuple[Floats, Floats]:
        """The least and greatest results, with the other inputs as free as for the verdict."""
        attainable = self.reading.attainable
        # Where a result moves in steps, an extreme for one value need not be one for the next.
        corners = np.where(draws(_CORNERS, len(self._face)) < 0.5, attainable.low, attainable.high)
        others = np.vstack(
            [self._face, self._witness, attainable.lowest, attainable.highest, corners]
        )
        results = self._results(others, values)
        return np.fmin.reduce(results), np.fmax.reduce(results)

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """The spread at each of `values`."""
        return self.spread(self.values)

    def _meets(self, values: Numbers) -> Bools:
        least, greatest = beyond(self.spread(values), *self.reading.target)
        return np.asarray((least <= 0) & (greatest >= 0))

    @cached_property
    def meeting(self) -> Interval:
        """The first and last values at which the spread meets what the figure allows."""
        steps = np.union1d(self.values, self._witness[self._column])
        first, last = np.flatnonzero(self._meets(steps))[[0, -1]]
        edges = (first, max(first - 1, 0)), (last, min(last + 1, len(steps) - 1))
        close = float(np.ptp(steps)) * 1e-6
        ends = (last_true(self._meets, steps[i], steps[j], resolution=close) for i, j in edges)
        return Interval(*ends)


def widest_sweep(reading: Reading) -> Sweep | None:
    """Across the assumption that moves the result most, with the other inputs at face value.

    None if no assumption with two ends moves it at all.
    """

    def swing(sweep: Sweep) -> float:
        # Rounding gives a tie to the first in the formula, on every machine.
        return float(f"{np.ptp(sweep.at_face):.9g}") if len(sweep.values) else 0

    sweeps = (Sweep(reading, f) for f in reading.assumptions if not f.printed.is_bound)
    return max(filter(swing, sweeps), key=swing, default=None)
