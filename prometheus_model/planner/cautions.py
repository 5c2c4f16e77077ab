"""What is wrong with a plan, or doubtful, in the words of the laws themselves."""

import math
import warnings
from collections.abc import Iterator

from ..core.errors import InputError, ValidityWarning
from ..core.graph import Computed, Given, Values, upstream
from ..training.rules import REFUSED, refusals
from ..training.step import stored_fit
from .names import LAYOUT, RESULTS

_MAY_BE_MISSING = (
    "step_time",
    "floor_waste",
    "training_time",
    "energy",
    "energy_cost",
    "rental_cost",
)


def _why_not_timed(face: Values) -> str:
    leaves = {name: face.nodes[name] for name in upstream(face.nodes, "step_time")}
    given = {name: node for name, node in leaves.items() if isinstance(node, Given)}
    if lacking := [name for name, node in given.items() if math.isnan(node.value)]:
        return f"the platform needs {', '.join(lacking)}"
    fixed = "".join(f", {name} = {given[name].value:g}" for name in LAYOUT if name in given)
    return (
        f"no layout of the model fits {face['active_gpus']:,.0f} GPUs with global_batch = "
        f"{face['global_batch']:g}{fixed}; change one of those"
    )


def _refused(face: Values) -> Iterator[str]:
    """What Megatron would say of each platform's layout, which the scenario may have fixed."""
    for prefix in (
        name.removesuffix("modelled_step") for name in face.nodes if name.endswith("modelled_step")
    ):
        names = upstream(face.nodes, prefix + "modelled_step")
        run = {name.removeprefix(prefix): face[name] for name in names}
        yield from (f"{REFUSED}: {reason}" for broken, reason in refusals(run) if broken)


def cautions(face: Values) -> Iterator[str]:
    """Inputs that contradict one another are an error. A job that cannot be timed is a caution."""
    nodes = face.nodes
    guards = [name for name in nodes if name.endswith("host_headroom")]
    needed = set(upstream(nodes, *(r.node for r in RESULTS if r.node not in _MAY_BE_MISSING)))
    for name in upstream(nodes, *(result.node for result in RESULTS), *guards):
        node = nodes[name]
        if not isinstance(node, Computed) or not node.law:
            continue
        inputs = {
            v.name: float(face[need]) for v, need in zip(node.law.inputs, node.needs, strict=True)
        }
        if all(map(math.isfinite, inputs.values())):
            try:
                with warnings.catch_warnings(
                    record=True, action="always", category=ValidityWarning
                ) as caught:
                    node.law(**inputs)
                yield from (str(warning.message) for warning in caught)
            except InputError as error:
                if name in needed:
                    raise
                yield (f"{name} is left out: {error}")
    if face["goodput"] < 0.01:
        yield "the job would hardly advance; gpu_mtbi is the job's MTBI times its GPUs"
    if face["power_headroom"] < 0:
        yield ("the site needs more than power_limit")
    if isinstance(nodes["step_time"], Computed):
        fitted = stored_fit()["fitted_on"]["ranges"]["active_gpus"][1]
        if math.isnan(face["step_time"]):
            yield f"the run is not timed: {_why_not_timed(face)}, or give a measured step_time"
            return
        yield from dict.fromkeys(_refused(face))
        if face["active_gpus"] > fitted:
            yield f"the step time extrapolates from runs of at most {fitted:,.0f} GPUs"
