"""Every input at which a function meets a target.

`sympy.solve` can hang or drop a branch, so this scans the whole range, splits it at each peak
and bisects each bracket. A stepped function may never equal the target, so it gives the edges at
which it crosses. The function is vectorised, and NaN where its inputs are not allowed.
"""

import math
from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy as np

from .variable import Range

Function = Callable[[Any], Any]
_TOLERANCE = 1e-13
_COUNTS_TRIED = (2**14, 2**17, 2**20, 2**23)
_LARGEST_COUNT = 1e12  # beyond it, the slack in `ceiling` and `floor` is more than one count


def last_true(
    holds: Function, inside: float, outside: float, whole: bool = False, resolution: float = 0
) -> float:
    """Bisect for the point nearest `outside` at which `holds` is still true."""
    while abs(outside - inside) > resolution:
        middle = (inside + outside) // 2 if whole else (inside + outside) / 2
        if middle in (inside, outside):
            break
        inside, outside = (middle, outside) if holds(np.float64(middle)) else (inside, middle)
    return float(inside)


def scan(function: Function, allowed: Range, whole: bool = False) -> tuple[Any, Any]:
    """Points across a range, with its peaks and the edges of what is allowed, and their values."""
    offsets = np.logspace(-40, 40, 3201)
    parts: list[Any] = [
        [allowed.low, 0, allowed.high],
        allowed.low + offsets,
        allowed.high - offsets,
    ]
    parts += [offsets, -offsets, np.arange(4097.0)]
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
    x = np.union1d(x, [*extra, *([] if whole else _peaks(function, x, y, 200))])
    return x, function(x)


def _moves(y: Any) -> tuple[Any, Any]:
    """Where the values change by more than rounding, and in which direction."""
    rise = np.diff(y)
    places = np.flatnonzero(np.abs(rise) > _TOLERANCE * np.abs(y[1:]))
    return places, np.sign(rise[places])


def _peaks(function: Function, x: Any, y: Any, most: int) -> Any:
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
    return near[peak, each]


def _tidy(root: float, holds: Function, fewest_digits: int = 9) -> float:
    """Prefer 64 to 63.99999999999999 where both do."""
    rounded = (float(f"{root:.{digits}g}") for digits in (fewest_digits, 12, 14))
    return next((value for value in rounded if holds(np.float64(value))), float(root))


def roots(function: Function, target: float, allowed: Range, has_plateaus: bool) -> list[float]:
    """Every root in ascending order. A plateau at the target gives its ends."""

    def meets(at: Any) -> Any:
        return (np.abs(function(at) - target) <= _TOLERANCE * abs(target)) & allowed.spans(at)

    x, y = scan(function, allowed)
    side = np.where(meets(x), 0, np.sign(y - target))
    found = []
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


def edges(
    function: Function, target: float, allowed: Range, show: Callable[[float], str]
) -> tuple[list[float], str]:
    """The first and last crossings of a stepped function, and a note on which is which.

    Each is on the side that does not exceed the target. A staircase has one, and no note.
    A crossing that the search cannot be sure of is left out.
    """
    slack = _TOLERANCE * abs(target)
    low, high, relation = -math.inf, target + slack, "at or below"

    def suits(results: Any) -> Any:
        return (low <= results) & (results <= high)

    def meets(at: Any) -> Any:
        return suits(function(at))

    x, y = scan(function, allowed, allowed.whole)
    endless, defined = math.isinf(allowed.high) and not np.isnan(y[-1]), ~np.isnan(y)
    x, y = x[defined], y[defined]
    exact = np.abs(x) < (_LARGEST_COUNT if allowed.whole else math.inf)
    if has_teeth := not _is_monotone(y[exact]):
        x, y = _look_closer(function, suits, x[exact], allowed)
        if abs(y.max() - target) <= slack:  # no tooth crosses the target, so find those that touch
            low, relation = target - slack, "at"
    met = suits(y)
    if not met.any() or (met.all() and has_teeth and not allowed.whole):
        return [], ""
    if met.all():
        return [float(x[0 if endless else -1])], "never exceeds that" if has_teeth else ""
    crossings, found = np.flatnonzero(np.diff(met)), {}
    for end, throughout, alone in (
        (0, "throughout up to", "first at"),
        (-1, "throughout from", "last at"),
    ):
        i = crossings[end]
        inside, outside = (x[i], x[i + 1]) if met[i] else (x[i + 1], x[i])
        edge = last_true(meets, inside, outside, allowed.whole)
        if not has_teeth or _is_sure(function, meets, edge, allowed.whole):
            words = throughout if met[end] and edge != x[end] else alone
            found[words] = edge if allowed.whole else _tidy(edge, meets)
    values = sorted(set(found.values()))
    if values and len(crossings) == 1:
        return values, ""
    places = ", and ".join(f"{words} {show(edge)}" for words, edge in found.items())
    notes = [f"is {relation} that {places}"] if found else []
    if len(found) < 2:
        notes.append("keeps crossing that value for as far as the search can follow")
    return values, ", but ".join(notes)


def _is_monotone(y: Any) -> bool:
    _, directions = _moves(y[~np.isnan(y)])
    return not np.diff(directions).any()


def _around(centres: Any) -> Any:
    """Points from zero to twice each centre, in order, which crowd together as they near it."""
    offsets = np.logspace(-10, 0, 1001)
    return np.unique(np.outer(centres, [*(1 - offsets), *(1 + offsets)]))


def _look_closer(function: Function, suits: Function, x: Any, allowed: Range) -> tuple[Any, Any]:
    """Add what a scan misses: every count to well past the last crossing, or the teeth's tips."""

    def with_points(more: Any) -> tuple[Any, Any]:
        points = np.union1d(x, more[allowed.spans(more)])
        results = function(points)
        return points[~np.isnan(results)], results[~np.isnan(results)]

    if allowed.whole:
        for most in _COUNTS_TRIED:
            x, y = with_points(np.arange(max(allowed.low, -most) // 1, most))
            crossings = x[1:][np.diff(suits(y))]
            if len(crossings) and np.abs(crossings).max() < most / 4:
                break
        return x, y
    y = function(x)
    for _ in range(2):
        crossings = x[1:][np.diff(suits(y))]
        x, y = with_points(_around([*crossings[:1], *crossings[-1:], x[y.argmin()], x[y.argmax()]]))
        x, y = with_points(np.array(_peaks(function, x, y, 5000)))
    return x, y


def _is_sure(function: Function, meets: Function, edge: float, whole: bool) -> bool:
    """Whether the search was fine enough here to have seen any crossing further out."""
    if whole:
        return abs(edge) < _COUNTS_TRIED[-1] / 2 or _is_monotone(function(_around([edge]).round()))
    return bool(np.diff(meets(edge * (1 + np.linspace(-1e-9, 1e-9, 1000)))).sum() <= 2)
