"""A figure: a number as someone stated it, with where it came from and how to test it."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from .text.hedges import StatedValue

Kind = Literal["published", "outside", "assumed", "derived"]
Evidence = Literal["read", "second-hand", "recalled", "derived", "assumed", ""]


def _on_value(operation: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    """An operator's method, which works on a figure's face value."""
    if is_reflected:
        return lambda figure, other: operation(other, figure.value)
    return lambda figure, *others: operation(figure.value, *others)


@dataclass(frozen=True, repr=False)
class Figure:
    """A number as someone stated it, with where it came from and how to test it.

    A law, a plan, `show` and arithmetic take one as it is, at its face value. Two figures are
    equal only if all their fields are.

    Parameters
    ----------
    id : str
        Its name in formulas, and its key in `figures` or a ledger.
    printed : StatedValue
        Its words as `text`, their `unit`, and the `interval` that they allow in base units.
    kind : str
        `"published"`, `"outside"` for one from another source, `"assumed"`, or `"derived"` for a
        row of claims that has only a formula.
    statement : str
        What it is a figure of.
    subject : str
        The subject that it is listed under.
    basis : str
        How it is counted, such as dense or sparse, one-way or two-way.
    source : str
        A key of the bibliography, or a user's own words.
    evidence : str
        How it is known: read, second-hand, recalled, derived or assumed.
    formula : str
        What should give it, as it is worded, or what does give a derived one of the library's.
    readings : tuple of (str, str)
        Other ways to read it, each a name and a formula.
    explanation : str
        A template for the sentences that go with its verdict.
    origin : str
        Its place in its file, for messages.
    implies : str
        A formula that makes no verdict, and is solved backwards for what the figure implies.

    Examples
    --------
    >>> figures.example_overhead
    <example_overhead: about 13% (published)>
    >>> figures.example_overhead.value, figures.domain_gpus - figures.slice_gpus
    (0.13, 8.0)
    """

    id: str
    printed: StatedValue
    kind: Kind = "published"
    statement: str = ""
    subject: str = ""
    basis: str = ""
    source: str = ""
    evidence: Evidence = ""
    formula: str = ""
    readings: tuple[tuple[str, str], ...] = ()
    explanation: str = ""
    origin: str = ""
    implies: str = ""

    @property
    def value(self) -> float:
        """The number in base units, without any hedge such as "about", or the middle of a range."""
        return self.printed.face

    __float__, __neg__ = _on_value(float), _on_value(operator.neg)
    __add__, __radd__ = _on_value(operator.add), _on_value(operator.add, True)
    __sub__, __rsub__ = _on_value(operator.sub), _on_value(operator.sub, True)
    __mul__, __rmul__ = _on_value(operator.mul), _on_value(operator.mul, True)
    __truediv__, __rtruediv__ = _on_value(operator.truediv), _on_value(operator.truediv, True)
    __floordiv__, __rfloordiv__ = _on_value(operator.floordiv), _on_value(operator.floordiv, True)
    __pow__, __rpow__ = _on_value(operator.pow), _on_value(operator.pow, True)
    __lt__, __le__ = _on_value(operator.lt), _on_value(operator.le)
    __gt__, __ge__ = _on_value(operator.gt), _on_value(operator.ge)
    __array_ufunc__ = None  # so that an array leaves the arithmetic to these

    def __eq__(self, other: object) -> Any:
        return vars(self) == vars(other) if isinstance(other, Figure) else self.value == other

    def __repr__(self) -> str:
        return f"<{self.id}: {self.printed.text} ({self.kind})>"
