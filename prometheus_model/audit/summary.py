"""A whole ledger in a few numbers: checks by kind of test, findings, and verdicts that moved."""

from collections import Counter
from collections.abc import Collection, Iterable

from .checks import MISMATCHES, Check
from .strength import TESTS

OUTCOMES = ("reproduced", "plausible", "weak", "reinterpreted", "discrepant")
_ORDER = (*MISMATCHES, "plausible", "reproduced", "given")


def mismatches_first(checks: Iterable[Check]) -> list[Check]:
    """Sort checks: those that a change moved, then from the most adverse to the untested."""
    return sorted(checks, key=lambda c: (c.verdict == c.was, _ORDER.index(c.verdict)))


def outcome(check: Check) -> str:
    """The verdict, except that a figure which holds on a weak check counts as `weak`."""
    return "weak" if check.weak and check.verdict not in MISMATCHES else check.verdict


def tally(checks: Iterable[Check]) -> dict[str, list[int]]:
    """For each kind of test that was made, the count of each of the `OUTCOMES`."""
    counts = Counter((check.test, outcome(check)) for check in checks)
    rows = {test: [counts[test, name] for name in OUTCOMES] for test in TESTS}
    return {test: row for test, row in rows.items() if any(row)}


def findings(checks: Iterable[Check]) -> list[list[Check]]:
    """The mismatches. Those that the same other reading explains are one slip, and go together."""
    slips: dict[tuple[str, str], list[Check]] = {}
    for check in mismatches_first(checks):
        if check.verdict in MISMATCHES:
            cause = check.reading.name.lower() if check.reading else check.figure.id
            slips.setdefault((check.verdict, cause), []).append(check)
    return list(slips.values())


def _counted(count: int, noun: str) -> str:
    """A count with its noun: `no findings`, `1 finding` or `2 findings`."""
    return f"{count} {noun}" if count == 1 else f"{count or 'no'} {noun}s"


def totals(checks: Collection[Check]) -> str:
    """A sentence that counts the figures tested and the findings."""
    given = sum(check.verdict == "given" for check in checks)
    found = findings(checks)
    text = f"{_counted(len(checks), 'figure')}: {len(checks) - given} tested and {given} given"
    text += f", with {_counted(len(found), 'finding')}"
    if (rows := sum(map(len, found))) > len(found):
        text += f" in {rows} rows"
    return f"{text}."


def moves(checks: Iterable[Check]) -> str:
    """A sentence that lists the verdicts which changes have moved."""
    moved = [f"{c.figure.id} from {c.was} to {c.verdict}" for c in checks if c.verdict != c.was]
    listed = f": {'; '.join(moved)}" if moved else ""
    return f"The changes moved {_counted(len(moved), 'verdict')}{listed}."


def touched(checks: Iterable[Check]) -> list[Check]:
    """The checks whose figure or inputs were changed."""
    return [check for check in checks if check._unchanged]
