"""A load passed through storage, one time step after another. It shares no formula with the laws.

Powers are in watts and energies in joules. Each sample holds for one step.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Store:
    """One layer of storage. It starts half full, and steers back there.

    With a `ramp_limit` it asks its supply to change no faster than that. Otherwise it asks for the
    load's average over `time_scale`. Whatever it has no energy or power for goes upstream.
    """

    energy: float = math.inf
    power: float = math.inf
    ramp_limit: float | None = None
    time_scale: float = math.inf
    efficiency: float = 1.0  # of a round trip, charged on the way in
    refill_power: float = math.inf  # the most that a ramping store asks for beyond the load


class Flow(NamedTuple):
    """What happened in one layer of storage."""

    supply: Floats  # what the layer draws from upstream
    level: Floats  # its energy above half full, after each step
    lost: float  # the energy that charging wasted


def pass_through(load: ArrayLike, step: float, store: Store, start: float | None = None) -> Flow:
    """Run a load through one store. `start` is the supply before it, or else its first sample."""
    demands = np.asarray(load, float).tolist()
    supply = average = demands[0] if start is None else start
    level, lost, room = 0.0, 0.0, store.energy / 2
    ramp = store.ramp_limit
    supplies, levels = [], []
    for demand in demands:
        if ramp is None:
            average += (demand - average) * min(1.0, step / store.time_scale)
            wanted = average - level / max(step, store.time_scale)
        else:
            # The most surplus that can be ramped away just as the level comes back to half.
            surplus = min(store.refill_power, math.sqrt(2 * ramp * abs(level)))
            aim = demand - math.copysign(surplus, level)
            wanted = min(max(aim, supply - ramp * step), supply + ramp * step)
        most_in = min(store.power, (room - level) / (step * store.efficiency))
        most_out = min(store.power, (room + level) / step)
        charge = min(max(wanted - demand, -most_out), most_in)
        loss = max(charge, 0.0) * step * (1 - store.efficiency)
        supply, level, lost = demand + charge, level + charge * step - loss, lost + loss
        supplies.append(supply)
        levels.append(level)
    return Flow(np.array(supplies), np.array(levels), lost)


def pass_through_all(load: ArrayLike, step: float, stores: Sequence[Store]) -> list[Flow]:
    """Run a load through stores from the GPUs to the grid. Each one's supply loads the next."""
    flows = []
    for store in stores:
        flows.append(pass_through(load, step, store))
        load = flows[-1].supply
    return flows


@dataclass(frozen=True)
class Job:
    """A job that starts, swings, pauses once to save, and crashes. Times are from zero."""

    computing: float
    waiting: float
    idle: float
    period: float
    duty: float
    start: float
    save: tuple[float, float]
    crash: float

    def load(self, times: Floats) -> Floats:
        """The job's power at each time."""
        phase = (times - self.start) % self.period / self.period
        saving = (self.save[0] <= times) & (times < self.save[1])
        running = (self.start <= times) & (times < self.crash) & ~saving
        busy = np.where(phase < self.duty, self.computing, self.waiting)
        return np.where(running, busy, self.idle)
