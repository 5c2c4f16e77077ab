"""The values of some unknowns at which one figure holds, or several at once.

The search starts from seeded draws. A precise figure holds on a sliver that draws would miss, so
they are then moved onto it by Newton's method. At each point that is reported, all really hold.
"""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from ..core.intervals import Bools, Floats, Interval
from .conditions import DRAWS, Condition, drawn

_STARTS = 48  # draws that are moved, if none holds as it is
_MOVES = 16
_NUDGE = 1e-3  # for a slope; a smaller one would fall between the steps of a rounded count
_INSIDE = 1e-8  # how far past an edge a move aims
_FINE_STRIDES, *_ROUNDS = (np.linspace(0, 1, count + 1)[1:] for count in (256, 48, 16, 16))


def part_of(span: Interval, shares: Floats) -> Interval:
    """The part of an unknown's range between two shares of it."""
    return Interval(*(span.low * (1 - shares) + span.high * shares).tolist())


class Region:
    """The points at which all of some conditions hold."""

    def __init__(self, conditions: Sequence[Condition], unknowns: int) -> None:
        self._conditions, self._unknowns = conditions, unknowns
        self._draws = drawn(DRAWS, unknowns)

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
