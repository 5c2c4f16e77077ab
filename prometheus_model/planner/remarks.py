"""What a plan says of itself where a test holds. It is data, so the page says the same."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..core.graph import Computed, Values, arithmetic
from ..core.text.printing import show
from .scenario import Scenario

FIELD = re.compile(r"\{(\w+):([^}]*)\}")  # a node and the unit to show it in


@dataclass(frozen=True)
class Remark:
    """A test on a plan's nodes, and a text with some of their values in it.

    The test is arithmetic that reads the same in Python and JavaScript. It is not made if the plan
    lacks one of its nodes. `when` and `unless` name inputs that are given, or the scenario's pace.
    """

    formula: str
    text: str
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    on_each_platform: bool = False  # of a mix, whose title then stands for {platform}

    @cached_property
    def test(self) -> Computed:
        return arithmetic(self.formula)

    @property
    def needs(self) -> list[str]:
        return [*self.test.needs, *(name for name, _ in FIELD.findall(self.text))]

    def holds(self, values: Mapping[str, Any]) -> Any:
        """The test on some values, which may be arrays."""
        return self.test.compute(*(values[name] for name in self.test.needs))

    def on(self, values: Values, scenario: Scenario) -> Iterator[str]:
        """The text, once for each time that the test holds."""
        facts = {*scenario.given, scenario.pace}
        if not facts.issuperset(self.when) or not facts.isdisjoint(self.unless):
            return
        for platform in scenario.platforms if self.on_each_platform else [None]:
            prefix = f"{platform.name}." if platform else ""
            found = {name: values.get(prefix + name, values.get(name)) for name in self.needs}
            if None not in found.values() and self.holds(found):
                text = self.text.replace("{platform}", platform.title if platform else "")
                yield _filled(text, found)


def _filled(text: str, found: dict[str, float]) -> str:
    return FIELD.sub(lambda field: show(found[field[1]], field[2]), text)
