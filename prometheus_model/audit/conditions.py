"""That a figure holds, as a condition on unknowns. A point gives each a share of its range."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..core.intervals import (
    Bools,
    Floats,
    FunctionRange,
    Interval,
    Ints,
    MonotoneRange,
    corners,
    draws,
)

DRAWS = 1000


@lru_cache(maxsize=64)
def drawn(count: int, unknowns: int) -> Floats:
    """The draws, and then some corners, which draws seldom reach."""
    return np.vstack([draws(count, unknowns), corners(unknowns)[:64]])


def _distinct(points: Floats) -> Floats:
    return np.array(list(dict.fromkeys(map(tuple, points.tolist()))))


class Condition:
    """That a formula can give a value in `target`, whatever its other inputs then have to be.

    `places` says which unknown each of some `columns` of the formula's inputs is.
    """

    def __init__(
        self, reach: FunctionRange, target: Interval, columns: Sequence[int], places: Sequence[int]
    ) -> None:
        self._reach, self._columns, self._places = reach, list(columns), list(places)
        self._low, self._width = reach.low[self._columns], (reach.high - reach.low)[self._columns]
        self._target = Interval(
            target.low - abs(target.low) * 1e-12, target.high + abs(target.high) * 1e-12
        )
        self._in_draws: Bools | None = None
        self._has_holes = not isinstance(reach, MonotoneRange)
        # Settings of the other inputs, of which those that give an extreme somewhere are kept.
        probes, self._others = drawn(16, len(self._columns)), reach.samples[0]
        if not self._has_holes:
            self._keep_extremes(probes)
            return
        found = np.array([reach.lowest, reach.highest, reach.nearest(target).point])
        is_high = self._others[-64:] > (reach.low + reach.high) / 2
        ends = np.asarray(is_high * reach.high + ~is_high * reach.low)
        ends[:, self._columns] = self._low
        ends = _distinct(ends)
        self._others = np.vstack([found, self._others[:16], ends])
        self._keep_extremes(probes)
        for _ in range(2 if len(ends) > 1 else 0):
            self._others = np.vstack([self._others, self._improved(probes[::2])])
            self._keep_extremes(probes)
        if len(ends) <= 4:  # where a result moves in steps, one may matter only between the probes
            self._others = np.vstack([self._others, ends])

    def _keep_extremes(self, probes: Floats) -> None:
        _, values = self._tried(probes)
        self._others = self._others[sorted({0, *self._extremes(values).ravel().tolist()})]

    def _improved(self, probes: Floats) -> Floats:
        """The most extreme settings at each probe, with each input moved wherever that helps."""
        reach, (inputs, values) = self._reach, self._tried(probes)
        best = inputs[self._extremes(values), np.arange(len(probes))]  # by side, probe and input
        places = np.linspace(reach.low, reach.high, 3)
        is_moved = np.eye(len(reach.low), dtype=bool)[:, None]
        moved = np.where(is_moved, places, best[:, :, None, None])  # also by input moved, and place
        results = reach.at(moved.reshape(-1, len(reach.low))).reshape(moved.shape[:-1])
        results[1] *= -1
        chosen = np.fmin(results, np.inf).argmin(axis=-1)
        improved = places[chosen, np.arange(len(reach.low))].reshape(-1, len(reach.low))
        improved[:, self._columns] = self._low
        return _distinct(improved)

    def _tried(self, shares: Floats) -> tuple[Floats, Floats]:
        """The inputs and the result, for each setting of the others at each of some shares."""
        inputs = self._others[:, None].repeat(len(shares), axis=1)
        inputs[:, :, self._columns] = self._low + self._width * shares
        return inputs, self._reach.at(inputs.reshape(-1, inputs.shape[2])).reshape(inputs.shape[:2])

    @staticmethod
    def _extremes(values: Floats) -> Ints:
        """Which setting gives the least value, and which the greatest."""
        return np.asarray(np.fmin(np.array([values, -values]), np.inf).argmin(axis=1))

    def spread(self, points: Floats) -> tuple[Floats, Floats]:
        """The least and greatest results at each point, or NaN where the inputs are impossible."""
        _, values = self._tried(points[:, self._places])
        return np.fmin.reduce(values), np.fmax.reduce(values)

    def excesses(self, points: Floats) -> Floats:
        """How far the results at each point all lie above the target, and how far below it."""
        least, greatest = self.spread(points)
        return np.array([least - self._target.high, self._target.low - greatest])

    def holds_in_draws(self, unknowns: int) -> Bools:
        """Whether it is met in each draw. Every region of these unknowns has the same draws."""
        if self._in_draws is None:
            self._in_draws = self.holds(drawn(DRAWS, unknowns))
        return self._in_draws

    def holds(self, points: Floats) -> Bools:
        """Whether it is met at each point."""
        if not self._has_holes:
            least, greatest = self.spread(points)
            return np.asarray((least <= self._target.high) & (greatest >= self._target.low))
        inputs, values = self._tried(points[:, self._places])
        lowest, highest = inputs[self._extremes(values), np.arange(len(points))]
        return self._reach.crossings(lowest, highest, *self._target).found
