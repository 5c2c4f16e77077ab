"""The spectrum of an unevenly sampled trace, and the period that stands out in it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft

from ..core.intervals import Floats, Ints
from .samples import Samples

_MOST_POINTS = 30_000_000


class Spectrum(NamedTuple):
    """A trace's variance by frequency, and the frequency of its strongest line, if it has one."""

    hertz: Floats
    variance: Floats  # in each bin, in W², adding up to the trace's
    dominant: float | None

    def share(self, low: float, high: float) -> float:
        """The share of the variance that lies between two frequencies."""
        inside = (self.hertz >= low * (1 - 1e-9)) & (self.hertz <= high * (1 + 1e-9))
        return min(1.0, float(self.variance[inside].sum() / self.variance.sum()))

    def thin(self) -> list[list[float]]:
        """Points (frequency, amplitude of a sine wave): the greatest in each bin of a log axis."""
        rows = _greatest_by_log_bin(self.variance, first=1, bins=500)
        return list(np.c_[self.hertz[rows], np.sqrt(2 * self.variance[rows])].tolist())


def _greatest_by_log_bin(values: Floats, first: int, bins: int) -> list[int]:
    """The index of the greatest value in each bin of a log axis that starts at `first`."""
    edges = np.unique(np.geomspace(first, len(values), bins).round().astype(int))
    return [int(start + values[start:stop].argmax()) for start, stop in pairwise(edges)]


def _on_a_grid(samples: Samples) -> tuple[Floats, Ints, float]:
    """The power at even steps outside the gaps, the numbers of those steps, and their length.

    Gaps keep their length while there is room, so that a wave keeps its phase.
    """
    steps = np.diff(samples.times)
    step = float(steps[np.abs(steps / samples.interval - 1) < 0.5].mean())
    covered, skipped = steps[~samples.gaps].sum(), steps[samples.gaps].sum()
    room = max(0.0, min(3 * covered, _MOST_POINTS * step - covered))
    times = samples.times
    if skipped > room:
        steps[samples.gaps] = np.maximum(steps[samples.gaps] * room / skipped, step)
        times = np.r_[0, np.cumsum(steps)]
    grid = np.arange(round(times[-1] / step) + 1) * step
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, grid)  # a straight line would blur it
    seen = np.ones(len(grid), bool)
    if samples.gaps.any():
        before = np.searchsorted(times[1:-1], grid)
        seen = ~samples.gaps[before] | (np.abs(times[nearest] - grid) <= step / 2)
    return samples.watts[nearest[seen]], np.flatnonzero(seen), step


def _straightened(values: Floats) -> Floats:
    """What is left after the best straight line."""
    ramp = np.arange(len(values)) - (len(values) - 1) / 2
    slope = float((ramp * values).sum() / ((ramp**2).sum() or 1))
    return values - float(values.mean()) - ramp * slope


def _without_trend(values: Floats) -> Floats:
    """Take out a drift, and the few large steps of a start or a stop, which would bury a wave."""
    cuts, rest = set[int](), _straightened(values)
    for _ in range(4):
        total = np.cumsum(rest[:-1])  # it turns where the level changes
        cuts |= {int(total.argmin()) + 1, int(total.argmax()) + 1}
        better = np.concatenate([_straightened(part) for part in np.split(values, sorted(cuts))])
        if better.var() >= 0.55 * rest.var():
            break
        rest = better
    return rest


def _lines(power: Floats) -> dict[int, float]:
    """The bins that stand far above their surroundings, and the power around each.

    A step or a drift has more power than the swing, but it falls smoothly with frequency.
    """
    threshold = (np.log(len(power)) + 7) / np.log(2)  # noise passes once in a thousand traces
    peaks = np.where((power >= np.roll(power, 1)) & (power >= np.r_[power[1:], 0]), power, 0)
    lines, total = {}, power.sum()
    for peak in _greatest_by_log_bin(peaks, first=2, bins=200):
        reach, width = max(8, peak // 2), 2 + peak // 200
        around = power[max(1, peak - reach) : peak + reach + 1 : reach // 500 + 1]
        # On the slope of a step, the lower side alone is the fair comparison.
        below = power[peak // 2 : max(peak - 2, peak // 2 + 1) : reach // 500 + 1]
        stands_out = peaks[peak] > max(threshold * np.median(around), 4 * below.min(), total * 1e-9)
        if stands_out or peaks[peak] > 0.3 * total:  # the second is for a trace of a few cycles
            lines[peak] = float(power[max(1, peak - width) : peak + width + 1].sum())
    return lines


def _dominant_bin(power: Floats) -> float | None:
    """Where the fundamental of the strongest line lies, to a fraction of a bin, if any does."""
    lines = _lines(power) if len(power) >= 3 else {}
    if not lines:
        return None
    best = max(lines, key=lambda peak: lines[peak])
    # The harmonics of a short pulse are as strong as its fundamental.
    rivals = [peak for peak in lines if peak <= best and lines[peak] > 0.7 * lines[best]]
    peak = next(peak for peak in rivals if abs(best / round(best / peak) - peak) <= 1)
    if peak == len(power) - 1:
        return peak
    left, centre, right = np.sqrt(power[peak - 1 : peak + 2])
    return float(peak + 2 * (right - left) / (left + 2 * centre + right))  # exact for Hann's window


def spectrum_of(samples: Samples) -> Spectrum | None:
    """The spectrum of the samples, or None if they are flat."""
    if np.ptp(samples.watts) <= 1e-12 * np.abs(samples.watts).max():
        return None
    values, places, step = _on_a_grid(samples)
    length = int(places[-1]) + 1
    size = length if length < 10**5 else fft.next_fast_len(length, real=True)

    def power(part: Floats) -> Floats:
        padded = np.zeros(size)
        padded[places] = part
        return np.abs(fft.rfft(padded)) ** 2

    variance = power(values - values.mean()) / (size * len(values))
    variance[1 : (size + 1) // 2] *= 2
    if not variance.any():
        return None
    # A wave of two cycles could pass for a few steps, but a step is strongest in the first bin.
    is_wave = variance[2:].max(initial=0) > 0.6 * variance.sum()
    wave = values - values.mean() if is_wave else _without_trend(values)
    peak = None
    if wave.var() > 1e-12 * values.var():
        peak = _dominant_bin(power(wave * np.sin(np.pi * places / length) ** 2))
    dominant = None if peak is None else peak / (size * step)
    return Spectrum(fft.rfftfreq(size, step), variance, dominant)
