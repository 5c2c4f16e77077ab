"""A trace's complete polls, and how long each of them counts for."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..core.errors import InputError
from ..core.intervals import Bools, Floats
from .polls import Trace

_GAP = 3.5  # usual intervals


@dataclass(frozen=True)
class Samples:
    """The polls that have a total. Times are in seconds from the first."""

    times: Floats
    watts: Floats
    holds: Floats  # until the next poll, or for the usual interval if a gap or the end comes next
    gaps: Bools  # for each pair of neighbours, whether a gap parts them
    interval: float

    def energy(self, watts: Floats) -> float:
        """The joules in a power that is given for each sample."""
        return float((watts * self.holds).sum())

    def ramps(self) -> Floats:
        """The change from each sample to the next in W/s, except across a gap."""
        return (np.diff(self.watts) / np.diff(self.times))[~self.gaps]


def complete_samples(trace: Trace) -> Samples:
    """Leave out the polls that lack a reading, and find the gaps between the others."""
    complete = ~np.isnan(trace.watts)
    times, watts = trace.times[complete], trace.watts[complete]
    if len(times) < 2:
        raise InputError(
            f"a trace needs at least two polls with every reading, and this has {len(times)} "
            f"of {len(complete):,}"
        )
    steps = np.diff(times)
    interval = float(np.quantile(steps, 0.5, method="lower"))
    gaps = steps > _GAP * interval
    holds = np.diff(trace.times, append=np.inf)[complete]
    holds = np.where(np.r_[gaps, True], np.minimum(holds, interval), holds)
    return Samples(times - times[0], watts, holds, gaps, interval)


def thin(samples: Samples, watts: Floats, bins: int = 600) -> list[list[float]]:
    """Points (time, power, stretch) to draw: each bin's least and greatest, and the ends.

    The stretch changes at each gap that is wide enough to see.
    """
    times = samples.times
    width = times[-1] / bins
    breaks = np.flatnonzero(samples.gaps & (np.diff(times) > width / 2)) + 1
    edges = np.unique(np.r_[np.searchsorted(times, np.arange(bins) * width), breaks, len(times)])
    kept = {0, len(times) - 1, *breaks, *(breaks - 1)}
    for start, stop in pairwise(edges):
        kept |= {start + watts[start:stop].argmin(), start + watts[start:stop].argmax()}
    rows = np.array(sorted(kept))
    points = np.c_[times[rows], watts[rows], np.searchsorted(breaks, rows, "right")]
    return list(points.tolist())
