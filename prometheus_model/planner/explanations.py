"""A result as a tree of formulas, down to its inputs and where each came from."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from ..core.graph import Given, Values
from ..core.text.printing import show, show_range
from ..core.variable import Variable
from ..models import laws
from .layouts import SEARCH
from .results import RESULTS

_MARKS = {
    "published": "published",
    "outside": "outside source",
    "assumed": "assumed",
    "user": "yours",
}
_SIZES = ("active_gpus", "global_batch", "seq")
_SHOWN_IN = {result.node: result.shown_in for result in RESULTS}


@dataclass(frozen=True)
class Explanation:
    """One quantity of a plan, with its formula and an explanation of each of its `inputs`."""

    name: str
    value: float | None  # in base units
    text: str
    kind: str  # computed, published, outside, assumed or user
    note: str = ""  # the law, or the source
    formula: str = ""
    inputs: tuple["Explanation", ...] = ()
    repeated: bool = False  # its own inputs are listed where it first appears

    def to_dict(self) -> dict[str, Any]:
        """The tree as nested dictionaries."""
        return asdict(self)

    def rows(self, parent: str = "") -> Iterator[dict[str, Any]]:
        """The tree as a flat table, in which each row names the one that it feeds."""
        fields = ("name", "value", "text", "kind", "note", "formula")
        yield {name: getattr(self, name) for name in fields} | {"feeds": parent}
        for part in self.inputs:
            yield from part.rows(self.name)

    @property
    def origin(self) -> str:
        """Where the value came from, in a few words."""
        return ": ".join(filter(None, [_MARKS.get(self.kind), self.note]))

    @property
    def heading(self) -> str:
        """Its name, value and origin, on one line."""
        mark = "as above" if self.repeated else self.origin
        return f"{self.name} = {self.text}  [{mark}]" if mark else f"{self.name} = {self.text}"

    def _lines(self, first: str, rest: str) -> Iterator[str]:
        yield first + self.heading
        for line in filter(None, self.formula.split("; ")):
            yield f"{rest}{'|' if self.inputs else ' '}   {line}"
        for part in self.inputs:
            yield from part._lines(
                rest + "+- ", rest + ("   " if part is self.inputs[-1] else "|  ")
            )

    def __repr__(self) -> str:
        return "\n".join(self._lines("", ""))


def shown_unit(name: str, variable: Variable) -> str:
    """The unit in which a node is shown: that of its result, or its own, or % for a share."""
    unit = _SHOWN_IN.get(name.rpartition(".")[2]) or variable.unit.text
    is_share = variable.range.high == 1 and not variable.range.is_switch
    return "%" if is_share and not unit else unit


def explain(values: Values, name: str, seen: set[str] | None = None) -> Explanation:
    """The tree below a node. One that is already in `seen` is not opened again."""
    seen = set() if seen is None else seen
    node, number = values.graph[name], float(values[name])
    unit = shown_unit(name, node.variable)
    value, text = (number, show(number, unit, 4)) if math.isfinite(number) else (None, "none")
    if isinstance(node, Given):
        if value is None:
            return Explanation(name, value, text, "missing", "not given")
        if node.span:
            text += f", the middle of {show_range(*node.span, unit)}"
        return Explanation(name, value, text, node.kind, node.note)
    if name in seen:
        return Explanation(name, value, text, "computed", repeated=True)
    seen.add(name)
    law = f"law {node.law.name}" if node.law and laws.get(node.law.name) is node.law else ""
    # The search takes every input of the step, and the tree lists those where they are used.
    needs = _SIZES if node.needs[0].endswith(SEARCH) else dict.fromkeys(node.needs)
    parts = tuple(explain(values, need, seen) for need in needs if need != "one")
    return Explanation(name, value, text, "computed", law, node.formula, parts)
