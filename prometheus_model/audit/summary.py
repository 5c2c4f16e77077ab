"""A whole ledger in a few numbers: its verdicts, its findings, and the verdicts that moved."""

from collections import Counter
from collections.abc import Collection, Iterable

from .checks import HOLDING, MISMATCHES, VERDICTS, Check
from .strength import TESTS
from .together import Group
from .wording import counted, listed

_INPUTS = {"assumed": "assumption", "outside": "outside value", "derived": "derived value"}


def mismatches_first(checks: Iterable[Check]) -> list[Check]:
    """Sort checks: those that a change moved, then from the most adverse to the untested."""
    return sorted(checks, key=lambda c: (c.verdict == c.was, VERDICTS.index(c.verdict)))


def audited(checks: Iterable[Check]) -> list[Check]:
    """The checks on figures, without the rows that are only inputs or derived values."""
    return [check for check in checks if check.test or check.figure.kind == "published"]


def is_weak_pass(check: Check) -> bool:
    """Whether a figure holds as worded, on a weak test."""
    return check.verdict in HOLDING and check.weak


def tally(checks: Iterable[Check]) -> list[list[str]]:
    """A table, headings first, of each verdict by kind of test, and how many passes are weak."""
    tested = [check for check in checks if check.test]
    counts = Counter((check.test, check.verdict) for check in tested)
    weak = Counter(check.test for check in tested if is_weak_pass(check))
    verdicts = (*MISMATCHES, *HOLDING)[::-1]
    rows = [
        [test.capitalize(), *(str(counts[test, name]) for name in verdicts), str(weak[test])]
        for test in TESTS
        if any(counts[test, name] for name in verdicts)
    ]
    return [["Test", *map(str.capitalize, verdicts), "Weak passes"], *rows] if rows else []


def findings(checks: Iterable[Check]) -> list[list[Check]]:
    """The mismatches. Those that the same other reading explains are one slip, and go together."""
    slips: dict[tuple[str, str], list[Check]] = {}
    for check in mismatches_first(checks):
        if check.verdict in MISMATCHES:
            cause = check.reading.name.lower() if check.reading else check.figure.id
            slips.setdefault((check.verdict, cause), []).append(check)
    return list(slips.values())


def groups_of(checks: Iterable[Check]) -> list[Group]:
    """The groups in which these checks are tested together."""
    return list(dict.fromkeys(group for check in checks for group in check._groups))


def totals(checks: Collection[Check]) -> str:
    """Sentences that count the figures by what became of them, and then any other rows."""
    figures = audited(checks)
    holding = sum(check.verdict in HOLDING for check in figures)
    failing = sum(check.verdict in MISMATCHES for check in figures)
    weak = sum(map(is_weak_pass, figures))
    parts = {
        f"{'holds' if holding == 1 else 'hold'} as worded"
        + (f" ({weak:,} on a weak test)" if weak else ""): holding,
        f"{'does' if failing == 1 else 'do'} not{'' if holding else ' hold as worded'}": failing,
        "cannot be tested": len(figures) - holding - failing,
    }
    outcomes = listed([f"{count:,} {words}" for words, count in parts.items() if count])
    text = f"Of {counted(len(figures), 'figure')}, {outcomes}." if figures else "No figures."
    held = {check.figure.id for check in figures if check.verdict in HOLDING}
    if conflicting := held & {id for group in groups_of(checks) for id in group.conflict}:
        text += f" Tested together, {len(conflicting)} of those that hold are in conflict."
    kinds = Counter[str](check.figure.kind for check in checks if not check.test)
    if others := [counted(kinds[kind], noun) for kind, noun in _INPUTS.items() if kinds[kind]]:
        text += f" Also listed: {listed(others)}."
    return text


def moves(checks: Iterable[Check]) -> str:
    """A sentence that lists the verdicts which changes have moved."""
    moved = [f"{c.figure.id} from {c.was} to {c.verdict}" for c in checks if c.verdict != c.was]
    named = f": {'; '.join(moved)}" if moved else ""
    return f"The changes moved {counted(len(moved), 'verdict')}{named}."


def touched(checks: Iterable[Check]) -> list[Check]:
    """The checks whose figure or inputs were changed."""
    return [check for check in checks if check._unchanged]
