"""The storage, or the floor, that keeps a trace within a limit on its ramps or its swing.

Storage is lossless, may start at any charge, and keeps its charge through a gap.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from ..core.intervals import Floats
from ..simulate.storage import Store, pass_through
from .samples import Samples

_MOST_STEPS = 200_000
_SLACK = 1 + 1e-9  # so that rounding does not break a limit that is met exactly


class Remedy(NamedTuple):
    """What the grid supplies, and the storage that makes up the difference from the load."""

    supply: Floats
    energy: float
    power: float


def _remedy(samples: Samples, supply: Floats) -> Remedy:
    """The storage that lets the grid give this supply to the load."""
    flow = supply - samples.watts
    level = np.cumsum(flow * samples.holds)
    energy = max(level.max(), 0) - min(level.min(), 0)
    return Remedy(supply, float(energy), float(max(flow.max(), -flow.min())))


def _ramped_supplies(samples: Samples, limit: float, jumps: Floats | float) -> Iterator[Floats]:
    """Supplies that obey the limit, from a controller that reads the load's mean over a block.

    `jumps` is a part of the load that goes straight to the grid.
    """
    watts, low, high = samples.watts, samples.watts.min(), samples.watts.max()
    edges = np.r_[0, np.cumsum(samples.holds)]
    drawn = np.r_[0, np.cumsum((watts - jumps) * samples.holds)]
    most = min(round(edges[-1] / samples.interval), _MOST_STEPS)
    coarser = [blocks for blocks in (most // 8, most // 64, most // 512) if blocks > 8]
    for blocks in (most, *coarser):
        bounds, step = np.linspace(0, edges[-1], blocks + 1, retstep=True)
        means = np.diff(np.interp(bounds, edges, drawn)) / step
        planned = pass_through(means, float(step), Store(ramp_limit=limit)).supply
        # A longer block is acted on only once it is over, or the supply would foresee a step.
        delay = (step - samples.interval) / 2 if blocks == most else 2 * step
        supply = np.interp(edges[:-1], bounds[:-1] + delay, planned) + jumps
        yield np.clip(supply, low, high)
        yield np.maximum(supply, min(low, 0))  # it may overshoot to recharge, but not export


def _supplies(samples: Samples, limit: float) -> Iterator[Floats]:
    """The supplies to try within a ramp limit: a flat one, and those that follow the load."""
    yield np.full(len(samples.watts), samples.energy(samples.watts) / samples.holds.sum())
    yield from _ramped_supplies(samples, limit, 0)
    if samples.gaps.any():  # no ramp is known across a gap, so the grid may follow the load there
        jumps = np.r_[0, np.cumsum(np.diff(samples.watts) * samples.gaps)]
        yield from _ramped_supplies(samples, limit, jumps)


def ramp_storage(samples: Samples, limit: float) -> Remedy:
    """Storage that meets a ramp limit: the least of those tried, and not proven the least."""
    if np.abs(samples.ramps()).max() <= limit * _SLACK:
        return Remedy(samples.watts, 0.0, 0.0)
    remedies = (_remedy(samples, supply) for supply in _supplies(samples, limit))
    return min(remedies, key=lambda remedy: remedy.energy)


def ramp_floor(samples: Samples, limit: float) -> Floats:
    """The least load, never under the trace, that obeys the limit: max of P(s) - r|t - s|."""
    swing = np.ptp(samples.watts)
    allowed = np.where(samples.gaps, swing, np.minimum(limit * np.diff(samples.times), swing))
    reach = np.r_[0, np.cumsum(allowed)]
    falling: Floats = np.maximum.accumulate(samples.watts + reach) - reach
    rising: Floats = np.maximum.accumulate((samples.watts - reach)[::-1])[::-1] + reach
    return np.maximum(np.maximum(falling, rising), samples.watts)


def _backlog(gains: Floats) -> Floats:
    """A running sum, from zero, that never falls below zero."""
    total = np.zeros(len(gains) + 1)
    np.cumsum(gains, out=total[1:])
    total -= np.minimum.accumulate(total)
    return total


def swing_storage(samples: Samples, limit: float) -> Remedy:
    """The least storage that keeps the supply in a band, for a controller that knows the load."""
    watts, holds = samples.watts, samples.holds
    if np.ptp(watts) <= limit * _SLACK:
        return Remedy(watts, 0.0, 0.0)
    low, excess, width = watts.min(), np.ptp(watts) - limit, limit * holds

    @cache
    def imbalance(lift: float) -> float:
        """What must be given above the band, less what must be taken below it."""
        over = watts - (low + lift * excess)
        over *= holds
        return float(_backlog(over - width).max() - _backlog(np.negative(over, out=over)).max())

    lift = brentq(imbalance, 0, 1, xtol=1e-10) if imbalance(0) > 0 > imbalance(1) else 0.5
    bottom = low + lift * excess

    def within(power: float) -> Remedy:
        """Stay as full as possible, but for the room that the coming troughs will need."""
        owed = _backlog(np.maximum(watts - bottom - limit, -power) * holds)
        room = _backlog((np.maximum(bottom - watts, -power) * holds)[::-1])[::-1]
        supply = watts - np.diff(np.maximum(owed, room)) / holds
        return _remedy(samples, np.clip(supply, bottom, bottom + limit))

    # Recharging no faster than the band demands is usually enough, and needs less power.
    fastest, gentle = within(np.inf), within(max(lift, 1 - lift) * excess)
    return gentle if gentle.energy <= fastest.energy * 1.001 else fastest
