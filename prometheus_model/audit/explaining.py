"""The sentences that go with a verdict. They are written from the result, so they follow it."""

import math
import re
from collections.abc import Callable

from .. import data
from ..core.errors import InputError
from ..core.figure import Figure
from ..core.intervals import Interval
from ..core.text.printing import attach, round_in, show, show_range
from ..core.text.units import describe, read_unit
from ..data.formulas import Formula
from .changes import is_changed_figure
from .checks import Check
from .readings import Reading, is_unknown
from .strength import kind_of_test
from .wording import as_subject, limit_text, limited, listed, rounded, rounded_text

_PLACEHOLDER = re.compile(
    r"\{(?:(published|computed|reading|limits(?: \w+)?)|([^{}|]+)\|([^{}|]*))\}"
)
_NO_VALUE = "no value"
_WITNESSES = {
    "arithmetic": "The other published figures give",
    "specification": "The specifications give",
    "measurement": "Figures from outside sources give",
    "model": "Our model gives",
}


def _digits(size: float, difference: float, least: int) -> int:
    """Enough significant digits for a `difference` to show in a number of this size."""
    if not 0 < abs(difference) < abs(size) < math.inf:
        return least
    return min(12, max(least, 2 + math.floor(math.log10(abs(size / difference)))))


def _miss(reading: Reading, value: float | None = None) -> int:
    """Whether a value, or the one at face value, is above (1) or below (-1) the figure, or not."""
    value = reading.value if value is None else value
    gap = Interval(value, value).gap(reading.target)
    return (gap > 0) - (gap < 0)


def _restated(reading: Reading) -> Figure | None:
    """The other published figure that is the whole of a formula, if one is."""
    inputs = reading.formula.inputs
    is_alone = len(inputs) == 1 and inputs[0].id.lower() == reading.formula.text.lower()
    return inputs[0] if is_alone and inputs[0].kind == "published" else None


def computed_text(reading: Reading, least_digits: int = 3) -> str:
    """The value from the inputs at face value, which never rounds into or out of the figure.

    Where an input is a guess, an estimate or a range, it has only the digits that they deserve.
    """
    if reading.problem:
        return _NO_VALUE
    figure, value, unit = reading.figure, reading.value, reading.figure.printed.unit
    if unit.logarithmic and value <= 0:
        return show(value, unit.text)
    if (restated := _restated(reading)) and (restated.printed.is_range or restated.printed.hedge):
        return restated.printed.text
    digits = least_digits
    is_hedged = any(f.printed.hedge for f in reading.formula.inputs)
    is_rough = bool(reading.unknowns) or (is_hedged and not figure.printed.is_plain_count)
    if is_rough or figure.kind == "derived":
        low, high = reading.interval
        digits = 2 if is_rough and not 0 < high - low < abs(value) / 10 else 3
        is_rough = is_rough or low < high
    miss = _miss(reading)
    while digits < 15 and _miss(reading, round_in(unit, value, digits)) != miss:
        digits += 1
    if is_rough:
        return rounded_text(figure, value, digits)
    return show(value, unit.text, digits)


def interval_text(reading: Reading, interval: Interval) -> str:
    """An interval in the figure's unit, with the digits that show whether it meets the other."""
    printed = reading.figure.printed
    is_own = interval == printed.interval
    if not is_own and (reading.unknowns or (not printed.text and interval.low < interval.high)):
        width = min(interval.high - interval.low, abs(reading.gap) or math.inf)
        digits = _digits(reading.value, width / 3, 2)
        ends = (rounded(reading.figure, end, digits) for end in interval)
        return attach(" to ".join(dict.fromkeys(ends)), printed.unit.text)
    digits = _digits(reading.value, reading.gap, 4)
    if is_own and not printed.hedge:
        digits = _digits(printed.face, printed.step, digits)
    return show_range(*interval, printed.unit.text, digits)


def support_text(support: float) -> str:
    """A share in whole percent, which is never rounded to all or none."""
    if support == 1:
        return "all"
    return "under 1%" if support < 0.01 else "over 99%" if support > 0.99 else f"{support:.0%}"


def _is_metas(figure: Figure) -> bool:
    """Whether it is one of the figures published on Prometheus, unchanged."""
    return data.is_ours(figure) and figure.kind == "published" and not is_changed_figure(figure)


def _claim(figure: Figure, metas: str = "Meta's") -> str:
    """A figure's words, and whose they are."""
    if is_changed_figure(figure):
        return f"the changed figure, “{figure.printed.text}”"
    return f"{metas if _is_metas(figure) else 'the published'} “{figure.printed.text}”"


def _side(reading: Reading) -> str:
    """`below`, or `8% below` where the figure is one number of which that is a plain share."""
    printed, side = reading.figure.printed, "above" if _miss(reading) > 0 else "below"
    if printed.step and printed.face > 0 and not printed.unit.is_percent:
        share = abs(reading.value / printed.face - 1)
        if 0.01 <= share < 0.95:
            return f"{share:.0%} {side}"
    return side


def _comparison(check: Check, worded: Reading) -> str:
    """What the inputs give at face value, beside the figure."""
    claim, value, inputs = _claim(check.figure), computed_text(worded), worded.formula.inputs
    if worded.problem:
        return f"At face value the inputs are impossible together ({worded.problem})."
    is_all_metas, its = all(map(_is_metas, (check.figure, *inputs))), _claim(check.figure, "its")
    if _restated(worded):
        relation = "agrees with" if worded.holds else "conflicts with"
        other = inputs[0].printed.text
        if is_all_metas:
            return f"Meta has also published “{other}”, which {relation} {its}."
        return f"Another published figure, “{other}”, {relation} {claim}."
    relation = f"is {_side(worded)}" if _miss(worded) else "agrees with"
    if worded.assumptions:
        return f"Our middle estimate, {value}, {relation} {claim}."
    if (kind := kind_of_test(worded)) == "arithmetic" and is_all_metas:
        return f"Meta's other figures give {value}, which {relation} {its}."
    return f"{_WITNESSES[kind]} {value}, which {relation} {claim}."


def _needs(reading: Reading) -> str:
    """The values that open-ended inputs would need, as a clause that follows `if`."""
    return " and ".join(
        f"{as_subject(figure)} is {rounded_text(figure, value, 3)} "
        f"(it is stated as “{figure.printed.text}”)"
        for figure, value in reading.needed.items()
    )


def deciding(reading: Reading) -> Figure | None:
    """The unknown of whose range the figure rules out most, if it rules out any."""
    return next(iter(limited({f.id: f for f in reading.unknowns}, reading.implied)), None)


def _terms(check: Check, reading: Reading) -> str:
    """On what terms a reading holds, as the words after `holds`, if there are any."""
    if reading.is_stretched:
        return f"if {_needs(reading)}"
    if check.support is None:
        return ""
    if check.support < 1 and (unknown := deciding(reading)):
        return (
            f"only if {as_subject(unknown)} is {limit_text(unknown, reading.implied[unknown.id])}"
        )
    return f"for {support_text(check.support)} of the values that we assume"


def _outcome(check: Check, worded: Reading) -> str:
    """What follows from the comparison, unless that says it all."""
    if reading := check.reading:
        terms = _terms(check, reading)
        if reading is not worded:
            other = f"{reading.name}, which gives {computed_text(reading)}"
            return f"The figure holds on another reading: {other}." + (
                f" It then holds {terms}." if terms else ""
            )
        if terms:
            return f"The figure holds {terms}."
        slack = "range" if worded.unknowns else "rounding"
        return f"The figure holds within the {slack} of the inputs." if _miss(worded) else ""
    if worded.needed:
        return f"The figure needs more than a factor of two: that {_needs(worded)}."
    if check.verdict == "unexplained":
        return "We cannot reach the figure, and the fault may be in our model or its inputs."
    return ""


def opening(check: Check) -> str:
    """The standard explanation: a sentence that can be quoted, and then any terms."""
    if not (worded := check.as_worded):
        kind = check.figure.kind
        if kind != "published":
            return f"“{check.figure.printed.text}” is an {kind} value, which nothing here tests."
        return f"Nothing here tests {_claim(check.figure)}, so it is taken as given."
    if check.verdict == "derived":
        span = interval_text(worded, worded.interval)
        allowed = f", and allow {span}" if " to " in span and not worded.is_impossible else ""
        bounds = listed([f"“{figure.printed.text}”" for figure in worded.open_ended])
        taken = f" That takes {bounds} at the number stated." if bounds else ""
        return f"The inputs give {computed_text(worded)}{allowed}.{taken}"
    weak = "The test is weak." if check.weak else ""
    return " ".join(filter(None, [_comparison(check, worded), _outcome(check, worded), weak]))


def _limit(reading: Reading, assumption: Figure) -> str:
    """Where the figure holds, to the two digits that an assumption deserves."""
    printed = assumption.printed
    if not (limit := reading.limit(assumption.id)):
        return f"some of {printed.text}"
    low, high = (
        end if end in printed.interval else round_in(printed.unit, end, 2) for end in limit
    )
    return show_range(low, high, printed.unit.text, 3)


def _named_part(check: Check, name: str) -> str:
    """The text for a placeholder such as `{computed}` or `{limits host_power}`."""
    reading = check.reading
    if name == "published":
        return check.figure.printed.text
    if name.startswith("limits"):
        if not reading:
            return "no assumed value"
        wanted = [f for f in reading.assumptions if name in ("limits", f"limits {f.id}")]
        return " and ".join(_limit(reading, f) for f in wanted) or "no assumed value"
    if not check.attempts:
        raise InputError(f"the explanation uses {{{name}}}, but there is no formula")
    return computed_text(check.attempts[0] if name == "computed" else reading or check.attempts[-1])


def _deserved_digits(figure: Figure) -> int:
    """The most significant digits that a result should have, with this figure as an input."""
    if figure.printed.hedge:
        return 3
    low, high = figure.printed.interval
    is_loose = is_unknown(figure) or high - low > abs(figure.value) / 3
    return 2 if is_loose or figure.basis in ("measured", "illustrative") else 15


def own_words(check: Check, read: Callable[[str], Formula], is_changed: bool) -> list[str]:
    """A figure's own explanation, filled in, as the parts before and after each `{check}`."""

    def fill(found: re.Match[str]) -> str:
        if found[1]:
            return _named_part(check, found[1])
        formula, unit = read(found[2]), read_unit(found[3])
        if formula.dimension != unit.dimension:
            raise InputError(f"{found[0]} is {describe(formula.dimension)}, not {unit.text}")
        try:
            value = formula.at_face()
        except InputError:
            if is_changed:
                return _NO_VALUE
            raise
        digits = min(map(_deserved_digits, formula.inputs), default=15)
        return show(round_in(unit, value, digits) if value > 0 else value, unit.text)

    template = check.figure.explanation or "{check}"
    return [_PLACEHOLDER.sub(fill, part) for part in template.split("{check}")]
