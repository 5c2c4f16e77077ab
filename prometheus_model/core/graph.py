"""Named quantities, each given or computed from others. It knows nothing of clusters."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .figure import Figure
from .intervals import Interval
from .law import Law
from .variable import Variable


@dataclass(frozen=True)
class Given:
    """An input in base units. NaN is one that nobody gave."""

    variable: Variable
    value: float
    kind: str  # published, outside, assumed or user
    note: str = ""
    span: Interval | None = None  # the range that it was given as
    is_default: bool = False

    @staticmethod
    def of(variable: Variable, figure: Figure, is_default: bool = True) -> "Given":
        span = figure.printed.interval if figure.kind == "assumed" else None
        value = variable.read(round(figure.value) if variable.range.whole else figure.value)
        note = ", ".join(filter(None, [figure.id, figure.source]))
        is_range = span is not None and " to " in figure.printed.text
        return Given(variable, value, figure.kind, note, span if is_range else None, is_default)


@dataclass(frozen=True)
class Computed:
    variable: Variable
    needs: tuple[str, ...]
    compute: Callable[..., Any]  # from arrays, with NaN where it has no answer
    description: str = ""  # of how, where no law says
    law: Law | None = None

    @property
    def formula(self) -> str:
        """In the names of the nodes that feed it."""
        if not self.law:
            return self.description
        sources = dict(zip(map(str, self.law.inputs), self.needs, strict=True))
        text = re.sub(r"\w+", lambda word: sources.get(word[0], word[0]), self.law.text)
        return text if len(self.law.steps) > 1 else text.partition(" = ")[2]


Node = Given | Computed


def by_law(law: Law, sources: Mapping[str, str]) -> Computed:
    """`sources` names the node that feeds each input of the law."""
    needs = tuple(sources[variable.name] for variable in law.inputs)
    return Computed(law.output, needs, law.where_allowed, law=law)


class Values(dict[str, Any]):
    """Every node's value, worked out when it is first asked for. Any may be set to an array."""

    def __init__(self, nodes: Mapping[str, Node], changes: Mapping[str, Any] | None = None) -> None:
        super().__init__({name: np.asarray(x, float) for name, x in (changes or {}).items()})
        self.nodes = nodes

    def __missing__(self, name: str) -> Any:
        node = self.nodes[name]
        if isinstance(node, Given):
            self[name] = np.float64(node.value)
        else:
            self[name] = node.compute(*(self[need] for need in node.needs))
        return self[name]


def upstream(nodes: Mapping[str, Node], *names: str) -> Iterator[str]:
    """Each node that these depend on, and then these, with none before what it needs."""
    seen: set[str] = set()

    def visit(name: str) -> Iterator[str]:
        if name not in seen:
            seen.add(name)
            for need in getattr(nodes[name], "needs", ()):
                yield from visit(need)
            yield name

    for name in names:
        yield from visit(name)
