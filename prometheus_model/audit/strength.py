"""How strong a check is: its kind, its support, and which other figures it would pass."""

import math
import re
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from ..core.intervals import Interval, draws
from ..core.text.hedges import StatedValue
from .readings import Reading

Test = Literal["arithmetic", "specification", "model", "measurement"]
TESTS: tuple[Test, ...] = get_args(Test)

_DRAWS = 1000
_PROBES = 16


def kind_of_test(reading: Reading) -> Test:
    """What the figure is held against, going by the formula's inputs and laws."""
    if reading.assumptions or reading.formula.is_model:
        return "model"
    outside = [figure for figure in reading.formula.inputs if figure.kind == "outside"]
    if any(re.search(r"(?i)\b(measured|estimated)\b", figure.basis) for figure in outside):
        return "measurement"
    return "specification" if outside else "arithmetic"


def support(reading: Reading) -> float | None:
    """The share of the assumed ranges over which the figure holds, or None if there are none."""
    if not reading.assumptions:
        return None
    if not reading.holds:
        return 0.0
    columns = np.flatnonzero([figure.kind == "assumed" for figure in reading.formula.inputs])
    low, high = reading.attainable.low[columns], reading.attainable.high[columns]
    for i, figure in enumerate(reading.assumptions):
        if not figure.printed.is_bound:
            low[i], high[i] = figure.printed.interval
    drawn = low + (high - low) * draws(_DRAWS, len(columns))
    share = float(reading.trials(reading.attainable, columns, drawn).found.mean())
    # Draws seldom reach a corner, and "all" must include the corners.
    extremes = np.array([reading.attainable.lowest, reading.attainable.highest])[:, columns]
    if share == 1 and not reading.trials(reading.attainable, columns, extremes).found.all():
        return 1 - 1 / _DRAWS
    return share


def _halved_and_doubled(printed: StatedValue) -> list[Interval]:
    """What half and twice the figure would allow; of a bound, only the harder to meet."""
    is_near_one = (printed.unit.is_percent or not printed.unit.text) and 0.5 < printed.face < 1
    origin = 1.0 if is_near_one else 0.0  # for 95%, it is the other 5% that is halved or doubled
    moved = []
    for factor in (0.5, 2):
        face, *ends = (origin + factor * (x - origin) for x in (printed.face, *printed.interval))
        finer = replace(printed, step=printed.step * min(factor, 1))
        moved.append(finer.around(face) if printed.step else Interval(*ends))
    if printed.hedge == "over":
        return [max(moved, key=lambda interval: interval.low)]
    if printed.hedge == "under":
        return [min(moved, key=lambda interval: interval.high)]
    return moved


def is_weak(reading: Reading) -> bool:
    """Whether a figure that holds would hold as well if it were halved or doubled."""
    printed = reading.figure.printed
    return printed.face != 0 and any(map(reading.attainable.meets, _halved_and_doubled(printed)))


class Passing(NamedTuple):
    """The ends of what would pass in a figure's place, and whether all between them would."""

    low: float
    high: float
    is_unbroken: bool


def passing(reading: Reading) -> Passing:
    """The numbers that would pass if written as the figure is; for a range, the values to meet."""
    printed, attainable = reading.figure.printed, reading.attainable
    low, high = (
        printed.numbers_meeting(attainable.interval) if printed.step else attainable.interval
    )
    if not math.isfinite(high - low):
        return Passing(low, high, False)
    if low == high or printed.is_bound:
        return Passing(low, high, True)
    probes = np.linspace(low, high, _PROBES)
    if printed.step:
        faces = (probes / printed.step).round() * printed.step
        lows, highs = np.array([printed.around(face) for face in faces]).T
    else:
        half = (printed.interval.high - printed.interval.low) / 2
        lows, highs = probes - half, probes + half
    starts, ends = (
        np.tile(point, (_PROBES, 1)) for point in (attainable.lowest, attainable.highest)
    )
    return Passing(low, high, bool(attainable.crossings(starts, ends, lows, highs).found.all()))
