"""The least and greatest values that a function takes while its inputs vary."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

_GRID_POINTS = 4096
_LINE_POINTS = 17
_ZOOMS = 9


class Interval(NamedTuple):
    """All values from `low` to `high`, in base units."""

    low: float
    high: float

    def gap(self, other: "Interval") -> float:
        """How far this lies above (+) or below (-) `other`; zero where they overlap."""
        for near, far, sign in ((self.low, other.high, 1), (other.low, self.high, -1)):
            if near > far and not math.isclose(near, far, rel_tol=1e-12):
                return sign * (near - far)
        return 0.0


def _place(share: Any, interval: Interval) -> Any:
    """Map 0..1 onto an interval, which may be open-ended."""
    low, high = interval
    if math.isinf(high):
        return low + (abs(low) or 1) * share / (1 - share)
    if math.isinf(low):
        return high - (abs(high) or 1) * (1 - share) / share
    return low * (1 - share) + high * share


def _lowest(function: Callable[[Any], Any], points: Any) -> float:
    """Start at the best of `points`, then move one input at a time in ever finer steps."""
    size = points.shape[1]
    moves = np.kron(np.eye(size), np.linspace(-1, 1, _LINE_POINTS)[:, None])
    best, zooms = math.inf, 0
    for _ in range(200 + 2 * size):
        values = np.fmin(function(points), np.inf)  # NaN becomes infinite
        index = values.argmin()
        if values[index] < best:
            best, centre = float(values[index]), points[index]
        elif zooms == _ZOOMS or best == math.inf:
            break
        else:
            zooms += 1
        points = np.clip(centre + moves / 8**zooms, 0, 1)
    return best


@cache
def _grid(inputs: int) -> Any:
    """The centre, and a grid with the corners if there are few enough inputs for one."""
    points = np.full((1, inputs), 0.5)
    if (side := min(65, int(_GRID_POINTS ** (1 / inputs)))) > 1:
        axes = np.meshgrid(*[np.linspace(0, 1, side)] * inputs)
        points = np.vstack([points, np.stack(axes, axis=-1).reshape(-1, inputs)])
    return np.asfortranarray(points)  # each input's column is then contiguous


def bounds(function: Callable[..., Any], box: Sequence[Interval], refine: bool = True) -> Interval:
    """The range of a vectorised function over a box, skipping points where it is NaN.

    Corners alone miss a peak, and interval arithmetic is too wide where an input appears twice.
    So this searches a grid that includes the corners, then refines. Both ends are values that
    the function takes, so the result is never too wide. Without `refine` it stops at the grid.
    """
    varied = [index for index, interval in enumerate(box) if interval.low < interval.high]

    def at(shares: Any) -> Any:
        inputs = [np.float64(interval.low) for interval in box]
        for column, index in enumerate(varied):
            inputs[index] = _place(shares[:, column], box[index])
        return np.broadcast_to(function(*inputs), len(shares))

    with np.errstate(all="ignore"):
        if not varied:
            return Interval(*at(np.empty((2, 0))).tolist())
        points = _grid(len(varied))
        if not refine and len(points) > 1:
            values = at(points)
            return Interval(float(np.fmin.reduce(values)), float(np.fmax.reduce(values)))
        return Interval(_lowest(at, points), -_lowest(lambda shares: -at(shares), points))
