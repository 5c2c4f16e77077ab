"""Hold each statement in a row's sentences against a fresh run in which it is acted out."""

import re
import warnings

from prometheus_model import InputError
from prometheus_model.audit.ledger import audit
from prometheus_model.core.text.printing import attach

_NUMBER = r"-?[\d,.]*\d(?:e[-+]\d+)?"
_END = r"(?=\. |\.$)"


def recheck(figure, changes, others=()):
    """One figure's check, among the library's figures and any `others`."""
    with warnings.catch_warnings(action="ignore"):
        return audit([*others, figure], changes=changes)[figure.id]


def assert_true(check, changes=None, others=()):
    figure, text, printed = check.figure, check.explanation, check.figure.printed
    changes = {k: v for k, v in (changes or {}).items() if k != figure.id}
    said = {
        "discrepant": "so it does not hold" in text,
        "reinterpreted": "so it fails as worded" in text,
        "plausible": bool(re.search("so it holds (for|only)", text)),
        "reproduced": "so it holds." in text,
    }
    assert [verdict for verdict, is_said in said.items() if is_said] == [check.verdict], text
    assert ("the check is weak" in text) == check.weak, text
    if not check.reading:
        assert not re.search("would (pass|fail)", text), text
        return

    def holds(id, value):
        again = recheck(figure, changes | {id: value}, others)
        return again.attempts[check.attempts.index(check.reading)].holds

    def holds_at(number):
        """Whether it holds with another number, written in the same way."""
        step = printed.unit.from_base(printed.step)
        decimals = len(f"{step:.12f}".rstrip("0").partition(".")[2])
        if step > 1 or not re.match(r"(about )?[-\d]", printed.text):
            return None  # as in 47k, which this cannot write
        hedge = "about " if printed.hedge else ""
        try:
            return holds(figure.id, hedge + attach(f"{number:.{decimals}f}", printed.unit.text))
        except InputError as error:
            assert "below zero" in str(error) or "too large" in str(error)  # noqa: PT017
            return None

    def number(written):
        return float(written.replace(",", ""))

    step = printed.unit.from_base(printed.step) if printed.step else 0
    if found := re.search(rf"any number from ({_NUMBER}) to ({_NUMBER})", text):
        low, high = map(number, found.groups())
        middle = low + step * ((high - low) / step // 2)
        assert False not in map(holds_at, (low, middle, high)), text
        if not check.reading.open_ended:
            assert True not in map(holds_at, (low - step, high + step)), text
    if "No other number, written this way, would pass" in text:
        face = printed.unit.from_base(printed.face)
        assert True not in map(holds_at, (face - step, face + step)), text
    if found := re.search(r"Any (floor up|ceiling down) to (.*?) would pass", text):
        assert holds(figure.id, f"{'over' if 'floor' in found[1] else 'under'} {found[2]}"), text
    if found := re.search(rf"would fail if (\w+) were (.*?){_END}", text):
        for value in re.split(r"(?:^| or )as (?:low|high) as ", found[2])[1:]:
            try:
                assert not holds(found[1], value), text
            except InputError as error:
                assert "below zero" in str(error)  # noqa: PT017
