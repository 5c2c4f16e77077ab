"""The values that a function really takes while its inputs vary."""

import math
import random
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.integer]
Numbers: TypeAlias = float | Floats

_ROUNDING = 1e-12  # two floats this close, as a share of their size, are the same number
_SAMPLES = 256
_PAIRS = 64
_HALVINGS = 120
_STRIDES = np.array([sign / 2**power for power in (0, 1, *range(2, 25, 2)) for sign in (-1, 1)])


class Interval(NamedTuple):
    """All values from one end to the other, as a `(low, high)` tuple.

    Parameters
    ----------
    low, high : float
        Its ends, in base units. An open end is infinite.

    Examples
    --------
    >>> low, high = figures.host_power.printed.interval
    >>> show(low, "W"), show(high, "W")
    ('467 W', '517 W')
    """

    low: float
    high: float

    def gap(self, other: "Interval") -> float:
        """Measure how far this interval lies from another.

        Parameters
        ----------
        other : Interval
            In the same units.

        Returns
        -------
        float
            The distance between their nearest ends: positive if this one lies above `other`,
            negative if below, and zero if they overlap.

        Examples
        --------
        >>> from prometheus_model.core.intervals import Interval
        >>> Interval(5, 6).gap(Interval(1, 2))
        3.0
        """
        above, below = self.low - other.high, self.high - other.low
        if above > _ROUNDING * abs(other.high):
            return float(above)
        return float(below) if -below > _ROUNDING * abs(other.low) else 0.0


def beyond(values: ArrayLike, low: ArrayLike, high: ArrayLike) -> Floats:
    """How far each value lies above `high` (+) or below `low` (-); zero between them."""
    values = np.asarray(values, float)
    with np.errstate(all="ignore"):
        edge = np.minimum(np.maximum(values, low), high)
        is_same = (values == edge) | (np.abs(values - edge) <= _ROUNDING * np.abs(edge))
        return np.where(is_same, 0.0, values - edge)


@lru_cache(maxsize=64)
def draws(count: int, inputs: int) -> Floats:
    """Seeded points in the unit cube. Each input falls once in each of `count` equal parts."""
    noise = np.frombuffer(random.Random(0).randbytes(4 * count * inputs), "<u4")
    noise = noise.reshape(count, inputs)
    return np.asarray((noise.argsort(axis=0, kind="stable") + noise / 2**32) / count, float)


@lru_cache(maxsize=64)
def corners(inputs: int) -> Floats:
    """The unit cube's corners, or a sample of them."""
    if 2**inputs > _SAMPLES:
        return draws(_SAMPLES, inputs).round()
    return np.array([*product((0.0, 1.0), repeat=inputs)])


@lru_cache(maxsize=64)
def _starts(inputs: int) -> Floats:
    """The unit cube's centre, scattered points and corners."""
    scattered = draws(_SAMPLES if inputs else 0, inputs)
    return np.vstack([np.full((1, inputs), 0.5), scattered, corners(inputs)])


class Nearest(NamedTuple):
    """A point, and how far its value lies above (+) or below (-) what was wanted."""

    point: Floats
    gap: float


class Crossings(NamedTuple):
    """For each of some lines: whether a point on it gives a wanted value, and that point."""

    found: Bools
    points: Floats


class FunctionRange:
    """What a vectorised function gives over a finite box of inputs. A point is a row of inputs.

    Corners alone miss a peak, interval arithmetic is too wide where an input appears twice, and
    the span between the least and the greatest value may have holes. So this searches, and each
    value that it reports is one that some point gives. Points that give NaN are skipped.
    """

    def __init__(self, function: Callable[..., ArrayLike], box: Sequence[Interval]) -> None:
        self._function = function
        self.low, self.high = np.array(box, float).reshape(-1, 2).T
        self._varied = np.flatnonzero(self.low < self.high)

    def at(self, points: Floats) -> Floats:
        """The function's value at each point."""
        values = np.empty(len(points))
        with np.errstate(all="ignore"):
            values[:] = self._function(*points.T)
        return values

    @cached_property
    def lowest(self) -> Floats:
        """The point that gives the least value."""
        return self._minimise(np.positive)

    @cached_property
    def highest(self) -> Floats:
        """The point that gives the greatest value."""
        return self._minimise(np.negative)

    @cached_property
    def interval(self) -> Interval:
        """The least and greatest values that the function gives."""
        return Interval(*self.at(np.array([self.lowest, self.highest])).tolist())

    def meets(self, target: Interval) -> bool:
        """Whether some point gives a value in `target`."""
        return self.gap(target) == 0

    def gap(self, target: Interval) -> float:
        """How far the nearest value lies above (+) or below (-) `target`."""
        return self.nearest(target).gap

    def nearest(self, target: Interval) -> Nearest:
        """A point that gives a value in `target`, or else the one that comes closest."""
        points, values = self.samples
        gaps = beyond(values, *target)
        if len(self._varied) and not (gaps == 0).any():
            # Samples that all fall on one side of the target may have missed an extreme beyond it.
            ends = [] if (gaps < 0).any() else [self.lowest]
            if not (gaps > 0).any():
                ends.append(self.highest)
            if ends:
                points = np.vstack([points, *ends])
                gaps = np.append(gaps, beyond(self.at(np.array(ends)), *target))
        order = np.argsort(np.abs(gaps), kind="stable")
        below, above = order[gaps[order] < 0], order[gaps[order] > 0]
        if gaps[order[0]] == 0 or not (len(below) and len(above)):
            return Nearest(points[order[0]], float(gaps[order[0]]))
        pairs = points[np.resize(below, _PAIRS)], points[np.resize(above, _PAIRS)]
        found, middles = self.crossings(*pairs, *target)
        if found.any():
            return Nearest(middles[found.argmax()], 0.0)
        point = self._minimise(lambda values: np.abs(beyond(values, *target)))
        return Nearest(point, float(beyond(self.at(point[None]), *target)[0]))

    def crossings(self, starts: Floats, ends: Floats, low: ArrayLike, high: ArrayLike) -> Crossings:
        """Bisect each line for a value from `low` to `high`. The function may jump over them."""
        low, high = np.full(len(starts), low), np.full(len(starts), high)
        first, last = np.sign(beyond(self.at(np.vstack([starts, ends])).reshape(2, -1), low, high))
        found = (first == 0) | (last == 0)
        points = np.where((first == 0)[:, None], starts, ends)
        rows = np.flatnonzero(first * last < 0)
        starts, ends = starts[rows], ends[rows]
        for _ in range(_HALVINGS):
            if not len(rows):
                break
            points[rows] = middles = (starts + ends) / 2
            side = np.sign(beyond(self.at(middles), low[rows], high[rows]))
            found[rows] = side == 0
            going = (np.abs(side) == 1) & (middles != starts).any(1) & (middles != ends).any(1)
            like_start = (side == first[rows])[:, None]
            starts = np.where(like_start, middles, starts)[going]
            ends, rows = np.where(like_start, ends, middles)[going], rows[going]
        return Crossings(found, points)

    def _placed(self, shares: Floats) -> Floats:
        """Points from the share of its interval at which each varied input stands."""
        points: Floats = self.low[None].repeat(len(shares), axis=0)
        low, high = self.low[self._varied], self.high[self._varied]
        points[:, self._varied] = low * (1 - shares) + high * shares
        return points

    @cached_property
    def samples(self) -> tuple[Floats, Floats]:
        """The points from which a search starts, with their values."""
        shares = _starts(len(self._varied))
        if 2 ** len(self._varied) > _SAMPLES:
            shares = np.vstack([shares, self._likely_corners(shares[-_SAMPLES:])])
        points = self._placed(shares)
        return points, self.at(points)

    def _likely_corners(self, ends: Floats) -> Floats:
        """Corners with each input at the end that lowers the value, or at the end that raises it.

        An input's effect is found by flipping it at sampled corners. Where a min or a max hides
        it at them all, it is left as sampled, and looked for again from the corners so improved.
        """
        inputs = ends.shape[1]
        ends = ends[: max(4, min(_PAIRS, 2**18 // inputs**2))]
        effects = np.zeros(inputs)
        for _ in range(3):
            flipped = np.abs(ends[:, None] - np.eye(inputs)).reshape(-1, inputs)
            rises = self.at(self._placed(flipped)).reshape(-1, inputs)
            with np.errstate(all="ignore"):
                rises = np.sign(rises - self.at(self._placed(ends))[:, None])
            effects += np.nansum(rises * (1 - 2 * ends), axis=0)
            toward = np.resize([-1, 1], len(ends))[:, None] * effects
            ends = np.where(toward == 0, ends, toward > 0)
            if effects.all():
                break
        return ends

    def _minimise(self, score: Callable[[Floats], Floats]) -> Floats:
        """Descend from the best sample, moving each input alone and then all of them together."""
        points, values = self.samples
        scores = np.fmin(score(values), np.inf)  # NaN becomes infinite
        best, least = points[scores.argmin()], scores.min()
        varied, inputs = self._varied, len(self._varied)
        if not inputs:
            return np.array(best)
        low, high = self.low[varied, None], self.high[varied, None]
        strides, is_zoomed = (high - low) * _STRIDES, False
        # A little aside, where no two inputs of a min or a max tie and hide each other's effect.
        point = best + (points[1] - best) / 1000
        rows, columns = np.arange(inputs * len(_STRIDES)), varied.repeat(len(_STRIDES))
        for _ in range(200 + 2 * inputs):
            places = np.minimum(np.maximum(point[varied, None] + strides, low), high)
            moves = point[None].repeat(len(rows) + 1, axis=0)
            moves[rows, columns] = places.ravel()
            scores = np.fmin(score(self.at(moves)), np.inf)
            here, lines = scores[-1], scores[:-1].reshape(places.shape)
            helps = lines.min(axis=1) < here
            if not helps.any():
                if is_zoomed or np.isinf(here):
                    break
                if not (lines > here + abs(here) / 1000).all(axis=1).any():
                    break
                # Even the least stride matters, as it does beside a zero divisor.
                strides, is_zoomed = strides * _STRIDES[-1], True
                continue
            moves[-1, varied[helps]] = places[helps, lines[helps].argmin(axis=1)]
            if helps.sum() == 1 or score(self.at(moves[-1:]))[0] <= lines.min():
                point = moves[-1]
            else:
                point = moves[lines.argmin()]
        return np.array(point if here < least else best)


class MonotoneRange(FunctionRange):
    """The range of a continuous function that only rises or only falls with each input.

    Its corners give its ends, and it has no holes, so nothing is searched for.
    """

    @cached_property
    def samples(self) -> tuple[Floats, Floats]:
        points = self._placed(corners(len(self._varied)))
        return points, self.at(points)

    def _minimise(self, score: Callable[[Floats], Floats]) -> Floats:
        points, values = self.samples
        return np.asarray(points[score(values).argmin()])

    @cached_property
    def interval(self) -> Interval:
        values = self.samples[1].tolist()
        is_finite = math.isfinite(sum(values))
        return Interval(min(values), max(values)) if is_finite else Interval(math.nan, math.nan)

    def gap(self, target: Interval) -> float:
        return self.interval.gap(target)


def range_over(
    function: Callable[..., ArrayLike], box: Sequence[Interval], is_monotone: bool
) -> FunctionRange:
    """A function's range over a box. `is_monotone` need hold only where no input is negative."""
    varied = sum(low < high for low, high in box)
    if is_monotone and 2**varied <= _SAMPLES and all(low >= 0 for low, _ in box):
        by_corners = MonotoneRange(function, box)
        if not math.isnan(by_corners.interval.low):
            return by_corners
    return FunctionRange(function, box)


def _stretched(share: Floats, interval: Interval) -> Floats:
    """Map 0..1 onto an interval, which may be open-ended."""
    low, high = interval
    if math.isinf(high):
        return low + (abs(low) or 1) * share / (1 - share)
    if math.isinf(low):
        return high - (abs(high) or 1) * (1 - share) / share
    return low * (1 - share) + high * share


def bounds(function: Callable[..., ArrayLike], box: Sequence[Interval]) -> Interval:
    """The least and greatest values of a vectorised function over a box, which may be open."""
    shares = [Interval(0, float(interval.low < interval.high)) for interval in box]
    return FunctionRange(lambda *x: function(*map(_stretched, x, box)), shares).interval
