"""Every input at which a function meets a target.

`sympy.solve` can hang or drop a branch, so this scans the whole range, splits it at each peak
and bisects each bracket. A stepped function may never equal the target, so it gives the edges at
which it crosses. The function is vectorised, and NaN where its inputs are not allowed.
"""

import math
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .intervals import Bools, Floats, Numbers
from .variable import Range, Variable

Function = Callable[[Numbers], Floats]
Holds = Callable[[float], object]

_TOLERANCE = 1e-13
_COUNTS_TRIED = (2**14, 2**17, 2**20, 2**23)  # one by one, to well past the last crossing
_LARGEST_COUNT = 1e12  # beyond it, the slack in `ceiling` and `floor` is more than one count


def last_true(
    holds: Holds, inside: Numbers, outside: Numbers, whole: bool = False, resolution: float = 0
) -> Any:
    """Bisect for the point nearest `outside` at which `holds` is still true.

    Arrays of ends, or of answers from `holds`, are as many searches side by side.
    """
    near: Any = np.float64(inside)
    far: Any = np.float64(outside)
    while True:
        middle = (near + far) // 2 if whole else (near + far) / 2
        is_open = (np.abs(far - near) > resolution) & (middle != near) & (middle != far)
        if not is_open.any():
            return near if np.ndim(near) else float(near)
        is_inside = np.asarray(holds(middle))
        near = np.where(is_open & is_inside, middle, near)[()]
        far = np.where(is_open & ~is_inside, middle, far)[()]


def scan(function: Function, allowed: Range, whole: bool = False) -> tuple[Floats, Floats]:
    """Points across a range, with its peaks and the edges of what is allowed, and their values."""
    offsets = np.logspace(-40, 40, 3201)
    ends = np.array([allowed.low, 0, allowed.high])
    parts = [ends, allowed.low + offsets, allowed.high - offsets, offsets, -offsets]
    parts.append(np.arange(4097.0))  # small counts
    if math.isfinite(allowed.high - allowed.low):
        parts.append(np.linspace(allowed.low, allowed.high, 1001))
    x = np.concatenate(parts)
    x = np.unique(np.round(x[np.abs(x) < 2**53]) if whole else x)
    x = x[allowed.spans(x)]
    y = function(x)
    extra = []
    for i in np.flatnonzero(np.diff(np.isnan(y))):
        inside, outside = (x[i + 1], x[i]) if np.isnan(y[i]) else (x[i], x[i + 1])
        # Any nearer to zero than the offsets, and underflow would pass for a crossing.
        edge = last_true(lambda at: ~np.isnan(function(at)), inside, outside, whole, offsets[0])
        extra.append(edge)
    if not whole:
        extra += _peaks(function, x, y, 200)
    x = np.union1d(x, extra)
    return x, function(x)


def _moves(y: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Where the values change by more than rounding, and in which direction."""
    rise = np.diff(y)
    places = np.flatnonzero(np.abs(rise) > _TOLERANCE * np.abs(y[1:]))
    return places, np.sign(rise[places])


def _peaks(function: Function, x: Floats, y: Floats, most: int) -> list[float]:
    """The peak or trough at each of the first `most` places where the values turn."""
    moving, directions = _moves(y)
    turns = np.flatnonzero(np.diff(directions))[:most]
    if not len(turns):
        return []
    each = np.arange(len(turns))
    low, high = x[moving[turns]], x[moving[turns + 1] + 1]
    for _ in range(12):
        near = np.linspace(low, high, 33)
        peak = np.nan_to_num(directions[turns] * function(near), nan=-np.inf).argmax(axis=0)
        low, high = near[np.maximum(peak - 1, 0), each], near[np.minimum(peak + 1, 32), each]
    return list(near[peak, each])


def _tidy(root: float, holds: Holds, fewest_digits: int = 9) -> float:
    """Round a root to the fewest digits at which it holds, so 63.99999999999999 becomes 64."""
    rounded = (float(f"{root:.{digits}g}") for digits in (fewest_digits, 12, 14))
    return next((value for value in rounded if holds(np.float64(value))), float(root))


def roots(function: Function, target: float, allowed: Range, has_plateaus: bool) -> list[float]:
    """Every root in ascending order. A plateau at the target gives its ends."""

    def meets(at: Numbers) -> Bools:
        is_allowed: Bools = allowed.spans(at)
        return is_allowed & (abs(function(at) - target) <= _TOLERANCE * abs(target))

    x, y = scan(function, allowed)
    side = np.where(meets(x), 0, np.sign(y - target))
    found = []
    # A root lies where the values cross the target, or along a run of points that meet it.
    for i in np.flatnonzero(side[:-1] * side[1:] == -1):
        root = last_true(lambda at, i=i: np.sign(function(at) - target) == side[i], x[i], x[i + 1])  # type: ignore[misc]
        miss, *beside = np.abs(function(root * np.array([1, 1 - 1e-7, 1 + 1e-7])) - target)
        if not miss > np.nanmax([*beside, 0]):  # otherwise the sign changed at a pole
            found.append(root)
    for met, group in groupby(range(len(x)), key=lambda i: side[i] == 0):
        run = list(group)
        if not met:
            continue
        at_ends = [i for i in (run[0], run[-1]) if i in (0, len(x) - 1)]
        closed_ends = [x[i] for i in at_ends if x[i] in (allowed.low, allowed.high)]
        if has_plateaus:
            edges = [(run[0], run[0] - 1), (run[-1], run[-1] + 1)]
            found += [last_true(meets, x[i], x[j]) for i, j in edges if 0 <= j < len(x)]
        elif not at_ends:  # a run out to an open end is an asymptote, not a root
            touch = x[run[np.abs(y[run] - target).argmin()]]
            found.append(_tidy(touch, meets, 6))  # a peak is flat, so it fixes fewer digits
        found += closed_ends
    return sorted({_tidy(root, meets) for root in found})


def edges(function: Function, target: float, free: Variable) -> tuple[list[float], str]:
    """The first and last crossings of a stepped function of `free`, and a note on which is which.

    Each is on the side that does not exceed the target. A staircase has one, and no note.
    A crossing that the search cannot be sure of is left out.
    """
    allowed, slack = free.range, _TOLERANCE * abs(target)
    low, high, relation = -math.inf, target + slack, "at or below"
    x, y = scan(function, allowed, allowed.whole)
    is_endless = math.isinf(allowed.high) and not np.isnan(y[-1])
    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    exact = np.abs(x) < (_LARGEST_COUNT if allowed.whole else math.inf)
    if oscillates := not _is_monotone(y[exact]):
        x, y = _look_closer(function, high, x[exact], allowed)
        if abs(y.max() - target) <= slack:  # no peak crosses the target, so find those that touch
            low, relation = target - slack, "at"

    def meets(at: Numbers) -> Bools:
        results = function(at)
        return (low <= results) & (results <= high)

    met = (low <= y) & (y <= high)
    if not met.any() or (met.all() and oscillates and not allowed.whole):
        return [], ""
    if met.all():
        return [float(x[0 if is_endless else -1])], "never exceeds that" if oscillates else ""
    found = {
        words: edge if allowed.whole else _tidy(edge, meets)
        for words, edge in _outermost(meets, x, met, allowed.whole)
        if not oscillates or _is_sure(function, meets, edge, allowed.whole)
    }
    crosses_once = found and np.count_nonzero(np.diff(met)) == 1
    return sorted(set(found.values())), "" if crosses_once else _note(found, relation, free)


def _outermost(meets: Holds, x: Floats, met: Bools, whole: bool) -> Iterator[tuple[str, float]]:
    """The first and the last edge of where a test is met, each after the words that describe it."""
    crossings = np.flatnonzero(np.diff(met))
    for end, throughout, alone in ((0, "up to", "first at"), (-1, "from", "last at")):
        i = crossings[end]
        inside, outside = (x[i], x[i + 1]) if met[i] else (x[i + 1], x[i])
        edge = last_true(meets, inside, outside, whole)
        yield f"throughout {throughout}" if met[end] and edge != x[end] else alone, edge


def _note(found: dict[str, float], relation: str, free: Variable) -> str:
    """The end of a sentence on where a law meets its target, and whether there may be more."""
    places = ", and ".join(f"{words} {free.show(edge, 9)}" for words, edge in found.items())
    notes = [f"is {relation} that {places}"] if found else []
    if len(found) < 2:
        notes.append("keeps crossing that value for as far as the search can follow")
    return ", but ".join(notes)


def _is_monotone(y: Floats) -> bool:
    """Whether the values never turn, apart from rounding."""
    _, directions = _moves(y[~np.isnan(y)])
    return not np.diff(directions).any()


def _around(centres: list[float]) -> Floats:
    """Points from zero to twice each centre, in order, which crowd together as they near it."""
    offsets = np.logspace(-10, 0, 1001)
    return np.unique(np.outer(centres, [*(1 - offsets), *(1 + offsets)]))


def _look_closer(
    function: Function, top: float, x: Floats, allowed: Range
) -> tuple[Floats, Floats]:
    """Add what a scan misses: every count to well past the last crossing, or each peak."""

    def with_points(more: Floats) -> tuple[Floats, Floats]:
        points = np.union1d(x, more[allowed.spans(more)])
        results = function(points)
        return points[~np.isnan(results)], results[~np.isnan(results)]

    if allowed.whole:
        for most in _COUNTS_TRIED:
            x, y = with_points(np.arange(max(allowed.low, -most) // 1, most))
            crossings = x[1:][np.diff(y <= top)]
            if len(crossings) and np.abs(crossings).max() < most / 4:
                break
        return x, y
    y = function(x)
    for _ in range(2):
        crossings = x[1:][np.diff(y <= top)]
        x, y = with_points(_around([*crossings[:1], *crossings[-1:], x[y.argmin()], x[y.argmax()]]))
        x, y = with_points(np.array(_peaks(function, x, y, 5000)))
    return x, y


def _is_sure(
    function: Function, meets: Callable[[Floats], Bools], edge: float, whole: bool
) -> bool:
    """Whether the search was fine enough here to have seen any crossing further out."""
    if whole:
        return abs(edge) < _COUNTS_TRIED[-1] / 2 or _is_monotone(function(_around([edge]).round()))
    return bool(np.diff(meets(edge * (1 + np.linspace(-1e-9, 1e-9, 1000)))).sum() <= 2)
