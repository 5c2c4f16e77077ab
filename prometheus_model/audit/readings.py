"""One reading of a figure: what its formula can give, and whether the figure is among that."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..core.errors import InputError
from ..core.figure import Figure
from ..core.intervals import FunctionRange, Interval, Numbers, range_over
from ..core.text.things import refuse_miscount, things_in
from ..core.text.units import base_unit, describe
from ..data.claims import unstated
from ..data.formulas import Formula
from .conditions import Condition
from .regions import Region, part_of

STRETCH = 2  # how far an open-ended input may move into its open side, or an estimate be out
_FAR = 1e9  # how far it is followed, to say what a failing figure would need


def _open_side(figure: Figure, factor: float) -> Interval:
    """From the x of `over x` or `up to x`, as far as `factor` into its open side."""
    x, pick = figure.value, max if figure.printed.hedge == "over" else min
    end = pick(x * factor, x / factor)
    if figure.printed.unit.is_percent and x < 1:
        end = min(end, 1)
    return Interval(min(x, end), max(x, end))


def is_estimate(figure: Figure) -> bool:
    """Whether it is someone else's estimate."""
    return figure.kind == "outside" and bool(re.search(r"(?i)\bestimated\b", figure.basis))


def span_of(figure: Figure) -> Interval:
    """The values over which an unknown is followed."""
    low, high = figure.printed.interval
    if figure.printed.is_bound:
        return _open_side(figure, STRETCH)
    if is_estimate(figure):
        return Interval(min(low / STRETCH, low * STRETCH), max(high / STRETCH, high * STRETCH))
    return Interval(low, high)


def is_unknown(figure: Figure) -> bool:
    """Whether a figure is assumed, estimated, or stated only as a range or a bound."""
    printed = figure.printed
    is_open = figure.kind == "assumed" or printed.is_range or printed.is_bound
    return (is_open or is_estimate(figure)) and (span := span_of(figure)).low < span.high


def _less_its_figure(formula: Formula, *values: Numbers) -> Numbers:
    return formula.evaluate(*values[:-1]) - values[-1]


@dataclass(frozen=True)
class Reading:
    """One reading of a figure, computed. Values are in base units."""

    figure: Figure
    name: str
    formula: Formula
    value: float  # from the inputs at face value
    problem: str = ""  # why there is none, if changed inputs are impossible at face value

    @property
    def target(self) -> Interval:
        """The interval that the figure's words allow."""
        return self.figure.printed.interval

    @property
    def assumptions(self) -> list[Figure]:
        return [figure for figure in self.formula.inputs if figure.kind == "assumed"]

    @cached_property
    def unknowns(self) -> list[Figure]:
        return list(filter(is_unknown, self.formula.inputs))

    @cached_property
    def open_ended(self) -> list[Figure]:
        """The inputs that give only a floor or a ceiling, such as `over 7 h`."""
        return [figure for figure in self.formula.inputs if figure.printed.is_bound]

    def over(
        self,
        stretch: float = 1,
        *,
        at_face: bool | None = None,
        instead: Mapping[str, Interval] | None = None,
    ) -> FunctionRange:
        """What the formula gives while each input varies, or stands `at_face` as for a count.

        Open-ended inputs move by up to `stretch`. Those named in `instead` have that interval.
        """
        at_face = self.figure.printed.is_plain_count if at_face is None else at_face

        def interval(figure: Figure) -> Interval:
            if instead and figure.id in instead:
                return instead[figure.id]
            if figure.printed.is_bound:
                return _open_side(figure, stretch)
            return Interval(figure.value, figure.value) if at_face else figure.printed.interval

        box = [interval(figure) for figure in self.formula.inputs]
        return range_over(self.formula.evaluate, box, self.formula.is_monotone)

    @cached_property
    def _as_stated(self) -> FunctionRange:
        """What the formula gives with each open-ended input held at its stated end."""
        return self.over()

    @cached_property
    def widest(self) -> FunctionRange:
        """All that the inputs may give, with the open-ended ones moved as far as they may be."""
        return self.over(STRETCH) if self.open_ended else self._as_stated

    @cached_property
    def is_stretched(self) -> bool:
        """Whether it holds only with an open-ended input moved into its open side."""
        return bool(self.open_ended) and self.holds and not self._as_stated.meets(self.target)

    @property
    def attainable(self) -> FunctionRange:
        """What the inputs give on the terms that decide the verdict."""
        return self.widest if self.is_stretched else self._as_stated

    @cached_property
    def is_impossible(self) -> bool:
        """Whether the inputs give no value at all, anywhere in their intervals."""
        return bool(self.problem) and not np.isfinite(self._as_stated.interval).any()

    @cached_property
    def holds(self) -> bool:
        """Whether some values that the inputs allow give a value that the figure allows."""
        ranges = [self._as_stated, self.widest] if self.open_ended else [self._as_stated]
        return not self.is_impossible and any(each.meets(self.target) for each in ranges)

    @cached_property
    def gap(self) -> float:
        """How far the computed lies above (+) or below (-) what the figure allows."""
        if self.is_impossible:
            return math.nan
        return 0.0 if self.holds else self.attainable.gap(self.target)

    @cached_property
    def interval(self) -> Interval:
        """The least and greatest values that the inputs allow."""
        attainable = self.attainable
        if self.figure.printed.is_plain_count:
            attainable = self.over(STRETCH if self.is_stretched else 1, at_face=False)
        if self.problem:
            return attainable.interval
        low, high = attainable.interval
        return Interval(min(self.value, low), max(self.value, high))

    @cached_property
    def needed(self) -> dict[Figure, float]:
        """The values that open-ended inputs would need, if the figure fails at the stated ones."""
        if self.is_impossible or not self.open_ended or self._as_stated.meets(self.target):
            return {}
        printed, stretch = self.figure.printed, STRETCH if self.holds else _FAR
        nearest = float(np.clip(np.nan_to_num(self.value), *self.target))
        aim = printed.face if printed.step else nearest
        # Try each open-ended input alone, and then all of them together.
        for figures in [*([figure] for figure in self.open_ended[:12]), self.open_ended]:
            still = {f.id: _open_side(f, 1) for f in self.open_ended if f not in figures}
            for at_face, goal in ((True, Interval(aim, aim)), (None, self.target)):
                attainable = self.over(stretch, at_face=at_face, instead=still)
                if attainable.meets(goal):
                    point = dict(
                        zip(self.formula.inputs, attainable.nearest(goal).point, strict=True)
                    )
                    return {figure: float(point[figure]) for figure in figures}
        return {}

    def condition(self, spans: Mapping[str, Interval], stretch: float = STRETCH) -> Condition:
        """That it holds, as a condition on some unknowns, each of which has this span."""
        ids, places = [figure.id for figure in self.formula.inputs], list(spans)
        is_as_stated = (
            not self.open_ended
            and not self.figure.printed.is_plain_count
            and all(
                spans.get(f.id, f.printed.interval) == f.printed.interval
                for f in self.formula.inputs
            )
        )
        reach = self._as_stated if is_as_stated else self.over(stretch, instead=spans)
        target = self.target
        if own := spans.get(self.figure.id):  # the formula must give that very unknown
            box = [*map(Interval, reach.low, reach.high), own]
            less = partial(_less_its_figure, self.formula)
            reach, ids = range_over(less, box, self.formula.is_monotone), [*ids, self.figure.id]
            target = Interval(-1e-6 * (own.high - own.low), 1e-6 * (own.high - own.low))
        columns = [column for column, id in enumerate(ids) if id in spans]
        return Condition(reach, target, columns, [places.index(ids[i]) for i in columns])

    def region(self, figures: list[Figure], held: Mapping[str, Interval] | None = None) -> Region:
        """Where it holds as these inputs vary, on the terms that decide the verdict."""
        stretch = STRETCH if self.is_stretched else 1
        spans = {f.id: self._span(f) for f in figures} | dict(held or {})
        return Region([self.condition(spans, stretch)], len(spans))

    def _span(self, figure: Figure) -> Interval:
        if figure.printed.is_bound:
            return _open_side(figure, STRETCH if self.is_stretched else 1)
        return figure.printed.interval

    @cached_property
    def assumed_region(self) -> Region:
        """Where it holds among the assumed values."""
        return self.region(self.assumptions)

    @cached_property
    def implied(self) -> dict[str, Interval]:
        """The least and greatest value of each assumed range at which it holds, by id."""
        ranges = [f for f in self.assumptions if f in self.unknowns and not f.printed.is_bound]
        found = {}
        for figure in ranges if self.holds else ():
            if self.assumed_region.reaches_both_ends(self.assumptions.index(figure)):
                found[figure.id] = figure.printed.interval
                continue
            if len(self.assumptions) == 1 and not self.open_ended:
                region = self.assumed_region
            else:
                region = Region([self.condition({figure.id: figure.printed.interval})], 1)
            if len(region.points):
                found[figure.id] = part_of(figure.printed.interval, region.extents()[0])
        return found

    def limit(self, assumption: str) -> Interval | None:
        """The first and last values of an assumption at which it holds, with the others at face."""
        figure = next(f for f in self.formula.inputs if f.id == assumption)
        others = {f.id: Interval(f.value, f.value) for f in self.assumptions if f is not figure}
        region, span = self.region([figure], others), self._span(figure)
        if span.low == span.high or not len(region.points):
            return None
        return part_of(span, region.extents()[0])


def check_dimension(figure: Figure, formula: Formula) -> None:
    """Raise unless a formula has the dimension of its figure, and counts the same things."""
    printed = figure.printed
    if figure.kind == "derived" and not printed.unit.text:
        return
    if formula.dimension != printed.unit.dimension:
        message = (
            f"the formula gives {describe(formula.dimension)}, "
            f"but {printed.text or printed.unit.text!r} is {describe(printed.unit.dimension)}"
        )
        if number := re.search(r"(?<![\w.'^])\d[\d.]*(?![\w.' ]*['%])(?![\w.])", formula.text):
            unit = base_unit(printed.unit.dimension / formula.dimension)
            unit = "FLOP" if "FLOP" in unit else unit  # which a divisor lacks as often as a factor
            message += (
                f"; if a number in it has a unit, put both in quotes, as in '{number[0]} {unit}'"
            )
        raise InputError(message)
    wanted = things_in(printed.text or printed.unit.text)
    # A pure number that names nothing may be a ratio, such as the GPUs in a rack.
    is_ratio = "/" in formula.text and not formula.dimension
    if wanted or not (is_ratio or any(len(things_in(f.printed.text)) > 1 for f in formula.inputs)):
        refuse_miscount(formula.things, wanted)


def compute_reading(figure: Figure, name: str, formula: Formula, is_changed: bool) -> Reading:
    """Compute a reading. Impossible inputs are an error, unless a change has made them so."""
    check_dimension(figure, formula)
    if figure.kind == "derived" and not figure.printed.unit.text:
        unit = base_unit(formula.dimension).replace("K", "kelvin")  # or it would be a thousand
        figure = replace(figure, printed=unstated(unit))
    try:
        return Reading(figure, name, formula, formula.at_face())
    except InputError as error:
        if not is_changed:
            raise
        return Reading(figure, name, formula, math.nan, str(error))
