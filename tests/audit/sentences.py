"""Hold each statement in a row's sentences against a fresh run in which it is acted out."""

import re
import warnings

from prometheus_model import quantity
from prometheus_model.audit.ledger import audit
from prometheus_model.audit.wording import as_subject

_NUMBER = r"-?[\d,.]*\d(?:e[-+]\d+)?"


def recheck(figure, changes, others=()):
    """One figure's check, among the library's figures and any `others`."""
    with warnings.catch_warnings(action="ignore"):
        return audit([*others, figure], changes=changes)[figure.id]


def assert_true(check, changes=None, others=()):
    figure, text, printed = check.figure, check._opening, check.figure.printed
    changes = {k: v for k, v in (changes or {}).items() if k != figure.id}
    assert ("The test is weak" in text) == check.weak, text
    assert ("on another reading" in text) == (check.verdict == "reinterpreted"), text
    is_said_to_hold = bool(re.search("agrees with|figure holds", text))
    assert is_said_to_hold == bool(check.reading), text
    if found := re.search(
        rf"({_NUMBER})[^,]*, (?:which )?(?:(agrees)|is \S* ?(above|below))", text
    ):
        # The number that the sentence prints lies where the sentence says.
        said = printed.unit.to_base(float(found[1].replace(",", "")))
        low, high = printed.interval
        slack = 1e-9 * abs(said)
        side = "above" if said > high + slack else "below" if said < low - slack else "agrees"
        assert side == (found[2] or found[3]) or re.match("Another|Meta has also", text), text
    for assumed in check.reading.assumptions if check.reading else ():
        terms = rf"only if {re.escape(as_subject(assumed))} is (at least |at most |)({_NUMBER})"
        if found := re.search(rf"{terms}(?: to ({_NUMBER}))?", text):
            first, last = (
                quantity(float(x.replace(",", "")), assumed.printed.unit.text)
                for x in (found[2], found[3] or found[2])
            )
            low, high = assumed.printed.interval
            step = (high - low) / 1e4
            outside = [(low, first - step)] * (found[1] != "at most ")
            outside += [(last + step, high)] * (found[1] != "at least ")

            def holds(ends, id=assumed.id):
                again = recheck(figure, changes | {id: ends}, others)
                return again.attempts[check.attempts.index(check.reading)].holds

            assert not any(holds(ends) for ends in outside if ends[0] < ends[1]), text
            # Nor is the limit loose: the figure holds close inside it.
            near = (high - low) / 15
            inside = (last - near, last) if found[1] == "at most " else (first, first + near)
            if not printed.is_plain_count and not check.reading.open_ended:
                assert holds((max(inside[0], low), inside[1])), text
