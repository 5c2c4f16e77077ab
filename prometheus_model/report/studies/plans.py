"""Plans for the chapters."""

import warnings
from typing import Any

from ...core.errors import ValidityWarning
from ...planner.plan import Plan, plan_cluster


def quiet_plan(scenario: str | None = None, /, **inputs: Any) -> Plan:
    """A plan that raises none of its warnings, which the chapter gives in its own words."""
    with warnings.catch_warnings(action="ignore", category=ValidityWarning):
        return plan_cluster(scenario, **inputs)
