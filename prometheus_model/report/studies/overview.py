"""The ledger in a few numbers, for the front page and the method."""

from dataclasses import dataclass

from ...audit import summary, verify
from ...audit.checks import HOLDING
from ...core.text.hedges import read_printed
from ...core.text.printing import show_range


@dataclass(frozen=True)
class Tally:
    """The published figures, by what became of them."""

    consistent: int  # they pass arithmetic on Meta's own figures, or match a data sheet
    independent: int  # they pass a model or an outside estimate that could have failed them
    weak: int
    findings: list[list[str]]  # the ids of those that fail as worded, grouped by their slip
    given: int

    @property
    def holding(self) -> int:
        return self.consistent + self.independent + self.weak

    @property
    def failing(self) -> list[str]:
        return [id for finding in self.findings for id in finding]

    @property
    def tested(self) -> int:
        return self.holding + len(self.failing)


def tally() -> Tally:
    """Count the ledger's checks."""
    checks = verify().values()
    strong = [c.test for c in checks if c.verdict in HOLDING and not c.weak]
    consistent = sum(test in ("arithmetic", "specification") for test in strong)
    return Tally(
        consistent=consistent,
        independent=len(strong) - consistent,
        weak=sum(map(summary.is_weak_pass, checks)),
        findings=[[check.figure.id for check in slip] for slip in summary.findings(checks)],
        given=sum(check.verdict == "given" for check in checks),
    )


def allowed_by(words: str) -> str:
    """The range that a printed figure allows."""
    printed = read_printed(words)
    return show_range(*printed.interval, printed.unit.text, 6)
