"""Spoil each law in turn, and count the spoilt laws that their evidence does not catch.

    python scripts/spoil_laws.py [LAW or SUBJECT]...

Only the tests marked `evidence` for a law may catch it, so no stored output helps. It needs fork.
"""

import gc
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
import sympy
from _pytest.runner import runtestprotocol

from prometheus_model import Law, laws
from prometheus_model.core.latex import walk
from prometheus_model.core.variable import Constant
from prometheus_model.models import SUBJECTS, planning

TESTS = Path(__file__).parent.parent / "tests"
SPOIL = sympy.Rational(11, 10)


def spoilt_formulas(law: Law) -> Iterator[tuple[str, sympy.Expr]]:
    """The formula a tenth too large, and with one exponent a tenth too large."""
    formula = law.steps[-1][1]
    parts = list(walk(formula))
    powers = [part for part in parts if part.is_Pow and part.exp != -1]
    numbers = [
        part
        for part in parts
        if part.is_Symbol and not isinstance(part, Constant) and not part.range.is_switch
    ]
    part = (powers or numbers or [formula])[0]
    with sympy.evaluate(False):
        raised = part.base ** (SPOIL * part.exp) if powers else part**SPOIL
        spoilt = {
            "a factor": SPOIL * formula,
            f"the exponent of {part}": formula.xreplace({part: raised}),
        }
    yield from spoilt.items()


def put_in(law: Law, formula: sympy.Expr, every_law: list[Law]) -> None:
    """Change a law in place, and with it each law that has it as a step."""
    step = law.steps[-1]
    for other in every_law:
        if step in other.steps:
            steps = tuple((step[0], formula) if each == step else each for each in other.steps)
            kept = {name: getattr(other, name) for name in other.__dataclass_fields__}
            vars(other).clear()  # it holds the compiled formula
            vars(other).update(kept, steps=steps)


def any_fails(tests: list[pytest.Item]) -> bool:
    return any(report.failed for test in tests for report in runtestprotocol(test, log=False))


class Spoiler:
    """A pytest plugin that runs each law's evidence once as it is, and then on each spoilt law."""

    def __init__(self, chosen: list[Law]) -> None:
        self.chosen = chosen
        self.tried = 0
        self.missed: list[str] = []

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        every_law = [thing for thing in gc.get_objects() if type(thing) is Law]
        for law in self.chosen:
            tests = [
                test
                for test in session.items
                if any(law.name in mark.args for mark in test.iter_markers("evidence"))
            ]
            if any_fails([test for test in tests if "passed" not in test.keywords]):
                self.missed.append(f"{law.name}: its evidence fails before it is spoilt")
                continue
            for test in tests:
                test.keywords["passed"] = True
            for how, formula in spoilt_formulas(law):
                self.tried += 1
                if not (child := os.fork()):
                    try:
                        put_in(law, formula, every_law)
                        os._exit(any_fails(tests))
                    finally:
                        os._exit(0)  # a fault of this script is no catch
                if not os.waitpid(child, 0)[1]:
                    self.missed.append(f"{law.name}: {how}")
        return True


if __name__ == "__main__":
    groups = SUBJECTS | {"planning": planning.LAWS}
    single = {law.name: [law] for law in [*laws.values(), *planning.LAWS]}
    spoiler = Spoiler([law for name in sys.argv[1:] or groups for law in (single | groups)[name]])
    status = pytest.main(
        [str(TESTS), "-q", "-m", "evidence", f"--ignore={TESTS / 'browser'}"], [spoiler]
    )
    print(*spoiler.missed, f"{len(spoiler.missed)} missed of {spoiler.tried} spoilt", sep="\n")
    sys.exit(status or bool(spoiler.missed))
