"""Statistics of waiting times.

`scipy.stats` has both estimates, but loading it nearly doubles the time of `failures` on a short
log, and its Weibull fit alone doubles it on a long one. The tests hold these against it.
"""

from typing import NamedTuple

import numpy as np

from ..core.intervals import Bools, Floats
from ..core.solving import last_true

_FEWEST_GAPS = 5
_CURVE_POINTS = 60


class Weibull(NamedTuple):
    shape: float
    scale: float
    log_likelihood: float


def fit_weibull(times: Floats) -> Weibull | None:
    """The maximum-likelihood fit to positive times, if they are many and varied enough."""
    if len(times) < _FEWEST_GAPS or np.ptp(times) < 1e-6 * times.max():
        return None
    logs = np.log(times / times.max())  # scaled so that no power overflows

    def too_small(log_shape: float) -> bool:
        weights = np.exp(np.exp(log_shape) * logs)
        return bool(weights @ logs / weights.sum() - logs.mean() < np.exp(-log_shape))

    shape = np.exp(last_true(too_small, -10, 25, resolution=1e-11))
    scale = times.max() * np.exp(shape * logs).mean() ** (1 / shape)
    log_sum = np.log(times / scale).sum()
    log_likelihood = len(times) * (np.log(shape / scale) - 1) + (shape - 1) * log_sum
    return Weibull(float(shape), float(scale), float(log_likelihood))


def kaplan_meier(times: Floats, finished: Bools) -> tuple[Floats, Floats]:
    """The times at which something finished, and the share still going after each."""
    distinct, counts = np.unique(times[finished], return_counts=True)
    gone = np.cumsum(counts) - counts + np.searchsorted(np.sort(times[~finished]), distinct)
    at_risk = len(times) - gone
    return distinct, np.cumprod(1 - counts / at_risk, dtype=float)


def quantile(times: Floats, going: Floats, share: float) -> float | None:
    """The time by which `share` had finished. At an exact tie it is midway to the next."""
    reached, passed = times[going <= 1 - share + 1e-9], times[going <= 1 - share - 1e-9]
    if not len(reached):
        return None
    return float((reached[0] + passed[0]) / 2 if len(passed) else reached[0])


def thin(x: Floats, above: Floats, whole: bool = False) -> list[list[float]]:
    """A few points of a falling curve, to draw on log axes. A `whole` x is on a linear axis."""
    drawable = (above > 0) & (whole | (x > 0))
    x, above = x[drawable], above[drawable]
    if len(x) > _CURVE_POINTS:
        spaced = np.linspace if whole else np.geomspace
        wanted = spaced(x[0], x[-1], _CURVE_POINTS)
        kept = np.unique(np.minimum(np.searchsorted(x, wanted), len(x) - 1))
        x, above = x[kept], above[kept]
    return [[float(f"{a:.6g}"), float(f"{b:.6g}")] for a, b in zip(x, above, strict=True)]
