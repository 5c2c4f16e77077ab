"""A figure: a number as someone stated it, with where it came from and how to test it."""

from dataclasses import dataclass
from typing import Literal

from .text.hedges import Printed

Kind = Literal["published", "outside", "assumed"]
Evidence = Literal["read", "second-hand", "recalled", "derived", "assumed", ""]


@dataclass(frozen=True)
class Figure:
    id: str
    printed: Printed
    kind: Kind = "published"
    statement: str = ""
    subject: str = ""
    basis: str = ""  # dense or sparse, one-way or two-way
    source: str = ""
    evidence: Evidence = ""
    formula: str = ""  # what should give it, as worded
    readings: tuple[tuple[str, str], ...] = ()  # other readings: a name and a formula
    explanation: str = ""
    origin: str = ""  # its place in its file, for messages

    @property
    def value(self) -> float:
        """The face value, in base units."""
        return self.printed.face
