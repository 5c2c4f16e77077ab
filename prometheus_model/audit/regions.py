"""The values of some unknowns at which one figure holds, or several at once.

A point gives each unknown a share of its range. The search starts from seeded draws. A precise
figure holds on a sliver that draws would miss, so they are then moved onto it by Newton's method.
Each point that is reported is one at which every figure really holds.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce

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
_STARTS = 48  # draws that are moved, if none holds as it is
_MOVES = 16
_NUDGE = 1e-3  # for a slope; a smaller one would fall between the steps of a rounded count
_INSIDE = 1e-8  # how far past an edge a move aims
_FINE_STRIDES, *_ROUNDS = (np.linspace(0, 1, count + 1)[1:] for count in (256, 48, 16, 16))


@lru_cache(maxsize=64)
def _drawn(count: int, unknowns: int) -> Floats:
    """The draws, and then some corners, which draws seldom reach."""
    return np.vstack([draws(count, unknowns), corners(unknowns)[:64]])


def _distinct(points: Floats) -> Floats:
    return np.array(list(dict.fromkeys(map(tuple, points.tolist()))))


def part_of(span: Interval, shares: Floats) -> Interval:
    """The part of an unknown's range between two shares of it."""
    return Interval(*(span.low * (1 - shares) + span.high * shares).tolist())


class Condition:
    """That a formula can give a value in `target`, whatever its other inputs then have to be.

    `places` says which unknown each of some `columns` of the formula's inputs is.
    """

    def __init__(
        self, reach: FunctionRange, target: Interval, columns: Sequence[int], places: Sequence[int]
    ) -> None:
        self._reach, self._columns, self.places = reach, list(columns), list(places)
        self._low, self._width = reach.low[self._columns], (reach.high - reach.low)[self._columns]
        self._target = Interval(
            target.low - abs(target.low) * 1e-12, target.high + abs(target.high) * 1e-12
        )
        self._in_draws: Bools | None = None
        self._has_holes = not isinstance(reach, MonotoneRange)
        # Settings of the other inputs, of which those that give an extreme somewhere are kept.
        probes, self._others = _drawn(16, len(self._columns)), reach.samples[0]
        if not self._has_holes:
            self._keep_extremes(probes)
            return
        found = np.array([reach.lowest, reach.highest, reach.nearest(target).point])
        is_high: Bools = self._others[-64:] > (reach.low + reach.high) / 2
        ends: Floats = np.where(is_high, reach.high, reach.low)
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
        _, values = self._tried(points[:, self.places])
        return np.fmin.reduce(values), np.fmax.reduce(values)

    def excesses(self, points: Floats) -> Floats:
        """How far the results at each point all lie above the target, and how far below it."""
        least, greatest = self.spread(points)
        return np.array([least - self._target.high, self._target.low - greatest])

    def holds_in_draws(self, unknowns: int) -> Bools:
        """Whether it is met in each draw. Every region of these unknowns has the same draws."""
        if self._in_draws is None:
            self._in_draws = self.holds(_drawn(DRAWS, unknowns))
        return self._in_draws

    def holds(self, points: Floats) -> Bools:
        """Whether it is met at each point."""
        if not self._has_holes:
            least, greatest = self.spread(points)
            return np.asarray((least <= self._target.high) & (greatest >= self._target.low))
        inputs, values = self._tried(points[:, self.places])
        lowest, highest = inputs[self._extremes(values), np.arange(len(points))]
        return self._reach.crossings(lowest, highest, *self._target).found


class Region:
    """The points at which all of some conditions hold."""

    def __init__(self, conditions: Sequence[Condition], unknowns: int) -> None:
        self._conditions, self._unknowns = conditions, unknowns
        self._draws = _drawn(DRAWS, unknowns)

    def _holds(self, points: Floats) -> Bools:
        rows = np.arange(len(points))
        for condition in self._conditions:
            rows = rows[condition.holds(points[rows])] if len(rows) else rows
        return np.bincount(rows, minlength=len(points)) > 0

    @cached_property
    def _draws_inside(self) -> Bools:
        return reduce(np.logical_and, (c.holds_in_draws(self._unknowns) for c in self._conditions))

    @property
    def share(self) -> float:
        """The share of the draws that lie in it, which is short of 1 if a corner does not."""
        share = float(self._draws_inside[:DRAWS].mean())
        return 1 - 1 / DRAWS if share == 1 and not self._draws_inside.all() else share

    def reaches_both_ends(self, unknown: int) -> bool:
        """Whether the draws alone show that none of an unknown's range is ruled out."""
        shares = self._draws[self._draws_inside, unknown]
        return bool(len(shares) and shares.min() == 0 and shares.max() == 1)

    def _excesses(self, points: Floats) -> Floats:
        """By point and by side of each condition, what is positive where that side is missed."""
        with np.errstate(all="ignore"):
            return np.vstack([condition.excesses(points) for condition in self._conditions]).T

    def _moved_inside(self, points: Floats, is_free: Bools) -> Floats:
        """Move the free unknowns of each point toward the nearest place where all is met."""
        points, rows = points.copy(), np.arange(len(points))
        offsets, distance_before = np.eye(self._unknowns + 1)[:, 1:], np.inf
        for move in range(_MOVES):
            here = points[rows]
            nudges = np.where(here > 0.5, -_NUDGE, _NUDGE)
            tried = here[:, None] + offsets * nudges[:, None]
            excesses = self._excesses(tried.reshape(-1, self._unknowns))
            excess, nudged = np.split(excesses.reshape(*tried.shape[:2], -1), [1], axis=1)
            # Each side of each condition is taken as a plane, at a distance from the point.
            with np.errstate(all="ignore"):
                slopes = ((nudged - excess) / nudges[..., None] * is_free[rows, :, None]).swapaxes(
                    1, 2
                )
                steepness = np.sqrt((slopes**2).sum(axis=2))
                normals, distances = slopes / steepness[..., None], excess[:, 0] / steepness
            is_plane = np.isfinite(distances) & np.isfinite(steepness)
            normals, distances = (
                np.where(is_plane[..., None], normals, 0),
                np.where(is_plane, distances, -1),
            )
            distance = distances.max(axis=1)
            going = (distance > 0) & ((distance < 0.9 * distance_before) | (move < 2))
            rows, distance_before = rows[going], distance[going]
            if not len(rows):
                break
            points[rows] = _across(here[going], normals[going], distances[going] + _INSIDE)
        return points

    @cached_property
    def points(self) -> Floats:
        """Some points that lie in it. If there are none, it is taken to be empty."""
        if self._draws_inside.any():
            return np.asarray(self._draws[self._draws_inside])
        misses = np.fmin(self._excesses(self._draws).clip(0), 1e300)
        nearness = (misses / (np.median(misses, axis=0) + misses.mean(axis=0) + 1e-300)).sum(axis=1)
        starts = self._draws[nearness.argsort(kind="stable")[:_STARTS]]
        moved = self._moved_inside(starts, np.ones(starts.shape, bool))
        return np.asarray(moved[self._holds(moved)])

    def extents(self) -> Floats:
        """The least and greatest share of each unknown."""
        size = self._unknowns
        sides, axes = np.divmod(np.arange(2 * size), size)
        best = self.points[np.append(self.points.argmin(axis=0), self.points.argmax(axis=0))]
        edges = sides.astype(float)
        if size == 1:  # the next draw outward lies outside
            edges = (best[:, 0] + (2 * edges - 1) * 2 / DRAWS).clip(0, 1)
        for strides in _ROUNDS if size > 1 else [_FINE_STRIDES]:
            reached = best[np.arange(2 * size), axes]
            if not len(ends := np.flatnonzero(reached != edges)):
                break
            # Push each end on toward its edge, and let the other unknowns follow.
            shares = reached[ends, None] * (1 - strides) + edges[ends, None] * strides
            tried = shares.reshape(-1, 1)
            if size > 1:
                is_free = np.arange(size) != axes[ends].repeat(len(strides))[:, None]
                others = best[ends].repeat(len(strides), axis=0)
                # Some start afresh, since the region may have another part.
                others[::2] = self._draws[: len(others[::2])]
                tried = self._moved_inside(np.where(is_free, others, tried), is_free)
            for row, inside in enumerate(self._holds(tried).reshape(shares.shape)):
                count = len(inside) - int(inside[::-1].argmax()) if inside.any() else 0
                if count:
                    best[ends[row]] = tried[row * len(inside) + count - 1]
                # Two strides on, since one may have failed only for where it started.
                edges[ends[row]] = shares[row, min(count + 1, len(inside) - 1)]
        return np.asarray(best[np.arange(2 * size), axes].reshape(2, size).T)


def _across(points: Floats, normals: Floats, distances: Floats) -> Floats:
    """Each point moved across all its planes and kept in the unit cube, or as nearly as can be.

    This is Han's method for linear inequalities: least squares, on those that are not yet cleared.
    """
    size = points.shape[1]
    walls = np.broadcast_to(np.vstack([np.eye(size), -np.eye(size)]), (len(points), 2 * size, size))
    normals, left = np.hstack([normals, walls]), np.hstack([distances, points - 1, -points])
    points, rows = points.copy(), np.arange(len(points))
    for _ in range(4 + 2 * size):
        crosswise = (normals * (left > -_INSIDE / 10)[..., None]).swapaxes(1, 2)
        step = np.linalg.solve(
            crosswise @ normals + 1e-11 * np.eye(size), crosswise @ left[..., None]
        )
        points[rows] -= step[..., 0]
        left = left - (normals @ step)[..., 0]
        going = (left.max(axis=1) > _INSIDE / 10) & (np.abs(step).max(axis=(1, 2)) > _INSIDE / 10)
        rows, normals, left = rows[going], normals[going], left[going]
        if not len(rows):
            break
    return points.clip(0, 1)
