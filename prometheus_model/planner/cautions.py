"""What is wrong with a plan, or doubtful, in the words of the laws and rules themselves."""

import math
import warnings
from collections.abc import Iterable, Iterator

from ..core.errors import InputError, ValidityWarning, warn
from ..core.graph import Values
from ..core.text.printing import show
from ..training.rules import ACCEPTED, EVEN, MEGATRON, UNPADDED
from ..training.search import LAYOUT, Search
from ..training.step import ON_THE_HARDWARE, stored_fit
from .layouts import JOB, SEARCH, search_behind
from .results import RESULTS
from .scenario import Scenario

_MAY_BE_MISSING = "step_time floor_waste training_time energy energy_cost rental_cost"


def _from_laws(values: Values) -> Iterator[str]:
    """The laws' warnings. An error is raised, unless its results may be missing."""
    graph, results = values.graph, [result.node for result in RESULTS]
    guards = [name for name in graph if name.endswith("host_headroom")]
    needed = set(graph.upstream(*set(results) - set(_MAY_BE_MISSING.split())))
    with warnings.catch_warnings(record=True, action="always", category=ValidityWarning) as caught:
        for name in graph.upstream(*results, *guards):
            try:
                values.check(name)
            except InputError as error:
                if name in needed:
                    raise
                if name.rpartition(".")[2] not in ON_THE_HARDWARE:  # or the run is not timed
                    warn(f"{name} is left out: {str(error).removeprefix(f'{name}: ')}")
    yield from (str(warning.message) for warning in caught)


def _why_not_timed(search: Search) -> str:
    job = search.job
    if lacking := [name for name in JOB if math.isnan(job[name])]:
        return f"the platform needs {', '.join(lacking)}"
    given = [name for name in LAYOUT if name not in search.open_parts]
    inputs = (f"{name} = {show(job[name])}" for name in ("active_gpus", "global_batch", *given))
    return f"with {', '.join(inputs)}, {search.why_none()}"


def _from_rules(values: Values, prefix: str, open_parts: list[str]) -> Iterator[str]:
    """What the rules say of the layout on one platform, whose names start with `prefix`."""

    def reasons(rules: Iterable[str]) -> list[str]:
        return [reason for _, reason in values.broken(prefix + name for name in rules)]

    if math.isnan(values[prefix + "step_time"]):
        why = _why_not_timed(search_behind(values, prefix, open_parts))
        yield f"the run is not timed: {why}; or give a measured step_time"
        return
    yield from reasons(["fits"])
    yield from (f"{MEGATRON}: {reason}" for reason in reasons(ACCEPTED | UNPADDED))
    if {"tp", "pp", "cp"}.isdisjoint(open_parts):
        yield from (f"the run is timed as if it divided evenly, but {r}" for r in reasons(EVEN))


def cautions(values: Values, scenario: Scenario) -> list[str]:
    """Each reason to doubt a plan. Inputs that contradict one another are an error."""
    found = list(_from_laws(values))
    if values["goodput"] < 0.01:
        found.append("the job would hardly advance; gpu_mtbi is the job's MTBI times its GPUs")
    if values["power_headroom"] < 0:
        found.append("the site needs more than power_limit")
    if "step_time" in scenario.given:
        return found
    for prefix in (name.removesuffix(SEARCH) for name in values.graph if name.endswith(SEARCH)):
        found += _from_rules(values, prefix, scenario.open_parts)
    fitted = stored_fit()["fitted_on"]["ranges"]["active_gpus"][1]
    if values["active_gpus"] > fitted and not math.isnan(values["step_time"]):
        found.append(f"the step time extrapolates from runs of at most {fitted:,.0f} GPUs")
    return list(dict.fromkeys(found))
