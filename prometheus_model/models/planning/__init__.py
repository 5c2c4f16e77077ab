"""The laws that join the others into a step and a plan. They are not in `laws`, and may change."""

from ...core.law import Law
from . import costs, faults, speed, supply

LAWS = [
    value
    for module in (speed, faults, supply, costs)
    for value in vars(module).values()
    if isinstance(value, Law)
]
