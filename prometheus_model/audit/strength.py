"""How strong a check is: its kind, its support, and whether it is weak."""

import re
from dataclasses import replace
from typing import Literal, get_args

from ..core.intervals import Interval
from ..core.text.hedges import StatedValue
from .readings import Reading

Test = Literal["arithmetic", "specification", "model", "measurement"]
TESTS: tuple[Test, ...] = get_args(Test)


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
    return reading.assumed_region.share if reading.holds else 0.0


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
